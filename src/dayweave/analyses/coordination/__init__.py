"""Coordination: the accounts that acted together more often than chance explains."""

from dayweave.analyses.coordination.paths import CoordinationPaths
from dayweave.analyses.coordination.settings import CoordinationSettings
from dayweave.core.targets import Analysis

ANALYSIS = Analysis(
    name="coordination",
    settings=CoordinationSettings,
    paths=CoordinationPaths,
    requires=("camps",),
    position=75,
    skip_messages={"status": "Coordination was not tested"},
    exported_tables={"traces": "trace window_seconds actions accounts pairs skip_reason"},
    exported_settings=(
        "traces reshare_seconds url_seconds text_seconds hashtags_seconds alpha min_size"
    ),
    column_types={"posts": {"post": str}, "amplified": {"item": str}},
)
