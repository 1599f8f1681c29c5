"""Join the surges of one story on consecutive days into episodes."""

from collections.abc import Mapping, Sequence, Set

import numpy as np

from dayweave.analyses.events.bursts import DayBursts
from dayweave.core.types import FloatArray, IntArray

LEADING_NAME_COUNT = 3
RELATED_NAME_COUNT = 10


def number_episodes(
    days: IntArray,
    scores: FloatArray,
    surge_metrics: Mapping[int, Set[str]],
    bursts: Mapping[str, Sequence[DayBursts]],
) -> list[int | None]:
    """Return the episode of each of `days`, numbered from 1 by the highest of its `scores`.

    `surge_metrics` maps the index of each day that has surges to their metrics. Others get None.
    """
    episodes: list[list[int]] = []
    for index in sorted(surge_metrics):
        is_consecutive = index - 1 in surge_metrics and days[index] - days[index - 1] == 1
        if is_consecutive and _continues_story(index, surge_metrics[index], bursts):
            episodes[-1].append(index)
        else:
            episodes.append([index])
    episodes.sort(key=lambda indices: -np.max(scores[indices]))
    numbers = {index: number for number, indices in enumerate(episodes, 1) for index in indices}
    return [numbers.get(index) for index in range(len(days))]


def _continues_story(
    index: int, metrics: Set[str], bursts: Mapping[str, Sequence[DayBursts]]
) -> bool:
    """Return whether the day at `index`, with surges of `metrics`, has the day before's story.

    It does unless it has a surge of names that the day before does not share. Words tell a story
    better than accounts do, so the accounts decide only where no words surge.
    """
    signals = {"terms", "hashtags"} if metrics & {"terms", "hashtags"} else metrics & {"attention"}
    for signal in signals:
        earlier, later = (
            [leader.name for leader in bursts[signal][day].leaders] for day in (index - 1, index)
        )
        for first, second in ((earlier, later), (later, earlier)):
            if set(first[:LEADING_NAME_COUNT]) & set(second[:RELATED_NAME_COUNT]):
                return True
    return not signals
