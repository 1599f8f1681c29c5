"""The schema of entities/status.json, which the stages write and the report reads."""

import msgspec

from dayweave.core.status import Status


class EntityStatus(Status):
    """The totals of the study. A link counts once for each post and host."""

    item_counts: dict[str, int] = msgspec.field(default_factory=dict)  # distinct items, by kind
    link_count: int = 0  # in domains.csv
    shortened_link_count: int = 0
    pair_count: int = 0  # distinct pairs, including any that hashtag_pairs.csv omits
