"""The schemas of the status files, which the stages write and the report reads."""

import msgspec

from dayweave.core.status import Status


class CommunityStatus(Status):
    """The graphs on which the methods were compared."""

    graph_kind: str = msgspec.field(default="", name="graph")  # as PooledNetwork.kind
    period: str = ""  # as PooledNetwork.period
    # Keyed by task.
    account_counts: dict[str, int] = msgspec.field(default_factory=dict, name="accounts")
    # Keyed by "<task> <method>".
    method_skip_reasons: dict[str, str] = msgspec.field(default_factory=dict, name="passed_over")


class DetectionStatus(Status):
    """The schema of communities/detection.json: the test of the pooled graph's communities."""

    modularity: float | None = None
    null_modularity: float | None = None
