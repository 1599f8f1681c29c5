"""The rows of events.csv."""

import datetime
from collections.abc import Iterable
from dataclasses import asdict, dataclass

import polars as pl

EPOCH = datetime.date(1970, 1, 1)
COLLECTION_CHANGE_NOTE = "likely a change of collection"
KIND_ORDER = {"event": 0, "surge": 1, "shift": 2, "gap": 3}
FINDING_SCHEMA = pl.Schema(
    dict.fromkeys(("day", "kind", "metric"), pl.String)
    | dict.fromkeys(("value", "expected", "low", "high", "score"), pl.Float64)
    | dict.fromkeys(("until", "note"), pl.String)
    | {"hours": pl.List(pl.Int64)}
)


@dataclass
class Finding:
    """An event, surge, shift or gap. The fields are columns of events.csv: see docs/events.md."""

    day: str
    kind: str
    metric: str
    value: float | None
    expected: float | None
    low: float | None = None
    high: float | None = None
    score: float | None = None
    until: str | None = None
    note: str | None = None
    hours: tuple[int, int] | None = None  # a surge's [start, stop), which may cross midnight


def format_day(day: int) -> str:
    """Return the ISO date that is `day` days after EPOCH."""
    return str(EPOCH + datetime.timedelta(int(day)))


def tabulate_findings(findings: Iterable[Finding]) -> pl.DataFrame:
    """Return `findings` in KIND_ORDER. Within a kind, the days are ranked by score."""
    table = pl.DataFrame([asdict(finding) for finding in findings], FINDING_SCHEMA)
    day_score = pl.col("score").pow(2).sum().over("day", "kind")
    kind_order = pl.col("kind").replace_strict(KIND_ORDER, default=None)
    table = table.sort(kind_order, -day_score, "day", -pl.col("score"), "metric")
    rank = pl.col("day").rle_id().over("kind") + 1
    start = (pl.col("hours").list.first() % 24).cast(pl.String).str.zfill(2)
    stop = ((pl.col("hours").list.last() - 1) % 24 + 1).cast(pl.String).str.zfill(2)
    return table.with_columns(
        rank=pl.when(pl.col("kind") != "gap").then(rank),
        note=pl.coalesce("note", pl.format("from {}:00 to {}:00", start, stop)),
    )
