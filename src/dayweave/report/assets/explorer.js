// Shows the view in the address on the overview's timeline, map and panels.
const PLAY_INTERVAL_MS = 600;
const FINDING_LEGEND = { surge: "surge", event: "event", shift: "lasting shift", gap: "gap" };

class Explorer {
  element = getElement("explorer");
  selection = null; // [first index, last index] of the chosen days
  renderCount = 0;
  playTimeoutId = null;

  constructor(study, mapData) {
    this.study = study;
    this.dates = study.days.map(({ date }) => date);
    this.postSeries = { counts: study.days.map(({ posts }) => posts), unit: "posts", isAnnotated: true };
    this.map = new AccountMap(study, mapData);
    this.timeline = new Timeline(study, (firstIndex, lastIndex) => this.selectDays(firstIndex, lastIndex));
    getElement("previous").onclick = () => this.moveSelection(-1);
    getElement("next").onclick = () => this.moveSelection(1);
    getElement("play").onclick = () => this.setPlaying(!this.isPlaying);
    getElement("colouring").onchange = ({ target }) => {
      const { kind, value } = readRoute();
      location.hash = formatFragment(kind, value, target.value);
    };
    addEventListener("hashchange", () => {
      this.setPlaying(false);
      this.renderRoute();
      if (this.element.getBoundingClientRect().top < 0) this.element.scrollIntoView();
    });
    this.renderRoute();
  }

  formatDayFragment(firstIndex, lastIndex) {
    return formatFragment("day", [...new Set([this.dates[firstIndex], this.dates[lastIndex]])].join("/"));
  }

  selectDays(firstIndex, lastIndex) {
    location.hash = this.formatDayFragment(firstIndex, lastIndex);
  }

  // Return the selection moved by `offset` days, or null if that leaves the study.
  getMovedSelection(offset) {
    const moved = this.selection?.map((index) => index + offset) ?? [0, 0].fill(offset > 0 ? 0 : this.dates.length - 1);
    return moved.every((index) => index in this.dates) ? moved : null;
  }

  moveSelection(offset) {
    this.selectDays(...this.getMovedSelection(offset));
  }

  // Playing makes one history entry, and starts again from the first day if it is at the end.
  setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    clearTimeout(this.playTimeoutId);
    Object.assign(getElement("play"), { ariaPressed: isPlaying, textContent: isPlaying ? "Pause" : "Play" });
    if (!isPlaying) return;
    if (!this.getMovedSelection(1)) this.selection = null;
    history.pushState(null, "", location.href);
    this.playNextDay();
  }

  async playNextDay() {
    const selection = this.getMovedSelection(1);
    if (!selection) return this.setPlaying(false);
    history.replaceState(null, "", this.formatDayFragment(...selection));
    await this.renderRoute();
    clearTimeout(this.playTimeoutId);
    if (this.isPlaying) this.playTimeoutId = setTimeout(() => this.playNextDay(), PLAY_INTERVAL_MS);
  }

  async renderRoute() {
    const renderId = ++this.renderCount;
    const isCancelled = () => renderId !== this.renderCount;
    const { kind, value, colouring } = readRoute();
    this.colouring = Object.hasOwn(COLOURING_NOUNS, colouring) ? colouring : this.study.defaultColouring;
    getElement("colouring").value = this.colouring;
    this.element.ariaBusy = true;
    try {
      if (!kind) this.showStudy(null);
      else if (kind === "day") await this.showDays(value, isCancelled);
      else await this.showRecord(kind, value, isCancelled);
    } catch (error) {
      const message = getMissingFileMessage(error);
      if (!isCancelled()) this.showStudy(buildNoticePanels(kind, value, message), kind === "day" ? this.selection : null);
    }
    if (!isCancelled()) this.element.ariaBusy = false;
  }

  // Show the whole study, with `panels` in place of the summary unless they are null.
  showStudy(panels, selection = null) {
    this.setTimeline(this.postSeries, selection);
    this.map.showStudy(this.colouring);
    this.setPanels(panels);
  }

  async showDays(value, isCancelled) {
    const [firstDate, lastDate = firstDate] = value.split("/");
    const isInRange = (date) => firstDate <= date && date <= lastDate;
    const selection = [this.dates.findIndex(isInRange), this.dates.findLastIndex(isInRange)];
    if (selection[0] < 0) return this.showStudy(buildNoticePanels("Day", "No such day", describeAbsentDay(value, this.dates)));
    this.setTimeline(this.postSeries, selection);
    const { study } = this;
    const days = study.days.filter(({ date }) => isInRange(date));
    const [catalog, activity] = await Promise.all([Catalog.load(), loadActivity(study, this.dates.filter(isInRange), isCancelled)]);
    if (isCancelled()) return;
    this.map.showActivity(activity, this.colouring);
    this.setPanels(days.length > 1 ? buildRangePanels(study, days, activity, catalog) : buildDayPanels(study, days[0], activity, catalog));
  }

  async showRecord(kind, value, isCancelled) {
    const { study } = this;
    const record = await (await Catalog.load()).loadRecord(kind, value, study.recordsPerShard);
    if (isCancelled()) return;
    if (!record) {
      const reason = kind === "account" ? study.namingHint ?? "Small accounts are not named." : "Words that few accounts used are left out.";
      return this.showStudy(buildNoticePanels(kind, value, `The report has no such ${kind}. ${reason}`));
    }
    const counts = this.dates.map(() => 0);
    record.days?.forEach((dayIndex, index) => {
      counts[dayIndex] = record.dailyCounts?.[index] ?? record.dailySent[index] + record.dailyReceived[index];
    });
    const series = { counts, unit: kind === "account" ? "interactions" : "accounts", label: record.name ?? record.label };
    this.setTimeline(series, null);
    if (kind === "account") {
      const marker = record.x === null ? null : { x: record.x, y: record.y, label: record.name };
      const caption = marker ? "The ring marks the account, among its main partners." : "This account has no tie, and so no position.";
      this.map.showNodes([...record.sourceNodes ?? [], ...record.targetNodes ?? []], marker, this.colouring, caption);
      this.setPanels(buildAccountPanels(study, record, series));
    } else {
      const nodes = record.nodes ?? [];
      const coverage = nodes.length < record.nodeCount ? `; the ${formatNumber(nodes.length)} most frequent are shown` : "";
      this.map.showNodes(nodes, null, this.colouring, `${formatCount(record.nodeCount ?? 0, "account")} on the map used it${coverage}.`);
      this.setPanels(buildItemPanels(study, record, series));
    }
  }

  setTimeline(series, selection) {
    this.selection = selection;
    this.timeline.setContent(series, selection);
    getElement("previous").disabled = !this.getMovedSelection(-1);
    getElement("next").disabled = !this.getMovedSelection(1);
    const title = createElement("b", series.label ? [createElement("bdi", series.label), `: ${series.unit} by day`] : "Posts by day");
    fillElement(getElement("timeline-title"), [title, createElement("small", " Click a day, or drag over a range.")]);
    const kinds = new Set(series.isAnnotated ? this.study.days.map(getFindingKind) : []);
    const entries = Object.entries(FINDING_LEGEND).filter(([kind]) => kinds.has(kind));
    renderLegend(getElement("timeline-legend"), entries.map(([kind, name]) => [`var(--${kind})`, name]));
  }

  // Replace the summary with `panels`, or show the summary if they are null.
  setPanels(panels) {
    this.element.classList.toggle("has-detail", Boolean(panels));
    fillElement(getElement("detail-main"), panels?.[0] ?? []);
    fillElement(getElement("detail-side"), panels?.[1] ?? []);
  }
}
