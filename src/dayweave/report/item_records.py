"""The record that the report holds of each hashtag, term and domain."""

from collections.abc import Iterable, Iterator
from itertools import batched

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from dayweave.core.io import read_parquet
from dayweave.core.paths import StagePaths
from dayweave.presentation.anonymization import drop_private_rows
from dayweave.presentation.blocks import ReportData
from dayweave.text.terms import MIN_TERM_ACCOUNTS

MAX_ITEMS = 30_000  # of each kind, the most used first
MAX_RANKED_USERS = 8
MAX_RANKED_HASHTAGS = 8
MAX_DRAWN_USERS = 3000
BATCH_DAYS = 16
KEYS = ("kind", "item")
COUNT_SCHEMA = pl.Schema({"kind": pl.String, "item": pl.String, "count": pl.Int64})


def count_items(inputs: StagePaths) -> pl.DataFrame:
    """Return the most used items in COUNT_SCHEMA. `count` sums their accounts over the days."""
    items = _sum_counts(COUNT_SCHEMA.to_frame(), map(_count_day_items, inputs.days.values()), KEYS)
    items = items.filter(pl.col("count") >= MIN_TERM_ACCOUNTS).sort(
        -pl.col("count").cast(pl.Int64), *KEYS
    )
    return items.filter(pl.int_range(pl.len()).over("kind") < MAX_ITEMS)


def build_item_records(
    inputs: StagePaths, study: ReportData, items: pl.DataFrame, located: pl.DataFrame
) -> pl.DataFrame:
    """Return a row for each of `items` that has MIN_TERM_ACCOUNTS accounts and no private word.

    `located` is the result of `locate_accounts`. Only the map's nodes are followed across days,
    which bounds the memory.
    """
    days = list(inputs.days.values())
    items = drop_private_rows(items, "item", study).select(KEYS).with_row_index()

    nodes = located.drop_nulls("node").select("account", "node", "label")
    accounts = study.profiles.select("account", "camp")
    accounts = accounts.join(nodes.drop("label"), on="account", how="left")
    daily_tables = []
    day_counts = csr_array((len(items), len(nodes)), dtype=np.int32)  # of each item and node
    for batch in batched(enumerate(days), BATCH_DAYS, strict=False):
        uses = pl.concat(table for day in batch for table in _read_day_uses(*day))
        uses = uses.join(items, on=KEYS).join(accounts, on="account")
        camp_counts = {f"camp{camp}": (pl.col("camp") == camp).sum() for camp in (1, 2)}
        daily_tables.append(uses.group_by("index", "day").agg(count=pl.len(), **camp_counts))
        cells = uses.select("index", "node").drop_nulls().to_numpy().T
        day_counts += csr_array((np.ones(cells.shape[1], np.int32), cells), day_counts.shape)
    if not days:
        no_days = pl.lit([], pl.List(pl.Int32))
        return items.drop("index").with_columns(days=no_days, dailyCounts=no_days)

    series = pl.concat(daily_tables).sort("index", "day").group_by("index")
    records = items.join(
        series.agg(pl.sum("count", "camp1", "camp2"), days="day", dailyCounts="count"), on="index"
    )
    records = records.join(_list_users(day_counts, nodes["label"]), on="index", how="left")
    min_account_count = pl.max_horizontal("nodeCount", pl.col("dailyCounts").list.max())
    records = records.filter(min_account_count >= MIN_TERM_ACCOUNTS)
    records = records.join(_list_paired_hashtags(days, records), on=KEYS, how="left")
    return records.sort("index").drop("index")


def _list_users(day_counts: csr_array, labels: pl.Series) -> pl.DataFrame:
    """Return the most frequent nodes in each row `index` of `day_counts`. `labels` are by node."""
    cells = day_counts.tocoo()
    order = np.lexsort((cells.col, -cells.data, cells.row))
    users = pl.DataFrame(
        {"index": cells.row[order], "node": cells.col[order], "count": cells.data[order]}
    )
    users = users.with_columns(pl.col("index").cast(pl.UInt32), label=labels.gather(users["node"]))
    return users.group_by("index").agg(
        users=pl.struct("label", "count").head(MAX_RANKED_USERS),
        nodes=pl.col("node").head(MAX_DRAWN_USERS),
        nodeCount=pl.len(),
    )


def _sum_counts(
    totals: pl.DataFrame | None, tables: Iterable[pl.DataFrame], keys: tuple[str, ...]
) -> pl.DataFrame:
    """Add the `count` of `tables` to `totals` by `keys`, a batch of tables at a time."""
    summed = [] if totals is None else [totals]
    for batch in batched(tables, BATCH_DAYS, strict=False):
        merged = pl.concat([*summed, *batch], how="vertical_relaxed")
        summed = [merged.group_by(keys).agg(pl.sum("count"))]
    return summed[0]


def _read_entity_uses(files: StagePaths) -> pl.DataFrame:
    uses = read_parquet(files.entity_uses, [*KEYS, "account"])
    return uses.filter(pl.col("kind").is_in(["hashtag", "domain"]))


def _count_day_items(files: StagePaths) -> pl.DataFrame:
    terms = read_parquet(files.term_counts, ["term", "accounts", "is_handle"])
    terms = terms.filter(~pl.col("is_handle"))
    terms = terms.select(kind=pl.lit("term"), item="term", count="accounts")
    entities = _read_entity_uses(files).group_by(KEYS).len("count")
    return pl.concat(table.cast(COUNT_SCHEMA) for table in (terms, entities))


def _read_day_uses(day_index: int, files: StagePaths) -> Iterator[pl.DataFrame]:
    terms = read_parquet(files.terms, ["term", "account"])
    terms = terms.select(kind=pl.lit("term"), item="term", account="account")
    for table in (terms, _read_entity_uses(files)):
        yield table.with_columns(day=pl.lit(day_index, pl.Int32))


def _list_paired_hashtags(days: list[StagePaths], records: pl.DataFrame) -> pl.DataFrame:
    """Return, for each hashtag in `records`, those among them that it shares most posts with."""
    keys = "source", "target"
    has_record = pl.col(keys).is_in(records.filter(kind="hashtag")["item"].implode())
    tables = (
        read_parquet(files.day_pairs)
        .filter(pl.all_horizontal(has_record))
        .select(*keys, count="posts")
        for files in days
    )
    pairs = _sum_counts(None, tables, keys)
    pairs = pl.concat([pairs, pairs.select(source="target", target="source", count="count")])
    hashtags = pl.struct(label="#" + pl.col("target"), count="count").head(MAX_RANKED_HASHTAGS)
    pairs = (
        pairs.sort(-pl.col("count").cast(pl.Int64), "target")
        .group_by(item="source")
        .agg(hashtags=hashtags)
    )
    return pairs.with_columns(kind=pl.lit("hashtag"))
