"""Delete the files of variants that the settings or the days no longer give."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from dayweave.analyses.variants.paths import OPTIONAL_GROUPS, VARIANT_GROUPS
from dayweave.analyses.variants.periods import get_week_period
from dayweave.core.io import encode_json, read_json, write_if_changed
from dayweave.core.paths import PathGroup, StatePaths, find_files


def read_applied_variants(root: Path) -> dict[str, dict[str, Any]]:
    """Return the settings, by name, that the variants' files in `root` were built with."""
    try:
        return dict(read_json(StatePaths(root).applied_variants, dict[str, dict[str, Any]]))
    except OSError, msgspec.DecodeError:
        return {}


def delete_outdated_variants(root: Path, variants: Mapping[str, dict[str, Any]]) -> list[str]:
    """Delete the files that `variants`, as JSON settings by name, would not write again.

    Return the names of the variants that had files and are not among `variants`.
    """
    applied_variants = read_applied_variants(root)
    deleted_names = []
    for name in sorted(path.name for path in root.glob("variants/*/")):
        applied, current = applied_variants.get(name, {}), variants.get(name, {})
        changed_keys = {key for key in applied | current if applied.get(key) != current.get(key)}
        groups: Iterable[type[PathGroup]] = VARIANT_GROUPS
        if current and changed_keys <= OPTIONAL_GROUPS.keys():
            groups = [OPTIONAL_GROUPS[key] for key in changed_keys]
        if _delete_files(root, groups, name=name) and not current:
            deleted_names.append(name)
    write_if_changed(StatePaths(root).applied_variants, encode_json(variants))
    return deleted_names


def delete_variant_periods(root: Path, day: str) -> None:
    """Delete every variant's files of `day` and of its week."""
    groups = [
        group for group in VARIANT_GROUPS if "{period}" in "".join(group.get_templates().values())
    ]
    for period in (day, get_week_period(day)):
        for directory in root.glob(f"variants/*/periods/{period}"):
            _delete_files(root, groups, name=directory.parents[1].name, period=period)


def _delete_files(root: Path, groups: Iterable[type[PathGroup]], **wildcards: str) -> bool:
    """Delete the files of `groups`, and the directories left empty. Return whether any existed."""
    paths = [
        path
        for group in groups
        for template in group.get_templates().values()
        for path in find_files(root, template, **wildcards)
    ]
    for path in paths:
        path.unlink()
    directories = {parent for path in paths for parent in path.relative_to(root).parents[:-2]}
    for directory in sorted(directories, reverse=True):
        with suppress(OSError):  # it has other files
            (root / directory).rmdir()
    return bool(paths)
