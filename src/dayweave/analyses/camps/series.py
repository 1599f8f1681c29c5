"""The camps of a timeline, and each day's polarisation by the camps that other days give."""

from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.analyses.camps.assortativity import MIXING_SCHEMA, Mixing, measure_mixing
from dayweave.analyses.camps.division import find_camps, refit_camps
from dayweave.analyses.camps.settings import CampSettings
from dayweave.analyses.camps.significance import compare_division
from dayweave.core.types import IntArray
from dayweave.graphs.null_model import NullComparison
from dayweave.graphs.pooled import Timeline
from dayweave.graphs.pooled_arcs import PooledArcs, pool_arcs

FOLD_COUNT = 5


class CampModel(NamedTuple):
    camps: IntArray  # 1, 2 or NO_CAMP for each account
    comparison: NullComparison
    pooled: PooledArcs
    series: pl.DataFrame  # a row of MIXING_SCHEMA for each day


def fit_camps(timeline: Timeline, seed: int, settings: CampSettings) -> CampModel:
    """Find the camps of `timeline`, if its division is better than those of rewirings.

    Days are dealt into FOLD_COUNT folds. A day is measured by the camps of the other folds, since
    an account with one partner always agrees with the interaction that gave it its camp.
    """
    rng = np.random.default_rng(seed)
    pooled = pool_arcs(timeline)
    comparison = compare_division(pooled.arcs, pooled.node_count, settings.rewirings, rng)
    camps: IntArray = np.zeros(pooled.node_count, np.int8)
    rows = [Mixing(0)] * len(timeline.days)
    if comparison.is_significant:
        camps = find_camps(pooled.build_matrix(), rng)
        active_days = [index for index, pairs in enumerate(timeline.days) if len(pairs)]
        for fold in range(min(FOLD_COUNT, len(active_days))):
            held_out_days = active_days[fold::FOLD_COUNT]
            matrix = pooled.build_matrix(set(active_days) - set(held_out_days))
            fold_camps = refit_camps(matrix, camps, rng)
            for index in held_out_days:
                rows[index] = measure_mixing(timeline.days[index], fold_camps)
    return CampModel(camps, comparison, pooled, tabulate_mixing(rows))


def tabulate_mixing(rows: list[Mixing]) -> pl.DataFrame:
    return pl.DataFrame(rows, MIXING_SCHEMA, orient="row").with_columns(pl.col(pl.Float64).round(5))
