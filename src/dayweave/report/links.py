"""Turn the names in a sentence or a table's cell into links to their views."""

import re
from typing import NamedTuple
from urllib.parse import quote

import polars as pl

# A quoted phrase, an account without a handle, or any word.
TOKEN = re.compile(r"“([^“”]+)”|\bid [^\s,;]+|[^\s,;]+")
TRAILING_PUNCTUATION = ".:)"


class Fragment(NamedTuple):
    text: str
    address: str | None = None  # the fragment of a view's URL, as route.js parses it


def select_search_label() -> pl.Expr:
    """Return the label of an `item` of any `kind`."""
    return pl.when(kind="hashtag").then("#" + pl.col("item")).otherwise("item")


class Linker:
    """Finds the `label` of each of `entries` in text. A term must be in quotation marks."""

    def __init__(self, entries: pl.DataFrame) -> None:
        self._terms = set(entries.filter(kind="term")["label"])
        self._kinds = dict(entries.filter(pl.col("kind") != "term").select("label", "kind").rows())

    def split(self, text: str) -> list[Fragment]:
        """Return `text` as fragments, of which those that are names have an address."""
        fragments, end = [], 0
        for start, label, kind in self._find_labels(text):
            value = label if kind in ("term", "domain") else re.sub("^[@#]", "", label)
            fragments += [
                Fragment(text[end:start]),
                Fragment(label, f"{kind}={quote(value, safe='')}"),
            ]
            end = start + len(label)
        return [fragment for fragment in (*fragments, Fragment(text[end:])) if fragment.text]

    def _find_labels(self, text: str) -> list[tuple[int, str, str]]:
        """Return the start index, the label and the kind of each name in `text`."""
        labels = []
        for match in TOKEN.finditer(text):
            if match[1]:
                words = re.finditer(r"\S+", match[1])
                offset = match.start(1)
                labels += [
                    (offset + word.start(), word[0], "term")
                    for word in words
                    if word[0] in self._terms
                ]
                continue
            token = match[0].lstrip("(")
            label = token if token in self._kinds else token.rstrip(TRAILING_PUNCTUATION)
            if label in self._kinds:
                labels.append((match.end() - len(token), label, self._kinds[label]))
        return labels
