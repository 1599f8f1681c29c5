# Reads the days' drawings and exact metrics. Writes the CNNs, their predictions and scores.

from dayweave.analyses.cnn.paths import CnnPaths, PretrainingPaths
from dayweave.analyses.cnn.periods import MIN_TRAINING_DAYS, select_training_days

CNN = get_patterns(CnnPaths)
PRETRAINING = PretrainingPaths(context.root)
CNN_DAYS = select_days(lambda days, settings: select_training_days(days, settings.cnn))
CNN_RESOURCES = {"gpu": 1} if context.settings.cnn.device == "cuda" else {}
CNN_PRIORITY = 1  # the longest jobs start first, or they would run alone at the end
PRETRAINED_INPUTS = {
    name: if_enough_days(CNN_DAYS, MIN_TRAINING_DAYS, path)
    for name, path in PRETRAINING.select().items()
}
CONDITIONAL_INPUTS["cnn"] = list(PRETRAINED_INPUTS.values())
if context.settings.cnn.pretrain:
    PRETRAINING_STAGE = stage(
        "analyses.cnn.pretraining:pretrain_model",
        "pretraining the CNN",
        settings=["cnn.preset", "cnn.threads", "cnn.device", "seed"],
        in_worker=True,
    )
else:
    PRETRAINING_STAGE = stage("analyses.cnn.shipped:copy_shipped_model", "")


rule cnn_pretrain:
    """Copy the package's pretrained model, or train one on random graphs. No dump reruns this."""
    input:
        build_id=get_build_id,
    output:
        **PRETRAINING.select(),
    log:
        LOGS / "cnn_pretrain.log",
    priority: CNN_PRIORITY
    localrule: not context.settings.cnn.pretrain
    threads: context.settings.cnn.threads if context.settings.cnn.pretrain else 1
    resources:
        **(CNN_RESOURCES if context.settings.cnn.pretrain else {}),
    params:
        PRETRAINING_STAGE,
    run:
        run_stage(params, input, output, log)


rule cnn_train:
    """Adapt the default model to the training days, and train the paper's on them."""
    input:
        **PRETRAINED_INPUTS,
        **expand_days(CNN_DAYS, **GRAPH.select("nodes", "edges", "metrics"), **LAYOUT.select()),
        **expand_days(CNN_DAYS, counts=DAY.counts),
    output:
        **CNN.select("status", "model", "paper_model", "learning_curves"),
    log:
        LOGS / "cnn_train.log",
    priority: CNN_PRIORITY
    threads: context.settings.cnn.threads
    resources:
        **CNN_RESOURCES,
    params:
        stage(
            "analyses.cnn.stages:train_models",
            "training the CNN",
            settings=["cnn", "layout", "seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)


rule cnn_predict:
    """Predict one day's metrics with both models."""
    input:
        **CNN.select("status", "model", "paper_model"),
        **LAYOUT.select("cnn_input", "density"),
    output:
        prediction=CNN.day_prediction,
    log:
        LOGS / "cnn_predict.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage("analyses.cnn.stages:predict_day", "predicting metrics", in_worker=True),
    run:
        run_stage(params, input, output, log)


rule cnn_score:
    """Combine the predictions, and score the test days beside the baselines."""
    input:
        **CNN.select("status", "model", "paper_model"),
        **expand_days(
            ALL_DAYS,
            **DAY.select("counts"),
            **CNN.select("day_prediction"),
            **GRAPH.select("nodes", "edges", "metrics"),
            **LAYOUT.select("layout", "density"),
        ),
    output:
        **CNN.select("predictions", "saliency"),
        scores=report(CNN.scores, category="Scores", labels={"analysis": "cnn"}),
    log:
        LOGS / "cnn_score.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage(
            "analyses.cnn.stages:score_predictions",
            "scoring the CNN",
            settings=["seed"],
            in_worker=True,
        ),
    run:
        run_stage(params, input, output, log)
