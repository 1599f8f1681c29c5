// Renders a page's charts, and makes their links download. A browser ignores the attribute
// `download` on a link to a local file, so each file is made again in the page.

const readJsonElement = (id) => JSON.parse(getElement(id).textContent);

// Level 1 logs only errors. Vega would otherwise warn of a metric that is empty on every day.
// chart_pointer.js shows the tooltips.
const EMBED_OPTIONS = { mode: "vega-lite", actions: false, renderer: "svg", logLevel: 1, tooltip: () => {} };

async function embedChart(container, spec, dates = []) {
  const chart = await vegaEmbed(container, structuredClone(spec), EMBED_OPTIONS);
  attachPointer(chart.view, dates);
  return chart;
}

// Return the SVG text of `spec`, with the title and caption in `fileLayout`.
async function renderSvgFile(spec, fileLayout) {
  const chart = await vegaEmbed(createElement("div"), structuredClone({ ...spec, ...fileLayout }), EMBED_OPTIONS);
  const svgText = await chart.view.toSVG();
  chart.finalize();
  return svgText;
}

// Make a click on `link` download the SVG text that `renderSvg` promises.
function attachSvgDownload(link, fileName, renderSvg) {
  const downloadLink = createElement("a");
  link.onclick = async (event) => {
    event.preventDefault();
    setDownload(downloadLink, fileName, "image/svg+xml", await renderSvg());
    downloadLink.click();
  };
}

// Render each chart when it first comes near the viewport.
function initializeCharts() {
  const charts = readJsonElement("charts");
  const dates = readJsonElement("days");
  const handleIntersections = (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      embedChart(target, charts[target.dataset.chart].spec, dates);
    }
  };
  const observer = new IntersectionObserver(handleIntersections, { rootMargin: "600px" });
  for (const container of document.querySelectorAll("[data-chart]")) {
    observer.observe(container);
    const { spec, fileLayout } = charts[container.dataset.chart];
    const link = container.parentElement.querySelector("[data-format=svg]");
    attachSvgDownload(link, link.download, () => renderSvgFile(spec, fileLayout));
  }
}

function initializePictures() {
  for (const link of document.querySelectorAll("[data-format=png]")) {
    const base64 = link.closest("figure").querySelector("img").src.split(",")[1];
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    setDownload(link, link.download, "image/png", bytes);
  }
}
