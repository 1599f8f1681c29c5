# Reads each day's posts. Writes the terms that its accounts used.

from dayweave.text.paths import TermPaths

TERMS = get_patterns(TermPaths)


rule terms:
    """Find the terms of a day's posts."""
    input:
        **DAY.select("posts", "interactions", "profiles"),
    output:
        **TERMS.select(),
    log:
        LOGS / "terms.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage("text.stages:write_day_terms", "finding terms", settings=["graph", "timezone"]),
    run:
        run_stage(params, input, output, log)
