"""The base class of every section of the settings, and validation with one-line errors."""

import datetime
import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from dayweave.core.errors import UserError


def _split_items(value: object) -> object:
    """Accept `a,b`, `a b` or a single scalar where a list is expected."""
    if isinstance(value, list | tuple | Mapping):
        return value
    return re.findall(r"[^,\s]+", "" if value is None else str(value))


def _reject_timestamp(value: object) -> object:
    """Without this check, pydantic reads some numbers, such as 0, as seconds since 1970."""
    if str(value).lstrip("-").isdecimal():
        raise ValueError(f"expected a date like 2020-03-15, not {value!r}")
    return value


type Date = Annotated[datetime.date, BeforeValidator(_reject_timestamp)]
type Items[Item] = Annotated[tuple[Item, ...], BeforeValidator(_split_items)]
type PositiveInt = Annotated[int, Field(ge=1)]
type NonNegativeInt = Annotated[int, Field(ge=0)]


class SettingsSection(BaseModel):
    """An immutable group of settings. config.yaml documents each field."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )


def validate_settings[Model: SettingsSection](
    model: type[Model], values: Mapping[str, Any], prefix: str = ""
) -> Model:
    """Return `values` as a `model`. Raise UserError naming the first invalid `prefix` + setting."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise UserError(_format_details(error.errors()[0], model, prefix)) from None


def suggest_name(name: str, known_names: Iterable[str]) -> str:
    """Return a clause that proposes the closest of `known_names`, or "" if none is close."""
    matches = difflib.get_close_matches(name, list(known_names), n=1)
    return f"; did you mean {matches[0]}?" if matches else ""


def _format_details(details: ErrorDetails, model: type[SettingsSection], prefix: str) -> str:
    if isinstance(nested_error := details.get("ctx", {}).get("error"), UserError):
        return str(nested_error)
    known_names = list(_iterate_names(model, prefix))
    location = [part for part in details["loc"] if isinstance(part, str)]
    name = prefix + ".".join(location)
    if details["type"] == "extra_forbidden":
        return f"unknown setting {name}{suggest_name(name, known_names)}"
    while location and name not in known_names:  # drop dictionary keys and union members
        location.pop()
        name = prefix + ".".join(location)
    if details["type"] == "value_error":
        cause = str(details["ctx"]["error"])
    elif details["type"].startswith("date_"):
        cause = f"expected a date like 2020-03-15, not {details['input']!r}"
    elif details["type"] == "model_type":
        cause = f"expected a section of settings, not {details['input']!r}"
    else:
        cause = f"{details['msg'][0].lower()}{details['msg'][1:]}, not {details['input']!r}"
    return f"setting {name}: {cause}" if location else cause


def _iterate_names(model: type[SettingsSection], prefix: str) -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield prefix + name
        if isinstance(field.annotation, type) and issubclass(field.annotation, SettingsSection):
            yield from _iterate_names(field.annotation, f"{prefix}{name}.")
