// Sums the activity of days, and builds the elements that describe a day, an account or an item.
const RANKING_LENGTH = 6;
const MAX_RANGE_EDGES = 40_000;

// Return the in-degrees and out-degrees by account number, summed over `dates`, and a sample of
// the edges as numbers. Return null once `isCancelled()`.
async function loadActivity(study, dates, isCancelled = () => false) {
  const [inDegrees, outDegrees] = [0, 0].map(() => new Uint32Array(study.accountCount + 1));
  const sampledEndpoints = [];
  for (const [index, date] of dates.entries()) {
    if (dates[index + 1]) loadData(`data/${dates[index + 1]}`).catch(getMissingFileMessage);
    const { numbers, endpoints } = await loadData(`data/${date}`);
    if (isCancelled()) return null;
    const step = dates.length > 1 ? Math.ceil((endpoints.length * dates.length) / 2 / MAX_RANGE_EDGES) : 1;
    for (let edge = 0; 2 * edge < endpoints.length; edge++) {
      const [source, target] = [numbers[endpoints[2 * edge]], numbers[endpoints[2 * edge + 1]]];
      outDegrees[source]++;
      inDegrees[target]++;
      if (edge % step === 0) sampledEndpoints.push(source, target);
    }
  }
  const accountCount = inDegrees.reduce((count, degree, number) => count + (degree + outDegrees[number] > 0), 0);
  return { inDegrees, outDegrees, endpoints: sampledEndpoints, accountCount };
}

// Return the {label, count} of the accounts with the highest `degrees`, which are by number.
function rankAccounts(degrees, catalog) {
  const numbers = [];
  degrees.forEach((degree, number) => {
    if (degree <= (degrees[numbers[RANKING_LENGTH - 1]] ?? 0)) return;
    numbers.push(number);
    numbers.sort((first, second) => degrees[second] - degrees[first]).splice(RANKING_LENGTH);
  });
  return numbers.map((number) => ({ label: catalog.getAccountLabel(number), count: degrees[number] }));
}

// Return a list of `entries`, each a {label, count} of `kind`, or null if there are none.
function createRanking(title, unit, kind, entries) {
  if (!entries?.length) return null;
  const createItem = ({ label, count }) =>
    createElement("li", [createNameLink(kind, label), createElement("span", formatNumber(count))]);
  const heading = createElement("h3", [title, createElement("small", unit)]);
  return createElement("div", [heading, createElement("ol", entries.map(createItem))], { class: "ranking" });
}

const groupRankings = (rankings) => createElement("div", rankings, { class: "rankings" });

function createAccountRankings({ inDegrees, outDegrees }, catalog, unit = "accounts") {
  return [
    createRanking("Most addressed", unit, "account", rankAccounts(inDegrees, catalog)),
    createRanking("Most active", unit, "account", rankAccounts(outDegrees, catalog)),
  ];
}

function createItemRankings({ hashtags, terms, domains }) {
  return [
    createRanking("Hashtags", "accounts", "hashtag", hashtags),
    createRanking("Terms", "accounts", "term", terms),
    createRanking("Domains", "accounts", "domain", domains),
  ];
}

// Return a paragraph for each remark on `day`, with `prefix` after its kind.
function createRemarks(day, prefix = []) {
  const createFragment = ([text, address]) => {
    if (!address) return text;
    const [kind] = address.split("=");
    return createNameLink(kind, text);
  };
  return day.remarks.map(([kind, fragments]) => {
    const mark = createElement("span", kind, { class: `mark ${kind}` });
    const copiedPrefix = prefix.map((node) => node.cloneNode(true));
    return createElement("p", [mark, " ", copiedPrefix, " ", fragments.map(createFragment)], { class: "remark" });
  });
}

function listDayMetrics(study, day) {
  return study.metricNames.map((name, index) => [name, day.metricValues[index]]);
}

// Return a list of `posts`, which link to their platform, or null if there are none.
function createPostList(posts, study, showsAuthor) {
  if (!posts?.length) return null;
  const createItem = ({ label, day, count, url, text }) => {
    const source = showsAuthor ? createNameLink("account", label) : createDayLink(study.days[day].date);
    const link = url && createElement("a", "open ↗", { href: url, target: "_blank", rel: "noopener noreferrer" });
    const details = createElement("span", [count && `${formatCount(count, "reshare")} `, link]);
    return createElement("li", [source, details, text && createElement("q", text, { dir: "auto" })]);
  };
  const heading = createElement("h3", posts[0].count ? "Most reshared posts" : "Latest posts");
  return createElement("div", [heading, createElement("ol", posts.map(createItem))], { class: "ranking posts" });
}
