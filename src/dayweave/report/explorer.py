"""Write the data of the overview's timeline, map, search and views."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from dayweave.analyses.accounts.drawing import get_group_colour
from dayweave.analyses.camps.paths import CampPaths
from dayweave.analyses.communities.section import read_community_labels
from dayweave.core.io import read_csv
from dayweave.core.paths import PicturePaths, StagePaths
from dayweave.pictures.drawing import PALETTE
from dayweave.presentation import labels
from dayweave.presentation.anonymization import (
    REDACTION,
    describe_missing_names,
    select_public_items,
)
from dayweave.presentation.blocks import ReportData, Section
from dayweave.report import network
from dayweave.report.account_records import build_account_records
from dayweave.report.item_records import build_item_records
from dayweave.report.links import Linker, select_search_label
from dayweave.report.posts import find_top_posts
from dayweave.report.scripts import GRID_SIZE, RECORDS_PER_SHARD, ScriptWriter

MAX_DAY_ITEMS = 6  # of each kind
DAY_METRICS = (
    *("posts", "nodes", "giant_share", "gamma_in", "gamma_out", "mean_path", "diameter"),
    *("diameter_top10", "reciprocity", "hub_share"),
)


def write_explorer_data(
    inputs: StagePaths,
    study: ReportData,
    sections: Sequence[Section],
    item_counts: pl.DataFrame,
    is_simulated: bool,
) -> pl.DataFrame:
    """Write report/data/, and return the `kind` and `label` of everything that has a view."""
    writer = ScriptWriter(study.root)
    interactions = network.write_daily_activity(inputs, study, writer)
    located = network.locate_accounts(study, interactions.pairs)
    writer.write("map", network.build_map(located, interactions.pairs))
    posts = find_top_posts(inputs, study, is_simulated)
    accounts = build_account_records(study, interactions, located, posts.by_account)
    writer.write_shards("accounts", accounts)
    items = build_item_records(inputs, study, item_counts, located).with_columns(
        label=select_search_label()
    )
    writer.write_shards("items", items.drop("item"))
    writer.write(
        "search",
        {
            "accounts": accounts.select(labels="name", numbers="number").to_dict(as_series=False),
            "items": items.select(labels="label", kinds="kind").to_dict(as_series=False),
        },
    )
    entries = pl.concat(
        [accounts.select(kind=pl.lit("account"), label="name"), items.select("kind", "label")]
    )
    days = _describe_days(study, sections, Linker(entries))
    for index, top_posts in posts.by_day.rows():
        days[index]["topPosts"] = top_posts
    for index, kind, ranking in _rank_day_items(items).rows():
        days[index][f"{kind}s"] = ranking
    writer.write("study", _describe_study(study, sections) | {"days": days})
    writer.delete_unwritten()
    return entries


def _has_two_sides(sections: Sequence[Section]) -> bool:
    return any(section.name == "camps" and section.groups for section in sections)


def _describe_study(study: ReportData, sections: Sequence[Section]) -> dict[str, Any]:
    colouring = study.settings.accounts.colour_by
    if colouring == "auto":
        colouring = "camp" if _has_two_sides(sections) else "community"
    return {
        "accountCount": len(study.profiles),
        "gridSize": GRID_SIZE,
        "recordsPerShard": RECORDS_PER_SHARD,
        "colours": [get_group_colour(group) for group in range(len(PALETTE) + 1)],
        "defaultColouring": colouring,
        "communityLabels": read_community_labels(study),
        "metricNames": [labels.capitalize_first(labels.METRIC_NAMES[name]) for name in DAY_METRICS],
        "annotations": [item for section in sections for item in section.day_labels.items()],
        "namingHint": describe_missing_names(study.profiles, study.settings.report),
    }


def _describe_days(
    study: ReportData, sections: Sequence[Section], linker: Linker
) -> list[dict[str, Any]]:
    """Return the metrics, polarisation and remarks of each day of `study`."""
    remarks = collect_day_remarks(sections)
    camp_days = read_csv(CampPaths(study.root).daily)
    polarisation = dict(camp_days.select("day", pl.col("polarisation").cast(float)).rows())
    days = []
    for row in study.metrics.iter_rows(named=True):
        day = row["day"]
        days.append(
            {
                "date": day,
                "posts": row["posts"],
                "polarisation": polarisation.get(day) if _has_two_sides(sections) else None,
                "metricValues": [labels.format_metric(name, row[name]) for name in DAY_METRICS],
                "remarks": [(kind, linker.split(text)) for kind, text in remarks.get(day, [])],
            }
        )
        if study.settings.picture.colour_by == "hashtag":
            days[-1]["groupLabels"] = _read_hashtag_legend(study, day)
    return days


def collect_day_remarks(sections: Sequence[Section]) -> Mapping[str, list[tuple[str, str]]]:
    """Return the kind and the text of all remarks in `sections`, by day."""
    remarks: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for section in sections:
        for day, day_remarks in section.day_remarks.items():
            remarks[day] += day_remarks
    return remarks


def _read_hashtag_legend(study: ReportData, day: str) -> list[str]:
    hashtags = read_csv(PicturePaths(study.root, day).legend).to_series()
    public_hashtags = select_public_items(hashtags, study)
    return [f"#{name if name in public_hashtags else REDACTION}" for name in hashtags]


def _rank_day_items(items: pl.DataFrame) -> pl.DataFrame:
    """Return each `day` and `kind` with its most used `items`."""
    uses = items.select("kind", "label", day="days", count="dailyCounts")
    uses = (
        uses.explode("day", "count").drop_nulls().sort("count", "label", descending=[True, False])
    )
    rankings = uses.group_by("day", "kind").agg(pl.struct("label", "count").head(MAX_DAY_ITEMS))
    return rankings.sort("day", "kind")
