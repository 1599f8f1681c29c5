"""The input functions of the variants' rules. A job's `wildcards.name` is its variant."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from dayweave.analyses.variants import paths
from dayweave.analyses.variants.periods import divide_into_periods
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.core.paths import PathGroup

type InputFunction = Callable[[Any], list[str]]


class VariantPlanner:
    """Lists files in `root` for the variants in `settings`. `get_days` is an input function."""

    def __init__(self, root: Path, settings: Any, get_days: Callable[[Any], list[str]]) -> None:
        self._root = root
        self._settings = settings
        self._variants: dict[str, VariantSettings] = settings.variants
        self._get_days = get_days
        # Each job of a period asks for the division of all days.
        self._divide_days = lru_cache(len(self._variants))(divide_into_periods)

    def get_settings(self, wildcards: Any) -> VariantSettings:
        return self._variants[wildcards.name]

    def get_graph_settings(self, wildcards: Any) -> dict[str, Any]:
        """Return the settings that determine the variant's graphs, as JSON values."""
        excluded = set(paths.OPTIONAL_GROUPS)
        return self.get_settings(wildcards).model_dump(mode="json", exclude=excluded)

    def get_name_pattern(self, is_daily: bool) -> str:
        """Return a regular expression for the variants with daily windows, or for the others."""
        names = [
            name for name, variant in self._variants.items() if (variant.window == "1d") == is_daily
        ]
        return "|".join(names) or "(?!)"

    def expand_period_days(self, **patterns: Path) -> dict[str, InputFunction]:
        """Return named inputs: each of `patterns` for the days of the job's period."""

        def expand(pattern: Path, wildcards: Any) -> list[str]:
            days = self._get_periods(wildcards.name)[wildcards.period]
            return [str(pattern).replace("{day}", day) for day in days]

        return {name: partial(expand, pattern) for name, pattern in patterns.items()}

    def expand_periods(self, **patterns: Path) -> dict[str, InputFunction]:
        """Return named inputs: each of `patterns` for all periods of the job's variant."""

        def expand(pattern: Path, wildcards: Any) -> list[str]:
            return self._expand(pattern, wildcards.name)

        return {name: partial(expand, pattern) for name, pattern in patterns.items()}

    def expand_posts(self) -> dict[str, InputFunction]:
        """Return named inputs: the days' posts and terms, from the main study if they are equal."""

        def expand(attribute: str, wildcards: Any) -> list[str]:
            pattern = self._root / paths.MAIN_POST_TEMPLATES[attribute]
            if self._has_own_posts(wildcards.name):
                pattern = getattr(paths.DailyPostPaths(self._root), attribute)
            return self._expand(pattern, wildcards.name)

        return {attribute: partial(expand, attribute) for attribute in paths.MAIN_POST_TEMPLATES}

    def require_for_named_accounts(self, get_path: Callable[[Any], str]) -> Callable[[Any], Any]:
        """Return an input function like `get_path`, but empty if the variant names no account."""
        return lambda wildcards: (
            get_path(wildcards) if self.get_settings(wildcards).named_accounts else []
        )

    def list_null_models(self, wildcards: Any) -> list[str]:
        if not self.get_settings(wildcards).rewirings:
            return []
        return self._expand(paths.NullModelPaths(self._root).null_models, wildcards.name)

    def list_tables(self, wildcards: Any) -> list[Path]:
        """Return every variant's files that span periods."""
        files: list[Path] = []
        for name, variant in self._variants.items():
            self._get_periods(name)  # waits until outdated files have been deleted
            files += paths.VariantPaths(self._root, name=name).select().values()
            files += paths.CampSeriesPaths(self._root, name=name).select().values()
            if variant.window == "1d":
                files += paths.VariantEventPaths(self._root, name=name).select().values()
        return files

    def list_result_files(self, wildcards: Any) -> list[str]:
        """Return what the completion marker needs: the tables, and one output of each other job."""
        files = list(map(str, self.list_tables(wildcards)))
        for name, variant in self._variants.items():
            groups: list[type[PathGroup]] = [paths.PeriodPaths]
            groups += [
                group for key, group in paths.OPTIONAL_GROUPS.items() if getattr(variant, key)
            ]
            if variant.window == "1d" and self._has_own_posts(name):
                groups.append(paths.DailyPostPaths)
            for group in groups:
                files += self._expand(next(iter(group(self._root).select().values())), name)
        return files

    def _has_own_posts(self, name: str) -> bool:
        variant = self._variants[name]
        return variant.drops_posts or set(variant.graph.leave_out) != set(
            self._settings.graph.leave_out
        )

    def _get_periods(self, name: str) -> dict[str, list[str]]:
        return self._divide_days(tuple(self._get_days(None)), self._variants[name])

    def _expand(self, pattern: Path, name: str) -> list[str]:
        """Return `pattern` for each period of the variant `name`. A daily period is its day."""
        template = str(pattern).replace("{name}", name).replace("{day}", "{period}")
        return [template.replace("{period}", period) for period in self._get_periods(name)]
