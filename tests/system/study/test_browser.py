"""The report's overview in Chromium: its first screen, timeline, map, search and views."""

import re
from urllib.parse import quote

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.support.browser import get_hub_position, requires_chromium
from tests.support.whole_study import INJECTION

pytestmark = requires_chromium
MAP_VIEW = "app.explorer.map.view"


def get_day_position(page, index):
    box = page.locator("#timeline").bounding_box()
    return box["x"] + page.evaluate(f"app.explorer.timeline.getX({index})"), box["y"] + 70


def read_day_accounts(study, *days):
    paths = [study.root / "days" / day / "accounts.parquet" for day in days]
    return pl.read_parquet(paths)["account"].unique()


def list_active_accounts(page, study):
    """Return the accounts that the map shows as active, and all that it has, by pseudonyms.csv."""
    numbers = page.evaluate("app.explorer.map.data.numbers")
    nodes = page.evaluate(f"[...{MAP_VIEW}.painter.rankedNodes]")
    accounts = pl.read_csv(study.root / "pseudonyms.csv", infer_schema=False)["account"]
    map_accounts = [accounts[number - 1] for number in numbers]
    return {map_accounts[node] for node in nodes}, set(map_accounts)


def test_first_screen_has_events_leaders_polarisation_and_gaps(tab):
    page = tab.open()
    assert page.inner_text("h1") == INJECTION
    assert "9 March 2021" in page.inner_text("#what-happened")
    assert re.search("camps|polarisation", page.inner_text("#who"))
    assert "Collection has gaps" in page.inner_text("#warnings")
    for selector in (".story", "#map", ".group >> text=Led by", "#warnings li", ".annotation"):
        expect(page.locator(selector).first).to_be_in_viewport()


def test_timeline_chooses_the_accounts_on_the_map(tab, study):
    page = tab.open()
    page.mouse.click(*get_day_position(page, 1))
    expect(page.locator("#view-title")).to_have_text("2 March 2021")
    expected = read_day_accounts(study, "2021-03-02")
    active_accounts, map_accounts = list_active_accounts(page, study)
    assert active_accounts == map_accounts & set(expected)
    assert page.inner_text("#map-caption").startswith(f"{len(expected):,} accounts interacted")

    page.mouse.down()
    page.mouse.move(*get_day_position(page, 2))
    page.mouse.up()
    expect(page.locator("#view-title")).to_have_text("2 March 2021 to 3 March 2021")
    assert page.url.endswith("#day=2021-03-02/2021-03-03")
    expected = read_day_accounts(study, "2021-03-02", "2021-03-03")
    assert list_active_accounts(page, study)[0] == map_accounts & set(expected)

    page.select_option("#colouring", "community")
    page.wait_for_url("**/*colour=community")
    page.reload()
    expect(page.locator("#colouring")).to_have_value("community")
    expect(page.locator("#view-title")).to_have_text("2 March 2021 to 3 March 2021")


def test_play_runs_to_the_last_day_as_one_history_entry(tab):
    page = tab.open(fragment="#day=2021-04-07")
    page.click("#play")
    expect(page.locator("#view-title")).to_have_text("9 April 2021")
    expect(page.locator("#play")).to_have_text("Play")
    page.go_back()
    expect(page.locator("#view-title")).to_have_text("7 April 2021")


def test_map_pans_zooms_and_opens_an_account(tab):
    page = tab.open(fragment="#day=2021-03-09")
    x, y = get_hub_position(page, MAP_VIEW)
    page.mouse.move(x, y)
    hub_label = page.inner_text(".ranking >> text=Most addressed >> .. >> bdi >> nth=0")
    expect(page.locator(".map-panel .tooltip b")).to_have_text(hub_label)
    page.mouse.down()
    page.mouse.move(x + 40, y + 10)
    page.mouse.up()
    assert get_hub_position(page, MAP_VIEW) == pytest.approx((x + 40, y + 10), abs=1.5)
    assert page.url.endswith("#day=2021-03-09")
    page.mouse.wheel(0, -300)
    page.wait_for_function(f"{MAP_VIEW}.zoomLevel > 1.5")


def test_search_opens_an_account_whose_view_matches_the_tables(tab, study):
    accounts = pl.read_parquet(study.root / "accounts.parquet").drop_nulls("followers")
    accounts = accounts.filter(pl.col("handle").str.starts_with("sim_")).sort("received")
    large = accounts.filter(pl.col("followers") >= 5000).row(-1, named=True)
    small = accounts.filter(pl.col("followers") < 5000).row(-1, named=True)
    page = tab.open("audit")
    page.fill("#search", small["handle"])
    expect(page.locator("#search-results")).to_be_visible()
    assert f"@{small['handle']}" not in page.locator("#search-results bdi").all_inner_texts()

    page.fill("#search", large["handle"].upper())
    page.press("#search", "Enter")
    expect(page.locator("#view-title")).to_have_text(f"@{large['handle']}")
    assert page.url.endswith(f"index.html#account={large['handle']}")
    assert f"Interactions received\n{large['received']:,}" in page.inner_text("#detail-main")
    assert f"community {large['community']}" in page.inner_text(".memberships")
    daily_counts = page.evaluate("app.explorer.timeline.series.counts")
    assert sum(daily_counts) == large["sent"] + large["received"]
    assert page.evaluate(f"{MAP_VIEW}.painter.scene.marker.label") == f"@{large['handle']}"
    assert page.locator("#detail-side li").count() >= 8


def test_hashtag_view_matches_the_tables(tab, study):
    page = tab.open(fragment="#day=2021-03-09")
    page.click("#detail-side >> text=#blackout")
    expect(page.locator("#view-title")).to_have_text("#blackout")
    uses = pl.read_csv(study.root / "entities" / "hashtags.csv").filter(hashtag="blackout")
    expected = uses.group_by("day").agg(pl.sum("accounts")).sort("day")["accounts"].to_list()
    assert list(filter(None, page.evaluate("app.explorer.timeline.series.counts"))) == expected
    assert page.evaluate(f"{MAP_VIEW}.painter.rankedNodes.length") >= 5


def test_users_text_stays_text_in_search_views_and_addresses(tab):
    page = tab.open()
    for prefix in "@#":
        page.fill("#search", prefix + INJECTION[:9])
        page.click("#search-results a")
        expect(page.locator("#view-title")).to_have_text(prefix + INJECTION)
    for kind in ("day", "account", "term"):
        page = tab.open(fragment=f"#{kind}={quote('x' + INJECTION)}&colour=constructor")
        assert "x" + INJECTION in page.inner_text("#detail-main")
    assert page.locator("#explorer img").count() == 0
