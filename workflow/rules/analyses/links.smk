# Reads each day's pairs. Writes the link models, their scores and the predicted links.

from dayweave.analyses.links.paths import LinkPaths
from dayweave.analyses.links import periods as link_periods

LINKS = get_patterns(LinkPaths)
LINK_DAYS = select_days(link_periods.select_training_days)
LINK_TEST_DAYS = select_period(link_periods.divide_test_days)


rule links_train:
    """Train the default ranker to predict each training day from the days before it."""
    input:
        **expand_days(LINK_DAYS, **GRAPH.select("accounts", "pairs")),
    output:
        **LINKS.select("training_status", "ranker"),
    log:
        LOGS / "links_train.log",
    params:
        stage(
            "analyses.links.stages:train_ranker",
            "predicting links",
            settings=["seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)


rule links_paper:
    """Embed the training days with node2vec, and test on hidden edges."""
    input:
        **expand_days(LINK_DAYS, **GRAPH.select("accounts", "pairs")),
    output:
        **LINKS.select("paper_status", "paper_model", "roc"),
    log:
        LOGS / "links_paper.log",
    params:
        stage(
            "analyses.links.stages:train_paper_model",
            "predicting links",
            settings=["links", "seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)


rule links_test:
    """Rank one test day's true targets with every model."""
    input:
        **LINKS.select("training_status", "ranker", "paper_status", "paper_model"),
        **expand_days(LINK_TEST_DAYS, **GRAPH.select("accounts", "pairs")),
    output:
        ranks=LINKS.ranks,
    log:
        LOGS / "links_test.{period}.log",
    localrule: DUMPS_ARE_LOCAL
    params:
        stage(
            "analyses.links.stages:rank_test_day",
            "predicting links",
            settings=["links.most_queries", "seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)


rule links_predict:
    """Predict new links for the day after the last."""
    input:
        **LINKS.select("training_status", "ranker"),
        **expand_days(ALL_DAYS, **DAY.select("profiles"), **GRAPH.select("accounts", "pairs")),
        listed_profiles=after_index(INDEX.listed_profiles),
    output:
        **LINKS.select("status", "predictions", "pagerank"),
    log:
        LOGS / "links_predict.log",
    params:
        stage(
            "analyses.links.stages:predict_next_day",
            "predicting links",
            settings=["seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)


rule links_score:
    """Combine the test days' ranks into scores."""
    input:
        paper_status=LINKS.paper_status,
        ranks=expand_periods(link_periods.divide_test_days, LINKS.ranks),
    output:
        test_days=LINKS.test_days,
        scores=report(LINKS.scores, category="Scores", labels={"analysis": "links"}),
    log:
        LOGS / "links_score.log",
    localrule: True
    params:
        stage("analyses.links.stages:write_scores", "predicting links", settings=["seed"]),
    run:
        run_stage(params, input, output, log)
