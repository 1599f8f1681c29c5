"""A trained default CNN with its calibration, and its file format."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from dayweave.analyses.cnn.degree_statistics import DegreeStatisticsNet
from dayweave.analyses.cnn.intervals import DECIMAL_DIGITS, compute_bounds
from dayweave.analyses.cnn.network import DensityNet, compute_channel_totals, from_log_scale
from dayweave.analyses.cnn.periods import METRICS
from dayweave.core.errors import UserError
from dayweave.pictures.density import Density

FORMAT_VERSION = 1
EXPONENTS = slice(2)  # of METRICS
# An image is out of distribution if a summary feature is outside the training range by more than
# this fraction of that range.
TRAINING_RANGE_MARGIN = 0.15
# The keys in a model file of those DensityNet attributes that are stored under another name.
STORED_KEYS = {
    "separation_bias": "crossing",
    "totals_mean": "ink_centre",
    "totals_whitening": "ink_axes",
    "target_mean": "centre",
    "target_std": "spread",
}


def compute_summary_features(totals: Tensor) -> Tensor:
    """Return the log node count and the other channels' log intensity per node, from `totals`."""
    log_node_counts = totals[:, :1]
    return torch.cat([log_node_counts, totals[:, 1:] - log_node_counts], 1)


@torch.no_grad()
def predict_log_metrics(
    network: DensityNet, baseline: DegreeStatisticsNet | None, image: Tensor
) -> Tensor:
    """Return the log-scale metrics of `image` from `network`, on the CPU.

    The exponents are those of `baseline`, if there is one: the degree sums determine them, and the
    convolutions only add noise.
    """
    outputs = network.predict_log_metrics(image.to(network.device)).cpu()
    if baseline is not None:
        outputs[EXPONENTS] = baseline(compute_channel_totals(image[None]))[0, EXPONENTS]
    return outputs


@dataclass
class Model:
    """A trained DensityNet, with the data for its intervals and its out-of-distribution check."""

    network: DensityNet  # on the CPU
    half_widths: Tensor  # (metrics,), of the log-scale prediction intervals
    subsample_variance: Tensor  # (metrics,), mean squared error on the validation subsamples
    training_range: Tensor  # (2, channels), minimum and maximum of the summary features
    layout: dict[str, float]  # the layout settings of the training images
    baseline: DegreeStatisticsNet | None  # trained on the same data; release 0.1.0 stored none

    def predict(self, density: Density) -> dict[str, float | bool]:
        """Return the metrics predicted from `density`, their bounds, and the `unfamiliar` flag."""
        image = torch.from_numpy(density)
        outputs = predict_log_metrics(self.network, self.baseline, image)
        return {
            **label_metrics(from_log_scale(outputs)),
            **compute_bounds(outputs, self.half_widths),
            "unfamiliar": self._is_out_of_distribution(image),
        }

    @torch.no_grad()
    def predict_baseline(self, density: Density) -> dict[str, float]:
        """Return the columns of `degree_statistics` in predictions.csv for `density`."""
        assert self.baseline is not None
        outputs = self.baseline(compute_channel_totals(torch.from_numpy(density)[None]))[0]
        return label_metrics(from_log_scale(outputs), "degree_statistics_")

    def _is_out_of_distribution(self, image: Tensor) -> bool:
        features = compute_summary_features(compute_channel_totals(image[None]))[0]
        low, high = self.training_range
        distances = (features - (low + high) / 2).abs() - (high - low) / 2
        return bool((distances > TRAINING_RANGE_MARGIN * (high - low) + 0.01).any())


def label_metrics(values: Tensor, prefix: str = "") -> dict[str, float]:
    """Return the rounded `values` by their names in METRICS, each preceded by `prefix`."""
    rounded_values = [round(value, DECIMAL_DIGITS) for value in values.tolist()]
    return {prefix + name: value for name, value in zip(METRICS, rounded_values, strict=True)}


def encode_tensors(content: Mapping[str, object]) -> bytes:
    """Return `content` in torch.save's format."""
    buffer = io.BytesIO()  # given a path, torch.save would store the file name in the archive
    torch.save(content, buffer)
    return buffer.getvalue()


def encode_model(model: Model) -> bytes:
    """Return the content of the file from which `load_model` restores `model`."""
    weights = {
        STORED_KEYS.get(name, name): tensor for name, tensor in model.network.state_dict().items()
    }
    return encode_tensors(
        {
            "net": weights,
            "widths": model.half_widths,
            "copy_variance": model.subsample_variance,
            "familiar": model.training_range,
            "layout": model.layout,
            "format": FORMAT_VERSION,
            "baseline": model.baseline.state_dict() if model.baseline else None,
        }
    )


def load_model(path: Path) -> Model:
    """Load the model file at `path` onto the CPU.

    Only tensors and primitive values are unpickled, so the file cannot execute code.
    """
    network = DensityNet()
    attribute_names = {key: name for name, key in STORED_KEYS.items()}
    with path.open("rb") as file:
        try:
            content = torch.load(file, map_location="cpu", weights_only=True)
            version = content.pop("format")
            if version == FORMAT_VERSION:
                network.load_state_dict(
                    {attribute_names.get(key, key): value for key, value in content["net"].items()}
                )
                baseline = None
                if content.get("baseline"):
                    baseline = DegreeStatisticsNet()
                    baseline.load_state_dict(content["baseline"])
                return Model(
                    network,
                    half_widths=content["widths"],
                    subsample_variance=content["copy_variance"],
                    training_range=content["familiar"],
                    layout=content["layout"],
                    baseline=baseline,
                )
        except Exception:  # torch raises many exception types for a file in another format
            raise UserError(f"{path} is not a model: pass a study's cnn/dayweave.pt") from None
    raise UserError(f"{path} is a model in format {version}: upgrade dayweave")
