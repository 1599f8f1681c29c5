# Reads each day's pairs and posts, and their groups. Writes accounts.parquet and the map.

from dayweave.analyses.accounts.paths import AccountPaths

ACCOUNTS = get_patterns(AccountPaths)


rule accounts_positions:
    """Lay out the pooled graph."""
    input:
        **get_timeline_inputs(POOLED_DAYS),
    output:
        **ACCOUNTS.select("pooled_positions"),
    log:
        LOGS / "accounts_positions.log",
    params:
        stage(
            "analyses.accounts.stages:write_pooled_positions",
            "drawing the map",
            settings=["graph", "layout", "seed"],
        ),
    run:
        run_stage(params, input, output, log)


rule accounts_table:
    """Give every account its activity, centralities, camp, community and position."""
    input:
        **get_timeline_inputs(ALL_DAYS),
        **expand_days(ALL_DAYS, posts=DAY.posts),
        pooled_positions=ACCOUNTS.pooled_positions,
        camps=CAMPS.members,
        communities=COMMUNITIES.labels,
    output:
        **ACCOUNTS.select("table"),
    log:
        LOGS / "accounts_table.log",
    localrule: True
    params:
        stage(
            "analyses.accounts.stages:write_account_table",
            "drawing the map",
            settings=["graph", "seed"],
        ),
    run:
        run_stage(params, input, output, log)


rule accounts_figure:
    """Draw chosen days or weeks side by side on the map."""
    input:
        **get_timeline_inputs(ALL_DAYS),
        table=ACCOUNTS.table,
        camp_status=CAMPS.status,
        community_overview=COMMUNITIES.overview,
    output:
        **ACCOUNTS.select("status", "map_png", "map_svg"),
    log:
        LOGS / "accounts_figure.log",
    localrule: True
    params:
        stage(
            "analyses.accounts.stages:write_map_figure",
            "drawing the map",
            settings=["accounts", "graph"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)
