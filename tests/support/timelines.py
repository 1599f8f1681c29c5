"""Days of interactions with planted groups."""

import datetime

import numpy as np
import polars as pl

from dayweave.graphs.pooled import Timeline


def draw_pairs(rng, groups, count, mixing, popularity=None):
    """Draw `count` pairs of the accounts whose `groups` are not -1, without self-loops.

    With probability `mixing` a target ignores the groups. `popularity` weighs the targets.
    """
    popularity = np.ones(len(groups)) if popularity is None else popularity
    accounts = np.flatnonzero(groups >= 0)
    sources = rng.choice(accounts, count)
    pools = np.where(rng.random(count) < mixing, -1, groups[sources])
    targets = np.empty(count, int)
    for pool in np.unique(pools):
        members = accounts if pool < 0 else np.flatnonzero(groups == pool)
        weights = popularity[members] / popularity[members].sum()
        targets[pools == pool] = rng.choice(members, (pools == pool).sum(), p=weights)
    return np.column_stack([sources, targets])[sources != targets]


def tabulate_pairs(pairs):
    table = pl.DataFrame(pairs, ["source", "target"], orient="row")
    return table.group_by("source", "target", maintain_order=True).agg(count=pl.len(), retweets=1)


def build_timeline(account_count, pairs_by_day):
    accounts = pl.Series("account", np.arange(account_count)).cast(pl.String)
    return Timeline(accounts, [tabulate_pairs(pairs) for pairs in pairs_by_day], [])


def format_day(day_index):
    return str(datetime.date(2020, 1, 1) + datetime.timedelta(day_index))


def encode_retweets(pairs_by_day, first_index=0):
    """Return a table of retweets as CSV. Account 7 has the id 1007."""
    rows = [
        f"{1000 + source},{1000 + target},{format_day(index)},retweet\n"
        for index, pairs in enumerate(pairs_by_day, first_index)
        for source, target in pairs
    ]
    return "source,target,time,kind\n" + "".join(rows)
