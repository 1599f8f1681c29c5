"""Compose panels of the map into one figure, 180 mm wide, with titles and a legend."""

import base64
import datetime
import io
from html import escape
from itertools import groupby
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from PIL import Image

DEFAULT_PANEL_COUNT = 5  # beside the panel of all days
MAX_DAYS_FOR_DAILY_PANELS = 20
WIDTH = 510  # in points, as are the other lengths
DPI = 300
TITLE_HEIGHT = 22
LEGEND_ROW_HEIGHT = 11
MAX_LEGEND_LENGTH = 42  # characters


class Panel(NamedTuple):
    title: str
    subtitle: str
    image: Image.Image


def select_default_intervals(days: list[str]) -> list[str]:
    """Return evenly spread weeks of the sorted `days`, or single days of a short study."""
    groups = [[day] for day in days]
    if len(days) > MAX_DAYS_FOR_DAILY_PANELS:
        weeks = groupby(days, lambda day: datetime.date.fromisoformat(day).isocalendar()[:2])
        groups = [list(week) for _, week in weeks]
        longest = max(map(len, groups))
        groups = [week for week in groups if len(week) >= longest - 1]
    count = min(DEFAULT_PANEL_COUNT, len(groups)) if len(days) > 1 else 0
    indices = np.linspace(0, len(groups) - 1, count).round().astype(int)
    return [f"{groups[index][0]}/{groups[index][-1]}" for index in indices]


def count_columns(panel_count: int) -> int:
    return 2 if panel_count == 4 else min(panel_count, 3)


def compute_panel_pixels(panel_count: int) -> int:
    return round(WIDTH / count_columns(panel_count) / 72 * DPI)


def compose_svg(panels: list[Panel], legend: list[tuple[str, str]]) -> str:
    """Return the figure of `panels` above the (colour, name) entries of `legend`."""
    column_count = count_columns(len(panels))
    side = WIDTH / column_count
    elements = []
    for index, panel in enumerate(panels):
        row, column = divmod(index, column_count)
        x, y = column * side, row * (side + TITLE_HEIGHT)
        buffer = io.BytesIO()
        panel.image.save(buffer, "png", compress_level=1)
        elements += [
            f'<text x="{x + 4}" y="{y + 10}" font-size="7.5"><tspan font-weight="bold">'
            f"{ascii_lowercase[index]}</tspan>\u2002{escape(panel.title)}</text>",
            f'<text x="{x + 4}" y="{y + 19}" fill="#5f6368">{escape(panel.subtitle)}</text>',
            f'<image x="{x}" y="{y + TITLE_HEIGHT}" width="{side}" height="{side}" '
            f'href="data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"/>',
        ]
    top = -(-len(panels) // column_count) * (side + TITLE_HEIGHT) + 8
    for index, (colour, name) in enumerate(legend):
        row, column = divmod(index, 3)
        x, y = column * WIDTH / 3, top + row * LEGEND_ROW_HEIGHT
        text = "".join(filter(str.isprintable, name))[:MAX_LEGEND_LENGTH]
        elements += [
            f'<circle cx="{x + 7}" cy="{y - 2.3}" r="3" fill="{colour}"/>',
            f'<text x="{x + 13}" y="{y}">{escape(text)}</text>',
        ]
    height = top + -(-len(legend) // 3) * LEGEND_ROW_HEIGHT
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        'font-family="Liberation Sans, Helvetica, Arial, sans-serif" font-size="6.5">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(elements)}</svg>'
    )
