"""ForceAtlas2 layouts, from dayweave's kernel or from the fa2 package as the reference."""

import numpy as np
from numpy.typing import ArrayLike

from dayweave.core.errors import UserError
from dayweave.core.imports import IMPORT_LOCK
from dayweave.core.types import FloatArray
from dayweave.graphs.adjacency import Adjacency
from dayweave.layout.initialization import compute_initial_positions
from dayweave.layout.iteration import run_iterations

MAX_START_COORDINATE = 1e9  # squared forces must not overflow float32


def compute_layout(
    graph: Adjacency,
    iterations: int,
    seed: int,
    scaling: float,
    gravity: float,
    start: ArrayLike | None = None,
    engine: str = "dayweave",
) -> FloatArray:
    """Return the (n, 2) positions of the nodes of `graph` after `iterations` steps.

    `scaling` and `gravity` are the strengths of the repulsion and of the attraction to the origin.
    The steps begin at `start`, or else at a pivot MDS layout that depends on `seed`. `engine` is
    "dayweave" or "fa2".
    """
    rng = np.random.default_rng(seed)
    if start is not None:
        positions = _validate_start(start, graph.node_count)
        _jitter_duplicates(positions, rng)
    elif graph.node_count < 2:
        positions = np.zeros((graph.node_count, 2))
    else:
        positions = compute_initial_positions(graph, scaling, gravity, rng)
    if graph.node_count < 2 or iterations == 0:
        return positions
    if engine == "fa2":
        return run_fa2(graph, positions, iterations, scaling, gravity)
    masses = 1.0 + graph.degrees
    edges = graph.list_edges()
    run_iterations(positions, masses, edges, iterations, float(scaling), float(gravity))
    return positions


def _validate_start(start: ArrayLike, node_count: int) -> FloatArray:
    """Return a float64 copy of `start`. Raise UserError for a wrong shape or coordinate."""
    requirement = (
        f"start must be a ({node_count}, 2) array of numbers "
        f"with magnitude at most {MAX_START_COORDINATE:g}"
    )
    try:
        positions = np.array(start, np.float64, order="C")
    except TypeError, ValueError, OverflowError:
        raise UserError(f"{requirement}, not this {type(start).__name__}") from None
    if positions.shape != (node_count, 2):
        raise UserError(f"{requirement}, but its shape is {positions.shape}")
    is_valid = np.abs(positions) <= MAX_START_COORDINATE
    if not is_valid.all():
        raise UserError(f"{requirement}, but it contains {positions[~is_valid][0]:g}")
    return positions


def _jitter_duplicates(positions: FloatArray, rng: np.random.Generator) -> None:
    """Add noise, in place, to each row of `positions` that equals an earlier row in float32.

    Coincident nodes exert no force on each other, so two with the same neighbours never separate.
    """
    packed_rows = positions.astype(np.float32).view(np.int64)
    _, first_indices = np.unique(packed_rows, return_index=True)
    is_duplicate = np.ones(len(positions), bool)
    is_duplicate[first_indices] = False
    noise_scale = 1e-3 * (np.abs(positions).max(initial=0) or 1e3)
    positions[is_duplicate] += rng.normal(0, noise_scale, (is_duplicate.sum(), 2))


def run_fa2(
    graph: Adjacency, start: FloatArray, iterations: int, scaling: float, gravity: float
) -> FloatArray:
    """Return the fa2 package's layout of `graph` after `iterations` steps from `start`.

    `scaling` and `gravity` are as in `compute_layout`.
    """
    with IMPORT_LOCK:
        import fa2
        from scipy.sparse import csr_matrix

    if fa2.fa2util.__file__.endswith(".py"):
        raise UserError(
            "layout.engine is fa2, but fa2 lacks its compiled extension and would compare all "
            "pairs of nodes: reinstall it with a C compiler, or set layout.engine to dayweave"
        )
    matrix = csr_matrix(graph.to_matrix(), dtype=float)
    engine = fa2.ForceAtlas2(scalingRatio=scaling, gravity=gravity, verbose=False)
    return np.array(engine.forceatlas2(matrix, pos=start, iterations=iterations))
