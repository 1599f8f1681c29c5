"""Divide a weighted graph into the two sides of maximum modularity."""

import numpy as np
from scipy.sparse import csr_array

from dayweave.core.types import FloatArray, IntArray
from dayweave.graphs.modularity import coarsen_graph

MAX_COARSE_NODES = 200
START_COUNT = 32  # of the greedy search on the coarsest graph
START_EIGENVECTOR_COUNT = 6


def bisect_graph(matrix: csr_array, rng: np.random.Generator) -> IntArray:
    """Return sides 0 and 1 of high modularity. `matrix` is from `extract_large_components`."""
    hierarchy = coarsen_graph(matrix, rng, MAX_COARSE_NODES)
    return hierarchy.expand_partition(
        _bisect_dense_graph(hierarchy.matrices[-1].toarray(), rng), rng
    )


def _bisect_dense_graph(weights: FloatArray, rng: np.random.Generator) -> IntArray:
    """Return the best sides that greedy flips reach from mixtures of the leading eigenvectors."""
    strengths = weights.sum(axis=1, dtype=np.float64)
    modularity_matrix = weights - np.outer(strengths, strengths) / strengths.sum()
    np.fill_diagonal(modularity_matrix, 0)
    eigenvectors = np.linalg.eigh(modularity_matrix)[1][:, -START_EIGENVECTOR_COUNT:]
    starts = eigenvectors @ rng.normal(size=(eigenvectors.shape[1], START_COUNT))
    starts[:, 0] = eigenvectors[:, -1]
    signs = np.where(starts < 0, -1.0, 1.0)
    while True:
        gains = -signs * (modularity_matrix @ signs)
        columns = np.flatnonzero(gains.max(axis=0) > 1e-9)
        if not len(columns):
            return (signs[:, gains.sum(axis=0).argmin()] > 0).astype(np.int32)
        signs[gains.argmax(axis=0)[columns], columns] *= -1
