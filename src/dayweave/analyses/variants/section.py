"""The report's comparison of the variants with the main study."""

from collections.abc import Mapping

import polars as pl

from dayweave.analyses.camps.paths import CampPaths
from dayweave.analyses.variants import charts
from dayweave.analyses.variants.comparison import read_main_series, read_series
from dayweave.analyses.variants.correlation import MIN_CASES
from dayweave.analyses.variants.findings import RANK_TOLERANCE_FACTOR, SHIFT_TOLERANCE_DAYS
from dayweave.analyses.variants.paths import ComparisonPaths, VariantPaths
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.analyses.variants.status import VariantStatus
from dayweave.core.io import read_csv, read_json
from dayweave.core.paths import MetricPaths
from dayweave.graphs.settings import GraphSettings
from dayweave.presentation.blocks import DayLink, ReportData, Section, Table
from dayweave.presentation.formatting import format_count, format_list
from dayweave.presentation.labels import METRIC_NAMES, capitalize_first

TITLE = "Variants"
MAX_EVENT_ROWS = 20
TABLE_METRICS = (
    "nodes", "giant_share", "reciprocity", "hub_share", "mean_path", "diameter_top10", "gamma_in",
    "gamma_out", "polarisation",
)  # fmt: skip
FINDING_NAMES = {
    "camps": "A division in two beyond chance",
    "no_camps": "No camps",
    "top_day": "Top day",
}
VERDICTS = {"true": "yes", "false": "no", None: "–"}


def build_section(study: ReportData) -> Section:
    variants: dict[str, VariantSettings] = study.settings.variants
    if not variants:
        skip_reason = "no variants are set; robustness_check: true adds the usual ones"
        return Section("variants", TITLE, skipped=skip_reason)
    paths = ComparisonPaths(study.root)
    statuses = {
        name: read_json(VariantPaths(study.root, name=name).variant_status, VariantStatus)
        for name in variants
    }
    usable = {name: variants[name] for name, status in statuses.items() if not status.skip_reason}
    section = Section(
        "variants",
        TITLE,
        "The same posts under other windows, subsets and definitions of the graph. A finding that "
        "holds in few of them owes much to the main study's choices.",
        blocks=[_build_variant_table(variants, statuses, study.settings.graph)],
    )
    if not usable:
        return section
    findings = read_csv(paths.findings).filter(pl.col("variant").is_in(list(usable)))
    series = {name: read_series(VariantPaths(study.root, name=name).table) for name in usable}
    main = read_main_series(MetricPaths(study.root).table, CampPaths(study.root).daily)
    section.blocks += [
        _build_finding_table(findings),
        _build_correlation_table(read_csv(paths.comparison), list(usable)),
        *charts.build_overlay_figures(main, series, usable),
        *charts.build_null_figures(series, usable),
    ]
    if any(variant.window == "1d" for variant in usable.values()):  # others test only the camps
        section.findings = [[_summarize_findings(findings)]]
    section.methods, section.references = _describe_methods(usable)
    return section


def _build_variant_table(
    variants: Mapping[str, VariantSettings],
    statuses: Mapping[str, VariantStatus],
    main_graph: GraphSettings,
) -> Table:
    rows = []
    for name, variant in variants.items():
        status = statuses[name]
        notes = [f"Empty: {status.skip_reason}"] if status.skip_reason else status.notes
        differences = "; ".join(_list_differences(variant, main_graph)) or "none"
        description = ". ".join(map(capitalize_first, [differences, *notes]))
        rows.append([name, description, status.window_count, status.post_count])
    return Table("The variants", ["Variant", "Difference", "Windows", "Posts"], rows)


def _list_differences(variant: VariantSettings, main_graph: GraphSettings) -> list[str]:
    """Describe how `variant` differs from the main study. No account is named."""
    graph, dates = variant.graph, variant.filter
    length = "one week" if variant.window == "1w" else variant.window.replace("h", " h")
    differences = [f"windows of {length}"] if variant.window != "1d" else []
    for key, items in variant.filter.get_lists().items():
        is_private = key == "accounts"
        differences.append(
            f"posts by {format_count(len(items), 'account')}"
            if is_private
            else f"{key}: {', '.join(items)}"
        )
    leave_out_count = len(set(graph.leave_out) - set(main_graph.leave_out))
    optional_clauses = {
        f"from {dates.first}": dates.first,
        f"until {dates.last}": dates.last,
        f"kinds: {', '.join(graph.kinds)}": graph.kinds != main_graph.kinds,
        f"top hashtags: {graph.top_hashtags or 'all'}": graph.top_hashtags
        != main_graph.top_hashtags,
        f"components: {graph.component}": graph.component != main_graph.component,
        f"without {format_count(leave_out_count, 'listed account')}": leave_out_count,
        f"a random {variant.account_fraction:.0%} of the accounts": variant.account_fraction < 1,
        f"without each window's {variant.without_top_accounts} accounts of highest degree": (
            variant.without_top_accounts
        ),
        f"compared with {format_count(variant.rewirings, 'rewiring')}": variant.rewirings,
    }
    return differences + [clause for clause, applies in optional_clauses.items() if applies]


def _build_finding_table(findings: pl.DataFrame) -> Table:
    """Return a row for each finding, and a column for each variant."""
    by_variant = findings.partition_by("variant", maintain_order=True)
    verdicts = zip(*(table["holds"] for table in by_variant), strict=True)
    rows = []
    for (kind, day, metric), cells in zip(
        by_variant[0].select("finding", "day", "metric").rows(), verdicts, strict=True
    ):
        label = FINDING_NAMES.get(kind, capitalize_first(kind))
        label += f": {_format_metric_name(metric)}" if metric else ""
        rows.append([label, DayLink(day) if day else "", *(VERDICTS[cell] for cell in cells)])
    max_row_count = by_variant[0]["finding"].is_in(list(FINDING_NAMES)).sum() + MAX_EVENT_ROWS
    caption = (
        "A dash means that the variant cannot test the finding: its windows are not days, or it "
        "has too little data then. A smaller variant can miss a real finding."
    )
    if len(rows) > max_row_count:
        caption += f" variants/findings.csv has all {len(rows):,} findings."
    header = ["Finding", "Day", *(table["variant"][0] for table in by_variant)]
    return Table("Does each finding hold?", header, rows[: int(max_row_count)], caption)


def _format_metric_name(metric: str) -> str:
    name = metric.removesuffix("_all")
    suffix = ", all components" if name != metric else ""
    return METRIC_NAMES.get(name, name.replace("_", " ")) + suffix


def _build_correlation_table(comparison: pl.DataFrame, names: list[str]) -> Table:
    cells = {
        (metric, name): "–" if value is None else f"{float(value):.2f}".replace("-", "−")
        for metric, name, value in comparison.select("metric", "variant", "correlation").rows()
    }
    rows = [
        [charts.get_metric_title(metric), *(cells[metric, name] for name in names)]
        for metric in TABLE_METRICS
    ]
    caption = (
        "Spearman's correlation: 1 if the variant orders the days as the main study does. Hours "
        f"are averaged over days, and days over weeks. It needs {MIN_CASES} of them; "
        "variants/comparison.csv has the intervals."
    )
    return Table("Rank correlation with the main study", ["Metric", *names], rows, caption)


def _summarize_findings(findings: pl.DataFrame) -> str:
    tested = findings.with_columns(index=pl.int_range(pl.len()).over("variant")).drop_nulls("holds")
    verdicts = tested.group_by("index").agg((pl.col("holds") == "true").all())["holds"]
    return (
        f"Of {format_count(len(verdicts), 'finding')} tested in "
        f"{format_count(tested['variant'].n_unique(), 'variant')}, {verdicts.sum():,} held in "
        "every variant that could test them."
    )


def _describe_methods(variants: Mapping[str, VariantSettings]) -> tuple[list[str], list[str]]:
    """Return paragraphs and references. An export holds them, so they name no variant or filter."""
    paragraph = (
        f"The analysis was repeated in {format_count(len(variants), 'variant')}, whose series were "
        "compared with the main study's by Spearman's correlation, with the interval of Fieller et "
        "al. (1957). An event holds in a variant that has one in the same metric and direction on "
        f"the same day, and a shift within {SHIFT_TOLERANCE_DAYS} days. One of the top n days "
        f"holds if the variant has it among its top {RANK_TOLERANCE_FACTOR}n and in its top third. "
        "Each variant's camps were found and tested on its own interactions."
    )
    references = [
        "Fieller, E. C., Hartley, H. O. and Pearson, E. S. (1957). Tests for rank correlation "
        "coefficients. I. Biometrika 44(3/4), 470-481."
    ]
    rewiring_counts = sorted({variant.rewirings for variant in variants.values()} - {0})
    if rewiring_counts:
        paragraph += (
            f" Null ranges are the extremes over {format_list(list(map(str, rewiring_counts)))} "
            "rewirings that keep every in-degree and out-degree (Maslov and Sneppen 2002)."
        )
        references.append(
            "Maslov, S. and Sneppen, K. (2002). Specificity and stability in topology of protein "
            "networks. Science 296(5569), 910-913."
        )
    return [paragraph], references
