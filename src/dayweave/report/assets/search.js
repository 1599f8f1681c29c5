// The search box in every page's header.
const MAX_RESULTS_PER_GROUP = 6;

// Finds the labels that match a query, ignoring case, accents and a leading @ or #.
class LabelIndex {
  constructor(labels) {
    // One string is searched far faster than an array. Each label is between two line breaks.
    this.text = `\n${LabelIndex.normalize(labels.join("\0").replaceAll("\n", " ").replaceAll("\0", "\n"))}\n`;
    this.offsets = [];
    for (let offset = 0; offset < this.text.length - 1; offset = this.text.indexOf("\n", offset + 1)) {
      this.offsets.push(offset);
    }
  }

  static normalize(text) {
    return text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "").replace(/(^|\n)[@#]/g, "$1");
  }

  // Return the index of the label that contains the character at `offset`.
  findLabelIndex(offset) {
    let [low, high] = [0, this.offsets.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.offsets[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  // Return the indices that satisfy `isIncluded`: of equal labels, then of prefixes, then of others.
  search(query, isIncluded = () => true) {
    const key = LabelIndex.normalize(query);
    const indices = new Set();
    for (const pattern of key ? [`\n${key}\n`, `\n${key}`, key] : []) {
      let offset = this.text.indexOf(pattern);
      while (offset >= 0 && indices.size < MAX_RESULTS_PER_GROUP) {
        const index = this.findLabelIndex(offset);
        if (isIncluded(index)) indices.add(index);
        offset = this.text.indexOf(pattern, offset + 1);
      }
    }
    return [...indices];
  }
}

class SearchBox {
  input = getElement("search");
  list = getElement("search-results");
  selectedIndex = 0;

  constructor() {
    this.input.addEventListener("focus", () => this.renderResults());
    this.input.addEventListener("input", () => this.renderResults());
    this.input.addEventListener("keydown", (event) => this.handleKeyDown(event));
    this.input.addEventListener("blur", () => this.setExpanded(false));
    this.list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
    this.list.addEventListener("click", () => {
      this.input.value = "";
      this.input.blur();
    });
  }

  async loadIndices() {
    const { accounts, items } = await Catalog.load();
    this.indices ??= { accounts: new LabelIndex(accounts.labels), items: new LabelIndex(items.labels) };
    return { accounts, items };
  }

  // Return the [kind, label] of each match. A leading @ or # restricts the kind.
  findMatches(query, { accounts, items }) {
    const isIncluded = (index) => query[0] !== "#" || items.kinds[index] === "hashtag";
    const accountIndices = query[0] === "#" ? [] : this.indices.accounts.search(query);
    const itemIndices = query[0] === "@" ? [] : this.indices.items.search(query, isIncluded);
    const matches = [
      ...accountIndices.map((index) => ["account", accounts.labels[index]]),
      ...itemIndices.map((index) => [items.kinds[index], items.labels[index]]),
    ];
    const isEqual = ([, label]) => LabelIndex.normalize(label) === LabelIndex.normalize(query);
    return matches.sort((first, second) => isEqual(second) - isEqual(first));
  }

  async renderResults() {
    let options = [];
    let message = "No match. Small accounts, and words that few accounts used, are not listed.";
    try {
      const catalog = await this.loadIndices();
      options = this.findMatches(this.input.value.trim(), catalog).map(([kind, label], index) =>
        createElement("a", [createElement("bdi", label), createElement("small", kind)], {
          href: getLabelUrl(kind, label), role: "option", id: `search-result-${index}`, tabindex: -1,
        }));
    } catch (error) {
      message = getMissingFileMessage(error);
    }
    fillElement(this.list, options.length ? options : createElement("p", message));
    this.setExpanded(this.input.value.trim() !== "" && document.activeElement === this.input);
    this.selectOption(0);
  }

  setExpanded(isExpanded) {
    this.list.hidden = !isExpanded;
    this.input.ariaExpanded = isExpanded;
  }

  selectOption(index) {
    const options = this.list.querySelectorAll("a");
    this.selectedIndex = clamp(index, 0, options.length - 1);
    options.forEach((option, optionIndex) => (option.ariaSelected = optionIndex === this.selectedIndex));
    this.input.setAttribute("aria-activedescendant", options[this.selectedIndex]?.id ?? "");
  }

  async handleKeyDown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      this.selectOption(this.selectedIndex + step);
    } else if (event.key === "Enter") {
      if (!this.indices) await this.renderResults();
      this.list.querySelector("[aria-selected=true]")?.click();
    }
  }
}
