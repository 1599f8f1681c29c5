"""One trace's actions across days, as arrays in the order of object and time."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.core.types import BoolArray, IntArray
from dayweave.kernels.jit import kernel


class Actions(NamedTuple):
    """Arrays of shape (action_count,), sorted by `object` and then by `second`."""

    account: IntArray
    object: IntArray
    second: IntArray  # Unix time
    delay: IntArray  # seconds since the reshared post, or -1 if that is unknown
    input_index: IntArray  # the action's row in the concatenated input tables

    def select(self, selection: BoolArray | IntArray) -> Actions:
        """Return the actions that the mask or indices `selection` give."""
        return Actions(*(array[selection] for array in self))


def build_actions(table: pl.LazyFrame, accounts: pl.Series, key_count: int) -> Actions:
    """Return the actions in `table` on those objects that have more than one.

    `table` has one trace's rows from `extract_actions`, in time order, each with `key_count` keys.
    `account` becomes an index into `accounts`.
    """

    def read_column(expression: pl.Expr) -> IntArray:  # one at a time, to bound the memory
        return table.select(expression).collect(engine="streaming").to_series().to_numpy()

    labels = _label_objects(read_column(pl.col("keys").list.get(band)) for band in range(key_count))
    indices = np.flatnonzero((np.bincount(labels) > 1)[labels]).astype(np.int32)
    indices = indices[argsort_stably(labels[indices])]
    account_index = pl.col("account").cast(pl.Enum(accounts)).to_physical().cast(pl.Int32)
    return Actions(
        account=read_column(account_index)[indices],
        object=labels[indices],
        second=read_column(pl.col("second"))[indices],
        delay=read_column(pl.col("delay").fill_null(-1))[indices],
        input_index=indices,
    )


def argsort_stably(keys: IntArray) -> IntArray:
    """Return the stable order of the 32-bit `keys`, several times as fast as NumPy's argsort."""
    packed = keys.astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(keys), dtype=np.int32)
    packed.sort()
    return packed.astype(np.int32)  # the low half


def _label_objects(bands: Iterable[IntArray]) -> IntArray:
    """Label each action with the least index among those that equal keys connect it to."""
    parents = None
    for keys in bands:
        if parents is None:
            parents = np.arange(len(keys), dtype=np.int32)
        _merge_equal_keys(parents, keys, np.argsort(keys))
    assert parents is not None
    return parents


@kernel
def _merge_equal_keys(parents: IntArray, keys: IntArray, order: IntArray) -> None:
    """Join the trees of the union-find forest `parents` that have equal `keys`, and flatten it."""
    for position in range(1, len(order)):
        first, second = order[position - 1], order[position]
        if keys[first] != keys[second]:
            continue
        while parents[first] != parents[second]:  # Rem's algorithm with splicing
            if parents[first] < parents[second]:
                first, second = second, first
            parent = parents[first]
            parents[first] = parents[second]
            first = parent
    for index in range(len(parents)):
        parents[index] = parents[parents[index]]


@kernel
def count_neighbours(
    accounts: IntArray, objects: IntArray, seconds: IntArray, radius: int, account_count: int
) -> IntArray:
    """Return, for each action, the other accounts' actions on its object within `radius` seconds.

    The arrays are sorted as in Actions. No pair is listed, so the time is linear.
    """
    counts = np.empty(len(accounts), np.int32)
    own_counts = np.zeros(account_count, np.int32)
    start = end = 0
    for index in range(len(accounts)):
        while (
            end < len(accounts)
            and objects[end] == objects[index]
            and seconds[end] <= seconds[index] + radius
        ):
            own_counts[accounts[end]] += 1
            end += 1
        while objects[start] != objects[index] or seconds[start] < seconds[index] - radius:
            own_counts[accounts[start]] -= 1
            start += 1
        counts[index] = end - start - own_counts[accounts[index]]
    return counts


@kernel
def find_action(
    objects: IntArray, seconds: IntArray, start: int, end: int, min_object: int, min_second: int
) -> int:
    """Return the first index from `start` at or after (`min_object`, `min_second`), or `end`.

    The search gallops, so that its cost is logarithmic in the distance from `start`.
    """
    step = 1
    while start < end:
        probe = min(start + step - 1, (start + end) // 2)
        if objects[probe] < min_object or (
            objects[probe] == min_object and seconds[probe] < min_second
        ):
            start = probe + 1
            step *= 2
        else:
            end = probe
    return start
