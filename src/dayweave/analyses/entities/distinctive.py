"""Find the hashtags, terms and domains that set a group of accounts apart from the others."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import xlogy

from dayweave.analyses.entities.usage import Usage, read_usage
from dayweave.core.paths import StagePaths
from dayweave.core.types import FloatArray
from dayweave.text.terms import MIN_TERM_ACCOUNTS

ITEM_KINDS = ("hashtag", "term", "domain")
MIN_SCORE = 3.0  # about the standard deviations from an equal rate
MIN_HASHTAG_FRACTION = 0.8  # of a term's accounts, for the term to be only that hashtag
RESULT_SCHEMA = pl.Schema(
    dict.fromkeys(("grouping", "group", "kind", "item"), pl.String)
    | {"accounts": pl.Int64, "score": pl.Float64}
)
REFERENCE = (
    "Dunning, T. (1993). Accurate methods for the statistics of surprise and coincidence. "
    "Computational Linguistics 19(1), 61-74."
)


def find_distinctive(
    days: StagePaths,
    groupings: Mapping[str, pl.DataFrame],
    handles: pl.Series,
    max_item_count: int = 20,
) -> pl.DataFrame:
    """Return the items that each group uses more than the other groups of its grouping.

    An account counts once for an item, however often it posts it, and a day's retweets of one post
    count as one account together. `score` is the square root of Dunning's log-likelihood ratio for
    the group against the rest. It is computed for the item's rate among all uses of its kind, and
    for its rate among accounts, and the lower one counts: the first alone would give a terse group
    every common word, and the second a verbose group every rare one.

    Parameters
    ----------
    days
        The inputs of a rule that declares, for the same days::

            **expand_days(ALL_DAYS, terms=TERMS.terms, entity_uses=ENTITY_USES)

        where `ENTITY_USES` is `get_patterns(EntityPaths).entity_uses`. Its target requires `terms`.
        Past `usage.MAX_ROW_COUNT` rows of one kind, evenly spread days are read.
    groupings
        By name, a table of `account` and `group`, with one row for an account. All `group` columns
        must have a common supertype. Accounts without a group are ignored.
    handles
        The study's handles, in any case. No hashtag or term equals one of them, or an account.
    max_item_count
        The maximum number of rows for a group and kind.

    Returns
    -------
    polars.DataFrame
        `grouping, group, kind, item, accounts, score`, by grouping, group and ITEM_KINDS, and then
        by descending score. `accounts`, the group's accounts that used the item, is at least
        MIN_TERM_ACCOUNTS. Among m such items, chance gives scores up to sqrt(2 ln m), so `score`
        is at least that and MIN_SCORE, and a group may have no row. A word that a group uses only
        as a hashtag is not repeated as a term, so a label should draw on both kinds.
    """
    tables = [
        table.drop_nulls("group").select("account", "group", grouping=pl.lit(name))
        for name, table in groupings.items()
    ]
    members = pl.concat(tables, how="vertical_relaxed")
    accounts = members["account"].unique().sort()
    members = members.with_columns(row=pl.col("account").cast(pl.Enum(accounts)).to_physical())
    names = pl.concat([handles.cast(pl.String), accounts]).drop_nulls().str.to_lowercase()
    schema = pl.Schema(RESULT_SCHEMA | {"group": members.schema["group"]})
    results = [pl.DataFrame(schema=schema)]
    for kind in ITEM_KINDS if len(accounts) else ():
        # A handle on Bluesky is a domain, but a link to that domain is not a mention.
        usage = read_usage(days, kind, accounts, names.clear() if kind == "domain" else names)
        for table in members.partition_by("grouping") if usage.weights.nnz else ():
            labels = {"grouping": pl.lit(table["grouping"][0]), "kind": pl.lit(kind)}
            results.append(_score_items(usage, table).with_columns(**labels).select(*schema))
    kind_order = pl.col("kind").cast(pl.Enum(ITEM_KINDS))
    table = pl.concat(results)
    hashtag_accounts = (
        pl.when(kind="hashtag").then("accounts").max().over("grouping", "group", "item")
    )
    is_hashtag = (hashtag_accounts >= MIN_HASHTAG_FRACTION * pl.col("accounts")).fill_null(False)
    return (
        table.filter((pl.col("kind") != "term") | ~is_hashtag)
        .sort("grouping", "group", kind_order, -pl.col("score"), "item")
        .filter(pl.int_range(pl.len()).over("grouping", "group", "kind") < max_item_count)
    )


def _score_items(usage: Usage, members: pl.DataFrame) -> pl.DataFrame:
    """Return `group, item, accounts, score` for `members`, which has a `group` for each `row`."""
    groups = members["group"].unique().sort()
    coordinates = groups.search_sorted(members["group"]).to_numpy(), members["row"].to_numpy()
    shape = len(groups), usage.weights.shape[0]
    membership = csr_array((np.ones(len(members)), coordinates), shape)
    weights = (membership @ usage.weights).sorted_indices()
    is_used = usage.weights.astype(bool)
    account_counts = (membership @ is_used).sorted_indices().tocoo()
    is_common = account_counts.data >= MIN_TERM_ACCOUNTS
    group_indices, item_indices = account_counts.row[is_common], account_counts.col[is_common]

    counts = weights.data[is_common]
    item_totals = weights.sum(axis=0)[item_indices]
    use_totals = weights.sum(axis=1)
    account_totals = membership @ usage.weights.max(axis=1).toarray()
    scores = np.minimum(
        *(
            compute_signed_root(counts, item_totals, totals[group_indices], totals.sum())
            for totals in (use_totals, account_totals)
        )
    )
    item_counts = np.bincount(group_indices)[group_indices]
    return pl.DataFrame(
        {
            "group": groups.gather(group_indices),
            "item": usage.items.gather(item_indices),
            "accounts": account_counts.data[is_common].astype(np.int64),
            "score": scores.round(2),
        }
    ).filter(scores >= np.maximum(MIN_SCORE, np.sqrt(2 * np.log(item_counts))))


def compute_signed_root(
    counts: FloatArray, item_totals: FloatArray, group_totals: FloatArray, total: float
) -> FloatArray:
    """Return the root of the log-likelihood ratio of 2x2 tables, negative for `counts` too low.

    A table has one of `counts` in its first cell, the margins `item_totals` and `group_totals`, and
    the sum `total`.
    """
    other_groups, other_items = total - group_totals, total - item_totals
    cells = [
        counts,
        item_totals - counts,
        group_totals - counts,
        other_groups - item_totals + counts,
    ]
    margins = [item_totals, other_items, group_totals, other_groups]
    cell_sum, margin_sum = (
        xlogy(values, values).sum(axis=0) for values in np.maximum([cells, margins], 0)
    )
    statistic = 2 * (cell_sum - margin_sum + xlogy(total, total))
    return np.sign(counts * total - item_totals * group_totals) * np.sqrt(statistic.clip(0))
