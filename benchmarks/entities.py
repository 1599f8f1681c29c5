"""Measure the stages across days of `entities` and `gephi` on a long study.

    python -m benchmarks.entities DIRECTORY [--days 656]

The days' input files are generated in DIRECTORY, with 17,800 accounts a day from two million.
Each stage runs in a process of its own.
"""

import argparse
import datetime
import sys
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import measure_command
from dayweave.analyses.entities.distinctive import find_distinctive
from dayweave.analyses.entities.paths import EntityPaths
from dayweave.analyses.entities.stages import write_entity_tables
from dayweave.core.paths import DayPaths, StagePaths
from dayweave.graphs.settings import GraphSettings
from dayweave.pictures.study_gexf import write_study_gexf
from dayweave.text.paths import TermPaths

ACCOUNT_COUNT = 2_000_000
DAILY_ACCOUNT_COUNT = 17_800
FIRST_ID = 10**18
DISTINCT_TERM_DAYS = 73  # the large tables of terms repeat after this many days


def generate_day(root, day, with_terms, rng):
    """Write the files of `day` that the stages read."""
    active = (ACCOUNT_COUNT * rng.random(DAILY_ACCOUNT_COUNT) ** 3).astype(int) + FIRST_ID

    def draw_accounts(count):
        return pl.Series(rng.choice(active, count)).cast(pl.String)

    def draw_items(count, vocabulary_size):
        ranks = (vocabulary_size ** rng.random(count)).astype(int)  # Zipf's law
        return "item" + pl.Series(ranks).cast(pl.String)

    files, entities = DayPaths(root, day), EntityPaths(root, day)
    files.posts.parent.mkdir(parents=True)
    counts = {"posts": 1, "retweets": 0}
    kinds = ["hashtag"] * 30_000 + ["domain"] * 6000
    uses = {"kind": kinds, "item": draw_items(36_000, 1e6), "account": draw_accounts(36_000)}
    table = pl.DataFrame(uses | counts | {"weight": 1.0})
    table.sort("kind", "item").write_parquet(entities.entity_uses)
    pairs = {"source": draw_items(10_000, 1e5), "target": draw_items(10_000, 1e5)}
    pl.DataFrame(pairs | counts | {"account_days": 1}).write_parquet(entities.day_pairs)
    interactions = {"source": draw_accounts(27_000), "target": draw_accounts(27_000)}
    interactions |= {"row": 0, "time": 0, "kind": "retweet", "weight": 1}
    pl.DataFrame(interactions).write_parquet(files.interactions)
    pl.DataFrame({"author": "a", "root": "b", "hashtags": [["c"]]}).write_parquet(files.posts)
    if with_terms:
        terms = {"account": draw_accounts(400_000), "term": draw_items(400_000, 1e6), "weight": 1.0}
        pl.DataFrame(terms).write_parquet(TermPaths(root, day).terms)


def generate_study(root, day_count):
    rng = np.random.default_rng(0)
    for index in range(day_count):
        day = datetime.date(2020, 1, 1) + datetime.timedelta(index)
        generate_day(root, str(day), index < DISTINCT_TERM_DAYS, rng)
    index = pl.int_range(ACCOUNT_COUNT)
    pl.select(
        account=(index + FIRST_ID).cast(pl.String),
        handle=pl.format("user{}", index),
        camp=1 + index % 2,
        community=1 + index % 50,
        **dict.fromkeys(("followers", "posts", "pagerank", "x", "y"), index),
    ).write_parquet(root / "accounts.parquet")


def run_stage(root, stage):
    names = {"entity_uses": "entities", "day_pairs": "hashtag_pairs"}
    names |= {name: name for name in ("posts", "interactions", "terms")}
    inputs = StagePaths(
        {name: sorted(root.glob(f"days/*/{stem}.parquet")) for name, stem in names.items()}
    )
    inputs.members = inputs.account_table = root / "accounts.parquet"
    if stage == "entities":
        write_entity_tables(inputs, EntityPaths(root))
    elif stage == "gexf":
        write_study_gexf(inputs, StagePaths(study_gexf=root / "study.gexf"), graph=GraphSettings())
    else:
        inputs.terms = [
            inputs.terms[index % len(inputs.terms)] for index in range(len(inputs.posts))
        ]
        accounts = pl.read_parquet(
            inputs.members, columns=["account", "handle", "camp", "community"]
        )
        groupings = {name: accounts.select("account", group=name) for name in ("camp", "community")}
        find_distinctive(inputs, groupings, accounts["handle"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("directory", type=Path)
    parser.add_argument("--days", type=int, default=656)
    parser.add_argument("--stage", help="run only this stage, without measuring it")
    arguments = parser.parse_args()
    if arguments.stage:
        run_stage(arguments.directory, arguments.stage)
        return
    if not arguments.directory.exists():
        generate_study(arguments.directory, arguments.days)
    for stage in ("entities", "distinctive", "gexf"):
        argv = sys.executable, "-m", "benchmarks.entities", arguments.directory, "--stage", stage
        cpu_seconds, _, peak_megabytes = measure_command(*argv)
        print(f"{stage}: {cpu_seconds:.0f} CPU seconds, {peak_megabytes:,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
