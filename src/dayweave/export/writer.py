"""Copy the allowed part of the current results into a new directory."""

import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from dayweave.config.targets import TARGETS
from dayweave.core.errors import UserError
from dayweave.core.io import read_csv, read_json, read_parquet, write_bytes, write_json
from dayweave.core.paths import (
    AuditPaths,
    DayPaths,
    GraphPaths,
    PicturePaths,
    ReportPaths,
    StatePaths,
)
from dayweave.export.allowlist import filter_settings, is_allowed, is_allowed_figure
from dayweave.export.variants import (
    assign_public_names,
    filter_variant_settings,
    iterate_variant_tables,
)
from dayweave.pipeline.integrity import find_changed_file
from dayweave.pipeline.output_directory import check_format_version, list_figures
from dayweave.pipeline.provenance import has_unrecorded_removal, list_current_targets

README = """\
Aggregate results of a study made with dayweave.

The tables are dayweave's own, without the columns that name accounts, posts, files, hashtags or
words. `pictures/` has each day's graph, and `figures/` the charts. `provenance.json` has the
settings, the software versions and the checksums of the inputs. A study with a report also has
`methods.txt`.
"""
README_POST_IDS = "\n`post_ids.txt` lists the posts. Whoever looks one up finds its author.\n"
README_GRAPHS = (
    "\n`graphs/` has each day's edges. Nodes are numbered afresh each day, but a graph's shape can "
    "identify its larger accounts.\n"
)


class ExportSummary(NamedTuple):
    file_count: int
    post_id_count: int
    outdated_targets: list[str]  # their results stayed behind
    variant_names: dict[str, str]  # each variant's name in the export


class _ExportedFile(NamedTuple):
    target: str
    source: Path
    name: str  # relative to the export's directory
    columns: str | None = None  # the allowed columns of a table; None to copy the file


def write_export(
    root: Path, output_directory: Path, include_post_ids: bool, include_graphs: bool
) -> ExportSummary:
    """Export the results in `root` to `output_directory`, which appears whole or not at all."""
    check_format_version(root)
    if not StatePaths(root).provenance.exists():
        raise UserError(f"{root} holds no finished run: pass the directory that dayweave run wrote")
    current_targets = list_current_targets(root)
    # Only modification times show which results follow such a removal, and a copy changes them.
    if "audit" not in current_targets or has_unrecorded_removal(root):
        raise UserError(
            f"{root} holds no finished run for the current dumps, settings and removal list: "
            "run dayweave run again"
        )
    if include_graphs and "graphs" not in current_targets:
        raise UserError("--graphs: run the target metrics first")
    if output_directory.exists() and (
        not output_directory.is_dir() or any(output_directory.iterdir())
    ):
        raise UserError(
            f"{output_directory} is not an empty directory: its content would be published too"
        )
    output_directory = output_directory.resolve()
    output_directory.parent.mkdir(parents=True, exist_ok=True)
    _check_unchanged(root, [AuditPaths(root).day_audit])
    days = read_csv(AuditPaths(root).day_audit)["day"].to_list()
    with tempfile.TemporaryDirectory(prefix=".tmp.", dir=output_directory.parent) as parent:
        directory = Path(parent) / "export"
        variant_names = assign_public_names(_read_variant_settings(root))
        outdated_targets = _copy_files(root, directory, days, current_targets, variant_names)
        write_json(directory / "provenance.json", _filter_provenance(root))
        readme = README
        post_id_count = 0
        if include_post_ids:
            readme += README_POST_IDS
            post_id_count = _write_post_ids(root, directory / "post_ids.txt", days)
        if include_graphs:
            readme += README_GRAPHS
            for day in days:
                _write_graph(GraphPaths(root, day), directory / "graphs" / f"{day}.csv")
        write_bytes(directory / "README.txt", readme.encode())
        directory.replace(output_directory)
    file_count = sum(path.is_file() for path in output_directory.rglob("*"))
    return ExportSummary(file_count, post_id_count, outdated_targets, variant_names)


def _check_unchanged(root: Path, paths: Iterable[Path]) -> None:
    if path := find_changed_file(root, paths):
        raise UserError(f"{path} changed since it was written: run dayweave run again")


def _iterate_allowed_files(
    root: Path, days: list[str], variant_names: Mapping[str, str], report_target: str
) -> Iterator[_ExportedFile]:
    for target in TARGETS.values():
        templates = target.paths.get_templates()
        for name, columns in target.exported_tables.items():
            yield _ExportedFile(target.name, root / templates[name], templates[name], columns)
    for source, name, columns in iterate_variant_tables(variant_names):
        yield _ExportedFile("variants", root / source, name, columns)
    for day in days:
        yield _ExportedFile("pictures", PicturePaths(root, day).picture, f"pictures/{day}.png")
    yield _ExportedFile(report_target, ReportPaths(root).methods, "methods.txt")
    for path in list_figures(root):
        if is_allowed_figure(path.stem) and path.suffix != ".csv":
            yield _ExportedFile(report_target, path, f"figures/{path.name}")


def _copy_files(
    root: Path,
    directory: Path,
    days: list[str],
    current_targets: Collection[str],
    variant_names: Mapping[str, str],
) -> list[str]:
    """Copy the allowed files of `current_targets`, and return the other targets that have any."""
    outdated_targets = set()
    # `overview` rewrites the methods and deletes all other figures, so what exists is current.
    report_target = "overview" if "overview" in current_targets else "report"
    allowed_files = _iterate_allowed_files(root, days, variant_names, report_target)
    files = [file for file in allowed_files if file.source.exists()]
    _check_unchanged(root, (file.source for file in files if file.target in current_targets))
    for target, source, name, columns in files:
        if target not in current_targets:
            outdated_targets.add(target)
        elif columns is None:
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, directory / name)
        elif len(table := read_csv(source, unescape=False)):
            table = table.select(column for column in table.columns if is_allowed(column, columns))
            table = table.with_columns(pl.col("^variant$").replace(variant_names))
            write_bytes(directory / name, table.write_csv().encode())
    return sorted(outdated_targets)


def _read_variant_settings(root: Path) -> dict[str, Any]:
    return read_json(StatePaths(root).provenance)["settings"].get("variants", {})


def _filter_provenance(root: Path) -> dict[str, object]:
    provenance = read_json(StatePaths(root).provenance)
    dumps = sorted(
        (dump["sha256"], dump["format"]) for dump in provenance["inputs"] if dump["format"]
    )
    return {
        "format": provenance["format"],
        "versions": provenance["versions"],
        "settings": filter_settings(provenance["settings"])
        | {"variants": filter_variant_settings(_read_variant_settings(root))},
        "inputs": [{"format": name, "sha256": checksum} for checksum, name in dumps],
    }


def _write_post_ids(root: Path, path: Path, days: list[str]) -> int:
    count = 0
    with path.open("w", encoding="utf-8") as file:
        for day in days:
            post_ids = read_parquet(DayPaths(root, day).posts, ["post"])["post"].drop_nulls()
            file.writelines(f"{post_id}\n" for post_id in post_ids)
            count += len(post_ids)
    if not count:
        raise UserError("--post-ids: the dumps have no post ids")
    return count


def _write_graph(files: GraphPaths, path: Path) -> None:
    """Write the edges between pseudonyms, sorted by them: the stored order is the accounts'."""
    numbers, edges = read_parquet(files.nodes, ["number"])["number"], read_parquet(files.edges)
    edges = edges.with_columns(
        pl.Series(column, numbers.gather(edges[column])) for column in ("source", "target")
    )
    write_bytes(path, edges.sort("source", "target").write_csv().encode())
