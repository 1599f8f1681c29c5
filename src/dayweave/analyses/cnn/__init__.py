"""Convolutional networks that estimate a day's metrics from its picture."""

from dayweave.analyses.cnn.paths import CnnPaths, PretrainingPaths
from dayweave.analyses.cnn.settings import CnnSettings
from dayweave.core.targets import SCORE_COLUMNS, Analysis

_METRIC = "(gamma_in|gamma_out|mean_path|diameter)"

ANALYSIS = Analysis(
    name="cnn",
    settings=CnnSettings,
    paths=CnnPaths,
    requires=(
        "metrics",
        "layouts",
    ),
    position=40,
    data_independent_paths=PretrainingPaths,
    skip_messages={"status": "No CNN was trained"},
    exported_tables={
        "scores": SCORE_COLUMNS,
        "predictions": f"day split unfamiliar (paper_|degree_statistics_)?{_METRIC}(_low|_high)?",
        "learning_curves": "model step train validation",
    },
    exported_figures=f"cnn_{_METRIC}(_series)? cnn_learning_[a-z]+",
    exported_settings="preset pretrain train_until test_share epochs threads device",
)
