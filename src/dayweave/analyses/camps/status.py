"""The schema of camps/status.json."""

from dayweave.core.status import Status

MIN_DOMINANCE = 1.2  # the ratio of the division's score to its subdivisions', for two sides


class CampStatus(Status):
    """The test of the pooled graph's best division."""

    graph: str = ""  # as PooledNetwork.kind
    period: str = ""  # as PooledNetwork.period
    accounts: int = 0
    assortativity: float | None = None
    null_assortativity: float | None = None
    p_value: float | None = None
    subdivision_score: float | None = None

    @property
    def score(self) -> float:
        return (self.assortativity or 0) - (self.null_assortativity or 0)

    @property
    def is_two_sided(self) -> bool:
        """Whether the camps are further apart than the halves of each camp."""
        return self.score >= MIN_DOMINANCE * (self.subdivision_score or 0)
