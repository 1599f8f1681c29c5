"""Merge the sections' references, and format them as BibTeX."""

import re
import unicodedata
from collections.abc import Iterable

REFERENCE = re.compile(
    r"(?P<author>.+?) \((?P<year>\d{4})\)\. (?P<title>.+?(?:\?|(?=\. )))\.? (?P<venue>.+?)\.?"
)
JOURNAL = re.compile(
    r"(?P<journal>\D+?) (?P<volume>\d+)(?: ?\((?P<number>[^)]+)\))?(?:, (?P<pages>[\w-]+))?"
)
PROCEEDINGS = re.compile(r"(?P<booktitle>.+?)(?:, (?P<pages>\d+-\d+))?")


def parse_reference(reference: str) -> dict[str, str]:
    """Return the BibTeX fields of `reference`, which has the form that `Section` describes."""
    match = REFERENCE.fullmatch(reference)
    if not match:
        raise ValueError(
            f"expected 'Authors (year). Title. Venue.' as reference, not {reference!r}"
        )
    fields = match.groupdict()
    venue = fields.pop("venue")
    is_journal = JOURNAL.fullmatch(venue) and not venue.startswith("Proceedings of")
    venue_match = (JOURNAL if is_journal else PROCEEDINGS).fullmatch(venue)
    assert venue_match
    fields |= {name: value for name, value in venue_match.groupdict().items() if value}
    return fields | {"author": fields["author"].replace("., ", ". and ")}


def get_citation_key(reference: str) -> str:
    """Return the first author's surname, the year and the title's first word, in ASCII."""
    fields = parse_reference(reference)
    key = fields["author"].partition(",")[0] + fields["year"] + fields["title"].split()[0]
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", key).lower())


def merge_references(references: Iterable[str]) -> list[str]:
    """Return the sorted `references`, with only the longest of those that cite the same work."""
    by_key = {get_citation_key(text): text for text in sorted(sorted(references), key=len)}
    return [by_key[key] for key in sorted(by_key)]


def format_bibtex(reference: str) -> str:
    fields = parse_reference(reference)
    fields["title"] = f"{{{fields['title']}}}"  # keeps its capitals
    if "pages" in fields:
        fields["pages"] = fields["pages"].replace("-", "--")
    lines = [f"  {name} = {{{value.replace('&', r'\&')}}},\n" for name, value in fields.items()]
    entry_type = "article" if "journal" in fields else "inproceedings"
    return f"@{entry_type}{{{get_citation_key(reference)},\n{''.join(lines)}}}\n"
