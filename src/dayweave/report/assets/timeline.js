// The overview's bar chart of the days, with their findings. A click chooses a day, a drag a range.
const FINDING_KINDS = ["event", "surge", "shift", "gap"];
const TIMELINE_MARGINS = { top: 34, bottom: 18, left: 36, right: 4 };
const ANNOTATION_ROWS = [11, 26]; // the baselines of the labels
const MIN_TICK_DISTANCE = 80; // pixels

const formatCompactNumber = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 }).format;
const getFindingKind = (day) => FINDING_KINDS.find((kind) => day.remarks.some(([name]) => name === kind));

class Timeline {
  svg = getElement("timeline");
  series = null; // {counts by day index, unit, isAnnotated}
  selection = null; // [first index, last index]
  anchorIndex = null; // where the current drag began

  // `onSelect(firstIndex, lastIndex)` is called when the reader chooses days of `study`.
  constructor(study, onSelect) {
    this.study = study;
    this.onSelect = onSelect;
    this.offsets = study.days.map(({ date }) => (Date.parse(date) - Date.parse(study.days[0].date)) / DAY_MS);
    const { svg } = this;
    svg.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      svg.setPointerCapture(event.pointerId);
      this.anchorIndex = this.findDayIndex(event);
      this.annotationIndex = event.target.dataset.index;
    });
    svg.addEventListener("pointermove", (event) => this.handlePointerMove(event));
    svg.addEventListener("pointerup", (event) => this.handlePointerUp(event));
    svg.addEventListener("pointercancel", () => (this.anchorIndex = null));
    svg.addEventListener("pointerleave", hideTooltip);
    svg.addEventListener("keydown", (event) => this.handleKeyDown(event));
    new ResizeObserver(() => this.render()).observe(svg.parentElement);
  }

  setContent(series, selection) {
    this.series = series;
    this.selection = selection;
    this.render();
  }

  // Return the horizontal position of the centre of the day at `index`.
  getX(index) {
    return TIMELINE_MARGINS.left + (this.offsets[index] + 0.5) * this.dayWidth;
  }

  findDayIndex({ clientX }) {
    const x = clientX - this.svg.getBoundingClientRect().left;
    const distances = this.offsets.map((_, index) => Math.abs(this.getX(index) - x));
    return distances.indexOf(Math.min(...distances));
  }

  getDraggedRange(event) {
    return [this.anchorIndex, this.findDayIndex(event)].sort((first, second) => first - second);
  }

  handlePointerMove(event) {
    const index = Number(event.target.dataset.index ?? this.findDayIndex(event));
    const day = this.study.days[index];
    const findings = [...new Set(day.remarks.map(([kind]) => kind))].join(", ");
    const entries = [["day", formatDate(day.date)], [this.series.unit, formatNumber(this.series.counts[index])]];
    showTooltip(findings ? [...entries, ["finding", findings]] : entries, event);
    if (this.anchorIndex !== null) this.drawSelection(this.getDraggedRange(event));
  }

  handlePointerUp(event) {
    if (this.anchorIndex === null) return;
    const range = this.annotationIndex ? [0, 0].fill(Number(this.annotationIndex)) : this.getDraggedRange(event);
    this.anchorIndex = null;
    this.onSelect(...range);
  }

  handleKeyDown(event) {
    const offset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!offset || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [firstIndex, lastIndex] = this.selection ?? [0, -1];
    const index = clamp(lastIndex + offset, event.shiftKey ? firstIndex : 0, this.offsets.length - 1);
    this.onSelect(event.shiftKey ? firstIndex : index, index);
  }

  render() {
    const { svg, series, study } = this;
    if (!series || !study.days.length) return;
    const { width, height } = svg.getBoundingClientRect();
    const { top, bottom, left, right } = TIMELINE_MARGINS;
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.dayWidth = (width - left - right) / (this.offsets.at(-1) + 1);
    this.baseline = height - bottom;
    const maxCount = Math.max(1, ...series.counts);
    const getY = (count) => this.baseline - ((this.baseline - top) * count) / maxCount;
    const barWidth = Math.max(1, this.dayWidth > 4 ? Math.min(this.dayWidth * 0.82, 90) : this.dayWidth);
    const bars = series.counts.map((count, index) =>
      count && createSvgElement("rect", {
        class: `bar ${(series.isAnnotated && getFindingKind(study.days[index])) || ""}`,
        x: this.getX(index) - barWidth / 2, width: barWidth, y: getY(count), height: this.baseline - getY(count),
      }));
    this.selectionBox = createSvgElement("rect", { class: "selection", y: top - 3, height: this.baseline - top + 6 });
    fillElement(svg, [
      createSvgElement("line", { class: "grid", x1: left, x2: width, y1: top, y2: top }),
      createSvgElement("line", { class: "axis", x1: left, x2: width, y1: this.baseline, y2: this.baseline }),
      createSvgElement("text", { x: left - 5, y: top + 4, "text-anchor": "end" }, formatCompactNumber(maxCount)),
      createSvgElement("text", { x: left - 5, y: this.baseline, "text-anchor": "end" }, "0"),
      bars,
      this.createTicks(width, height),
      series.isAnnotated && this.createAnnotations(width, (index) => getY(series.counts[index])),
      this.selectionBox,
    ]);
    this.drawSelection(this.selection);
  }

  drawSelection(range) {
    const width = range ? Math.max(4, this.getX(range[1]) - this.getX(range[0]) + this.dayWidth) : 0;
    const x = range ? (this.getX(range[0]) + this.getX(range[1]) - width) / 2 : 0;
    fillElement(this.selectionBox, [], { x, width });
  }

  // Label the first day of each month in a long study, and evenly spaced days in a short one.
  createTicks(width, height) {
    const firstTime = Date.parse(this.study.days[0].date);
    const isLong = this.offsets.at(-1) > 100;
    const ticks = [];
    let previousX = -Infinity;
    for (let offset = 0; offset <= this.offsets.at(-1); offset++) {
      const date = toIsoDate(firstTime + offset * DAY_MS);
      const x = TIMELINE_MARGINS.left + (offset + 0.5) * this.dayWidth;
      if (x - previousX < MIN_TICK_DISTANCE - 20 * isLong || x > width - 20 || (isLong && !date.endsWith("-01"))) continue;
      const text = isLong ? `${formatShortDate(date).slice(2)} ${date.slice(0, 4)}` : formatShortDate(date);
      ticks.push(createSvgElement("text", { x, y: height - 4, "text-anchor": "middle" }, text));
      previousX = x;
    }
    return ticks;
  }

  // Return the labels of the study's annotations that fit, the most important first.
  createAnnotations(width, getBarTop) {
    const context = createElement("canvas").getContext("2d");
    context.font = `600 11.5px ${getComputedStyle(this.svg).fontFamily}`;
    const boxes = [];
    for (const [date, label] of this.study.annotations) {
      const index = this.study.days.findIndex((day) => day.date === date);
      if (index < 0) continue;
      const x = this.getX(index);
      const labelWidth = context.measureText(label).width;
      const start = clamp(x - labelWidth / 2, 0, width - labelWidth);
      const box = { index, label, x, start, end: start + labelWidth };
      const collides = (y, other) => y === other.y && box.start < other.end + 12 && other.start < box.end + 12;
      box.y = ANNOTATION_ROWS.findLast((y) => !boxes.some((other) => collides(y, other)));
      if (box.y) boxes.push(box);
    }
    const createLine = ({ index, x, y }) =>
      createSvgElement("line", { class: "leader", x1: x, x2: x, y1: y + 3, y2: getBarTop(index) });
    const createLabel = ({ index, label, start, end, y }) =>
      createSvgElement("text", { class: "annotation", x: (start + end) / 2, y, "data-index": index }, label);
    return [boxes.map(createLine), boxes.map(createLabel)];
  }
}
