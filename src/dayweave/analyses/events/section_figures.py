"""The report's charts of the timeline."""

import altair as alt
import polars as pl

from dayweave.analyses.events.activity import DayActivity
from dayweave.analyses.events.paths import ActivityPaths, EventPaths
from dayweave.analyses.events.phrases import PHRASE_SEPARATOR
from dayweave.analyses.events.section_timeline import label_days
from dayweave.analyses.events.status import EventStatus
from dayweave.analyses.events.structure import UNUSUAL
from dayweave.core.io import read_json, read_parquet
from dayweave.days.stubs import STUB_NOTE
from dayweave.presentation import charts
from dayweave.presentation.blocks import Figure, ReportData
from dayweave.presentation.labels import count_days_between

FINDING_COLOURS = {"surge": charts.ORANGE, "event": charts.RED, "no finding": charts.GREY}
MAX_LABELS = 6
MIN_LABEL_DISTANCE = 0.3  # of the study's length
MAX_HOURLY_CHART_DAYS = 21


def build_figures(study: ReportData, timeline: pl.DataFrame, status: EventStatus) -> list[Figure]:
    """Return the chart of the scores in `timeline`, and that of the posts by hour or by day."""
    finding = (
        pl.when(pl.col("episode").is_not_null())
        .then(pl.lit("surge"))
        .when(pl.col("structure") == UNUSUAL)
        .then(pl.lit("event"))
        .otherwise(pl.lit("no finding"))
    )
    stub_days = read_parquet(EventPaths(study.root).findings).filter(note=STUB_NOTE)["day"]
    is_stub = pl.col("day").is_in(stub_days.implode())  # its low score would set the scale
    timeline = timeline.with_columns(finding=finding, score=pl.when(~is_stub).then("score"))
    if len(timeline) <= MAX_HOURLY_CHART_DAYS and "hours" not in status.missing_signals:
        return [_build_score_figure(timeline), _build_hourly_figure(study, timeline)]
    posts = timeline.select("day", posts="post_count", usual="expected_post_count")
    caption = "Beside the median of days of the same kind within three weeks."
    volume = Figure(
        "timeline_posts", "Posts by day", *charts.build_daily_line_chart(posts, ",.0f"), caption
    )
    return [_build_score_figure(timeline), volume]


def _build_score_figure(timeline: pl.DataFrame) -> Figure:
    data = timeline.select(
        "day",
        "score",
        "rank",
        "finding",
        terms=pl.col("terms").list.head(3).list.join(", ").str.replace_all(PHRASE_SEPARATOR, " "),
        label=_select_labels(timeline),
        align=pl.when(pl.int_range(pl.len()) < pl.len() / 2)
        .then(pl.lit("left"))
        .otherwise(pl.lit("right")),
    )
    scale = alt.Scale(domain=[*FINDING_COLOURS], range=[*FINDING_COLOURS.values()])
    headroom = alt.Scale(
        domainMax=1.12 * max(data.select(pl.max("score")).item() or 0, 1), nice=False
    )
    base = alt.Chart().encode(charts.build_day_axis(), alt.Y("score:Q", title=None, scale=headroom))
    bars = base.mark_bar(size=min(14, max(1, 360 // len(data))), cursor="pointer").encode(
        alt.Color("finding:N", scale=scale),
        tooltip=[charts.build_day_tooltip(), "rank:Q", "terms:N"],
    )
    labels = base.transform_filter("isValid(datum.label)").mark_text(
        dy=-6, fontSize=10, align=alt.ExprRef("datum.align")
    )
    caption = "Higher is more unusual."
    return Figure(
        "timeline_score",
        "How unusual each day was",
        bars + labels.encode(text="label:N"),
        data,
        caption,
    )


def _select_labels(timeline: pl.DataFrame) -> pl.Series:
    """Return the first term of the top days with findings, where it leaves room for the others."""
    days = timeline["day"]
    min_distance = MIN_LABEL_DISTANCE * count_days_between(days[0], days[-1])
    labels: dict[str, str] = {}
    for day, label in label_days(timeline).items():
        has_room = all(abs(count_days_between(day, other)) > min_distance for other in labels)
        if has_room and len(labels) < MAX_LABELS:
            labels[day] = label
    return pl.Series(map(labels.get, days), dtype=pl.String)


def _build_hourly_figure(study: ReportData, timeline: pl.DataFrame) -> Figure:
    rows = []
    for day in timeline["day"]:
        activity = read_json(ActivityPaths(study.root, day).activity, DayActivity)
        rows += [(f"{day}T{hour:02}:00", count) for hour, count in enumerate(activity.hourly_posts)]
    data = pl.DataFrame(rows, ["time", "posts"], orient="row")
    # The chart's scale is UTC, so the local hours are given to it as if they were.
    chart = (
        alt.Chart()
        .transform_calculate(start="toDate(datum.time + 'Z')")
        .mark_area(color=charts.BLUE, interpolate="step-after")
        .encode(
            charts.build_day_axis("start"),
            alt.Y("posts:Q", title=None),
            tooltip=["time:N", alt.Tooltip("posts:Q", format=",")],
        )
    )
    return Figure("timeline_hours", "Posts by hour", chart, data, "In the study's time zone.")
