"""Stages of the `communities` analysis across days."""

import numpy as np
import polars as pl

from dayweave.analyses.communities import activity
from dayweave.analyses.communities.description import describe_communities
from dayweave.analyses.communities.detection import fit_communities
from dayweave.analyses.communities.life_cycles import count_traffic, find_life_cycles
from dayweave.analyses.communities.status import DetectionStatus
from dayweave.analyses.entities.distinctive import find_distinctive
from dayweave.analyses.leaders import rank_leaders
from dayweave.core.io import read_csv, read_json, read_parquet, write_csv, write_json, write_parquet
from dayweave.core.paths import StagePaths
from dayweave.core.types import IntArray
from dayweave.graphs.pooled import (
    NO_NETWORK_REASON,
    PAIR_SCHEMA,
    look_up_labels,
    read_account_profiles,
    read_profiles,
    read_study_timeline,
    tabulate_labels,
)
from dayweave.graphs.pooled_arcs import pool_arcs, propagate_labels
from dayweave.graphs.settings import GraphSettings

HASHTAG_SCHEMA = pl.Schema({"account": pl.String, "hashtag": pl.String})
DAILY_COLUMNS = (
    "day", "communities", "modularity", "within_share", "polarisation", "polarisation_low",
    "polarisation_high", "modularity_null",
)  # fmt: skip


def fit_pooled_communities(
    inputs: StagePaths, outputs: StagePaths, *, graph: GraphSettings, seed: int
) -> None:
    """Find the communities of the pooled days."""
    timeline = read_study_timeline(inputs, graph)
    labels: IntArray = np.zeros(0, np.int32)
    status = DetectionStatus(NO_NETWORK_REASON)
    if len(timeline.accounts):
        labels, comparison = fit_communities(timeline, seed)
        status = DetectionStatus(None, round(comparison.observed, 5), round(comparison.expected, 5))
        if not comparison.is_significant:
            status.skip_reason = (
                f"the pooled graph's modularity ({comparison.observed:.2f}) is not clearly above "
                f"that of random graphs with the same degrees ({comparison.expected:.2f})"
            )
        elif not labels.any():
            status.skip_reason = "no group of accounts is both large enough and lasting"
    write_parquet(outputs.pooled_labels, tabulate_labels(timeline.accounts, labels, "community"))
    write_json(outputs.detection_status, status)


def track_communities(inputs: StagePaths, outputs: StagePaths, *, graph: GraphSettings) -> None:
    """Extend the communities to later accounts. Write their changes and their daily activity."""
    days = list(inputs.days)
    timeline = read_study_timeline(inputs, graph)
    pooled_labels = read_parquet(inputs.pooled_labels)
    labels = look_up_labels(timeline.accounts, pooled_labels, "community")
    pooled = pool_arcs(timeline)
    is_new = ~timeline.accounts.is_in(pooled_labels["account"].implode()).to_numpy()
    if is_new.any():
        labels[is_new] = propagate_labels(pooled.build_matrix(), labels)[is_new]
    write_parquet(outputs.labels, tabulate_labels(timeline.accounts, labels, "community"))
    profiles = read_account_profiles(inputs, timeline.accounts)
    write_csv(outputs.leaders, rank_leaders(pooled, labels, profiles, "community"))
    del pooled

    life_cycles = find_life_cycles(count_traffic(timeline, labels))
    write_csv(outputs.changes, activity.tabulate_changes(days, life_cycles))
    write_parquet(outputs.lifetimes, activity.tabulate_lifetimes(days, labels, life_cycles))
    empty_tables = PAIR_SCHEMA.to_frame(), timeline.accounts, labels, HASHTAG_SCHEMA.to_frame()
    day_tables = [activity.tabulate_day("", *empty_tables)]  # gives the columns if no day does
    for index, (day, files) in enumerate(inputs.days.items()):
        day_labels = life_cycles.numbers[index][labels]
        hashtags = read_parquet(files.nodes, HASHTAG_SCHEMA.names())
        day_tables.append(
            activity.tabulate_day(
                day, timeline.days[index], timeline.accounts, day_labels, hashtags
            )
        )
    tables = activity.DayActivity(*map(pl.concat, zip(*day_tables, strict=True)))
    write_parquet(outputs.daily_members, tables.members)
    write_csv(outputs.tracks, tables.tracks)
    write_csv(outputs.traffic, tables.traffic)
    write_parquet(outputs.daily_counts, tables.counts)


def write_daily_series(inputs: StagePaths, outputs: StagePaths) -> None:
    """Join each day's community counts, modularity and polarisation."""
    modularity = pl.DataFrame(
        [{"day": day} | read_json(files.day_modularity) for day, files in inputs.days.items()],
        {"day": pl.String, "modularity": pl.Float64, "modularity_null": pl.Float64},
    )
    polarisation = read_csv(inputs.polarisation).with_columns(pl.exclude("day").cast(float))
    table = read_parquet(inputs.daily_counts).join(modularity, on="day")
    table = table.join(polarisation, on="day")
    write_csv(outputs.daily, table.select(DAILY_COLUMNS).sort("day"))


def describe_groups(inputs: StagePaths, outputs: StagePaths) -> None:
    """Write the distinctive items of the camps and the communities, and the latter's labels."""
    groupings = {"camp": read_parquet(inputs.camps), "community": read_parquet(inputs.labels)}
    members = {
        name: table.select("account", group=name).filter(pl.col("group") > 0)
        for name, table in groupings.items()
    }
    items = find_distinctive(inputs, members, read_profiles(inputs)["handle"])
    camp_items, community_items = (
        items.filter(grouping=name).drop("grouping").rename({"group": name}) for name in groupings
    )
    write_csv(outputs.camp_distinctive, camp_items)
    write_csv(outputs.distinctive, community_items)
    lifetimes = read_parquet(inputs.lifetimes)
    write_csv(
        outputs.overview,
        describe_communities(lifetimes, groupings["community"], groupings["camp"], community_items),
    )
