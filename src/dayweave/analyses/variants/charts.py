"""The variants' figures: their series over the main study's, and over their null ranges."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any

import altair as alt
import polars as pl

from dayweave.analyses.variants.null_models import NULL_METRICS
from dayweave.analyses.variants.settings import VariantSettings, Window
from dayweave.presentation import charts
from dayweave.presentation.blocks import Figure
from dayweave.presentation.labels import METRIC_NAMES, capitalize_first, is_fraction

MAIN_LABEL = "main study"  # a variant's name has no space
MAIN_COLOUR = "#202124"
OVERLAID_METRICS = ("nodes", "giant_share", "mean_path", "reciprocity", "gamma_in", "polarisation")
MAX_POINTS = 2000  # a longer series of hours is drawn as daily means
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"  # local time, labelled UTC so that a browser does not shift it


def get_metric_title(metric: str) -> str:
    return capitalize_first(METRIC_NAMES.get(metric, metric))


def build_overlay_figures(
    main: pl.DataFrame, series: Mapping[str, pl.DataFrame], variants: Mapping[str, VariantSettings]
) -> Iterator[Figure]:
    """Yield a figure for each of OVERLAID_METRICS, with a line for `main` and each of `series`."""
    lines = {
        name: _add_window_midpoints(table, variants[name].window, OVERLAID_METRICS)
        for name, table in series.items()
    } | {MAIN_LABEL: _add_window_midpoints(main, "1d", OVERLAID_METRICS)}
    colours = dict(zip(series, cycle(charts.CATEGORY_COLOURS), strict=False))
    colours = {MAIN_LABEL: MAIN_COLOUR} | colours
    colour_scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    table = pl.concat(line.with_columns(variant=pl.lit(name)) for name, line in lines.items())
    for metric in OVERLAID_METRICS:
        is_logarithmic = metric == "nodes"
        value = pl.col(metric).replace(0, None) if is_logarithmic else pl.col(metric)
        data = table.select("time", "variant", value=value)
        if data["value"].count():
            chart = (
                alt.Chart()
                .mark_line(strokeWidth=1.2, point=_get_point_mark(data["time"]))
                .encode(
                    charts.build_day_axis("time"),
                    _build_value_axis("value", metric, "log" if is_logarithmic else "linear"),
                    alt.Color(
                        "variant:N", scale=colour_scale, legend=alt.Legend(columns=3, symbolSize=60)
                    ),
                    tooltip=[_build_time_tooltip(), "variant:N", "value:Q"],
                )
            )
            caption = (
                "On a logarithmic scale. No figure shows partial hours or weeks."
                if is_logarithmic
                else ""
            )
            yield Figure(f"variants_{metric}", get_metric_title(metric), chart, data, caption)


def build_null_figures(
    series: Mapping[str, pl.DataFrame], variants: Mapping[str, VariantSettings]
) -> Iterator[Figure]:
    """Yield a figure for each of NULL_METRICS in each of `variants` that has rewirings."""
    for name, variant in variants.items():
        for metric in NULL_METRICS if variant.rewirings else ():
            columns = {metric: "value", f"{metric}_null_low": "low", f"{metric}_null_high": "high"}
            table = series[name].rename(columns).drop_nulls("value")
            data = _add_window_midpoints(series[name], variant.window, list(columns)).rename(
                columns
            )
            base = alt.Chart().encode(charts.build_day_axis("time"))
            band = base.mark_area(color=charts.GREY, opacity=0.35).encode(
                _build_value_axis("low", metric), alt.Y2("high:Q")
            )
            line = base.mark_line(
                color=charts.BLUE, strokeWidth=1.2, point=_get_point_mark(data["time"])
            ).encode(
                _build_value_axis("value", metric),
                tooltip=[_build_time_tooltip(), "value:Q", "low:Q", "high:Q"],
            )
            caption = (
                f"Band: the range over {variant.rewirings:,} rewirings. Of {len(table):,} windows, "
                f"{(table['value'] > table['high']).sum():,} lie above it and "
                f"{(table['value'] < table['low']).sum():,} below; chance gives at most about "
                f"{len(table) / (variant.rewirings + 1):.1f} on each side."
            )
            title = f"{get_metric_title(metric)} and its null range: {name}"
            yield Figure(f"variants_null_{metric}_{name}", title, band + line, data, caption)


def _add_window_midpoints(
    table: pl.DataFrame, window: Window, metrics: Sequence[str]
) -> pl.DataFrame:
    """Return `metrics` with `time`, the middle of each window. A null row follows a gap's start.

    A partial hour or week is null too, since it would look like a change.
    """
    if window != "1d":
        table = table.with_columns(pl.when(~pl.col("partial")).then(pl.col(metrics)))
    if window.endswith("h") and len(table) > MAX_POINTS:
        table = table.group_by("day", maintain_order=True).agg(pl.col(metrics).mean().round(6))
        window = "1d"
    if window.endswith("h"):
        start = pl.col("start").str.head(19).str.to_datetime("%Y-%m-%dT%H:%M:%S")
    else:
        start = pl.col("day").str.to_date().cast(pl.Datetime)
    table = table.select(*metrics, start=start)
    end = pl.col("start").dt.offset_by(window)
    gaps = table.select(end.filter(pl.col("start").shift(-1) - end >= pl.duration(days=1)))
    table = pl.concat([table, gaps], how="diagonal").sort("start", maintain_order=True)
    middle = pl.col("start") + (end - pl.col("start")) / 2
    return table.select(middle.dt.strftime(TIME_FORMAT).alias("time"), *metrics)


def _get_point_mark(times: pl.Series) -> Any:
    """Return small points for a short series, in which a value between two gaps would not show."""
    return alt.OverlayMarkDef(size=12) if times.n_unique() < 30 else False


def _build_value_axis(field: str, metric: str, scale_type: Any = "linear") -> alt.Y:
    number_format = "~%" if is_fraction(metric) else "~s" if scale_type == "log" else "~f"
    scale = alt.Scale(type=scale_type, zero=False)
    return alt.Y(f"{field}:Q", title=None, scale=scale, axis=alt.Axis(format=number_format))


def _build_time_tooltip() -> alt.Tooltip:
    field = "utcyearmonthdatehoursminutes(time):T"
    return alt.Tooltip(field, title="middle of window", format="%a %-d %b %Y %H:%M")
