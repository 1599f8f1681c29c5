"""Benchmark `score_future_links` by the transductive protocol of DyGLib (Yu et al. 2023).

The input is a CSV file with the columns source, target and time (in seconds), and integer ids.
It calls the function's two steps separately, since the protocol trains without the held-out nodes'
events but scores with them.
"""

import argparse
import random
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from benchmarks.common import measure_cpu_time
from dayweave.analyses.links.event_tables import convert_event_tables
from dayweave.analyses.links.future import fit_future_link_model, score_queries

SPLIT_QUANTILES = (0.70, 0.85)
HELD_OUT_FRACTION = 0.1
HOLD_OUT_SEED = 2020
SAMPLER_SEEDS = {"validation": 0, "test": 2}
BATCH_SIZE = 200


def list_pairs(events):
    return list(zip(events.source.tolist(), events.target.tolist(), strict=True))


def remove_held_out_events(events, train_until):
    """Return `events` without those up to `train_until` that involve a held-out node.

    A tenth of all nodes is held out, drawn among the nodes that are active after `train_until`.
    """
    later_events = events[events.time > train_until]
    node_count = len({*events.source, *events.target})
    # The draw depends on the iteration order of this set, so it must not be sorted.
    eligible_nodes = tuple(set(later_events.source) | set(later_events.target))
    held_out_count = int(HELD_OUT_FRACTION * node_count)
    held_out_nodes = random.Random(HOLD_OUT_SEED).sample(eligible_nodes, held_out_count)
    is_held_out = events.source.isin(held_out_nodes) | events.target.isin(held_out_nodes)
    return events[~is_held_out | (events.time > train_until)]


def sample_random_negatives(events, batches, seed):
    """Yield each of `batches` with its targets redrawn uniformly among all targets of `events`."""
    rng = np.random.RandomState(seed)
    source_count = events.source.nunique()
    targets = np.unique(events.target)
    for batch in batches:
        rng.randint(source_count, size=len(batch))  # the protocol draws sources, and discards them
        yield batch.assign(target=targets[rng.randint(len(targets), size=len(batch))])


def sample_historical_negatives(events, batches, seed):
    """Yield each of `batches` with its pairs redrawn among the earlier pairs of `events`.

    A pair is eligible if it occurred by the batch's first time, and not within its time span.
    """
    rng = np.random.RandomState(seed)
    first_events = events.drop_duplicates(["source", "target"])
    for batch in batches:
        start, stop = batch.time.iloc[[0, -1]]
        earlier_pairs = set(list_pairs(first_events[first_events.time <= start]))
        concurrent_pairs = set(list_pairs(events[events.time.between(start, stop)]))
        pairs = list(earlier_pairs - concurrent_pairs)
        if len(pairs) < len(batch):
            raise SystemExit(f"only {len(pairs)} historical pairs for a batch of {len(batch)}")
        indices = rng.choice(len(pairs), len(batch), replace=False)
        sources, targets = zip(*(pairs[index] for index in indices), strict=True)
        yield batch.assign(source=sources, target=targets)


def build_queries(events, part, max_batches=None):
    """Return the queries of `part`, with the columns `kind` and `batch`, and the training cutoff.

    `max_batches` selects evenly spaced batches, which the protocol does not.
    """
    train_until, validate_until = np.quantile(events.time, SPLIT_QUANTILES)
    is_test = events.time > validate_until
    positives = events[is_test if part == "test" else (events.time > train_until) & ~is_test]
    positives = positives.assign(batch=np.arange(len(positives)) // BATCH_SIZE)
    batches = [batch for _, batch in positives.groupby("batch")]
    if max_batches:
        batches = batches[:: -(-len(batches) // max_batches)]
    seed = SAMPLER_SEEDS[part]
    batches_by_kind = {
        "positive": batches,
        "random": sample_random_negatives(events, batches, seed),
        "historical": sample_historical_negatives(events, batches, seed),
    }
    tables = [pd.concat(tables).assign(kind=kind) for kind, tables in batches_by_kind.items()]
    return pd.concat(tables, ignore_index=True), train_until


def compute_average_precisions(queries, scores):
    """Return the mean over batches of the average precision in percent, by kind of negative."""
    queries = queries.assign(score=scores, label=queries.kind == "positive")
    precisions = {}
    for kind in ("random", "historical"):
        batches = queries[queries.label | (queries.kind == kind)].groupby("batch")
        values = [average_precision_score(batch.label, batch.score) for _, batch in batches]
        precisions[kind] = 100 * np.mean(values)
    return precisions


def score_by_memory(events, queries):
    """Return whether each query's pair occurs in `events` before its batch, as EdgeBank does."""
    first_times = events.groupby(["source", "target"]).time.min().rename("first_time")
    batch_starts = queries.groupby("batch").time.transform("min")
    return queries.join(first_times, on=["source", "target"]).first_time < batch_starts


def print_precisions(name, queries, scores):
    precisions = compute_average_precisions(queries, scores)
    print(f"{name:36}", ", ".join(f"{kind} {value:.2f}" for kind, value in precisions.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path)
    parser.add_argument("--part", choices=SAMPLER_SEEDS, default="validation")
    parser.add_argument("--max-batches", type=int, help="score only so many, evenly spaced")
    parser.add_argument("--seed", type=int, default=0, help="of the model, not of the protocol")
    arguments = parser.parse_args()
    events = pd.read_csv(arguments.events, usecols=["source", "target", "time"])
    events = events.sort_values("time", kind="stable")
    queries, train_until = build_queries(events, arguments.part, arguments.max_batches)
    reduced_events = remove_held_out_events(events, train_until)
    print(f"{len(events) - len(reduced_events):,} of {len(events):,} events are held out")
    print_precisions("EdgeBank, reduced history", queries, score_by_memory(reduced_events, queries))

    node_count, training_events, _ = convert_event_tables(
        reduced_events[reduced_events.time <= train_until], queries
    )
    seconds, model = measure_cpu_time(
        partial(fit_future_link_model, node_count, training_events, arguments.seed)
    )
    print(f"training took {seconds:.1f} s")
    for name, history in (("full history", events), ("reduced history", reduced_events)):
        arrays = convert_event_tables(history, queries)
        seconds, scores = measure_cpu_time(partial(score_queries, model, *arrays))
        print_precisions(f"dayweave, {name}, {seconds:.1f} s", queries, scores)


if __name__ == "__main__":
    main()
