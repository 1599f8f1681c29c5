# Reads each day's posts, and the camps. Writes the tables of hashtags, domains and hashtag pairs.

from dayweave.analyses.camps.paths import CampPaths
from dayweave.analyses.entities.paths import EntityPaths

ENTITIES = get_patterns(EntityPaths)


rule entities_day:
    """Count a day's hashtags and domains by account, and its pairs of hashtags."""
    input:
        **DAY.select("posts", "interactions", "profiles"),
    output:
        **ENTITIES.select("entity_uses", "day_pairs"),
    log:
        LOGS / "entities_day.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage(
            "analyses.entities.daily:write_day_entities",
            "counting hashtags and domains",
            settings=["graph"],
        ),
    run:
        run_stage(params, input, output, log)


rule entities_study:
    """Sum the days' counts by camp, and over the study."""
    input:
        **expand_days(ALL_DAYS, **ENTITIES.select("entity_uses", "day_pairs")),
        members=get_patterns(CampPaths).members,
    output:
        **ENTITIES.select("status", "hashtags", "domains", "hashtag_pairs"),
        **ENTITIES.select("leading", "leading_days", "leading_pairs"),
    log:
        LOGS / "entities_study.log",
    params:
        stage("analyses.entities.stages:write_entity_tables", "counting hashtags and domains"),
    run:
        run_stage(params, input, output, log)
