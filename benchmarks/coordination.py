"""Benchmark coordination: exact pairs, planted campaigns, a viral post, and a long study."""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import dayweave
from benchmarks.common import measure_command, measure_cpu_time
from dayweave.analyses.coordination.similarity import KEY_COUNT
from dayweave.core.io import write_parquet
from dayweave.simulate.population import generate_population
from dayweave.simulate.posts import simulate_day
from dayweave.simulate.scenario import Scenario
from tests.support.coordination import detect_groups, plant_campaigns, read_cascades, shuffle_times

CAMPAIGN_SIZES = (8, 20, 50)
FIRST_SEED = 1000  # development used the seeds below
# Prints the CPU seconds from the rows in memory to the pairs in memory, and saves the pairs.
PEER_SCRIPT = """
import contextlib, csv, io, os, sqlite3, sys
from coordination_network_toolkit import compute_networks, preprocess
if __name__ == "__main__":
    table_path, database_path, pairs_path = sys.argv[1:]
    rows = [(index, row["account"], "", row["object"], "", "", row["time"], [])
            for index, row in enumerate(csv.DictReader(open(table_path)))]
    import multiprocessing; multiprocessing.set_start_method("fork")  # so that its workers count
    start = sum(os.times()[:4])
    with contextlib.redirect_stdout(io.StringIO()):
        preprocess.preprocess_data(database_path, rows)
        compute_networks.compute_co_retweet_parallel(database_path, 60, n_threads=1)
    query = "select user_1, user_2 from co_retweet_network where user_1 < user_2"
    pairs = sqlite3.connect(database_path).execute(query).fetchall()
    print(sum(os.times()[:4]) - start)
    csv.writer(open(pairs_path, "w")).writerows(pairs)
"""
STUDY_SCRIPT = """
import sys
from pathlib import Path
from dayweave.analyses.coordination.detection import detect_coordination
from dayweave.analyses.coordination.settings import CoordinationSettings
from dayweave.core.io import scan_parquet
directory = Path(sys.argv[1])
detection = detect_coordination(
    scan_parquet(sorted(directory.glob("*.parquet"))), CoordinationSettings(), 0
)
(directory / "result.txt").write_text(
    f"{detection.traces['actions'].sum():,} actions, {len(detection.members)} accounts in groups"
)
"""


def run_peer(python, table):
    """Return the CPU seconds and the pairs of coordination-network-toolkit under `python`."""
    with tempfile.TemporaryDirectory() as directory:
        paths = [Path(directory, name) for name in ("table.csv", "peer.db", "pairs.csv")]
        table.to_csv(paths[0], index=False)
        output = subprocess.check_output([python, "-c", PEER_SCRIPT, *paths], text=True)
        pairs = pd.read_csv(paths[2], header=None).to_numpy()
    return float(output.split()[-1]), set(map(frozenset, pairs.tolist()))


def benchmark_pairs(arguments):
    """Time `find_coactions` and the peer on each table: CSV files of retweets."""
    argv = [arguments.peer_python, "-c", "import coordination_network_toolkit"]
    has_peer = subprocess.run(argv, capture_output=True, check=False).returncode == 0
    if not has_peer:
        print("coordination-network-toolkit is not installed, so it is skipped: see --peer-python")
    for path in arguments.tables:
        table = pd.read_csv(path).rename(columns={"source": "account", "root": "object"})
        table = table[["account", "object", "time"]].head(arguments.max_rows)
        seconds, pairs = measure_cpu_time(partial(dayweave.find_coactions, table), 5)
        print(f"{path.name}: {len(table):,} retweets, {len(pairs):,} pairs in {seconds:.3f} s")
        if has_peer:
            peer_seconds, peer_pairs = run_peer(arguments.peer_python, table)
            is_equal = peer_pairs == set(map(frozenset, pairs.to_numpy()[:, :2].tolist()))
            print(
                f"  peer: {peer_seconds:.2f} s, {peer_seconds / seconds:.0f} times as long; "
                f"equal pairs: {is_equal}"
            )


def benchmark_planted(arguments):
    """Measure recall and false alarms with campaigns planted in a table of real cascades."""
    reshares = read_cascades(arguments.cascades)
    account_count = reshares["account"].n_unique()
    for object_count in (4, 5, 10):
        recalls, other_counts = [], []
        for seed in range(FIRST_SEED, FIRST_SEED + arguments.runs):
            rng = np.random.default_rng(seed)
            table, campaigns = plant_campaigns(reshares, CAMPAIGN_SIZES, object_count, rng)
            flagged = set().union(*detect_groups(table)[1])
            recalls.append([len(campaign & flagged) / len(campaign) for campaign in campaigns])
            other_counts.append(len(flagged.difference(*campaigns)))
        size_recalls = np.mean(recalls, axis=0)
        print(
            f"{object_count} objects: recall {np.average(size_recalls, weights=CAMPAIGN_SIZES):.3f}"
            f", {size_recalls.round(3)} by size; at most {max(other_counts)} of "
            f"{account_count:,} other accounts"
        )
    alarm_counts = np.zeros(2, int)
    for seed in range(FIRST_SEED, FIRST_SEED + arguments.runs):
        rng = np.random.default_rng(seed)
        tables = reshares, plant_campaigns(reshares, CAMPAIGN_SIZES, 10, rng)[0]
        alarm_counts += [bool(detect_groups(shuffle_times(table, rng))[1]) for table in tables]
    print(f"Shuffled, without and with campaigns: {alarm_counts} of {arguments.runs} have a group")


def benchmark_viral(_):
    """Time the test on three posts that the same accounts all reshare within an hour each."""
    rng = np.random.default_rng(0)
    for account_count in (100, 25_000, 50_000, 100_000):
        objects, accounts = np.divmod(np.arange(3 * account_count), account_count)
        table = pl.DataFrame({"account": accounts, "object": objects})
        table = table.with_columns(root_second=objects * 86_400)
        table = table.with_columns(
            second=pl.col("root_second") + rng.integers(3600, size=len(table))
        )
        seconds, (_, groups) = measure_cpu_time(partial(detect_groups, table))
        print(f"{account_count:,} reshares of each: {seconds:.2f} s, {len(groups)} groups")


def simulate_actions(posts):
    """Return the result of `extract_actions` for simulated `posts`, without writing their text."""
    is_retweet = pl.col("kind").eq_missing("retweet")
    sentence = pl.struct("tag", pl.col("number") % 200)
    tables = {
        "reshare": (is_retweet, [pl.struct("original_number", "original_second").hash()]),
        "text": (~is_retweet, [sentence.hash(band) for band in range(KEY_COUNT)]),
        "hashtags": (~is_retweet, [pl.col("tag").hash()]),
    }
    return pl.concat(
        posts.with_row_index("row")
        .filter(mask)
        .select(
            "row",
            "second",
            trace=pl.lit(trace),
            account=(pl.col("author") + 10**9).cast(pl.String),
            delay=(pl.col("second") - pl.col("original_second")).cast(pl.Int32),
            keys=pl.concat_list(keys),
        )
        for trace, (mask, keys) in tables.items()
    )


def benchmark_study(arguments):
    """Measure the test across days on a simulated study without campaigns."""
    scenario = Scenario(arguments.days, arguments.accounts, FIRST_SEED).add_anomalies()
    population, parameters = generate_population(scenario), scenario.sample_day_parameters()
    for day_index in range(scenario.days):
        path = arguments.directory / f"{day_index:05}.parquet"
        if not path.exists():
            posts = simulate_day(scenario, population, parameters, day_index)
            write_parquet(path, simulate_actions(posts))
    seconds, _, megabytes = measure_command(sys.executable, "-c", STUDY_SCRIPT, arguments.directory)
    result = (arguments.directory / "result.txt").read_text()
    print(f"{scenario.days} days: {result}; {seconds:.0f} s, {megabytes:,.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    def add_command(name, function):
        command = commands.add_parser(name, help=function.__doc__)
        command.set_defaults(function=function)
        return command

    pairs = add_command("pairs", benchmark_pairs)
    pairs.add_argument("tables", nargs="+", type=Path)
    pairs.add_argument("--max-rows", type=int, default=350_000)
    pairs.add_argument("--peer-python", default=sys.executable, help="an interpreter with the peer")
    planted = add_command("planted", benchmark_planted)
    planted.add_argument("cascades", type=Path)
    planted.add_argument("--runs", type=int, default=20)
    add_command("viral", benchmark_viral)
    study = add_command("study", benchmark_study)
    study.add_argument("directory", type=Path, help="for the days' actions; new for each scenario")
    study.add_argument("--days", type=int, default=656)
    study.add_argument("--accounts", type=int, default=17_800)
    arguments = parser.parse_args()
    arguments.function(arguments)


if __name__ == "__main__":
    main()
