# Reads each day's pairs. Writes the camps, their tables and the daily polarisation.

from dayweave.analyses.camps.paths import CampPaths

CAMPS = get_patterns(CampPaths)


rule camps_pooled:
    """Divide the pooled graph in two, and test the division against rewirings."""
    input:
        **get_timeline_inputs(POOLED_DAYS),
    output:
        **CAMPS.select("status", "pooled_members", "pooled_daily"),
    log:
        LOGS / "camps_pooled.log",
    params:
        stage(
            "analyses.camps.stages:fit_pooled_camps",
            "finding camps",
            settings=["camps", "graph", "seed"],
        ),
    run:
        run_stage(params, input, output, log)


rule camps_daily:
    """Give every account its camp and every day its polarisation."""
    input:
        **get_timeline_inputs(ALL_DAYS),
        **CAMPS.select("status", "pooled_members", "pooled_daily"),
    output:
        **CAMPS.select("members", "daily", "sizes", "leaders", "bridges", "agreement"),
        scores=report(CAMPS.scores, category="Scores", labels={"analysis": "camps"}),
    log:
        LOGS / "camps_daily.log",
    localrule: True
    params:
        stage("analyses.camps.stages:apply_camps", "finding camps", settings=["graph"]),
    run:
        run_stage(params, input, output, log)
