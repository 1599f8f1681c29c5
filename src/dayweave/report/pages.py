"""The report's pages: their titles and their sections."""

import importlib
from typing import NamedTuple

from dayweave.analyses.communities.comparison_table import build_comparison_section
from dayweave.analyses.events.paths import EventPaths
from dayweave.days import section as audit
from dayweave.metrics import section as metrics
from dayweave.pictures import section as pictures
from dayweave.presentation.blocks import ReportData, Section
from dayweave.presentation.labels import capitalize_first

# Any other page has its name as its title.
TITLES = {
    "index": "Overview",
    "events": "Timeline",
    "accounts": "Map",
    "entities": "Hashtags",
    "pictures": "Daily graphs",
    "cnn": "CNN",
    "links": "Link prediction",
}


class Page(NamedTuple):
    name: str  # the stem of its file, and the target whose results it shows
    sections: list[Section]  # none if the page is not built yet

    @property
    def title(self) -> str:
        return get_page_title(self.name)


def get_page_title(name: str) -> str:
    return TITLES.get(name, capitalize_first(name))


def build_page(name: str, study: ReportData) -> Page:
    """Build the sections of the page `name` from the results of `study`."""
    if name == "metrics":
        events = EventPaths(study.root)  # the series have their expected ranges and findings
        series = metrics.build_series_section(study, events.findings, events.expected)
        return Page(name, [series, metrics.build_degrees_section(study)])
    module = {"pictures": pictures, "audit": audit}.get(name)
    module = module or importlib.import_module(f"dayweave.analyses.{name}.section")
    sections = [module.build_section(study)]
    if name == "ties":
        sections.append(build_comparison_section(study))
    return Page(name, sections)
