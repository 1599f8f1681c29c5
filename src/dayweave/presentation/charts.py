"""Shared parts of the report's charts: colours, the time axis, and Vega-Lite and SVG output."""

import json
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import altair as alt
import polars as pl
import vl_convert

from dayweave.core.io import write_bytes, write_csv
from dayweave.presentation.blocks import Figure

BLUE = "#2a6fbb"
ORANGE = "#e8710a"
GREEN = "#1b9e77"
RED = "#d1345b"
PURPLE = "#7b52ab"
GREY = "#80868b"
SERIES_COLOURS = [BLUE, ORANGE, GREEN, PURPLE, RED, GREY]
# The first colours of pictures.drawing.PALETTE, so that a community has one colour everywhere.
CATEGORY_COLOURS = [
    BLUE,
    ORANGE,
    GREEN,
    RED,
    PURPLE,
    "#d4a500",
    "#17a9c9",
    "#8c5a3c",
    "#e377c2",
    "#6b9b1f",
]
CHART_THEME = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "labelColor": "#4a5058",
        "titleColor": "#4a5058",
        "titleFontWeight": "normal",
        "gridColor": "#eceef1",
        "domainColor": "#c5c9cf",
        "tickColor": "#c5c9cf",
        "labelFontSize": 11,
        "titleFontSize": 11,
    },
    "axisY": {"tickCount": 5, "domain": False, "ticks": False, "labelPadding": 6, "minExtent": 34},
    "legend": {
        "orient": "bottom",
        "title": None,
        "labelFontSize": 11,
        "offset": 8,
        "symbolOpacity": 1,
        "labelLimit": 240,
    },
    "title": {
        "anchor": "start",
        "fontSize": 13,
        "subtitleFontSize": 11,
        "subtitleColor": "#4a5058",
    },
}
CHART_HEIGHT = 200
SVG_WIDTH = 520
SVG_CAPTION_COLUMNS = 105
MAX_STACKED_SERIES = 9
MAX_LEGEND_ROW_LENGTH = 40  # characters
OTHERS_LABEL = "others"
OTHERS_COLOUR = "#d5d8dc"


def build_day_axis(field: str = "day") -> alt.X:
    """Return the temporal x encoding of the dates in `field`.

    The scale is UTC: in local time, a browser west of Greenwich would show the previous day.
    """
    label_expression = (
        "utchours(datum.value) ? '' : utcFormat(datum.value, "
        "span(domain('x')) > 365 * 86400000 ? '%b %Y' : "
        "utcmonth(datum.value) == 0 && utcdate(datum.value) == 1 ? '%Y' : '%-d %b')"
    )
    axis = alt.Axis(
        labelExpr=label_expression, tickCount=6, grid=False, labelOverlap=True, labelSeparation=8
    )
    return alt.X(f"{field}:T", title=None, axis=axis, scale=alt.Scale(type="utc", padding=8))


def build_day_tooltip() -> alt.Tooltip:
    """Return the tooltip that shows the field `day` as a UTC date."""
    return alt.Tooltip("utcyearmonthdate(day):T", title="day", format="%a %-d %b %Y")


def insert_gap_rows(table: pl.DataFrame) -> pl.DataFrame:
    """Insert a null row at each gap in the sorted days of `table`, so that lines break there."""
    dates = table["day"].str.to_date()
    next_dates = dates.head(-1).dt.offset_by("1d")
    missing_days = next_dates.filter(next_dates != dates.tail(-1)).cast(pl.String)
    return pl.concat([table, missing_days.to_frame()], how="diagonal").sort("day")


def build_daily_line_chart(
    table: pl.DataFrame, number_format: str = ""
) -> tuple[Any, pl.DataFrame]:
    """Return a chart and its data, with one line per column of `table` after `day`.

    `number_format` is the d3 format of the y axis.
    """
    series_names = table.columns[1:]
    is_long = sum(map(len, series_names)) > MAX_LEGEND_ROW_LENGTH
    legend = alt.Legend(direction="vertical" if is_long else "horizontal")
    chart = (
        alt.Chart()
        .transform_fold([*series_names], ["series", "value"])
        .mark_line(strokeWidth=1.4 if len(table) < 150 else 0.7, point=len(table) < 15)
        .encode(
            build_day_axis(),
            alt.Y("value:Q", title=None, axis=alt.Axis(format=number_format)),
            alt.Color(
                "series:N",
                scale=alt.Scale(domain=series_names, range=SERIES_COLOURS),
                legend=legend,
            ),
            tooltip=[build_day_tooltip(), "series:N", "value:Q"],
        )
    )
    return chart, insert_gap_rows(table)


def build_daily_stacked_chart(
    table: pl.DataFrame, title: str, number_format: str = ",.0f"
) -> tuple[Any, pl.DataFrame]:
    """Return a chart and its data, with one stacked area per column of `table` after `day`.

    A column named OTHERS_LABEL and the columns past MAX_STACKED_SERIES are summed into one grey
    area. `title` and the d3 format `number_format` apply to the y axis.
    """
    series_names = [name for name in table.columns[1:] if name != OTHERS_LABEL][:MAX_STACKED_SERIES]
    colours = CATEGORY_COLOURS[: len(series_names)]
    other_series = table.drop("day", *series_names)
    table = table.select("day", *series_names)
    if other_series.width:
        table = table.with_columns(other_series.sum_horizontal().round(4).alias(OTHERS_LABEL))
        series_names.append(OTHERS_LABEL)
        colours.append(OTHERS_COLOUR)
    # Vega would parse a dot or a bracket in a field name as a path.
    fields = [re.sub(r"""[.\[\]'"\\]""", " ", name) for name in series_names]
    base = (
        alt.Chart()
        .transform_fold([*fields], ["series", "value"])
        .add_params(alt.param("bands", fields))
        .transform_calculate(place="indexof(bands, datum.series)")
    )
    marks = base.mark_area(interpolate="step") if len(table) > 1 else base.mark_bar(size=40)
    chart = marks.encode(
        build_day_axis(),
        alt.Y("value:Q", title=title, axis=alt.Axis(format=number_format)),
        alt.Color(
            "series:N", scale=alt.Scale(domain=fields, range=colours), legend=alt.Legend(columns=2)
        ),
        alt.Order("place:Q"),
        tooltip=[build_day_tooltip(), "series:N", "value:Q"],
    )
    return chart, table.rename(dict(zip(series_names, fields, strict=True)))


def build_heat_map(
    x_axis: tuple[str, list[Any]], y_axis: tuple[str, list[Any]], fraction_field: str
) -> Any:
    """Return a heat map of `fraction_field`; `x_axis` and `y_axis` are (field, ordered values)."""
    x_field, x_values = x_axis
    y_field, y_values = y_axis
    axis = alt.Axis(labelLimit=110, labelOverlap=False, labelFontSize=10)
    fraction = f"{fraction_field}:Q"
    return (
        alt.Chart()
        .mark_rect()
        .encode(
            alt.X(f"{x_field}:N", scale=alt.Scale(domain=x_values), axis=axis),
            alt.Y(f"{y_field}:N", scale=alt.Scale(domain=y_values), axis=axis),
            alt.Color(fraction, scale=alt.Scale(scheme="blues"), legend=alt.Legend(format="%")),
            tooltip=[f"{y_field}:N", f"{x_field}:N", alt.Tooltip(fraction, format=".1%")],
        )
    )


def build_key_layer(entries: Mapping[str, tuple[str, str]]) -> Any:
    """Return a layer without marks, whose legend shows each name's (colour, shape) in `entries`."""
    colours, shapes = zip(*entries.values(), strict=True)
    return (
        alt.Chart()
        .transform_filter("false")
        .mark_point(filled=True, size=90)
        .encode(
            alt.Fill("key:N", scale=alt.Scale(domain=[*entries], range=colours)),
            alt.Shape("key:N", scale=alt.Scale(domain=[*entries], range=shapes)),
        )
    )


def build_chart_spec(chart: Any, table: pl.DataFrame) -> dict[str, Any]:
    """Return the Vega-Lite specification of `chart`, with `table` as its inline data."""
    spec = chart.properties(data=alt.NamedData("table")).to_dict(validate=False)
    del spec["$schema"]
    config: dict[str, Any] = dict(CHART_THEME)
    if '"tooltip":' not in json.dumps(spec):
        config["mark"] = {"tooltip": True}  # of the encoded fields
    # Omitting null cells makes the page of a long study a third smaller.
    rows = [
        {name: cell for name, cell in row.items() if cell is not None} for row in table.to_dicts()
    ]
    return (
        {"height": CHART_HEIGHT}
        | spec
        | {
            "width": "container",
            "autosize": {"type": "fit-x", "contains": "padding"},
            "config": config,
            "datasets": {"table": rows},
        }
    )


def build_file_layout(title: str, caption: str) -> dict[str, Any]:
    """Return the properties that make a chart's specification that of a self-contained SVG file."""
    heading = {"text": title, "subtitle": textwrap.wrap(caption, SVG_CAPTION_COLUMNS), "offset": 12}
    return {"width": SVG_WIDTH, "autosize": "pad", "title": heading}


def write_figure(directory: Path, figure: Figure) -> dict[str, Any]:
    """Write `figure` to `directory` as SVG and CSV, and return its interactive specification."""
    data = figure.data.fill_nan(None)
    spec = build_chart_spec(figure.chart, data)
    static_spec = spec | build_file_layout(figure.title, figure.caption)
    svg = vl_convert.vegalite_to_svg(json.dumps(static_spec), allowed_base_urls=[])
    write_bytes(directory / f"{figure.name}.svg", _renumber_ids(svg).encode())
    write_csv(directory / f"{figure.name}.csv", data)
    return spec


def _renumber_ids(svg: str) -> str:
    """Number the gradients and clip paths of `svg` from 0. Vega numbers them through a process."""
    numbers: dict[str, int] = {}
    return re.sub(
        r'(?:(?<=id=")|(?<=url\(#))(gradient_|clip)\d+',
        lambda match: f"{match[1]}{numbers.setdefault(match[0], len(numbers))}",
        svg,
    )
