"""Draw each window of a period: in a layout of its own, or on the study's stable map."""

from collections.abc import Callable
from pathlib import Path

import polars as pl
from PIL import Image

from dayweave.analyses.accounts.drawing import draw_map
from dayweave.analyses.variants.paths import MapPaths, PicturePaths
from dayweave.analyses.variants.periods import compute_boundaries, format_start
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.analyses.variants.windows import WindowPairs
from dayweave.core.io import read_parquet, write_csv
from dayweave.core.paths import StagePaths
from dayweave.graphs.directed import DirectedGraph, select_components
from dayweave.graphs.leiden import find_leiden_communities
from dayweave.layout.forceatlas2 import compute_layout
from dayweave.layout.settings import LayoutSettings
from dayweave.pictures.drawing import draw_picture
from dayweave.pictures.stages import save_picture


def write_window_pictures(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    period: str,
    variant: VariantSettings,
    layout: LayoutSettings,
    size: int,
    timezone: str,
    seed: int,
) -> None:
    """Lay out the graph of each window of `period`, and colour it by its own communities."""

    def draw_graph(whole_graph: DirectedGraph) -> Image.Image:
        graph = select_components(whole_graph, variant.graph.component)
        adjacency = graph.to_undirected()
        positions = compute_layout(
            adjacency, layout.iterations, seed, layout.scaling, layout.gravity, engine=layout.engine
        )
        return draw_picture(positions, graph.edges, find_leiden_communities(adjacency, seed), size)

    boundaries = compute_boundaries(period, variant.window, timezone)
    _write_pictures(inputs, outputs, draw_graph, PicturePaths.picture, boundaries, timezone)


def write_window_maps(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    period: str,
    variant: VariantSettings,
    size: int,
    timezone: str,
) -> None:
    """Draw all components of each window of `period` at the positions in `inputs.account_table`."""
    accounts = read_parquet(inputs.account_table)

    def draw_graph(graph: DirectedGraph) -> Image.Image:
        sources, targets = (graph.accounts.gather(nodes) for nodes in graph.edges.T)
        return draw_map(accounts, pl.DataFrame({"source": sources, "target": targets}), size)

    boundaries = compute_boundaries(period, variant.window, timezone)
    _write_pictures(inputs, outputs, draw_graph, MapPaths.picture, boundaries, timezone)


def _write_pictures(
    inputs: StagePaths,
    outputs: StagePaths,
    draw_graph: Callable[[DirectedGraph], Image.Image],
    picture_template: Path,
    boundaries: list[int],
    timezone: str,
) -> None:
    """Write a picture of each window that has an edge, and the manifest that lists them."""
    rows = []
    for index, graph in enumerate(WindowPairs.read(inputs).iterate_graphs(len(boundaries) - 1)):
        if graph.node_count:
            file_name = picture_template.name.format(window=f"{index:02}")
            save_picture(draw_graph(graph), outputs.manifest.with_name(file_name))
            rows.append((format_start(boundaries[index], timezone), file_name))
    schema = dict.fromkeys(("start", "file"), pl.String)
    write_csv(outputs.manifest, pl.DataFrame(rows, schema, orient="row"))
