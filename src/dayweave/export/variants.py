"""What an export may hold of the variants.

A name such as `metoo` gives its filter away, so every name that a user chose becomes a number.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dayweave.analyses.variants.paths import ComparisonPaths, VariantEventPaths, VariantPaths
from dayweave.analyses.variants.settings import ROBUSTNESS_VARIANTS
from dayweave.config.targets import TARGETS
from dayweave.export.allowlist import CORE_SETTINGS

EXPORTED_SETTINGS = ("window", "account_fraction", "without_top_accounts", "rewirings")
COMPARISON_COLUMNS = {
    "comparison": "variant metric correlation low high cases unit (main_)?median",
    "findings": "finding day metric variant holds",
}
WINDOW_COLUMNS = (
    "start partial coverage accounts components between_share polarisation(_low|_high)? "
    "clustering (mean_path|diameter|reciprocity|clustering)_null(_low|_high)?"
)


def assign_public_names(names: Iterable[str]) -> dict[str, str]:
    """Return the name that each of the variants `names` has in an export."""
    private_names = sorted(set(names) - ROBUSTNESS_VARIANTS.keys())
    numbered = {name: f"variant_{number}" for number, name in enumerate(private_names, 1)}
    return {name: numbered.get(name, name) for name in names}


def iterate_variant_tables(public_names: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Yield each table's path in the results, its path in the export and its allowed columns."""
    for attribute, columns in COMPARISON_COLUMNS.items():
        path = str(getattr(ComparisonPaths, attribute))
        yield path, path, columns
    columns_by_template = {
        str(VariantPaths.table): f"{TARGETS['metrics'].exported_tables['table']} {WINDOW_COLUMNS}"
    } | {
        VariantEventPaths.get_templates()[attribute]: columns
        for attribute, columns in TARGETS["events"].exported_tables.items()
    }
    for name, public_name in public_names.items():
        for template, columns in columns_by_template.items():
            yield template.format(name=name), template.format(name=public_name), columns


def filter_variant_settings(variants: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Return the allowed part of the setting `variants`. Of a filter, that is the keys in use."""
    return {
        public_name: {key: variants[name][key] for key in EXPORTED_SETTINGS}
        | {
            "graph": {key: variants[name]["graph"][key] for key in CORE_SETTINGS["graph"].split()},
            "filter_keys": [key for key, value in variants[name]["filter"].items() if value],
        }
        for name, public_name in assign_public_names(variants).items()
    }
