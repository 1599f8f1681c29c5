"""Pretrain the default CNN, adapt it to a study, and train the paper's CNN."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl
import torch
from torch import Tensor

from dayweave.analyses.cnn.degree_statistics import DegreeStatisticsNet
from dayweave.analyses.cnn.examples import (
    Example,
    build_example,
    build_example_arrays,
    build_random_example,
    build_subsampled_example,
)
from dayweave.analyses.cnn.intervals import DECIMAL_DIGITS, compute_half_widths
from dayweave.analyses.cnn.model import Model, compute_summary_features, predict_log_metrics
from dayweave.analyses.cnn.network import DensityNet
from dayweave.analyses.cnn.paper import PaperNet, fit_paper_network
from dayweave.analyses.cnn.periods import METRICS
from dayweave.analyses.cnn.schemas import CURVE_SCHEMA
from dayweave.analyses.cnn.settings import CnnSettings
from dayweave.analyses.cnn.status import TrainingStatus
from dayweave.analyses.cnn.training_loop import TrainingSet, fit_baseline, fit_network
from dayweave.core.types import FloatArray
from dayweave.graphs.directed import DirectedGraph
from dayweave.layout.settings import LayoutSettings


class Preset(NamedTuple):
    """The amounts of data and training that a value of `cnn.preset` selects."""

    random_graph_count: int
    max_accounts: int  # per random graph
    pretraining_steps: int
    subsample_count: int  # of the study's days, for adaptation
    max_adaptation_steps: int  # a short study gets fewer


PRESETS = {
    "full": Preset(3200, 16_000, 7500, 1000, 2000),
    "quick": Preset(400, 4000, 550, 150, 200),
    "minimal": Preset(40, 1200, 20, 20, 20),
}
PRETRAINING_VALIDATION_STRIDE = 25
PRETRAINING_LEARNING_RATE = 3e-3
ADAPTATION_LEARNING_RATE = 1e-3
BASELINE_ADAPTATION_RATE = 3e-4
MAX_ADAPTATION_DAYS = 1000  # the latest ones, to bound memory use
MAX_SUBSAMPLE_EDGES = 25_000


def pretrain_network(
    cnn: CnnSettings, seed: int, device: torch.device
) -> tuple[Model, pl.DataFrame]:
    """Train a DensityNet on `device` with `cnn.preset`, and return it with its learning curve.

    The data are random graphs generated from `seed`, with the default (the paper's) layout
    settings, so the result depends on neither the study's dumps nor its layout settings.
    """
    preset = PRESETS[cnn.preset]
    layout = LayoutSettings()
    examples = build_example_arrays(
        preset.random_graph_count,
        lambda _, rng: build_random_example(rng, layout, preset.max_accounts),
        [seed, 0],
        cnn.threads,
    )
    dataset = TrainingSet(examples)
    network = DensityNet()
    network.fit_normalization(dataset.totals, dataset.targets)
    network.to(device)
    is_validation = torch.arange(preset.random_graph_count) % PRETRAINING_VALIDATION_STRIDE == 0
    losses = fit_network(
        network, dataset, is_validation, preset.pretraining_steps, PRETRAINING_LEARNING_RATE
    )
    curve = _build_curve_table("pretraining", losses)
    baseline = DegreeStatisticsNet()
    baseline.fit_normalization(dataset.totals, dataset.targets)
    fit_baseline(
        baseline, dataset, is_validation, preset.pretraining_steps, PRETRAINING_LEARNING_RATE
    )
    validation_rows = is_validation.nonzero()[:, 0].tolist()
    return _calibrate_model(network, baseline, dataset, validation_rows, [], layout), curve


def adapt_network(
    pretrained: Model,
    device: torch.device,
    load_day: Callable[[str], tuple[DirectedGraph, FloatArray]],
    status: TrainingStatus,
    cnn: CnnSettings,
    layout: LayoutSettings,
    seed: int,
) -> tuple[Model, pl.DataFrame]:
    """Fine-tune `pretrained` on `device` on the days in `status`. Return it and its curve.

    `load_day` returns a day's graph and node positions. The days are augmented with
    as many subsamples as `cnn.preset` specifies, generated from `seed` with the settings
    `layout`. The subsamples of a validation day are validation data too.
    """
    preset = PRESETS[cnn.preset]
    days = sorted(status.train_days + status.validation_days)[-MAX_ADAPTATION_DAYS:]
    subsample_count = preset.subsample_count
    subsampled_days = [
        days[index * len(days) // subsample_count] for index in range(subsample_count)
    ]
    row_days = days + subsampled_days
    load_cached_day = lru_cache(2 * cnn.threads)(load_day)

    def build_row(row: int, rng: np.random.Generator) -> Example:
        graph, positions = load_cached_day(row_days[row])
        if row < len(days):
            return build_example(graph, positions)
        return build_subsampled_example(rng, layout, graph, positions, MAX_SUBSAMPLE_EDGES)

    dataset = TrainingSet(build_example_arrays(len(row_days), build_row, [seed, 1], cnn.threads))
    is_validation = torch.from_numpy(np.isin(row_days, status.validation_days))
    step_count = min(preset.max_adaptation_steps, 300 + 10 * len(days))
    network, baseline = pretrained.network.to(device), pretrained.baseline
    assert baseline is not None
    losses = fit_network(network, dataset, is_validation, step_count, ADAPTATION_LEARNING_RATE)
    curve = _build_curve_table("dayweave", losses)
    baseline_steps = preset.max_adaptation_steps
    fit_baseline(baseline, dataset, is_validation, baseline_steps, BASELINE_ADAPTATION_RATE)
    validation_rows = is_validation.nonzero()[:, 0].tolist()
    day_rows = [row for row in validation_rows if row < len(days)]
    subsample_rows = [row for row in validation_rows if row >= len(days)]
    return _calibrate_model(network, baseline, dataset, day_rows, subsample_rows, layout), curve


def train_paper_network(
    images: Tensor, table: pl.DataFrame, validation_count: int, epoch_count: int
) -> tuple[PaperNet, pl.DataFrame]:
    """Train a PaperNet for `epoch_count` epochs, and return it on the CPU with its learning curve.

    `table` has the exact metrics of `images`, whose device is used for training. The last
    `validation_count` rows are held out.
    """
    metrics = table.select(METRICS).to_numpy()
    targets = torch.tensor(metrics, dtype=torch.float32, device=images.device)
    network = PaperNet(len(METRICS)).to(images.device)
    losses = fit_paper_network(network, images, targets, validation_count, epoch_count)
    curve = _build_curve_table("paper", losses)
    return network.cpu(), curve


def _build_curve_table(model_name: str, losses: Iterable[tuple[int, float, float]]) -> pl.DataFrame:
    """Return the rows of learning.csv for `losses`. Consuming the generator runs the training."""
    table = pl.DataFrame([(model_name, *point) for point in losses], CURVE_SCHEMA, orient="row")
    return table.with_columns(pl.col(pl.Float64).round(DECIMAL_DIGITS))


def _calibrate_model(
    network: DensityNet,
    baseline: DegreeStatisticsNet,
    dataset: TrainingSet,
    day_rows: list[int],
    subsample_rows: list[int],
    layout: LayoutSettings,
) -> Model:
    """Return `network` with intervals from the held-out `day_rows` and `subsample_rows`."""

    def compute_errors(rows: list[int]) -> Tensor:
        outputs = [predict_log_metrics(network, baseline, dataset.images[row]) for row in rows]
        return torch.stack(outputs) - dataset.targets[rows] if rows else dataset.targets[:0]

    subsample_variance = compute_errors(subsample_rows).square().nanmean(0)
    day_errors = compute_errors(day_rows)
    return Model(
        network.cpu(),
        half_widths=compute_half_widths(day_errors, subsample_variance),
        subsample_variance=subsample_variance,
        training_range=torch.stack(compute_summary_features(dataset.totals).aminmax(dim=0)),
        layout={name: getattr(layout, name) for name in ("iterations", "scaling", "gravity")},
        baseline=baseline,
    )
