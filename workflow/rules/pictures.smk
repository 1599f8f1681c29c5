# Reads each day's graph. Writes its layout, its pictures and its files for Gephi.

from dayweave.analyses.accounts.paths import AccountPaths


rule layout:
    """Lay out a day's graph with ForceAtlas2, and draw the CNNs' inputs from it."""
    input:
        **GRAPH.select("nodes", "edges"),
    output:
        **LAYOUT.select(),
    log:
        LOGS / "layout.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage(
            "pictures.stages:write_layout_and_cnn_inputs",
            "laying out graphs",
            settings=["layout", "seed"],
            invalidates=GEPHI_FILES,
        ),
    run:
        run_stage(params, input, output, log)


rule picture:
    """Draw a day's graph in colour."""
    input:
        **GRAPH.select("nodes", "edges", "accounts", "pairs"),
        layout=LAYOUT.layout,
        partition=PARTITION.partition,
    output:
        **PICTURE.select(),
    log:
        LOGS / "picture.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage("pictures.stages:write_day_picture", "drawing pictures", settings=["picture"]),
    run:
        run_stage(params, input, output, log)


rule gephi_files:
    """Write a day's graph with its coordinates as GraphML and GEXF."""
    input:
        **GRAPH.select("nodes", "edges"),
        layout=LAYOUT.layout,
        partition=PARTITION.partition,
        profiles=DAY.profiles,
    output:
        **GEPHI.select(),
    log:
        LOGS / "gephi_files.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage("graphs.export:export_day_graph", "exporting graphs"),
    run:
        run_stage(params, input, output, log)


rule gephi_study:
    """Write the pooled graph as one GEXF file with a timeline."""
    input:
        **SIDE_TABLES,
        **expand_days(POOLED_DAYS, **DAY.select("posts", "interactions", "profiles")),
        account_table=get_patterns(AccountPaths).table,
    output:
        study_gexf=get_patterns(paths.GephiTargetPaths).study_gexf,
    log:
        LOGS / "gephi_study.log",
    params:
        stage("pictures.study_gexf:write_study_gexf", "exporting graphs", settings=["graph"]),
    run:
        run_stage(params, input, output, log)
