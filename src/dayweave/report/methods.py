"""The methods text and its references."""

from collections.abc import Sequence
from typing import NamedTuple

from dayweave.pipeline.versions import get_reported_versions
from dayweave.presentation.blocks import ReportData, Section
from dayweave.report.bibliography import format_bibtex, merge_references

# The sections on how the data became graphs come first, in this order.
LEADING_SECTIONS = ("audit", "series", "calendar")


class Methods(NamedTuple):
    paragraphs: list[str]
    references: list[str]

    def format_text(self) -> str:
        return "\n\n".join(["Methods", *self.paragraphs, "References", *self.references, ""])

    def format_bibtex(self) -> str:
        return "\n".join(map(format_bibtex, self.references))


def build_methods(study: ReportData, sections: Sequence[Section]) -> Methods:
    """Collect the methods of `sections`, and add the report's own."""
    ranks = {name: rank for rank, name in enumerate(LEADING_SECTIONS)}
    sections = sorted(sections, key=lambda section: ranks.get(section.name, len(ranks)))
    report = study.settings.report
    versions = ", ".join(f"{name} {version}" for name, version in get_reported_versions().items())
    naming_sentence = (
        "The report names every account."
        if report.name_everyone
        else f"The report names only accounts known to have at least {report.least_followers:,} "
        "followers; each of the others has one number throughout the study."
    )
    last_paragraph = (
        f"{naming_sentence} All random choices derive from the seed {study.settings.seed}. "
        f"Versions: {versions}."
    )
    paragraphs = [paragraph for section in sections for paragraph in section.methods]
    references = (reference for section in sections for reference in section.references)
    return Methods([*paragraphs, last_paragraph], merge_references(references))
