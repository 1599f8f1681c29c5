"""Other windows, subsets and graph settings of one study, and their comparison with it."""

from dayweave.analyses import events
from dayweave.analyses.variants.paths import AllPaths, VariantEventPaths
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.core.targets import Analysis

# export/variants.py exports the tables and settings, since it must replace the variants' names.
ANALYSIS = Analysis(
    name="variants",
    settings=VariantSettings,
    paths=AllPaths,
    requires=("metrics", "events", "camps"),
    position=200,
    skip_messages={},
    column_types={
        VariantEventPaths.get_templates()[name]: types
        for name, types in events.ANALYSIS.column_types.items()
    },
)
