"""The lines that end a run."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from dayweave.analyses.variants.cleanup import read_applied_variants
from dayweave.analyses.variants.paths import VariantPaths
from dayweave.analyses.variants.status import VariantStatus
from dayweave.config.targets import ANALYSES, resolve_requirements
from dayweave.core.errors import escape_unprintable
from dayweave.core.io import iterate_csv_rows, read_json
from dayweave.core.paths import AuditPaths, IndexPaths, OverviewPaths
from dayweave.core.status import Status
from dayweave.days.manifest import Index
from dayweave.dumps.summary import TRUNCATED_NOTE, UNUSED_COLUMNS_NOTE
from dayweave.presentation.formatting import format_count

MAX_FILES_PER_REMARK = 3  # the audit lists them all


def build_summary(
    root: Path, targets: Sequence[str], finished_jobs: Counter[str], seconds: float
) -> list[str]:
    """Describe the results in `root` after a run for `targets`; `finished_jobs` is by rule."""
    audit = AuditPaths(root)
    lines = _describe_audit(audit) if audit.dump_audit.exists() else []
    index_path = IndexPaths(root).index
    unresolved_count = (
        read_json(index_path, Index).unresolved_accounts if index_path.exists() else 0
    )
    if unresolved_count:
        lines.append(
            f"{format_count(unresolved_count, 'account')} unresolved: no dump pairs the handle "
            "with an id, so the handle is the account."
        )
    lines += _describe_skipped_analyses(root, targets)
    lines += _describe_variants(root, targets)
    if finished_jobs:
        dump_count = format_count(finished_jobs["split"], "file")
        day_count = format_count(finished_jobs["day"], "day")
        job_count = format_count(finished_jobs.total(), "job")
        lines.append(
            f"Done in {seconds:.0f} s (read {dump_count}, built {day_count}, {job_count} in all)."
        )
    else:
        lines.append("Nothing to do: the results are up to date.")
    if "overview" in resolve_requirements(targets):
        lines += _read_report_notices(root)
        lines.append(f"Report: {OverviewPaths(root).page}")
    else:
        lines.append(f"Results: {root}")
    return [escape_unprintable(line) for line in lines]


def _read_report_notices(root: Path) -> list[str]:
    path = OverviewPaths(root).notices
    return read_json(path, list[str]) if path.exists() else []


def _describe_skipped_analyses(root: Path, targets: Sequence[str]) -> Iterator[str]:
    built_targets = resolve_requirements(targets)
    for analysis in (analysis for analysis in ANALYSES if analysis.name in built_targets):
        for name, message in analysis.skip_messages.items():
            path = getattr(analysis.paths(root), name)
            skip_reason = read_json(path, Status).skip_reason if path.exists() else None
            if skip_reason:
                yield f"{message}: {skip_reason}."
            elif path.exists() and "warning" in read_json(path):
                yield f"{read_json(path)['warning']}."


def _describe_variants(root: Path, targets: Sequence[str]) -> Iterator[str]:
    names = read_applied_variants(root)
    if "variants" not in resolve_requirements(targets):
        if names:
            yield "The variants were not built: add the target variants."
        return
    if not names and "variants" in targets:
        yield "No variants are set: try --set variants.hourly.window=1h or robustness_check=true."
    for name in names:
        paths = VariantPaths(root, name=name)
        if not paths.variant_status.exists():  # an option for Snakemake left its job out
            continue
        status = read_json(paths.variant_status, VariantStatus)
        if status.skip_reason:
            yield f"Variant {name} is empty: {status.skip_reason}."
            continue
        posts = format_count(status.post_count, "post")
        windows = format_count(status.window_count, "window")
        yield f"Variant {name}: {'; '.join([f'{posts} in {windows}', *status.notes])}."


def _describe_audit(audit: AuditPaths) -> list[str]:
    dumps = list(iterate_csv_rows(audit.dump_audit))
    days = [row["day"] for row in iterate_csv_rows(audit.day_audit)]
    totals = {
        name: sum(int(row[name]) for row in dumps)
        for name in ("records", "posts", "merged", "skipped", "rejected")
    }
    lines = []
    if any("simulated" in row["note"].split("; ") for row in dumps):
        lines.append("These data are simulated.")
    span = f", {days[0]} to {days[-1]}" if len(days) > 1 else "".join(f", {day}" for day in days)
    lines += [
        f"{format_count(totals['posts'], 'post')} on {format_count(len(days), 'day')}{span}.",
        f"Of {format_count(totals['records'], 'record')}, {totals['merged']:,} merged, "
        f"{totals['skipped']:,} skipped, {totals['rejected']:,} rejected: see {audit.dump_audit}.",
    ]
    notes = "; ".join(row["note"] for row in dumps)
    side_row_count = sum(map(int, re.findall(r"rows kept as \w+: (\d+)", notes)))
    if side_row_count:
        side_rows = format_count(side_row_count, "row")
        lines.append(f"Among the skipped are {side_rows} kept as follows or profiles.")
    if totals["rejected"]:
        first = next(iterate_csv_rows(audit.rejected))
        lines.append(
            f"Rejected records are listed in {audit.rejected}, starting with "
            f"{first['file']}, line {first['line']}: {first['reason']}."
        )
    # A table that `columns` would make readable comes first.
    by_relevance = sorted(dumps, key=lambda row: ("`columns`" not in row["note"], row["note"]))
    remarks = {
        "Cut off": [
            f"{row['file']}, read up to the cut" for row in dumps if TRUNCATED_NOTE in row["note"]
        ],
        "Skipped": [
            f"{row['file']}: {row['note']}"
            for row in by_relevance
            if row["format"] == "skipped" and not row["note"].startswith("simulated")
        ],
    }
    for label, files in remarks.items():
        lines += [f"{label} {file}." for file in files[:MAX_FILES_PER_REMARK]]
        if len(files) > MAX_FILES_PER_REMARK:
            lines.append(f"{label} {format_count(len(files) - MAX_FILES_PER_REMARK, 'more file')}.")
    return lines + _describe_unused_columns(dumps)


def _describe_unused_columns(dumps: list[dict[str, str]]) -> list[str]:
    """Return a line for each set of columns that the audit's rows `dumps` note as unused."""
    files_by_names = defaultdict(list)
    for row in dumps:
        for note in row["note"].split("; "):
            label, _, names = note.partition(": ")
            if label == UNUSED_COLUMNS_NOTE:
                files_by_names[names].append(row["file"])
    lines = []
    for names, files in list(files_by_names.items())[:MAX_FILES_PER_REMARK]:
        others = f" and {format_count(len(files) - 1, 'more file')}" if len(files) > 1 else ""
        lines.append(
            f"Columns not used in {files[0]}{others}: {names}. "
            "The setting `columns` gives a column its role."
        )
    if len(files_by_names) > MAX_FILES_PER_REMARK:
        lines.append("The audit names unused columns in further files.")
    return lines
