"""The reports of studies that are too small for most analyses, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import ReportTab, launch_browser, requires_chromium
from tests.support.commands import call_dayweave, count_latest_jobs
from tests.support.whole_study import build_argv

pytestmark = requires_chromium


def build_small_study(directory, dump):
    """Build every target on the text `dump`, and return the results directory."""
    (directory / "dump").write_text(dump)
    root = directory / "results"
    summary = call_dayweave(*build_argv(directory / "dump", root, "report.name_everyone=true"))
    assert "No CNN was trained" in summary
    assert "cnn_pretrain" not in count_latest_jobs(root)
    return root


@pytest.mark.parametrize(
    ("dump", "account", "empty_day"),
    [
        ("source,target\n1,2\n", "id 2", None),
        ("author,time,text\nann,2020-01-01,hi\nann,2020-03-01,hi @bob\n", "@bob", "2020-01-01"),
    ],
)
def test_small_report_has_skip_reasons_and_working_views(tmp_path, dump, account, empty_day):
    root = build_small_study(tmp_path, dump)
    with launch_browser() as browser:
        tab = ReportTab(browser, root)
        assert tab.open("cnn").inner_text(".skipped").startswith("Not run: it needs")
        page = tab.open()
        page.fill("#search", account)
        page.press("#search", "Enter")
        expect(page.locator("#view-title")).to_have_text(account)
        assert "Addressed by" in page.inner_text("#detail-side")
        if empty_day:
            page = tab.open(fragment=f"#day={empty_day}")
            page.click("#day-graph-link")
            expect(page.locator("#coverage")).to_contain_text("no interactions")
        tab.close()
