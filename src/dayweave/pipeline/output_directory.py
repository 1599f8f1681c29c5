"""Validate, initialize and clean a results directory."""

from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError

from dayweave.analyses.variants.cleanup import delete_variant_periods
from dayweave.config.targets import TARGETS, iterate_templates
from dayweave.core.errors import UserError
from dayweave.core.io import read_json, write_json
from dayweave.core.paths import FigurePaths, StatePaths, find_files

# Format 2 adds columns: language and urls to posts, weight to interactions, and one to the audit.
FORMAT_VERSION = 2


def list_reserved_names() -> list[str]:
    """Return the names, directly under a results directory, that runs write or delete."""
    templates = [template for _, _, template in iterate_templates()]
    templates += [*StatePaths.get_templates().values(), ".snakemake"]
    return sorted({Path(template).parts[0] for template in templates})


def check_format_version(root: Path) -> None:
    """Raise UserError if the results in `root` are in a newer format than FORMAT_VERSION."""
    path = StatePaths(root).format_version
    try:
        version = read_json(path, dict[str, int])["version"] if path.exists() else 0
    except DecodeError, KeyError:
        raise UserError(
            f'{path} is damaged: it should hold {{"version": {FORMAT_VERSION}}}'
        ) from None
    if version > FORMAT_VERSION:
        raise UserError(f"{root} has results in format {version}: upgrade dayweave")


def validate_output_directory(root: Path) -> None:
    """Raise UserError if a run in `root` could replace a file that dayweave did not write."""
    if StatePaths(root).format_version.exists():
        check_format_version(root)
        return
    if root.exists() and not root.is_dir():
        raise UserError(f"{root} is a file: results need a directory")
    for name in list_reserved_names():
        if not name.startswith(".") and (root / name).exists():
            raise UserError(
                f"{root / name} exists and is not marked as dayweave's: move it, "
                "or choose another results directory"
            )


def initialize_output_directory(root: Path) -> None:
    path = StatePaths(root).format_version
    if not path.exists():
        write_json(path, {"version": FORMAT_VERSION})


def list_figures(root: Path) -> list[Path]:
    """Return the figure files that the latest report in `root` wrote."""
    figures = FigurePaths(root)
    names = read_json(figures.manifest, list[str]) if figures.manifest.exists() else []
    return [figures.directory / Path(name).name for name in names]


def delete_day_results(root: Path, day: str) -> None:
    """Delete every target's files of `day`, but no file that a user put beside them."""
    for _, _, template in iterate_templates():
        if "{day}" in template:
            (root / template.replace("{day}", day)).unlink(missing_ok=True)
    with suppress(OSError):
        (root / "days" / day).rmdir()
    delete_variant_periods(root, day)


def delete_aggregate_results(root: Path) -> None:
    """Delete every file that spans days, since it may name an account or be trained on one."""
    paths = list_figures(root)
    for target in TARGETS.values():
        for template in target.paths.get_templates().values():
            if "{day}" not in template:
                paths += find_files(root, template)
    for path in paths:
        path.unlink(missing_ok=True)
