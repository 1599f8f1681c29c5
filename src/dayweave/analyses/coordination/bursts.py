"""The test for a single burst of one text or URL, which no pair's count could show.

An episode is a run of actions on one object without a gap longer than the horizon. Independent
accounts also copy a quotation or a headline within hours, but each does so once, and at its own
time. An episode is a burst if most of its accounts act at once, or if most repeat the object.
"""

import numpy as np
import polars as pl
from scipy.special import bdtrc

from dayweave.analyses.coordination.actions import Actions, count_neighbours
from dayweave.analyses.coordination.null_model import (
    MAX_EXCLUSIVE_PROBABILITY,
    build_null_model,
    get_horizon,
)
from dayweave.analyses.coordination.pair_statistics import number_occasions, tabulate_pairs

MIN_ACCOUNTS = 5
MIN_FRACTION = 0.5  # of an episode's accounts
MIN_REPEAT_PROBABILITY = 0.1
MAX_FOLLOWING_ACTIONS = 20  # that an action is paired with, which keeps a large burst linear


def find_burst_pairs(
    actions: Actions, account_count: int, window: int, alpha: float
) -> pl.DataFrame:
    """Return the co-acting pairs of the significant bursts in `actions`.

    The columns are those of `find_recurrent_pairs`, with the p-values of the pair's burst, and a
    number for the `burst`. A pair has a row for each of its bursts.
    """
    table = pl.DataFrame(actions._asdict())
    has_gap = pl.col("second").diff() > get_horizon(window, is_reshare=False)
    is_first = (has_gap | (pl.col("object").diff() != 0)).fill_null(True)
    episodes = table.select(is_first.cum_sum()).to_series().to_numpy()
    table = table.with_columns(
        burst=episodes, neighbours=count_neighbours(*actions[:3], window, account_count)
    )
    is_long = (np.bincount(episodes) >= MIN_ACCOUNTS)[episodes]
    bursts = _test_episodes(table.filter(is_long), window).filter(pl.col("p_adjusted") <= alpha)
    is_in_burst = table["burst"].is_in(bursts["burst"].implode())
    pairs = _list_pairs(table.filter(is_in_burst), window)

    burst_actions = actions.select(is_in_burst.to_numpy())
    model, _ = build_null_model(burst_actions, account_count, window, False, min_action_count=1)
    endpoints = pairs.select("source", "target").unique(maintain_order=True).to_numpy()
    statistics = tabulate_pairs(model, number_occasions(model), endpoints).drop("p_value")
    return pairs.join(statistics, on=["source", "target"], maintain_order="left").join(
        bursts, on="burst", maintain_order="left"
    )


def _test_episodes(table: pl.DataFrame, window: int) -> pl.DataFrame:
    """Return `burst`, `p_value` and `p_adjusted` of each episode with MIN_ACCOUNTS or more."""
    peak_second = pl.col("second").get(pl.col("neighbours").arg_max()).over("burst")
    participants = (
        table.with_columns(is_at_peak=(pl.col("second") - peak_second).abs() <= window)
        .group_by("burst", "account")
        .agg(pl.col("is_at_peak").any(), is_repeating=pl.len() > 1)
    )
    episodes = participants.group_by("burst").agg(
        size=pl.len().cast(pl.Int64),
        at_peak=pl.col("is_at_peak").sum().cast(pl.Int64),
        repeating=pl.col("is_repeating").sum().cast(pl.Int64),
    )
    episodes = episodes.filter(pl.col("size") >= MIN_ACCOUNTS).sort("burst")
    sizes, peak_counts, repeat_counts = episodes.drop("burst").to_numpy().T
    # The rate in the other episodes, with 10 pseudo-observations at the lower bound.
    other_repeat_counts = repeat_counts.sum() - repeat_counts + 10 * MIN_REPEAT_PROBABILITY
    repeat_probabilities = other_repeat_counts / (sizes.sum() - sizes + 10)
    repeat_probabilities = repeat_probabilities.clip(MIN_REPEAT_PROBABILITY, 1)
    # Any of the accounts could have defined the peak, and the others then fall in its window.
    peak_p_values = sizes * bdtrc(peak_counts - 2, sizes - 1, MAX_EXCLUSIVE_PROBABILITY)
    repeat_p_values = bdtrc(repeat_counts - 1, sizes, repeat_probabilities)
    p_values = np.minimum(
        np.where(peak_counts >= MIN_FRACTION * sizes, peak_p_values, 1),
        np.where(repeat_counts >= MIN_FRACTION * sizes, repeat_p_values, 1),
    )
    return episodes.select(
        "burst", p_value=pl.Series(p_values), p_adjusted=pl.Series(2 * len(episodes) * p_values)
    )


def _list_pairs(table: pl.DataFrame, window: int) -> pl.DataFrame:
    """Return the distinct `burst`, `source` and `target` of the co-actions in `table`."""
    account = pl.col("account")
    tables = []
    for offset in range(1, MAX_FOLLOWING_ACTIONS + 1):
        is_coaction = (pl.col("burst").diff(offset) == 0) & (account.diff(offset) != 0)
        is_coaction &= pl.col("second").diff(offset) <= window
        pairs = table.select(
            "burst",
            source=pl.min_horizontal(account, account.shift(offset)),
            target=pl.max_horizontal(account, account.shift(offset)),
            is_coaction=is_coaction,
        )
        tables.append(pairs.filter("is_coaction").drop("is_coaction"))
    return pl.concat(tables).unique().sort("burst", "source", "target")
