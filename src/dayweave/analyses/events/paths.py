"""The files of the `events` analysis."""

from pathlib import Path

from dayweave.core.paths import PathGroup


class EventPaths(PathGroup):
    """The results across days."""

    status = Path(".dayweave/events.json")
    timeline = Path("timeline.csv")
    events = Path("events.csv")
    expected = Path("expected.csv")
    comparisons = Path("comparisons.csv")
    findings = Path(".dayweave/findings.parquet")
    ranked_days = Path(".dayweave/timeline.parquet")


class ActivityPaths(PathGroup):
    """The cached counts of a day."""

    activity = Path("days/{day}/activity.json")
    authors = Path("days/{day}/authors.parquet")
    hashtag_counts = Path("days/{day}/hashtag_accounts.parquet")
    attention_counts = Path("days/{day}/attention.parquet")


class TargetPaths(EventPaths, ActivityPaths):
    pass
