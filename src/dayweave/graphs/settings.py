"""The `graph` and `period` sections of the settings."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from dayweave.core.kinds import KINDS, Kind
from dayweave.core.settings import Date, Items, PositiveInt, SettingsSection

type Component = Literal["largest", "all"]


class GraphSettings(SettingsSection):
    kinds: Annotated[Items[Kind], Field(min_length=1)] = KINDS
    top_hashtags: PositiveInt | None = None
    leave_out: Items[str] = ()
    component: Component = "largest"


class PeriodSettings(SettingsSection):
    first: Date | None = None
    last: Date | None = None

    @model_validator(mode="after")
    def validate_order(self) -> Self:
        if self.first and self.last and self.first > self.last:
            raise ValueError("first is after last")
        return self
