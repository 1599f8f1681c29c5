"""The `cnn` section of the settings."""

from typing import Annotated, Literal

from pydantic import Field

from dayweave.core.settings import Date, PositiveInt, SettingsSection


class CnnSettings(SettingsSection):
    preset: Literal["full", "quick", "minimal"] = "full"
    pretrain: bool = False
    train_until: Date | None = None
    test_share: Annotated[float, Field(gt=0, lt=1)] = 0.3
    epochs: PositiveInt = 200
    threads: PositiveInt = 2
    device: Literal["auto", "cpu", "cuda"] = "auto"
