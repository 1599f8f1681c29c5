"""Measure the memory of an hourly variant of a long simulated study, without the workflow.

The first days are built by the real stage. The others get their own pairs and a copy of those
metrics, which is all that the stages across days read. OUT keeps the days for reuse.
"""

import argparse
import datetime
import resource
import shutil
import sys
import time
from pathlib import Path

import polars as pl

from benchmarks.common import measure_command
from dayweave.analyses.camps.settings import CampSettings
from dayweave.analyses.variants.camp_series import write_camp_series
from dayweave.analyses.variants.paths import CampSeriesPaths, PeriodPaths, VariantPaths
from dayweave.analyses.variants.period_stages import write_period
from dayweave.analyses.variants.periods import compute_boundaries
from dayweave.analyses.variants.selection import add_window_column
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.analyses.variants.table import write_variant_table
from dayweave.analyses.variants.windows import WindowPairs
from dayweave.core.io import write_parquet
from dayweave.core.paths import DayPaths, StagePaths
from dayweave.metrics.settings import MetricSettings
from dayweave.simulate.population import generate_population
from dayweave.simulate.posts import simulate_day
from dayweave.simulate.scenario import Scenario

MEASURED_DAY_COUNT = 5
OPTIONS = {"variant": VariantSettings(window="1h"), "timezone": "UTC"}


def write_days(root, days, account_count):
    scenario = Scenario(len(days), account_count, 3)
    population, parameters = generate_population(scenario), scenario.sample_day_parameters()
    first_second = compute_boundaries(days[0], "1d", "UTC")[0]
    for index, day in enumerate(days):
        posts = simulate_day(scenario, population, parameters, index).with_columns(
            pl.col("author", "target").cast(pl.String).str.zfill(18),
            time=pl.from_epoch(first_second + pl.col("second")).dt.replace_time_zone("UTC"),
            hashtags=pl.lit([], pl.List(pl.String)),
            **dict.fromkeys(("post", "root", "language", "handle"), pl.lit(None, pl.String)),
        )
        interactions = posts.with_row_index("row").filter(pl.col("author") != pl.col("target"))
        interactions = interactions.select(
            "row", "time", "target", "kind", source="author", weight=1
        )
        inputs, outputs = DayPaths(root, day), PeriodPaths(root, name="hourly", period=day)
        if index >= MEASURED_DAY_COUNT:
            boundaries = compute_boundaries(day, "1h", "UTC")
            pairs = WindowPairs.aggregate(add_window_column(interactions, boundaries))
            write_parquet(outputs.accounts, pairs.accounts.to_frame())
            write_parquet(outputs.pairs, pairs.pairs)
            write_parquet(inputs.posts, posts.select("time"))
            shutil.copy(PeriodPaths(root, name="hourly", period=days[0]).windows, outputs.windows)
            continue
        write_parquet(inputs.posts, posts)
        write_parquet(inputs.interactions, interactions)
        write_parquet(inputs.profiles, posts.select("handle", account="author").clear())
        files = StagePaths({name: [path] for name, path in inputs.select().items()})
        start = time.process_time()
        write_period(files, outputs, period=day, metrics=MetricSettings(), seed=0, **OPTIONS)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{day}: {time.process_time() - start:.2f} CPU s, peak {megabytes:.0f} MB", flush=True
        )


def run_aggregate_stages(root, days):
    camp_files = CampSeriesPaths(root, name="hourly")
    inputs = StagePaths(null_models=[], **camp_files.select())
    inputs.posts = [DayPaths(root, day).posts for day in days]
    for name in PeriodPaths.get_templates():
        paths = [getattr(PeriodPaths(root, name="hourly", period=day), name) for day in days]
        setattr(inputs, name, paths)
    write_camp_series(inputs, camp_files, camps=CampSettings(), seed=0, **OPTIONS)
    write_variant_table(inputs, VariantPaths(root, name="hourly"), **OPTIONS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", metavar="OUT", type=Path)
    parser.add_argument("--days", type=int, default=656)
    parser.add_argument("--accounts", type=int, default=17_800)
    parser.add_argument("--aggregate-only", action="store_true", help="used by the measurement")
    arguments = parser.parse_args()
    first_date = datetime.date(2021, 3, 1)
    days = [str(first_date + datetime.timedelta(index)) for index in range(arguments.days)]
    if arguments.aggregate_only:
        run_aggregate_stages(arguments.out, days)
        return
    if not PeriodPaths(arguments.out, name="hourly", period=days[-1]).windows.exists():
        write_days(arguments.out, days, arguments.accounts)
    argv = sys.executable, "-m", __spec__.name, *sys.argv[1:], "--aggregate-only"
    cpu_seconds, _, megabytes = measure_command(*argv)
    print(f"camps and metrics.csv: {cpu_seconds:.0f} CPU s, peak {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
