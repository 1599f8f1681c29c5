"""The timeline, on a steady study in which single days are replaced."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

from dayweave.analyses.events.baselines import compute_deviances
from dayweave.analyses.events.phrases import build_phrases
from dayweave.graphs.settings import GraphSettings
from tests.support.event_studies import (
    add_viral_retweets,
    format_day,
    list_flagged_days,
    run_events,
    sample_posts,
    write_day,
)

DAY_COUNT = 24
POST_COUNT = 600
ACCOUNT_COUNT = 800
HOUR = pl.col("second") // 3600


def sample_day(seed, post_count=POST_COUNT):
    return sample_posts(np.random.default_rng(seed), post_count, ACCOUNT_COUNT, has_text=True)


def add_story(posts, text, condition, **columns):
    """Append `text` to the `posts` that meet `condition`, and set their other `columns`."""
    values = {"text": pl.format("{} and {}", "text", pl.lit(text))}
    values |= {name: pl.lit(value) for name, value in columns.items()}
    return posts.with_columns(
        pl.when(condition).then(value).otherwise(name).alias(name) for name, value in values.items()
    )


def get_day(results, day_index):
    return results.timeline.row(by_predicate=pl.col("day") == format_day(day_index), named=True)


@pytest.fixture(scope="module")
def steady_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("steady")
    for day_index in range(DAY_COUNT):
        write_day(root, day_index, sample_day(day_index))
    return root


@pytest.fixture
def run_with(steady_root, tmp_path):
    """Return a function that runs the steady study with some days' posts replaced."""

    def run(posts_by_day, day_count=DAY_COUNT, graph=GraphSettings(), **inputs):  # noqa: B008
        for day_index, posts in posts_by_day.items():
            write_day(tmp_path, day_index, posts, graph)
        roots = dict.fromkeys(range(day_count), steady_root) | dict.fromkeys(posts_by_day, tmp_path)
        return run_events(roots, tmp_path, graph, **inputs)

    return run


@pytest.mark.parametrize("day_count", [0, 1, 2, 7, DAY_COUNT])
def test_steady_study_is_ranked_and_has_no_findings(run_with, day_count):
    results = run_with({}, day_count)
    assert sorted(results.timeline["rank"]) == list(range(1, day_count + 1))
    assert results.findings.is_empty()
    assert (results.status["skipped"] is None) == (day_count >= 3)


@pytest.mark.parametrize("day_count", [7, DAY_COUNT])
def test_story_at_constant_volume_is_found_named_and_timed(run_with, day_count):
    posts = add_story(sample_day(4), "river flood", HOUR >= 17, hashtag="storm")
    results = run_with({4: posts}, day_count)
    day = get_day(results, 4)
    assert (day["rank"], day["onset"]) == (1, f"{format_day(4)}T17:00:00+00:00")
    assert (day["terms"][0], day["hashtags"][0]) == ("river_flood", "storm")
    assert set(day["signals"]) == {"terms", "hashtags"}
    assert set(results.findings.select("day", "kind").rows()) == {(format_day(4), "surge")}
    surge = results.findings.row(by_predicate=pl.col("metric") == "terms", named=True)
    assert surge["value"] == posts.filter(HOUR >= 17)["author"].n_unique()


@pytest.mark.parametrize("day_count", [5, DAY_COUNT])
def test_burst_of_two_hours_is_a_surge_with_its_onset(run_with, day_count):
    burst = sample_day(99, 250).with_columns(second=14 * 3600 + pl.col("second") % 7200)
    results = run_with({3: pl.concat([sample_day(3), burst])}, day_count)
    assert results.findings.filter(metric="hourly_posts")["day"].to_list() == [format_day(3)]
    assert get_day(results, 3)["onset"][11:16] == "14:00"


@pytest.mark.parametrize("volume_ratio", [1, 10, 30])
def test_viral_account_is_an_event_and_a_surge_at_any_volume(run_with, volume_ratio):
    posts = add_viral_retweets(np.random.default_rng(0), sample_day(9), volume_ratio * POST_COUNT)
    results = run_with({9: posts})
    assert list_flagged_days(results) == [format_day(9)]
    metrics = results.findings.select("kind", "metric").rows()
    assert {("event", "hub_share"), ("surge", "posts"), ("surge", "attention")} <= set(metrics)
    day = get_day(results, 9)
    assert (day["accounts"][0], day["posts"][0], day["structure"]) == (
        "star",
        "poststar",
        "unusual",
    )


def test_hub_outside_the_largest_component_is_an_event(run_with):
    results = run_with({9: add_viral_retweets(np.random.default_rng(0), sample_day(9), 120)})
    event = results.findings.row(by_predicate=pl.col("metric") == "hub_share_all", named=True)
    assert (event["day"], event["accounts"]) == (format_day(9), ["star"])
    assert event["low"] < event["without"] < event["high"] < event["value"]


def test_burst_scores_as_high_when_midnight_divides_it(run_with):
    def add_fans(day_index, count, hour):
        posts = add_viral_retweets(np.random.default_rng(0), sample_day(day_index), count)
        second = pl.when(pl.col("target") == "star").then(3600 * hour).otherwise("second")
        return posts.with_columns(second=second)

    whole = get_day(run_with({9: add_fans(9, 100, 12)}), 9)
    divided = get_day(run_with({9: add_fans(9, 51, 23), 10: add_fans(10, 49, 0)}), 9)
    assert divided["attention_signal"] > 0.9 * whole["attention_signal"]


def test_consecutive_days_form_one_episode_for_each_story(run_with):
    stories = {8: "flood", 9: "flood", 10: "flood", 11: "verdict", 15: "flood"}
    results = run_with(
        {day: add_story(sample_day(day), text, HOUR % 2 == 0) for day, text in stories.items()}
    )
    episodes = results.findings.filter(kind="surge").group_by("episode", "until")
    actual = episodes.agg(pl.col("day").min()).sort("day").select("day", "until").rows()
    assert actual == [tuple(map(format_day, span)) for span in ((8, 10), (11, 11), (15, 15))]
    assert get_day(results, 8)["score"] > get_day(results, 10)["score"]
    assert get_day(results, 10)["terms"][0] == "flood"


def test_weekly_broadcast_is_a_surge_every_week(run_with):
    days = range(3, DAY_COUNT, 7)
    results = run_with({day: sample_day(day, 3 * POST_COUNT) for day in days})
    assert list_flagged_days(results, ["surge"]) == list(map(format_day, days))


def test_terms_need_five_accounts_and_are_no_handles(run_with, tmp_path):
    posts = sample_day(4).with_columns(row=pl.int_range(pl.len()))
    posts = add_story(posts, "spam", pl.col("row") < 200, author="prolific")
    posts = add_story(posts, "janedoe is @janedoe, and johndoe is the flood", pl.col("row") > 400)
    pl.DataFrame({"handle": ["JohnDoe"]}).write_parquet(tmp_path / "listed.parquet")
    results = run_with({4: posts.drop("row")}, listed_profiles=tmp_path / "listed.parquet")
    words = set("_".join(get_day(results, 4)["terms"]).split("_"))
    assert "flood" in words
    assert not words & {"spam", "janedoe", "johndoe"}


def test_prolific_author_is_named_and_leave_out_removes_it(run_with):
    flood = sample_day(99, 2 * POST_COUNT).with_columns(author=pl.lit("prolific"))
    posts = pl.concat([sample_day(4), flood])
    assert get_day(run_with({4: posts}), 4)["accounts"][0] == "prolific"
    assert run_with({4: posts}, graph=GraphSettings(leave_out=["prolific"])).findings.is_empty()


def test_days_without_text_or_clock_times_are_ranked_by_the_other_signals(run_with):
    rng = np.random.default_rng(0)
    sizes = [100, 110, 90, 400, 100, 0]
    days = [sample_posts(rng, size, ACCOUNT_COUNT).with_columns(second=0) for size in sizes]
    results = run_with(dict(enumerate(days)), day_count=0)
    assert get_day(results, 3)["rank"] == 1
    assert results.timeline["onset"].count() == 0
    assert {"hours", "terms", "hashtags"} <= set(results.status["missing_signals"])


def test_camp_that_drove_a_story_and_a_change_of_mixing_are_reported(run_with, tmp_path):
    accounts = pl.int_range(ACCOUNT_COUNT, eager=True)
    members = pl.DataFrame({"account": accounts.cast(pl.String), "camp": 1 + accounts % 2})
    members.write_parquet(tmp_path / "members.parquet")
    daily = pl.DataFrame({"day": map(format_day, range(DAY_COUNT))}).with_columns(
        interactions=POST_COUNT,
        between_share=pl.when(pl.col("day") == format_day(20)).then(0.4).otherwise(0.1),
    )
    daily.write_csv(tmp_path / "daily.csv")
    remainder = pl.col("author").cast(int) % 6
    results = run_with(
        {
            4: add_story(sample_day(4), "flood", remainder == 1),
            9: add_story(sample_day(9), "verdict", remainder < 2),
        },
        camp_members=tmp_path / "members.parquet",
        camp_daily=tmp_path / "daily.csv",
    )
    assert [get_day(results, day)["camp"] for day in (4, 9)] == ["2", "both"]
    assert get_day(results, 20)["signals"] == ["mixing"]


def test_finding_that_owes_much_to_a_group_is_measured_without_it(run_with, tmp_path):
    rng = np.random.default_rng(0)
    days = {day: add_viral_retweets(rng, sample_day(day), POST_COUNT) for day in (4, 15)}
    days[4] = add_story(
        days[4].fill_null("x"), "flood", pl.col("target") == "star", hashtag="storm"
    )
    rows = days[4].sort("second", maintain_order=True).with_row_index("row").filter(target="star")
    campaign = rows.select("row", day=pl.lit(format_day(4)), group=1)
    bystanders = campaign.head(20).with_columns(day=pl.lit(format_day(15)), group=2)
    pl.concat([campaign, bystanders]).write_csv(tmp_path / "posts.csv")
    results = run_with(days, group_posts=tmp_path / "posts.csv")
    assert [get_day(results, day)["group"] for day in days] == [1, None]
    actual = dict(results.findings.filter(group=1).select("metric", "without_group").rows())
    assert actual["posts"] == len(sample_day(4))
    assert actual["attention"] == actual["hashtags"] == 0
    assert actual["hub_share"] < 0.05


def test_phrases_chain_neighbors_and_repeat_no_word():
    links = [("ruth", None, "bader"), ("bader", "ruth", "ginsburg"), ("ginsburg", "bader", None)]
    links += [("never", None, "forget"), ("ask", None, "jane"), ("東京", None, "地震")]
    counts = pl.DataFrame(links, ["name", "previous", "next"], orient="row")
    words = ["ginsburg", "ruth", "neverforget", "impeach", "never", "impeachment", "ask", "東京"]
    expected = ["ruth_bader_ginsburg", "never_forget", "impeach", "ask", "東京地震"]
    assert build_phrases(words, counts, {"jane"}, 8) == expected


def test_deviance_matches_the_poisson_likelihood_ratio():
    observed, expected = np.array([0, 3, 50]), np.array([2.5, 3, 10])
    ratios = stats.poisson.logpmf(observed, observed) - stats.poisson.logpmf(observed, expected)
    assert compute_deviances(observed, expected) == pytest.approx(2 * ratios)
