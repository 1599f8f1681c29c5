"""The report's section on hashtags and domains."""

from typing import Any

import altair as alt
import polars as pl

from dayweave.analyses.entities.cooccurrence import (
    EDGES_PER_NODE,
    draw_cooccurrence,
    select_edges,
)
from dayweave.analyses.entities.paths import EntityPaths
from dayweave.analyses.entities.status import EntityStatus
from dayweave.analyses.entities.totals import COUNT_COLUMNS
from dayweave.core.io import read_csv, read_json, read_parquet
from dayweave.presentation.anonymization import drop_private_rows
from dayweave.presentation.blocks import DayLink, Figure, Picture, ReportData, Section, Table
from dayweave.presentation.charts import GREY, SERIES_COLOURS, build_day_axis, build_day_tooltip
from dayweave.presentation.formatting import format_count, format_list
from dayweave.text.terms import MIN_TERM_ACCOUNTS

PREFIXES = {"hashtag": "#", "domain": ""}  # by kind
MAX_ITEMS = 12
MAX_SUMMARY_ITEMS = 5
CAMPS = (1, 2)
MIN_CAMP_FRACTION = 0.8  # of a hashtag's accounts in camps, for it to have one camp's colour


def build_section(study: ReportData) -> Section:
    """Build the section from the result files of `study`."""
    files = EntityPaths(study.root)
    status: EntityStatus = read_json(files.status, EntityStatus)
    section = Section("entities", "Hashtags and links", skipped=status.skip_reason)
    if section.skipped:
        return section
    leading = read_csv(files.leading).with_columns(pl.col("camp", *COUNT_COLUMNS).cast(pl.Int64))
    days = read_parquet(files.leading_days).group_by("kind", "item", "day").agg(pl.sum("accounts"))
    items = drop_private_rows(_summarize_items(leading, days), "item", study)
    has_camps = leading["camp"].is_not_null().any()
    tables = []
    for kind in PREFIXES:
        selected = items.filter(kind=kind).head(MAX_ITEMS)
        if len(selected):
            section.blocks.append(_build_time_figure(selected, days))
            tables.append(_build_item_table(selected, has_camps))
    # Otherwise the camp with more accounts or more hashtags would fill the picture.
    ranks = (pl.col(name).rank("max", descending=True) for name in ("accounts", "camp_1", "camp_2"))
    hashtags = items.filter(kind="hashtag").sort(pl.min_horizontal(ranks), maintain_order=True)
    edges = select_edges(hashtags, read_parquet(files.leading_pairs))
    if len(edges):
        section.blocks.append(_build_pair_picture(hashtags, edges, has_camps))
    section.blocks += tables
    section.intro = _format_intro(status)
    for kind in PREFIXES:
        if labels := items.filter(kind=kind)["label"].head(MAX_SUMMARY_ITEMS).to_list():
            section.findings.append([f"The leading {kind}s: {format_list(labels)}."])
    section.methods = [
        "A hashtag or domain was counted once for each post, and a retweet had those of its "
        "original. Links were reduced to their host, without www and mobile prefixes. Links to the "
        "platform itself and through general shorteners were left out."
    ]
    return section


def _summarize_items(leading: pl.DataFrame, days: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each item of `leading`, in order, with its totals and its `peak_day`."""
    accounts = pl.col("accounts")
    by_camp = {f"camp_{camp}": accounts.filter(pl.col("camp") == camp).sum() for camp in CAMPS}
    items = leading.group_by("kind", "item", maintain_order=True).agg(
        pl.sum(*COUNT_COLUMNS), **by_camp
    )
    peaks = days.group_by("kind", "item").agg(
        account_days=accounts.sum(), peak_day=pl.col("day").filter(accounts == accounts.max()).min()
    )
    items = items.join(peaks, on=["kind", "item"], maintain_order="left")
    return items.with_columns(label=pl.col("kind").replace(PREFIXES) + pl.col("item"))


def _format_intro(status: EntityStatus) -> str:
    intro = (
        f"The posts have {format_count(status.item_counts['hashtag'], 'hashtag')}, and "
        f"{format_count(status.link_count, 'link')} to "
        f"{format_count(status.item_counts['domain'], 'domain')}."
    )
    if status.shortened_link_count:
        intro += (
            f" Left out: {format_count(status.shortened_link_count, 'shortened link')}, whose "
            "destination is unknown."
        )
    return f"{intro} Those shown were used by at least {MIN_TERM_ACCOUNTS} accounts."


def _build_time_figure(items: pl.DataFrame, days: pl.DataFrame) -> Figure:
    """Plot the accounts that used each of `items`, all of one kind, on each of `days`."""
    kind = items["kind"][0]
    table = items.select("kind", "item", "label").join(days, on=["kind", "item"])
    table = table.select("day", "label", "accounts").sort("day", "label").rename({"label": kind})
    chart = (
        alt.Chart()
        .transform_joinaggregate(peak="max(accounts)", groupby=[kind])
        .transform_calculate(fraction="datum.accounts / datum.peak")
        .mark_circle(opacity=0.5, color=SERIES_COLOURS[0])
        .encode(
            build_day_axis(),
            alt.Y(
                f"{kind}:N",
                title=None,
                sort=items["label"].to_list(),
                axis=alt.Axis(labelLimit=130, labelOverlap=False),
            ),
            alt.Size("fraction:Q", scale=alt.Scale(domain=[0, 1], range=[0, 170]), legend=None),
            tooltip=[build_day_tooltip(), f"{kind}:N", "accounts:Q"],
        )
    )
    caption = f"A disc's area shows the day's accounts, relative to the {kind}'s peak."
    return Figure(f"entities_{kind}s", f"Leading {kind}s by day", chart, table, caption)


def _build_item_table(items: pl.DataFrame, has_camps: bool) -> Table:
    """Tabulate `items`, all of one kind, with their accounts in each camp if `has_camps`."""
    kind = items["kind"][0]
    camps = CAMPS if has_camps else ()
    header = [kind.capitalize(), "Accounts", *(f"In camp {camp}" for camp in camps)]
    rows: list[list[Any]] = [
        [
            *(row["label"], row["accounts"], *(row[f"camp_{camp}"] for camp in camps)),
            *(row["posts"], f"{row['retweets'] / row['posts']:.0%}", DayLink(row["peak_day"])),
        ]
        for row in items.iter_rows(named=True)
    ]
    caption = f"An account counts once. entities/{kind}s.csv has every {kind} by day and camp."
    return Table(f"Leading {kind}s", [*header, "Posts", "Retweets", "Peak"], rows, caption)


def _build_pair_picture(hashtags: pl.DataFrame, edges: pl.DataFrame, has_camps: bool) -> Picture:
    """Draw `edges` between `hashtags`, which have their camp's colour if `has_camps`."""
    fraction = (pl.col("camp_1") / (pl.col("camp_1") + pl.col("camp_2"))).fill_nan(None)
    colour = (
        pl.when(fraction >= MIN_CAMP_FRACTION)
        .then(pl.lit(SERIES_COLOURS[0]))
        .when(1 - fraction >= MIN_CAMP_FRACTION)
        .then(pl.lit(SERIES_COLOURS[1]))
        .otherwise(pl.lit(GREY))
    )
    caption = (
        f"Each leading hashtag is joined to the {EDGES_PER_NODE} that it shares most posts with, "
        "relative to their use. Larger discs have more accounts."
    )
    if has_camps:
        caption += (
            f" Blue or orange: at least {MIN_CAMP_FRACTION:.0%} of its accounts in camps are in "
            "camp 1 or in camp 2."
        )
    png = draw_cooccurrence(hashtags.with_columns(colour=colour), edges)
    return Picture("entities_pairs", "Hashtags used together", png, caption)
