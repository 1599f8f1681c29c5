"""The `camps` section of the settings."""

from typing import Annotated

from pydantic import Field

from dayweave.core.settings import SettingsSection


class CampSettings(SettingsSection):
    rewirings: Annotated[int, Field(ge=4, le=1000)] = 20
