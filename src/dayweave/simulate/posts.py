"""Generate one day's posts as a table."""

import numpy as np
import polars as pl

from dayweave.core.types import FloatArray, IntArray
from dayweave.simulate.population import FRIEND_GROUP_SIZE, Population, apply_split
from dayweave.simulate.scenario import DayParameters, RandomStream, Scenario
from dayweave.simulate.text import EVENT_TAG, TAGS_PER_COMMUNITY

SECONDS_PER_HOUR = 3600
SECONDS_PER_DAY = 86_400
MAX_INTERACTIONS_PER_ACCOUNT = 150
DAYS_PER_TREND = 3  # after which a community's most used hashtag changes
HOURLY_VOLUME = np.array(
    [5, 3, 2, 1.5, 1.5, 2, 3, 5, 7, 8, 9, 9, 9, 9, 8, 8, 8, 9, 9, 10, 11, 11, 10, 7]
)
KIND_PROBABILITIES = {"retweet": 0.8, "quote": 0.04, "reply": 0.08, "mention": 0.08}


def _sample_without_replacement(
    rng: np.random.Generator, weights: FloatArray, count: int
) -> IntArray:
    """Return `count` distinct indices into `weights`, in the order of sequential weighted draws."""
    return np.argsort(rng.exponential(size=len(weights)) / weights)[:count]


def _sample_with_replacement(rng: np.random.Generator, weights: FloatArray, count: int) -> IntArray:
    """Return `count` indices, drawn with probabilities proportional to `weights`."""
    cumulative_weights = np.cumsum(weights)
    return np.searchsorted(cumulative_weights, rng.random(count) * cumulative_weights[-1])


def _sample_seconds_of_day(rng: np.random.Generator, count: int) -> IntArray:
    hours = _sample_with_replacement(rng, HOURLY_VOLUME, count)
    return SECONDS_PER_HOUR * hours + rng.integers(SECONDS_PER_HOUR, size=count)


def generate_originals(
    scenario: Scenario, population: Population, parameters: DayParameters, day_index: int
) -> pl.DataFrame:
    """Return the original posts that `population` writes on day `day_index` of `scenario`.

    The columns are `number` (unique within the day), `author`, `second`, `tag` and `weight`, the
    relative probability of a reaction. If `parameters` has an event, its post is the first row.
    """
    rng = scenario.create_rng(RandomStream.ORIGINALS, day_index)
    requested_count = max(2, int(parameters.originals_per_account * parameters.accounts))
    authors = _sample_without_replacement(rng, population.popularity, requested_count)
    post_count = len(authors)
    noise = rng.lognormal(0, 0.7, post_count)
    weights = (population.popularity[authors] * noise) ** parameters.attention_exponent

    rank_weights = 1 / np.arange(1, TAGS_PER_COMMUNITY + 1) ** 2
    tag_ranks = _sample_with_replacement(rng, rank_weights, post_count)
    tag_offsets = (day_index // DAYS_PER_TREND + tag_ranks) % TAGS_PER_COMMUNITY
    communities = apply_split(scenario, population, day_index).community
    tags = communities[authors] * TAGS_PER_COMMUNITY + tag_offsets

    seconds = _sample_seconds_of_day(rng, post_count)
    # Move the top decile earlier: a day's most shared posts need time to accumulate reactions.
    is_top_decile = weights > np.quantile(weights, 0.9)
    seconds = np.where(is_top_decile, seconds * 0.6, seconds).astype(np.int64)
    if parameters.event_fraction:
        tags[0] = EVENT_TAG
        seconds[0] = 7 * SECONDS_PER_HOUR
    columns = {
        "author": authors,
        "second": day_index * SECONDS_PER_DAY + seconds,
        "tag": tags,
        "weight": weights,
    }
    return pl.DataFrame(columns).with_row_index("number").cast({"number": pl.Int64})


def simulate_day(
    scenario: Scenario, population: Population, day_parameters: list[DayParameters], day_index: int
) -> pl.DataFrame:
    """Return the posts of `population` on day `day_index` of `scenario`, sorted by time.

    `day_parameters` has one entry per day. The columns are `number`, `second` (since the start of
    the study), `author`, `tag`, `kind` and `target`. A reaction also has the `original_number`
    and `original_second` of its original, and the original's `tag`.
    """
    rng = scenario.create_rng(RandomStream.INTERACTIONS, day_index)
    parameters = day_parameters[day_index]
    originals = generate_originals(scenario, population, parameters, day_index)
    candidates = originals
    if day_index > 0:  # the previous day's cascades continue past midnight
        previous_originals = generate_originals(
            scenario, population, day_parameters[day_index - 1], day_index - 1
        )
        decay = 0.3 * (pl.col("second") % SECONDS_PER_DAY / SECONDS_PER_DAY) ** 2
        candidates = pl.concat(
            [originals, previous_originals.with_columns(pl.col("weight") * decay)]
        )

    population = apply_split(scenario, population, day_index)
    actors = _sample_actors(rng, population, parameters)
    is_chat = rng.random(len(actors)) < parameters.chat_fraction
    reactions = _generate_reactions(
        rng, population, parameters, actors[~is_chat], candidates, day_index
    )
    chats = _generate_chats(rng, population, actors[is_chat], day_index)

    interactions = pl.concat([reactions, chats], how="diagonal")
    interactions = interactions.with_columns(number=len(originals) + pl.int_range(pl.len()))
    posts = pl.concat([originals.drop("weight"), interactions], how="diagonal")
    hour = pl.col("second") % SECONDS_PER_DAY // SECONDS_PER_HOUR
    return posts.filter(~hour.is_in(list(parameters.outage_hours))).sort("second", "number")


def _sample_actors(
    rng: np.random.Generator, population: Population, parameters: DayParameters
) -> IntArray:
    """Return the author of each of a day's interactions."""
    active_accounts = _sample_without_replacement(rng, population.activity, parameters.accounts)
    count_weights = (
        np.arange(1.0, MAX_INTERACTIONS_PER_ACCOUNT + 1) ** -parameters.activity_exponent
    )
    interaction_counts = 1 + _sample_with_replacement(rng, count_weights, len(active_accounts))
    # Assign the counts by noisy activity rank, so that an account's count correlates across days.
    noise = rng.lognormal(0, 1, len(active_accounts))
    order = np.argsort(-population.activity[active_accounts] * noise)
    return active_accounts[order].repeat(np.sort(interaction_counts)[::-1])


def _sample_original_indices(
    rng: np.random.Generator,
    population: Population,
    parameters: DayParameters,
    actors: IntArray,
    candidates: pl.DataFrame,
) -> IntArray:
    """Return, for each of `actors`, the row of `candidates` that it reacts to."""
    weights = candidates["weight"].to_numpy()
    candidate_communities = population.community[candidates["author"].to_numpy()]
    indices = _sample_with_replacement(rng, weights, len(actors))
    is_within_community = rng.random(len(actors)) >= parameters.mixing_fraction
    for community in np.unique(candidate_communities):
        actor_mask = is_within_community & (population.community[actors] == community)
        rows = np.flatnonzero(candidate_communities == community)
        indices[actor_mask] = rows[
            _sample_with_replacement(rng, weights[rows], int(actor_mask.sum()))
        ]
    return np.where(rng.random(len(actors)) < parameters.event_fraction, 0, indices)


def _sample_reaction_seconds(rng: np.random.Generator, original_seconds: IntArray) -> IntArray:
    """Return a second of the day for a reaction to a post at each of `original_seconds`.

    A fifth of the reactions have a short log-normal delay. The others follow HOURLY_VOLUME over
    the rest of the day.
    """
    count = len(original_seconds)
    immediate_seconds = original_seconds + 1 + rng.lognormal(6.5, 1.3, count).astype(np.int64)
    hour_boundaries = SECONDS_PER_HOUR * np.arange(25)
    cumulative_volume = np.append(0, np.cumsum(HOURLY_VOLUME))
    elapsed_volume = np.interp(original_seconds, hour_boundaries, cumulative_volume)
    sampled_volume = rng.uniform(elapsed_volume, cumulative_volume[-1])
    delayed_seconds = np.interp(sampled_volume, cumulative_volume, hour_boundaries)
    is_immediate = (rng.random(count) < 0.2) & (immediate_seconds < SECONDS_PER_DAY)
    seconds = np.where(is_immediate, immediate_seconds, np.ceil(delayed_seconds))
    return np.minimum(seconds, SECONDS_PER_DAY - 1).astype(np.int64)


def _generate_reactions(
    rng: np.random.Generator,
    population: Population,
    parameters: DayParameters,
    actors: IntArray,
    candidates: pl.DataFrame,
    day_index: int,
) -> pl.DataFrame:
    """Return the reactions of `actors` to `candidates`, without duplicates or self-loops."""
    originals = candidates[
        _sample_original_indices(rng, population, parameters, actors, candidates)
    ]
    day_start = day_index * SECONDS_PER_DAY
    seconds = _sample_reaction_seconds(
        rng, np.maximum(originals["second"].to_numpy() - day_start, 0)
    )
    kind_weights = np.array(list(KIND_PROBABILITIES.values()))
    kind_indices = _sample_with_replacement(rng, kind_weights, len(actors))
    kinds = np.array(list(KIND_PROBABILITIES))[kind_indices]
    reactions = originals.select(
        "tag",
        author=actors,
        second=day_start + seconds,
        kind=pl.Series(kinds, dtype=pl.String),
        target="author",
        original_number="number",
        original_second="second",
    )
    is_first = pl.struct("author", "kind", "original_number", "original_second").is_first_distinct()
    return reactions.filter(is_first & (pl.col("author") != pl.col("target")))


def _generate_chats(
    rng: np.random.Generator, population: Population, actors: IntArray, day_index: int
) -> pl.DataFrame:
    """Return a mention of a friend by each of `actors`, and the answers that make mutual ties."""
    group_starts = actors - actors % FRIEND_GROUP_SIZE
    offsets = rng.integers(1, FRIEND_GROUP_SIZE, len(actors))
    friends = group_starts + (actors + offsets) % FRIEND_GROUP_SIZE
    seconds = _sample_seconds_of_day(rng, len(actors))
    is_answered = rng.random(len(actors)) < 0.4
    answer_delays = rng.integers(1, 1800, len(actors))
    answer_seconds = np.minimum(seconds + answer_delays, SECONDS_PER_DAY - 1)[is_answered]
    authors = np.append(actors, friends[is_answered])
    tag_offset = day_index // DAYS_PER_TREND % TAGS_PER_COMMUNITY
    return pl.DataFrame(
        {
            "tag": population.community[authors] * TAGS_PER_COMMUNITY + tag_offset,
            "author": authors,
            "second": day_index * SECONDS_PER_DAY + np.append(seconds, answer_seconds),
            "target": np.append(friends, actors[is_answered]),
        }
    ).with_columns(kind=pl.lit("mention"))
