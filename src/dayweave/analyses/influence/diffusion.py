"""Independent cascade and linear threshold, as random live-edge graphs (Kempe et al. 2003).

Each edge has a key and a subinterval of [0, 1). It is live in a realization if the number drawn for
its key lies in that subinterval. Under independent cascade every edge has its own key. Under linear
threshold the edges into a node have one key, and consecutive subintervals. The number is a hash of
the realization and the key, so a realization needs no memory and is the same in both directions.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dayweave.core.errors import UserError
from dayweave.core.types import FloatArray, IntArray
from dayweave.core.validation import validate_choice
from dayweave.kernels.jit import kernel
from dayweave.kernels.random import STATE_INCREMENT, draw_bits

FIXED_POINT_SCALE = 2**31  # the integer that represents probability 1
WEIGHT_TOLERANCE = 1e-6  # the rounding error allowed per weight, as when it was read from a file

# The columns of EdgeLists.table. The interval is in units of 1 / FIXED_POINT_SCALE.
NEIGHBOUR, KEY, INTERVAL_START, INTERVAL_LENGTH = range(4)


class EdgeLists(NamedTuple):
    """Adjacency lists in CSR form: node v has the rows `table[indptr[v]:indptr[v + 1]]`."""

    indptr: IntArray
    table: IntArray

    @property
    def node_count(self) -> int:
        return len(self.indptr) - 1


class Diffusion(NamedTuple):
    """The edges of a diffusion model, grouped by source (`forward`) and by target (`backward`)."""

    forward: EdgeLists
    backward: EdgeLists


class Spread(NamedTuple):
    """A Monte Carlo estimate of the expected number of activated vertices.

    Attributes
    ----------
    mean : float
        Mean over the simulations, including the seeds.
    low, high : float
        Bounds of the 95% confidence interval of the mean.
    """

    mean: float
    low: float
    high: float


def build_diffusion(node_count: int, arcs: IntArray, weights: FloatArray, model: str) -> Diffusion:
    """Build the `model` "ic" or "lt" on `node_count` nodes from `arcs` and their `weights`.

    `arcs` has shape (arc_count, 2). Raise UserError if `model` or `weights` is invalid.
    """
    _validate_model(node_count, arcs, weights, model)
    backward_indptr, order = _sort_by_node(node_count, arcs[:, 1])
    sources, targets = arcs[order].T
    interval_lengths = np.round(weights[order] * FIXED_POINT_SCALE).astype(np.int64)
    if model == "lt":
        keys = targets
        cumulative_lengths = np.append(0, np.cumsum(interval_lengths))
        interval_starts = cumulative_lengths[:-1] - cumulative_lengths[backward_indptr[targets]]
    else:
        keys = np.arange(len(arcs))
        interval_starts = np.zeros_like(interval_lengths)
    columns = [sources, keys, interval_starts, interval_lengths]
    backward_table = np.column_stack(columns).astype(np.uint32)

    forward_indptr, order = _sort_by_node(node_count, sources)
    forward_table = backward_table[order]
    forward_table[:, NEIGHBOUR] = targets[order]
    return Diffusion(
        EdgeLists(forward_indptr, forward_table), EdgeLists(backward_indptr, backward_table)
    )


def _validate_model(node_count: int, arcs: IntArray, weights: FloatArray, model: str) -> None:
    """Raise UserError if `model` is unknown, or if the `weights` of `arcs` are invalid for it."""
    validate_choice("model", model, ("ic", "lt"))
    is_valid = (weights >= 0) & (weights <= 1)
    if not is_valid.all():
        index = int(is_valid.argmin())
        raise UserError(
            f"edge {index} has the probability {weights[index]:g}, which is not from 0 to 1"
        )
    if model == "lt":
        weight_sums = np.bincount(arcs[:, 1], weights, node_count)
        in_degrees = np.bincount(arcs[:, 1], minlength=node_count)
        if (weight_sums - WEIGHT_TOLERANCE * in_degrees > 1).any():
            raise UserError(
                f"the weights into node {weight_sums.argmax()} sum to {weight_sums.max():g}: "
                "linear threshold needs at most 1"
            )


def _sort_by_node(node_count: int, nodes: IntArray) -> tuple[IntArray, IntArray]:
    """Return the group offsets and the stable order of `nodes`, by SciPy's counting sort."""
    coordinates = (nodes, np.arange(len(nodes)))
    matrix = csr_array((np.ones(len(nodes), bool), coordinates), (node_count, len(nodes) + 1))
    return matrix.indptr.astype(np.uint32), matrix.indices


@kernel
def propagate_activation(
    indptr: IntArray,
    table: IntArray,
    realization: np.uint64,
    is_active: IntArray,
    queue: IntArray,
    queue_length: int,
    source: int,
) -> int:
    """Activate `source` and all inactive nodes that it reaches by live edges of `realization`.

    `indptr` and `table` are an EdgeLists. The nodes are flagged in `is_active`, and appended to
    `queue` after its first `queue_length` items. Return the new length of `queue`.
    """
    head = np.uint64(queue_length)
    tail = np.uint64(queue_length)
    # Branchless: every node is written to the queue, and `tail` advances only past new ones.
    queue[tail] = source
    tail += np.uint64(1 - is_active[source])
    is_active[source] = 1
    while head < tail:
        node = queue[head]
        head += np.uint64(1)
        for edge in range(indptr[node], indptr[node + np.uint32(1)]):
            sample = draw_bits(realization + STATE_INCREMENT * table[edge, KEY]) >> np.uint64(33)
            neighbour = table[edge, NEIGHBOUR]
            # The unsigned subtraction wraps around if `sample` is below the interval.
            is_live = sample - table[edge, INTERVAL_START] < table[edge, INTERVAL_LENGTH]
            is_new = np.uint8(is_live) & ~is_active[neighbour]
            queue[tail] = neighbour
            is_active[neighbour] |= is_new
            tail += np.uint64(is_new)
    return int(np.int64(tail))


@kernel
def simulate_activations(
    indptr: IntArray, table: IntArray, seeds: IntArray, run_count: int, state: np.uint64
) -> IntArray:
    """Simulate `run_count` realizations of an EdgeLists, from the random stream `state`.

    Item [run, i] of the result is the number of nodes that `seeds[:i + 1]` activate, including
    those seeds.
    """
    active_counts = np.empty((run_count, len(seeds)), np.int32)
    is_active = np.zeros(len(indptr), np.uint8)
    queue = np.empty(len(indptr), np.uint32)
    for run in range(run_count):
        state += STATE_INCREMENT
        realization = draw_bits(state)
        active_count = 0
        for index in range(len(seeds)):
            active_count = propagate_activation(
                indptr, table, realization, is_active, queue, active_count, np.int64(seeds[index])
            )
            active_counts[run, index] = active_count
        for index in range(active_count):
            is_active[queue[index]] = 0
    return active_counts


def estimate_spreads(active_counts: IntArray) -> list[Spread]:
    """Return a Spread for each column of `active_counts`, which has a row per simulation."""
    means = active_counts.mean(0)
    margins = 1.96 * active_counts.std(0) / max(len(active_counts) - 1, 1) ** 0.5
    rows = np.column_stack([means, means - margins, means + margins]).tolist()
    return [Spread(*row) for row in rows]
