# Reads the follows table or the pooled pairs, and each day's graph. Writes the tables of ties.

from dayweave.analyses.ties.paths import TiePaths

TIES = get_patterns(TiePaths)


rule ties_pooled:
    """Find, model and predict mutual and Simmelian ties."""
    input:
        **SIDE_TABLES,
        **expand_days(POOLED_DAYS, **DAY.select("profiles"), **GRAPH.select("accounts", "pairs")),
    output:
        **TIES.select(
            "status",
            "simmelian",
            "predicted",
            "backbone",
            "hop_skippers",
            "census",
            "accounts",
            "groups",
        ),
        **TIES.select(
            "distributions",
            "reciprocity",
            "calibration",
            "posterior",
            "posterior_check",
            "tie_graphs",
        ),
        scores=report(TIES.scores, category="Scores", labels={"analysis": "ties"}),
    log:
        LOGS / "ties_pooled.log",
    params:
        stage(
            "analyses.ties.stages:analyse_ties",
            "analysing ties",
            settings=["ties", "graph", "seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)


rule ties_day:
    """Count a day's ties and triads."""
    input:
        **GRAPH.select("nodes", "edges"),
    output:
        counts=TIES.day_counts,
    log:
        LOGS / "ties_day.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage("analyses.ties.daily:count_ties", "analysing ties"),
    run:
        run_stage(params, input, output, log)


rule ties_daily:
    """Combine the days' counts into fractions of ties and triads."""
    input:
        **expand_days(ALL_DAYS, counts=TIES.day_counts),
    output:
        daily=TIES.daily,
    log:
        LOGS / "ties_daily.log",
    localrule: True
    params:
        stage("analyses.ties.daily:write_daily_fractions", "analysing ties"),
    run:
        run_stage(params, input, output, log)
