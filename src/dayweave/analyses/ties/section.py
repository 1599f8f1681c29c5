"""The report's section on mutual and Simmelian ties."""

from typing import Any

import altair as alt
import polars as pl

from dayweave.analyses.ties.paths import TiePaths
from dayweave.analyses.ties.status import TieCounts, TieStatus
from dayweave.core.io import read_csv, read_json
from dayweave.presentation.anonymization import get_display_names
from dayweave.presentation.blocks import Figure, ReportData, Section, Table
from dayweave.presentation.charts import GREY, SERIES_COLOURS, build_daily_line_chart
from dayweave.presentation.formatting import format_count, format_list
from dayweave.presentation.labels import capitalize_first, describe_graph
from dayweave.presentation.score_tables import (
    build_model_tables,
    compare_with_baselines,
    read_scores,
)

PAPER_REFERENCE = (
    "Inuwa-Dutse, I., Liptrott, M. and Korkontzelos, Y. (2019). Simmelian ties on Twitter: "
    "empirical analysis and prediction. SNAMS."
)
# The column heading and number format of each measure.
RECIPROCITY_MEASURES = {
    "auc": ("AUC", ".3f"),
    "brier": ("Brier score", ".3f"),
    "calibration_error": ("Calibration error", ".3f"),
}
GROUPING_NAMES = {"status": "verified status", "size": "network size"}
TIE_KIND_NAMES = {"mutual": "mutual", "simmelian": "Simmelian"}
MAX_HOP_SKIPPERS = 10
MAX_R_HAT = 1.01


def build_section(study: ReportData) -> Section:
    """Build the section from the files in ties/ of `study`."""
    files = TiePaths(study.root)
    status: TieStatus = read_json(files.status, TieStatus)
    section = Section("ties", "Mutual and Simmelian ties", skipped=status.skip_reason)
    if section.skipped:
        return section
    counts = status.counts
    graph_description = describe_graph(status.graph_kind, status.period)
    section.intro = (
        f"This is about {graph_description}: {format_count(counts.accounts, 'account')} and "
        f"{format_count(counts.arcs, 'arc')}. "
        f"Of its {format_count(counts.mutual, 'mutual tie')}, {counts.simmelian:,} are "
        f"Simmelian, lying in {format_count(counts.triangles, 'triangle')} of mutual ties. "
        f"The paper's rule predicts {counts.predicted:,}, and the backbone keeps "
        f"{format_count(counts.backbone, 'edge')}. {_describe_silent_accounts(status)}"
        f"{_describe_missing_profiles(status)}"
    )

    scores = read_scores(files.scores).filter(task="reciprocity")
    comparison = compare_with_baselines(scores, "auc", ["paper", "base_rate"])
    section.verdict = (
        f"At predicting whether an arc is returned, by AUC, {comparison}"
        if comparison
        else "There are too few mutual ties to test a model against a baseline."
    )
    section.paper_source = "The model “paper” is the similarity rule of Inuwa-Dutse et al. (2019)."
    section.blocks += _build_daily_figures(study)
    section.blocks += _build_ecdf_figures(files, counts)
    if len(scores):
        section.blocks.append(_build_calibration_figure(files))
    section.blocks.append(_build_group_table(files))
    section.blocks += build_model_tables(
        "Is an arc returned?",
        scores,
        RECIPROCITY_MEASURES,
        "By cross-validation, with both directions of a pair hidden together. "
        "dayweave sees the graph around the pair; dayweave profiles and paper do not.",
    )
    if status.modelled_count:
        section.blocks.append(_build_posterior_table(files, status))
        section.blocks.append(_build_predictive_check_table(files))
    section.blocks.append(_build_census_table(files))
    section.blocks += _build_hop_skipper_tables(study)

    settings = study.settings.ties
    section.methods = [
        f"Mutual and Simmelian ties were counted in {graph_description}. Reciprocity was predicted "
        "by boosted trees and by the similarity rule of Inuwa-Dutse et al. (2019), whose "
        "log-linear model was sampled with emcee. The Simmelian backbone ranks neighbours by "
        f"{settings.backbone} and keeps the edges that score at least {settings.backbone_least:g}."
    ]
    section.references = [PAPER_REFERENCE]
    return section


def _describe_silent_accounts(status: TieStatus) -> str:
    """Return a sentence if most accounts in `status` have no outgoing arc, or else ""."""
    if not status.source_count or 2 * status.source_count > status.counts.accounts:
        return ""
    return (
        f"Only {status.source_count:,} of the accounts have an outgoing arc. If the others were "
        "not collected, their arcs back are unseen, and the shares of mutual ties are too low. "
    )


def _describe_missing_profiles(status: TieStatus) -> str:
    """Return a sentence on the missing, zero and substituted fields in `status`, or ""."""
    missing_counts = status.missing_counts
    missing_phrases = []
    for count in sorted(set(missing_counts.values()) - {0}):
        fields = [field for field in missing_counts if missing_counts[field] == count]
        missing_phrases.append(f"{format_list(fields)} for {count:,}")
    zero_phrases = [
        f"{count:,} have zero {field}" for field, count in status.zero_counts.items() if count
    ]
    substitutes = (("in-degree", "followers"), ("out-degree", "following"))
    substitution_phrases = [
        f"the graph's {degree} stands in for {field}"
        for (degree, field), origin in zip(substitutes, status.attribute_origins, strict=True)
        if origin == "graph"
    ]
    clauses = []
    if missing_phrases:
        clauses.append(f"profiles lack {', and '.join(missing_phrases)} of the accounts")
    if zero_phrases:
        clauses.append(format_list(zero_phrases))
    if substitution_phrases:
        clauses.append(format_list(substitution_phrases))
    if not clauses:
        return ""
    return capitalize_first("; ".join(clauses)) + "."


def _build_daily_figures(study: ReportData) -> list[Figure]:
    """Return the figure of daily tie fractions, or an empty list if `study` has no days."""
    fractions = [pl.col(f"{kind}_share").cast(pl.Float64).alias(kind) for kind in TIE_KIND_NAMES]
    table = read_csv(TiePaths(study.root).daily).select("day", *fractions)
    if not len(table):
        return []
    return [Figure("ties_daily", "Share of each day's ties", *build_daily_line_chart(table, "%"))]


def _build_ecdf_figures(files: TiePaths, counts: TieCounts) -> list[Figure]:
    """Return a figure per grouping with a known group and per tie kind with non-zero `counts`."""
    ecdfs = read_csv(files.distributions).with_columns(pl.exclude("by", "group").cast(pl.Float64))
    return [
        _build_ecdf_figure(kind, table["by"][0], table)
        for table in ecdfs.partition_by("by")
        for kind in TIE_KIND_NAMES
        if getattr(counts, kind) and set(table["group"]) != {"unknown"}
    ]


def _build_ecdf_figure(kind: str, grouping: str, ecdfs: pl.DataFrame) -> Figure:
    """Plot the column `kind` of `ecdfs`, with one line per group of `grouping`."""
    group_names = ecdfs["group"].unique(maintain_order=True).to_list()
    lines = alt.Chart().mark_line(interpolate="step-after", strokeWidth=1.5)
    chart = lines.encode(
        alt.X(
            "share:Q",
            title=f"share of an account's ties that are {TIE_KIND_NAMES[kind]}",
            axis=alt.Axis(format="%"),
        ),
        alt.Y(
            f"{kind}:Q",
            title="accounts at or below",
            scale=alt.Scale(zero=False),
            axis=alt.Axis(format="%"),
        ),
        alt.Color(
            "group:N",
            scale=alt.Scale(domain=group_names, range=SERIES_COLOURS),
            legend=alt.Legend(columns=3),
        ),
    )
    title = f"{kind.capitalize()} ties by {GROUPING_NAMES[grouping]}"
    return Figure(f"ties_{kind}_{grouping}", title, chart, ecdfs.select("group", "share", kind))


def _build_calibration_figure(files: TiePaths) -> Figure:
    """Plot observed against predicted reciprocity, with one line per model."""
    table = read_csv(files.calibration).with_columns(
        pl.col("model").str.replace("_", " "), pl.exclude("model").cast(pl.Float64)
    )
    unit_scale = alt.Scale(domain=[0, 1])
    x_encoding = alt.X("predicted:Q", title="predicted chance", scale=unit_scale)
    diagonal = (
        alt.Chart()
        .mark_line(color=GREY, strokeDash=[2, 3], strokeWidth=1)
        .encode(x_encoding, alt.Y("predicted:Q", title="share returned", scale=unit_scale))
    )
    lines = (
        alt.Chart()
        .mark_line(point=True, strokeWidth=1.5)
        .encode(
            x_encoding,
            alt.Y("observed:Q", title="share returned", scale=unit_scale),
            alt.Color("model:N", scale=alt.Scale(range=SERIES_COLOURS)),
            tooltip=["model:N", "predicted:Q", "observed:Q", "arcs:Q"],
        )
    )
    title = "Predicted and actual reciprocity"
    caption = "A calibrated model follows the diagonal."
    return Figure("ties_calibration", title, diagonal + lines, table, caption)


def _build_group_table(files: TiePaths) -> Table:
    """Tabulate the fractions of mutual and Simmelian ties per group."""
    rows: list[list[Any]] = []
    for table in read_csv(files.groups).partition_by("by"):
        for row_index, (grouping, group, account_count, *fractions) in enumerate(table.rows()):
            heading = GROUPING_NAMES[grouping].capitalize() if row_index == 0 else ""
            percentages = [f"{float(fraction):.1%}" for fraction in fractions]
            rows.append([heading, group, int(account_count), *percentages])
    header = ["By", "Group", "Accounts", "Mutual", "Simmelian"]
    caption = "Shares of the group's ties. Network size is followers plus following."
    return Table("Who has mutual ties", header, rows, caption)


def _format_interval(low: str, high: str) -> str:
    return f"{float(low):z.3f} to {float(high):z.3f}"


def _build_posterior_table(files: TiePaths, status: TieStatus) -> Table:
    """Tabulate the terms of the Bayesian model, and state whether its chains converged."""
    terms = read_csv(files.posterior)
    has_converged = (terms["r_hat"].cast(pl.Float64) < MAX_R_HAT).all()
    header = ["Term", "Posterior mean", "95% interval", "R-hat", "Effective draws"]
    rows = [
        [
            term.replace("_", "-"),
            f"{float(mean):z.3f}",
            _format_interval(low, high),
            r_hat[:5],
            int(effective_draws),
        ]
        for term, mean, low, high, r_hat, effective_draws in terms.rows()
    ]
    caption = (
        "ln(1 + mutual ties) against status and the logs of the degrees, for the "
        f"{status.modelled_count:,} of {status.counts.accounts:,} accounts that have both "
        f"degrees. The chains {'agree' if has_converged else 'disagree, so do not rely on it'}."
    )
    return Table("The Bayesian model of mutual ties", header, rows, caption)


def _build_predictive_check_table(files: TiePaths) -> Table:
    """Tabulate the posterior predictive check, and name the statistics with an extreme p-value."""
    rows: list[list[Any]] = []
    failed_statistics = []
    for statistic, observed, low, high, p_value in read_csv(files.posterior_check).rows():
        interval = _format_interval(low, high)
        rows.append([statistic, f"{float(observed):.3f}", interval, f"{float(p_value):.2f}"])
        if not 0.01 < float(p_value) < 0.99:
            failed_statistics.append(statistic)
    if failed_statistics:
        caption = f"It misses the {format_list(failed_statistics)}."
    else:
        caption = "It does, by these statistics."
    header = ["Statistic", "Observed", "95% of simulated data", "p"]
    return Table("Does that model reproduce the data?", header, rows, caption)


def _build_census_table(files: TiePaths) -> Table:
    """Tabulate the sixteen triad types in four rows, in column-major order."""
    rows: list[list[Any]] = [[] for _ in range(4)]
    for index, (triad_type, count) in enumerate(read_csv(files.census).rows()):
        rows[index % 4] += [triad_type, int(count)]
    caption = "A type's digits count its mutual, one-way and absent ties."
    return Table("Triad census", ["Type", "Triads"] * 4, rows, caption)


def _build_hop_skipper_tables(study: ReportData) -> list[Table]:
    """Return the table of the top hop-skippers, or an empty list if `study` has none."""
    table = read_csv(TiePaths(study.root).hop_skippers).head(MAX_HOP_SKIPPERS)
    if not len(table):
        return []
    display_names = get_display_names(table["account"], study)
    entries = zip(display_names, table["mutual"], table["participation"], strict=True)
    rows = [
        [rank, display_name, int(mutual_degree), f"{float(participation):.2f}"]
        for rank, (display_name, mutual_degree, participation) in enumerate(entries, 1)
    ]
    header = ["Rank", "Account", "Mutual ties", "Spread over communities"]
    caption = "Many mutual ties, into several communities. ties/hop_skippers.csv has this order."
    return [Table("Hop-skippers", header, rows, caption)]
