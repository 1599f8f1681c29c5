// The tooltip of the charts and the timeline. As a popover it lies above an open dialog.
const TOOLTIP_OFFSET = 14; // pixels from the pointer

const pageTooltip = createElement("div", [], { id: "tooltip", class: "tooltip", popover: "manual" });

// Show `entries`, an array of [name, value], near the pointer of `event` and within the viewport.
function showTooltip(entries, { clientX, clientY }) {
  const createRow = ([name, value]) => [createElement("span", name), createElement("b", String(value))];
  fillElement(pageTooltip, entries.map(createRow));
  if (!pageTooltip.isConnected) document.body.append(pageTooltip);
  pageTooltip.togglePopover(true);
  const { offsetWidth: width, offsetHeight: height } = pageTooltip;
  const placeOnAxis = (position, size, limit) => {
    const fitsAfter = position + TOOLTIP_OFFSET + size <= limit;
    return `${Math.max(0, fitsAfter ? position + TOOLTIP_OFFSET : position - TOOLTIP_OFFSET - size)}px`;
  };
  pageTooltip.style.left = placeOnAxis(clientX, width, document.documentElement.clientWidth);
  pageTooltip.style.top = placeOnAxis(clientY, height, innerHeight);
}

function hideTooltip() {
  if (pageTooltip.isConnected) pageTooltip.togglePopover(false);
}
