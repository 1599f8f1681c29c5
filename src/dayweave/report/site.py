"""The stages that write the report: first the overview, and later the pages of the models."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl
import vl_convert

from dayweave.config.model import CoreSettings
from dayweave.config.targets import LATER_PAGES, OVERVIEW_PAGES
from dayweave.core.io import (
    read_json,
    read_parquet,
    write_bytes,
    write_csv,
    write_json,
    write_parquet,
)
from dayweave.core.paths import ReportPaths, StagePaths
from dayweave.days.manifest import Index
from dayweave.dumps.records import SIMULATED_NOTE
from dayweave.presentation.anonymization import describe_missing_names, list_private_words
from dayweave.presentation.blocks import ReportData
from dayweave.report import rendering
from dayweave.report.calendar import build_months
from dayweave.report.explorer import collect_day_remarks, write_explorer_data
from dayweave.report.item_records import count_items
from dayweave.report.links import Linker
from dayweave.report.methods import build_methods
from dayweave.report.pages import Page, build_page
from dayweave.report.study import read_study

MIN_COMMON_COUNT = 100  # accounts, summed over the days, for an item to be ordinary vocabulary


def write_overview(
    inputs: StagePaths, outputs: StagePaths, *, root: Path, settings: CoreSettings
) -> None:
    """Write index.html and OVERVIEW_PAGES from the results in `root`.

    Each of LATER_PAGES becomes a notice, so that none outlives the data that it showed.
    """
    study, is_simulated = read_study(inputs, root, settings), _is_simulated(inputs)
    write_csv(outputs.pseudonyms, study.profiles.select("number", "account", "handle"))
    item_counts = count_items(inputs)
    common_items = item_counts.filter(pl.col("count") >= MIN_COMMON_COUNT)["item"]
    private_words = list_private_words(study.profiles, settings.report, common_items)
    write_parquet(outputs.private_words, private_words.to_frame())
    study = study._replace(private_words=private_words)
    pages = [build_page(name, study) for name in OVERVIEW_PAGES]
    sections = [section for page in pages for section in page.sections]
    entries = write_explorer_data(inputs, study, sections, item_counts, is_simulated)
    write_parquet(outputs.search_entries, entries)

    write_bytes(outputs.chart_library, vl_convert.javascript_bundle().encode())  # type: ignore[call-arg]
    script = rendering.concatenate_assets(rendering.SCRIPT_NAMES, ".js")
    write_bytes(outputs.site_script, b'"use strict";\n' + script)
    write_bytes(outputs.site_style, rendering.concatenate_assets(rendering.STYLE_NAMES, ".css"))

    naming_hint = describe_missing_names(study.profiles, settings.report)
    write_json(outputs.notices, [naming_hint] if naming_hint else [])
    renderer = rendering.Renderer(study, Linker(entries), is_simulated)
    finding_kinds = {
        day: list(dict.fromkeys(kind for kind, _ in remarks))
        for day, remarks in collect_day_remarks(sections).items()
    }
    months = build_months(study.metrics["day"].to_list(), finding_kinds)
    rendering.write_figure_manifest(root, pages)
    for page in (*pages, *(Page(name, []) for name in LATER_PAGES)):
        renderer.write_page(page, months=months)
    _write_methods(renderer, study, pages)
    renderer.write_template(
        "index",
        "overview.html",
        pages={page.name: page for page in pages},
        warnings=[sentence for section in sections for sentence in section.warnings],
        naming_hint=naming_hint,
        post_count=study.metrics["posts"].sum(),
        account_count=study.profiles["first_day"].count() or study.profiles["x"].count(),
    )


def write_later_pages(
    inputs: StagePaths, outputs: StagePaths, *, root: Path, settings: CoreSettings
) -> None:
    """Write LATER_PAGES from the results in `root`, and the methods of all pages."""
    study = read_study(inputs, root, settings)
    study = study._replace(private_words=read_parquet(inputs.private_words).to_series())
    pages = [build_page(name, study) for name in (*OVERVIEW_PAGES, *LATER_PAGES)]
    linker = Linker(read_parquet(inputs.search_entries))
    renderer = rendering.Renderer(study, linker, _is_simulated(inputs))
    rendering.write_figure_manifest(root, pages)
    for page in pages[len(OVERVIEW_PAGES) :]:
        renderer.write_page(page)
    _write_methods(renderer, study, pages)
    write_json(outputs.page_list, LATER_PAGES)


def _is_simulated(inputs: StagePaths) -> bool:
    index: Index = read_json(inputs.index, Index)
    return any(SIMULATED_NOTE in dump.notes for dump in index.dumps if dump.format)


def _write_methods(renderer: rendering.Renderer, study: ReportData, pages: Sequence[Page]) -> None:
    methods = build_methods(study, [section for page in pages for section in page.sections])
    paths = ReportPaths(study.root)
    write_bytes(paths.methods, methods.format_text().encode())
    write_bytes(paths.bibliography, methods.format_bibtex().encode())
    is_complete = len(pages) > len(OVERVIEW_PAGES)
    renderer.write_template("methods", "methods.html", methods=methods, is_complete=is_complete)
