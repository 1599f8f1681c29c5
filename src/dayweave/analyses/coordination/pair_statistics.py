"""Count the occasions on which two accounts co-acted, and test that count against a NullModel.

An occasion is a run of one account's actions within OCCASION_WINDOWS windows of its first. It is
one trial, however many objects it has: two readers who reshare the same thread met only once.
"""

import numpy as np
import polars as pl

from dayweave.analyses.coordination.actions import find_action
from dayweave.analyses.coordination.null_model import (
    CATEGORY_COUNT,
    EARLY_CATEGORY,
    NEUTRAL_CATEGORY,
    NullModel,
)
from dayweave.core.types import FloatArray, IntArray
from dayweave.kernels.jit import kernel

OCCASION_WINDOWS = 5
HABIT_PRIOR_ACTIONS = 10  # the weight of all accounts' habits in the estimate of one account's
STATISTIC_COLUMNS = ("count", "expected", "occasions", "expected_occasions", "p_value")


@kernel
def number_occasions(model: NullModel) -> IntArray:
    """Return each action's occasion, counted from 0 for each account."""
    occasions = np.empty(len(model.second), np.int32)
    for account in range(len(model.indptr) - 1):
        occasion, start_second = -1, 0
        for index in model.time_order[model.indptr[account] : model.indptr[account + 1]]:
            if occasion < 0 or model.second[index] - start_second > OCCASION_WINDOWS * model.window:
                occasion += 1
                start_second = model.second[index]
            occasions[index] = occasion
    return occasions


def tabulate_pairs(model: NullModel, occasions: IntArray, pairs: IntArray) -> pl.DataFrame:
    """Return `source`, `target` and STATISTIC_COLUMNS for `pairs`, given each source's times."""
    pairs = pairs[np.argsort(pairs[:, 1], kind="stable")]
    statistics = pl.from_numpy(_compute_statistics(model, occasions, pairs), STATISTIC_COLUMNS)
    statistics = statistics.cast({"count": pl.Int64, "occasions": pl.Int64})
    return pl.from_numpy(pairs, ["source", "target"]).hstack(statistics)


@kernel
def _compute_statistics(model: NullModel, occasions: IntArray, pairs: IntArray) -> FloatArray:
    """Return STATISTIC_COLUMNS for each (anchor, partner) in `pairs`, sorted by partner."""
    statistics = np.zeros((len(pairs), len(STATISTIC_COLUMNS)))
    max_length = 0
    for account in range(len(model.indptr) - 1):
        max_length = max(max_length, model.indptr[account + 1] - model.indptr[account])
    trials = np.empty((max_length, 3), np.int64)
    habits = np.empty(CATEGORY_COUNT)
    sums, maxima, hits = np.zeros(max_length), np.zeros(max_length), np.zeros(max_length)
    probabilities, distribution = np.empty(max_length), np.empty(max_length + 1)
    previous_partner, partner_habits = -1, np.empty(CATEGORY_COUNT)
    for row in range(len(pairs)):
        anchor, partner = pairs[row]
        start, end = model.indptr[partner], model.indptr[partner + 1]
        if partner != previous_partner:
            previous_partner = partner
            partner_habits[:] = 0
            for index in range(start, end):
                for kind in range(3):
                    partner_habits[model.categories[index, kind]] += 1
        trial_count = _list_trials(model, anchor, partner, trials)
        # Without the co-actions themselves, or they would be their own explanation.
        for category in range(CATEGORY_COUNT):
            habits[category] = partner_habits[category]
        for trial in range(trial_count):
            if trials[trial, 2] >= 0:
                for kind in range(3):
                    habits[model.categories[trials[trial, 2], kind]] -= 1

        current_object, object_sum, last_hit_object = -1, 0.0, -1
        for trial in range(trial_count):
            index, action_count, hit_index = trials[trial]
            probability = _apply_habits(model, index, habits, end - start)
            occasion = occasions[index]
            if model.is_exclusive[index]:
                maxima[occasion] = max(maxima[occasion], probability)
            else:
                probability *= action_count
                sums[occasion] += probability
            if model.object[index] != current_object:
                current_object, object_sum = model.object[index], 0.0
            statistics[row, 1] += min(probability, 1 - object_sum)
            object_sum = min(1.0, object_sum + probability)
            if hit_index >= 0:
                hits[occasion] = 1
                statistics[row, 0] += last_hit_object != current_object
                last_hit_object = current_object

        occasion_count = 0
        for trial in range(trial_count):
            occasion = occasions[trials[trial, 0]]
            probability = min(1.0, sums[occasion] + maxima[occasion])
            if probability > 0:
                probabilities[occasion_count] = probability
                occasion_count += 1
                statistics[row, 2] += hits[occasion]
                statistics[row, 3] += probability
                sums[occasion] = maxima[occasion] = hits[occasion] = 0
        statistics[row, 4] = compute_tail_probability(
            probabilities[:occasion_count], int(statistics[row, 2]), distribution
        )
    return statistics


@kernel
def _list_trials(model: NullModel, anchor: int, partner: int, trials: IntArray) -> int:
    """Fill `trials` with the anchor's actions that the partner matches within the horizon.

    A row has the action's index, the count of the partner's actions, and the index of one of them
    within the window, or -1. Return the row count.
    """
    objects, seconds = model.object, model.second
    index, anchor_end = model.indptr[anchor], model.indptr[anchor + 1]
    start, partner_end = model.indptr[partner], model.indptr[partner + 1]
    trial_count = 0
    while index < anchor_end and start < partner_end:
        current_object, second = objects[index], seconds[index]
        if objects[start] > current_object:
            index = find_action(
                objects, seconds, index, anchor_end, objects[start], np.int64(-(2**62))
            )
            continue
        start = find_action(
            objects, seconds, start, partner_end, current_object, second - model.horizon
        )
        end = find_action(
            objects, seconds, start, partner_end, current_object, second + model.horizon + 1
        )
        if end > start:
            near = find_action(objects, seconds, start, end, current_object, second - model.window)
            is_hit = near < end and seconds[near] <= second + model.window
            trials[trial_count, 0] = index
            trials[trial_count, 1] = end - start
            trials[trial_count, 2] = near if is_hit else -1
            trial_count += 1
        index += 1
    return trial_count


@kernel
def _apply_habits(model: NullModel, index: int, habits: FloatArray, action_count: int) -> float:
    """Return the probability of action `index` for a partner with the category counts `habits`."""
    probability, lower_bound = float(model.probability[index]), 0.0
    for kind in range(3):
        category = model.categories[index, kind]
        if category == EARLY_CATEGORY:  # two early actions co-occur whatever the others do
            lower_bound = habits[category] / action_count
        elif category != NEUTRAL_CATEGORY:
            weighted_count = habits[category] / model.category_fractions[category]
            lift = (weighted_count + HABIT_PRIOR_ACTIONS) / (action_count + HABIT_PRIOR_ACTIONS)
            probability *= max(1.0, lift)
    return min(1.0, max(probability, lower_bound))


@kernel
def compute_tail_probability(
    probabilities: FloatArray, min_count: int, distribution: FloatArray
) -> float:
    """Return P(at least `min_count` successes) in independent trials with `probabilities`.

    `distribution` is a buffer of more than `min_count` entries.
    """
    if min_count == 0:
        return 1.0
    distribution[: min_count + 1] = 0
    distribution[0] = 1
    for probability in probabilities:
        distribution[min_count] += distribution[min_count - 1] * probability  # absorbing
        for count in range(min_count - 1, 0, -1):
            distribution[count] += (distribution[count - 1] - distribution[count]) * probability
        distribution[0] *= 1 - probability
    return min(1.0, distribution[min_count])
