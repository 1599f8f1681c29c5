"""The report's sentences and tables on events and shifts."""

from collections.abc import Callable
from typing import Any

import polars as pl

from dayweave.analyses.events.findings import COLLECTION_CHANGE_NOTE
from dayweave.analyses.events.transforms import ALL_COMPONENTS_SUFFIX
from dayweave.presentation.anonymization import get_display_names, select_public_items
from dayweave.presentation.blocks import DayLink, ReportData, Table
from dayweave.presentation.formatting import format_list
from dayweave.presentation.labels import METRIC_NAMES, capitalize_first, format_metric

Row = dict[str, Any]


def _read_driver_labels(study: ReportData, row: Row) -> list[str]:
    """Return the labels of the accounts and hashtags in `row`."""
    hashtags = [f"#{hashtag}" for hashtag in select_public_items(row["hashtags"], study)]
    return get_display_names(pl.Series(row["accounts"], dtype=pl.String), study) + hashtags


def get_metric_name(row: Row) -> str:
    """Return the display name of the metric of `row`."""
    name = METRIC_NAMES[row["metric"].removesuffix(ALL_COMPONENTS_SUFFIX)]
    return f"{name} in all components" if row["metric"].endswith(ALL_COMPONENTS_SUFFIX) else name


def format_column(row: Row, column: str) -> str:
    """Format `row[column]` as a value of the row's metric."""
    return format_metric(row["metric"].removesuffix(ALL_COMPONENTS_SUFFIX), row[column])


def _format_interval(row: Row) -> str:
    return f"{format_column(row, 'low')} to {format_column(row, 'high')}"


def format_event(study: ReportData, rows: list[Row]) -> str:
    """Describe one day's event `rows`, giving the values of the highest-scoring metric."""
    top_row, *other_rows = rows
    metric_name = get_metric_name(top_row)
    text = (
        f"the {metric_name} was {format_column(top_row, 'value')}, "
        f"where {_format_interval(top_row)} was expected"
    )
    if other_rows:
        other_names = [get_metric_name(row) for row in other_rows]
        text += f", and the {format_list(other_names)} moved too"
    if top_row["note"]:
        text += f" (this {top_row['note']})"
    if top_row["group"] is not None:
        text += (
            f"; without the joint posts of coordinated group {top_row['group']} it was "
            f"{format_column(top_row, 'without_group')}"
        )

    ablated_value = top_row["without"]
    if ablated_value is not None:
        error = abs(top_row["value"] - top_row["expected"])
        if abs(ablated_value - top_row["expected"]) > error:
            # Removing the accounts increases the deviation, so they do not explain the event.
            return f"{text}."
    driver_labels = _read_driver_labels(study, top_row)
    if driver_labels:
        text += f". Attention turned to {format_list(driver_labels)}"
    if ablated_value is not None:
        accounts = "that account" if len(top_row["accounts"]) == 1 else "those accounts"
        text += f"; without {accounts} the {metric_name} was {format_column(top_row, 'without')}"
    return f"{text}."


def format_shift(rows: list[Row]) -> str:
    """Describe one day's shift `rows`."""
    changes = []
    for row in rows:
        verb = "rose" if row["value"] > row["expected"] else "fell"
        changes.append(
            f"the {get_metric_name(row)} {verb} "
            f"from {format_column(row, 'expected')} to {format_column(row, 'value')}"
        )
    if not any(row["note"] == COLLECTION_CHANGE_NOTE for row in rows):
        return f"{format_list(changes)}, at equal size, and the change lasted."
    hint = ""
    if any(row["metric"] == "retweet_share" and row["value"] < row["expected"] for row in rows):
        hint = " (X's keyword search has left out retweets since May 2026)"
    return f"{format_list(changes)}: {COLLECTION_CHANGE_NOTE}, and not of behaviour{hint}."


def _format_drivers(study: ReportData, row: Row) -> str:
    """Return the drivers and the note of `row`, for a table."""
    parts = ", ".join(_read_driver_labels(study, row)), row["note"]
    return "; ".join(part for part in parts if part)


def _build_table_rows(
    study: ReportData, groups: list[list[Row]], format_cells: Callable[[Row], list[str]]
) -> list[list[Any]]:
    """Return a table row per finding. Only the first row of a day has its date and drivers."""
    return [
        [
            DayLink(row["day"]) if index == 0 else "",
            capitalize_first(get_metric_name(row)),
            format_column(row, "value"),
            *format_cells(row),
            _format_drivers(study, row) if index == 0 else "",
        ]
        for rows in groups
        for index, row in enumerate(rows)
    ]


def build_event_table(study: ReportData, events: list[list[Row]]) -> Table:
    def format_cells(row: Row) -> list[str]:
        return [_format_interval(row), format_column(row, "without")]

    header = ["Day", "What moved", "Value", "Expected", "Without the drivers", "Drivers"]
    rows = _build_table_rows(study, events, format_cells)
    return Table("Events: days of a different shape, most unusual first", header, rows)


def build_shift_table(study: ReportData, shifts: list[list[Row]]) -> Table:
    def format_cells(row: Row) -> list[str]:
        interval = "" if row["low"] is None else f" ({_format_interval(row)})"
        return [format_column(row, "expected") + interval]

    header = ["From", "What moved", "New level", "Old level at equal size", "Drivers"]
    rows = _build_table_rows(study, shifts, format_cells)
    return Table("Lasting shifts", header, rows, "The old level comes with its 95% interval.")
