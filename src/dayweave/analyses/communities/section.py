"""The report's section on communities."""

from typing import Any

import polars as pl

from dayweave.analyses.communities.paths import CommunityPaths
from dayweave.analyses.communities.status import DetectionStatus
from dayweave.analyses.entities.distinctive import REFERENCE as DISTINCTIVE_REFERENCE
from dayweave.core.io import read_csv, read_json
from dayweave.pictures.drawing import PALETTE
from dayweave.presentation import charts
from dayweave.presentation.anonymization import get_display_names, select_public_items
from dayweave.presentation.blocks import DayLink, Figure, GroupSummary, ReportData, Section, Table
from dayweave.presentation.formatting import format_count, format_list, format_term

MAX_PLOTTED_COMMUNITIES = 9
MAX_DISPLAYED_COMMUNITIES = 15
MAX_DISPLAYED_CHANGES = 15
MAX_DISPLAYED_LEADERS = 3
MAX_SUMMARY_COMMUNITIES = 3
CHANGE_VERBS = {"birth": "was born", "end": "ended", "split": "split from", "merge": "merged into"}
METHODS = (
    "Communities maximise the modularity of the pooled graph (Blondel et al. 2008), and were "
    "tested against degree-preserving rewirings. Births, ends, splits and merges are changes in "
    "their daily traffic that last about a week or more. Their labels are the hashtags and terms "
    "of highest log-likelihood ratio (Dunning 1993). Each day's modularity is that of its own "
    "Leiden clusters (Traag et al. 2019)."
)
REFERENCES = [
    "Blondel, V. D., Guillaume, J.-L., Lambiotte, R. and Lefebvre, E. (2008). Fast unfolding of "
    "communities in large networks. Journal of Statistical Mechanics 2008, P10008.",
    "Traag, V., Waltman, L. and van Eck, N. J. (2019). From Louvain to Leiden: guaranteeing "
    "well-connected communities. Scientific Reports 9, 5233.",
    DISTINCTIVE_REFERENCE,
]


def build_section(study: ReportData) -> Section:
    """Build the section from the files in communities/ of `study`."""
    files = CommunityPaths(study.root)
    detection: DetectionStatus = read_json(files.detection_status, DetectionStatus)
    section = Section("communities", "Communities", methods=[METHODS], references=REFERENCES)
    if detection.modularity is None:
        return Section(section.name, section.title, skipped=detection.skip_reason)
    overview = read_csv(files.overview).cast({"community": int, "accounts": int})
    overview = overview.with_columns(
        label=pl.Series(read_community_labels(study).values(), dtype=pl.String)
    )
    changes = read_csv(files.changes).cast({"community": int, "other": int})
    series = read_csv(files.daily)
    if detection.skip_reason:
        section.intro = f"The study has no communities: {detection.skip_reason}."
    else:
        section.intro = _describe_communities(detection, overview, changes)
        section.findings = [[section.intro]]
        leaders = read_csv(files.leaders).cast({"community": int, "rank": int})
        leaders = leaders.filter(pl.col("rank") <= MAX_DISPLAYED_LEADERS)
        leaders = leaders.with_columns(
            name=pl.Series(get_display_names(leaders["account"], study), dtype=pl.String)
        )
        section.groups = _summarize_communities(overview, leaders)
        section.blocks.append(_build_overview_table(overview, leaders))
        if len(changes):
            section.blocks.append(_build_change_table(changes, overview))
        if len(series):
            names = name_communities(overview.head(MAX_PLOTTED_COMMUNITIES))
            section.blocks.append(_build_size_figure(read_csv(files.tracks), names))
            section.blocks.append(_build_traffic_figure(read_csv(files.traffic), names))
    if len(series):
        section.blocks.append(_build_modularity_figure(series))
    return section


def read_community_labels(study: ReportData) -> dict[int, str]:
    """Return each community's label, without the words that name a small account."""
    rows = read_csv(CommunityPaths(study.root).overview).select("community", "label").rows()
    return {
        int(number): " ".join(select_public_items((label or "").split(), study))
        for number, label in rows
    }


def _summarize_communities(overview: pl.DataFrame, leaders: pl.DataFrame) -> list[GroupSummary]:
    largest = overview.head(MAX_SUMMARY_COMMUNITIES).select("community", "accounts", "label")
    return [
        GroupSummary(
            f"Community {number}",
            PALETTE[number - 1],
            account_count,
            leaders.filter(community=number)["name"].to_list(),
            [format_term(word) for word in label.split()],
        )
        for number, account_count, label in largest.rows()
    ]


def name_communities(overview: pl.DataFrame) -> dict[int, str]:
    """Return each community of `overview` by its number and the first item of its label."""
    return {
        int(number): f"{number} {label.split()[0]}" if label else f"community {number}"
        for number, label in overview.select("community", "label").rows()
    }


def _describe_communities(
    detection: DetectionStatus, overview: pl.DataFrame, changes: pl.DataFrame
) -> str:
    counts = [
        format_count(len(changes.filter(kind=kind)), kind)
        for kind in CHANGE_VERBS
        if kind in changes["kind"]
    ]
    summary = (
        f"Beyond noise, the days show {format_list(counts)}."
        if counts
        else "The days show no birth, end, split or merge beyond noise."
    )
    noun = "community" if len(overview) == 1 else "communities"
    return (
        f"{overview['accounts'].sum():,} accounts are in {len(overview)} {noun}. The pooled "
        f"graph's modularity is {detection.modularity:.2f}, against "
        f"{detection.null_modularity:.2f} for random graphs with the same degrees. {summary}"
    )


def _build_overview_table(overview: pl.DataFrame, leaders: pl.DataFrame) -> Table:
    rows: list[list[Any]] = []
    for row in overview.head(MAX_DISPLAYED_COMMUNITIES).iter_rows(named=True):
        rows.append(
            [
                row["community"],
                " ".join(map(format_term, row["label"].split())),
                f"{row['accounts']:,}",
                row["camp"] or "–",
                ", ".join(leaders.filter(community=row["community"])["name"]),
                *(DayLink(row[name]) if row[name] else "" for name in ("first_day", "last_day")),
            ]
        )
    header = ["Community", "Label", "Accounts", "Camp", "Leaders", "From", "To"]
    caption = (
        "A community has a camp if two thirds of its accounts do. communities/communities.csv has "
        "every community."
    )
    return Table("The largest communities", header, rows, caption)


def _build_change_table(changes: pl.DataFrame, overview: pl.DataFrame) -> Table:
    names = name_communities(overview)
    largest = changes.sort("community", "day").head(MAX_DISPLAYED_CHANGES).sort("day", "community")
    rows = [
        [DayLink(day), names[community], f"{CHANGE_VERBS[kind]} {names.get(other, '')}".strip()]
        for day, community, kind, other in largest.rows()
    ]
    caption = "communities/changes.csv has every change."
    return Table("Changes", ["Day", "Community", "Change"], rows, caption)


def _map_to_names(column: str, names: dict[int, str]) -> pl.Expr:
    """Replace the numbers in `column` with `names`, and all other numbers with OTHERS_LABEL."""
    return pl.col(column).cast(pl.Int64).replace_strict(names, default=charts.OTHERS_LABEL)


def _build_size_figure(tracks: pl.DataFrame, names: dict[int, str]) -> Figure:
    """Plot the daily active accounts of the communities in `names` as stacked areas."""
    sizes = (
        tracks.group_by("day", _map_to_names("community", names))
        .agg(pl.col("accounts").cast(int).sum())
        .pivot("community", [*names.values(), charts.OTHERS_LABEL], index="day", values="accounts")
        .sort("day")
        .fill_null(0)
    )
    chart, table = charts.build_daily_stacked_chart(sizes, "accounts")
    return Figure("communities_sizes", "Active accounts by community", chart, table)


def _build_traffic_figure(traffic: pl.DataFrame, names: dict[int, str]) -> Figure:
    """Plot `traffic`, summed over the days and normalised per source, as a heat map."""
    fraction = pl.col("interactions") / pl.col("interactions").sum().over("source")
    table = (
        traffic.group_by([_map_to_names(column, names) for column in ("source", "target")])
        .agg(pl.col("interactions").cast(pl.Int64).sum())
        .sort("source", "target")
        .with_columns(share=fraction.round(4))
    )
    order = [*names.values(), charts.OTHERS_LABEL]
    chart = charts.build_heat_map(("target", order), ("source", order), "share")
    caption = "Where the interactions of each row's community go, over all days."
    return Figure("communities_traffic", "Traffic between them", chart, table, caption)


def _build_modularity_figure(series: pl.DataFrame) -> Figure:
    values = series.select("day", observed="modularity", rewired="modularity_null")
    chart, table = charts.build_daily_line_chart(values.with_columns(pl.exclude("day").cast(float)))
    caption = (
        "The modularity of each day's own clusters. A sparse graph has a high one by chance, so "
        "only the distance from the rewired days is structure."
    )
    return Figure("communities_modularity", "Daily modularity", chart, table, caption)
