// The stable map: every account keeps its position, and the selection decides which are active.
const COLOURING_NOUNS = { camp: "camp", community: "community", group: "coordinated group" };
const MAX_LEGEND_GROUPS = 5;

// Return the name of the `group` of one of COLOURING_NOUNS.
function formatGroupName(study, colouring, group) {
  const label = colouring === "community" && study.communityLabels[group]?.split(" ")[0];
  return label ? `community ${group} (${label})` : `${COLOURING_NOUNS[colouring]} ${group}`;
}

const getGroupColour = (study, group) => study.colours[group] ?? study.colours[0];

class AccountMap {
  constructor(study, data) {
    this.study = study;
    this.data = data;
    this.view = new GraphView(getElement("map"), study.gridSize);
    this.nodesByNumber = new Int32Array(study.accountCount + 1).fill(-1);
    data.numbers.forEach((number, node) => (this.nodesByNumber[number] = node));
    for (const option of getElement("colouring").options) option.disabled = !data.groups[option.value].some(Boolean);
  }

  // Show all accounts.
  showStudy(colouring) {
    const { inDegrees, endpoints, accountCount, numbers } = this.data;
    const coverage = numbers.length < accountCount
      ? `The ${formatNumber(numbers.length)} best connected of ${formatCount(accountCount, "account")}`
      : `All ${formatCount(accountCount, "account")} with a tie`;
    const caption = `${coverage}. Larger discs are addressed by more accounts.`;
    this.showScene({ weights: inDegrees, endpoints }, colouring, accountCount ? caption : "No account has a tie to draw.");
  }

  // Show the accounts and edges of `activity`, which loadActivity returned.
  showActivity({ inDegrees, outDegrees, endpoints: numbers, accountCount }, colouring) {
    const weights = Int32Array.from(this.data.numbers, (number) =>
      inDegrees[number] + outDegrees[number] ? inDegrees[number] : INACTIVE);
    const endpoints = [];
    for (let index = 0; index < numbers.length; index += 2) {
      const [source, target] = [this.nodesByNumber[numbers[index]], this.nodesByNumber[numbers[index + 1]]];
      if (source >= 0 && target >= 0) endpoints.push(source, target);
    }
    const drawnCount = weights.filter((weight) => weight !== INACTIVE).length;
    const coverage = drawnCount < accountCount ? `; the map has ${formatNumber(drawnCount)} of them` : "";
    const caption = `${formatCount(accountCount, "account")} interacted, in all components${coverage}. Inactive accounts are pale.`;
    this.showScene({ weights, endpoints }, colouring, caption);
  }

  // Show only `nodes` as active, with an optional `marker`.
  showNodes(nodes, marker, colouring, caption) {
    const { inDegrees } = this.data;
    const weights = new Int32Array(inDegrees.length).fill(INACTIVE);
    for (const node of nodes) weights[node] = inDegrees[node];
    const minFullWeight = inDegrees.reduce((max, degree) => Math.max(max, degree), 10);
    this.showScene({ weights, endpoints: [], marker, minFullWeight }, colouring, caption);
  }

  showScene(content, colouring, caption) {
    const { study, data } = this;
    const groups = data.groups[colouring];
    const getLabel = (node) => data.names[node] ?? `account ${data.numbers[node]}`;
    const describeNode = (node) => Object.keys(COLOURING_NOUNS)
      .filter((name) => data.groups[name][node])
      .map((name) => formatGroupName(study, name, data.groups[name][node]))
      .join(", ");
    // A coordinated group is small, so the other accounts are pale.
    const noGroupColour = colouring === "group" ? "#cdd1d6" : study.colours[0];
    this.view.setScene({
      ...content,
      x: data.x,
      y: data.y,
      colours: groups.map((group) => (group ? getGroupColour(study, group) : noGroupColour)),
      isEmphasized: colouring === "group" ? (node) => groups[node] > 0 : null,
      getLabel,
      describeNode,
      getUrl: (node) => getLabelUrl("account", getLabel(node)),
    });
    getElement("map-caption").textContent = caption;
    this.renderGroupLegend(groups.filter((_, node) => content.weights[node] !== INACTIVE), colouring, noGroupColour);
  }

  // List the coloured groups that are most frequent in `activeGroups`.
  renderGroupLegend(activeGroups, colouring, noGroupColour) {
    const { study } = this;
    const counts = study.colours.map(() => 0);
    for (const group of activeGroups) counts[group < counts.length ? group : 0]++;
    const groups = [...counts.keys()].filter((group) => group && counts[group]);
    groups.sort((first, second) => counts[second] - counts[first]).splice(MAX_LEGEND_GROUPS);
    const formatName = (group) =>
      colouring === "community" ? `${group} ${study.communityLabels[group]?.split(" ")[0] ?? ""}` : `${colouring} ${group}`;
    const entries = groups.sort((first, second) => first - second).map((group) => [study.colours[group], formatName(group)]);
    renderLegend(getElement("map-legend"), counts[0] ? [...entries, [noGroupColour, "others"]] : entries);
  }
}
