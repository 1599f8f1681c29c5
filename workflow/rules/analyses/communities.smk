# Reads each day's pairs, terms and clusters, and the graphs of ties. Writes the communities' tables.

from dayweave.analyses.communities.paths import CommunityPaths
from dayweave.analyses.entities.paths import EntityPaths
from dayweave.analyses.ties.paths import TiePaths

COMMUNITIES = get_patterns(CommunityPaths)


rule communities_fit:
    """Find the communities of the pooled graph."""
    input:
        **get_timeline_inputs(POOLED_DAYS),
    output:
        **COMMUNITIES.select("detection_status", "pooled_labels"),
    log:
        LOGS / "communities_fit.log",
    params:
        stage(
            "analyses.communities.stages:fit_pooled_communities",
            "finding communities",
            settings=["graph", "seed"],
        ),
    run:
        run_stage(params, input, output, log)


rule communities_tracks:
    """Give every account its community, and find their changes and daily activity."""
    input:
        **get_timeline_inputs(ALL_DAYS),
        **expand_days(ALL_DAYS, nodes=GRAPH.nodes),
        pooled_labels=COMMUNITIES.pooled_labels,
    output:
        **COMMUNITIES.select("labels", "leaders", "lifetimes", "changes"),
        **COMMUNITIES.select("tracks", "traffic", "daily_members", "daily_counts"),
    log:
        LOGS / "communities_tracks.log",
    localrule: True
    params:
        stage(
            "analyses.communities.stages:track_communities",
            "finding communities",
            settings=["graph"],
        ),
    run:
        run_stage(params, input, output, log)


rule communities_describe:
    """Find what sets each camp and community apart."""
    input:
        **expand_days(ALL_DAYS, profiles=DAY.profiles, terms=TERMS.terms),
        **expand_days(ALL_DAYS, entity_uses=get_patterns(EntityPaths).entity_uses),
        **COMMUNITIES.select("labels", "lifetimes"),
        listed_profiles=SIDE_TABLES["listed_profiles"],
        camps=CAMPS.members,
    output:
        **COMMUNITIES.select("overview", "distinctive", "camp_distinctive"),
    log:
        LOGS / "communities_describe.log",
    localrule: True
    params:
        stage("analyses.communities.stages:describe_groups", "finding communities"),
    run:
        run_stage(params, input, output, log)


rule communities_day:
    """Compare the modularity of a day's clusters with that of rewired days."""
    input:
        **GRAPH.select("nodes", "edges"),
        partition=PARTITION.partition,
    output:
        **COMMUNITIES.select("day_modularity"),
    log:
        LOGS / "communities_day.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage(
            "analyses.communities.day_modularity:write_day_modularity",
            "finding communities",
            settings=["seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)


rule communities_daily:
    """Combine the daily series."""
    input:
        **expand_days(ALL_DAYS, day_modularity=COMMUNITIES.day_modularity),
        daily_counts=COMMUNITIES.daily_counts,
        polarisation=CAMPS.daily,
    output:
        **COMMUNITIES.select("daily"),
    log:
        LOGS / "communities_daily.log",
    localrule: True
    params:
        stage("analyses.communities.stages:write_daily_series", "finding communities"),
    run:
        run_stage(params, input, output, log)


rule communities_pooled:
    """Run every method on all ties, Simmelian ties, predicted ties and the backbone."""
    input:
        **get_timeline_inputs(POOLED_DAYS),
        pooled_labels=COMMUNITIES.pooled_labels,
        tie_graphs=get_patterns(TiePaths).tie_graphs,
    output:
        **COMMUNITIES.select("status", "members"),
        scores=report(COMMUNITIES.scores, category="Scores", labels={"analysis": "communities"}),
    log:
        LOGS / "communities_pooled.log",
    params:
        stage(
            "analyses.communities.comparison_stage:compare_methods",
            "comparing communities",
            settings=["communities", "ties.use_follows", "graph", "seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)
