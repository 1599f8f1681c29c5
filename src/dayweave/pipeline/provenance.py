"""What the results were made from, and which targets are complete for it.

A target's completion marker holds the SHA-256 digest of provenance.json.
"""

import hashlib
import os
from pathlib import Path

from dayweave.config.targets import INTERNAL_TARGETS, TARGETS, resolve_requirements
from dayweave.core.io import has_content, read_json, write_bytes
from dayweave.core.paths import IndexPaths, StagePaths, StatePaths


def hash_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def write_marker(inputs: StagePaths, outputs: StagePaths) -> None:
    write_bytes(outputs.marker, hash_file(inputs.provenance).encode())


def has_unrecorded_removal(root: Path) -> bool:
    """Return whether `root` has a removal list that its provenance omits, as in format 1."""
    provenance = read_json(StatePaths(root).provenance)
    return IndexPaths(root).removed_accounts.exists() and "removal_list_sha256" not in provenance


def list_current_targets(root: Path) -> set[str]:
    """Return the targets whose results in `root` match the latest run's dumps and settings.

    No target is current once the removal list has changed, even before the next run.
    """
    state = StatePaths(root)
    if not state.provenance.exists():
        return set()
    removal_digest = read_json(state.provenance).get("removal_list_sha256")
    if state.removal_list_location.exists():
        removal_list = Path(os.fsdecode(state.removal_list_location.read_bytes()))
        if removal_list.is_file() and hash_file(removal_list) != removal_digest:
            return set()
    digest = hash_file(state.provenance).encode()
    names = [name for name in TARGETS if has_content(state.markers / name, digest)]
    if has_unrecorded_removal(root):
        removal_time = IndexPaths(root).removed_accounts.stat().st_mtime
        names = [name for name in names if (state.markers / name).stat().st_mtime >= removal_time]
    # A marker also covers the days' files that its target was built from.
    internal = {target.name for target in INTERNAL_TARGETS}
    return {*names, *internal.intersection(resolve_requirements(names))}
