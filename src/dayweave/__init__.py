"""Daily interaction graphs, exact metrics and pictures from tweet dumps."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dayweave.analyses.camps.api import measure_polarisation as measure_polarisation
    from dayweave.analyses.cascades.api import cascade_shape as cascade_shape
    from dayweave.analyses.communities.api import find_communities as find_communities
    from dayweave.analyses.coordination.api import find_coactions as find_coactions
    from dayweave.analyses.influence.api import maximize_influence as maximize_influence
    from dayweave.analyses.influence.api import simulate_spread as simulate_spread
    from dayweave.analyses.links.api import predict_links as predict_links
    from dayweave.analyses.links.api import score_future_links as score_future_links
    from dayweave.analyses.links.api import score_links as score_links
    from dayweave.analyses.ties.api import predict_reciprocity as predict_reciprocity
    from dayweave.analyses.ties.api import simmelian_backbone as simmelian_backbone
    from dayweave.analyses.ties.api import simmelian_ties as simmelian_ties
    from dayweave.analyses.ties.api import triad_census as triad_census
    from dayweave.analyses.topics.api import find_topics as find_topics
    from dayweave.api.functions import find_events as find_events
    from dayweave.api.functions import fit_exponents as fit_exponents
    from dayweave.api.functions import forceatlas2 as forceatlas2
    from dayweave.api.functions import path_stats as path_stats
    from dayweave.api.functions import predict_metrics as predict_metrics
    from dayweave.api.study import open as open
    from dayweave.core.errors import UserError as UserError

_HOMES = {
    "api.functions": (
        "find_events",
        "fit_exponents",
        "forceatlas2",
        "path_stats",
        "predict_metrics",
    ),
    "analyses.camps.api": ("measure_polarisation",),
    "analyses.cascades.api": ("cascade_shape",),
    "analyses.communities.api": ("find_communities",),
    "analyses.coordination.api": ("find_coactions",),
    "core.errors": ("UserError",),
    "analyses.influence.api": ("maximize_influence", "simulate_spread"),
    "analyses.links.api": ("predict_links", "score_future_links", "score_links"),
    "api.study": ("open",),
    "analyses.ties.api": (
        "predict_reciprocity",
        "simmelian_backbone",
        "simmelian_ties",
        "triad_census",
    ),
    "analyses.topics.api": ("find_topics",),
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> Any:
    """Import on first use: the command line and each job need only a little of the package."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"dayweave.{module}"), name)
    raise AttributeError(f"module 'dayweave' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
