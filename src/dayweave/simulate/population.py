"""The simulated accounts, which persist across the days of a study."""

from typing import NamedTuple

import numpy as np

from dayweave.core.types import FloatArray, IntArray
from dayweave.simulate.scenario import RandomStream, Scenario

FRIEND_GROUP_SIZE = 4  # each block of this many consecutive accounts is a group of friends
ACCOUNTS_PER_ACTIVE_ACCOUNT = 6
SPLIT_COMMUNITY = 0  # the largest in expectation


class Population(NamedTuple):
    """Attributes of the accounts, each of shape (account_count,)."""

    community: IntArray
    popularity: FloatArray
    activity: FloatArray


def generate_population(scenario: Scenario) -> Population:
    """Return the accounts of `scenario`. The members of a friend group share a community."""
    rng = scenario.create_rng(RandomStream.POPULATION)
    group_count = ACCOUNTS_PER_ACTIVE_ACCOUNT * scenario.accounts // FRIEND_GROUP_SIZE
    account_count = group_count * FRIEND_GROUP_SIZE
    weights = 1 / np.arange(2, scenario.communities + 2)
    group_communities = rng.choice(scenario.communities, group_count, p=weights / weights.sum())
    # Pareto quantiles instead of samples, so that no seed produces an extreme outlier.
    popularity = ((rng.permutation(account_count) + 2.0) / account_count) ** -0.7
    activity = rng.lognormal(0, 0.9, account_count) * popularity**0.3
    return Population(group_communities.repeat(FRIEND_GROUP_SIZE), popularity, activity)


def apply_split(scenario: Scenario, population: Population, day_index: int) -> Population:
    """Return `population`, a result of `generate_population`, as it is on day `day_index`.

    From `scenario.split_day` on, every second friend group of SPLIT_COMMUNITY belongs to a new
    community, whose number is `scenario.communities`.
    """
    if scenario.split_day is None or day_index < scenario.split_day:
        return population
    friend_groups = np.flatnonzero(population.community == SPLIT_COMMUNITY).reshape(
        -1, FRIEND_GROUP_SIZE
    )
    community = population.community.copy()
    community[friend_groups[1::2]] = scenario.communities
    return population._replace(community=community)
