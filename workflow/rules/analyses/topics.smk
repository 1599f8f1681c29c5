# Reads each day's posts. Writes the topic models, and the accounts' topics and clusters.

from dayweave.analyses.topics.paths import TopicPaths

TOPICS = get_patterns(TopicPaths)
TOPIC_DAYS = select_days_until(context.settings.topics.train_until)


rule topics_day:
    """Tokenize a day's posts."""
    input:
        **DAY.select("posts", "profiles"),
    output:
        **TOPICS.select("words", "tokens"),
    log:
        LOGS / "topics_day.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage("analyses.topics.stages:tokenize_day", "finding topics", settings=["graph"]),
    run:
        run_stage(params, input, output, log)


rule topics_train:
    """Fit both topic models, and cluster their accounts."""
    input:
        **expand_days(TOPIC_DAYS, **TOPICS.select("words", "tokens")),
    output:
        **TOPICS.select("training_status", "models", "vocabulary"),
    log:
        LOGS / "topics_train.log",
    params:
        stage(
            "analyses.topics.stages:train_topic_models",
            "finding topics",
            settings=["topics", "seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)


rule topics_assign:
    """Assign every account its topics and its cluster."""
    input:
        **TOPICS.select("training_status", "models", "vocabulary"),
        **expand_days(ALL_DAYS, **DAY.select("profiles"), **TOPICS.select("words", "tokens")),
        listed_profiles=after_index(INDEX.listed_profiles),
    output:
        **TOPICS.select("status", "accounts", "topics", "clusters", "daily", "passes", "dendrogram"),
        scores=report(TOPICS.scores, category="Scores", labels={"analysis": "topics"}),
    log:
        LOGS / "topics_assign.log",
    params:
        stage(
            "analyses.topics.stages:assign_topics",
            "finding topics",
            settings=["topics.posts"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)
