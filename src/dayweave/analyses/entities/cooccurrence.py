"""Draw the graph of the leading hashtags that occur in the same posts."""

import json

import altair as alt
import igraph
import numpy as np
import polars as pl
import vl_convert

from dayweave.core.types import FloatArray
from dayweave.presentation.charts import CHART_THEME

MAX_NODES = 32
EDGES_PER_NODE = 2
IMAGE_SIZE = 440  # in CSS pixels
FONT_SIZE = 12
MAX_LABEL_LENGTH = 22
SEPARATION_STEPS = 300


def select_edges(nodes: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the strongest EDGES_PER_NODE of `pairs` for each of the first MAX_NODES with a pair.

    `nodes` has `item` and `account_days`. An edge's `strength` is the cosine of its two hashtags,
    so that a hashtag of nearly every post does not take every edge.
    """
    is_paired = pl.col("item").is_in(pl.concat([pairs["source"], pairs["target"]]).implode())
    nodes = nodes.filter(is_paired).head(MAX_NODES)
    source_count, target_count = (
        pl.col(name).replace_strict(nodes["item"], nodes["account_days"], default=None)
        for name in ("source", "target")
    )
    strength = pl.col("account_days") / source_count.sqrt() / target_count.sqrt()
    edges = pairs.select("source", "target", strength=strength).drop_nulls()
    edges = edges.sort(-pl.col("strength"), "source", "target").with_row_index("edge")
    endpoints = edges.unpivot(["source", "target"], index="edge").sort("edge")
    return edges[endpoints.group_by("value").head(EDGES_PER_NODE)["edge"].unique().sort()]


def draw_cooccurrence(nodes: pl.DataFrame, edges: pl.DataFrame) -> bytes:
    """Return a PNG of `edges`, from `select_edges`. `nodes` has `item, accounts, colour`."""
    is_drawn = pl.col("item").is_in(pl.concat([edges["source"], edges["target"]]).implode())
    is_long = pl.col("item").str.len_chars() > MAX_LABEL_LENGTH
    label = (
        pl.when(is_long).then(pl.col("item").str.head(MAX_LABEL_LENGTH - 1) + "…").otherwise("item")
    )
    nodes = nodes.filter(is_drawn).with_columns(label=label)
    endpoints = edges.select(pl.col("source", "target").cast(pl.Enum(nodes["item"])).to_physical())
    graph = igraph.Graph(len(nodes), endpoints.rows())
    points = _compute_positions(graph, nodes["label"].str.len_chars().to_numpy())
    area = 20 + 200 * pl.col("accounts") / pl.col("accounts").max()
    nodes = nodes.select("label", "colour", area=area, x=points[:, 0], y=points[:, 1])
    segments = pl.DataFrame(
        points[endpoints.to_numpy()].reshape(-1, 4), ["x", "y", "x2", "y2"], orient="row"
    )
    segments = segments.with_columns(width=0.5 + 3 * edges["strength"].sqrt())

    position = alt.X("x:Q", scale=None, axis=None), alt.Y("y:Q", scale=None, axis=None)
    lines = alt.Chart(alt.InlineData(segments.to_dicts())).mark_rule(color="#c5c9cf")
    lines = lines.encode(*position, alt.StrokeWidth("width:Q", scale=None), x2="x2:Q", y2="y2:Q")
    base = alt.Chart(alt.InlineData(nodes.to_dicts())).encode(*position)
    discs = base.mark_circle(opacity=1).encode(
        alt.Size("area:Q", scale=None), alt.Color("colour:N", scale=None)
    )
    labels = base.mark_text(dy=-FONT_SIZE - 2, fontSize=FONT_SIZE).encode(text="label:N")
    chart = (lines + discs + labels).properties(width=IMAGE_SIZE, height=IMAGE_SIZE)
    spec = chart.to_dict(validate=False) | {"config": CHART_THEME}
    return vl_convert.vegalite_to_png(json.dumps(spec), scale=2.5, allowed_base_urls=[])


def _compute_positions(graph: igraph.Graph, label_lengths: FloatArray) -> FloatArray:
    """Return (n, 2) pixel positions: a Kamada-Kawai layout, moved until no labels overlap."""
    # With given starting positions, the layout draws no random number.
    start = (
        graph.layout_circle(order=graph.dfs(0)[0])
        if graph.is_connected()
        else graph.layout_circle()
    )
    points = np.array(graph.layout_kamada_kawai(seed=start.coords).coords)
    half_sizes = np.column_stack([0.29 * FONT_SIZE * label_lengths + 4, np.full(len(points), 16)])
    # Averaging with the ranks spreads a dense centre, and draws in a distant component.
    ranks = (points.argsort(axis=0).argsort(axis=0) + 0.5) / len(points)
    scaled_points = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-6)
    points = (0.7 * ranks + 0.3 * scaled_points) * IMAGE_SIZE
    min_offsets = half_sizes[:, None] + half_sizes
    index_order = np.sign(np.subtract.outer(np.arange(len(points)), np.arange(len(points))))
    for _ in range(SEPARATION_STEPS):
        points = points.clip(half_sizes, IMAGE_SIZE - half_sizes)
        offsets = points[:, None] - points + 1e-3 * index_order[..., None]
        overlaps = min_offsets - np.abs(offsets)
        # Two overlapping boxes move apart along the axis on which they overlap less.
        min_overlaps = overlaps.min(axis=2, keepdims=True)
        moves = np.where(overlaps == min_overlaps, min_overlaps.clip(0), 0) * np.sign(offsets)
        points += 0.3 * moves.sum(axis=1)
    return points
