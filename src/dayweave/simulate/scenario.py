"""The parameters of a simulated study, and the per-day parameters derived from them."""

import datetime
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from dayweave.core.errors import UserError
from dayweave.core.types import FloatArray

WEEKDAY_VOLUME = (1.02, 1.05, 1.06, 1.04, 1.0, 0.9, 0.93)  # relative, from Monday
MIN_ACCOUNTS = 20
MIN_ACCOUNTS_PER_CAMPAIGN = 50
MIN_DAYS_FOR_ANOMALIES = 10
DRIFT_DIMENSIONS = 5


class RandomStream(IntEnum):
    """The independent random streams of a simulation. Each value is part of a seed."""

    DRIFT = 0
    POPULATION = 1
    ORIGINALS = 2
    INTERACTIONS = 3
    CAMPAIGNS = 4
    CAMPAIGN_POSTS = 5


@dataclass(frozen=True)
class DayParameters:
    """The generator's parameters for one day."""

    accounts: int  # active accounts, approximately the node count of the day's graph
    activity_exponent: float = 2.75  # of the power law of interactions per account
    attention_exponent: float = 1.0  # how strongly attention concentrates on popular accounts
    originals_per_account: float = 0.3
    mixing_fraction: float = 0.15  # of reactions that ignore communities
    chat_fraction: float = 0.1  # of interactions that are between friends
    event_fraction: float = 0.0  # of reactions that go to the event's post and hashtag
    outage_hours: tuple[int, ...] = ()


@dataclass(frozen=True)
class Scenario:
    """The parameters of a simulated study. The field names are keys of truth.json.

    The fields that end in `_day` are zero-based day indices; None omits the anomaly.
    """

    days: int = 42
    accounts: int = 3000
    seed: int = 0
    start: datetime.date = datetime.date(2021, 3, 1)
    communities: int = 8
    variation: float = 1.0  # the scale of the day-to-day drift of the parameters
    persistence: float = 0.5  # the lag-1 autocorrelation of that drift
    event_day: int | None = None
    outage_day: int | None = None
    shift_day: int | None = None
    split_day: int | None = None  # the first day on which the largest community is two
    campaigns: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.days <= 10_000:
            raise UserError(f"days must be from 1 to 10,000, not {self.days}")
        if not MIN_ACCOUNTS <= self.accounts <= 5_000_000:
            raise UserError(
                f"accounts must be from {MIN_ACCOUNTS} to 5,000,000, not {self.accounts}"
            )
        if self.seed < 0:
            raise UserError(f"seed must be at least 0, not {self.seed}")
        if not 0 <= self.variation <= 10:
            raise UserError(f"variation must be from 0 to 10, not {self.variation}")
        if not 2011 <= self.start.year <= 2050:
            raise UserError(
                f"start must be in the years 2011 to 2050, not {self.start}: "
                "post ids encode their timestamps"
            )
        if not 0 <= self.campaigns <= self.accounts // MIN_ACCOUNTS_PER_CAMPAIGN:
            raise UserError(
                f"campaigns must be from 0 to {self.accounts // MIN_ACCOUNTS_PER_CAMPAIGN} with "
                f"{self.accounts} accounts, not {self.campaigns}"
            )
        if self.split_day is not None and not 1 <= self.split_day < self.days:
            raise UserError(
                f"the split must be after {self.start} and no later than "
                f"{self.get_date(self.days - 1)}, the first and last simulated days"
            )

    def add_anomalies(self) -> Scenario:
        """Return a copy with an outage, an event and a shift, if `days` can separate them."""
        if self.days < MIN_DAYS_FOR_ANOMALIES:
            return self
        return replace(
            self,
            outage_day=int(0.2 * self.days),
            event_day=int(0.4 * self.days),
            shift_day=int(0.65 * self.days),
        )

    def get_date(self, day_index: int) -> datetime.date:
        """Return the date `day_index` days after `start`."""
        return self.start + datetime.timedelta(day_index)

    def create_rng(self, stream: int, day_index: int = 0) -> np.random.Generator:
        """Return a generator seeded by `seed`, `stream` and `day_index`.

        Days have separate generators, so increasing `days` does not change the earlier days.
        """
        return np.random.default_rng([self.seed, int(stream), day_index])

    def sample_day_parameters(self) -> list[DayParameters]:
        """Return the parameters of every day, which drift as an AR(1) process."""
        rng = self.create_rng(RandomStream.DRIFT)
        drifts = rng.normal(size=(self.days, DRIFT_DIMENSIONS))
        for day_index in range(1, self.days):
            innovation = (1 - self.persistence**2) ** 0.5 * drifts[day_index]
            drifts[day_index] = self.persistence * drifts[day_index - 1] + innovation
        return [
            self._build_day_parameters(day_index, self.variation * drift)
            for day_index, drift in enumerate(drifts)
        ]

    def _build_day_parameters(self, day_index: int, drift: FloatArray) -> DayParameters:
        """Apply `drift`, of shape (DRIFT_DIMENSIONS,), and the day's anomalies to the defaults."""
        defaults = DayParameters(self.accounts)
        volume = WEEKDAY_VOLUME[self.get_date(day_index).weekday()] * np.exp(0.12 * drift[0])
        activity_exponent = defaults.activity_exponent + 0.05 * drift[1]
        if self.shift_day is not None and day_index >= self.shift_day:
            activity_exponent -= 0.3
        originals_per_account = defaults.originals_per_account * np.exp(0.06 * drift[3])
        return DayParameters(
            accounts=max(MIN_ACCOUNTS, int(self.accounts * min(volume, 4))),
            activity_exponent=max(1.9, activity_exponent),
            attention_exponent=defaults.attention_exponent * np.exp(0.025 * drift[2]),
            originals_per_account=min(1.0, originals_per_account),
            mixing_fraction=min(1.0, defaults.mixing_fraction * np.exp(0.1 * drift[4])),
            event_fraction=0.45 if day_index == self.event_day else 0.0,
            outage_hours=tuple(range(9, 19)) if day_index == self.outage_day else (),
        )
