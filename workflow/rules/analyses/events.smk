# Reads the days' tables, terms and metrics, the camps and the coordinated groups.
# Writes timeline.csv, events.csv, the expected ranges and the comparisons.

from dayweave.analyses.camps.paths import CampPaths
from dayweave.analyses.coordination.paths import CoordinationPaths
from dayweave.analyses.events.paths import ActivityPaths, EventPaths

EVENTS = get_patterns(EventPaths)
ACTIVITY = get_patterns(ActivityPaths)


rule events_day:
    """Count a day's authors, hashtags and targets, by the hour."""
    input:
        **DAY.select("posts", "interactions", "profiles"),
        **GRAPH.select("pairs"),
    output:
        **ACTIVITY.select(),
    log:
        LOGS / "events_day.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage(
            "analyses.events.day_stage:write_day_activity",
            "counting activity",
            settings=["graph", "timezone"],
        ),
    run:
        run_stage(params, input, output, log)


rule find_events:
    """Rank and describe the days, and find their surges, events, shifts and gaps."""
    input:
        **expand_days(
            ALL_DAYS,
            **DAY.select("posts", "interactions", "profiles"),
            **GRAPH.select("accounts", "pairs", "metrics", "half_sample_metrics"),
            **TERMS.select(),
            **ACTIVITY.select(),
        ),
        listed_profiles=after_index(INDEX.listed_profiles),
        camp_members=get_patterns(CampPaths).members,
        camp_daily=get_patterns(CampPaths).daily,
        group_posts=get_patterns(CoordinationPaths).posts,
    output:
        **EVENTS.select("status", "expected", "comparisons", "findings", "ranked_days"),
        events=report(EVENTS.events, category="Days"),
        timeline=report(EVENTS.timeline, category="Days"),
    log:
        LOGS / "find_events.log",
    localrule: True
    params:
        stage(
            "analyses.events.stages:write_events",
            "looking for unusual days",
            settings=["events", "graph", "metrics", "timezone"],
        ),
    run:
        run_stage(params, input, output, log)
