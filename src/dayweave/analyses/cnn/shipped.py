"""The pretrained model in the package. `python -m benchmarks.cnn_pretraining` regenerates it."""

from pathlib import Path

from dayweave.core.io import write_bytes
from dayweave.core.paths import StagePaths

SHIPPED_MODEL_PATH = Path(__file__).parent / "assets" / "pretrained.pt"
SHIPPED_CURVE_PATH = SHIPPED_MODEL_PATH.with_name("pretraining.csv")


def copy_shipped_model(inputs: StagePaths, outputs: StagePaths) -> None:
    """The `cnn_pretrain` stage without `cnn.pretrain`: copy the model and its learning curve."""
    write_bytes(outputs.pretrained_model, SHIPPED_MODEL_PATH.read_bytes())
    write_bytes(outputs.pretraining_curve, SHIPPED_CURVE_PATH.read_bytes())
