"""The report's two charts of a group: its graph, and its members' actions over time."""

import altair as alt
import numpy as np
import polars as pl

from dayweave.analyses.coordination.settings import TRACES
from dayweave.graphs.adjacency import build_adjacency
from dayweave.graphs.leiden import create_seeded_graph
from dayweave.presentation.anonymization import PSEUDONYM_PREFIX
from dayweave.presentation.blocks import Figure
from dayweave.presentation.charts import BLUE, SERIES_COLOURS
from dayweave.presentation.formatting import format_count

MAX_DRAWN_MEMBERS = 50
MAX_LABELS = 8
TIME_BIN_COUNT = 120
SECONDS_PER_DAY = 86_400


def build_graph_figure(group: int, members: pl.DataFrame, pairs: pl.DataFrame) -> Figure:
    """Draw the significant `pairs` among `members`: `account`, `member`, `name` and `posts`."""
    drawn = members.head(MAX_DRAWN_MEMBERS)
    indices = pl.col("source", "target").replace_strict(
        drawn["account"], drawn["member"] - 1, default=None, return_dtype=pl.Int64
    )
    edges = pairs.group_by(indices).agg(pl.col("occasions").max()).drop_nulls()
    edges = edges.sort("source", "target")
    endpoints = edges.select("source", "target").to_numpy()
    with create_seeded_graph(build_adjacency(len(drawn), endpoints), 0) as graph:
        positions = np.array(graph.layout_kamada_kawai().coords)
    # The principal axis is horizontal, since the chart is wider than it is high.
    positions -= positions.mean(axis=0)
    positions = positions @ np.linalg.svd(positions)[2].T
    positions -= (positions.min(axis=0) + positions.max(axis=0)) / 2
    extents = positions.max(axis=0)
    positions = (positions / np.maximum(extents, extents.max() / 2)).round(3)
    starts, ends = positions[endpoints[:, 0]], positions[endpoints[:, 1]]
    is_named = ~pl.col("name").str.starts_with(PSEUDONYM_PREFIX)
    is_labelled = is_named & (is_named.cum_sum() <= MAX_LABELS)
    table = pl.concat(
        [
            drawn.select(
                "member", "name", "posts", label=pl.when(is_labelled).then("name")
            ).with_columns(x=positions[:, 0], y=positions[:, 1]),
            edges.select("occasions").with_columns(
                x=starts[:, 0], y=starts[:, 1], x2=ends[:, 0], y2=ends[:, 1]
            ),
        ],
        how="diagonal",
    )

    base = alt.Chart().encode(
        alt.X("x:Q", axis=None, scale=alt.Scale(domain=[-1.5, 1.5])),
        alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[-1.1, 1.25])),
    )
    opacity = 0.6 if len(edges) < 100 else 0.2
    lines = base.transform_filter("isValid(datum.x2)").mark_rule(color="#9aa0a6", opacity=opacity)
    nodes = base.transform_filter("isValid(datum.member)")
    size = alt.Size("posts:Q", legend=None, scale=alt.Scale(range=[20, 160]))
    chart = (
        lines.encode(x2="x2:Q", y2="y2:Q")
        + nodes.mark_circle(color=BLUE, opacity=1, stroke="white").encode(
            size, tooltip=["member:Q", "name:N", "posts:Q"]
        )
        + nodes.transform_filter("isValid(datum.label)")
        .mark_text(dy=-13, fontSize=11)
        .encode(text="label:N")
    )
    caption = "A line joins a significant pair, and a larger account has more posts in co-actions."
    title = f"Group {group}: {format_count(len(members), 'account')}"
    return Figure(
        f"coordination_graph_{group}", title, chart, table, caption + _format_limit(members)
    )


def build_timing_figure(group: int, members: pl.DataFrame, posts: pl.DataFrame) -> Figure:
    """Plot the evidence `posts` by local time, in one row for each of `members`."""
    posts = posts.join(members.head(MAX_DRAWN_MEMBERS).drop("posts"), on="account")
    seconds = posts["time"].str.head(19).str.to_datetime().dt.epoch("s")
    span = int(np.ptp(seconds.to_numpy()))
    bin_seconds = 60 * (1 + span // (60 * TIME_BIN_COUNT))
    # The scale is UTC, so that the browser shows these local times as they are.
    times = pl.from_epoch(seconds // bin_seconds * bin_seconds).dt.to_string("%Y-%m-%dT%H:%MZ")
    table = (
        posts.with_columns(time=times, trace=pl.col("traces").str.extract(r"(\w+)"))
        .group_by("time", "member", "name", "trace")
        .len("posts")
        .sort("time", "member", "trace")
    )
    if span < SECONDS_PER_DAY:
        time_format = "%-d %b %H:%M"
    elif span < 4 * SECONDS_PER_DAY:
        time_format = "%-d %b %Hh"
    else:
        time_format = "%-d %b" if span < 365 * SECONDS_PER_DAY else "%b %Y"
    axis = alt.Axis(
        format=time_format,
        tickCount=4,
        grid=False,
        labelOverlap=True,
        labelSeparation=10,
        labelFlush=True,
    )
    traces = [trace for trace in TRACES if trace in table["trace"]]
    colours = [SERIES_COLOURS[TRACES.index(trace)] for trace in traces]
    chart = (
        alt.Chart()
        .mark_circle(size=30 if len(members) <= 25 else 12, opacity=0.8)
        .encode(
            alt.X("time:T", title=None, axis=axis, scale=alt.Scale(type="utc", padding=10)),
            alt.Y("member:O", title="member", axis=alt.Axis(labelOverlap=True)),
            alt.Color("trace:N", scale=alt.Scale(domain=traces, range=colours)),
            tooltip=[
                "name:N",
                alt.Tooltip("utcyearmonthdatehoursminutes(time):T", title="from"),
                "posts:Q",
            ],
        )
    )
    caption = "Each member's posts that are part of a co-action, in local time."
    title = f"Group {group}: actions over time"
    return Figure(
        f"coordination_actions_{group}", title, chart, table, caption + _format_limit(members)
    )


def _format_limit(members: pl.DataFrame) -> str:
    if len(members) <= MAX_DRAWN_MEMBERS:
        return ""
    return f" Only the {MAX_DRAWN_MEMBERS} most active members are drawn."
