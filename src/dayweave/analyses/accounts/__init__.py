"""One table of every account, and one map of the whole study."""

from dayweave.analyses.accounts.paths import AccountPaths
from dayweave.analyses.accounts.settings import AccountSettings
from dayweave.core.targets import Analysis

ANALYSIS = Analysis(
    name="accounts",
    settings=AccountSettings,
    paths=AccountPaths,
    requires=("camps",),
    position=6,
    skip_messages={"status": "No map was drawn"},
    exported_settings="colour_by",
)
