# Reads each day's posts, and the camps. Writes the pairs and groups that acted together.

from dayweave.analyses.camps.paths import CampPaths
from dayweave.analyses.coordination.paths import CoordinationPaths

COORDINATION = get_patterns(CoordinationPaths)


rule coordination_day:
    """List which account shared which object when, on each trace."""
    input:
        **DAY.select("posts", "interactions", "profiles"),
    output:
        **COORDINATION.select("actions", "action_counts"),
    log:
        LOGS / "coordination_day.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage(
            "analyses.coordination.daily:write_day_actions",
            "finding coordination",
            settings=["graph", "timezone"],
        ),
    run:
        run_stage(params, input, output, log)


rule coordination_study:
    """Test the co-actions of all days against chance, and describe the groups."""
    input:
        **expand_days(
            ALL_DAYS,
            **DAY.select("posts", "interactions", "profiles"),
            **COORDINATION.select("actions", "action_counts"),
        ),
        listed_profiles=SIDE_TABLES["listed_profiles"],
        camps=get_patterns(CampPaths).members,
    output:
        **COORDINATION.select("status", "traces", "pairs", "groups", "summary"),
        **COORDINATION.select("posts", "daily", "amplified"),
    log:
        LOGS / "coordination_study.log",
    params:
        stage(
            "analyses.coordination.stages:write_groups",
            "finding coordination",
            settings=["coordination", "timezone", "seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)
