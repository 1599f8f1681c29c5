"""The `provenance` stage, which runs whenever the dumps or the settings have changed."""

import hashlib
from typing import Any

from dayweave.analyses.variants.cleanup import delete_outdated_variants
from dayweave.core.io import encode_json, has_content, read_json, write_bytes, write_json
from dayweave.core.paths import StagePaths, StatePaths
from dayweave.days.manifest import Index
from dayweave.pipeline.output_directory import FORMAT_VERSION
from dayweave.pipeline.progress import log_notice


def write_provenance(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    settings: dict[str, Any],
    versions: dict[str, str],
    removal_digest: str | None,
) -> None:
    """Write provenance.json, and delete the completion markers of any other provenance.

    The files of variants that `settings` no longer give are deleted too, whatever the targets.

    It holds no directory and no timestamp, so the same study gives the same file anywhere.
    """
    index: Index = read_json(inputs.index, Index)
    provenance = {
        "format": FORMAT_VERSION,
        "versions": versions,
        "settings": settings,
        "inputs": index.inputs,
    }
    if removal_digest:
        provenance["removal_list_sha256"] = removal_digest
    content = encode_json(provenance)
    digest = hashlib.sha256(content).hexdigest().encode()
    # Otherwise a return to earlier settings would validate files that were rebuilt in between.
    state = StatePaths(outputs.provenance.parent)
    for marker in state.markers.glob("*"):
        if not has_content(marker, digest):
            marker.unlink()
    # A run on results of an earlier format rebuilds every file, since the code has changed.
    write_json(state.format_version, {"version": FORMAT_VERSION})
    root = outputs.provenance.parent
    if deleted_names := delete_outdated_variants(root, settings["variants"]):
        log_notice(
            f"Deleted the results of variants that are no longer set: {', '.join(deleted_names)}."
        )
    write_bytes(outputs.provenance, content)
