"""The `day` stage: build a day's tables from the shards that its manifest lists."""

from collections import Counter
from pathlib import Path

import polars as pl

from dayweave.core.errors import UserError
from dayweave.core.io import read_json, read_parquet, write_json, write_parquet
from dayweave.core.kinds import KIND_COLUMNS
from dayweave.core.paths import StagePaths
from dayweave.days.handles import merge_profiles, resolve_handles
from dayweave.days.interactions import find_interactions
from dayweave.days.manifest import DayCounts, Manifest
from dayweave.days.posts import POST_COLUMNS, add_post_keys, merge_duplicates
from dayweave.dumps.summary import list_day_parts

MAX_TIME_DIFFERENCE = pl.duration(minutes=1)  # some tools store no seconds


def assemble_day(
    inputs: StagePaths, outputs: StagePaths, *, shard_directory: Path, timezone: str
) -> None:
    """Write one day's posts, interactions, profiles and counts."""
    manifest: Manifest = read_json(inputs.manifest, Manifest)
    records, profiles = _read_shards(shard_directory, inputs.manifest.stem, manifest)
    if manifest.resolutions_digest:
        resolutions = read_parquet(inputs.manifest.with_suffix(".parquet"))
        records, profiles = resolve_handles(records, profiles, resolutions)
    records = add_post_keys(records)
    posts = merge_duplicates(records)
    interactions = find_interactions(records, posts)

    write_parquet(outputs.posts, posts.select(POST_COLUMNS))
    write_parquet(outputs.interactions, interactions.table.cast({"kind": pl.String}))
    write_parquet(outputs.profiles, merge_profiles(profiles.drop("time")))
    # A later post may show the followers that a cascade has won, which would leak its growth.
    # A mention has no counts, and must not hide the account's first profile that has them.
    time_with_counts = pl.col("time").filter(pl.col("followers").is_not_null()).min()
    first_time = pl.coalesce(time_with_counts, pl.col("time").min()).over("account")
    earliest = profiles.filter(pl.col("time") == first_time)
    write_parquet(outputs.first_profiles, merge_profiles(earliest.drop("time", "handle")))

    kind_counts = _count_values(interactions.table["kind"])
    record_counts = _count_values(records["dump"])
    post_counts = _count_values(posts["dump"])
    hour_counts = _count_values(posts["time"].dt.convert_time_zone(timezone).dt.hour())
    stored_times = posts.select("key", stored_time="time")
    copies = (
        records.filter(~pl.col("is_date_only"))
        .select("key", "dump", "time")
        .join(stored_times, on="key")
    )
    conflicts = copies.filter((pl.col("time") - pl.col("stored_time")).abs() > MAX_TIME_DIFFERENCE)
    conflict_counts = _count_values(conflicts["dump"])
    dumps = list(enumerate(manifest.shards))
    counts = DayCounts(
        posts=len(posts),
        interactions={column: kind_counts[kind] for kind, column in KIND_COLUMNS.items()},
        unresolved=interactions.unresolved_count,
        to_self=interactions.self_loop_count,
        hours=[hour_counts[hour] for hour in range(24)],
        posts_by_dump={key: post_counts[index] for index, key in dumps},
        duplicates_by_dump={key: record_counts[index] - post_counts[index] for index, key in dumps},
        time_conflicts_by_dump={key: conflict_counts[index] for index, key in dumps},
    )
    write_json(outputs.counts, counts)


def _count_values(values: pl.Series) -> Counter[object]:
    return Counter(dict(values.value_counts().iter_rows()))


def _read_shards(
    shard_directory: Path, day: str, manifest: Manifest
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return `day`'s records, with the index of each one's `dump`, and its profiles."""
    records, profile_paths = [], []
    for index, (key, shard) in enumerate(manifest.shards.items()):
        paths = list_day_parts(shard_directory / key, day, "posts")
        table = read_parquet(paths) if paths else pl.DataFrame()
        if len(table) != shard.records:
            raise UserError(f"{shard_directory / key} is incomplete: delete it and run again")
        records.append(table.with_columns(dump=index))
        profile_paths += list_day_parts(shard_directory / key, day, "profiles")
    is_withdrawn = pl.col("post").is_in(manifest.withdrawn).fill_null(False)
    table = pl.concat(records).filter(~is_withdrawn)
    if manifest.redacted:
        has_content = ~pl.col("root").is_in(manifest.redacted).fill_null(False)
        table = table.with_columns(
            pl.when(has_content).then(pl.col("text", "urls")),
            hashtags=pl.when(has_content).then("hashtags").otherwise(pl.lit("")),
        )
    return table, read_parquet(profile_paths)
