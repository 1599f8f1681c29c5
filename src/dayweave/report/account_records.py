"""The record that the report holds of each account that may be named."""

import polars as pl

from dayweave.presentation.blocks import ReportData
from dayweave.report.network import GROUP_COLUMNS, Network

MAX_RANKED_PARTNERS = 8  # in each direction
MAX_DRAWN_PARTNERS = 500


def build_account_records(
    study: ReportData, network: Network, located: pl.DataFrame, posts: pl.DataFrame
) -> pl.DataFrame:
    """Return a row for each active account that may be named, the most addressed first.

    `located` is the result of `locate_accounts`, and `posts` has each `number`'s `topPosts`.
    """
    is_active = pl.col("first_day").is_not_null() | pl.col("x").is_not_null()
    records = study.profiles.filter(is_active, pl.col("name").is_not_null()).select(
        *("name", "number", "followers", *GROUP_COLUMNS),
        pl.col("posts", "sent", "received").fill_null(0),
    )
    activity = network.named_activity.group_by(pl.col("number").cast(pl.Int64)).agg(
        days="day", dailySent="sent", dailyReceived="received"
    )
    pairs = network.pairs.cast(pl.Int64)
    for details in (
        located.select("number", "node", "x", "y"),
        activity,
        posts,
        _list_partners(study, pairs, records, located, "source", "target"),
        _list_partners(study, pairs, records, located, "target", "source"),
    ):
        records = records.join(details, on="number", how="left")
    return records.sort(-pl.col("received"), "number")


def _list_partners(
    study: ReportData,
    pairs: pl.DataFrame,
    records: pl.DataFrame,
    located: pl.DataFrame,
    own_column: str,
    partner_column: str,
) -> pl.DataFrame:
    """Return, by `number` in `records`, the main partners in `partner_column` and their nodes."""
    pairs = pairs.filter(pl.col(own_column).is_in(records["number"].implode()))
    partners = study.profiles.select("number", "label").join(
        located.select("number", "node"), on="number", how="left"
    )
    pairs = pairs.join(partners, left_on=partner_column, right_on="number")
    pairs = pairs.sort(own_column, -pl.col("count"), partner_column)
    return pairs.group_by(number=own_column).agg(
        pl.struct("label", "count").head(MAX_RANKED_PARTNERS).alias(f"{partner_column}s"),
        pl.col("node").drop_nulls().head(MAX_DRAWN_PARTNERS).alias(f"{partner_column}Nodes"),
    )
