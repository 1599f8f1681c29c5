"""Decide which camp drove a day."""

import numpy as np
import polars as pl
from scipy.special import bdtrc

from dayweave.analyses.events.baselines import Calendar
from dayweave.analyses.events.day_files import DayFiles
from dayweave.core.types import FloatArray, IntArray

BOTH_CAMPS = "both"
MIN_PARTICIPANTS = 10
MIN_ODDS_RATIO = 2
MAX_P_VALUE = 0.01


class CampAttribution:
    """Compares the camps of a story's accounts with the camps of the authors on comparable days."""

    def __init__(self, files: DayFiles, calendar: Calendar) -> None:
        self._camps_by_account = dict(files.camp_members.iter_rows())
        accounts = files.accounts.rename("account").to_frame()
        members = accounts.join(files.camp_members, "account", "left", maintain_order="left")
        camps = members["camp"].fill_null(0).to_numpy()
        counts = [_count_camps(camps[authors]) for authors in files.day_authors]
        self._author_counts = np.reshape(counts, (-1, 2))
        self._expected_counts = calendar.compute_expected(self._author_counts)

    def attribute_accounts(self, index: int, accounts: pl.Series) -> str | None:
        """Return the camp that drove the story of `accounts` on the day at `index`."""
        camps = np.array([self._camps_by_account.get(account, 0) for account in accounts], int)
        return _select_camp(_count_camps(camps), self._expected_counts[index])

    def attribute_volume(self, index: int) -> str | None:
        """Return the camp that the additional authors of the day at `index` came from."""
        excess_counts = np.maximum(self._author_counts[index] - self._expected_counts[index], 0)
        return _select_camp(excess_counts.astype(int), self._expected_counts[index])


def _count_camps(camps: IntArray) -> IntArray:
    return np.bincount(camps, minlength=3)[1:]


def _select_camp(counts: IntArray, baseline_counts: FloatArray) -> str | None:
    """Return "1" or "2" if that camp has most of `counts`, and far more than of `baseline_counts`.

    Otherwise return BOTH_CAMPS, or None if the accounts are too few to tell.
    """
    if counts.sum() < MIN_PARTICIPANTS:
        return None
    major = int(counts.argmax())
    baseline_odds = (baseline_counts[major] + 1) / (baseline_counts[1 - major] + 1)
    p_value = bdtrc(counts[major] - 1, int(counts.sum()), baseline_odds / (1 + baseline_odds))
    is_dominant = counts[major] >= MIN_ODDS_RATIO * baseline_odds * counts[1 - major]
    return str(major + 1) if is_dominant and p_value <= MAX_P_VALUE else BOTH_CAMPS
