"""The report's sections on the metric series and on the degree distributions."""

from pathlib import Path
from typing import Any

import altair as alt
import polars as pl

from dayweave.core.io import read_csv, read_json, read_parquet
from dayweave.core.paths import GraphPaths
from dayweave.days.stubs import STUB_NOTE
from dayweave.metrics.sampled_paths import RANDOM_SOURCE_COUNT
from dayweave.presentation.blocks import DayLink, Figure, ReportData, Section
from dayweave.presentation.charts import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    build_day_axis,
    build_day_tooltip,
    build_key_layer,
    insert_gap_rows,
)
from dayweave.presentation.formatting import format_count, format_list
from dayweave.presentation.labels import METRIC_NAMES, capitalize_first, format_date, is_fraction

SOURCE_REFERENCE = (
    "Paramés-Estévez, S., Carballosa, A., Garcia-Selfa, D. and Muñuzuri, A. P. (2023). Artificial "
    "intelligence techniques used to extract relevant information from complex social networks. "
    "Entropy 25(3), 507."
)
MAX_SHORT_SERIES_DAYS = 149  # a longer series is drawn with thinner lines and smaller points
HALF_DAY_MS = 43_200_000
DEGREE_CAPTION = "Fits: maximum likelihood to all degrees, a log-log line, and the tail alone."
# The key of the series' charts: a colour and a symbol for each kind of mark.
SERIES_KEY = {
    "95% interval": ("#dfe9f5", "square"),
    "spread (SD)": ("#dfe9f5", "square"),
    "expected range": (GREY, "M-1,-.15H-.3V.15H-1ZM.3,-.15H1V.15H.3Z"),
    "gap": ("#e0e1e2", "square"),
    "shift": (PURPLE, "M-.2,-1H.2V1H-.2Z"),
    "event": (RED, "circle"),
    "surge": (ORANGE, "circle"),
}
# For each plotted metric: the half-width of its band, if it has one, and its caption.
PLOTTED_METRICS: dict[str, tuple[pl.Expr | None, str]] = {
    "gamma_in": (
        1.96 * pl.col("gamma_in_se"),
        "Lower when more accounts draw a crowd. Band: 95% interval.",
    ),
    "gamma_out": (
        1.96 * pl.col("gamma_out_se"),
        "Lower when more accounts address many others. Band: 95% interval.",
    ),
    "mean_path": (
        pl.col("path_sd"),
        "Steps between two accounts. Band: the spread (SD) over all pairs.",
    ),
    "diameter_top10": (
        pl.col("diameter_top10_sd"),
        "The ten largest eccentricities. Band: their spread (SD).",
    ),
    "hub_share": (None, "The share of edges that point at one account."),
    "reciprocity": (None, "The share of edges whose reverse exists."),
    "giant_share": (None, "The share of the day's interacting accounts in the largest component."),
    "nodes": (None, "The size of the day's graph."),
    "posts": (None, "Orange points are surges."),
}


def build_series_section(study: ReportData, findings_path: Path, expected_path: Path) -> Section:
    """Build the section that plots each of PLOTTED_METRICS over the days of `study`."""
    metrics = study.metrics
    section = Section(
        "series",
        "Day by day",
        "Dotted lines bound the range expected of each day, where it fits the chart. Red points "
        "are events, a purple line starts a lasting shift, and grey stripes are gaps in "
        "collection.",
    )
    if not len(metrics):
        section.skipped = "the dumps have no days"
        return section
    findings = read_parquet(findings_path)
    stub_days = findings.filter(note=STUB_NOTE)["day"].implode()
    # A stub's tiny graph has extreme metrics, which would set the charts' scales.
    plotted_metrics = metrics.filter(~pl.col("day").is_in(stub_days))
    expected_ranges = read_csv(expected_path).with_columns(pl.col("low", "high").cast(pl.Float64))
    section.blocks = [
        _build_series_figure(metric, plotted_metrics, findings, expected_ranges)
        for metric in PLOTTED_METRICS
        if plotted_metrics[metric].count()
    ]
    peak_row = metrics.sort("posts", "day", descending=[True, False]).row(0, named=True)
    median_node_count = metrics["nodes"].sort()[len(metrics) // 2]
    section.findings = [
        [
            f"The study has {format_count(int(metrics['posts'].sum()), 'post')} on "
            f"{format_count(len(metrics), 'day')}. A typical day's graph joins "
            f"{format_count(median_node_count, 'account')}; the busiest day was ",
            DayLink(peak_row["day"]),
            f", with {format_count(peak_row['posts'], 'post')}.",
        ]
    ]
    section.methods = [_describe_graph_method(study), _describe_metrics_method(study)]
    section.references = [
        SOURCE_REFERENCE,
        "Clauset, A., Shalizi, C. R. and Newman, M. E. J. (2009). Power-law distributions in "
        "empirical data. SIAM Review 51(4), 661-703.",
    ]
    return section


def _build_series_figure(
    metric: str, metrics: pl.DataFrame, findings: pl.DataFrame, expected_ranges: pl.DataFrame
) -> Figure:
    """Plot the column `metric` of `metrics`, with its `findings` and `expected_ranges`."""
    _, caption = PLOTTED_METRICS[metric]
    sampled_day_count = len(metrics.filter(paths="sampled"))
    if metric in ("mean_path", "diameter_top10") and sampled_day_count:
        caption += f" Estimated from a sample on {format_count(sampled_day_count, 'day')}."
    data = _build_series_data(metric, metrics, findings, expected_ranges)
    chart = _build_series_chart(metric, metrics, data)
    return Figure(metric, capitalize_first(METRIC_NAMES[metric]), chart, data, caption)


def _build_series_data(
    metric: str, metrics: pl.DataFrame, findings: pl.DataFrame, expected_ranges: pl.DataFrame
) -> pl.DataFrame:
    """Return one row per day: the value of `metric`, its band, its expected range and a finding."""
    half_width, _ = PLOTTED_METRICS[metric]
    if half_width is None:
        half_width = pl.lit(None, pl.Float64)
    values = metrics.select(
        "day",
        value=metric,
        band_low=pl.col(metric) - half_width,
        band_high=pl.col(metric) + half_width,
    )
    ranges = expected_ranges.filter(metric=metric).select(
        "day", expected_low="low", expected_high="high"
    )
    annotations = (
        findings.filter((pl.col("metric") == metric) | (pl.col("kind") == "gap"))
        .sort("kind")
        .unique("day", keep="first")
        .select("day", finding="kind", until="until")
    )
    return (
        insert_gap_rows(values)
        .join(ranges, on="day", how="left")
        .join(annotations, on="day", how="full", coalesce=True)
        .with_columns(pl.col(pl.Float64).round(4))
        .sort("day")
    )


def _build_series_chart(metric: str, metrics: pl.DataFrame, data: pl.DataFrame) -> Any:
    """Return the chart of `metric`, with only the layers for which `data` has values."""
    dtype = metrics[metric].dtype
    if is_fraction(metric):
        tooltip_format = ".1%"
    elif dtype.is_float():
        tooltip_format = ",.4~r"
    else:
        tooltip_format = ","
    axis = alt.Axis(format="~%" if is_fraction(metric) else ",~f")
    scale = alt.Scale(zero=True) if dtype.is_integer() else alt.Scale(zero=False, nice=False)
    base = alt.Chart().encode(build_day_axis())

    def encode_y(field: str) -> alt.Y:
        return alt.Y(f"{field}:Q", title=None, axis=axis, scale=scale)

    def filter_findings(kind: str) -> Any:
        return base.transform_filter(alt.datum.finding == kind)

    def build_bound_layer(field: str) -> Any:
        """Draw `field` only near the values: a short study's wide ranges would flatten the line."""
        minimum, maximum = data.select(minimum=pl.min("value"), maximum=pl.max("value")).row(0)
        margin = 2 * (maximum - minimum)
        is_in_range = f"inrange(datum.{field}, [{minimum - margin}, {maximum + margin}])"
        return (
            base.mark_line(color=GREY, strokeDash=[2, 3], strokeWidth=1)
            .transform_calculate(bound=f"{is_in_range} ? datum.{field} : null")
            .encode(encode_y("bound"))
        )

    finding_kinds = set(data["finding"])
    is_short = len(metrics) <= MAX_SHORT_SERIES_DAYS
    layers = []
    if "gap" in finding_kinds:
        gaps = filter_findings("gap").transform_calculate(
            start=f"time(toDate(datum.day)) - {HALF_DAY_MS}",
            end=f"time(toDate(datum.until)) + {HALF_DAY_MS}",
        )
        rectangles = gaps.mark_rect(color=GREY, stroke=GREY, opacity=0.2)
        layers.append(rectangles.encode(build_day_axis("start"), x2="end:T"))
    if data["band_low"].count():
        band = base.mark_area(color=BLUE, opacity=0.13)
        layers.append(band.encode(encode_y("band_low"), y2="band_high:Q"))
    if data["expected_low"].count():
        layers += [build_bound_layer("expected_low"), build_bound_layer("expected_high")]
    if "shift" in finding_kinds:
        layers.append(filter_findings("shift").mark_rule(color=PURPLE, strokeWidth=2))
    line = base.mark_line(color=BLUE, strokeWidth=1.6 if is_short else 0.8)
    points = base.mark_circle(color=BLUE, opacity=1, size=22 if is_short else 4)
    layers += [line.encode(encode_y("value")), points.encode(encode_y("value"))]
    for kind, colour in (("event", RED), ("surge", ORANGE)):
        if kind in finding_kinds:
            marks = filter_findings(kind).mark_circle(color=colour, opacity=1, size=70)
            layers.append(marks.encode(encode_y("value")))
    tooltips = [
        build_day_tooltip(),
        alt.Tooltip("value:Q", title=METRIC_NAMES[metric], format=tooltip_format),
    ]
    hover_targets = base.mark_circle(opacity=0, size=250, cursor="pointer")
    layers.append(hover_targets.encode(encode_y("value"), tooltip=tooltips))
    band_name = "95% interval" if metric.startswith("gamma") else "spread (SD)"
    ranges = {band_name: data["band_low"].count(), "expected range": data["expected_low"].count()}
    if names := [name for name in SERIES_KEY if name in finding_kinds or ranges.get(name)]:
        layers.append(build_key_layer({name: SERIES_KEY[name] for name in names}))
    return alt.layer(*layers)


def _describe_graph_method(study: ReportData) -> str:
    """Return the methods paragraph on how the daily graphs of `study` were built."""
    settings = study.settings.graph
    metrics = study.metrics
    filters = [f"the kinds {format_list(settings.kinds)}"]
    if settings.top_hashtags:
        filters.append(f"each day's top {format_count(settings.top_hashtags, 'hashtag')}")
    if settings.leave_out:
        filters.append(f"all but {format_count(len(settings.leave_out), 'named account')}")
    unfiltered_count = metrics.select(
        pl.sum_horizontal("retweets", "quotes", "replies", "mentions").sum()
    ).item()
    selections = [read_json(GraphPaths(study.root, day).graph_counts) for day in metrics["day"]]
    account_count = sum(selection["accounts"] for selection in selections)
    components = (
        "Each graph was cut to its largest weakly connected component, which kept "
        f"{metrics['nodes'].sum():,} of {account_count:,} interacting accounts, summed over "
        "the days."
    )
    if settings.component == "all":
        components = "Each graph keeps all its components; paths are between connected nodes."
    return (
        "Following Paramés-Estévez et al. (2023), each day's interactions form a directed graph "
        f"with one edge per ordered pair of accounts. Keeping {'; '.join(filters)} left "
        f"{metrics['interactions'].sum():,} of {unfiltered_count:,} interactions. {components}"
    )


def _describe_metrics_method(study: ReportData) -> str:
    """Return the methods paragraph on the path lengths and degree exponents of `study`."""
    settings = study.settings.metrics
    sampled_day_count = len(study.metrics.filter(paths="sampled"))
    if sampled_day_count:
        path_description = (
            "Path lengths are unweighted and undirected, over all pairs of distinct nodes. "
            f"On {format_count(sampled_day_count, 'day')} with over {settings.most_exact_nodes:,} "
            f"nodes they are estimated from {RANDOM_SOURCE_COUNT} random sources, and the "
            "diameter is a lower bound."
        )
    else:
        path_description = (
            "Path lengths are exact, unweighted and undirected, over all pairs of distinct nodes."
        )
    return (
        f"{path_description} Degree exponents are discrete maximum-likelihood fits to all degrees "
        "of at least 1. The tables also give a log-log line through the degrees that "
        f"{settings.line_min_nodes} or more nodes have, and a fit to the tail with the cut-off of "
        "least Kolmogorov-Smirnov distance (Clauset et al. 2009)."
    )


def build_degree_chart() -> Any:
    """Return the log-log chart, with fits, for one direction's rows of a day's degrees.csv."""
    fit_colours = {"likelihood": ORANGE, "line": GREEN, "tail": PURPLE}
    ticks = [10**power for power in range(-7, 8)]
    x_encoding = alt.X(
        "degree:Q", scale=alt.Scale(type="log"), axis=alt.Axis(values=ticks, format="~s")
    )
    y_options: dict[str, Any] = {
        "scale": alt.Scale(type="log"),
        "axis": alt.Axis(values=ticks, format="~%"),
        "title": "share of accounts",
    }
    colour_scale = alt.Scale(domain=[*fit_colours], range=[*fit_colours.values()])
    lines = (
        alt.Chart()
        .transform_joinaggregate(least="min(share)")
        .transform_fold(list(fit_colours), ["fit", "expected"])
        .transform_filter(
            "isValid(datum.expected) && inrange(datum.expected, [datum.least / 5, 1])"
        )
        .mark_line()
        .encode(
            x_encoding,
            alt.Y("expected:Q", **y_options),
            alt.Color("fit:N", scale=colour_scale),
            # The tail fit often equals the likelihood fit, which must show through it.
            strokeDash=alt.condition("datum.fit == 'tail'", alt.value([4, 4]), alt.value([1, 0])),
            strokeWidth=alt.condition("datum.fit == 'likelihood'", alt.value(3), alt.value(1.5)),
        )
    )
    points = (
        alt.Chart()
        .mark_circle(color=BLUE, size=20, opacity=0.6)
        .encode(x_encoding, alt.Y("share:Q", **y_options), tooltip=["degree:Q", "nodes:Q"])
    )
    return points + lines


def build_degrees_section(study: ReportData) -> Section:
    """Build the section on the degree distributions of the median-sized day of `study`."""
    section = Section("degrees", "Degree distributions")
    days_by_size = study.metrics.filter(pl.col("nodes") > 0).sort("nodes", "day")["day"]
    if not len(days_by_size):
        section.skipped = "no day has an interaction"
        return section
    median_day = days_by_size[len(days_by_size) // 2]
    section.intro = (
        f"For {format_date(median_day)}, the day of median size. "
        "The page Daily graphs has those of every day."
    )
    degrees = (
        read_csv(GraphPaths(study.root, median_day).degrees)
        .with_columns(pl.exclude("direction").cast(pl.Float64))
        .cast({"degree": pl.Int64, "nodes": pl.Int64})
    )
    for direction, title in (("in", "In-degree"), ("out", "Out-degree")):
        data = degrees.filter(direction=direction)
        section.blocks.append(
            Figure(f"degrees_{direction}", title, build_degree_chart(), data, DEGREE_CAPTION)
        )
    convergence = pl.concat(
        read_csv(GraphPaths(study.root, day).convergence).drop("added") for day in days_by_size
    )
    if len(convergence):
        for metric in ("gamma_in", "gamma_out"):
            section.blocks.append(_build_convergence_figure(metric, convergence.cast(pl.Float64)))
    return section


def _build_convergence_figure(metric: str, convergence: pl.DataFrame) -> Figure:
    """Plot quantiles over the days of `metric` against the number of hashtags included."""
    quantile_columns = {
        name: pl.col(metric).quantile(quantile, "linear").round(4)
        for name, quantile in {"low": 0.1, "median": 0.5, "high": 0.9}.items()
    }
    data = (
        convergence.group_by(pl.col("hashtags").cast(pl.Int64))
        .agg(**quantile_columns, days=pl.col(metric).count())
        .sort("hashtags")
    )
    x_encoding = alt.X(
        "hashtags:Q",
        title="leading hashtags included",
        axis=alt.Axis(tickMinStep=1, grid=False, format="d"),
        scale=alt.Scale(zero=False, nice=False),
    )
    y_options: dict[str, Any] = {"title": None, "scale": alt.Scale(zero=False)}
    band = (
        alt.Chart()
        .mark_area(color=BLUE, opacity=0.13)
        .encode(x_encoding, alt.Y("low:Q", **y_options), alt.Y2("high:Q"))
    )
    line = (
        alt.Chart()
        .mark_line(color=BLUE, point=alt.OverlayMarkDef(color=BLUE))
        .encode(
            x_encoding, alt.Y("median:Q", **y_options), tooltip=["hashtags:Q", "median:Q", "days:Q"]
        )
    )
    title = capitalize_first(METRIC_NAMES[metric])
    caption = "Median and middle 80% of the days. It has settled where the line goes flat."
    return Figure(f"settling_{metric}", title, band + line, data, caption)
