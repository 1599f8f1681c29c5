"""Hashtags and linked domains, by day and camp, and the hashtags that occur together."""

from dayweave.analyses.entities.paths import EntityPaths
from dayweave.core.settings import SettingsSection
from dayweave.core.targets import Analysis

# Every table and figure names hashtags or domains, so an export holds none of them.
ANALYSIS = Analysis(
    name="entities",
    settings=SettingsSection,
    paths=EntityPaths,
    requires=("camps",),
    position=28,
    skip_messages={"status": "No hashtags or domains were counted"},
    column_types={"domains": {"domain": str}, "leading": {"item": str}},
)
