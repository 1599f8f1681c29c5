"""The setting `variants`, and the variants that `robustness_check` adds to it."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, field_validator

from dayweave.core.errors import UserError
from dayweave.core.settings import (
    Items,
    NonNegativeInt,
    SettingsSection,
    validate_settings,
)
from dayweave.graphs.settings import GraphSettings, PeriodSettings

type Window = Literal["1h", "2h", "3h", "4h", "6h", "12h", "1d", "1w"]

NAME_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}"
PARSE_SETTINGS = ("timezone", "read", "columns", "remove", "dumps", "follows", "profiles")
FILTER_LISTS = ("hashtags", "terms", "languages", "accounts")
ROBUSTNESS_VARIANTS: dict[str, dict[str, Any]] = {
    "retweets_only": {"graph": {"kinds": ["retweet"]}},
    "no_retweets": {"graph": {"kinds": ["quote", "reply", "mention"]}},
    "all_components": {"graph": {"component": "all"}},
    "weekly": {"window": "1w"},
    "random_half": {"account_fraction": 0.5},
    "without_top_ten": {"without_top_accounts": 10},
}


def _normalize_hashtag(hashtag: str) -> str:
    return unicodedata.normalize("NFKC", hashtag).strip().removeprefix("#").lower()


def _normalize_language(tag: str) -> str:
    """Return the primary subtag of `tag`, as the days' tables store it."""
    return re.split("[-_]", tag.strip())[0].lower()


class FilterSettings(PeriodSettings):
    """A post is selected if it matches every key that is set, and any item of a key's list."""

    hashtags: Items[Annotated[str, AfterValidator(_normalize_hashtag)]] = ()
    terms: Items[str] = ()
    languages: Items[Annotated[str, AfterValidator(_normalize_language)]] = ()
    accounts: Items[str] = ()

    @field_validator(*FILTER_LISTS, mode="before")
    @classmethod
    def reject_null(cls, items: object) -> object:
        """Otherwise `hashtags: #name`, which YAML reads as null, would select every post."""
        if items is None:
            raise ValueError("no value is given; in YAML, an unquoted # starts a comment")
        return items

    def get_lists(self) -> dict[str, tuple[str, ...]]:
        """Return the items of each key in FILTER_LISTS that has any."""
        return {key: getattr(self, key) for key in FILTER_LISTS if getattr(self, key)}


class VariantSettings(SettingsSection):
    """One variant. docs/variants.md documents each field."""

    window: Window = "1d"
    filter: FilterSettings = FilterSettings()
    graph: GraphSettings = GraphSettings()
    account_fraction: Annotated[float, Field(gt=0, le=1)] = 1.0
    without_top_accounts: NonNegativeInt = 0
    rewirings: Annotated[int, Field(ge=0, le=1000)] = 0
    pictures: bool = False
    map_pictures: bool = False

    @property
    def drops_posts(self) -> bool:
        """Whether a day of the variant may lack some of that day's posts."""
        is_sampled = self.account_fraction < 1 or self.without_top_accounts > 0
        return is_sampled or bool(self.filter.get_lists())

    @property
    def named_accounts(self) -> tuple[str, ...]:
        """The ids and handles in `filter.accounts` and `graph.leave_out`."""
        return self.filter.accounts + self.graph.leave_out


def parse_variants(
    config: object, main_graph: GraphSettings, robustness_check: bool
) -> dict[str, VariantSettings]:
    """Return the variants in `config` by name, each with `main_graph` under its own `graph`.

    `robustness_check` adds ROBUSTNESS_VARIANTS, except those that equal the main study. Raise
    UserError for an invalid name or setting.
    """
    if not isinstance(config, Mapping):
        raise UserError(
            f"setting variants: expected names with settings, as in variants.hourly.window=1h, "
            f"not {config!r}"
        )
    variants = {}
    if robustness_check:
        for name, values in ROBUSTNESS_VARIANTS.items():
            variant = _parse_variant(name, values, main_graph)
            if variant != VariantSettings(graph=main_graph):
                variants[name] = variant
    for name, values in config.items():
        if not re.fullmatch(NAME_PATTERN, str(name)):
            raise UserError(
                f"setting variants: the name {name!r} must be one word of up to 40 ASCII letters, "
                "digits, _ and -"
            )
        for other_name in variants:
            if other_name != name and other_name.lower() == name.lower():
                raise UserError(
                    f"setting variants: {other_name} and {name} differ only in case, "
                    "and would share a directory on some file systems"
                )
        variants[name] = _parse_variant(name, values or {}, main_graph)
    return dict(sorted(variants.items()))


def _parse_variant(name: str, values: object, main_graph: GraphSettings) -> VariantSettings:
    if not isinstance(values, Mapping):
        raise UserError(
            f"setting variants.{name}: expected settings, as in variants.{name}.window=1h, "
            f"not {values!r}"
        )
    for key in PARSE_SETTINGS:
        if key in values:
            raise UserError(
                f"setting variants.{name}.{key}: all variants share one parse of the dumps, so set "
                f"{key} at the top level, or run a second study in another directory"
            )
    # YAML gives null for a section whose lines are commented out.
    values = {key: value for key, value in values.items() if value is not None}
    variant = validate_settings(VariantSettings, values, f"variants.{name}.")
    overrides = {key: getattr(variant.graph, key) for key in variant.graph.model_fields_set}
    overrides["leave_out"] = tuple(dict.fromkeys(main_graph.leave_out + variant.graph.leave_out))
    return variant.model_copy(update={"graph": main_graph.model_copy(update=overrides)})
