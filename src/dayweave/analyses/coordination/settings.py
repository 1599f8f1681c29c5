"""The `coordination` section of the settings."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from dayweave.core.settings import Items, SettingsSection

Trace = Literal["reshare", "url", "text", "hashtags"]
TRACES: tuple[Trace, ...] = get_args(Trace)
type WindowSeconds = Annotated[int, Field(ge=1, le=86_400)]


class CoordinationSettings(SettingsSection):
    traces: Annotated[Items[Trace], Field(min_length=1)] = TRACES
    reshare_seconds: WindowSeconds = 60
    url_seconds: WindowSeconds = 60
    text_seconds: WindowSeconds = 60
    hashtags_seconds: WindowSeconds = 60
    alpha: Annotated[float, Field(gt=0, le=0.5)] = 0.01
    min_size: Annotated[int, Field(ge=2)] = 2

    def get_window_seconds(self, trace: Trace) -> int:
        """Return the time limit of a co-action on `trace`."""
        return int(getattr(self, f"{trace}_seconds"))
