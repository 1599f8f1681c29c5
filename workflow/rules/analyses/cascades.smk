# Reads each day's posts. Writes the cascades, their models and the forecast.

from dayweave.analyses.cascades.paths import CascadePaths

CASCADES = get_patterns(CascadePaths)
CASCADE_DAYS = select_days_until(context.settings.cascades.train_until)


rule cascades_day:
    """List a day's reshares, and each account's first use of each hashtag."""
    input:
        **DAY.select("posts", "interactions", "profiles", "first_profiles"),
    output:
        **CASCADES.select("reshares", "roots", "originals", "adoptions", "span"),
    log:
        LOGS / "cascades_day.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage(
            "analyses.cascades.stages:write_day_reshares", "building cascades", settings=["graph"]
        ),
    run:
        run_stage(params, input, output, log)


rule cascades_train:
    """Fit and test the models of growth and of the Wiener index."""
    input:
        **SIDE_TABLES,
        **expand_days(
            CASCADE_DAYS,
            **DAY.select("profiles"),
            **CASCADES.select("reshares", "roots", "originals", "span"),
        ),
    output:
        **CASCADES.select("models", "weights", "training_scores"),
    log:
        LOGS / "cascades_train.log",
    params:
        stage(
            "analyses.cascades.stages:train_cascade_models",
            "building cascades",
            settings=["cascades", "graph", "seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)


rule cascades_study:
    """Build every cascade's tree, and forecast those still growing."""
    input:
        **CASCADES.select("models", "training_scores"),
        **SIDE_TABLES,
        **expand_days(
            ALL_DAYS,
            **DAY.select("profiles"),
            **CASCADES.select("reshares", "roots", "originals", "adoptions", "span"),
        ),
    output:
        **CASCADES.select("status", "cascades", "trees", "distributions", "forecast", "adoption"),
        **CASCADES.select("largest_1", "largest_2", "largest_3"),
        scores=report(CASCADES.scores, category="Scores", labels={"analysis": "cascades"}),
    log:
        LOGS / "cascades_study.log",
    params:
        stage(
            "analyses.cascades.stages:write_cascades",
            "building cascades",
            settings=["cascades", "graph", "timezone", "seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)
