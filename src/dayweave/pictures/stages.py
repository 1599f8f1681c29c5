"""Lay out and draw one day."""

import zlib
from pathlib import Path

import polars as pl
from PIL import Image

from dayweave.core.io import read_parquet, write_atomically, write_csv
from dayweave.core.paths import StagePaths
from dayweave.core.types import IntArray
from dayweave.graphs.directed import read_graph
from dayweave.layout.settings import LayoutSettings
from dayweave.layout.stages import read_layout, write_layout
from dayweave.pictures.coverage import append_note, draw_note, measure_low_coverage
from dayweave.pictures.density import draw_density, tile_channels
from dayweave.pictures.drawing import PALETTE, draw_cnn_input, draw_picture
from dayweave.pictures.settings import PictureSettings


def write_layout_and_cnn_inputs(
    inputs: StagePaths, outputs: StagePaths, *, layout: LayoutSettings, seed: int
) -> None:
    graph = read_graph(inputs)
    adjacency = graph.to_undirected()
    write_layout(outputs.layout, adjacency, layout, seed)
    positions = read_layout(outputs)  # at the stored precision, as every other stage reads them
    save_picture(draw_cnn_input(positions, graph.edges), outputs.cnn_input)
    save_picture(tile_channels(draw_density(positions, graph.edges, adjacency)), outputs.density)


def write_day_picture(inputs: StagePaths, outputs: StagePaths, *, picture: PictureSettings) -> None:
    groups, legend = read_colour_groups(inputs, picture)
    image = draw_picture(read_layout(inputs), read_graph(inputs).edges, groups, picture.size)
    coverage = measure_low_coverage(inputs, len(groups))
    if coverage:
        draw_note(image, coverage)
    save_picture(image, outputs.picture)
    colours = pl.Series(PALETTE[: len(legend)], dtype=pl.String)
    write_csv(outputs.legend, append_note(legend.with_columns(colour=colours), coverage))


def read_colour_groups(
    files: StagePaths, picture: PictureSettings
) -> tuple[IntArray, pl.DataFrame]:
    """Return each node's index in PALETTE or -1, and the coloured groups with their sizes."""
    source = files.partition if picture.colour_by == "community" else files.nodes
    groups = read_parquet(source, [picture.colour_by]).to_series()
    sizes = groups.drop_nulls().value_counts(name="nodes")
    legend = sizes.sort("nodes", groups.name, descending=[True, False]).head(len(PALETTE))
    indices = groups.replace_strict(
        legend[groups.name], range(len(legend)), default=-1, return_dtype=pl.Int64
    )
    return indices.to_numpy(), legend


def save_picture(image: Image.Image, path: Path) -> None:
    """Save `image` with run-length compression, which on drawings is faster and no larger."""
    with write_atomically(path) as temporary_path:
        image.save(temporary_path, compress_type=zlib.Z_RLE, dpi=(300, 300))
