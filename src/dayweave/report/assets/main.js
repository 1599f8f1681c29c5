// Starts the parts that the page has.
const app = { searchBox: new SearchBox() };

async function startExplorer() {
  try {
    app.explorer = new Explorer(...await Promise.all(["data/study", "data/map"].map(loadData)));
  } catch (error) {
    getElement("map-caption").textContent = getMissingFileMessage(error);
  }
}

if (isOverviewPage()) startExplorer();
if (getElement("charts")) initializeCharts();
if (getElement("day")) app.dayDialog = new DayDialog();
initializePictures();
const currentPageLink = document.querySelector("nav [aria-current]");
currentPageLink.closest("nav").scrollLeft = currentPageLink.offsetLeft - 100;
