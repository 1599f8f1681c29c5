"""Match a day's posts against a variant's filter."""

import polars as pl

from dayweave.analyses.variants.settings import FilterSettings
from dayweave.core.errors import UserError
from dayweave.graphs.directed import resolve_accounts
from dayweave.text.tokens import UNSPACED_SCRIPTS, extract_tokens


def match_posts(
    posts: pl.DataFrame, profiles: pl.DataFrame, settings: FilterSettings
) -> tuple[pl.Series, dict[str, list[str]]]:
    """Return the mask of the `posts` that match `settings`, and each key's items that occur.

    `profiles` resolves the handles among the accounts. The dates of `settings` are not applied.
    """
    mask = pl.repeat(True, len(posts), eager=True)
    matched_items = {}
    for key, items in settings.get_lists().items():
        if key == "terms":
            occurrences = _find_terms(posts, items)
        elif key == "accounts":
            occurrences = _find_authors(posts, profiles, items)
        else:
            values = pl.col("hashtags" if key == "hashtags" else "language")
            occurrences = posts.select(item=values).with_row_index("row")
            occurrences = occurrences.explode("item") if key == "hashtags" else occurrences
            occurrences = occurrences.filter(pl.col("item").is_in(items))
        mask &= pl.int_range(len(posts), eager=True).is_in(occurrences["row"].implode())
        matched_items[key] = sorted(set(occurrences["item"]))
    return mask, matched_items


def _find_authors(
    posts: pl.DataFrame, profiles: pl.DataFrame, names: tuple[str, ...]
) -> pl.DataFrame:
    """Return the `row` of each of `posts` by one of `names`, with that name as `item`."""
    normalized_names = resolve_accounts(names, profiles.clear())
    items = pl.DataFrame({"item": names, "author": normalized_names})
    handles = profiles.select("account", author=pl.col("handle").str.to_lowercase())
    items = pl.concat([items, items.join(handles, on="author").select("item", author="account")])
    return posts.select("author").with_row_index("row").join(items, on="author")


def _find_terms(posts: pl.DataFrame, terms: tuple[str, ...]) -> pl.DataFrame:
    """Return a `row` of `posts` and an `item` for each of `terms` that the post's text has.

    A retweet's text may be truncated, so it also has the terms of its original among `posts`.
    """
    texts = posts.select(pl.col("text").drop_nulls().unique())
    texts = texts.with_columns(words=_join_words(pl.col("text")))
    phrases = pl.DataFrame({"item": terms}).with_columns(words=_join_words(pl.col("item")))
    matches = []
    for term, words, is_unspaced in phrases.with_columns(
        is_unspaced=pl.col("item").str.contains(f"[{UNSPACED_SCRIPTS}]")
    ).iter_rows():
        if is_unspaced:  # the tokeniser's pairs of characters need not align with the term
            has_term = pl.col("text").str.contains(term, literal=True)
        elif words.strip():
            has_term = pl.col("words").str.contains(words, literal=True)
        else:
            raise UserError(
                f"setting filter.terms of a variant: {term!r} has no word, which is a letter "
                "followed by letters or digits"
            )
        matches.append(texts.filter(has_term).select("text", item=pl.lit(term)))
    indexed = posts.select("post", "root", "text").with_row_index("row")
    direct = indexed.join(pl.concat(matches), on="text")
    inherited = indexed.join(direct.select("item", root="post").unique(), on="root")
    return pl.concat([direct.select("row", "item"), inherited.select("row", "item")])


def _join_words(text: pl.Expr) -> pl.Expr:
    """Return the tokens of `text`, each between spaces, so that a phrase matches whole words."""
    return pl.format(" {} ", extract_tokens(text).list.join(" "))
