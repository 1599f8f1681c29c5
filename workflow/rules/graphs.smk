# Reads each day's tables. Writes its graph, exact metrics and communities, and metrics.csv.

METRICS = get_patterns(paths.MetricPaths)
GEPHI_FILES = list(GEPHI.select().values())
DRAWN_FILES = [path for group in (PARTITION, LAYOUT, PICTURE) for path in group.select().values()]


rule graph:
    """Build a day's graph, and compute its paths and exponents."""
    input:
        **DAY.select("posts", "interactions", "profiles", "counts"),
    output:
        **GRAPH.select(),
    log:
        LOGS / "graph.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage(
            "metrics.stages:build_and_measure_graph",
            "measuring graphs",
            settings=["graph", "metrics", "seed"],
            invalidates=[*DRAWN_FILES, *GEPHI_FILES],
        ),
    run:
        run_stage(params, input, output, log)


rule partition:
    """Find the communities of a day's graph."""
    input:
        **GRAPH.select("nodes", "edges"),
    output:
        **PARTITION.select(),
    log:
        LOGS / "partition.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage(
            "graphs.partition:write_day_partition",
            "finding daily communities",
            settings=["seed"],
            in_worker=True,
            invalidates=GEPHI_FILES,
        ),
    run:
        run_stage(params, input, output, log)


rule metrics_table:
    """Combine the days' metrics into one table."""
    input:
        **expand_days(ALL_DAYS, **GRAPH.select("metrics")),
    output:
        table=report(METRICS.table, category="Days"),
    log:
        LOGS / "metrics_table.log",
    localrule: True
    params:
        stage("metrics.stages:write_metrics_table", "writing metrics.csv"),
    run:
        run_stage(params, input, output, log)
