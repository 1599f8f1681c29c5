"""Draw interactions on the map, where an account always has the same position and colour."""

from typing import Literal

import numpy as np
import polars as pl
from PIL import Image, ImageColor

from dayweave.core.types import FloatArray, IntArray
from dayweave.graphs.pooled import look_up_labels
from dayweave.pictures.drawing import DEFAULT_COLOUR, PALETTE, fit_to_canvas
from dayweave.pictures.raster import add_lines, composite_on_white, convert_to_pixels, draw_discs

type ColourBy = Literal["camp", "community"]

MAX_EDGES = 200_000  # more are sampled evenly, since they change only the shading
MAX_DISC_COVERAGE = 0.03  # of the image
INACTIVE_GREY = 0.93
MIN_RADIUS, MAX_RADIUS = 0.0011, 0.014  # as fractions of the image's side


def get_group_colour(group: int) -> str:
    """Return the colour of the camp or community numbered `group`; 0 is no group."""
    return PALETTE[group - 1] if 0 < group <= len(PALETTE) else DEFAULT_COLOUR


def compute_full_degree(edges: IntArray) -> float:
    """Return the in-degree for MAX_RADIUS: the highest, or more if discs would fill the image."""
    crowded_degree = len(edges) * np.pi * MAX_RADIUS**2 / MAX_DISC_COVERAGE
    return float(np.bincount(edges[:, 1]).max(initial=10).clip(crowded_degree))


class MapCanvas:
    """The rows of accounts.parquet that have a position, in a square of `size` pixels a side."""

    def __init__(self, accounts: pl.DataFrame, size: int, colour_by: ColourBy) -> None:
        accounts = accounts.drop_nulls("x")
        self._size = size
        self._indices = accounts.select("account").with_row_index("number", 1)
        self._points = fit_to_canvas(accounts.select("x", "y").to_numpy().astype(float), size)
        palette = [ImageColor.getrgb(get_group_colour(group)) for group in range(len(PALETTE) + 2)]
        groups = accounts[colour_by].fill_null(0).clip(0, len(PALETTE) + 1).to_numpy()
        self._colours = np.array(palette)[groups] / 255
        self._min_radius = size * np.clip(0.2 / max(1, len(accounts)) ** 0.5, MIN_RADIUS, 0.008)

    def index_pairs(self, accounts: pl.Series, pairs: IntArray) -> IntArray:
        """Return the (m, 2) `pairs` of `accounts` as nodes of the map, without those off it."""
        edges = look_up_labels(accounts, self._indices, "number").astype(np.int32)[pairs] - 1
        return edges[(edges >= 0).all(axis=1)]

    def draw(self, edges: IntArray, full_degree: float | None = None) -> Image.Image:
        """Draw the distinct `edges` and their accounts over the other accounts in light grey.

        A disc's area grows with its in-degree, and reaches MAX_RADIUS at `full_degree`.
        """
        points, colours = self._points, self._colours
        canvas = np.zeros((self._size, self._size, 4), np.float32)
        lines = edges[:: 1 + len(edges) // MAX_EDGES]
        length = np.hypot(*(points[lines[:, 0]] - points[lines[:, 1]]).T).sum()
        opacity = min(0.5, 0.15 * self._size**2 / max(1.0, length))
        weights = np.column_stack([colours[lines[:, 0]], np.ones(len(lines))]) * opacity
        add_lines(canvas, points, lines, weights.astype(np.float32))
        composite_on_white(canvas, 0.7)

        is_active = np.bincount(edges.ravel(), minlength=len(points)) > 0
        backdrop = np.ones_like(canvas)
        self._draw_nodes(backdrop, ~is_active, self._min_radius, np.full(3, INACTIVE_GREY), 1.0)
        canvas *= backdrop
        degrees = np.bincount(edges[:, 1], minlength=len(points))
        scale = np.sqrt(degrees / (full_degree or compute_full_degree(edges)))
        radii = self._min_radius + scale * MAX_RADIUS * self._size
        is_hub = scale > 0.2
        self._draw_nodes(canvas, is_active & ~is_hub, radii, colours, 0.8)
        self._draw_nodes(canvas, is_hub, radii + self._size / 900, np.ones(3), 1.0)
        self._draw_nodes(canvas, is_hub, radii, 0.85 * colours, 0.9)
        return Image.fromarray(convert_to_pixels(canvas, 3))

    def _draw_nodes(
        self,
        canvas: FloatArray,
        mask: np.ndarray,
        radii: FloatArray | float,
        colours: FloatArray,
        opacity: float,
    ) -> None:
        """Draw the nodes of `mask`. `radii` and `colours` are given per node, or once for all."""
        node_radii = np.broadcast_to(radii, len(mask))[mask]
        node_colours = np.broadcast_to(colours, (len(mask), 3))[mask]
        draw_discs(canvas, self._points[mask], node_radii, node_colours, opacity)


def draw_map(accounts: pl.DataFrame, pairs: pl.DataFrame, size: int) -> Image.Image:
    """Draw the `source` and `target` accounts of `pairs` on the map of `accounts`.

    `accounts` is accounts.parquet. The colours are those of the camps, or else of the communities.
    """
    canvas = MapCanvas(accounts, size, "camp" if accounts["camp"].count() else "community")
    pairs = pairs.select("source", "target").unique(maintain_order=True)
    endpoints = pl.concat([pairs["source"], pairs["target"]])
    return canvas.draw(canvas.index_pairs(endpoints, np.arange(len(endpoints)).reshape(2, -1).T))
