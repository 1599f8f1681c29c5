"""Score both CNNs and the baselines on the last 30% of a study's days, over several seeds.

Each results directory must contain the target `metrics`. It is not modified.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

import dayweave
from dayweave.analyses.cnn import stages
from dayweave.analyses.cnn.paths import CnnPaths, PretrainingPaths
from dayweave.analyses.cnn.periods import select_training_days
from dayweave.analyses.cnn.settings import CnnSettings
from dayweave.analyses.cnn.shipped import copy_shipped_model
from dayweave.core.paths import DayPaths, GraphPaths, LayoutPaths, StagePaths
from dayweave.layout.settings import LayoutSettings
from dayweave.pictures.stages import write_layout_and_cnn_inputs

LAYOUT = LayoutSettings()
NETWORKS = ("dayweave", "paper", "degree_statistics")


def run_cnn_stages(study_directory, pretrained, work_directory, cnn, seed):
    """Run the stages of `cnn` on `study_directory`, writing to `work_directory`. Return the scores.

    `pretrained` is a PretrainingPaths. `cnn` and `seed` configure the training.
    """
    days = dayweave.open(study_directory).days
    outputs = CnnPaths(work_directory)

    def get_day_paths(day):
        return (
            GraphPaths(study_directory, day).select("nodes", "edges", "metrics")
            | DayPaths(study_directory, day).select("counts")
            | LayoutPaths(work_directory, day).select()
            | CnnPaths(work_directory, day).select("day_prediction")
        )

    def build_inputs(selected_days):
        day_paths = [get_day_paths(day) for day in selected_days]
        path_lists = {name: [paths[name] for paths in day_paths] for name in day_paths[0]}
        return StagePaths(outputs.select() | pretrained.select() | path_lists)

    def write_day_layout(day):
        paths = StagePaths(get_day_paths(day))
        write_layout_and_cnn_inputs(paths, paths, layout=LAYOUT, seed=seed)

    with ThreadPoolExecutor(cnn.threads) as pool:
        list(pool.map(write_day_layout, days))

    start_time = time.process_time()
    training_inputs = build_inputs(select_training_days(days, cnn))
    stages.train_models(training_inputs, outputs, cnn=cnn, layout=LAYOUT, seed=seed)
    elapsed = time.process_time() - start_time
    print(f"{study_directory.name}, seed {seed}: both models trained in {elapsed:.0f} CPU s")
    for day in days:
        inputs = StagePaths(outputs.select() | get_day_paths(day))
        stages.predict_day(inputs, StagePaths(prediction=inputs.day_prediction))
    stages.score_predictions(build_inputs(days), outputs, seed=seed)
    flags = pl.read_csv(outputs.predictions).filter(split="test")["unfamiliar"]
    print(f"  {flags.sum()} of {len(flags)} test days unfamiliar")
    return pl.read_csv(outputs.scores)


def print_scores(scores):
    """Print the NETWORKS' `scores` except the RMSE, and the other models' mean absolute errors."""
    for task, model, measure, value, low, high, _ in scores.drop_nulls().rows():
        if measure == "mae" or (measure != "rmse" and model in NETWORKS):
            interval = f"({low:.3f} to {high:.3f})"
            print(f"  {task:10}{model:19}{measure:12}{value:8.4f} {interval}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--threads", type=int, default=CnnSettings().threads)
    parser.add_argument("--preset", default=CnnSettings().preset)
    parser.add_argument("--epochs", type=int, default=CnnSettings().epochs)
    arguments = parser.parse_args()
    cnn = CnnSettings(preset=arguments.preset, epochs=arguments.epochs, threads=arguments.threads)
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as temporary_directory:
            pretrained = PretrainingPaths(Path(temporary_directory, "pretrained"))
            copy_shipped_model(StagePaths(), pretrained)
            for index, study_directory in enumerate(arguments.results):
                work_directory = Path(temporary_directory, str(index))
                print_scores(run_cnn_stages(study_directory, pretrained, work_directory, cnn, seed))


if __name__ == "__main__":
    main()
