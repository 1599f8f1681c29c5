"""The data files that the pages load: scripts, since browsers block fetch() on local files."""

from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from dayweave.core.io import write_if_changed
from dayweave.core.paths import OverviewPaths, find_files

GRID_SIZE = 20_000  # positions are integers on a square with this side length
RECORDS_PER_SHARD = 250


def encode_script(name: str, value: Any) -> bytes:
    """Return the script that hands `value` to data.js. `name` is its path without the suffix."""
    return b'receiveData("%s",%s);\n' % (name.encode(), msgspec.json.encode(value))


class ScriptWriter:
    """Writes the scripts in report/data/ of the results directory `root`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._written_paths: set[Path] = set()

    def write(self, name: str, value: Any) -> None:
        path = OverviewPaths(self._root, script=name).data_script
        write_if_changed(path, encode_script(f"data/{name}", value))
        self._written_paths.add(path)

    def write_shards(self, name: str, records: pl.DataFrame) -> None:
        """Write `records` in order, RECORDS_PER_SHARD to each script from `name`-0 on."""
        for index, shard in enumerate(records.iter_slices(RECORDS_PER_SHARD)):
            self.write(f"{name}-{index}", msgspec.Raw(shard.write_json().encode()))

    def delete_unwritten(self) -> None:
        """Delete the scripts of an earlier report."""
        for path in find_files(self._root, str(OverviewPaths.data_script)):
            if path not in self._written_paths:
                path.unlink()
