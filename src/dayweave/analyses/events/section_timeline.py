"""The report's sentences and tables on the ranked days, their surges and their episodes."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from dayweave.analyses.coordination.paths import CoordinationPaths
from dayweave.analyses.events.attribution import BOTH_CAMPS
from dayweave.analyses.events.phrases import PHRASE_SEPARATOR
from dayweave.analyses.events.section_structure import Row
from dayweave.analyses.events.structure import UNUSUAL
from dayweave.core.io import read_csv
from dayweave.presentation.anonymization import get_display_names
from dayweave.presentation.blocks import DayLink, ReportData, Sentence, Table
from dayweave.presentation.formatting import format_count, format_term

MAX_SUMMARY_STORIES = 3
MAX_TABLE_DAYS = 15
MAX_TABLE_EPISODES = 20
MAX_DISPLAYED_TERMS = 5
MAX_LABEL_LENGTH = 24
MAX_DISPLAYED_NAMES = 2  # hashtags, and as many accounts
MIN_DISPLAYED_SIGNAL = 1  # weaker hashtags are not part of the day's story
BURST_DESCRIPTIONS = {
    "terms": "used the leading term",
    "hashtags": "used the leading hashtag",
    "attention": "addressed or reshared one account",
}
SurgesByDay = Mapping[str, list[Row]]


def build_findings(
    study: ReportData, timeline: pl.DataFrame, surges: SurgesByDay
) -> list[Sentence]:
    """Return a sentence for each of the top stories in `timeline`, and one on its `surges`."""
    sentences: list[Sentence] = []
    for day in _select_stories(timeline).head(MAX_SUMMARY_STORIES).iter_rows(named=True):
        onset = f", from {_format_onset(day)}" if day["onset"] else ""
        text = f"{onset} (rank {day['rank']}, and {day['volume_rank']} by posts alone). "
        text += describe_surges(study, day, surges.get(day["day"], []))
        sentence: Sentence = [DayLink(day["day"]), text]
        episode_days = timeline.filter(pl.col("episode") == (day["episode"] or 0))["day"]
        if len(episode_days) > 1:
            first_day, last_day = DayLink(episode_days[0]), DayLink(episode_days[-1])
            sentence += [" The episode ran from ", first_day, " to ", last_day, "."]
        sentences.append(sentence)
    top_day = timeline.sort("rank").row(0, named=True)
    if not sentences and (text := describe_surges(study, top_day, [])):
        groups = read_csv(CoordinationPaths(study.root).daily).filter(day=top_day["day"])
        if len(groups):
            post_count = format_count(int(groups["posts"].cast(int).sum()), "post")
            text += f" That day, coordinated accounts made {post_count} together."
        sentences.append(
            [DayLink(top_day["day"]), f" stood out most, but within the usual. {text}"]
        )
    if not surges:
        return [*sentences, ["No day had a surge of posts, terms or attention."]]
    episodes = format_count(timeline["episode"].drop_nulls().n_unique(), "episode")
    return [
        *sentences,
        [f"Surges were found on {format_count(len(surges), 'day')}, in {episodes}."],
    ]


def label_days(timeline: pl.DataFrame) -> dict[str, str]:
    """Return the first term, hashtag or else rank of each story in `timeline`, by day and rank."""
    labels = {}
    for day in _select_stories(timeline).iter_rows(named=True):
        subjects = [*day["terms"], *(f"#{name}" for name in day["hashtags"])]
        label = subjects[0] if subjects else f"rank {day['rank']}"
        labels[day["day"]] = label.replace(PHRASE_SEPARATOR, " ")[:MAX_LABEL_LENGTH]
    return labels


def _select_stories(timeline: pl.DataFrame) -> pl.DataFrame:
    """Return the peak of each episode in `timeline`, and the events among its top days, by rank."""
    is_peak = pl.col("episode").is_not_null() & pl.col("episode").is_first_distinct()
    is_top_event = (pl.col("structure") == UNUSUAL) & (pl.col("rank") <= MAX_SUMMARY_STORIES)
    return timeline.sort("rank").filter(is_peak | (is_top_event & pl.col("episode").is_null()))


def describe_surges(study: ReportData, day: Row, surges: list[Row]) -> str:
    """Say what the timeline's row `day` was about, and give the first of its `surges`."""
    sentences = []
    if subjects := _format_subjects(day):
        sentences.append(f"It was about {subjects}.")
    elif accounts := _format_accounts(study, day):
        sentences.append(f"The accounts that gained most were {accounts}.")
    surges = sorted(surges, key=lambda surge: surge["group"] is None)
    sentences += [f"{_format_surge(surge)}." for surge in surges[:1]]
    sentences += [
        f"Much of that came from coordinated group {surge['group']}: without its joint posts, "
        f"the count was {surge['without_group']:,.0f}."
        for surge in surges[:1]
        if surge["group"] is not None
    ]
    if day["camp"] not in (None, BOTH_CAMPS):
        sentences.append(f"Camp {day['camp']} drove it.")
    return " ".join(sentences)


def build_tables(study: ReportData, timeline: pl.DataFrame, surges: SurgesByDay) -> list[Table]:
    """Return the tables of the top days of `timeline` and of the episodes of `surges`."""
    tables = [_build_day_table(study, timeline)]
    if surges:
        tables.append(_build_episode_table(timeline, surges))
    return tables


def _build_day_table(study: ReportData, timeline: pl.DataFrame) -> Table:
    header = [
        "Rank",
        "By posts",
        "Day",
        "From",
        "About",
        "Accounts",
        "Camp",
        "What moved",
        "Finding",
    ]
    rows = [
        [
            day["rank"],
            day["volume_rank"],
            DayLink(day["day"]),
            _format_onset(day),
            _format_subjects(day),
            _format_accounts(study, day),
            day["camp"] or "",
            ", ".join(day["signals"]),
            ", ".join(_list_kinds(day)),
        ]
        for day in timeline.sort("rank").head(MAX_TABLE_DAYS).iter_rows(named=True)
    ]
    caption = (
        "“By posts” is the day's rank by volume alone. A day without a finding may rank high "
        "by chance. timeline.csv has every day, with its most reshared posts."
    )
    return _drop_empty_columns(Table("The most unusual days", header, rows, caption))


def _build_episode_table(timeline: pl.DataFrame, surges: SurgesByDay) -> Table:
    rows = []
    for days in timeline.filter(pl.col("episode") <= MAX_TABLE_EPISODES).partition_by("episode"):
        peak = days.sort("rank").row(0, named=True)
        last_day = DayLink(days["day"][-1]) if len(days) > 1 else ""
        excess = _format_surge(surges[peak["day"]][0])
        rows.append(
            [DayLink(days["day"][0]), last_day, _format_subjects(peak), excess, peak["episode"]]
        )
    header = ["From", "To", "About", "At its peak", "Episode"]
    caption = "Consecutive days of one story are one episode. Episode 1 is the strongest."
    if timeline["episode"].drop_nulls().n_unique() > len(rows):
        caption += f" These are the {len(rows)} strongest; events.csv has all."
    return _drop_empty_columns(Table("Surges, in order of time", header, rows, caption))


def _drop_empty_columns(table: Table) -> Table:
    columns = [column for column in zip(table.header, *table.rows, strict=True) if any(column[1:])]
    header, *rows = (list[Any](row) for row in zip(*columns, strict=True))
    return table._replace(header=header, rows=rows)


def _list_kinds(day: Row) -> list[str]:
    has_kind = {"surge": day["episode"] is not None, "event": day["structure"] == UNUSUAL}
    kinds = [kind for kind in has_kind if has_kind[kind]]
    return kinds if day["group"] is None else [*kinds, f"owes much to group {day['group']}"]


def _format_onset(day: Row) -> str:
    return day["onset"][11:16] if day["onset"] else ""


def _format_subjects(day: Row) -> str:
    """Return the leading terms of `day`, and those of its leading hashtags that add to them."""
    terms = [term.replace(PHRASE_SEPARATOR, " ") for term in day["terms"][:MAX_DISPLAYED_TERMS]]
    if terms and (day["hashtags_signal"] or 0) < MIN_DISPLAYED_SIGNAL:
        return ", ".join(map(format_term, terms))
    spellings = {term.replace(" ", "") for term in terms}
    hashtags = [name for name in day["hashtags"][:MAX_DISPLAYED_NAMES] if name not in spellings]
    return ", ".join([*map(format_term, terms), *(f"#{name}" for name in hashtags)])


def _format_accounts(study: ReportData, day: Row) -> str:
    accounts = pl.Series(day["accounts"][:MAX_DISPLAYED_NAMES], dtype=pl.String)
    return ", ".join(get_display_names(accounts, study))


def _format_surge(surge: Row) -> str:
    """Return the count of `surge` beside the expected one."""
    count = round(surge["value"])
    if surge["metric"] in BURST_DESCRIPTIONS:
        text = f"{format_count(count, 'account')} {BURST_DESCRIPTIONS[surge['metric']]}"
    elif surge["metric"] == "hourly_posts":
        text = f"{format_count(count, 'post')} came {surge['note']}"
    else:
        text = f"The day had {format_count(count, 'post')}"
    return f"{text}, against a usual {surge['expected']:,.0f}"
