"""Find the pairs that are worth testing, and count the tests, without listing all co-actions."""

from typing import NamedTuple

import numpy as np

from dayweave.analyses.coordination.actions import Actions, count_neighbours, find_action
from dayweave.analyses.coordination.null_model import NullModel
from dayweave.core.types import IntArray
from dayweave.kernels.jit import kernel

MIN_OCCASIONS = 2
MAX_SCANNED_NEIGHBOURS = 200  # of an action, which keeps a viral object linear
NEAREST_NEIGHBOURS = 50  # among those; the others are a sample, so that a large group is no chain
MAX_BATCH_PAIRS = 2**20
HASH_MULTIPLIER = 0x2545F4914F6CDD1D


class Sharers(NamedTuple):
    """The actions of a NullModel in the order of object and time."""

    account: IntArray
    object: IntArray
    second: IntArray
    position: IntArray  # in the arrays above, of each entry of the model


def index_sharers(actions: Actions, indices: IntArray) -> Sharers:
    """Return the Sharers of a model whose entries are `indices` of `actions`."""
    is_modelled = np.zeros(len(actions.account), bool)
    is_modelled[indices] = True
    positions = (np.cumsum(is_modelled, dtype=np.int32) - 1)[indices]
    accounts, objects, seconds = (array[is_modelled] for array in actions[:3])
    return Sharers(accounts, objects, seconds, positions)


def bound_test_counts(model: NullModel, sharers: Sharers) -> IntArray:
    """Return an upper bound on `count_tests` for every account, in linear time."""
    account_count = len(model.indptr) - 1
    sharer_counts = count_neighbours(*sharers[:3], model.horizon, account_count)
    totals = np.bincount(sharers.account, sharer_counts, account_count).astype(np.int64)
    return np.minimum(totals // MIN_OCCASIONS, np.count_nonzero(np.diff(model.indptr)) - 1).clip(0)


@kernel
def count_tests(model: NullModel, sharers: Sharers, anchors: IntArray) -> IntArray:
    """Return by account, for `anchors` only, the partners that have at least two trials with it."""
    account_count = len(model.indptr) - 1
    test_counts = np.zeros(account_count, np.int64)
    last_anchors = np.full(account_count, -1, np.int32)
    trial_counts = np.empty(account_count, np.int64)
    for anchor in anchors:
        for index in range(model.indptr[anchor], model.indptr[anchor + 1]):
            start, end = _find_neighbours(sharers, np.int64(sharers.position[index]), model.horizon)
            for partner in sharers.account[start:end]:
                if last_anchors[partner] != anchor:
                    last_anchors[partner], trial_counts[partner] = anchor, 0
                trial_counts[partner] += 1
                test_counts[anchor] += trial_counts[partner] == MIN_OCCASIONS and partner != anchor
    return test_counts


@kernel
def _find_neighbours(sharers: Sharers, position: int, radius: int) -> tuple[int, int]:
    """Return the range of the actions on the object of `position` within `radius` seconds of it."""
    objects, seconds = sharers.object, sharers.second
    current_object, second = objects[position], seconds[position]
    end = find_action(objects, seconds, position, len(objects), current_object, second + radius + 1)
    start, step = position, 1
    while start > 0 and objects[start] == current_object and seconds[start] >= second - radius:
        start, step = max(0, start - step), 2 * step
    return find_action(objects, seconds, start, position, current_object, second - radius), end


@kernel
def list_candidates(
    model: NullModel, sharers: Sharers, occasions: IntArray, first_anchor: int, pairs: IntArray
) -> tuple[int, int]:
    """Fill `pairs` with the (anchor, partner) pairs that co-act on at least two occasions.

    Stop after the anchor that reaches MAX_BATCH_PAIRS. Return the pair count and the next anchor.
    """
    account_count = len(model.indptr) - 1
    last_anchors = np.full(account_count, -1, np.int32)
    first_occasions = np.empty(account_count, np.int32)  # -1 once the partner is listed
    pair_count = 0
    for anchor in range(first_anchor, account_count):
        for index in range(model.indptr[anchor], model.indptr[anchor + 1]):
            own_position = np.int64(sharers.position[index])
            start, end = _find_neighbours(sharers, own_position, model.window)
            for step in range(min(end - start, MAX_SCANNED_NEIGHBOURS)):
                if end - start <= MAX_SCANNED_NEIGHBOURS:
                    position = start + step
                elif step < NEAREST_NEIGHBOURS:
                    position = min(
                        max(own_position + step - NEAREST_NEIGHBOURS // 2, start), end - 1
                    )
                else:  # the same sample each time, in case a group always acts in one order
                    position = start + _hash_pair(anchor, step) % (end - start)
                partner = sharers.account[position]
                if last_anchors[partner] != anchor:
                    last_anchors[partner] = anchor
                    first_occasions[partner] = -1 if partner == anchor else occasions[index]
                elif 0 <= first_occasions[partner] != occasions[index]:
                    first_occasions[partner] = -1
                    pairs[pair_count, 0], pairs[pair_count, 1] = anchor, partner
                    pair_count += 1
        if pair_count >= MAX_BATCH_PAIRS:
            return pair_count, anchor + 1
    return pair_count, account_count


@kernel
def _hash_pair(first: int, second: int) -> int:
    """Return a pseudo-random 31-bit integer."""
    value = (first * MAX_SCANNED_NEIGHBOURS + second) * HASH_MULTIPLIER
    return ((value ^ (value >> 32)) * HASH_MULTIPLIER >> 32) & (2**31 - 1)
