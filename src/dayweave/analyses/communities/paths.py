"""The files of the `communities` analysis."""

from pathlib import Path

from dayweave.core.paths import PathGroup


class CommunityPaths(PathGroup):
    status = Path("communities/status.json")
    scores = Path("communities/scores.csv")
    members = Path("communities/members.csv")
    tracks = Path("communities/tracks.csv")
    changes = Path("communities/changes.csv")
    traffic = Path("communities/traffic.csv")
    daily = Path("communities/daily.csv")
    daily_members = Path("communities/daily_members.parquet")
    detection_status = Path("communities/detection.json")
    overview = Path("communities/communities.csv")
    leaders = Path("communities/leaders.csv")
    distinctive = Path("communities/distinctive.csv")
    camp_distinctive = Path("camps/distinctive.csv")  # from the same pass over the days' terms
    # Working files: account and community in the pooled period and in all days, and partial tables.
    pooled_labels = Path("communities/pooled_labels.parquet")
    labels = Path("communities/labels.parquet")
    lifetimes = Path("communities/lifetimes.parquet")
    daily_counts = Path("communities/daily_counts.parquet")
    day_modularity = Path("days/{day}/modularity.json")
