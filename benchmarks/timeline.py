"""Measure the timeline: on steady studies, on real ones beside volume alone, and at scale.

python -m benchmarks.timeline steady
python -m benchmarks.timeline real RESULTS LABELS.csv
python -m benchmarks.timeline scale
"""

import argparse
import datetime
import os
import re
import resource
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score

from dayweave.analyses.events.paths import ActivityPaths
from dayweave.core.io import read_json, read_parquet, write_json, write_parquet
from dayweave.core.paths import GraphPaths
from tests.support import event_studies
from tests.support.event_studies import (
    add_viral_retweets,
    format_day,
    list_flagged_days,
    run_events,
    sample_posts,
    write_day,
)

TOP_FRACTION = 0.15
DAY_COUNT = 45
VIRAL_DAY = 23
VIRAL_RATIOS = (1, 3, 10, 30)  # of the viral retweets to a usual day's posts
MAX_VIRAL_POSTS = 100_000
WEEKEND_RATIO = 0.6
# Posts a day, accounts, the exponent of popularity, whether posts have text, and the noise of the
# log volume. A study with such noise also has quiet weekends.
STEADY_STUDIES = (
    (150, 60, 1, True, 0.1),
    (150, 3000, 0, False, 0),
    (600, 100, 0.5, False, 0.3),
    (600, 800, 0, False, 0),
    (600, 800, 1, True, 0.15),
    (5000, 5000, 1, True, 0.1),
    (50_000, 2000, 1, False, 0.1),
    (50_000, 500_000, 1, False, 0.1),
)
SCALE_DAY_COUNT = 656
SCALE_POSTS = 30_000
SCALE_ACCOUNTS = 24_000  # of which about 17,000 post on a day, and more interact
SCALE_DISTINCT_DAYS = 8


def measure_steady_study(study, seed, root):
    """Return the false days, those in its separate weeks, and the viral days found and tried."""
    post_count, account_count, exponent, has_text, noise_std = study
    rng = np.random.default_rng([seed, post_count, account_count])
    for day in range(DAY_COUNT):
        factor = rng.lognormal(0, noise_std) * (WEEKEND_RATIO if noise_std and day % 7 > 4 else 1)
        posts = sample_posts(
            rng, rng.poisson(factor * post_count), account_count, exponent, has_text
        )
        write_day(root, day, posts)
    roots = dict.fromkeys(range(DAY_COUNT), root)
    false_count = len(list_flagged_days(run_events(roots, root)))
    weeks = (dict.fromkeys(range(day, day + 7), root) for day in range(0, DAY_COUNT - 6, 7))
    weekly_false_count = sum(len(list_flagged_days(run_events(week, root))) for week in weeks)

    ratios = [ratio for ratio in VIRAL_RATIOS if ratio * post_count <= MAX_VIRAL_POSTS]
    detected_count = 0
    for ratio in ratios:
        posts = sample_posts(rng, post_count, account_count, exponent, has_text)
        write_day(root, VIRAL_DAY, add_viral_retweets(rng, posts, ratio * post_count))
        detected_count += format_day(VIRAL_DAY) in list_flagged_days(
            run_events(roots, root), ["event"]
        )
    return false_count, weekly_false_count, detected_count, len(ratios)


def run_steady(arguments):
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.series)
    for study in STEADY_STUDIES:
        with tempfile.TemporaryDirectory() as directory:
            counts = [measure_steady_study(study, seed, Path(directory)) for seed in seeds]
        false_count, weekly_false_count, detected_count, viral_count = np.sum(counts, axis=0)
        print(
            f"{study[0]:,} posts, {study[1]:,} accounts: false days {false_count} of "
            f"{DAY_COUNT * len(seeds)}, by the week {weekly_false_count} of "
            f"{DAY_COUNT // 7 * 7 * len(seeds)}; viral events {detected_count} of {viral_count}",
            flush=True,
        )


def score_timeline(timeline, labels, rank_column="rank"):
    """Score the `rank_column` of `timeline` on `labels`, which has `day` and may have `keywords`.

    An event is found if its day or the next is in the top 15%, and named if one of its day's top
    five terms matches its keywords.
    """
    days = {row["day"]: row for row in timeline.iter_rows(named=True)}
    top_days = {day for day, row in days.items() if row[rank_column] <= TOP_FRACTION * len(days)}
    scores = {"events": len(labels), "found": 0, "named": 0}
    for label in labels.iter_rows(named=True):
        next_day = str(datetime.date.fromisoformat(label["day"]) + datetime.timedelta(1))
        scores["found"] += bool({label["day"], next_day} & top_days)
        top_terms = " ".join((days[label["day"]]["terms"] or "").split()[:5])
        scores["named"] += "keywords" in label and bool(re.search(label["keywords"], top_terms))
    is_event = timeline["day"].is_in(labels["day"].to_list())
    precision = average_precision_score(is_event, -timeline[rank_column].cast(int))
    return scores | {"average_precision": round(float(precision), 3)}


def run_real(arguments):
    timeline = pl.read_csv(arguments.results / "timeline.csv", infer_schema_length=None)
    labels = pl.read_csv(arguments.labels)
    for column in ("rank", "volume_rank"):
        print(f"{column}: {score_timeline(timeline, labels, column)}")


def run_scale(arguments):
    """Run the stage across days on copies of a few large days, a third of whose authors vary."""
    rng = np.random.default_rng(0)
    event_studies.VOCABULARY_SIZE = 100_000
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        for day in range(SCALE_DAY_COUNT):
            if day < SCALE_DISTINCT_DAYS:
                write_day(
                    root, day, sample_posts(rng, SCALE_POSTS, SCALE_ACCOUNTS, 0.8, has_text=True)
                )
                continue
            files = GraphPaths(root, format_day(day))
            source = GraphPaths(root, format_day(int(rng.integers(SCALE_DISTINCT_DAYS))))
            shutil.copytree(source.metrics.parent, files.metrics.parent, copy_function=os.link)
            write_json(files.metrics, read_json(files.metrics) | {"day": format_day(day)})
            path = ActivityPaths(root, format_day(day)).authors
            is_new = pl.int_range(pl.len()) % 3 == 0
            account = pl.when(is_new).then(pl.col("account") + f"-{day}").otherwise("account")
            write_parquet(path, read_parquet(path).with_columns(account=account))
        start = time.process_time()
        run_events(dict.fromkeys(range(SCALE_DAY_COUNT), root), root)
    peak_gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{time.process_time() - start:.0f} CPU seconds, {peak_gigabytes:.2f} GB at the peak")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    steady = commands.add_parser("steady")
    steady.add_argument("--series", type=int, default=1)
    steady.add_argument("--first-seed", type=int, default=1000)
    steady.set_defaults(run=run_steady)
    real = commands.add_parser("real")
    real.add_argument("results", type=Path)
    real.add_argument("labels", type=Path, help="a table of day, and optionally keywords")
    real.set_defaults(run=run_real)
    commands.add_parser("scale").set_defaults(run=run_scale)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
