"""Plant campaigns: sets of accounts that share the same objects within a minute, several times."""

import random
from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.core.types import IntArray
from dayweave.simulate.population import Population
from dayweave.simulate.posts import SECONDS_PER_HOUR
from dayweave.simulate.scenario import RandomStream, Scenario
from dayweave.simulate.text import COMMON_VOCABULARY, SUBJECTS

TRACES = ("reshare", "url", "text", "hashtags")
MIN_SIZE = 8
MAX_SIZE = 50
ROUND_COUNT = 10  # objects per campaign
MAX_DAY_COUNT = 3
TURNOUT = 0.8
JITTER_SECONDS = 60
VOCABULARY = [word.lower() for subject in SUBJECTS for word in subject] + COMMON_VOCABULARY.split()


class Campaign(NamedTuple):
    trace: str
    accounts: IntArray
    round_days: IntArray  # the day index of each round


def generate_campaigns(scenario: Scenario, population: Population) -> list[Campaign]:
    """Return the campaigns of `scenario`. They take TRACES in turn, and share no account."""
    rng = scenario.create_rng(RandomStream.CAMPAIGNS)
    accounts = rng.permutation(len(population.community))
    day_count = min(MAX_DAY_COUNT, scenario.days)
    campaigns = []
    for index in range(scenario.campaigns):
        members, accounts = np.split(accounts, [rng.integers(MIN_SIZE, MAX_SIZE + 1)])
        first_day = rng.integers(scenario.days - day_count + 1)
        round_days = first_day + np.arange(ROUND_COUNT) * day_count // ROUND_COUNT
        campaigns.append(Campaign(TRACES[index % len(TRACES)], np.sort(members), round_days))
    return campaigns


def add_campaign_posts(
    scenario: Scenario, campaigns: list[Campaign], posts: pl.DataFrame, day_index: int
) -> pl.DataFrame:
    """Return `posts`, a result of `simulate_day`, with those of `campaigns` and a column `text`.

    A round starts at the time of a random retweet, and a `reshare` round retweets the same post.
    `text` is null for any post but a campaign's original ones.
    """
    rng = scenario.create_rng(RandomStream.CAMPAIGN_POSTS, day_index)
    posts = posts.with_columns(text=pl.lit(None, pl.String))
    # The margin keeps a round out of the next hour, which may be an outage or another day.
    has_margin = pl.col("second") % SECONDS_PER_HOUR < SECONDS_PER_HOUR - JITTER_SECONDS
    retweets = posts.filter(has_margin, kind="retweet")
    rounds = []
    for index, campaign in enumerate(campaigns if len(retweets) else []):
        for round_index in np.flatnonzero(campaign.round_days == day_index):
            authors = campaign.accounts[rng.random(len(campaign.accounts)) < TURNOUT]
            template = retweets[np.full(len(authors), rng.integers(len(retweets)))]
            jitter = rng.integers(JITTER_SECONDS + 1, size=len(authors))
            table = template.with_columns(author=authors, second=pl.col("second") + jitter)
            if campaign.trace != "reshare":
                name = f"c{index}r{round_index}"
                texts = [_format_text(campaign.trace, name, author) for author in authors]
                table = table.select(
                    "author", "second", "tag", text=pl.Series(texts, dtype=pl.String)
                )
            rounds.append(table)
    if not rounds:
        return posts
    first_number = posts.select(pl.col("number").max()).item() + 1
    planted = pl.concat(rounds, how="diagonal").with_columns(
        number=first_number + pl.int_range(pl.len())
    )
    posts = pl.concat([posts, planted], how="diagonal")
    # X allows one retweet of a post by each account, and none here is of the account's own post.
    reaction = pl.struct("author", "kind", "original_number", "original_second")
    is_valid = pl.col("original_number").is_null() | (
        reaction.is_first_distinct() & (pl.col("author") != pl.col("target"))
    )
    return posts.filter(is_valid).sort("second", "number")


def _format_text(trace: str, round_name: str, author: int) -> str:
    """Return a text that has only `trace` in common with the other authors' in its round."""
    rng = random.Random(round_name if trace == "text" else f"{round_name} {author}")
    sentence = " ".join(rng.choices(VOCABULARY, k=20)).capitalize()
    if trace == "url":
        return f"{sentence} https://example.org/{round_name}"
    if trace == "hashtags":
        return f"{sentence} #ActNow #{round_name}"
    return f"{sentence} {random.Random(int(author)).choice(VOCABULARY)}"
