"""The files of the `camps` analysis."""

from pathlib import Path

from dayweave.core.paths import PathGroup


class CampPaths(PathGroup):
    status = Path("camps/status.json")
    # Working files with the accounts and the days of the pooled period.
    pooled_members = Path("camps/pooled_members.parquet")
    pooled_daily = Path("camps/pooled_daily.parquet")
    members = Path("camps/members.parquet")  # account and camp; no rows without camps
    daily = Path("camps/daily.csv")
    sizes = Path("camps/camps.csv")
    leaders = Path("camps/leaders.csv")
    bridges = Path("camps/bridges.csv")
    agreement = Path("camps/labels.csv")
    scores = Path("camps/scores.csv")
