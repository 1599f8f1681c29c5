"""The null model of a graph: double edge swaps that keep every degree (Maslov and Sneppen 2002)."""

import numpy as np

from dayweave.core.types import IntArray
from dayweave.kernels.jit import kernel
from dayweave.kernels.random import STATE_INCREMENT, create_state, draw_bits, draw_integer

SWEEP_COUNT = 4  # each edge takes part in twice as many attempted swaps, on average
EMPTY_SLOT = -1


def rewire_edges(edges: IntArray, node_count: int, seed: int, directed: bool = True) -> IntArray:
    """Return a random simple graph with the degrees of `edges`, as an (m, 2) int32 array.

    `edges` must have no self-loop and no duplicate, and its indices must be below `node_count`.
    If `directed`, in-degrees and out-degrees are both kept, and each row keeps its source.
    """
    rewired = np.array(edges, np.int32, order="C").reshape(-1, 2)
    hash_table = np.full(1 << (3 * len(rewired)).bit_length(), EMPTY_SLOT, np.int64)
    _swap_edges(rewired, hash_table, int(node_count), bool(directed), create_state(seed))
    return rewired


@kernel
def _swap_edges(
    edges: IntArray, hash_table: IntArray, node_count: int, directed: bool, state: np.uint64
) -> None:
    """Swap the targets of random pairs of `edges` in place, unless a loop or duplicate results."""
    for index in range(len(edges)):
        key = _encode_edge(edges[index, 0], edges[index, 1], node_count, directed)
        hash_table[_find_slot(hash_table, key)] = key
    for _ in range(SWEEP_COUNT):
        for first in range(len(edges)):
            state += STATE_INCREMENT
            draw = np.int64(draw_integer(state, 2 * len(edges)))
            second = draw >> 1
            target_column = 1 if directed else draw & 1
            a, b = edges[first, 0], edges[first, 1]
            c, d = edges[second, 1 - target_column], edges[second, target_column]
            if a == d or c == b:
                continue
            first_key = _encode_edge(a, d, node_count, directed)
            second_key = _encode_edge(c, b, node_count, directed)
            first_slot = _find_slot(hash_table, first_key)
            if hash_table[first_slot] == first_key:
                continue
            if hash_table[_find_slot(hash_table, second_key)] == second_key:
                continue
            hash_table[first_slot] = first_key
            _delete_key(hash_table, _encode_edge(a, b, node_count, directed))
            _delete_key(hash_table, _encode_edge(c, d, node_count, directed))
            hash_table[_find_slot(hash_table, second_key)] = second_key
            edges[first, 1] = d
            edges[second, target_column] = b


@kernel
def _encode_edge(source: int, target: int, node_count: int, directed: bool) -> int:
    if not directed and source > target:
        source, target = target, source
    return source * node_count + target


@kernel
def _get_home_slot(hash_table: IntArray, key: int) -> int:
    return int(np.int64(draw_bits(np.uint64(key))) & (len(hash_table) - 1))


@kernel
def _find_slot(hash_table: IntArray, key: int) -> int:
    """Return the slot of `key` by linear probing, or else the empty slot where it belongs."""
    slot = _get_home_slot(hash_table, key)
    while hash_table[slot] != key and hash_table[slot] != EMPTY_SLOT:
        slot = (slot + 1) & (len(hash_table) - 1)
    return slot


@kernel
def _delete_key(hash_table: IntArray, key: int) -> None:
    """Delete `key`, and move back the later keys that probing could no longer reach."""
    mask = len(hash_table) - 1
    vacant_slot = _find_slot(hash_table, key)
    slot = (vacant_slot + 1) & mask
    while hash_table[slot] != EMPTY_SLOT:
        probe_length = (slot - _get_home_slot(hash_table, hash_table[slot])) & mask
        if probe_length >= (slot - vacant_slot) & mask:
            hash_table[vacant_slot] = hash_table[slot]
            vacant_slot = slot
        slot = (slot + 1) & mask
    hash_table[vacant_slot] = EMPTY_SLOT
