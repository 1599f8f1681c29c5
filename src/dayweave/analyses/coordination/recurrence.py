"""The test for pairs that co-act on more occasions than chance explains.

Each account in turn is the anchor. Given its times, its partners' p-values are at worst
independent, so many moderately unlikely partners add up as one very unlikely partner does. That
pools a group's evidence, which a correction pair by pair would discard.
"""

import numpy as np
import polars as pl
from scipy.special import bdtrc

from dayweave.analyses.coordination.actions import Actions
from dayweave.analyses.coordination.candidates import (
    MAX_BATCH_PAIRS,
    MIN_OCCASIONS,
    bound_test_counts,
    count_tests,
    index_sharers,
    list_candidates,
)
from dayweave.analyses.coordination.null_model import build_null_model
from dayweave.analyses.coordination.pair_statistics import (
    number_occasions,
    tabulate_pairs,
)
from dayweave.core.types import IntArray

MIN_ANCHOR_OCCASIONS = 3  # with one partner at least: two coincidences can have one outside cause
MIN_RATIO = (
    2  # of observed to expected occasions; with enough data, any smaller bias is significant
)
PARTNER_FALSE_DISCOVERY_RATE = 0.05


def find_recurrent_pairs(
    actions: Actions, account_count: int, window: int, is_reshare: bool, alpha: float
) -> pl.DataFrame:
    """Return the significant pairs in `actions`, each from its anchor `source`.

    The columns are those of `tabulate_pairs`, and `p_adjusted`: the anchor's p-value, after
    the correction for the numbers of partners and anchors. It is at most `alpha`.
    """
    model, indices = build_null_model(actions, account_count, window, is_reshare, MIN_OCCASIONS)
    sharers = index_sharers(actions, indices)
    del indices
    occasions = number_occasions(model)
    max_test_counts = bound_test_counts(model, sharers)
    anchor_count = int(np.count_nonzero(max_test_counts))

    tables: list[pl.DataFrame] = []
    next_anchor = 0
    buffer = np.empty((MAX_BATCH_PAIRS + account_count, 2), np.int32)
    while next_anchor < account_count or not tables:
        pair_count, next_anchor = list_candidates(model, sharers, occasions, next_anchor, buffer)
        pairs = _rank_partners(tabulate_pairs(model, occasions, buffer[:pair_count]))
        anchors = _test_anchors(pairs, max_test_counts, anchor_count)
        anchors = anchors.filter(pl.col("p_adjusted") <= alpha)
        pairs = pairs.join(anchors, on="source", maintain_order="left")
        # The exact counts would take quadratic time for all anchors, but few are significant.
        test_counts = count_tests(model, sharers, anchors["source"].to_numpy(writable=True))
        tables.append(_select_discoveries(pairs, test_counts).drop("rank", "test_count"))
    return pl.concat(tables)


def _rank_partners(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the `pairs` that exceed their expectation enough, with their `rank` by p-value."""
    min_occasions = pl.max_horizontal(MIN_OCCASIONS, MIN_RATIO * pl.col("expected_occasions"))
    pairs = pairs.filter(pl.col("occasions") >= min_occasions).sort("source", "p_value", "target")
    return pairs.with_columns(rank=pl.int_range(1, pl.len() + 1).over("source"))


def _select_discoveries(pairs: pl.DataFrame, test_counts: IntArray) -> pl.DataFrame:
    """Apply Benjamini and Hochberg's procedure to each anchor's `pairs`, of its `test_counts`."""
    rank = pl.col("rank")
    pairs = pairs.with_columns(test_count=test_counts[pairs["source"].to_numpy()])
    pairs = pairs.with_columns(test_count=pl.max_horizontal("test_count", rank))
    is_discovery = pl.col("p_value") * pl.col("test_count") <= PARTNER_FALSE_DISCOVERY_RATE * rank
    return pairs.filter(rank <= (rank * is_discovery).max().over("source"))


def _test_anchors(pairs: pl.DataFrame, test_counts: IntArray, anchor_count: int) -> pl.DataFrame:
    """Return `source` and `p_adjusted` of the anchors that have discoveries among `pairs`."""
    pairs = _select_discoveries(pairs, test_counts)
    ranks, counts, p_values = (pairs[name].to_numpy() for name in ("rank", "test_count", "p_value"))
    # P(`rank` or more tests reach this p-value). The weights 1 / (rank (rank + 1)) sum to 1.
    pooled = bdtrc(ranks - 1, counts, p_values) * ranks * (ranks + 1) * anchor_count
    pairs = pairs.with_columns(p_adjusted=pooled)
    pairs = pairs.filter(pl.col("occasions").max().over("source") >= MIN_ANCHOR_OCCASIONS)
    return pairs.group_by("source").agg(pl.col("p_adjusted").min())
