"""The `accounts` section of the settings."""

import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from dayweave.core.settings import Items, SettingsSection

MAX_PANELS = 24


def _normalize_interval(text: str) -> str:
    """Return the day or ISO interval `text` as "FIRST/LAST"."""
    first_text, separator, last_text = text.partition("/")
    try:
        first = datetime.date.fromisoformat(first_text)
        last = datetime.date.fromisoformat(last_text) if separator else first
    except ValueError:
        message = f"expected a day or a range like 2020-03-09/2020-03-15, not {text!r}"
        raise ValueError(message) from None
    if first > last:
        raise ValueError(f"{text} ends before it starts")
    return f"{first}/{last}"


type Interval = Annotated[str, BeforeValidator(str), AfterValidator(_normalize_interval)]


class AccountSettings(SettingsSection):
    panels: Annotated[Items[Interval], Field(max_length=MAX_PANELS)] = ()
    colour_by: Literal["auto", "camp", "community"] = "auto"
