"""The JSON files of a variant. The encoded field names are part of the results format."""

from typing import Any

import msgspec

from dayweave.core.status import Status


class PeriodWindows(msgspec.Struct):
    rows: list[dict[str, Any]]  # of WINDOW_SCHEMA, one for each window
    matched_items: dict[str, list[str]]  # for each key of the filter, the items that a post has


class VariantStatus(Status):
    """`skip_reason` says why the variant has no interactions."""

    window_count: int = 0
    post_count: int = 0
    has_camps: bool | None = None  # None without interactions
    notes: list[str] = msgspec.field(default_factory=list)  # on filter items that match no post
