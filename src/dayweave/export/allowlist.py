"""What an export may hold. Anything that no target lists stays behind, so a new column is safe.

No target lists hashtags or topics' words: they are people's text, and can be names.
"""

import re
from typing import Any

from dayweave.config.targets import ANALYSES, TARGETS

# Space-separated names by section. "" is the top level.
CORE_SETTINGS = {
    "": "timezone seed train_until robustness_check",
    "read": "date_order encoding default_kind",
    "audit": "max_rejected_share max_rejected_count",
    "graph": "kinds top_hashtags component",
    "metrics": "line_min_nodes settling_hashtags most_exact_nodes",
    "layout": "engine iterations scaling gravity",
    "picture": "size colour_by",
    "period": "first last",
}


def is_allowed(name: str, patterns: str) -> bool:
    """Return whether `name` matches one of the space-separated regular expressions `patterns`."""
    return any(re.fullmatch(pattern, name) for pattern in patterns.split())


def is_allowed_figure(name: str) -> bool:
    return any(is_allowed(name, target.exported_figures) for target in TARGETS.values())


def filter_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the allowed part of the `settings` in provenance.json."""
    allowlist = CORE_SETTINGS | {analysis.name: analysis.exported_settings for analysis in ANALYSES}
    filtered: dict[str, Any] = {}
    for section, names in allowlist.items():
        values = settings.get(section, {}) if section else settings
        allowed = {name: values[name] for name in names.split() if name in values}
        filtered |= {section: allowed} if section else allowed
    return filtered
