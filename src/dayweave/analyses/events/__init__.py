"""What happened and when: a ranked timeline, and the days' surges, events, shifts and gaps."""

from dayweave.analyses.events.paths import TargetPaths
from dayweave.analyses.events.settings import EventSettings
from dayweave.core.targets import Analysis

ANALYSIS = Analysis(
    name="events",
    settings=EventSettings,
    paths=TargetPaths,
    requires=("metrics", "terms", "camps", "coordination"),
    position=-10,
    skip_messages={"status": "Unusual days were not looked for"},
    exported_tables={
        "timeline": r"day rank score onset episode camp signals structure (expected_)?post_count "
        r"volume_rank \w+_signal",
        "events": "day kind metric value expected low high rank score without until episode "
        "without_group",
        "expected": "day metric value expected low high",
        "comparisons": "date metric adjusted_for (days_)?(before|after) "
        "difference low high effect_size",
    },
    exported_figures="timeline_(posts|hours)",
    exported_settings="dates false_event_rate false_surge_rate false_shift_rate least_nodes",
    column_types={
        "events": {"accounts": str, "terms": str},
        "timeline": dict.fromkeys(("onset", "terms", "accounts", "posts", "camp", "signals"), str),
    },
)
