"""Open a report in Chromium, and fail on any error, dialog or request outside its directory."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = (
    os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
)
requires_chromium = pytest.mark.skipif(
    not CHROMIUM, reason="chromium is not on PATH or in CHROMIUM"
)
expect.set_options(timeout=30_000)


@contextmanager
def launch_browser():
    """Yield Chromium. Build every study first: Snakemake cannot run in Playwright's event loop."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
        yield browser
        browser.close()


class ReportTab:
    """A browser tab on the report in the results directory `root`. `errors` must stay empty."""

    def __init__(self, browser, root):
        self.errors = []
        self.base_url = (root / "report").as_uri()
        viewport = {"width": 1366, "height": 768}
        self.page = browser.new_page(viewport=viewport, timezone_id="America/Lima")
        self.page.on("console", self._record_console_error)
        self.page.on("request", self._record_external_request)
        for event in ("pageerror", "dialog"):
            self.page.on(event, self.errors.append)

    def _record_console_error(self, message):
        if message.type == "error":
            self.errors.append(message.text)

    def _record_external_request(self, request):
        if not request.url.startswith((self.base_url, "data:", "blob:")):
            self.errors.append(request.url)

    def open(self, name="index", fragment=""):
        """Load the page `name` afresh at `fragment`, and return Playwright's page."""
        self.page.goto("about:blank")
        self.page.goto(f"{self.base_url}/{name}.html{fragment}")
        if name == "index":
            self.page.wait_for_selector("#explorer[aria-busy=false]")
        return self.page

    def close(self):
        self.page.close()
        assert self.errors == []


def render_chart(page, name):
    """Scroll to the chart `name`, and return its locator once it is drawn."""
    chart = page.locator(f'[data-chart="{name}"]')
    chart.scroll_into_view_if_needed()
    chart.locator("svg .role-mark").first.wait_for(state="attached")
    chart.evaluate("chart => chart.scrollIntoView({block: 'center'})")
    return chart


def get_centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def get_hub_position(page, view):
    """Return the viewport position of the heaviest node of the GraphView expression `view`."""
    return page.evaluate(
        f"""() => {{
          const {{ canvas, painter }} = {view};
          const [x, y] = painter.getPoint(painter.rankedNodes[0]);
          const {{ left, top }} = canvas.getBoundingClientRect();
          return [left + canvas.clientLeft + x, top + canvas.clientTop + y];
        }}"""
    )
