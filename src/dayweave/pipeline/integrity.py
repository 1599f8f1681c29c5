"""Compare result files with the checksums that they were written with.

Snakemake compares modification times, so it would accept a truncated or edited file, and be misled
by a copy that changed the times. Each job appends its files' checksums to a journal, and the run
merges the journals into one file. Paths are strings here, since a long study has 30,000 of them.
"""

import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec

from dayweave.config.targets import TARGETS, find_declaration, iterate_templates
from dayweave.core.io import ON_WRITE, read_json, write_bytes
from dayweave.core.paths import DAY_PATTERN, StatePaths, find_files


class FileRecord(msgspec.Struct, array_like=True):
    name: str  # relative to the results directory
    checksum: int
    size: int
    mtime_ns: int
    # Its job's first output, for a file that no completion marker lists: a day's, or an undeclared
    # one. The marker does list that output, so its absence reruns the job.
    job_output: str | None = None


Records = dict[str, FileRecord]


class Verification(NamedTuple):
    records: Records  # of the intact files
    copies: list[Path]  # kept of the results that had changed
    is_intact: bool  # whether every file that was written is unchanged


def compute_checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum


@contextmanager
def record_checksums(root: Path, job_name: str, outputs: Sequence[Path]) -> Iterator[None]:
    """Append a record to the journal of `job_name` for each file that the block writes."""
    directory = StatePaths(root).checksum_journals
    directory.mkdir(parents=True, exist_ok=True)
    is_daily = re.search(DAY_PATTERN, str(outputs[0].relative_to(root)))
    with (directory / job_name).open("wb", buffering=0) as journal:

        def on_write(path: Path, content_path: Path) -> None:
            stat = content_path.stat()
            record = FileRecord(
                str(path.relative_to(root)),
                compute_checksum(content_path),
                stat.st_size,
                stat.st_mtime_ns,
                None if path in outputs and not is_daily else str(outputs[0].relative_to(root)),
            )
            journal.write(msgspec.json.encode(record) + b"\n")

        token = ON_WRITE.set(on_write)
        try:
            yield
        finally:
            ON_WRITE.reset(token)


def verify_results(
    root: Path, find_incomplete: Callable[[Iterable[str]], set[str]]
) -> Verification:
    """Prepare `root` so that Snakemake rebuilds exactly the files that need it.

    A file with its recorded content gets its recorded modification time back. Any other file is
    taken out, and so are the names that `find_incomplete` selects.
    """
    stored, journaled = _read_stored_records(root), _read_journals(root)
    records = {
        record.name: record
        for record in (*stored, *journaled)
        # The records travel with a directory that somebody else may have made.
        if _is_inside(record.name) and _is_inside(record.job_output or "")
    }
    for name in find_incomplete(records):
        (root / name).unlink(missing_ok=True)
    unrecorded = sorted(_list_declared_names(root) - records.keys())
    invalid = [FileRecord(name, 0, -1, 0) for name in unrecorded if _get_stat(root, name)]
    has_changed = bool(journaled or invalid)
    for record in records.values():
        stat = _get_stat(root, record.name)
        if stat and (stat.st_size, stat.st_mtime_ns) == (record.size, record.mtime_ns):
            continue
        has_changed = True
        if stat and compute_checksum(root / record.name) == record.checksum:
            record.size = stat.st_size
            with suppress(PermissionError):  # only a file's owner may set its times
                os.utime(root / record.name, ns=(stat.st_atime_ns, record.mtime_ns))
        else:
            invalid.append(record)
    copies = _remove_invalid_files(root, invalid)
    if has_changed:
        records = _write_records(root, records, records)
    return Verification(records, copies, is_intact=bool(stored) and not invalid)


def merge_journals(root: Path, records: Records) -> None:
    """Store `records` with those of the jobs that have run since `verify_results`."""
    journaled = {record.name: record for record in _read_journals(root)}
    if journaled:
        _write_records(root, records | journaled, journaled)


def find_changed_file(root: Path, paths: Iterable[Path]) -> Path | None:
    """Return the first of `paths` that differs from its record, if `root` has any records."""
    records = (*_read_stored_records(root), *_read_journals(root))
    checksums = {root / record.name: record.checksum for record in records}
    changed = (path for path in paths if checksums.get(path) != compute_checksum(path))
    return next(changed, None) if checksums else None


def _list_declared_names(root: Path) -> set[str]:
    """Return the names that markers and targets' files may have in `root`. Not all exist."""
    templates = [template for _, _, template in iterate_templates()]
    templates += [str(StatePaths.markers / name) for name in TARGETS]
    days = [path.name for path in root.glob("days/*")]
    names: set[str] = set()
    for template in templates:
        if "{day}" in template:
            names.update(template.replace("{day}", day) for day in days)
        else:
            names.update(str(path.relative_to(root)) for path in find_files(root, template))
    return names


def _is_inside(name: str) -> bool:
    return not name.startswith("/") and ".." not in name.split("/")


def _get_stat(root: Path, name: str) -> os.stat_result | None:
    try:
        return os.stat(f"{root}/{name}")  # noqa: PTH116
    except FileNotFoundError, NotADirectoryError:
        return None


def _read_stored_records(root: Path) -> list[FileRecord]:
    try:
        return list(read_json(StatePaths(root).checksums, list[FileRecord]))
    except OSError, msgspec.DecodeError:
        return []


def _read_journals(root: Path) -> list[FileRecord]:
    decoder = msgspec.json.Decoder(FileRecord)
    records = []
    for journal in StatePaths(root).checksum_journals.glob("*"):
        with suppress(msgspec.DecodeError):  # a killed job can leave half a line
            for line in journal.read_bytes().splitlines():
                records.append(decoder.decode(line))
    # A later job may replace a file of an earlier one, as `report` does those of `overview`.
    return sorted(records, key=lambda record: record.mtime_ns)


def _write_records(root: Path, records: Records, verified: Records) -> Records:
    """Store the `records` whose files exist, with the current times of the `verified` ones.

    Snakemake touches a job's outputs after the job has recorded them.
    """
    existing = {}
    for name, record in records.items():
        if stat := _get_stat(root, name):
            existing[name] = record
            if name in verified:
                record.mtime_ns = stat.st_mtime_ns
    state = StatePaths(root)
    write_bytes(state.checksums, msgspec.json.encode(list(existing.values())))
    for journal in state.checksum_journals.glob("*"):
        journal.unlink()
    return existing


def _remove_invalid_files(root: Path, records: Sequence[FileRecord]) -> list[Path]:
    """Move changed results to a new directory, and delete changed intermediate files."""
    state = StatePaths(root)
    copy_directories = (state.edited_copies / str(number) for number in count(1))
    copy_directory = next(path for path in copy_directories if not path.exists())
    copies = []
    for record in records:
        path = root / record.name
        if path.exists() and not path.is_relative_to(state.directory):
            copies.append(copy_directory / record.name)
            copies[-1].parent.mkdir(parents=True, exist_ok=True)
            path.replace(copies[-1])
        path.unlink(missing_ok=True)
    for name in {record.job_output or record.name for record in records}:
        (root / name).unlink(missing_ok=True)
        # Snakemake rebuilds a missing file only for a job that has to run.
        if declaration := find_declaration(Path(name)):
            (state.markers / declaration[0].name).unlink(missing_ok=True)
    return copies
