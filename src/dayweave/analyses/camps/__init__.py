"""The two camps of the pooled graph, if it has any, and each day's polarisation."""

from dayweave.analyses.camps.paths import CampPaths
from dayweave.analyses.camps.settings import CampSettings
from dayweave.core.targets import SCORE_COLUMNS, Analysis

ANALYSIS = Analysis(
    name="camps",
    settings=CampSettings,
    paths=CampPaths,
    requires=("graphs",),
    position=4,
    skip_messages={"status": "No camps were found"},
    exported_tables={
        "scores": SCORE_COLUMNS,
        "sizes": "camp accounts active_accounts interactions within_share",
        "daily": "day (label_)?(interactions|between_share|polarisation(_low|_high)?)",
    },
    exported_figures="communities_polarisation",
    exported_settings="rewirings",
    column_types={"agreement": {"label": str}},
)
