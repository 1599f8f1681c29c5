"""Candidates and features of account pairs: random walks, direct contact, recency and activity.

Everything is computed from one table of past pairs. Walk matrices keep only the largest entries of
each row, so the cost is linear in the number of pairs, whatever the maximum degree.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from dayweave.analyses.links.embedding import compute_dot_products, compute_smoothed_embeddings
from dayweave.analyses.links.products import build_identity, multiply_sampled, multiply_truncated
from dayweave.core.types import BoolArray, FloatArray, IntArray

HALF_LIVES_DAYS = (0.25, 2.0, 15.0)  # short, medium and long term
MAX_WEIGHTED_PAIRS = 2_000_000  # only the latest pairs enter the walks and activity features
POPULAR_CANDIDATE_COUNT = 30  # the most popular accounts are candidates for every source
CANDIDATE_WALK_INDICES = (0, 1, 3, 5, 6)  # the walks whose endpoints are candidates
SOURCE_FEATURE_COLUMNS = slice(-11, None)  # the features that depend only on the source


class FactoredWalk(NamedTuple):
    """The weights of a multi-step walk, as the product `first_step @ remaining_steps`."""

    first_step: csr_array
    remaining_steps: csr_array


def build_pair_matrix(
    node_count: int, pairs: pl.DataFrame, weights: FloatArray | None = None
) -> csr_array:
    """Sum `weights` (default 1) by the `source` and `target` of `pairs` into a square matrix."""
    if weights is None:
        weights = np.ones(len(pairs))
    endpoints = pairs["source"].to_numpy(), pairs["target"].to_numpy()
    return csr_array((weights.astype(np.float32), endpoints), (node_count, node_count))


def is_repeated_pair(features: FloatArray) -> BoolArray:
    """Return whether each row of `features` describes a pair that has interacted before."""
    return features[:, 0] > 0


class PairFeatureExtractor:
    """Selects candidate targets and computes their features from past interactions.

    `pairs` has the columns `source`, `target`, `count` and `last` (a time in seconds), with
    earlier days first. Node indices are below `node_count`. Walk matrices keep at most `row_limit`
    entries per row.
    """

    def __init__(self, node_count: int, pairs: pl.DataFrame, row_limit: int) -> None:
        self.node_count = node_count
        self.row_limit = row_limit
        self.identity = build_identity(node_count)
        # The number of days on which each pair interacted.
        self.day_counts = build_pair_matrix(node_count, pairs)

        pairs = pairs.tail(MAX_WEIGHTED_PAIRS)
        seconds = pairs["last"].to_numpy()
        ages_days = (seconds.max(initial=0) - seconds) / 86_400
        strengths = 1 + np.log(pairs["count"].to_numpy())
        # Power-law decay, so that old pairs still count among one account's own pairs.
        short_term, medium_term, long_term = (
            build_pair_matrix(
                node_count, pairs, strengths / (1 + ages_days / half_life * 0.41) ** 2
            )
            for half_life in HALF_LIVES_DAYS
        )
        self.outgoing = long_term
        self.incoming = csr_array(long_term.T)
        self.contact_matrices = [
            self.day_counts,  # first, for is_repeated_pair
            medium_term,
            self.outgoing,
            csr_array(medium_term.T),
            self.incoming,
        ]

        # The in-strength and out-strength at each half-life, then the in-degree and out-degree.
        totals = [
            matrix.sum(axis)
            for matrix in (short_term, medium_term, long_term, self.day_counts > 0)
            for axis in (0, 1)
        ]
        max_incoming_ages = np.zeros(node_count)
        np.maximum.at(max_incoming_ages, pairs["target"].to_numpy(), ages_days)
        node_features = np.log(np.column_stack([*totals, max_incoming_ages]) + 0.02)
        # The log-degrees by (out, in), and the mean log-degree of each node's (targets, sources).
        self.log_degrees = np.log1p([self.day_counts.sum(1), self.day_counts.sum(0)])
        self.partner_degrees = [
            _average_neighbours(self.day_counts, self.log_degrees[1]),
            _average_neighbours(csr_array(self.day_counts.T), self.log_degrees[0]),
        ]
        self.node_features = np.column_stack([node_features, *self.partner_degrees]).astype(
            np.float32
        )
        short_in_strength, medium_in_strength, long_in_strength = totals[0:6:2]
        self.popularity = short_in_strength + medium_in_strength + 0.01 * long_in_strength

        self.walks = self._build_walks(short_term + medium_term, long_term)
        transitions = _normalize_rows(long_term + long_term.T)
        self.embeddings = compute_smoothed_embeddings(transitions, 32, (4, 12))

    def _build_walks(self, recent: csr_array, long_term: csr_array) -> list[FactoredWalk]:
        """Return walks of two to five steps over the `recent` and `long_term` pair weights."""

        def truncate_rows(matrix: csr_array, row_limit: int = self.row_limit) -> csr_array:
            return multiply_truncated(self.identity, matrix, row_limit)

        def prepend_step(step: csr_array, remaining_steps: csr_array) -> csr_array:
            return multiply_truncated(step, remaining_steps, self.row_limit)

        undirected = _normalize_rows(long_term + long_term.T)
        backward = _normalize_rows(csr_array(long_term.T))

        first_limit = self.row_limit // 2
        first_undirected = truncate_rows(undirected, first_limit)
        first_forward = truncate_rows(_normalize_rows(long_term), first_limit)
        first_recent = truncate_rows(_normalize_rows(recent + recent.T), first_limit)

        one_step = truncate_rows(undirected)
        two_steps = prepend_step(undirected, one_step)
        # These end with a step along a recent interaction.
        recent_one_step = truncate_rows(_normalize_rows(recent, 0.5))
        recent_two_steps = prepend_step(undirected, recent_one_step)
        recent_four_steps = prepend_step(one_step, prepend_step(undirected, recent_two_steps))
        return [
            FactoredWalk(first_undirected, one_step),
            FactoredWalk(first_undirected, two_steps),
            FactoredWalk(first_undirected, prepend_step(one_step, two_steps)),
            FactoredWalk(first_forward, recent_one_step),
            FactoredWalk(first_forward, prepend_step(backward, recent_one_step)),
            FactoredWalk(first_undirected, recent_two_steps),
            FactoredWalk(first_undirected, recent_four_steps),
            FactoredWalk(first_recent, recent_two_steps),
        ]

    def select_candidates(self, sources: IntArray) -> csr_array:
        """Return a matrix with a row for each of `sources` and an entry for each candidate target.

        The candidates are the source's past contacts, the endpoints of its walks, and the most
        popular accounts. A source is never its own candidate.
        """
        source_rows = self.identity[sources]
        popular = np.argsort(-self.popularity, kind="stable")[:POPULAR_CANDIDATE_COUNT]
        indptr = len(popular) * np.arange(len(sources) + 1)
        indices = np.tile(popular, len(sources))
        candidates = csr_array((np.ones(indptr[-1]), indices, indptr), source_rows.shape)
        for contacts in (self.outgoing, self.incoming):
            candidates += multiply_truncated(source_rows, contacts, self.row_limit)
        for walk_index in CANDIDATE_WALK_INDICES:
            walk = self.walks[walk_index]
            candidates += multiply_truncated(
                walk.first_step[sources], walk.remaining_steps, self.row_limit // 4
            )
        candidates = csr_array(candidates - candidates.multiply(source_rows))
        candidates.sort_indices()
        return candidates

    def compute_features(self, sources: IntArray, candidates: csr_array) -> FloatArray:
        """Return a feature row for each stored entry of `candidates`, whose rows are `sources`."""
        source_rows = self.identity[sources]
        pair_sources = np.repeat(sources, np.diff(candidates.indptr))
        pair_targets = candidates.indices
        columns = []
        for contacts in self.contact_matrices:
            columns.append(np.log1p(20 * multiply_sampled(source_rows, contacts, candidates)))
        for walk in self.walks:
            weights = multiply_sampled(walk.first_step[sources], walk.remaining_steps, candidates)
            columns.append(np.log1p(1e5 * weights))
        for vectors in self.embeddings:
            columns.append(compute_dot_products(vectors, pair_sources, pair_targets))
        # Some accounts address only hubs, and some only small accounts.
        columns += [
            abs(self.partner_degrees[0][pair_sources] - self.log_degrees[1][pair_targets]),
            abs(self.partner_degrees[1][pair_targets] - self.log_degrees[0][pair_sources]),
        ]
        return np.hstack(
            [
                np.array(columns, np.float32).T,
                self.node_features[pair_targets],
                self.node_features[pair_sources],  # last, for SOURCE_FEATURE_COLUMNS
            ]
        )


def _average_neighbours(weights: csr_array, values: FloatArray) -> FloatArray:
    """Return each row's mean of `values` under `weights`, with the overall mean as a unit prior."""
    sums = weights @ values
    totals = weights.sum(1)
    return (sums + sums.sum() / max(totals.sum(), 1)) / (totals + 1)


def _normalize_rows(matrix: csr_array, exponent: float = 1.0) -> csr_array:
    """Divide each row of `matrix` by its sum raised to `exponent`."""
    return csr_array(diags_array((matrix.sum(1) + np.float32(1e-12)) ** -exponent) @ matrix)
