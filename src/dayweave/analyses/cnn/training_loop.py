"""The training loops of the default CNN and its baseline, for both pretraining and adaptation."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from dayweave.analyses.cnn.degree_statistics import DegreeStatisticsNet
from dayweave.analyses.cnn.examples import ExampleArrays
from dayweave.analyses.cnn.network import (
    STRIDE,
    DensityNet,
    StandardizedNet,
    compute_channel_totals,
    to_log_scale,
)
from dayweave.pictures.density import ANGLE_BINS

BATCH_SIZE = 16
BASELINE_BATCH_SIZE = 128
CURVE_POINT_COUNT = 20
MAX_VALIDATION_ROWS = 128  # evaluated for each point of the learning curve
DEPTH_LOSS_WEIGHT = 3.0


class Batch(NamedTuple):
    """Rows of a TrainingSet on the training device, with depth maps at the output resolution."""

    images: Tensor
    totals: Tensor
    targets: Tensor
    depth_maps: Tensor


class TrainingSet:
    """`examples` as CPU tensors. The images take most of the memory, so they are not copied."""

    def __init__(self, examples: ExampleArrays) -> None:
        self.images = torch.from_numpy(examples.images)
        self.depth_maps = torch.from_numpy(examples.depth_maps)
        self.targets = to_log_scale(torch.from_numpy(examples.metrics).float())
        self.totals = torch.cat(
            [compute_channel_totals(images) for images in self.images.split(BATCH_SIZE)]
        )

    def build_batch(
        self, rows: Tensor, device: torch.device, rotation: int = 0, flip: bool = False
    ) -> Batch:
        """Return `rows` on `device`, rotated by `rotation` angle bins, and mirrored if `flip`."""
        images = self.images[rows].to(device).roll(rotation, 1)
        depth_maps = self.depth_maps[rows].to(device).roll(rotation, 1)
        if flip:
            images = images.flip(1)
            depth_maps = depth_maps.flip(1)
        depth_maps = depth_maps.unflatten(1, (-1, STRIDE)).amax(2).float()
        totals = self.totals[rows].to(device)
        return Batch(images, totals, self.targets[rows].to(device), depth_maps)


def fit_network(
    network: DensityNet,
    dataset: TrainingSet,
    is_validation: Tensor,
    step_count: int,
    learning_rate: float,
) -> Iterator[tuple[int, float, float]]:
    """Train `network` for `step_count` steps on the rows of `dataset` outside `is_validation`.

    `learning_rate` is the peak of the schedule. Yield (step, training loss, validation loss) about
    CURVE_POINT_COUNT times. Both losses exclude the depth map term.
    """
    train_rows = (~is_validation).nonzero()[:, 0]
    validation_rows = is_validation.nonzero()[:, 0]
    validation_rows = validation_rows[:: 1 + len(validation_rows) // MAX_VALIDATION_ROWS]
    take_step = _create_optimizer(network, step_count, learning_rate)
    recent_losses = []
    for step in range(1, step_count + 1):
        rows = train_rows[torch.randint(len(train_rows), (BATCH_SIZE,))]
        rotation = int(torch.randint(ANGLE_BINS, ()))
        batch = dataset.build_batch(rows, network.device, rotation, flip=step % 2 == 0)
        metric_loss, depth_loss = _compute_losses(network, batch)
        take_step(metric_loss + DEPTH_LOSS_WEIGHT * depth_loss)
        recent_losses.append(metric_loss.item())
        if step % max(1, step_count // CURVE_POINT_COUNT) == 0:
            train_loss = sum(recent_losses) / len(recent_losses)
            yield step, train_loss, _compute_validation_loss(network, dataset, validation_rows)
            recent_losses = []


def fit_baseline(
    baseline: DegreeStatisticsNet,
    dataset: TrainingSet,
    is_validation: Tensor,
    step_count: int,
    learning_rate: float,
) -> None:
    """Train `baseline` on the CPU. The other arguments are as in `fit_network`."""
    totals, targets = dataset.totals[~is_validation], dataset.targets[~is_validation]
    take_step = _create_optimizer(baseline, step_count, learning_rate)
    for _ in range(step_count):
        rows = torch.randint(len(totals), (BASELINE_BATCH_SIZE,))
        take_step(_compute_metric_loss(baseline, baseline(totals[rows]), targets[rows]))


def _create_optimizer(
    network: StandardizedNet, step_count: int, learning_rate: float
) -> Callable[[Tensor], None]:
    """Return a function that updates `network` from a loss, to be called `step_count` times.

    It uses AdamW, with a one-cycle schedule that peaks at `learning_rate`.
    """
    parameters = list(network.parameters())
    optimizer = torch.optim.AdamW(parameters, learning_rate, weight_decay=0.03, fused=True)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, learning_rate, total_steps=step_count, pct_start=0.1
    )

    def take_step(loss: Tensor) -> None:
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1)
        optimizer.step()
        scheduler.step()

    return take_step


def _compute_metric_loss(network: StandardizedNet, outputs: Tensor, targets: Tensor) -> Tensor:
    """Return the smooth L1 loss of `outputs` on the finite `targets`, as `network` scales them."""
    errors = (outputs - targets.nan_to_num()) / network.target_std * targets.isfinite()
    return functional.smooth_l1_loss(errors, torch.zeros_like(errors), beta=0.03)


def _compute_losses(network: DensityNet, batch: Batch) -> tuple[Tensor, Tensor]:
    """Return the loss of the metrics, and the depth maps' L1 loss."""
    outputs, predicted_depths = network(batch.images, batch.totals)
    max_depths = batch.depth_maps.amax((1, 2), keepdim=True)
    # Empty cells have depth -1 and so weight 0. The deepest cells have the highest weight.
    weights = (batch.depth_maps.relu() / max_depths.clamp(min=1)) ** 3
    depth_errors = weights * (predicted_depths - batch.depth_maps).abs() / (max_depths + 2)
    depth_loss = depth_errors.sum() / (weights.sum() + 1e-9)
    return _compute_metric_loss(network, outputs, batch.targets), depth_loss


@torch.no_grad()
def _compute_validation_loss(network: DensityNet, dataset: TrainingSet, rows: Tensor) -> float:
    """Return the mean metric loss of `network` on `rows` of `dataset`."""
    batch_sums = []
    for batch_rows in rows.split(BATCH_SIZE):
        metric_loss, _ = _compute_losses(network, dataset.build_batch(batch_rows, network.device))
        batch_sums.append(len(batch_rows) * metric_loss.item())
    return sum(batch_sums) / len(rows)
