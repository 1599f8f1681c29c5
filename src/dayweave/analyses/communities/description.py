"""The table that gives each community a label and a camp."""

import polars as pl

LABEL_LENGTH = 3  # hashtags and terms
MIN_CAMP_FRACTION = 2 / 3  # of a community's accounts, for it to belong to a camp


def describe_communities(
    lifetimes: pl.DataFrame, labels: pl.DataFrame, camps: pl.DataFrame, distinctive: pl.DataFrame
) -> pl.DataFrame:
    """Return `lifetimes` with the columns `camp` and `label`.

    `labels` has each `account` and its `community`, and `camps` its `camp`. `distinctive` has the
    `community`, `kind`, `item` and `score` of distinctive items.
    """
    camp_sizes = (
        labels.join(camps, on="account")
        .group_by(pl.col("community").cast(pl.Int64), "camp")
        .len("camp_accounts")
        .join(lifetimes, on="community")
    )
    majorities = camp_sizes.filter(
        pl.col("camp_accounts") >= MIN_CAMP_FRACTION * pl.col("accounts")
    )
    item = pl.col("item")
    names = (
        distinctive.filter(pl.col("kind") != "domain")
        .sort("score", "kind", "item", descending=[True, False, False])
        .unique(["community", "item"], keep="first", maintain_order=True)
        .with_columns(pl.when(kind="hashtag").then("#" + item).otherwise(item).alias("item"))
        .group_by(pl.col("community").cast(pl.Int64))
        .agg(label=item.head(LABEL_LENGTH).str.join(" "))
    )
    for table in (majorities.select("community", "camp"), names):
        lifetimes = lifetimes.join(table, on="community", how="left", maintain_order="left")
    return lifetimes
