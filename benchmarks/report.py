"""Measure a built report in Chromium: the first view's size, a search, and panning the map.

python -m benchmarks.report RESULTS
"""

import statistics
import sys
from pathlib import Path
from urllib.request import url2pathname

from tests.support.browser import ReportTab, launch_browser

QUERIES = ("a", "se", "@sim_19", "#vote", "zzzzq")
FRAME_COUNT = 60
TIME_SEARCH = """async (query) => {
  const start = performance.now();
  app.searchBox.input.value = query;
  await app.searchBox.renderResults();
  return performance.now() - start;
}"""
TIME_PAN = """async (frameCount) => {
  const { view } = app.explorer.map;
  const times = [];
  for (let frame = 0; frame < frameCount; frame++) {
    const start = performance.now();
    view.applyPan(2, 1);
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return times;
}"""


def main():
    with launch_browser() as browser:
        tab = ReportTab(browser, Path(sys.argv[1]).absolute())
        urls = []
        tab.page.on("request", lambda request: urls.append(request.url))
        page = tab.open()
        paths = [Path(url2pathname(url, require_scheme=True)) for url in urls if "file:" in url]
        print(f"first view: {sum(path.stat().st_size for path in paths) / 1e6:.2f} MB")
        frame_times = page.evaluate(TIME_PAN, FRAME_COUNT)
        node_count = page.evaluate("app.explorer.map.data.x.length")
        print(f"panning {node_count:,} nodes: {statistics.median(frame_times):.0f} ms a frame")
        print(f"loading the search index: {page.evaluate(TIME_SEARCH, ''):.0f} ms")
        print(f"slowest search: {max(page.evaluate(TIME_SEARCH, text) for text in QUERIES):.0f} ms")
        tab.close()


if __name__ == "__main__":
    main()
