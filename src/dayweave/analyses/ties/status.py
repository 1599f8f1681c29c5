"""The schema of ties/status.json, which the stages write and the report reads."""

import msgspec

from dayweave.core.status import Status


class TieCounts(msgspec.Struct):
    """The size of the pooled graph, and its number of ties of each kind."""

    accounts: int = 0
    arcs: int = 0
    mutual: int = 0
    simmelian: int = 0
    predicted: int = 0
    backbone: int = 0
    triangles: int = 0  # of mutual ties


class TieStatus(Status):
    """The graph whose ties were analysed, and the completeness of its profiles."""

    graph_kind: str = msgspec.field(default="", name="graph")  # as PooledNetwork.kind
    period: str = ""  # as PooledNetwork.period
    counts: TieCounts = msgspec.field(default_factory=TieCounts)
    # The numbers of accounts, keyed by profile field.
    missing_counts: dict[str, int] = msgspec.field(default_factory=dict, name="missing")
    zero_counts: dict[str, int] = msgspec.field(default_factory=dict, name="zero")
    # "profiles" or "graph", for followers and for following.
    attribute_origins: list[str] = msgspec.field(default_factory=list, name="from")
    # The number of accounts in the Bayesian model, or 0 if it was not fitted.
    modelled_count: int = msgspec.field(default=0, name="modelled")
    # The number of accounts with an outgoing arc.
    source_count: int | msgspec.UnsetType = msgspec.UNSET
