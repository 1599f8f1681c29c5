"""The files of the `entities` analysis."""

from pathlib import Path

from dayweave.core.paths import PathGroup


class EntityPaths(PathGroup):
    status = Path("entities/status.json")
    hashtags = Path("entities/hashtags.csv")
    domains = Path("entities/domains.csv")
    hashtag_pairs = Path("entities/hashtag_pairs.csv")
    leading = Path("entities/leading.csv")
    leading_days = Path(".dayweave/entities/leading_days.parquet")
    leading_pairs = Path(".dayweave/entities/leading_pairs.parquet")
    entity_uses = Path("days/{day}/entities.parquet")
    day_pairs = Path("days/{day}/hashtag_pairs.parquet")
