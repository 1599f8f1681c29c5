"""The report's audit section: record counts per file, interaction kinds and posts per hour."""

import altair as alt
import polars as pl

from dayweave.core.io import read_csv
from dayweave.core.kinds import KIND_COLUMNS
from dayweave.core.paths import AuditPaths
from dayweave.dumps.summary import TRUNCATED_NOTE
from dayweave.presentation.anonymization import redact_texts
from dayweave.presentation.blocks import Figure, ReportData, Section, Table
from dayweave.presentation.charts import GREY, SERIES_COLOURS, build_day_axis, build_day_tooltip
from dayweave.presentation.formatting import format_count, format_list

COUNT_COLUMNS = ("records", "posts", "merged", "skipped", "rejected")
MAX_DISPLAYED_FILES = 1000
UNKNOWN_FORMAT_PATTERN = "^(not a dump in a known format|JSON in no known format)"
BAR_HALF_WIDTH_MS = 0.45 * 86_400_000


def build_section(study: ReportData) -> Section:
    """Build the section from audit.csv and audit_days.csv of `study`."""
    file_audit = read_csv(AuditPaths(study.root).dump_audit).cast(
        dict.fromkeys(COUNT_COLUMNS, pl.Int64)
    )
    day_audit = read_csv(AuditPaths(study.root).day_audit).with_columns(
        pl.exclude("day").cast(pl.Int64)
    )
    totals = file_audit.select(COUNT_COLUMNS).sum().row(0, named=True)
    record_summary = (
        f"Of {format_count(totals['records'], 'record')}, {totals['posts']:,} were posts, "
        f"{totals['merged']:,} were merged as duplicates or earlier versions, "
        f"{totals['skipped']:,} were skipped as not posts, and {totals['rejected']:,} were "
        "rejected as unreadable."
    )
    dropped_summary = (
        f"{day_audit['unresolved'].sum():,} retweets, quotes or replies had no known target, and "
        f"{day_audit['to_self'].sum():,} interactions were with the author's own account; both "
        "were dropped."
    )
    section = Section("audit", "What was read", f"{record_summary} {dropped_summary}")
    section.warnings = [[text] for text in _list_warnings(file_audit, day_audit)]

    formats = sorted(set(file_audit["format"]) - {"skipped"})
    file_count = int((file_audit["format"] != "skipped").sum())
    timezone = study.settings.timezone
    section.methods = [
        f"The data came from {format_count(file_count, 'file')} ({format_list(formats)}). "
        f"{record_summary} Posts were assigned to calendar days in the time zone {timezone}. "
        "An interaction runs from a post's author to a target, at most one per post and target, "
        "of the first kind that applies: retweet, quote, reply, mention. A retweet yields one "
        f"interaction only, with the original's author. {dropped_summary}"
    ]
    if len(day_audit):
        section.blocks.append(_build_interaction_kind_figure(day_audit))
        section.blocks.append(_build_hourly_post_figure(day_audit, timezone))
    section.blocks.append(_build_file_table(file_audit, study))
    return section


def _list_warnings(file_audit: pl.DataFrame, day_audit: pl.DataFrame) -> list[str]:
    """Return a sentence for each way in which the dumps were not read in full."""
    notes = file_audit["note"].fill_null("")
    is_unknown = notes.str.contains(UNKNOWN_FORMAT_PATTERN)
    counts = {
        ("record", "could not be used; rejected.csv lists each"): file_audit["rejected"].sum(),
        ("file", "ended early"): notes.str.contains(TRUNCATED_NOTE, literal=True).sum(),
        ("file", "had no known format"): is_unknown.sum(),
        ("interaction", "had no known target"): day_audit["unresolved"].sum(),
    }
    return [
        f"{format_count(int(count), noun)} {problem}."
        for (noun, problem), count in counts.items()
        if count
    ]


def _build_file_table(file_audit: pl.DataFrame, study: ReportData) -> Table:
    """Tabulate `file_audit`, with the files that have rejected records first."""
    # The rest of these notes quotes the file's first row, which may contain a user's post.
    redacted_note = pl.col("note").str.replace(f"(?s){UNKNOWN_FORMAT_PATTERN}.*", "$1")
    table = (
        file_audit.sort(pl.col("rejected") == 0, maintain_order=True)
        .head(MAX_DISPLAYED_FILES)
        .select("file", "format", *COUNT_COLUMNS, redacted_note.fill_null(""))
    )
    table = table.with_columns(redact_texts(table["file"], study))
    header = ["File", "Format", *(name.capitalize() for name in COUNT_COLUMNS), "Note"]
    caption = "In each file, records = posts + merged + skipped + rejected."
    if len(file_audit) > MAX_DISPLAYED_FILES:
        caption += f" audit.csv has all {len(file_audit):,} files."
    return Table("Files", header, [list(row) for row in table.rows()], caption)


def _build_interaction_kind_figure(day_audit: pl.DataFrame) -> Figure:
    """Plot the fraction of each interaction kind as one stacked bar per row of `day_audit`."""
    kinds = list(KIND_COLUMNS.values())
    chart = (
        alt.Chart()
        .transform_fold([*kinds], ["kind", "interactions"])
        .transform_calculate(
            start=f"time(toDate(datum.day)) - {BAR_HALF_WIDTH_MS}",
            end=f"time(toDate(datum.day)) + {BAR_HALF_WIDTH_MS}",
            place=f"indexof({kinds}, datum.kind)",
        )
        .transform_stack(
            ["low", "high"], "interactions", ["day"], "normalize", [alt.SortField("place")]
        )
        .mark_rect()
        .encode(
            build_day_axis("start"),
            alt.X2("end:T"),
            alt.Y("low:Q", title=None, axis=alt.Axis(format="%")),
            alt.Y2("high:Q"),
            alt.Color("kind:N", scale=alt.Scale(domain=kinds, range=SERIES_COLOURS)),
            tooltip=[build_day_tooltip(), "kind:N", alt.Tooltip("interactions:Q", format=",")],
        )
    )
    data = day_audit.select("day", *kinds)
    caption = "A sudden change here usually means a change in how the data were collected."
    return Figure("kinds", "The mix of interactions", chart, data, caption)


def _build_hourly_post_figure(day_audit: pl.DataFrame, timezone: str) -> Figure:
    """Plot the posts of `day_audit` by hour of the day in `timezone`."""
    chart = (
        alt.Chart()
        .mark_bar(color=GREY)
        .encode(
            alt.X(
                "hour:O",
                title=f"hour ({timezone})",
                axis=alt.Axis(labelAngle=0, values=[*range(0, 24, 3)]),
            ),
            alt.Y("posts:Q", title=None, axis=alt.Axis(format="~s")),
            tooltip=["hour:O", alt.Tooltip("posts:Q", format=",")],
        )
    )
    post_counts = [day_audit[f"h{hour:02}"].sum() for hour in range(24)]
    data = pl.DataFrame({"hour": range(24), "posts": post_counts})
    caption = "Silent hours are judged against this pattern."
    return Figure("hours", "Posts by hour of the day", chart, data, caption)
