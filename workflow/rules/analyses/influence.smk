# Reads each day's pairs. Writes the seeds of each period, and their spread.

from dayweave.analyses.influence.paths import InfluencePaths
from dayweave.analyses.influence.periods import divide_into_periods

INFLUENCE = get_patterns(InfluencePaths)


rule influence_period:
    """Select one period's seeds."""
    input:
        **expand_days(select_period(divide_into_periods), **GRAPH.select("accounts", "pairs")),
    output:
        curves=INFLUENCE.period_curves,
    log:
        LOGS / "influence_period.{period}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage(
            "analyses.influence.stages:select_period_seeds",
            "selecting seeds",
            settings=["influence", "seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)


rule influence_pooled:
    """Select seeds for the pooled days, by every method."""
    input:
        **expand_days(POOLED_DAYS, **GRAPH.select("accounts", "pairs")),
    output:
        curves=INFLUENCE.pooled_curves,
    log:
        LOGS / "influence_pooled.log",
    params:
        stage(
            "analyses.influence.stages:compare_methods",
            "selecting seeds",
            settings=["influence", "seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)


rule influence_gather:
    """Combine the periods' seeds."""
    input:
        **expand_days(ALL_DAYS, **DAY.select("profiles")),
        listed_profiles=after_index(INDEX.listed_profiles),
        pooled_curves=INFLUENCE.pooled_curves,
        period_curves=expand_periods(divide_into_periods, INFLUENCE.period_curves),
    output:
        **INFLUENCE.select("status", "seeds", "curves"),
        scores=report(INFLUENCE.scores, category="Scores", labels={"analysis": "influence"}),
    log:
        LOGS / "influence_gather.log",
    localrule: True
    params:
        stage("analyses.influence.stages:write_seed_tables", "selecting seeds"),
    run:
        run_stage(params, input, output, log)
