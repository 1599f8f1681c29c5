"""Prepare the inputs of `dayweave predict` and `predict_metrics`, which apply a saved model."""

import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from dayweave.analyses.cnn.model import Model, load_model
from dayweave.analyses.cnn.shipped import SHIPPED_MODEL_PATH
from dayweave.core.errors import UserError
from dayweave.core.paths import GraphPaths, LayoutPaths, StagePaths
from dayweave.graphs.adjacency import get_arcs
from dayweave.graphs.directed import (
    DirectedGraph,
    extract_numbered_giant_component,
    index_accounts,
    read_graph,
)
from dayweave.layout.forceatlas2 import compute_layout
from dayweave.layout.stages import read_layout
from dayweave.pictures.density import Density, draw_density, read_density_image

if TYPE_CHECKING:
    import igraph


def load_predictor(path: Path | None) -> Model:
    """Load the model file at `path`, or the package's pretrained model if `path` is None."""
    path = SHIPPED_MODEL_PATH if path is None else path.expanduser()
    if path.is_file() and not path.stat().st_size:
        raise UserError(f"{path} is empty, because its study had too few days to train a model")
    return load_model(path)


def is_model_file(path: Path) -> bool:
    """Return whether `path` has the suffix of a model, or is an archive that PyTorch wrote."""
    if path.suffix.lower() == ".pt":
        return True
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return any(name.endswith("/data.pkl") for name in archive.namelist())


def compute_density(graph: igraph.Graph, model: Model, name: str = "the graph") -> Density:
    """Return the density image of the giant component of `graph`, laid out as `model` expects.

    `name` identifies the graph in error messages.
    """
    component = extract_numbered_giant_component(graph.vcount(), get_arcs(graph))
    return _draw_graph(component, model, name)


def read_densities(
    path: Path, model: Model, current_targets: Collection[str]
) -> Iterator[tuple[str, Density]]:
    """Yield (name, density image) for each graph at `path`.

    `path` is a results directory, a density.png, a GraphML file or a table of edges. A graph
    without a layout is laid out with the settings stored in `model`. Of a results directory, only
    the files of `current_targets` are read.
    """
    name = str(path)
    if path.is_dir():
        yield from _read_day_densities(path, model, current_targets)
    elif path.suffix.lower() == ".png":
        yield name, read_density_image(path)
    elif path.suffix.lower() == ".graphml":
        yield name, compute_density(_read_graphml(path), model, name)
    else:
        accounts, pairs = index_accounts(_read_edge_table(path))
        component = extract_numbered_giant_component(len(accounts), pairs)
        yield name, _draw_graph(component, model, name)


def _draw_graph(graph: DirectedGraph, model: Model, name: str) -> Density:
    """Lay out `graph` with the settings stored in `model`, and return its density image."""
    if not graph.node_count:
        raise UserError(f"{name} has no edges between distinct nodes")
    adjacency = graph.to_undirected()
    layout = model.layout
    positions = compute_layout(
        adjacency, int(layout["iterations"]), 0, layout["scaling"], layout["gravity"]
    )
    return draw_density(positions, graph.edges, adjacency)


def _read_day_densities(
    root: Path, model: Model, current_targets: Collection[str]
) -> Iterator[tuple[str, Density]]:
    """Yield (day, density image) for each day in `root` with a nonempty graph."""
    directories = sorted(root.glob("days/*"))
    days = [path.name for path in directories if GraphPaths(root, path.name).edges.exists()]
    if not days:
        raise UserError(f"{root} contains no graphs: run the target metrics or pictures first")
    if "graphs" not in current_targets:
        raise UserError(
            f"the graphs in {root} predate the current dumps, settings or removal list: "
            "run the target metrics or pictures again"
        )
    for day in days:
        files = StagePaths(GraphPaths(root, day).select() | LayoutPaths(root, day).select())
        graph = read_graph(files)
        if not graph.node_count:
            continue
        if "layouts" in current_targets and files.layout.exists():
            yield day, draw_density(read_layout(files), graph.edges, graph.to_undirected())
        else:
            yield day, _draw_graph(graph, model, day)


def _read_graphml(path: Path) -> igraph.Graph:
    import igraph

    try:
        return igraph.Graph.Read_GraphML(str(path))
    except igraph.InternalError:
        raise UserError(f"{path} is not valid GraphML") from None


def _read_edge_table(path: Path) -> pl.DataFrame:
    """Read the `source,target` table at `path` with the reader for tables of follows."""
    from dayweave.dumps.accounts import resolve_reference
    from dayweave.dumps.discovery import Dump
    from dayweave.dumps.reading import read_dump
    from dayweave.dumps.records import ReadStatistics
    from dayweave.dumps.settings import ReadSettings
    from dayweave.dumps.shards import validate_side_rows
    from dayweave.dumps.text import UnreadableError

    path.stat()  # raise FileNotFoundError here, so that it is not reported as a format error
    dump = Dump(str(path), path, side_table="follows")
    statistics = ReadStatistics()
    try:
        tables = [
            validate_side_rows(batch.side_rows, statistics)
            for batch in read_dump(dump, {}, ReadSettings(), statistics)
            if batch.side_rows is not None
        ]
    except UnreadableError:
        tables = []
    if statistics.rejected:
        line_number, reason = min(statistics.rejected)
        raise UserError(f"{path}, line {line_number}: {reason}")
    if not tables:
        raise UserError(f"{path} is not a density.png, a GraphML file or a table of source,target")
    return pl.concat(tables).select(resolve_reference(pl.col("source", "target")))
