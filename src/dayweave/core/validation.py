"""Validation of the public functions' arguments."""

import os
import reprlib
from collections.abc import Collection
from numbers import Real
from pathlib import Path
from typing import TypeGuard

from dayweave.core.errors import UserError


def describe_value(value: object) -> str:
    """Return one short line for `value`: its representation if it is a scalar, or else its type."""
    if value is None or isinstance(value, str | Real):
        return reprlib.Repr(maxstring=80).repr(value)
    return type(value).__name__


def _is_in_range(value: object, minimum: float, maximum: float) -> TypeGuard[Real]:
    try:
        return isinstance(value, Real) and minimum <= float(value) <= maximum
    except OverflowError:
        return False


def validate_integer(name: str, value: object, minimum: int = 0, maximum: int = 2**31 - 1) -> int:
    """Return `value` as an int. Raise UserError, naming `name`, outside [minimum, maximum].

    NumPy integers and integral floats such as 1e3 are accepted.
    """
    if not (_is_in_range(value, minimum, maximum) and float(value).is_integer()):
        raise UserError(
            f"{name} must be an integer from {minimum:,} to {maximum:,}, "
            f"not {describe_value(value)}"
        )
    return int(float(value))


def validate_number(name: str, value: object, minimum: float, maximum: float) -> float:
    """Return `value` as a float. Raise UserError, naming `name`, outside [minimum, maximum]."""
    if not _is_in_range(value, minimum, maximum):
        raise UserError(
            f"{name} must be a number from {minimum:g} to {maximum:g}, not {describe_value(value)}"
        )
    return float(value)


def validate_seed(seed: object) -> int:
    return validate_integer("seed", seed, 0, 2**32 - 1)


def validate_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raise UserError, naming `name`, unless `value` is one of `choices`."""
    if not (isinstance(value, str) and value in choices):
        raise UserError(f"unknown {name} {describe_value(value)}: choose from {', '.join(choices)}")


def validate_path(name: str, value: object) -> Path:
    """Return `value` as a Path with `~` expanded. UserError names `name` for other types."""
    if not isinstance(value, str | os.PathLike):
        raise UserError(f"{name} must be a path, not {type(value).__name__}")
    return Path(value).expanduser()
