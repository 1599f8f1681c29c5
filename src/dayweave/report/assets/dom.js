// Element builders and formats. Data enter a page only as text nodes and attribute values.
const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const DAY_MS = 86_400_000;
const MONTHS = "January February March April May June July August September October November December".split(" ");

const getElement = (id) => document.getElementById(id);
const formatNumber = (value) => value.toLocaleString("en");
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatPercent = (fraction) => `${Math.round(100 * fraction)}%`;
const clamp = (value, min, max) => Math.min(Math.max(value, min), max);
const toIsoDate = (time) => new Date(time).toISOString().slice(0, 10);

// Format the ISO date `day` as "1 March 2020".
function formatDate(day) {
  const [year, month, dayOfMonth] = day.split("-").map(Number);
  return `${dayOfMonth} ${MONTHS[month - 1]} ${year}`;
}

function formatShortDate(day) {
  const [dayOfMonth, month] = formatDate(day).split(" ");
  return `${dayOfMonth} ${month.slice(0, 3)}`;
}

// `children` is a string, a node, or an array of them, in which falsy items are skipped.
function fillElement(element, children, attributes = {}) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.replaceChildren(...[children].flat(Infinity).filter(Boolean));
  return element;
}

function createElement(tagName, children = [], attributes = {}) {
  return fillElement(document.createElement(tagName), children, attributes);
}

function createSvgElement(tagName, attributes, children = []) {
  return fillElement(document.createElementNS(SVG_NAMESPACE, tagName), children, attributes);
}

function createSwatch(colour) {
  const swatch = createElement("i", [], { class: "swatch" });
  swatch.style.background = colour;
  return swatch;
}

// Fill `container` with `entries`, an array of [colour, text].
function renderLegend(container, entries) {
  const createEntry = ([colour, text]) => createElement("span", [createSwatch(colour), text]);
  fillElement(container, entries.map(createEntry));
}

// Return a description list of `entries`, an array of [name, value].
function createFactList(entries) {
  const createEntry = ([name, value]) =>
    createElement("div", [createElement("dt", name), createElement("dd", value)]);
  return createElement("dl", entries.map(createEntry));
}

// Make `link` download `content` as `fileName`, and release its previous content.
function setDownload(link, fileName, mimeType, content) {
  URL.revokeObjectURL(link.href);
  link.download = fileName;
  link.href = URL.createObjectURL(new Blob([content], { type: mimeType }));
}
