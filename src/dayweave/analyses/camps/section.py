"""The report's section on camps and polarisation."""

from typing import Any

import altair as alt
import polars as pl

from dayweave.analyses.camps.paths import CampPaths
from dayweave.analyses.camps.status import CampStatus
from dayweave.analyses.communities.paths import CommunityPaths
from dayweave.core.io import read_csv, read_json
from dayweave.presentation import charts
from dayweave.presentation.anonymization import drop_private_rows, get_display_names
from dayweave.presentation.blocks import Figure, GroupSummary, ReportData, Section, Table
from dayweave.presentation.formatting import format_count, format_term
from dayweave.presentation.labels import describe_graph

MAX_DISPLAYED_LEADERS = 8
MAX_DISPLAYED_BRIDGES = 8
MAX_DISPLAYED_LABELS = 4
MAX_DISPLAYED_ITEMS = 8
MAX_SUMMARY_ITEMS = 4  # leaders, and as many subjects
METHODS = (
    "Camps are the division in two of maximum modularity of the pooled graph, refined by a naive "
    "Bayes classification of each account from its partners' audiences. Retweets weigh four times "
    "as much as other interactions (Conover et al. 2011). The division was tested against "
    "degree-preserving rewirings, each divided afresh (Salloum et al. 2022). A day's polarisation "
    "is the assortativity (Newman 2003) of its interactions by camps that were estimated without "
    "that day, with a 95% interval that allows for dependence among an account's interactions."
)
REFERENCES = [
    "Conover, M. D., Ratkiewicz, J., Francisco, M., Gonçalves, B., Menczer, F. and Flammini, A. "
    "(2011). Political polarization on Twitter. Proceedings of ICWSM 5(1), 89-96.",
    "Newman, M. E. J. (2003). Mixing patterns in networks. Physical Review E 67, 026126.",
    "Salloum, A., Chen, T. H. Y. and Kivelä, M. (2022). Separating polarization from noise: "
    "comparison and normalization of structural polarization measures. Proceedings of the ACM on "
    "Human-Computer Interaction 6 (CSCW1), 115.",
]


def build_section(study: ReportData) -> Section:
    """Build the section from the files in camps/ of `study`."""
    files = CampPaths(study.root)
    status: CampStatus = read_json(files.status, CampStatus)
    section = Section("camps", "Camps and polarisation")
    if status.assortativity is None:
        section.skipped = status.skip_reason
        return section
    section.methods, section.references = [METHODS], REFERENCES
    daily = read_csv(files.daily).with_columns(pl.exclude("day").cast(float))
    if daily.select(pl.col("^(label_)?polarisation$").count()).sum_horizontal().item():
        section.blocks.append(_build_polarisation_figure(daily))
    if status.skip_reason:
        section.intro = f"The study has no camps: {status.skip_reason}."
        section.findings = [[section.intro]]
        return section

    sizes = read_csv(files.sizes).cast(pl.Float64)
    agreement = read_csv(files.agreement).cast({"camp": int, "accounts": int})
    finding = _describe_camps(status, sizes, daily["polarisation"].drop_nulls())
    section.findings = [[finding]]
    section.intro = " ".join([finding, _describe_test(status), *_describe_labels(agreement)])
    leaders = read_csv(files.leaders)
    section.blocks += [_build_camp_table(sizes, agreement), _build_leader_table(study, leaders)]
    distinctive = read_csv(CommunityPaths(study.root).camp_distinctive)
    distinctive = drop_private_rows(distinctive, "item", study)
    if status.is_two_sided:
        section.groups = [
            _summarize_camp(study, int(camp), int(size), leaders, distinctive)
            for camp, size in sizes.select("camp", "accounts").rows()
        ]
    if len(distinctive):
        section.blocks.append(_build_distinctive_table(distinctive))
    bridges = read_csv(files.bridges).head(MAX_DISPLAYED_BRIDGES)
    if len(bridges):
        section.blocks.append(_build_bridge_table(study, bridges))
    return section


def _summarize_camp(
    study: ReportData, camp: int, size: int, leaders: pl.DataFrame, distinctive: pl.DataFrame
) -> GroupSummary:
    accounts = leaders.filter(camp=str(camp))["account"].head(MAX_SUMMARY_ITEMS)
    subjects = _format_items(distinctive, "hashtag", camp) or _format_items(
        distinctive, "term", camp
    )
    names = get_display_names(accounts, study)
    colour = charts.SERIES_COLOURS[camp - 1]
    return GroupSummary(f"Camp {camp}", colour, size, names, subjects[:MAX_SUMMARY_ITEMS])


def _format_items(distinctive: pl.DataFrame, kind: str, camp: int) -> list[str]:
    items = distinctive.filter(kind=kind, camp=str(camp))["item"].head(MAX_DISPLAYED_ITEMS)
    if kind == "domain":
        return items.to_list()
    return [f"#{item}" if kind == "hashtag" else format_term(item) for item in items]


def _describe_camps(status: CampStatus, sizes: pl.DataFrame, values: pl.Series) -> str:
    counts = " and ".join(f"{count:,.0f}" for count in sizes["accounts"])
    if not status.is_two_sided:
        return (
            "The accounts form many separate communities, and not two sides. The best division in "
            f"two, of {counts} accounts, is no sharper than the divisions within its halves, so "
            "its polarisation is no evidence of a conflict."
        )
    sentence = f"The accounts form two camps, of {counts}."
    if not len(values):
        return f"{sentence} No day has enough interactions between accounts seen on other days."
    low, median, high = (values.quantile(level, "linear") for level in (0, 0.5, 1))
    return (
        f"{sentence} Polarisation is {median:.2f} on the median day ({low:.2f} to {high:.2f}), "
        "where 0 is random mixing and 1 is no contact."
    )


def _describe_test(status: CampStatus) -> str:
    return (
        f"On {describe_graph(status.graph, status.period)}, the division has an assortativity of "
        f"{status.assortativity:.2f}. That is {status.score:.2f} more than random graphs with the "
        f"same degrees reach; dividing each camp again gives {status.subdivision_score:.2f} more."
    )


def _describe_labels(agreement: pl.DataFrame) -> list[str]:
    if agreement["label"].n_unique() < 2:
        return []
    total = int(agreement["accounts"].sum())
    fraction = int(agreement.unique("camp", keep="first")["accounts"].sum()) / total
    return [
        f"Of {format_count(total, 'labelled account')} with a camp, {fraction:.1%} have their "
        "camp's most frequent label."
    ]


def _build_polarisation_figure(daily: pl.DataFrame) -> Figure:
    """Plot the polarisation in `daily` by camps, with its interval, and by the user's labels."""
    names = {"polarisation": "by camp", "label_polarisation": "by label"}
    names = {key: name for key, name in names.items() if key in daily and daily[key].count()}
    lines, table = charts.build_daily_line_chart(daily.select("day", *names).rename(names))
    bounds = daily.select("day", low="polarisation_low", high="polarisation_high")
    band = (
        alt.Chart()
        .mark_area(opacity=0.2, color=charts.BLUE)
        .encode(charts.build_day_axis(), alt.Y("low:Q", title=None), alt.Y2("high:Q"))
    )
    caption = (
        "How far a day's interactions stay within camps: 0 is random mixing, and 1 is none across. "
        "An account's camp comes from other days. The band is a 95% interval."
    )
    data = table.join(bounds, on="day", how="left", maintain_order="left")
    return Figure("communities_polarisation", "Polarisation", band + lines, data, caption)


def _build_camp_table(sizes: pl.DataFrame, agreement: pl.DataFrame) -> Table:
    header = ["Camp", "Accounts", "That act", "Interactions sent", "Within the camp"]
    rows: list[list[Any]] = []
    for camp, *counts, within_fraction in sizes.rows():
        fraction = "–" if within_fraction is None else f"{within_fraction:.1%}"
        rows.append([f"camp {camp:.0f}", *(f"{count:,.0f}" for count in counts), fraction])
        if len(agreement):
            labels = agreement.filter(camp=camp).head(MAX_DISPLAYED_LABELS)
            rows[-1].append(", ".join(f"{label} ({count:,})" for _, label, count in labels.rows()))
    if len(agreement):
        header.append("Labels")
    caption = "An account that does not act is only retweeted, quoted, answered or mentioned."
    return Table("The camps", header, rows, caption)


def _build_leader_table(study: ReportData, leaders: pl.DataFrame) -> Table:
    leaders = leaders.filter(pl.col("rank").cast(int) <= MAX_DISPLAYED_LEADERS)
    names = get_display_names(leaders["account"], study)
    rows = [
        [f"camp {camp}", rank, name, f"{int(retweeted_by):,}", f"{int(addressed_by):,}"]
        for name, (camp, rank, _, _, retweeted_by, addressed_by) in zip(
            names, leaders.rows(), strict=True
        )
    ]
    header = ["Camp", "Rank", "Account", "Retweeted by", "Addressed by"]
    caption = "The counts are accounts of the same camp. camps/leaders.csv has more."
    return Table("Leading accounts", header, rows, caption)


def _build_distinctive_table(distinctive: pl.DataFrame) -> Table:
    rows = []
    for kind in distinctive["kind"].unique(maintain_order=True):
        cells = (", ".join(_format_items(distinctive, kind, camp)) for camp in (1, 2))
        rows.append([f"{kind.capitalize()}s", *cells])
    caption = "What more of one camp's accounts use. camps/distinctive.csv has the counts."
    return Table("What sets them apart", ["", "Camp 1", "Camp 2"], rows, caption)


def _build_bridge_table(study: ReportData, bridges: pl.DataFrame) -> Table:
    names = get_display_names(bridges["account"], study)
    rows = [
        [rank, name, f"camp {camp}", *(f"{int(count):,}" for count in counts)]
        for name, (rank, _, _, camp, *counts) in zip(names, bridges.rows(), strict=True)
    ]
    header = ["Rank", "Account", "Camp", "Partners in camp 1", "Partners in camp 2"]
    caption = "An account may be praised by one camp and attacked by the other."
    return Table("Accounts that bridge the camps", header, rows, caption)
