"""The schema of events.json, which the stages write and the report reads."""

import msgspec

from dayweave.core.status import Status


class EventStatus(Status):
    """What the study's data allowed."""

    # The days whose structure was found unusual or ordinary.
    tested_day_count: int = msgspec.field(default=0, name="judged")
    eligible_day_count: int = 0  # the complete days with enough nodes
    is_short: bool = False  # whether surges were judged by the hour
    missing_signals: tuple[str, ...] = ()
