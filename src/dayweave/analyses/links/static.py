"""Predict the missing links of one static graph, by training on links hidden from it."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from dayweave.analyses.links.features import PairFeatureExtractor
from dayweave.analyses.links.products import choose_row_limit
from dayweave.analyses.links.ranker import (
    MIN_TRAINING_LINKS,
    TrainingSet,
    build_training_set,
    fit_ranker,
    predict_top_targets,
)
from dayweave.core.types import IntArray

FOLD_COUNT = 10


def predict_missing_links(
    node_count: int, arcs: IntArray, k: int, seed: int
) -> pl.DataFrame | None:
    """Return `k` targets per node as `predict_top_targets` does, or None if `arcs` are too few.

    `arcs` has shape (arc_count, 2), with nodes below `node_count`. Folds of it, drawn with `seed`,
    substitute for the next day in training.
    """
    pairs = pl.DataFrame(arcs, ["source", "target"], orient="row").unique(maintain_order=True)
    pairs = pairs.filter(pl.col("source") != pl.col("target")).with_columns(count=1, last=0)
    if len(pairs) < MIN_TRAINING_LINKS:
        return None
    row_limit = choose_row_limit(node_count)
    ranker = fit_ranker(_iterate_fold_training_sets(node_count, pairs, row_limit, seed), seed)
    if ranker is None:
        return None
    extractor = PairFeatureExtractor(node_count, pairs, row_limit)
    return predict_top_targets(extractor, ranker, np.arange(node_count), k)


def _iterate_fold_training_sets(
    node_count: int, pairs: pl.DataFrame, row_limit: int, seed: int
) -> Iterator[TrainingSet]:
    """Yield a training set per hidden fold of `pairs`. Large graphs use fewer of the folds."""
    rng = np.random.default_rng(seed)
    # Both directions of an edge are in the same fold.
    endpoints = np.sort(pairs.select("source", "target").to_numpy().astype(np.int64))
    edge_codes, edge_indices = np.unique(
        endpoints[:, 0] * node_count + endpoints[:, 1], return_inverse=True
    )
    folds = rng.integers(FOLD_COUNT, size=len(edge_codes))[edge_indices]
    for fold in range(min(FOLD_COUNT, 1 + 50_000 // len(pairs))):
        extractor = PairFeatureExtractor(node_count, pairs.filter(folds != fold), row_limit)
        yield build_training_set(extractor, pairs.filter(folds == fold), rng)
