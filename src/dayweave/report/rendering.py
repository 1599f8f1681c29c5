"""Render the report's pages from their templates, and write their figures."""

import base64
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
import polars as pl

from dayweave.config.targets import LATER_PAGES, OVERVIEW_PAGES
from dayweave.core.io import write_bytes, write_json
from dayweave.core.paths import FigurePaths, OverviewPaths
from dayweave.metrics.section import DEGREE_CAPTION, build_degree_chart
from dayweave.pipeline.output_directory import list_figures
from dayweave.presentation import labels
from dayweave.presentation.blocks import DayLink, Figure, Picture, ReportData, Table
from dayweave.presentation.charts import build_chart_spec, build_file_layout, write_figure
from dayweave.report.links import Linker
from dayweave.report.pages import Page, get_page_title

ASSET_DIRECTORY = Path(__file__).parent / "assets"
SCRIPT_NAMES = (
    *("dom", "data", "route", "search", "tooltip", "chart_pointer", "charts", "graph_painter"),
    *("graph_view", "day_details", "day_dialog", "timeline", "map", "panels", "explorer", "main"),
)
STYLE_NAMES = ("base", "blocks", "graphs", "overview", "print")


class Renderer:
    """Writes pages of `study`, in which `linker` finds the names to link."""

    def __init__(self, study: ReportData, linker: Linker, is_simulated: bool) -> None:
        self._root = study.root
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(ASSET_DIRECTORY),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        self._environment.filters |= {
            "format_date": labels.format_date,
            "format_period": labels.format_period,
            "group_blocks": _group_blocks,
            "split_links": linker.split,
            "page_title": get_page_title,
            "base64": lambda content: base64.b64encode(content).decode(),
        }
        self._environment.tests["day_link"] = lambda value: isinstance(value, DayLink)
        self._environment.globals |= {
            "study_title": study.settings.report.title,
            "is_simulated": is_simulated,
            "days": study.metrics["day"].to_list(),
            "navigation": [("index", *OVERVIEW_PAGES), LATER_PAGES, ("methods",)],
        }

    def write_template(self, name: str, template: str, **variables: Any) -> None:
        """Write the page `name` from `template` and its `variables`."""
        html = self._environment.get_template(template).render(name=name, **variables)
        write_bytes(OverviewPaths(self._root).page.with_stem(name), html.encode())

    def write_page(self, page: Page, **variables: Any) -> None:
        """Write `page` and the files of its figures."""
        directory = FigurePaths(self._root).directory
        charts = {}
        for block in (block for section in page.sections for block in section.blocks):
            if isinstance(block, Figure):
                layout = build_file_layout(block.title, block.caption)
                charts[block.name] = {"spec": write_figure(directory, block), "fileLayout": layout}
            elif isinstance(block, Picture):
                write_bytes(directory / f"{block.name}.png", block.png)
        if page.name == "pictures":  # its dialog fills in a day's degrees
            charts["degrees"] = {
                "spec": build_chart_spec(build_degree_chart(), pl.DataFrame()),
                "fileLayout": build_file_layout("", DEGREE_CAPTION),
            }
        self.write_template(page.name, "page.html", page=page, charts=charts, **variables)


def write_figure_manifest(root: Path, pages: Sequence[Page]) -> None:
    """List the files of the figures in `pages`, and delete the other figures of earlier reports."""
    file_names = []
    for block in (block for page in pages for section in page.sections for block in section.blocks):
        if isinstance(block, Figure):
            file_names += [f"{block.name}.svg", f"{block.name}.csv"]
        elif isinstance(block, Picture):
            file_names.append(f"{block.name}.png")
    for path in list_figures(root):
        if path.name not in file_names:
            path.unlink(missing_ok=True)
    write_json(FigurePaths(root).manifest, file_names)


def concatenate_assets(names: Sequence[str], suffix: str) -> bytes:
    """Join the assets `names`. Browsers do not load modules in a page that opens from disk."""
    return b"\n".join((ASSET_DIRECTORY / f"{name}{suffix}").read_bytes() for name in names)


def _group_blocks(blocks: list[Any]) -> list[tuple[bool, list[Any]]]:
    """Return (are_tables, group) for each run of consecutive tables, or of other `blocks`.

    The page lays out a group of figures and pictures in one grid.
    """
    return [
        (are_tables, list(group))
        for are_tables, group in groupby(blocks, lambda block: isinstance(block, Table))
    ]
