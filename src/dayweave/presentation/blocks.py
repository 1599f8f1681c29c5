"""What an analysis's `build_section` receives and returns."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl


class ReportData(NamedTuple):
    root: Path  # the results directory
    settings: Any  # config.model.Settings, which is defined in a higher layer
    metrics: pl.DataFrame  # the rows of metrics.csv
    profiles: pl.DataFrame  # of all days together, with each account's pseudonym as `number`
    private_words: pl.Series = pl.Series(dtype=pl.String)  # see anonymization.list_private_words


class DayLink(NamedTuple):
    """In a sentence or a table, a link that opens this day's view."""

    date: str


# The page escapes the text of sentences and tables. It links each @handle, #hashtag, domain and
# “term” in them that has a view.
Sentence = list[str | DayLink]


class Figure(NamedTuple):
    """One definition of the interactive chart, `name.svg` and `name.csv`."""

    name: str
    title: str
    chart: Any  # an Altair chart or layers of them, without data
    data: pl.DataFrame
    caption: str = ""


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Any]]
    caption: str = ""

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds only numbers, and so is aligned to the right."""
        number = re.compile(r"[-−+]?[\d,.]*%?|–")
        return [
            all(number.fullmatch(str(cell)) for cell in cells)
            for cells in zip(*self.rows, strict=True)
        ]


class Picture(NamedTuple):
    name: str
    title: str
    png: bytes
    caption: str = ""


class GroupSummary(NamedTuple):
    """A camp or community, as the overview's first screen shows it."""

    title: str
    colour: str
    account_count: int
    leaders: list[str]  # display names
    subjects: list[str]  # the hashtags or terms that set it apart


@dataclass
class Section:
    name: str
    title: str
    intro: str = ""
    skipped: str | None = None  # the reason that the analysis has no results
    findings: list[Sentence] = field(default_factory=list)  # for the overview
    warnings: list[Sentence] = field(default_factory=list)  # on what is wrong with the data
    groups: list[GroupSummary] = field(default_factory=list)
    verdict: str = ""  # whether the analysis's model beat its baseline
    paper_source: str = ""  # a sentence on the source that the model `paper` stands for
    blocks: list[Figure | Table | Picture] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    # Each has the form "Surname, A. and Surname, B. (2020). Title. Journal 1(2), 3-4."
    references: list[str] = field(default_factory=list)
    # By day, each finding's kind, which marks the day in the calendar, and its sentence.
    day_remarks: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    # The text that annotates a day on the overview's timeline, the most important day first.
    day_labels: dict[str, str] = field(default_factory=dict)
