"""Say in a day's picture and legend that its largest component leaves out many accounts."""

from typing import NamedTuple

import numpy as np
import polars as pl
from PIL import Image, ImageDraw, ImageFont

from dayweave.core.io import read_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.adjacency import build_adjacency, label_components

MAX_NOTED_FRACTION = 0.75  # a picture with no more of the interacting accounts gets the note
NOTE_COLOUR = "#4a5058"
MIN_FONT_SIZE = 9


class Coverage(NamedTuple):
    """Numbers of accounts on one day."""

    drawn_count: int
    account_count: int  # all that interact
    second_component_size: int

    @property
    def note(self) -> str:
        return (
            f"Largest component only: {self.drawn_count:,} of {self.account_count:,} accounts. "
            f"The next largest has {self.second_component_size:,}."
        )


def measure_low_coverage(inputs: StagePaths, drawn_count: int) -> Coverage | None:
    """Return the Coverage of `drawn_count` nodes among the day's `accounts` and `pairs`, if low."""
    account_count = len(read_parquet(inputs.accounts, ["account"]))
    if not 0 < drawn_count <= MAX_NOTED_FRACTION * account_count:
        return None
    pairs = read_parquet(inputs.pairs, ["source", "target"]).to_numpy(order="c")
    sizes = np.bincount(label_components(*build_adjacency(account_count, pairs)))
    return Coverage(drawn_count, account_count, int(np.sort(sizes)[-2]))


def draw_note(image: Image.Image, coverage: Coverage) -> None:
    """Write the note of `coverage` in the lower left corner of `image`."""
    font_size = max(MIN_FONT_SIZE, image.width // 60)
    font = ImageFont.load_default(font_size)
    fits_one_line = font.getlength(coverage.note) < image.width - font_size
    text = coverage.note if fits_one_line else coverage.note.replace(". ", ".\n")
    position = font_size // 2, image.height - font_size // 3
    ImageDraw.Draw(image).text(
        position, text, NOTE_COLOUR, font, "ld", stroke_width=font_size // 8, stroke_fill="white"
    )


def append_note(legend: pl.DataFrame, coverage: Coverage | None) -> pl.DataFrame:
    """Return `legend` with the column `note`, and a row for the accounts that `coverage` omits."""
    legend = legend.with_columns(note=pl.lit(None, pl.String))
    if coverage is None:
        return legend
    omitted_count = coverage.account_count - coverage.drawn_count
    row = pl.DataFrame({"nodes": omitted_count, "note": f"Not drawn. {coverage.note}"})
    return pl.concat([legend, row], how="diagonal_relaxed")
