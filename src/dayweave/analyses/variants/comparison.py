"""The stage that compares every variant with the main study."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from dayweave.analyses.variants.correlation import (
    COMPARED_METRICS,
    COMPARISON_SCHEMA,
    compare_series,
)
from dayweave.analyses.variants.findings import (
    FINDING_SCHEMA,
    EventTables,
    Findings,
    check_findings,
)
from dayweave.analyses.variants.paths import VariantEventPaths, VariantPaths
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.analyses.variants.status import VariantStatus
from dayweave.core.io import read_csv, read_json, read_parquet, write_csv, write_json
from dayweave.core.paths import StagePaths
from dayweave.core.status import Status
from dayweave.days.stubs import STUB_NOTE

DIGITS = 4


def write_comparison(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    root: Path,
    variants: Mapping[str, VariantSettings],
) -> None:
    """Write the rank correlations of `variants` in `root`, and which findings hold in each."""
    comparisons, findings = [COMPARISON_SCHEMA.to_frame()], [FINDING_SCHEMA.to_frame()]
    if variants:
        main_series = read_main_series(inputs.metrics, inputs.polarisation)
        main_tables = _read_event_tables(inputs)
        has_camps = not read_parquet(inputs.camp_members).is_empty()
        main = Findings(main_series["day"].to_list(), main_tables, has_camps)
        # A stub is extreme in every variant, which would raise each correlation.
        stubs = main_tables.events.filter(note=STUB_NOTE)
        main_series = main_series.join(stubs, "day", "anti", maintain_order="left")
    for name, variant in variants.items():
        paths = VariantPaths(root, name=name)
        series = read_series(paths.table)
        comparisons.append(compare_series(name, variant.window, series, main_series))
        status: VariantStatus = read_json(paths.variant_status, VariantStatus)
        tables = None
        if variant.window == "1d" and not status.skip_reason:
            tables = _read_event_tables(StagePaths(VariantEventPaths(root, name=name).select()))
        variant_findings = Findings(series["day"].to_list(), tables, status.has_camps)
        findings.append(check_findings(name, variant_findings, main))
    comparison = pl.concat(comparisons).with_columns(pl.col(pl.Float64).round(DIGITS))
    write_csv(outputs.comparison, comparison)
    write_csv(outputs.findings, pl.concat(findings))
    write_json(outputs.status, Status(None if variants else "no variants are set"))


def read_series(path: Path) -> pl.DataFrame:
    """Read the main study's or a variant's `metrics.csv` at `path`, with its columns typed."""
    table = read_csv(path)
    numeric_columns = pl.exclude("start", "day", "paths", "partial").cast(pl.Float64)
    return table.with_columns(numeric_columns, pl.col("^partial$") == "true")


def read_main_series(metrics_path: Path, polarisation_path: Path) -> pl.DataFrame:
    """Return `day` and COMPARED_METRICS of the main study."""
    polarisation = read_series(polarisation_path).select("day", "polarisation")
    table = read_series(metrics_path).join(polarisation, "day", "left", maintain_order="left")
    return table.select("day", *COMPARED_METRICS)


def _read_event_tables(files: StagePaths) -> EventTables:
    """Read the results of `events`. The timeline has no rows if there are too few days to rank."""
    tables = EventTables(*(read_csv(getattr(files, name)) for name in EventTables._fields))
    if read_json(files.status, Status).skip_reason:
        return tables._replace(timeline=tables.timeline.clear())
    return tables
