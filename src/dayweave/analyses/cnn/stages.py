"""Train on a study's earlier days, predict every day, and score the later days.

PyTorch is imported inside the functions, and only if there are enough days to train.
"""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from PIL import Image

from dayweave.analyses.cnn.periods import (
    METRICS,
    MIN_TRAINING_DAYS,
    split_validation_days,
)
from dayweave.analyses.cnn.schemas import CURVE_SCHEMA, PREDICTION_SCHEMA
from dayweave.analyses.cnn.scoring import score_models
from dayweave.analyses.cnn.settings import CnnSettings
from dayweave.analyses.cnn.status import TrainingStatus
from dayweave.analyses.outputs import write_empty_file
from dayweave.core.io import read_csv, read_json, write_bytes, write_csv, write_json
from dayweave.core.paths import StagePaths
from dayweave.core.types import FloatArray
from dayweave.days.manifest import DayCounts
from dayweave.days.stubs import find_stub_days
from dayweave.evaluation.scores import build_score_table
from dayweave.graphs.directed import DirectedGraph, read_graph
from dayweave.layout.settings import LayoutSettings
from dayweave.layout.stages import read_layout
from dayweave.metrics.stages import read_metrics
from dayweave.pictures.density import read_density_image
from dayweave.pictures.stages import save_picture

if TYPE_CHECKING:
    from torch import Tensor

    from dayweave.analyses.cnn.model import Model
    from dayweave.analyses.cnn.paper import PaperNet


def train_models(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    cnn: CnnSettings,
    layout: LayoutSettings,
    seed: int,
) -> None:
    """Train both CNNs on the input days, and write them, their learning curves and the status.

    `cnn` and `seed` configure the training, and `layout` the layouts of the subsamples. With fewer
    than MIN_TRAINING_DAYS graphs, the status has the skip reason and the others are empty.
    """
    table = _read_usable_day_metrics(inputs)
    if len(table) < MIN_TRAINING_DAYS:
        reason = f"it needs {MIN_TRAINING_DAYS} training days with a graph and has {len(table)}"
        write_empty_file(outputs.model)
        write_empty_file(outputs.paper_model)
        write_empty_file(outputs.learning_curves, CURVE_SCHEMA)
        write_json(outputs.status, TrainingStatus(skip_reason=reason))
        return

    from dayweave.analyses.cnn.model import encode_model, encode_tensors, load_model
    from dayweave.analyses.cnn.runtime import configure_torch, select_device
    from dayweave.analyses.cnn.training import adapt_network, train_paper_network

    days = inputs.days

    def load_day(day: str) -> tuple[DirectedGraph, FloatArray]:
        return read_graph(days[day]), read_layout(days[day])

    status = split_validation_days(table["day"].to_list())
    device, warning = select_device(cnn.device)
    status.device = device.type
    if warning:
        status.warning = warning
    pretrained = load_model(inputs.pretrained_model)
    with configure_torch(cnn.threads, seed):
        model, adaptation_curve = adapt_network(
            pretrained, device, load_day, status, cnn, layout, seed
        )
    write_bytes(outputs.model, encode_model(model))

    table = table.sort(pl.col("day").is_in(status.validation_days), "day")
    with configure_torch(cnn.threads, seed):
        images = _read_images(days[day].cnn_input for day in table["day"]).to(device)
        paper_network, paper_curve = train_paper_network(
            images, table, len(status.validation_days), cnn.epochs
        )
    write_bytes(outputs.paper_model, encode_tensors(paper_network.state_dict()))

    pretraining_curve = read_csv(inputs.pretraining_curve).cast(CURVE_SCHEMA)
    write_csv(
        outputs.learning_curves, pl.concat([pretraining_curve, adaptation_curve, paper_curve])
    )
    write_json(outputs.status, status)


def predict_day(inputs: StagePaths, outputs: StagePaths) -> None:
    """Write the predictions of both CNNs and of `degree_statistics` for one day.

    The JSON object is empty if training was skipped or the day has no graph.
    """
    prediction = {}
    if not read_json(inputs.status, TrainingStatus).skip_reason:
        density = read_density_image(inputs.density)
        if density.any():
            from dayweave.analyses.cnn.model import label_metrics

            model, paper_network = _get_models(inputs)
            paper_values = paper_network.predict(_read_images([inputs.cnn_input]))[0]
            prediction = model.predict(density) | model.predict_baseline(density)
            prediction |= label_metrics(paper_values, "paper_")
    write_json(outputs.prediction, prediction)


def score_predictions(inputs: StagePaths, outputs: StagePaths, *, seed: int) -> None:
    """Write the predictions, their scores and the last day's saliency.

    `seed` seeds the bootstrap intervals of the scores.
    """
    status: TrainingStatus = read_json(inputs.status, TrainingStatus)
    days = inputs.days
    table = _read_usable_day_metrics(inputs)
    if status.skip_reason:
        table = table.clear()
    splits = dict.fromkeys(status.train_days, "train")
    splits |= dict.fromkeys(status.validation_days, "validation")
    # A day that was a stub among the training days alone must not become a test day before them.
    is_later = pl.col("day") > max(splits, default="")
    table = table.filter(is_later | pl.col("day").is_in(list(splits)))
    rows = [
        {"day": day, "split": splits.get(day, "test"), **read_json(days[day].day_prediction)}
        for day in table["day"]
    ]
    if rows:
        model, _ = _get_models(inputs)
        _recalibrate_test_intervals(rows, table, model)
    predictions = pl.DataFrame(rows, PREDICTION_SCHEMA)
    write_csv(outputs.predictions, predictions)
    write_csv(outputs.scores, build_score_table(score_models(table, predictions, seed)))
    if rows:
        from dayweave.analyses.cnn.saliency import draw_saliency

        files = inputs.days[rows[-1]["day"]]
        density = read_density_image(files.density)
        image = draw_saliency(model.network, density, read_graph(files), read_layout(files))
        save_picture(image, outputs.saliency)
    else:
        write_empty_file(outputs.saliency)


def _recalibrate_test_intervals(
    rows: list[dict[str, Any]], table: pl.DataFrame, model: Model
) -> None:
    """Replace the bounds of the test days in `rows`, using the exact metrics in `table`.

    The error on each test day is added to the calibration data of the days after it.
    """
    import torch

    from dayweave.analyses.cnn.intervals import compute_rolling_bounds
    from dayweave.analyses.cnn.network import to_log_scale

    held_out_indices = [index for index, row in enumerate(rows) if row["split"] != "train"]
    test_rows = [row for row in rows if row["split"] == "test"]

    def select_log_metrics(source: pl.DataFrame) -> Tensor:
        metrics = source[held_out_indices].select(METRICS).cast(pl.Float64)
        return to_log_scale(torch.tensor(metrics.to_numpy()))

    rolling_bounds = compute_rolling_bounds(
        outputs=select_log_metrics(pl.DataFrame(rows, PREDICTION_SCHEMA)),
        targets=select_log_metrics(table),
        validation_count=len(held_out_indices) - len(test_rows),
        subsample_variance=model.subsample_variance.double(),
    )
    for row, bounds in zip(test_rows, rolling_bounds, strict=True):
        row.update(bounds)


def _read_usable_day_metrics(inputs: StagePaths) -> pl.DataFrame:
    """Read the metrics of the input days that have a graph and are not stubs."""
    hourly_counts = np.array([read_json(path, DayCounts).hours for path in inputs.counts])
    is_stub = pl.Series(find_stub_days(hourly_counts))
    return read_metrics(inputs).filter(pl.col("nodes") > 0, ~is_stub)


def _read_images(paths: Iterable[Path]) -> Tensor:
    """Read the grayscale images at `paths` into a uint8 tensor of shape (batch, 1, H, W)."""
    import torch
    from torchvision.transforms.v2.functional import pil_to_tensor

    return torch.stack([pil_to_tensor(Image.open(path)) for path in paths])


def _get_models(inputs: StagePaths) -> tuple[Model, PaperNet]:
    """Return both trained CNNs on the CPU, because a cluster's controller job has no GPU.

    PyTorch is limited to the one core that a prediction job has.
    """
    import torch

    torch.set_num_threads(1)
    return _load_models(inputs.model, inputs.paper_model, inputs.status.stat().st_mtime_ns)


@lru_cache(1)
def _load_models(
    model_path: Path, paper_path: Path, _status_mtime_ns: int
) -> tuple[Model, PaperNet]:
    """Load both CNNs once per worker. `_status_mtime_ns` invalidates the cache after training."""
    import torch

    from dayweave.analyses.cnn.model import load_model
    from dayweave.analyses.cnn.paper import PaperNet

    paper_network = PaperNet(len(METRICS))
    paper_network.load_state_dict(torch.load(paper_path, weights_only=True))
    return load_model(model_path), paper_network.requires_grad_(False)
