// The content of the overview's two side panels. Each function returns [main, side] elements.
const MAX_RANGE_FINDINGS = 5;

function createPanelHeading(kicker, title) {
  const closeLink = createElement("a", "× Overview", { href: formatFragment(null, null), class: "close" });
  return [
    createElement("p", [kicker, closeLink], { class: "kicker" }),
    createElement("h2", createElement("bdi", title), { id: "view-title" }),
  ];
}

function buildNoticePanels(kicker, title, message) {
  return [[createPanelHeading(kicker, title), createElement("p", message, { class: "notice" })], []];
}

function buildDayPanels(study, day, activity, catalog) {
  const facts = [["Posts", formatNumber(day.posts)], ["Interacting accounts", formatNumber(activity.accountCount)]];
  if (day.polarisation !== null) facts.push(["Polarisation", day.polarisation.toFixed(2)]);
  const graphLink = createElement("a", "The day's own graph and fits", { href: `pictures.html#day=${day.date}`, id: "day-graph-link" });
  const metrics = createElement("details", [createElement("summary", "Metrics of its graph"), createFactList(listDayMetrics(study, day).slice(1))]);
  metrics.open = getFindingKind(day) === "event";
  const weekday = new Date(day.date).toLocaleDateString("en", { weekday: "long", timeZone: "UTC" });
  return [
    [
      createPanelHeading(weekday, formatDate(day.date)),
      createRemarks(day),
      createFactList(facts),
      createElement("p", graphLink, { class: "more" }),
      metrics,
      createPostList(day.topPosts, study, true),
    ],
    groupRankings([...createAccountRankings(activity, catalog), ...createItemRankings(day)]),
  ];
}

const formatRange = (days) => `${formatDate(days[0].date)} to ${formatDate(days.at(-1).date)}`;

function buildRangePanels(study, days, activity, catalog) {
  const facts = [
    ["Posts", formatNumber(days.reduce((sum, day) => sum + day.posts, 0))],
    ["Interacting accounts", formatNumber(activity.accountCount)],
  ];
  const remarks = days.flatMap((day) => createRemarks(day, [createDayLink(day.date, formatShortDate(day.date))]));
  const omittedCount = remarks.splice(MAX_RANGE_FINDINGS).length;
  const moreLink = createElement("a", formatCount(omittedCount, "more finding"), { href: "events.html" });
  return [
    [
      createPanelHeading(formatCount(days.length, "day"), formatRange(days)),
      createFactList(facts),
      remarks,
      omittedCount && createElement("p", moreLink, { class: "more" }),
    ],
    groupRankings(createAccountRankings(activity, catalog, "summed")),
  ];
}

// Return the facts on when the `series` of counts by day index was above zero.
function listActivityFacts(study, { counts }) {
  const maxCount = Math.max(0, ...counts);
  if (!maxCount) return [];
  const peakDate = study.days[counts.indexOf(maxCount)].date;
  const activeDayCount = counts.filter(Boolean).length;
  return [["Peak", createDayLink(peakDate)], ["Active days", `${formatNumber(activeDayCount)} of ${formatNumber(counts.length)}`]];
}

function buildAccountPanels(study, record, series) {
  const memberships = Object.keys(COLOURING_NOUNS).filter((name) => record[name]).map((name) =>
    createElement("span", [createSwatch(getGroupColour(study, record[name])), formatGroupName(study, name, record[name])]));
  const counts = { Followers: record.followers, Posts: record.posts, "Interactions received": record.received, "Interactions sent": record.sent };
  const facts = Object.entries(counts).filter(([, count]) => count !== null).map(([name, count]) => [name, formatNumber(count)]);
  return [
    [
      createPanelHeading("Account", record.name),
      createElement("p", memberships.length ? memberships : "In no camp or community.", { class: "legend memberships" }),
      createFactList([...facts, ...listActivityFacts(study, series)]),
      createPostList(record.topPosts, study, false),
    ],
    groupRankings([
      createRanking("Addressed by", "interactions", "account", record.sources),
      createRanking("Addresses", "interactions", "account", record.targets),
    ]),
  ];
}

// Return a bar that divides the uses of an item between the camps, or null if no camp used it.
function createCampSplit(study, { camp1, camp2 }) {
  if (!camp1 && !camp2) return null;
  const fractions = [camp1, camp2].map((count) => count / (camp1 + camp2));
  const segments = fractions.map((fraction, index) => {
    const segment = createSwatch(study.colours[index + 1]);
    segment.style.width = `${100 * fraction}%`;
    return segment;
  });
  const labels = fractions.map((fraction, index) => createElement("span", `camp ${index + 1}: ${formatPercent(fraction)}`));
  return createElement("div", [
    createElement("h3", "Use by camp"),
    createElement("div", segments, { class: "split" }),
    createElement("p", labels, { class: "split-labels" }),
  ]);
}

function buildItemPanels(study, record, series) {
  const facts = [["Accounts, summed by day", formatNumber(record.count)], ["Accounts at the peak", formatNumber(Math.max(...series.counts))]];
  return [
    [
      createPanelHeading(record.kind, record.label),
      createFactList([...facts, ...listActivityFacts(study, series)]),
      createCampSplit(study, record),
    ],
    groupRankings([
      createRanking("Used most by", "days", "account", record.users),
      createRanking("Used with", "posts", "hashtag", record.hashtags),
    ]),
  ];
}
