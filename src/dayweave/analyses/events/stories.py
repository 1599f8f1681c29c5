"""Say what each day was about: its onset, terms, hashtags, accounts, posts and camp."""

import datetime
from collections.abc import Mapping
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from dayweave.analyses.events.attribution import CampAttribution
from dayweave.analyses.events.bursts import Leader
from dayweave.analyses.events.day_files import DayFiles
from dayweave.analyses.events.hourly import find_onset
from dayweave.analyses.events.phrases import build_phrases
from dayweave.analyses.events.signals import StudyCounts
from dayweave.analyses.events.surges import MIN_ROOT_DEVIANCE
from dayweave.core.types import FloatArray

MAX_TERMS = 8
MAX_NAMES = 5  # hashtags, and as many accounts
MIN_RELATIVE_DEVIANCE = 0.05  # of the strongest name's, so that a list does not end in noise
STORY_NAME_COUNT = 3  # the leading names, whose hours and accounts are the story's
PROLIFIC_FRACTION = 1 / 3  # of a day's excess posts
MIN_PROLIFIC_RATIO = 1.25  # of the day's posts to the expected number
MIN_PROLIFIC_POSTS = 30


class Story(NamedTuple):
    """The columns of timeline.csv that describe a day. Lists have the strongest first."""

    onset: str | None
    terms: list[str]
    hashtags: list[str]
    accounts: list[str]
    posts: list[str]
    camp: str | None


class StoryBuilder:
    """Describes the days of `files` from their `counts` and `signals`, with hours in `timezone`."""

    def __init__(
        self, files: DayFiles, counts: StudyCounts, signals: Mapping[str, FloatArray], timezone: str
    ) -> None:
        self._files = files
        self._counts = counts
        self._timezone = ZoneInfo(timezone)
        self._handles = files.find_handles()
        self._camps = CampAttribution(files, counts.calendar)
        self._signals = {
            name: np.nan_to_num(values, nan=-np.inf) for name, values in signals.items()
        }

    def build_story(self, index: int, surge_hour: int | None = None) -> Story:
        """Describe the day at `index`. `surge_hour` is its onset, if its hours were judged."""
        leaders = {signal: self._select_leaders(signal, index) for signal in self._counts.bursts}
        names = {signal: [leader.name for leader in leaders[signal]] for signal in leaders}
        terms = []
        if names["terms"]:
            neighbors = self._files.read_counts("terms", index, ["name", "previous", "next"])
            terms = build_phrases(names["terms"], neighbors, self._handles, MAX_TERMS)
        accounts = [*self._find_prolific_authors(index), *names["attention"]]

        lead_signal = self._select_lead_signal(index, leaders)
        story_leaders = leaders.get(lead_signal, [])[:STORY_NAME_COUNT]
        hour = surge_hour if surge_hour is not None else self._find_onset(index, story_leaders)
        return Story(
            onset=None if hour is None else self._format_hour(index, hour),
            terms=terms,
            hashtags=names["hashtags"][:MAX_NAMES],
            accounts=list(dict.fromkeys(accounts))[:MAX_NAMES],
            posts=self._files.activities[index].reshared_posts,
            camp=self._find_camp(index, lead_signal, story_leaders),
        )

    def _select_leaders(self, signal: str, index: int) -> list[Leader]:
        leaders = self._counts.bursts[signal][index].leaders
        if signal == "terms":
            leaders = [leader for leader in leaders if leader.name not in self._handles]
        min_deviance = MIN_RELATIVE_DEVIANCE * leaders[0].deviance if leaders else 0
        return [leader for leader in leaders if leader.deviance >= min_deviance]

    def _select_lead_signal(self, index: int, leaders: Mapping[str, list[Leader]]) -> str:
        """Return "volume", or the signal in `leaders` whose names best stand for the day."""
        # Words time a story better than any other signal, once their burst is beyond chance.
        if any(leader.deviance >= MIN_ROOT_DEVIANCE**2 for leader in leaders["terms"][:1]):
            return "terms"
        strengths = {signal: self._signals[signal][index] for signal in leaders if leaders[signal]}
        strengths["volume"] = max(self._signals[name][index] for name in ("volume", "hours"))
        return max(strengths, key=strengths.__getitem__)

    def _find_onset(self, index: int, leaders: list[Leader]) -> int | None:
        """Return the hour at which the use of `leaders` rose, or without any, the volume."""
        if not self._files.activities[index].has_clock_times:
            return None
        if not leaders:
            return find_onset(*(side[index] for side in self._counts.hours))
        hours = [(leader.hours, leader.expected_hours) for leader in leaders]
        return find_onset(*np.sum(hours, axis=0, dtype=float))

    def _format_hour(self, index: int, hour: int) -> str:
        date = datetime.date.fromisoformat(self._files.dates[index])
        return datetime.datetime.combine(date, datetime.time(hour), self._timezone).isoformat()

    def _find_prolific_authors(self, index: int) -> list[str]:
        """Return the authors that each wrote much of the excess posts of the day at `index`."""
        observed, expected = (side[index] for side in self._counts.posts)
        if observed < MIN_PROLIFIC_RATIO * expected:
            return []
        post_counts = self._files.read_author_posts(index)
        min_count = max(PROLIFIC_FRACTION * (observed - expected), MIN_PROLIFIC_POSTS)
        rows = np.flatnonzero(post_counts >= min_count)
        rows = rows[np.argsort(-post_counts[rows], kind="stable")]
        return self._files.accounts.gather(self._files.day_authors[index][rows]).to_list()

    def _find_camp(self, index: int, lead_signal: str, leaders: list[Leader]) -> str | None:
        if self._files.camp_members.is_empty():
            return None
        if lead_signal == "volume":
            return self._camps.attribute_volume(index)
        if lead_signal == "attention":
            graph = self._files.read_graph(index)
            is_leader = (graph.accounts == leaders[0].name).to_numpy()
            accounts = graph.accounts.gather(graph.edges[is_leader[graph.edges[:, 1]], 0])
        else:  # a hashtag in a text is a term too
            accounts = self._files.read_term_users(index, [leader.name for leader in leaders])
        return self._camps.attribute_accounts(index, accounts)
