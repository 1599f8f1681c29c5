"""Accuracy and cost of camps and persistent communities.

python -m benchmarks.camps simulated          NMI, false changes and the dating of a planted split
python -m benchmarks.camps controversy DIR    AUC on Salloum, Chen and Kivelä's networks
python -m benchmarks.camps speed              beside igraph's Leiden and leading eigenvector
python -m benchmarks.camps scale DIR          each stage on 656 days of 17,800 accounts, in DIR
"""

import argparse
import datetime
import inspect
import sys
from pathlib import Path

import igraph
import numpy as np
import polars as pl
from sklearn.metrics import normalized_mutual_info_score, roc_auc_score

import dayweave
from benchmarks.common import measure_command, measure_cpu_time
from dayweave.analyses.accounts import stages as account_stages
from dayweave.analyses.accounts.paths import AccountPaths
from dayweave.analyses.camps import stages as camp_stages
from dayweave.analyses.camps.paths import CampPaths
from dayweave.analyses.communities import stages as community_stages
from dayweave.analyses.communities.detection import fit_communities
from dayweave.analyses.communities.life_cycles import count_traffic, find_life_cycles
from dayweave.analyses.communities.paths import CommunityPaths
from dayweave.config.loader import parse_settings
from dayweave.core.io import write_parquet
from dayweave.core.paths import DayPaths, GraphPaths, IndexPaths, StagePaths
from dayweave.core.schemas import ACCOUNT_SCHEMA
from dayweave.graphs.bisection import bisect_graph
from dayweave.graphs.directed import index_accounts
from dayweave.graphs.modularity import compute_weighted_modularity, optimize_modularity
from dayweave.graphs.pooled import PAIR_SCHEMA, Timeline
from dayweave.graphs.pooled_arcs import extract_large_components, pool_arcs
from dayweave.graphs.rewiring import rewire_edges
from dayweave.simulate.population import apply_split, generate_population
from dayweave.simulate.posts import simulate_day
from dayweave.simulate.scenario import Scenario

SEEDS = range(100, 110)
LARGE_STAGES = {
    function.__name__: function
    for function in (
        camp_stages.fit_pooled_camps,
        camp_stages.apply_camps,
        community_stages.fit_pooled_communities,
        community_stages.track_communities,
        account_stages.write_pooled_positions,
        account_stages.write_account_table,
        account_stages.write_map_figure,
    )
}


def simulate_timeline(scenario):
    """Return the timeline of `scenario`, and each account's community on the last day."""
    population, parameters = generate_population(scenario), scenario.sample_day_parameters()
    days = [
        simulate_day(scenario, population, parameters, index)
        .filter(pl.col("author") != pl.col("target"))
        .group_by(source="author", target="target")
        .agg(count=pl.len(), retweets=(pl.col("kind") == "retweet").sum())
        .sort("source", "target")
        for index in range(scenario.days)
    ]
    accounts = np.unique(pl.concat(days).select("source", "target").to_numpy())
    days = [
        pairs.with_columns(
            pl.Series(name, accounts.searchsorted(pairs[name])) for name in ("source", "target")
        )
        for pairs in days
    ]
    communities = apply_split(scenario, population, scenario.days).community[accounts]
    return Timeline(pl.Series("account", accounts), days, []), communities


def report_simulated():
    print("seed, split day, NMI, changes")
    for seed in SEEDS:
        for split_day in (None, int(np.random.default_rng(seed).integers(8, 34))):
            scenario = Scenario(
                seed=seed, outage_day=9, event_day=20, shift_day=30, split_day=split_day
            )
            timeline, expected = simulate_timeline(scenario)
            labels = fit_communities(timeline, 0).labels
            changes = find_life_cycles(count_traffic(timeline, labels)).changes
            nmi = normalized_mutual_info_score(expected, labels)
            print(seed, split_day, f"{nmi:.3f}", [(c.day_index, c.kind) for c in changes])


def measure_controversy_auc(directory, seed):
    edges = pl.read_csv(directory / "edges.csv.gz")
    labels = pl.read_csv(directory / "labels.csv")
    graphs = (
        igraph.Graph(edges.filter(graph=name).drop("graph").rows()) for name in labels["graph"]
    )
    scores = [dayweave.measure_polarisation(graph, seed).score for graph in graphs]
    return roc_auc_score(labels["controversial"], scores)


def report_speed():
    print("edges, task, CPU seconds and modularity of dayweave and of igraph")
    for accounts in (500, 10_000):
        timeline, _ = simulate_timeline(Scenario(days=28, accounts=accounts, seed=SEEDS[0]))
        _, matrix = extract_large_components(pool_arcs(timeline).build_matrix().sign())
        compare_with_igraph(matrix)


def compare_with_igraph(matrix):
    edges = np.column_stack(matrix.nonzero())
    edges = edges[edges[:, 0] < edges[:, 1]]
    graph, rng = igraph.Graph(edges), np.random.default_rng(0)
    tasks = {
        "communities": (optimize_modularity, lambda: graph.community_leiden("modularity")),
        "bisection": (bisect_graph, lambda: graph.community_leading_eigenvector(2)),
    }
    for name, (partition_graph, run_peer) in tasks.items():
        seconds, labels = measure_cpu_time(lambda f=partition_graph: f(matrix, rng), 3)
        peer_seconds, clusters = measure_cpu_time(run_peer, 3)
        modularity = compute_weighted_modularity(matrix, labels)
        values = seconds, modularity, peer_seconds, clusters.modularity
        print(len(edges), name, *(f"{value:.3f}" for value in values))
    seconds, _ = measure_cpu_time(lambda: rewire_edges(edges, graph.vcount(), 0, False), 3)
    peer_seconds, _ = measure_cpu_time(lambda: graph.rewire(4 * len(edges)))
    print(f"{len(edges)} rewiring {seconds:.3f} - {peer_seconds:.3f} -")


def write_large_study(root):
    """Write the days' files that the stages read, without the dumps."""
    timeline, _ = simulate_timeline(Scenario(days=656, accounts=17_800))
    write_parquet(IndexPaths(root).listed_profiles, ACCOUNT_SCHEMA.to_frame())
    for index, pairs in enumerate(timeline.days):
        day = str(datetime.date(2020, 1, 1) + datetime.timedelta(index))
        tables, graph = DayPaths(root, day), GraphPaths(root, day)
        accounts, edges = index_accounts(pairs)
        names = ("1" + accounts.cast(pl.String).str.zfill(18)).to_frame("account")
        pairs = pairs.with_columns(source=edges[:, 0], target=edges[:, 1], reshares=0, last=0)
        write_parquet(graph.pairs, pairs.select(*PAIR_SCHEMA).cast(PAIR_SCHEMA))
        write_parquet(graph.accounts, names)
        write_parquet(graph.nodes, names.with_columns(hashtag=pl.lit("tag")))
        write_parquet(tables.posts, names[edges[:, 0]].rename({"account": "author"}))
        write_parquet(tables.profiles, names.with_columns(handle="user" + pl.col("account")))


def run_large_stage(root, function):
    """Call the stage `function` with the files of all three analyses, and default settings."""
    days = sorted(path.name for path in root.glob("days/*"))
    camps, communities = CampPaths(root), CommunityPaths(root)
    files = IndexPaths(root).select() | communities.select() | AccountPaths(root).select()
    files |= camps.select() if "camps" in function.__module__ else {}
    files |= {
        "camps": camps.members,
        "communities": communities.labels,
        "camp_status": camps.status,
    }
    for group, names in (
        (DayPaths, ("posts", "profiles")),
        (GraphPaths, ("accounts", "pairs", "nodes")),
    ):
        files |= {name: [getattr(group(root, day), name) for day in days] for name in names}
    settings = parse_settings(
        {"accounts": {"colour_by": "camp"}}
    )  # communities have no labels here
    names = list(inspect.signature(function).parameters)[2:]
    function(
        StagePaths(files), StagePaths(files), **{name: getattr(settings, name) for name in names}
    )


def report_scale(root):
    if not root.exists():
        write_large_study(root)
    print("stage, CPU seconds, peak MB")
    for name in LARGE_STAGES:
        seconds, _, megabytes = measure_command(
            sys.executable, "-m", "benchmarks.camps", name, root
        )
        print(name, round(seconds), round(megabytes), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "task", choices=("simulated", "controversy", "speed", "scale", *LARGE_STAGES)
    )
    parser.add_argument("directory", nargs="?", type=Path)
    arguments = parser.parse_args()
    if arguments.task == "controversy":
        print([round(measure_controversy_auc(arguments.directory, seed), 3) for seed in range(5)])
    elif arguments.task == "scale":
        report_scale(arguments.directory)
    elif arguments.task in LARGE_STAGES:
        run_large_stage(arguments.directory, LARGE_STAGES[arguments.task])
    else:
        {"simulated": report_simulated, "speed": report_speed}[arguments.task]()
