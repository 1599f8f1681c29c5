"""The scripts of the stable map, and of who was active on it each day."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dayweave.core.io import read_parquet
from dayweave.core.paths import StagePaths
from dayweave.core.types import IntArray
from dayweave.graphs.pooled import index_names_across_days, look_up_labels, read_follows
from dayweave.pictures.drawing import fit_to_canvas
from dayweave.presentation.blocks import ReportData
from dayweave.report.scripts import GRID_SIZE, ScriptWriter

MAX_EDGES_PER_NODE = 3  # on average, in the map of all days
GROUP_COLUMNS = ("camp", "community", "group")
PAIR_SCHEMA = dict.fromkeys(("source", "target", "count"), pl.Int32)
ACTIVITY_SCHEMA = dict.fromkeys(("number", "day", "sent", "received"), pl.Int32)


class Network(NamedTuple):
    """The interactions of all days. Accounts are numbers, and days are indices."""

    pairs: pl.DataFrame  # in PAIR_SCHEMA
    named_activity: pl.DataFrame  # in ACTIVITY_SCHEMA, of the accounts that may be named


def write_daily_activity(inputs: StagePaths, study: ReportData, writer: ScriptWriter) -> Network:
    """Write each day's accounts and edges, in all components, and return their totals.

    A day's script changes only with that day's files and its accounts' pseudonyms.
    """
    accounts, day_indices = index_names_across_days(
        read_parquet(path, ["account"]) for path in inputs.accounts
    )
    study_numbers = look_up_labels(accounts, study.profiles, "number")
    is_named = study.profiles["name"].is_not_null().to_numpy()
    pair_tables = [pl.DataFrame(schema=PAIR_SCHEMA)]
    activity_tables = [pl.DataFrame(schema=ACTIVITY_SCHEMA)]
    for day_index, (day, files) in enumerate(inputs.days.items()):
        numbers = study_numbers[day_indices[day_index]]
        sources, targets, counts = read_parquet(files.pairs, list(PAIR_SCHEMA)).to_numpy().T
        writer.write(day, _build_day_network(files, numbers, sources, targets))
        pair_tables.append(pl.DataFrame([numbers[sources], numbers[targets], counts], PAIR_SCHEMA))
        totals = [np.bincount(nodes, counts, len(numbers)) for nodes in (sources, targets)]
        columns = np.array([numbers, np.full(len(numbers), day_index), *totals], np.int32)
        activity_tables.append(
            pl.DataFrame(list(columns[:, is_named[numbers - 1]]), ACTIVITY_SCHEMA)
        )
    if not len(accounts):  # the map is then that of the follows table
        follows = read_follows(inputs, study.profiles, study.settings.graph)
        endpoints = look_up_labels(follows.accounts, study.profiles, "number")[follows.edges]
        pair_tables.append(pl.DataFrame([*endpoints.T, np.ones(len(endpoints), int)], PAIR_SCHEMA))
    pairs = pl.concat(pair_tables).group_by("source", "target").agg(pl.col("count").sum())
    return Network(pairs, pl.concat(activity_tables))


def _build_day_network(
    files: StagePaths, numbers: IntArray, sources: IntArray, targets: IntArray
) -> dict[str, list[int]]:
    """Return a day's `numbers`, and its edges as indices into them, in no order of ids.

    The nodes of the day's graph come first, in the order of their `number` in nodes.parquet.
    """
    day_accounts = read_parquet(files.accounts, ["account"]).to_series()
    day_numbers = look_up_labels(day_accounts, read_parquet(files.nodes), "number")
    order = np.lexsort((numbers, day_numbers, day_numbers == 0))
    endpoints = np.argsort(order)[np.column_stack([sources, targets])]
    endpoints = endpoints[np.lexsort(endpoints.T)]
    return {"numbers": numbers[order].tolist(), "endpoints": endpoints.ravel().tolist()}


def locate_accounts(study: ReportData, pairs: pl.DataFrame) -> pl.DataFrame:
    """Return the `profiles` of `study` that have a position, the best connected in `pairs` first.

    `x` and `y` are on the grid, and the first `report.most_nodes` rows have their index as `node`.
    """
    in_degrees, out_degrees = (
        np.bincount(pairs[column], minlength=len(study.profiles) + 1)[1:]
        for column in ("target", "source")
    )
    accounts = study.profiles.with_columns(in_degree=in_degrees, out_degree=out_degrees)
    accounts = accounts.drop_nulls("x").sort(
        -pl.sum_horizontal("in_degree", "out_degree"), "number"
    )
    points = fit_to_canvas(accounts.select("x", "y").to_numpy().astype(float), GRID_SIZE)
    x, y = points.round().astype(np.int32).T
    node = pl.int_range(pl.len(), dtype=pl.Int32)
    return accounts.with_columns(
        x=x, y=y, node=pl.when(node < study.settings.report.most_nodes).then(node)
    )


def build_map(located: pl.DataFrame, pairs: pl.DataFrame) -> dict[str, Any]:
    """Return the nodes among the `located` accounts, with the strongest of their `pairs`."""
    nodes = located.drop_nulls("node")
    edges = pairs
    for column in ("source", "target"):
        indices = nodes.select(pl.col("number").cast(pl.Int32).alias(column), "node")
        edges = edges.join(indices, on=column).drop(column).rename({"node": column})
    # Among equal counts, the order of the pseudonyms' product is as good as a random one.
    shuffle_key = (pl.col("source").cast(pl.Int64) * 7919 + pl.col("target")) % 1009
    edges = edges.sort(-pl.col("count"), shuffle_key, "source", "target")
    edges = edges.head(MAX_EDGES_PER_NODE * len(nodes))
    return {
        "accountCount": len(located),
        "numbers": nodes["number"].to_list(),
        "names": dict(nodes.drop_nulls("name").select("node", "name").rows()),
        "x": nodes["x"].to_list(),
        "y": nodes["y"].to_list(),
        "inDegrees": nodes["in_degree"].to_list(),
        "groups": {column: nodes[column].fill_null(0).to_list() for column in GROUP_COLUMNS},
        "endpoints": edges.select("source", "target").to_numpy().ravel().tolist(),
    }
