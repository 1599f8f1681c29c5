"""The default CNN, which predicts a graph's four metrics from its density image."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dayweave.pictures.density import ANGLE_BINS, CHANNEL_COUNT, INTENSITY_SCALE

STRIDE = 4  # side of one depth map cell, in pixels
RAY_COUNT = ANGLE_BINS // STRIDE  # a ray is one row of the depth map
HIDDEN_CHANNELS = 32
DEPTH_RANKS = [0, 1, 3, 7, 15, 31, 63]  # order statistics of the depth map that the head receives
METRIC_LOWER_BOUNDS = torch.tensor([1.0, 1.0, 0.0, 0.0])


def to_log_scale(metrics: Tensor) -> Tensor:
    """Convert `metrics` to the network's log scale, on which errors do not grow with the value."""
    return (metrics - METRIC_LOWER_BOUNDS.to(metrics)).log()


def from_log_scale(outputs: Tensor) -> Tensor:
    """Convert the network's `outputs` to metric values."""
    return METRIC_LOWER_BOUNDS.to(outputs) + outputs.exp()


def compute_channel_totals(images: Tensor) -> Tensor:
    """Return log(1 + total intensity) per channel of (batch, rows, columns, channels) `images`."""
    return ((images / INTENSITY_SCALE).expm1().sum((1, 2)) / 2).log1p()


class StandardizedNet(nn.Module):
    """A network that whitens the totals of `channels`, and predicts standardized log metrics."""

    totals_mean: Tensor
    totals_whitening: Tensor
    target_mean: Tensor
    target_std: Tensor

    def __init__(self, channels: list[int]) -> None:
        super().__init__()
        self.channels = channels
        self.register_buffer("totals_mean", torch.zeros(len(channels)))
        self.register_buffer("totals_whitening", torch.eye(len(channels)))
        self.register_buffer("target_mean", torch.zeros(len(METRIC_LOWER_BOUNDS)))
        self.register_buffer("target_std", torch.ones(len(METRIC_LOWER_BOUNDS)))

    @property
    def device(self) -> torch.device:
        return self.target_mean.device

    def fit_normalization(self, totals: Tensor, targets: Tensor) -> None:
        """Fit the whitening of the channel `totals` and the standardization of `targets`.

        All totals increase with graph size. Whitening amplifies their ratios, which are what
        predicts the metrics.
        """
        totals = totals[:, self.channels]
        self.totals_mean = totals.mean(0)
        _, singular_values, axes = torch.linalg.svd(totals - self.totals_mean, full_matrices=False)
        self.totals_whitening = axes.T / (singular_values / len(totals) ** 0.5 + 0.01)
        self.target_mean = targets.nanmean(0)
        self.target_std = (targets - self.target_mean).square().nanmean(0).sqrt()

    def whiten_totals(self, totals: Tensor) -> Tensor:
        """Return the whitened columns `channels` of the (batch, CHANNEL_COUNT) `totals`."""
        return (totals[:, self.channels] - self.totals_mean) @ self.totals_whitening


class DensityNet(StandardizedNet):
    """A residual CNN with a regression head and an auxiliary depth map output.

    The channel totals determine the exponents and much of the mean path, and the convolutions
    detect chains. The depth map estimates the distance from the hubs to each cell's farthest node.
    It provides about a thousand labels per image in training, and its peaks indicate the diameter.

    The attribute names are state dict keys, which model files store: see model.py.
    """

    def __init__(self) -> None:
        super().__init__(list(range(CHANNEL_COUNT)))
        metric_count = len(METRIC_LOWER_BOUNDS)
        self.stem = nn.Sequential(
            nn.Conv2d(CHANNEL_COUNT, 24, 2, 2), nn.ReLU(), nn.Conv2d(24, HIDDEN_CHANNELS, 2, 2)
        )
        self.context = nn.Linear(CHANNEL_COUNT, HIDDEN_CHANNELS)
        self.blocks = nn.ModuleList(
            nn.Conv2d(
                HIDDEN_CHANNELS, HIDDEN_CHANNELS, 3, padding=(1, dilation), dilation=(1, dilation)
            )
            for dilation in (1, 2, 1)
        )
        self.depth = nn.Conv2d(HIDDEN_CHANNELS, 1, 1)
        self.head = nn.Sequential(
            nn.Linear(CHANNEL_COUNT + HIDDEN_CHANNELS + len(DEPTH_RANKS) + 3, 128),
            nn.SiLU(),
            nn.Linear(128, 128),
            nn.SiLU(),
            nn.Linear(128, metric_count),
        )
        # Added to the summed depths of two rays, by their angular separation. It starts negative
        # at small separations, because two chains on the same ray are one chain.
        self.separation_bias = nn.Parameter(-6 * torch.exp(-torch.arange(RAY_COUNT // 2 + 1.0)))
        self.direct = nn.Linear(CHANNEL_COUNT, metric_count)
        nn.init.zeros_(self.direct.weight)
        self.to(memory_format=torch.channels_last)

    def forward(self, images: Tensor, totals: Tensor) -> tuple[Tensor, Tensor]:
        """Return the log-scale metrics and the depth maps of `images` with channel `totals`.

        The shapes are (batch, metrics) and (batch, RAY_COUNT, DISTANCE_BINS // STRIDE).
        """
        intensities = (images / INTENSITY_SCALE).permute(0, 3, 1, 2)
        whitened_totals = self.whiten_totals(totals)
        hidden = (self.stem(intensities) + self.context(whitened_totals)[:, :, None, None]).relu()
        for block in self.blocks:
            hidden = hidden + block(hidden).relu()
        depths = 4 * self.depth(hidden)
        has_node = functional.max_pool2d(intensities[:, :1], STRIDE) > 0.3
        top_depths = (depths * has_node).flatten(1).topk(DEPTH_RANKS[-1] + 1).values[:, DEPTH_RANKS]
        pooled_features = 0.3 * (hidden.mean((2, 3)) + 0.1).log()
        depth_features = 4 * ((top_depths.relu() + 2).log() - 2)
        path_lengths = self._estimate_longest_path((depths * has_node)[:, 0].amax(2))
        path_features = 4 * ((path_lengths.relu() + 2).log() - 2.5)
        features = torch.cat([whitened_totals, pooled_features, depth_features, path_features], 1)
        standardized = self.head(features) + self.direct(whitened_totals)
        return self.target_mean + self.target_std * standardized, depths[:, 0]

    @torch.no_grad()
    def predict_log_metrics(self, image: Tensor) -> Tensor:
        """Return the log-scale metrics of one `image`, averaged over 8 rotations and flips."""
        rotations = torch.stack([image.roll(129 * index, 0) for index in range(STRIDE)])
        views = torch.cat([rotations, rotations.flip(1)])
        totals = compute_channel_totals(image[None]).expand(len(views), -1)
        outputs, _ = self(views, totals)
        return outputs.mean(0)

    def _estimate_longest_path(self, ray_depths: Tensor) -> Tensor:
        """Return the maximum and two smooth maxima of the path lengths between any two rays.

        `ray_depths` has shape (batch, RAY_COUNT), and the result (batch, 3).
        """
        wrapped_depths = torch.cat([ray_depths, ray_depths], 1)
        partner_depths = wrapped_depths.unfold(1, RAY_COUNT // 2 + 1, 1)[:, :RAY_COUNT]
        lengths = (ray_depths[:, :, None] + partner_depths + self.separation_bias).flatten(1)
        smooth_maxima = [(lengths * 3).logsumexp(1) / 3 - 1, (lengths * 1.5).logsumexp(1) / 1.5 - 2]
        return torch.stack([lengths.amax(1), *smooth_maxima], 1)
