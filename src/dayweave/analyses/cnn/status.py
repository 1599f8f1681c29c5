"""The schema of cnn/status.json, which the stages write and the report reads."""

import msgspec

from dayweave.core.status import Status


class TrainingStatus(Status):
    """The days on which the CNNs were trained."""

    train_days: list[str] = msgspec.field(default_factory=list, name="train")
    # Held out, to calibrate the prediction intervals and to plot the learning curves.
    validation_days: list[str] = msgspec.field(default_factory=list, name="validation")
    device: str | msgspec.UnsetType = msgspec.UNSET  # "cpu" or "cuda"
    warning: str | msgspec.UnsetType = msgspec.UNSET  # why a GPU that PyTorch found was not used
