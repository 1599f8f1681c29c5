"""Test each trace, and find the groups and the actions that are their evidence."""

from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.analyses.coordination.actions import Actions, build_actions, count_neighbours
from dayweave.analyses.coordination.bursts import find_burst_pairs
from dayweave.analyses.coordination.groups import find_groups
from dayweave.analyses.coordination.pair_statistics import STATISTIC_COLUMNS
from dayweave.analyses.coordination.recurrence import find_recurrent_pairs
from dayweave.analyses.coordination.settings import TRACES, CoordinationSettings, Trace
from dayweave.analyses.coordination.similarity import KEY_COUNT

# A live event gives a burst of hashtags, and any popular post a burst of reshares.
BURST_TRACES = ("url", "text")
PAIR_COLUMNS = ("source", "target", "trace", *STATISTIC_COLUMNS, "p_adjusted", "test", "group")


class Detection(NamedTuple):
    traces: pl.DataFrame  # trace, window_seconds, actions, accounts, pairs; those that have actions
    pairs: pl.DataFrame  # PAIR_COLUMNS, of each significant pair on each trace
    members: pl.DataFrame  # group, account
    evidence: pl.DataFrame  # group, account, trace, row, second


def detect_coordination(
    actions: pl.LazyFrame, settings: CoordinationSettings, seed: int
) -> Detection | None:
    """Analyse `actions`: the days' results of `extract_actions`, in order.

    Return None if no trace of `settings` has any. The tests share `settings.alpha` equally.
    """
    action_counts = dict(actions.group_by("trace").len().collect(engine="streaming").iter_rows())
    traces = [trace for trace in TRACES if trace in settings.traces and trace in action_counts]
    if not traces:
        return None
    test_count = len(traces) + sum(trace in BURST_TRACES for trace in traces)
    trace_rows, pair_tables, action_tables = [], [], []
    for trace in traces:
        window = settings.get_window_seconds(trace)
        table = actions.filter(pl.col("trace") == trace)
        accounts = table.select("account").unique().collect(engine="streaming").to_series().sort()
        trace_actions = build_actions(table, accounts, KEY_COUNT if trace == "text" else 1)
        pairs = _test_trace(
            trace_actions, len(accounts), trace, window, settings.alpha / test_count
        )
        action_tables.append(_select_actions(trace_actions, pairs, table))
        del trace_actions
        pair_tables.append(
            pairs.with_columns(
                source=accounts.gather(pairs["source"]),
                target=accounts.gather(pairs["target"]),
                trace=pl.lit(trace),
                p_adjusted=pl.col("p_adjusted") * test_count,
            )
        )
        trace_rows.append(
            {
                "trace": trace,
                "window_seconds": window,
                "actions": action_counts[trace],
                "accounts": len(accounts),
                "pairs": pairs.select("source", "target").n_unique() if len(pairs) else 0,
            }
        )

    pairs = pl.concat(pair_tables)
    members = find_groups(pairs, settings.min_size, seed)
    evidence = pl.concat(
        _find_evidence(table, members, settings.get_window_seconds(trace))
        for trace, table in zip(traces, action_tables, strict=True)
    )
    return Detection(pl.DataFrame(trace_rows), _merge_pairs(pairs, members), members, evidence)


def _test_trace(
    actions: Actions, account_count: int, trace: Trace, window: int, alpha: float
) -> pl.DataFrame:
    """Return the pairs that pass a `test` at the level `alpha`, with `source` < `target`."""
    pairs = find_recurrent_pairs(actions, account_count, window, trace == "reshare", alpha)
    tables = [pairs.with_columns(test=pl.lit("recurrence"), burst=pl.lit(None, pl.UInt32))]
    if trace in BURST_TRACES:
        pairs = find_burst_pairs(actions, account_count, window, alpha)
        tables.append(pairs.with_columns(test=pl.lit("burst")))
    return pl.concat(tables, how="diagonal").with_columns(
        source=pl.min_horizontal("source", "target"), target=pl.max_horizontal("source", "target")
    )


def _select_actions(actions: Actions, pairs: pl.DataFrame, table: pl.LazyFrame) -> pl.DataFrame:
    """Return the rows of `table` that are `actions` of the accounts in `pairs`, with `object`."""
    actions = actions.select(np.isin(actions.account, pairs.select("source", "target").to_numpy()))
    objects = pl.LazyFrame(
        {"index": actions.input_index.astype(np.uint32), "object": actions.object}
    )
    rows = table.select("account", "trace", "row", "second").with_row_index()
    if not len(pairs):
        rows = rows.clear()
    is_selected = pl.col("index").is_in(pl.Series(actions.input_index, dtype=pl.UInt32).implode())
    return rows.filter(is_selected).join(objects, on="index").collect(engine="streaming")


def _find_evidence(actions: pl.DataFrame, members: pl.DataFrame, window: int) -> pl.DataFrame:
    """Return the `actions` that are within `window` of another member's on the same object."""
    actions = actions.join(members.with_row_index("member"), on="account")
    actions = actions.sort("group", "object", "second", "index")
    columns = actions.select(
        pl.col("member").cast(pl.Int32),
        pl.struct("group", "object").rle_id().cast(pl.Int32),
        "second",
    )
    counts = count_neighbours(
        *(column.to_numpy(writable=True) for column in columns), window, len(members)
    )
    return actions.filter(counts > 0).select("group", "account", "trace", "row", "second")


def _merge_pairs(pairs: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """Keep each pair's most significant row on each trace, with the `group` that has both ends."""
    pairs = pairs.sort("p_adjusted", "p_value", "source", "target", "trace", "expected", "test")
    pairs = pairs.unique(["source", "target", "trace"], keep="first", maintain_order=True)
    source_group, target_group = (
        pl.col(name).replace_strict(
            members["account"], members["group"], default=None, return_dtype=pl.Int64
        )
        for name in ("source", "target")
    )
    pairs = pairs.with_columns(group=pl.when(source_group == target_group).then(source_group))
    return pairs.select(PAIR_COLUMNS).sort("group", "source", "target", "trace", nulls_last=True)
