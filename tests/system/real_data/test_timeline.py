"""The timeline on public data that is not in the repository: see docs/development.md."""

import polars as pl
import pytest

from benchmarks.timeline import score_timeline
from tests.support.studies import run_targets


def read_timeline(dumps, root, **settings):
    run_targets(dumps, root, "events", **settings)
    return pl.read_csv(root / "timeline.csv", infer_schema_length=None)


def test_congress_events_are_found_and_named(real_data, tmp_path):
    directory = real_data / "congress"
    settings = {"profiles": str(directory / "profiles.csv"), "timezone": "America/New_York"}
    timeline = read_timeline(directory / "tweets.tar.xz", tmp_path, **settings)
    scores = score_timeline(timeline, pl.read_csv(directory / "events.csv"))
    assert scores["found"] >= 15
    assert scores["named"] >= 15
    assert timeline.filter(day="2021-01-06")["rank"].item() <= 5


def test_enron_events_rank_higher_than_by_volume(real_data, tmp_path):
    timeline = read_timeline(real_data / "enron/mail.csv.gz", tmp_path)
    labels = pl.read_csv(real_data / "enron/events.csv")
    by_score, by_volume = (
        score_timeline(timeline, labels, rank) for rank in ("rank", "volume_rank")
    )
    assert by_score["average_precision"] > by_volume["average_precision"]


def test_higgs_announcement_ranks_first_and_structure_is_not_judged(real_data, tmp_path):
    timeline = read_timeline(real_data / "higgs", tmp_path)
    day, onset, episode = timeline.filter(rank=1).select("day", "onset", "episode").row(0)
    assert (day, episode) == ("2012-07-04", 1)
    assert "03:00" <= onset[11:16] <= "06:00"
    assert set(timeline["structure"]) == {"not judged"}


@pytest.mark.parametrize(
    ("timezone", "day"), [("UTC", "2010-09-21"), ("America/New_York", "2010-09-20")]
)
def test_us_politics_hub_is_an_event_in_any_time_zone(real_data, tmp_path, timezone, day):
    run_targets(real_data / "us-politics-2010", tmp_path, "events", timezone=timezone)
    events = pl.read_csv(tmp_path / "events.csv", infer_schema=False).filter(day=day, kind="event")
    assert any(metric.startswith("hub_share") for metric in events["metric"])
