"""Generate steady studies with planted changes, and run the stages of `events` on them.

The days' tables are written directly, which is much faster than reading dumps.
"""

import datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.analyses.events.day_stage import write_day_activity
from dayweave.analyses.events.paths import ActivityPaths, EventPaths
from dayweave.analyses.events.settings import EventSettings
from dayweave.analyses.events.stages import write_events
from dayweave.core.io import read_json, read_parquet, write_json, write_parquet
from dayweave.core.kinds import KIND_COLUMNS
from dayweave.core.paths import DayPaths, GraphPaths, StagePaths
from dayweave.days.manifest import DayCounts
from dayweave.graphs.settings import GraphSettings
from dayweave.metrics.settings import MetricSettings
from dayweave.metrics.stages import build_and_measure_graph
from dayweave.simulate.posts import HOURLY_VOLUME
from dayweave.text.paths import TermPaths
from dayweave.text.stages import write_day_terms

START_DATE = datetime.date(2021, 3, 1)  # a Monday
VOCABULARY_SIZE = 5000
WORDS_PER_POST = 8
HASHTAG_COUNT = 200
DAY_GROUPS = (DayPaths, GraphPaths, TermPaths, ActivityPaths)
DEFAULT_GRAPH = GraphSettings()


class EventResults(NamedTuple):
    timeline: pl.DataFrame
    findings: pl.DataFrame
    expected: pl.DataFrame
    status: dict


def format_day(day_index):
    return str(START_DATE + datetime.timedelta(day_index))


def sample_zipf(rng, value_count, exponent, shape):
    weights = np.arange(1.0, value_count + 1) ** -exponent
    return np.searchsorted(np.cumsum(weights) / weights.sum(), rng.random(shape))


def spell_words(numbers):
    """Return a distinct word of four letters for each of `numbers`. None is a stop word."""
    letters = np.asarray(numbers)[..., None] // 20 ** np.arange(4) % 20
    return np.array(list("bcdfghjklmnpqrstvwxz"))[letters].view("U4")[..., 0]


def sample_posts(rng, post_count, account_count, popularity_exponent=0.0, has_text=False):
    """Return retweets as `author, target, second, text, hashtag`, among `account_count` accounts.

    Targets follow Zipf's law with `popularity_exponent`, and times follow a daily rhythm.
    """
    authors = rng.integers(account_count, size=post_count)
    targets = sample_zipf(rng, account_count, popularity_exponent, post_count)
    hours = rng.choice(24, post_count, p=HOURLY_VOLUME / HOURLY_VOLUME.sum())
    posts = pl.DataFrame({"author": authors, "target": targets}).select(
        pl.all().cast(pl.String),
        second=3600 * hours + rng.integers(3600, size=post_count),
        text=pl.lit(None, pl.String),
        hashtag=pl.lit(None, pl.String),
    )
    if has_text:
        words = pl.Series(spell_words(np.arange(VOCABULARY_SIZE)).tolist())
        columns = sample_zipf(rng, VOCABULARY_SIZE, 1, (WORDS_PER_POST, post_count))
        hashtags = words.gather(sample_zipf(rng, HASHTAG_COUNT, 1, post_count))
        posts = posts.with_columns(
            text=pl.concat_str([words.gather(column) for column in columns], separator=" "),
            hashtag=pl.when(pl.Series(rng.random(post_count) < 0.3)).then(hashtags),
        )
    return posts.filter(pl.col("author") != pl.col("target"))


def add_viral_retweets(rng, posts, count, target="star"):
    """Return `posts` with `count` new accounts that retweet `target`."""
    retweets = sample_posts(rng, count, 10**6).with_columns(
        author=pl.format("fan{}", pl.int_range(pl.len())), target=pl.lit(target)
    )
    return pl.concat([posts, retweets])


def write_day(root, day_index, posts, graph=DEFAULT_GRAPH):
    """Write the tables of `posts`, which `sample_posts` gave, and run the stages of one day."""
    day = format_day(day_index)
    files = StagePaths({n: p for group in DAY_GROUPS for n, p in group(root, day).select().items()})
    midnight = datetime.datetime.fromisoformat(f"{day}T00:00Z")
    posts = posts.sort("second", maintain_order=True).with_row_index("row")
    posts = posts.with_columns(
        time=pl.lit(midnight) + pl.duration(seconds="second"),
        root=pl.format("post{}", "target"),
        hashtags=pl.concat_list("hashtag").list.drop_nulls(),
    )
    write_parquet(files.posts, posts.select("time", "author", "text", "hashtags", "root"))
    interactions = posts.select(
        "row", "time", "target", source="author", kind=pl.lit("retweet"), weight=1
    )
    write_parquet(files.interactions, interactions)
    write_parquet(files.profiles, pl.DataFrame(schema={"account": pl.String, "handle": pl.String}))
    kind_counts = dict.fromkeys(KIND_COLUMNS.values(), 0) | {"retweets": len(posts)}
    write_json(files.counts, DayCounts(len(posts), kind_counts, 0, 0, [], {}, {}))
    build_and_measure_graph(files, files, graph=graph, metrics=MetricSettings(), seed=0)
    write_day_terms(files, files, graph=graph, timezone="UTC")
    write_day_activity(files, files, graph=graph, timezone="UTC")


def run_events(day_roots, output_root, graph=DEFAULT_GRAPH, **inputs):
    """Run `write_events`, with further `inputs`. `day_roots` maps day indices to their roots."""
    for group in DAY_GROUPS:
        days = [group(root, format_day(index)) for index, root in sorted(day_roots.items())]
        inputs |= {name: [getattr(day, name) for day in days] for name in group.get_templates()}
    outputs = EventPaths(output_root)
    write_events(
        StagePaths(inputs),
        outputs,
        events=EventSettings(),
        graph=graph,
        metrics=MetricSettings(),
        timezone="UTC",
    )
    return EventResults(
        read_parquet(outputs.ranked_days),
        read_parquet(outputs.findings),
        pl.read_csv(outputs.expected),
        read_json(outputs.status),
    )


def list_flagged_days(results, kinds=("event", "surge")):
    """Return the sorted days on which `results` has a finding of one of `kinds`."""
    return sorted(set(results.findings.filter(pl.col("kind").is_in(kinds))["day"]))
