"""The pooled graph as one dynamic GEXF 1.2 file, with the accounts' camps and positions."""

from typing import NamedTuple

import numpy as np
import polars as pl
from PIL import ImageColor

from dayweave.core.io import read_parquet, write_bytes
from dayweave.core.paths import StagePaths
from dayweave.graphs.edge_counts import COUNT_COLUMNS, count_edges
from dayweave.graphs.export import (
    escape_xml,
    format_attribute_declarations,
    format_attribute_values,
    format_gexf,
    format_lines,
    get_xml_types,
)
from dayweave.graphs.pooled import read_follows, read_profiles
from dayweave.graphs.settings import GraphSettings
from dayweave.graphs.stages import read_day_interactions
from dayweave.pictures.drawing import DEFAULT_COLOUR, PALETTE

# Gephi holds every element and interval in memory, and slows down past about this size.
MAX_NODES = 50_000
MAX_EDGE_DAYS = 300_000  # an edge counts once for each day on which it occurs
NODE_COLUMNS = ("account", "handle", "followers", "posts", "pagerank", "camp", "community")
CANVAS_RADIUS = 2000  # the distance from the centre of the farthest node, in Gephi's units
MIN_NODE_SIZE = 3
MAX_NODE_SIZE = 40


class DailyEdges(NamedTuple):
    accounts: pl.Series  # by descending number of interactions
    table: pl.DataFrame  # `source` and `target` as indices of `accounts`, `day`, COUNT_COLUMNS


def write_study_gexf(inputs: StagePaths, outputs: StagePaths, *, graph: GraphSettings) -> None:
    """Write the graph of the input days under `graph`, with the attributes in `account_table`.

    Past MAX_NODES or MAX_EDGE_DAYS, it is the subgraph of the accounts with most interactions.
    If the days have no interaction, it is the static graph of the input `follows`.
    """
    accounts, table = _read_daily_edges(inputs, graph)
    last_nodes = np.maximum(table["source"].to_numpy(), table["target"].to_numpy())
    row_counts = np.cumsum(np.bincount(last_nodes, minlength=len(accounts)))
    node_limit = min(MAX_NODES, int(np.searchsorted(row_counts, MAX_EDGE_DAYS, "right")))
    table = table.filter(last_nodes < node_limit)

    active_days = table.unpivot(["source", "target"], index="day", value_name="node")
    nodes = _format_spells(active_days, ["node"])
    nodes = nodes.with_columns(account=accounts.gather(nodes["node"])).join(
        read_parquet(inputs.account_table, [*NODE_COLUMNS, "x", "y"]),
        on="account",
        how="left",
        maintain_order="left",
    )
    keys = ["source", "target"]
    totals = table.group_by(keys).agg(pl.col(COUNT_COLUMNS).cast(pl.Int64).sum())
    edges = _format_spells(table, keys).join(totals, on=keys, maintain_order="left")
    relation = "follows" if table["day"].has_nulls() else "interactions"
    description = f"The {relation} among all {len(accounts):,} accounts."
    if len(nodes) < len(accounts):
        description = (
            f"The {relation} among {len(nodes):,} of {len(accounts):,} accounts: the most "
            "active ones. A shorter period keeps more."
        )
    document = _format_document(nodes, edges, description, is_dynamic=relation != "follows")
    write_bytes(outputs.study_gexf, document.encode())


def _read_daily_edges(inputs: StagePaths, graph: GraphSettings) -> DailyEdges:
    """Read the days' `interactions`, `posts` and `profiles`, or else `follows`, with no `day`."""
    account_type = pl.Categorical(pl.Categories.random())
    schema = pl.Schema(
        dict.fromkeys(("source", "target"), account_type) | dict.fromkeys(COUNT_COLUMNS, pl.Int32)
    )
    tables = [schema.to_frame().with_columns(day=pl.lit(None, pl.Date))]
    for day, files in inputs.days.items():
        interactions = read_day_interactions(files, graph).filter_top_hashtags(graph.top_hashtags)
        edges = count_edges(interactions).with_columns(pl.col(COUNT_COLUMNS).clip(0, 2**31 - 1))
        tables.append(edges.cast(schema).with_columns(day=pl.lit(day).str.to_date()))
    table = pl.concat(tables)
    if table.is_empty():
        follows = read_follows(inputs, read_profiles(inputs), graph)
        sources, targets = (follows.accounts.gather(nodes) for nodes in follows.edges.T)
        edges = pl.DataFrame({"source": sources, "target": targets})
        edges = edges.with_columns(**dict.fromkeys(COUNT_COLUMNS, 0) | {"weight": 1})
        table = pl.concat([table, edges.cast(schema)], how="diagonal")
    weight = pl.col("weight").cast(pl.Int64).sum()
    strengths = pl.concat(table.group_by(account=name).agg(weight) for name in ("source", "target"))
    strengths = strengths.group_by("account").agg(weight)
    accounts = strengths.sort(-pl.col("weight"), pl.col("account").cast(pl.String))["account"]
    codes = accounts.to_physical().to_numpy()
    ranks = np.zeros(codes.max(initial=0) + 1, np.int32)
    ranks[codes] = np.arange(len(codes))
    nodes = {name: ranks[table[name].to_physical().to_numpy()] for name in ("source", "target")}
    return DailyEdges(accounts.cast(pl.String), table.with_columns(**nodes))


def _format_spells(table: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """Return the sorted `keys` of `table`, with `spells`: one for each run of consecutive days."""
    days = table.select(*keys, "day").unique().sort(*keys, "day")
    run = pl.col("day").to_physical() - pl.int_range(pl.len())  # constant within a run
    runs = days.with_columns(run=run).group_by(*keys, "run", maintain_order=True)
    bounds = runs.agg(start=pl.col("day").min(), end=pl.col("day").max())
    spells = bounds.with_columns(spell=pl.format('<spell start="{}" end="{}"/>', "start", "end"))
    return spells.group_by(keys, maintain_order=True).agg(spells=pl.col("spell").str.join())


def _format_document(
    nodes: pl.DataFrame, edges: pl.DataFrame, description: str, is_dynamic: bool
) -> str:
    node_types = get_xml_types(nodes.select(NODE_COLUMNS))
    edge_types = get_xml_types(edges.select(COUNT_COLUMNS).drop("weight"))
    nodes = nodes.with_columns(escape_xml(pl.col("account", "handle")))
    spells = pl.format("<spells>{}</spells>", "spells") if is_dynamic else pl.lit("")
    node_lines = format_lines(
        nodes,
        pl.format('<node id="{}" label="{}">', "node", pl.coalesce("handle", "account")),
        *format_attribute_values(node_types),
        spells,
        *_format_appearance(nodes),
        pl.lit("</node>"),
    )
    edge_start = '<edge id="{}" source="{}" target="{}" weight="{}">'
    edge_lines = format_lines(
        edges.with_row_index("edge"),
        pl.format(edge_start, "edge", "source", "target", "weight"),
        *format_attribute_values(edge_types),
        spells,
        pl.lit("</edge>"),
    )
    declarations = [
        format_attribute_declarations("node", node_types),
        format_attribute_declarations("edge", edge_types),
    ]
    return format_gexf(declarations, node_lines, edge_lines, description, is_dynamic)


def _format_appearance(nodes: pl.DataFrame) -> list[pl.Expr]:
    """Return each node's colour by camp, or else by community, its position, and its size."""
    group = "camp" if nodes["camp"].count() else "community"
    groups = range(1, len(PALETTE) + 1)  # as on the map
    *colours, default_colour = (
        '<viz:color r="{}" g="{}" b="{}"/>'.format(*ImageColor.getrgb(colour))
        for colour in (*PALETTE, DEFAULT_COLOUR)
    )
    colour = pl.col(group).replace_strict(
        groups, colours, default=default_colour, return_dtype=pl.String
    )
    x, y = pl.col("x").cast(pl.Float64), pl.col("y").cast(pl.Float64)
    scale = CANVAS_RADIUS / (x**2 + y**2).max().sqrt().clip(1e-9)
    relative_size = (pl.col("pagerank") / pl.col("pagerank").max()).sqrt().fill_null(0)
    size = MIN_NODE_SIZE + (MAX_NODE_SIZE - MIN_NODE_SIZE) * relative_size
    return [
        colour,
        pl.format(
            '<viz:position x="{}" y="{}" z="0"/>', (x * scale).round(2), (y * scale).round(2)
        ),
        pl.format('<viz:size value="{}"/>', size.round(1)),
    ]
