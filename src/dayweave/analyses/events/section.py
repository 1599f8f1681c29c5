"""The report's section on what happened and when."""

from collections import defaultdict
from itertools import groupby

import polars as pl

from dayweave.analyses.events import section_gaps, section_timeline
from dayweave.analyses.events.outliers import MIN_ELIGIBLE_DAYS
from dayweave.analyses.events.paths import EventPaths
from dayweave.analyses.events.section_figures import build_figures
from dayweave.analyses.events.section_structure import (
    Row,
    build_event_table,
    build_shift_table,
    format_event,
    format_shift,
)
from dayweave.analyses.events.settings import EventSettings
from dayweave.analyses.events.status import EventStatus
from dayweave.core.io import read_json, read_parquet
from dayweave.presentation.anonymization import drop_private_list_items
from dayweave.presentation.blocks import DayLink, ReportData, Section, Sentence
from dayweave.presentation.formatting import format_count, format_list
from dayweave.presentation.labels import capitalize_first

LOW_POWER_DAY_COUNT = 21  # with fewer judged days, the report warns of low statistical power
MAX_SUMMARY_FINDINGS = 2  # events, and as many shifts, described at the top of the report
MISSING_SIGNAL_REASONS = {
    "hours": "the posts have no clock times",
    "terms": "the posts have no text in common",
    "hashtags": "they have none in common",
    "attention": "there are too few interactions",
    "newcomers": "there are too few days",
    "mixing": "the study has no camps",
    "structure": "no day could be judged",
}
INTRO = (
    "Every day is ranked by how far it departs from comparable days: in volume, in what was said, "
    "and in who took part. A surge is far more of something than usual, and an event is a network "
    "of a different shape."
)


def build_section(study: ReportData) -> Section:
    """Return the section on the timeline, findings and date comparisons of `study`."""
    paths = EventPaths(study.root)
    status: EventStatus = read_json(paths.status, EventStatus)
    findings = _read_grouped_findings(study)
    events, shifts = findings["event"], findings["shift"]
    gap_runs = section_gaps.merge_gap_runs(findings["gap"])
    timeline = read_parquet(paths.ranked_days)
    for column in ("terms", "hashtags"):
        timeline = drop_private_list_items(timeline, column, study)
    surges = {rows[0]["day"]: rows for rows in findings["surge"]}
    section = Section("events", "What happened", INTRO, status.skip_reason)
    shift_sentences: list[Sentence] = [
        ["From ", DayLink(rows[0]["day"]), f" {format_shift(rows)}"]
        for rows in shifts[:MAX_SUMMARY_FINDINGS]
    ]

    if status.skip_reason:
        skip_sentence: Sentence = [f"Unusual days were not looked for: {status.skip_reason}."]
        section.findings = [skip_sentence, *shift_sentences]
    else:
        summary = _summarize_structure(len(events), len(timeline), status, study.settings.events)
        section.intro = " ".join([INTRO, *_describe_missing_signals(status), summary])
        section.methods = _format_methods(study.settings.events, status)
        *stories, surge_sentence = section_timeline.build_findings(study, timeline, surges)
        event_sentence: Sentence = [summary]
        for rows in events[:MAX_SUMMARY_FINDINGS]:
            event_sentence += [" On ", DayLink(rows[0]["day"]), f" {format_event(study, rows)}"]
        section.findings = [*stories, *shift_sentences, surge_sentence, event_sentence]
        section.day_labels = section_timeline.label_days(timeline)
        section.blocks += build_figures(study, timeline, status)
        section.blocks += section_timeline.build_tables(study, timeline, surges)

    if events:
        section.blocks.append(build_event_table(study, events))
    if shifts:
        section.blocks.append(build_shift_table(study, shifts))
    if gap_runs:
        section.warnings.append(section_gaps.build_gap_sentence(gap_runs))
        section.blocks.append(section_gaps.build_gap_table(gap_runs))
    if study.settings.events.dates:
        section.blocks.append(section_gaps.build_comparison_table(study))

    remarks = defaultdict(list)
    for day in timeline.filter(pl.col("day").is_in(surges)).iter_rows(named=True):
        text = section_timeline.describe_surges(study, day, surges[day["day"]])
        remarks[day["day"]].append(("surge", text))
    for rows in events:
        remarks[rows[0]["day"]].append(("event", capitalize_first(format_event(study, rows))))
    for rows in shifts:
        remarks[rows[0]["day"]].append(("shift", f"From this day {format_shift(rows)}"))
    for row, *_ in findings["gap"]:
        remarks[row["day"]].append(("gap", f"{capitalize_first(section_gaps.format_gap(row))}."))
    section.day_remarks = remarks
    return section


def _read_grouped_findings(study: ReportData) -> dict[str, list[list[Row]]]:
    """Map each kind of finding to its rows, grouped by day, in rank order."""
    rows = read_parquet(EventPaths(study.root).findings).iter_rows(named=True)
    groups = defaultdict(list)
    for (kind, _), group in groupby(rows, lambda row: (row["kind"], row["day"])):
        groups[kind].append(list(group))
    return groups


def _describe_missing_signals(status: EventStatus) -> list[str]:
    """Return a sentence on the signals that the data do not give, if there are any."""
    names = [f"{name} ({MISSING_SIGNAL_REASONS[name]})" for name in status.missing_signals]
    return [f"The ranking lacks these signals: {format_list(names)}."] if names else []


def _summarize_structure(
    event_count: int, day_count: int, status: EventStatus, settings: EventSettings
) -> str:
    """Say how many of `day_count` days were unusual in structure, and how many were not judged."""
    tested_count = status.tested_day_count
    if not tested_count:
        reason = "the days differ too much in size or shape for so few of them"
        if status.eligible_day_count < MIN_ELIGIBLE_DAYS:
            reason = (
                f"that needs {MIN_ELIGIBLE_DAYS} complete days with {settings.least_nodes} "
                f"accounts or more, and the study has {status.eligible_day_count}"
            )
        return f"The days' structure could not be judged: {reason}."
    subject = {0: "None", 1: "One"}.get(event_count, f"{event_count:,}")
    verb = "were" if event_count > 1 else "was"
    summary = (
        f"{subject} of the {format_count(tested_count, 'day')} judged {verb} unusual in structure"
    )
    if tested_count < day_count:
        summary += f"; {format_count(day_count - tested_count, 'day')} could not be judged"
    if tested_count < LOW_POWER_DAY_COUNT:
        return f"{summary}. With so few days, only a large change would show."
    return f"{summary}."


def _format_methods(events: EventSettings, status: EventStatus) -> list[str]:
    hourly_rule = "Hours were compared with the same hours of those days."
    if status.is_short:
        hourly_rule = (
            "As the study is short, each hour was compared with the level of the hours before it "
            "and with the usual hour."
        )
    timeline = (
        "Each day's posts and authors were compared with the median of days of the same kind "
        f"within three weeks. {hourly_rule} Terms, hashtags and target accounts were scored by the "
        "Poisson deviance of their accounts from their median share within 30 days. These "
        "signals, newcomers, mixing between camps and structure were standardised robustly and "
        "added with fixed weights to rank the days. A surge is an excess that is both large and "
        f"beyond the study's own noise, at a nominal false rate of "
        f"{events.false_surge_rate:g} a day."
    )
    structure = (
        "Missing days, partial days at either end, "
        "hours far quieter than the study's own pattern, and days that lost one "
        f"kind of interaction were set aside as gaps, and graphs of under {events.least_nodes} "
        "nodes were not judged. Each of seven metrics was regressed on weekday, a piecewise "
        "linear trend and the log of the day's interactions, leaving out the day in question and "
        "all unusual days. A day is an event if it falls outside the prediction interval, "
        f"Bonferroni-corrected to a false rate of {events.false_event_rate:g} a day. "
        "Exponents, reciprocity and hubs must deviate on all components, not only the largest. "
        "Lasting "
        "shifts are steps that a likelihood-ratio test prefers to a smooth trend with AR(1) "
        f"noise, at a false rate of about {events.false_shift_rate:g} a study, and that exceed "
        "what the change in volume could explain."
    )
    return [timeline, structure]
