"""The stage that writes the study's tables of hashtags, domains and pairs of hashtags."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack

import polars as pl

from dayweave.analyses.entities.status import EntityStatus
from dayweave.analyses.entities.totals import (
    COUNT_COLUMNS,
    LEADING_COLUMNS,
    PAIR_COLUMNS,
    count_by_day,
    count_leading_items,
    iterate_uses,
    select_leading_items,
    select_strongest_pairs,
    sum_batches,
    sum_pairs,
)
from dayweave.analyses.outputs import write_skipped_results
from dayweave.core.io import (
    encode_csv,
    read_parquet,
    scan_parquet,
    write_atomically,
    write_csv,
    write_json,
    write_parquet,
)
from dayweave.core.paths import StagePaths

SKIP_REASON = "it needs hashtags or expanded links, and the dumps have none"
OUTPUT_NAMES = {"hashtag": "hashtags", "domain": "domains"}  # by kind
MAX_PAIR_ROWS = 1_000_000  # a spreadsheet opens no more


def write_entity_tables(inputs: StagePaths, outputs: StagePaths) -> None:
    """Write the analysis's tables from the days' `entity_uses` and `day_pairs`, and `members`."""
    paths = inputs.entity_uses
    counted_uses = scan_parquet(paths).filter(pl.col("kind").is_in(OUTPUT_NAMES)) if paths else None
    if counted_uses is None or counted_uses.head(1).collect().is_empty():
        headers = {name: _list_daily_columns(kind) for kind, name in OUTPUT_NAMES.items()}
        headers |= {"hashtag_pairs": PAIR_COLUMNS, "leading": LEADING_COLUMNS}
        write_skipped_results(outputs, SKIP_REASON, headers)
        return
    members = read_parquet(inputs.members, ["account", "camp"]).cast({"camp": pl.Int8})
    daily_counts = (count_by_day(uses, members) for uses in iterate_uses(paths))
    totals = sum_batches(_write_daily_tables(outputs, daily_counts), ["kind", "item"])
    leading, leading_days = count_leading_items(
        iterate_uses(paths), select_leading_items(totals), members
    )
    write_csv(outputs.leading, leading)
    write_parquet(outputs.leading_days, leading_days)

    pairs = sum_pairs(inputs.day_pairs)
    write_csv(outputs.hashtag_pairs, select_strongest_pairs(pairs, MAX_PAIR_ROWS))
    leading_hashtags = leading.filter(kind="hashtag")["item"].implode()
    is_leading = pl.all_horizontal(pl.col("source", "target").is_in(leading_hashtags))
    write_parquet(outputs.leading_pairs, pairs.filter(is_leading).sort("source", "target"))
    status = EntityStatus(
        item_counts={kind: len(totals.filter(kind=kind)) for kind in OUTPUT_NAMES},
        link_count=int(totals.filter(kind="domain")["posts"].sum()),
        shortened_link_count=int(totals.filter(kind="shortener")["posts"].sum()),
        pair_count=len(pairs),
    )
    write_json(outputs.status, status)


def _list_daily_columns(kind: str) -> tuple[str, ...]:
    return ("day", kind, "camp", *COUNT_COLUMNS)


def _write_daily_tables(
    outputs: StagePaths, batches: Iterable[pl.DataFrame]
) -> Iterator[pl.DataFrame]:
    """Append each of `batches` to the table of each kind, and yield its counts by kind and item.

    The tables of a long study have millions of rows, so they are never in memory at once.
    """
    with ExitStack() as stack:
        files = {}
        for kind, name in OUTPUT_NAMES.items():
            temporary_path = stack.enter_context(write_atomically(getattr(outputs, name)))
            files[kind] = stack.enter_context(temporary_path.open("wb"))
        for counts in batches:
            for kind, file in files.items():
                table = counts.filter(kind=kind).rename({"item": kind})
                content = encode_csv(table.select(_list_daily_columns(kind)))
                file.write(content.partition(b"\n")[2] if file.tell() else content)
            yield counts.select("kind", "item", "posts", "accounts")
