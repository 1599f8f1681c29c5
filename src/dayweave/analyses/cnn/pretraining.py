"""The `cnn_pretrain` stage with `cnn.pretrain`. Edits to the other stages do not rerun it."""

from typing import Any

from dayweave.analyses.cnn.model import encode_model
from dayweave.analyses.cnn.runtime import configure_torch, select_device
from dayweave.analyses.cnn.settings import CnnSettings
from dayweave.analyses.cnn.training import pretrain_network
from dayweave.core.io import write_bytes, write_csv
from dayweave.core.paths import StagePaths


def pretrain_model(
    inputs: StagePaths, outputs: StagePaths, *, seed: int, **cnn_settings: Any
) -> None:
    """Pretrain the default CNN from `seed`, and write it and its learning curve.

    `cnn_settings` are the fields of CnnSettings that pretraining uses: preset, threads and device.
    """
    cnn = CnnSettings(**cnn_settings)
    device, _ = select_device(cnn.device)
    with configure_torch(cnn.threads, seed):
        model, curve = pretrain_network(cnn, seed, device)
    write_bytes(outputs.pretrained_model, encode_model(model))
    write_csv(outputs.pretraining_curve, curve)
