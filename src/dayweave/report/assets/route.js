// The address of a view is the fragment KIND=VALUE of index.html, optionally with colour=NAME.
const VIEW_KINDS = ["day", "account", "hashtag", "term", "domain"];

const isOverviewPage = () => document.body.dataset.page === "index";

// Return {kind, value, colouring} of the current address. Each is null if absent.
function readRoute() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const kind = VIEW_KINDS.find((name) => parameters.has(name)) ?? null;
  return { kind, value: kind && parameters.get(kind), colouring: parameters.get("colour") };
}

// Return the fragment of a view, which keeps the current colouring unless another is given.
function formatFragment(kind, value, colouring = readRoute().colouring) {
  const parameters = new URLSearchParams();
  if (kind) parameters.set(kind, value);
  if (colouring) parameters.set("colour", colouring);
  return `#${parameters.toString().replace(/^(day=[\d-]+)%2F/, "$1/") || "/"}`;
}

function formatViewUrl(kind, value) {
  return (isOverviewPage() ? "" : "index.html") + formatFragment(kind, value);
}

function getAddressValue(kind, label) {
  return kind === "account" || kind === "hashtag" ? label.replace(/^[@#]/, "") : label;
}

// Return the URL of the view of `label`, or null for a pseudonym, which has none.
function getLabelUrl(kind, label) {
  const isPseudonym = kind === "account" && label.startsWith("account ");
  return isPseudonym ? null : formatViewUrl(kind, getAddressValue(kind, label));
}

function createNameLink(kind, label) {
  const url = getLabelUrl(kind, label);
  const text = createElement("bdi", label);
  return url ? createElement("a", text, { class: "name", href: url }) : text;
}

function createDayLink(day, text = formatDate(day)) {
  return createElement("a", text, { class: "day", href: formatViewUrl("day", day) });
}

// Return why `day` has no view, given the study's sorted `dates`.
function describeAbsentDay(day, dates) {
  if (!dates.length) return "The study has no days.";
  const isDate = /^\d{4}-\d\d-\d\d$/.test(day) && Date.parse(day) && toIsoDate(day) === day;
  const span = `It runs from ${formatDate(dates[0])} to ${formatDate(dates.at(-1))}.`;
  return `The study has no posts on ${isDate ? formatDate(day) : `“${day}”`}. ${span}`;
}
