"""The report's other pages in Chromium: charts, downloads, print and the view of a day's graph."""

import re
import shutil

import polars as pl
import pytest
from playwright.sync_api import expect

from dayweave.config.targets import LATER_PAGES, OVERVIEW_PAGES
from dayweave.presentation.labels import METRIC_NAMES, capitalize_first
from tests.support.browser import (
    ReportTab,
    get_centre,
    get_hub_position,
    render_chart,
    requires_chromium,
)
from tests.support.whole_study import MISSING_DAY

pytestmark = requires_chromium
DAY_VIEW = "app.dayDialog.view"
A4_WIDTH = 718  # CSS pixels, within margins of 1 cm


def open_day(tab, day):
    page = tab.open("pictures", f"#day={day}")
    page.wait_for_selector("#day[aria-busy=false]")
    return page


@pytest.mark.parametrize("name", ["index", *OVERVIEW_PAGES, *LATER_PAGES, "methods"])
def test_page_prints_whole_fits_a_phone_and_has_tooltips_and_plain_legends(tab, name):
    tab.page.emulate_media(media="print")
    tab.page.set_viewport_size({"width": A4_WIDTH, "height": 600})
    page = tab.open(name)
    visible_image_count = page.evaluate(
        "[...document.querySelectorAll('figure img')].filter(i => i.naturalWidth && i.width).length"
    )
    assert visible_image_count == page.locator("main figure").count()
    is_clipped = "containers => containers.some(c => c.scrollWidth > c.clientWidth)"
    assert not page.locator("html, .table-container").evaluate_all(is_clipped)

    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(media="screen")
    for container in page.locator("[data-chart]").all():
        chart = render_chart(page, container.get_attribute("data-chart"))
        legend = chart.locator(".role-legend-label").all_text_contents()
        assert [label for label in legend if re.search("[a-z]_[a-z]", label)] == []
    page.wait_for_function("document.documentElement.scrollWidth === 375")
    # A specification has a tooltip either as an encoding or in its configuration.
    specs = page.evaluate("Object.values(getElement('charts') ? readJsonElement('charts') : {})")
    assert all("'tooltip':" in repr(spec) for spec in specs)


def test_back_returns_to_the_previous_day(tab):
    for name, title in [("index", "#view-title"), ("pictures", "#day-title")]:
        page = tab.open(name, "#day=2021-03-10")
        for day in (11, 13):
            page.click("#next")
            expect(page.locator(title)).to_have_text(f"{day} March 2021")
        page.go_back()
        expect(page.locator(title)).to_have_text("11 March 2021")
    page.keyboard.press("Escape")
    expect(page.locator("#day")).to_be_hidden()
    assert page.locator(".cell.missing").all_inner_texts() == ["12\nmissing"]


def test_every_dot_shows_its_own_day_in_a_narrow_tooltip(tab, study):
    page = tab.open("metrics")
    dots = render_chart(page, "mean_path").locator(".role-mark.mark-symbol").first.locator("path")
    days = pl.read_csv(study.root / "metrics.csv", try_parse_dates=True)["day"]
    for index in range(12):
        page.mouse.move(*get_centre(dots.nth(index)))
        assert days.dt.strftime(" %-d %b %Y")[index] in page.inner_text("#tooltip")
    assert page.locator("#tooltip").bounding_box()["width"] <= 300


@pytest.mark.parametrize("name", ["communities_modularity", "communities_sizes"])
def test_click_on_a_line_or_area_opens_the_nearest_day(tab, name):
    page = tab.open("communities")
    marks = render_chart(page, name).locator(".role-mark:is(.mark-line, .mark-area) path").last
    box = marks.bounding_box()
    page.mouse.click(box["x"] + box["width"] - 1, box["y"] + box["height"] / 2)
    expect(page.locator("#view-title")).to_have_text("9 April 2021")


def test_chart_without_its_own_tooltip_has_one(tab):
    page = tab.open("influence")
    page.mouse.move(*get_centre(render_chart(page, "influence_ic")))
    expect(page.locator("#tooltip")).to_contain_text("seeds")


def test_event_view_has_its_metrics_hub_label_fits_and_tooltips(tab, study):
    page = open_day(tab, "2021-03-09")
    assert "Only the 500 best connected" in page.inner_text("#coverage")
    events = pl.read_csv(study.root / "events.csv").filter(day="2021-03-09", kind="event")
    unusual_names = {
        capitalize_first(METRIC_NAMES[name]) for name in events["metric"] if name in METRIC_NAMES
    }
    assert set() < unusual_names <= set(page.locator("#day dt").all_inner_texts())
    hub_label = page.inner_text("#day .ranking bdi >> nth=0")
    assert page.wait_for_function(f"{DAY_VIEW}.painter.labels").json_value()[0] == hub_label

    lines = page.locator("#degrees-in .mark-line path")
    likelihood, _, tail = lines.evaluate_all(
        "lines => lines.map(l => ['width', 'dasharray'].map(n => l.getAttribute(`stroke-${n}`)))"
    )
    assert float(likelihood[0]) > float(tail[0])
    assert tail[1] == "4,4"
    page.mouse.move(*get_centre(page.locator("#degrees-in .role-mark.mark-symbol path").first))
    expect(page.locator("#tooltip:popover-open")).to_contain_text("degree")


def test_keyboard_reaches_pans_and_selects_in_the_graph(tab):
    page = open_day(tab, "2021-03-02")
    page.keyboard.press("Tab")
    expect(page.locator("#graph")).to_be_focused()
    x, y = get_hub_position(page, DAY_VIEW)
    page.keyboard.press("ArrowLeft")
    assert get_hub_position(page, DAY_VIEW) == pytest.approx((x + 40, y))
    assert page.inner_text("#day-title") == "2 March 2021"
    label = ""
    while not label.startswith("@"):
        page.keyboard.press("n")
        assert page.inner_text("#day .tooltip b") != label
        label = page.inner_text("#day .tooltip b")
    page.keyboard.press("Enter")
    expect(page.locator("#view-title")).to_have_text(label)


def test_links_download_files_that_have_a_key(tab, study):
    def download(page, selector):
        url = page.url
        with page.expect_download() as event:
            page.click(selector)
        assert page.url == url
        return event.value.path().read_bytes()

    page = tab.open("metrics")
    downloaded = download(page, '[download="mean_path.svg"]')
    for svg in (downloaded, (study.root / "report/figures/mean_path.svg").read_bytes()):
        for text in ("Band: the spread", ">spread (SD)<", ">expected range<", ">gap<"):
            assert text in svg.decode()
    assert download(page, '[download="mean_path.csv"]').startswith(b"day,value")
    assert download(tab.open("accounts"), '[download="map.png"]').startswith(b"\x89PNG")
    assert b"In-degree, 2 March 2021" in download(open_day(tab, "2021-03-02"), "#svg-in")
    bibliography = download(tab.open("methods"), "text=references.bib")
    assert bibliography == (study.root / "report/references.bib").read_bytes()


def test_models_open_with_a_verdict_and_name_their_source(tab):
    for name in ("cnn", "links", "ties", "influence", "topics"):
        page = tab.open(name)
        assert "baseline" in page.inner_text(".verdict")
        assert re.search(r"paper.*\d{4}\)", page.inner_text(".source"))


def test_influence_has_every_period_and_its_baselines(tab):
    page = tab.open("influence")
    methods, periods = (
        page.get_by_role("region", name=title).locator("td:first-child").all_inner_texts()
        for title in ("The methods and their baselines", "Who mattered when")
    )
    assert {"dayweave", "degree", "centrality", "random"} <= set(methods)
    assert periods[0].startswith("1 to ")
    assert periods[-1].endswith("9 April 2021")


def test_absent_day_or_file_shows_a_notice_and_no_other_day(browser, study, tmp_path):
    ignored = shutil.ignore_patterns("figures", "2021-03-03.js")
    shutil.copytree(study.root / "report", tmp_path / "report", ignore=ignored)
    tab = ReportTab(browser, tmp_path)
    for name, container in [("index", "#explorer"), ("pictures", "#day")]:
        for day in ("1999-01-01", MISSING_DAY):
            page = tab.open(name, f"#day={day}")
            expect(page.locator(f"{container} .notice")).to_contain_text("has no posts on")
        page = tab.open(name, "#day=2021-03-02")
        page.wait_for_selector(".ranking")
        page.click("#next")
        expect(page.locator(f"{container} .notice")).to_contain_text("2021-03-03.js is missing")
        assert page.locator(".ranking").count() == 0
    assert all("ERR_FILE_NOT_FOUND" in error for error in tab.errors)
    tab.page.close()
