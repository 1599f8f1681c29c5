"""The `events` section of the settings."""

from typing import Annotated

from pydantic import Field

from dayweave.core.settings import Date, Items, PositiveInt, SettingsSection


class EventSettings(SettingsSection):
    dates: Items[Date] = ()
    false_event_rate: Annotated[float, Field(gt=0, le=0.5)] = 0.002
    false_surge_rate: Annotated[float, Field(gt=0, le=0.5)] = 0.005
    false_shift_rate: Annotated[float, Field(gt=0, le=0.5)] = 0.02
    least_nodes: PositiveInt = 30
