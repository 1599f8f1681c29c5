"""The communities that persist through the study, and a comparison of detection methods."""

from dayweave.analyses.communities.paths import CommunityPaths
from dayweave.analyses.communities.settings import CommunitySettings
from dayweave.core.targets import SCORE_COLUMNS, Analysis

ANALYSIS = Analysis(
    name="communities",
    settings=CommunitySettings,
    paths=CommunityPaths,
    requires=(
        "ties",
        "partitions",
        "camps",
        "terms",
    ),
    position=5,
    skip_messages={
        "detection_status": "No communities were found",
        "status": "Communities were not compared",
    },
    exported_tables={
        "scores": SCORE_COLUMNS,
        "tracks": "day community accounts",
        "changes": "day community kind other",
        "traffic": "day source target interactions",
        "daily": "day communities modularity(_null)? within_share polarisation(_low|_high)?",
    },
    exported_figures="communities_modularity",
    exported_settings="methods count",
    column_types={
        "traffic": {"source": int, "target": int},
        "overview": {"label": str},
        "distinctive": {"item": str},
        "camp_distinctive": {"item": str},
    },
)
