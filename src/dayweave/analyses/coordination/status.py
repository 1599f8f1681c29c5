"""The schema of coordination/status.json, which the stages write and the report reads."""

from dayweave.core.status import Status


class CoordinationStatus(Status):
    posts_without_clock_time: int = 0  # these posts are in no co-action
