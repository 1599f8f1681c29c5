"""Each account's one position on the map."""

import numpy as np
from scipy.sparse import csr_array

from dayweave.core.types import FloatArray, IntArray
from dayweave.graphs.adjacency import build_adjacency, label_components
from dayweave.graphs.pooled_arcs import extract_large_components
from dayweave.layout.forceatlas2 import compute_layout
from dayweave.layout.settings import LayoutSettings

MAX_TIES = 10  # that one account contributes to the layout
CORE_QUANTILE = 0.995  # of the large components' radii, where the ring of small ones starts
RING_WIDTH = 0.15  # as a fraction of that radius
GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
JITTER_FRACTION = 0.03  # of the map's standard deviation, so that a hub's leaves do not coincide


def compute_positions(matrix: csr_array, layout: LayoutSettings, seed: int) -> FloatArray:
    """Return the ForceAtlas2 layout, shape (n, 2), of each node's strongest ties in `matrix`.

    With all ties, a long study is nearly a complete graph and collapses into one disc.
    """
    graph = build_adjacency(matrix.shape[0], select_strongest_ties(matrix))
    positions = compute_layout(graph, layout.iterations, seed, layout.scaling, layout.gravity)
    if graph.node_count:
        _arrange_components(
            positions, label_components(*graph), extract_large_components(matrix)[0]
        )
    return positions


def _arrange_components(positions: FloatArray, components: IntArray, core: IntArray) -> None:
    """Centre the nodes `core` with their long axis horizontal, and put the others in a ring.

    Repulsion alone leaves small components far to one side, where they take half the picture.
    """
    positions -= positions[core].mean(axis=0)
    axes = np.linalg.eigh(positions[core].T @ positions[core])[1]
    positions[:] = positions @ axes[:, ::-1]
    radius = np.quantile(np.hypot(*positions[core].T), CORE_QUANTILE)
    outer_nodes = np.flatnonzero(~np.isin(components, components[core]))
    _, ranks, sizes = np.unique(components[outer_nodes], return_inverse=True, return_counts=True)
    ring_radii = radius * (1 + RING_WIDTH * ranks / max(1, len(sizes)))
    for axis, function in enumerate((np.cos, np.sin)):
        centroids = np.bincount(ranks, positions[outer_nodes, axis]) / sizes
        positions[outer_nodes, axis] += (
            ring_radii * function(GOLDEN_ANGLE * ranks) - centroids[ranks]
        )


def select_strongest_ties(matrix: csr_array) -> IntArray:
    """Return (node, neighbour) for the MAX_TIES heaviest entries of each row of `matrix`."""
    degrees = np.diff(matrix.indptr)
    is_selected = np.repeat(degrees <= MAX_TIES, degrees)
    for node in np.flatnonzero(degrees > MAX_TIES).tolist():
        start, stop = matrix.indptr[node : node + 2]
        # Among equal weights, prefer a well-connected neighbour, whose position says more.
        order = np.lexsort((degrees[matrix.indices[start:stop]], matrix.data[start:stop]))
        is_selected[start + order[-MAX_TIES:]] = True
    nodes = np.repeat(np.arange(len(degrees)), np.minimum(degrees, MAX_TIES))
    return np.column_stack([nodes, matrix.indices[is_selected]])


def extend_positions(matrix: csr_array, positions: FloatArray, seed: int) -> FloatArray:
    """Return `positions` with each NaN row near the mean of its neighbours in `matrix`.

    Positions spread one step at a time. A node with no path to a positioned one stays NaN.
    """
    is_positioned = ~np.isnan(positions[:, 0])
    if not is_positioned.any():
        return positions
    scale = JITTER_FRACTION * positions[is_positioned].std()
    jitter = np.random.default_rng(seed).normal(0, scale, positions.shape)
    positions = np.nan_to_num(positions)
    while True:
        pending = np.flatnonzero(~is_positioned)
        rows = matrix[pending]
        totals = rows @ is_positioned.astype(float)
        nodes = pending[totals > 0]
        if not len(nodes):
            positions[pending] = np.nan
            return positions
        positions[nodes] = (rows @ positions)[totals > 0] / totals[totals > 0, None] + jitter[nodes]
        is_positioned[nodes] = True
