// The dialog of pictures.html: one day's own graph, its metrics and its degree distributions.
const DEGREE_DIRECTIONS = ["in", "out"];

// Return the caption that says how much of the day's `graph` is drawn.
function formatCoverage({ nodeCount, edgeCount, x, endpoints }) {
  if (!nodeCount) return "This day has no interactions between accounts.";
  const [nodeText, edgeText] = [x.length, endpoints.length / 2].map(formatNumber);
  return x.length === nodeCount && endpoints.length / 2 === edgeCount
    ? `All ${nodeText} accounts and ${edgeText} edges of the day's graph.`
    : `Only the ${nodeText} best connected of ${formatNumber(nodeCount)} accounts are shown, ` +
      `with ${edgeText} of ${formatNumber(edgeCount)} edges.`;
}

// Return the rows of `csvText` whose first cell is `direction`, with numeric values.
function parseDegreeRows(csvText, direction) {
  const [header, ...rows] = csvText.split("\n").map((line) => line.split(","));
  const parseRow = (cells) =>
    Object.fromEntries(header.map((name, index) => [name, cells[index] ? Number(cells[index]) : null]));
  return rows.filter((cells) => cells[0] === direction).map(parseRow);
}

class DayDialog {
  dialog = getElement("day");
  dates = readJsonElement("days");
  degreeChart = readJsonElement("charts").degrees;
  embeddedCharts = [];
  selectedDate = null;

  constructor() {
    getElement("previous").onclick = () => this.moveSelection(-1);
    getElement("next").onclick = () => this.moveSelection(1);
    getElement("close").onclick = () => this.dialog.close();
    this.dialog.addEventListener("close", () => {
      hideTooltip();
      if (this.selectedDate !== null && !this.dialog.open) location.hash = "/";
    });
    addEventListener("keydown", (event) => {
      const offset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (offset && !event.altKey && !event.metaKey) this.moveSelection(offset);
    });
    addEventListener("hashchange", () => this.renderRoute());
    this.renderRoute();
  }

  // Select the day that is `offset` positions after the selected one, as a new history entry.
  moveSelection(offset) {
    const index = this.dates.indexOf(this.selectedDate);
    if (index >= 0 && this.dates[index + offset]) location.hash = `day=${this.dates[index + offset]}`;
  }

  // Open the day in the address, or close the dialog if it names none.
  async renderRoute() {
    const { kind, value } = readRoute();
    const date = (this.selectedDate = kind === "day" ? value : null);
    if (date === null) return this.dialog.close();
    if (!this.dialog.open) this.dialog.showModal();
    const index = this.dates.indexOf(date);
    getElement("day-title").textContent = index < 0 ? "No such day" : formatDate(date);
    getElement("previous").disabled = index <= 0;
    getElement("next").disabled = index < 0 || index === this.dates.length - 1;
    getElement("day-on-map").href = formatViewUrl("day", date);
    this.setNotice(index < 0 ? describeAbsentDay(date, this.dates) : "");
    if (index < 0) return;
    this.dialog.ariaBusy = true;
    try {
      await this.renderDay(date, index);
    } catch (error) {
      if (date === this.selectedDate) this.setNotice(getMissingFileMessage(error));
    }
    if (date === this.selectedDate) this.dialog.ariaBusy = false;
  }

  // Show `message` in place of the day's content, or that content if `message` is empty.
  setNotice(message) {
    Object.assign(getElement("day-notice"), { textContent: message, hidden: !message });
    this.dialog.querySelector(".day-body").hidden = Boolean(message);
    if (message) getElement("day-details").replaceChildren();
  }

  async renderDay(date, index) {
    const scripts = ["data/study", `days/${date}`, `data/${date}`].map(loadData);
    const [catalog, study, { graph, groupSizes, degrees }, { numbers }] = await Promise.all([Catalog.load(), ...scripts]);
    const activity = await loadActivity(study, [date]);
    if (date !== this.selectedDate) return;
    const day = study.days[index];
    const getLabel = (node) => catalog.getAccountLabel(numbers[graph.dayNumbers[node] - 1]);
    this.view ??= new GraphView(getElement("graph"), study.gridSize);
    this.view.setScene({
      ...graph,
      weights: graph.inDegrees,
      colours: graph.groups.map((group) => study.colours[group]),
      getLabel,
      getUrl: (node) => getLabelUrl("account", getLabel(node)),
      describeNode: (node) =>
        `addressed by ${formatNumber(graph.inDegrees[node])}, addresses ${formatNumber(graph.outDegrees[node])}`,
    });
    this.view.resetViewport();
    getElement("coverage").textContent = formatCoverage(graph);
    renderLegend(getElement("legend"), groupSizes.map((size, group) =>
      [study.colours[group + 1], `${day.groupLabels?.[group] ?? `cluster ${group + 1}`} (${formatNumber(size)})`]));
    fillElement(getElement("day-details"), [
      createRemarks(day),
      createFactList(listDayMetrics(study, day)),
      groupRankings([...createAccountRankings(activity, catalog), createItemRankings(day)[0]]),
    ]);
    for (const chart of this.embeddedCharts.splice(0)) chart.finalize();
    for (const direction of DEGREE_DIRECTIONS) await this.renderDegreeChart(direction, date, degrees);
  }

  async renderDegreeChart(direction, date, csvText) {
    if (date !== this.selectedDate) return;
    const spec = { ...this.degreeChart.spec, height: 150, datasets: { table: parseDegreeRows(csvText, direction) } };
    const fileLayout = structuredClone(this.degreeChart.fileLayout);
    fileLayout.title.text = `${direction === "in" ? "In" : "Out"}-degree, ${formatDate(date)}`;
    setDownload(getElement(`csv-${direction}`), `degrees-${date}.csv`, "text/csv", csvText);
    const svgLink = getElement(`svg-${direction}`);
    svgLink.href = location.hash;
    attachSvgDownload(svgLink, `degrees-${direction}-${date}.svg`, () => renderSvgFile(spec, fileLayout));
    this.embeddedCharts.push(await embedChart(getElement(`degrees-${direction}`), spec));
  }
}
