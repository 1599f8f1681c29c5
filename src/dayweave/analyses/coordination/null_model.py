"""The probability of a co-action by chance, given who shared which object.

Under the null hypothesis an object's times are dealt at random to its sharers. The probability
that a given sharer falls within the window of an action is then the fraction of the other
sharers that do, which allows for the object's popularity and timing. Habits raise it: an account
that often acts at that hour, on the hour, or that soon after the original is more likely there.
"""

from typing import NamedTuple

import numpy as np

from dayweave.analyses.coordination.actions import Actions, argsort_stably, count_neighbours
from dayweave.core.types import BoolArray, FloatArray, IntArray

# If this fraction of an object's other sharers is within the window, the object has no timing of
# its own to compare with. Its co-actions get the rate among the objects with two sharers.
EXCLUSIVE_FRACTION = 2 / 3
MIN_EXCLUSIVE_PROBABILITY = 1 / 30
MAX_EXCLUSIVE_PROBABILITY = 0.1  # a higher rate is itself due to coordination
PRIOR_ACTION_COUNT = 100  # the weight of the maximum in the estimate of that rate
# A URL, a text or a hashtag can be in use for months, so only the actions within this many windows
# are compared. A reshared post has one life cycle, and all of its reshares are.
HORIZON_WINDOWS = 60
UNLIMITED_SECONDS = 2**40

# An action has one category of each kind, and all kinds share one numbering.
HOUR_CATEGORY_COUNT = 24  # from 0
EARLY_CATEGORY = 24  # within two windows of the original; each later one doubles the delay
DELAY_CATEGORY_COUNT = 12
NEUTRAL_CATEGORY = 36  # says nothing about an account's habits
SCHEDULED_CATEGORY = 37  # within a minute of a full or half hour
CATEGORY_COUNT = 38


class NullModel(NamedTuple):
    """Actions, sorted by account, object and time."""

    indptr: IntArray  # (account_count + 1,), into the arrays below
    object: IntArray
    second: IntArray
    time_order: IntArray  # sorts the actions by account and time
    probability: FloatArray  # that another sharer's action is within the window of this one
    is_exclusive: BoolArray
    categories: IntArray  # (action_count, 3)
    category_fractions: FloatArray  # (CATEGORY_COUNT,), of all actions
    window: int
    horizon: int


def get_horizon(window: int, is_reshare: bool) -> int:
    """Return the seconds within which the actions on one object are compared."""
    return UNLIMITED_SECONDS if is_reshare else HORIZON_WINDOWS * window


def build_null_model(
    actions: Actions, account_count: int, window: int, is_reshare: bool, min_action_count: int
) -> tuple[NullModel, IntArray]:
    """Return the model of `actions`, and the index in `actions` of each of its entries.

    Accounts with fewer than `min_action_count` actions count as sharers, but get no entries.
    """
    horizon = get_horizon(window, is_reshare)
    near_counts, comparable_counts = (
        count_neighbours(actions.account, actions.object, actions.second, radius, account_count)
        for radius in (window, horizon)
    )
    categories = _categorize_actions(actions, window, is_reshare)
    kind_counts = [np.bincount(column, minlength=CATEGORY_COUNT) for column in categories.T]

    action_counts = np.bincount(actions.account, minlength=account_count)
    action_counts[action_counts < min_action_count] = 0
    indices = np.flatnonzero(action_counts.astype(bool)[actions.account]).astype(np.int32)
    indices = indices[argsort_stably(actions.account[indices])]
    time_order = argsort_stably(actions.input_index[indices])
    time_order = time_order[argsort_stably(actions.account[indices][time_order])]
    pair_hits = near_counts[comparable_counts == 1]
    rate = (pair_hits.sum() + PRIOR_ACTION_COUNT * MAX_EXCLUSIVE_PROBABILITY) / (
        len(pair_hits) + PRIOR_ACTION_COUNT
    )
    exclusive_probability = np.clip(rate, MIN_EXCLUSIVE_PROBABILITY, MAX_EXCLUSIVE_PROBABILITY)
    # The lower bound is what a miss adds: an object with few sharers might have been exclusive.
    probability = np.maximum(near_counts[indices], exclusive_probability, dtype=np.float32)
    probability /= np.maximum(comparable_counts[indices], 1)
    is_exclusive = probability >= np.float32(EXCLUSIVE_FRACTION)
    probability[is_exclusive] = exclusive_probability
    model = NullModel(
        indptr=np.append(0, np.cumsum(action_counts)),
        object=actions.object[indices],
        second=actions.second[indices],
        time_order=time_order,
        probability=probability,
        is_exclusive=is_exclusive,
        categories=categories[indices],
        category_fractions=np.sum(kind_counts, axis=0) / max(1, len(categories)),
        window=window,
        horizon=horizon,
    )
    return model, indices


def _categorize_actions(actions: Actions, window: int, is_reshare: bool) -> IntArray:
    """Return each action's categories of schedule, hour and delay, as columns."""
    categories = np.full((len(actions.second), 3), NEUTRAL_CATEGORY, np.uint8)
    categories[(actions.second + 60) % 1800 <= 120, 0] = SCHEDULED_CATEGORY
    if not is_reshare:  # the horizon allows for the hour, and there is no original
        return categories
    categories[:, 1] = actions.second // 3600 % HOUR_CATEGORY_COUNT
    delays = actions.delay
    unknown_indices = np.flatnonzero(delays < 0)
    if len(unknown_indices):  # the first reshare stands in for the original
        first_indices = np.searchsorted(actions.object, actions.object[unknown_indices])
        delays = delays.copy()
        delays[unknown_indices] = actions.second[unknown_indices] - actions.second[first_indices]
    boundaries = window * 2 ** np.arange(1, DELAY_CATEGORY_COUNT)
    categories[:, 2] = EARLY_CATEGORY + np.searchsorted(boundaries, delays)
    return categories
