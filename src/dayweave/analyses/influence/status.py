"""The schema of influence/status.json, which the stages write and the report reads."""

import msgspec

from dayweave.core.status import Status


class InfluenceStatus(Status):
    """The pooled period on which the methods were compared."""

    period: str | None = None  # "FIRST/LAST", or None if the pooled days have no graph
    # Keyed by "<model> <method>".
    method_skip_reasons: dict[str, str] = msgspec.field(default_factory=dict, name="passed_over")
    # The pooled accounts that another can activate: those with an outgoing interaction.
    source_count: int | msgspec.UnsetType = msgspec.UNSET
