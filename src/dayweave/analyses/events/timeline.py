"""Rank a study's days, find their surges, and build the rows of timeline.csv."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.analyses.events.baselines import Calendar
from dayweave.analyses.events.bursts import find_bursts
from dayweave.analyses.events.day_files import DayFiles
from dayweave.analyses.events.detection import EventDetector
from dayweave.analyses.events.episodes import number_episodes
from dayweave.analyses.events.findings import Finding
from dayweave.analyses.events.signals import (
    MIN_MOVED_SIGNAL,
    SIGNAL_WEIGHTS,
    StudyCounts,
    combine_signals,
    compare_counts,
    compute_activity_signals,
    compute_contributions,
    compute_mixing_signal,
    compute_newcomer_signal,
    sum_blocks,
)
from dayweave.analyses.events.stories import StoryBuilder
from dayweave.analyses.events.structure import UNTESTED, classify_days
from dayweave.analyses.events.surges import find_surges
from dayweave.core.types import FloatArray, IntArray
from dayweave.text.terms import HOURS_PER_DAY

BURST_NAME_COUNTS = {"terms": 30, "hashtags": 5, "attention": 5}  # a story has many words
DIGITS = 3
STORY_SCHEMA = pl.Schema(
    {"onset": pl.String}
    | dict.fromkeys(("terms", "hashtags", "accounts", "posts"), pl.List(pl.String))
    | {"camp": pl.String}
)


class RankedDays(NamedTuple):
    table: pl.DataFrame  # the rows of timeline.csv, with lists as lists
    surges: list[Finding]
    counts: StudyCounts


def rank_days(
    files: DayFiles, detector: EventDetector, false_surge_rate: float, timezone: str
) -> RankedDays:
    """Return the timeline of the days in `files`, with the gaps and tests of `detector`."""
    counts = _collect_counts(files, detector)
    calendar = counts.calendar
    dates = pl.Series("day", files.dates, pl.String)
    verdicts = classify_days(dates, detector.tests)
    structure_scores = verdicts.select(pl.when(pl.col("structure") != UNTESTED).then("score"))
    signals = compute_activity_signals(counts) | {
        "newcomers": compute_newcomer_signal(calendar, files.day_authors),
        "mixing": compute_mixing_signal(calendar, *files.read_mixing()),
        "structure": calendar.standardize(structure_scores.to_series().to_numpy()),
    }
    scores = combine_signals(signals, detector.coverage.is_stub)

    surges = find_surges(counts, false_surge_rate)
    surge_metrics = defaultdict(set)
    surge_hours = {}
    for surge in surges:
        index = files.dates.index(surge.day)
        surge_metrics[index].add(surge.metric)
        if surge.hours and calendar.is_short:
            surge_hours[index] = surge.hours[0]
    builder = StoryBuilder(files, counts, signals, timezone)
    stories = [builder.build_story(index, surge_hours.get(index)) for index in range(len(dates))]
    episodes = number_episodes(calendar.days, scores, surge_metrics, counts.bursts)

    table = dates.to_frame().with_columns(
        pl.Series("rank", _rank_descending(scores)),
        pl.Series("score", scores),
        *pl.DataFrame(stories, STORY_SCHEMA, orient="row"),
        pl.Series("episode", episodes, pl.Int64),
        pl.Series("signals", _list_moved_signals(signals), pl.List(pl.String)),
        verdicts["structure"],
        pl.Series("post_count", counts.posts.observed).cast(pl.Int64),
        pl.Series("expected_post_count", counts.posts.expected).round().cast(pl.Int64),
        pl.Series("volume_rank", _rank_descending(counts.posts.observed)),
        *(pl.Series(f"{name}_signal", signals[name]).fill_nan(None) for name in SIGNAL_WEIGHTS),
    )
    table = table.with_columns(pl.col(pl.Float64).round(DIGITS).replace(-0.0, 0.0))
    return RankedDays(table, surges, counts)


def _collect_counts(files: DayFiles, detector: EventDetector) -> StudyCounts:
    post_counts = np.array([sum(day.hourly_posts) for day in files.activities], int)
    is_baseline = detector.coverage.is_complete
    calendar = Calendar(detector.days, post_counts, is_baseline)
    hours = np.array([day.hourly_capped_posts for day in files.activities], float)
    hours = hours.reshape(-1, HOURS_PER_DAY)
    hours[[not day.has_clock_times for day in files.activities]] = np.nan
    return StudyCounts(
        calendar,
        posts=compare_counts(calendar, post_counts),
        authors=compare_counts(calendar, np.array([len(day) for day in files.day_authors])),
        hours=compare_counts(calendar, hours),
        blocks=compare_counts(calendar, sum_blocks(calendar.days, hours)),
        bursts={
            signal: find_bursts(partial(files.read_counts, signal), calendar, name_count)
            for signal, name_count in BURST_NAME_COUNTS.items()
        },
    )


def _rank_descending(values: FloatArray) -> IntArray:
    """Return ranks from 1 for the largest of `values`. Of equal values, the first ranks higher."""
    return np.argsort(np.argsort(-values.round(9), kind="stable")) + 1


def _list_moved_signals(signals: dict[str, FloatArray]) -> list[list[str]]:
    """Return each day's `signals` of at least MIN_MOVED_SIGNAL, by their part in its score."""
    names = np.array(list(signals))
    contributions = np.array([compute_contributions(*item) for item in signals.items()]).T
    has_moved = np.array(list(signals.values())).T >= MIN_MOVED_SIGNAL
    orders = np.argsort(-contributions, axis=1, kind="stable")
    return [
        names[order[mask[order]]].tolist() for order, mask in zip(orders, has_moved, strict=True)
    ]
