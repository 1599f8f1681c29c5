// Finds the datum under the pointer. Vega's own events give the topmost of overlapping marks, and
// the first datum of a line or an area.
const SERIES_VERTICAL_WEIGHT = 0.001; // on a line or area, the horizontal position decides
const MAX_POINT_DISTANCE = 40; // pixels

// Yield [item, mark type, x, y] for each item below `mark`, with the origin of its group.
function* iterateItems(mark, originX = 0, originY = 0) {
  for (const item of mark.items) {
    if (mark.marktype !== "group") yield [item, mark.marktype, originX, originY];
    for (const child of item.items ?? []) {
      yield* iterateItems(child, originX + (item.x ?? 0), originY + (item.y ?? 0));
    }
  }
}

const measureGap = (value, start, end) => Math.max(0, Math.min(start, end) - value, value - Math.max(start, end));

// Return the distance from (`x`, `y`) to `item`, which is NaN or infinite if it cannot be chosen.
function measureDistance(item, markType, x, y) {
  if (markType === "line" || markType === "area") {
    if (item.defined === false) return Infinity;
    return Math.abs(item.x - x) + SERIES_VERTICAL_WEIGHT * measureGap(y, item.y, item.y2 ?? item.y);
  }
  const { x1, x2, y1, y2 } = item.bounds;
  const distance = markType === "symbol"
    ? Math.hypot(item.x - x, item.y - y)
    : Math.hypot(measureGap(x, x1, x2), measureGap(y, y1, y2));
  return distance <= MAX_POINT_DISTANCE ? distance : Infinity;
}

// Return the item with a tooltip that is nearest to the pointer of `event` in Vega's `view`.
function findNearestItem(view, { clientX, clientY }) {
  const rootGroup = view.container().querySelector("svg > g");
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(rootGroup.getScreenCTM().inverse());
  if (y > view.height() + 10) return null; // over the legend
  let [nearestItem, minDistance] = [null, Infinity];
  for (const [item, markType, originX, originY] of iterateItems(view.scenegraph().root)) {
    if (!item.tooltip) continue;
    const distance = measureDistance(item, markType, x - originX, y - originY);
    if (distance <= minDistance && distance < Infinity) [nearestItem, minDistance] = [item, distance];
  }
  return nearestItem;
}

// Give the chart in `view` tooltips. A click on a datum whose day is in `dates` opens that day.
function attachPointer(view, dates) {
  const container = view.container();
  const getDay = (item) => {
    const time = new Date(item?.datum?.day ?? NaN).getTime();
    return Number.isNaN(time) ? undefined : dates.find((date) => date === toIsoDate(time));
  };
  container.onpointermove = (event) => {
    const item = findNearestItem(view, event);
    container.style.cursor = getDay(item) ? "pointer" : "";
    if (!item) return hideTooltip();
    const { tooltip } = item;
    showTooltip(typeof tooltip === "object" ? Object.entries(tooltip) : [["value", tooltip]], event);
  };
  container.onpointerleave = hideTooltip;
  container.onclick = (event) => {
    const day = getDay(findNearestItem(view, event));
    if (day) location.href = formatViewUrl("day", day);
  };
}
