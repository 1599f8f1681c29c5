"""The report's section with the map."""

from dayweave.analyses.accounts.paths import AccountPaths
from dayweave.analyses.accounts.positions import MAX_TIES
from dayweave.analyses.camps.paths import CampPaths
from dayweave.analyses.camps.status import CampStatus
from dayweave.analyses.communities.paths import CommunityPaths
from dayweave.core.io import read_csv, read_json
from dayweave.core.status import Status
from dayweave.pictures.drawing import PALETTE
from dayweave.presentation.anonymization import find_private_items
from dayweave.presentation.blocks import Picture, ReportData, Section


def build_section(study: ReportData) -> Section:
    """Build the section from the files in map/ of `study`."""
    files = AccountPaths(study.root)
    section = Section("map", "The map", skipped=read_json(files.status, Status).skip_reason)
    if section.skipped:
        return section
    section.intro = (
        "The pooled graph is laid out once, so an account has the same position and colour in "
        "every panel. accounts.parquet has every account's position, camp and community."
    )
    caption = (
        "A disc's area shows how many accounts addressed it. Accounts that were not active are "
        "light grey. The setting accounts.panels chooses the days; map/map.svg is for print."
    )
    labels = read_csv(CommunityPaths(study.root).overview)["label"].head(len(PALETTE))
    camps: CampStatus = read_json(CampPaths(study.root).status, CampStatus)
    has_camp_legend = (
        study.settings.accounts.colour_by != "community"
        and camps.is_two_sided
        and not camps.skip_reason
    )
    if not has_camp_legend and find_private_items(labels, study).any():
        section.intro += " The figure is only in map/map.png: its legend names a small account."
    else:
        section.blocks = [
            Picture("map", "Who was active when", files.map_png.read_bytes(), caption)
        ]
    section.methods = [
        f"The map is one ForceAtlas2 layout of each account's {MAX_TIES} strongest ties in the "
        "pooled graph, with all components."
    ]
    return section
