# Reads the days' tables. Writes each variant's windows, metrics.csv and events, and the comparison.
# One job builds a period: a day with all its windows, or a week.

from dayweave.analyses.accounts.paths import AccountPaths
from dayweave.analyses.camps.paths import CampPaths
from dayweave.analyses.events.paths import EventPaths
from dayweave.analyses.variants import paths as variant_paths
from dayweave.analyses.variants.planning import VariantPlanner

VARIANTS = VariantPlanner(context.root, context.settings, ALL_DAYS)
VARIANT = variant_paths.VariantPaths(context.root)
VARIANT_PERIOD = variant_paths.PeriodPaths(context.root)
VARIANT_DAY = variant_paths.DailyPaths(context.root)
VARIANT_CAMPS = variant_paths.CampSeriesPaths(context.root)
VARIANT_DAY_TABLES = VARIANTS.expand_period_days(**DAY.select("posts", "interactions", "profiles"))
VARIANT_DAY_TABLES["listed_profiles"] = VARIANTS.require_for_named_accounts(
    SIDE_TABLES["listed_profiles"]
)
CONDITIONAL_INPUTS["variants"] = [VARIANTS.list_result_files]


include: "variants_common.smk"


rule variant_period:
    """Build and measure the graphs of a day's hours, or of a week."""
    input:
        **VARIANT_DAY_TABLES,
    output:
        **VARIANT_PERIOD.select(),
    log:
        LOGS / "variant_period.{name}.{period}.log",
    wildcard_constraints:
        name=VARIANTS.get_name_pattern(is_daily=False),
    localrule: DAYS_ARE_LOCAL
    params:
        variant_stage(
            "period_stages:write_period", "measuring variants", ["metrics", "timezone", "seed"]
        ),
    run:
        run_period_stage(params, input, output, log, wildcards)


use rule variant_period as variant_day with:
    output:
        **VARIANT_PERIOD.select(),
        **VARIANT_DAY.select(),
    wildcard_constraints:
        name=VARIANTS.get_name_pattern(is_daily=True),
    params:
        variant_stage(
            "daily_stages:write_day", "measuring variants", ["metrics", "timezone", "seed"]
        ),


rule variant_posts:
    """Write the posts that a variant keeps of one day, and their terms."""
    input:
        **VARIANT_DAY_TABLES,
    output:
        **variant_paths.DailyPostPaths(context.root).select(),
    log:
        LOGS / "variant_posts.{name}.{period}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        variant_stage("daily_stages:write_posts", "filtering posts", ["timezone", "seed"]),
    run:
        run_period_stage(params, input, output, log, wildcards)


rule variant_null_models:
    """Measure degree-preserving rewirings of each window's graph."""
    input:
        **VARIANT_PERIOD.select("accounts", "pairs"),
    output:
        **variant_paths.NullModelPaths(context.root).select(),
    log:
        LOGS / "variant_null_models.{name}.{period}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        variant_stage(
            "null_models:write_null_models",
            "rewiring graphs",
            ["metrics", "timezone", "seed"],
            get_dependencies=lambda wildcards: VARIANTS.get_settings(wildcards).rewirings,
        ),
    run:
        run_period_stage(params, input, output, log, wildcards)


rule variant_pictures:
    """Lay out and draw each window's graph."""
    input:
        **VARIANT_PERIOD.select("accounts", "pairs"),
    output:
        **variant_paths.PicturePaths(context.root).select("manifest"),
    log:
        LOGS / "variant_pictures.{name}.{period}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        variant_stage(
            "drawing:write_window_pictures",
            "drawing variants",
            ["layout", "picture.size", "timezone", "seed"],
            in_worker=True,
        ),
    run:
        run_period_stage(params, input, output, log, wildcards)


rule variant_maps:
    """Draw each window's interactions on the stable map."""
    input:
        **VARIANT_PERIOD.select("accounts", "pairs"),
        account_table=AccountPaths(context.root).table,
    output:
        **variant_paths.MapPaths(context.root).select("manifest"),
    log:
        LOGS / "variant_maps.{name}.{period}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        variant_stage("drawing:write_window_maps", "drawing variants", ["picture.size", "timezone"]),
    run:
        run_period_stage(params, input, output, log, wildcards)


rule variant_camps:
    """Find a variant's camps, and the polarisation of its windows."""
    input:
        **VARIANTS.expand_periods(**VARIANT_PERIOD.select("accounts", "pairs")),
    output:
        **VARIANT_CAMPS.select(),
    log:
        LOGS / "variant_camps.{name}.log",
    params:
        variant_stage(
            "camp_series:write_camp_series",
            "finding the variants' camps",
            ["camps", "timezone", "seed"],
        ),
    run:
        run_stage(params, input, output, log, variant=VARIANTS.get_settings(wildcards))


rule variant_table:
    """Combine a variant's windows into one table."""
    input:
        **VARIANTS.expand_periods(**VARIANT_PERIOD.select("windows")),
        **expand_days(ALL_DAYS, posts=DAY.posts),
        **VARIANT_CAMPS.select(),
        null_models=VARIANTS.list_null_models,
    output:
        **VARIANT.select(),
    log:
        LOGS / "variant_table.{name}.log",
    localrule: True
    params:
        variant_stage("table:write_variant_table", "writing the variants' tables", ["timezone"]),
    run:
        run_stage(params, input, output, log, variant=VARIANTS.get_settings(wildcards))


rule variant_events:
    """Find the unusual days of a variant with daily windows."""
    input:
        **VARIANTS.expand_periods(
            **VARIANT_PERIOD.select("accounts", "pairs"),
            **VARIANT_DAY.select(),
        ),
        **VARIANTS.expand_posts(),
        **VARIANT_CAMPS.select(),
        listed_profiles=after_index(INDEX.listed_profiles),
    output:
        **variant_paths.VariantEventPaths(context.root).select(),
    log:
        LOGS / "variant_events.{name}.log",
    localrule: True
    params:
        stage(
            "analyses.events.stages:write_events",
            "looking for the variants' unusual days",
            settings=["events", "metrics", "timezone"],
            get_dependencies=VARIANTS.get_graph_settings,
        ),
    run:
        run_stage(params, input, output, log, graph=VARIANTS.get_settings(wildcards).graph)


rule variant_comparison:
    """Compare each variant's series and findings with the main study's."""
    input:
        **EventPaths(context.root).select("status", "events", "expected", "timeline"),
        metrics=paths.MetricPaths(context.root).table,
        polarisation=CampPaths(context.root).daily,
        camp_members=CampPaths(context.root).members,
        variant_tables=VARIANTS.list_tables,
    output:
        **variant_paths.ComparisonPaths(context.root).select(),
    log:
        LOGS / "variant_comparison.log",
    localrule: True
    params:
        stage("analyses.variants.comparison:write_comparison", "comparing variants"),
    run:
        run_stage(params, input, output, log, root=ROOT, variants=context.settings.variants)
