"""Map the words of a corpus to terms: stems without stop words, named by their commonest word."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from dayweave.analyses.topics.corpus import Corpus
from dayweave.analyses.topics.settings import TopicSettings
from dayweave.core.types import BoolArray
from dayweave.text.languages import detect_languages, get_stop_words, stem_word
from dayweave.text.tokens import PLATFORM_STOP_WORDS, extract_tokens, has_valid_length

MAX_TERMS = 30_000
MAX_SLANG_CANDIDATES = 300
MIN_SLANG_FREQUENCY = 20
WORD_TERM_COLUMNS = ("word", "term")


class Vocabulary(NamedTuple):
    word_terms: pl.DataFrame  # each `word`, and its `term` as an index into `terms`
    terms: list[str]
    languages: list[str]
    slang: list[str]  # the corpus-specific stop words that were removed


def build_word_mask(terms: list[str]) -> BoolArray:
    """Return a mask of the `terms` that are words and not mentions."""
    return np.array([not term.startswith("@") for term in terms], bool)


def build_word_term_matrix(
    words: pl.Series, word_terms: pl.DataFrame, term_count: int
) -> csr_array:
    """Return the (len(words), term_count) matrix that maps word counts to term counts.

    `word_terms` has the columns `word` and `term`. A word that it lacks has a row of zeros.
    """
    matches = words.rename("word").to_frame().with_row_index("row").join(word_terms, on="word")
    coordinates = (matches["row"].to_numpy(), matches["term"].to_numpy())
    return csr_array((np.ones(len(matches), np.float32), coordinates), (len(words), term_count))


def build_vocabulary(corpus: Corpus, settings: TopicSettings) -> Vocabulary:
    """Return the terms of `corpus`, without rare terms, slang and the stop words of `settings`."""
    languages, table = _stem_content_words(corpus, settings)
    table = table.sort(-pl.col("frequency"), "word").with_columns(
        display_name=pl.col("word").first().over("stem")
    )
    table = table.with_columns(term=pl.col("display_name").rank("dense").cast(pl.Int64) - 1)
    terms = table["display_name"].unique().sort().to_numpy()
    word_term_matrix = build_word_term_matrix(corpus.words, table, len(terms))
    counts = corpus.counts @ word_term_matrix
    document_frequencies = (counts > 0).sum(0)
    # A term of a single account shows no shared interest, and could identify that account.
    min_document_frequency = 2 if counts.shape[0] < 100 else 3
    is_selected = document_frequencies >= min_document_frequency
    is_selected[np.argsort(-document_frequencies, kind="stable")[MAX_TERMS:]] = False
    is_slang = _detect_slang(counts, corpus.post_counts @ word_term_matrix)
    is_slang &= is_selected & build_word_mask(terms.tolist())
    is_selected &= ~is_slang
    word_terms = table.filter(is_selected[table["term"]]).select(WORD_TERM_COLUMNS)
    word_terms = word_terms.with_columns(pl.col("term").rank("dense").cast(pl.Int64) - 1)
    return Vocabulary(word_terms, terms[is_selected].tolist(), languages, terms[is_slang].tolist())


def _stem_content_words(corpus: Corpus, settings: TopicSettings) -> tuple[list[str], pl.DataFrame]:
    """Return the languages of `corpus`, and the `word`, `stem` and `frequency` of its words.

    Stop words, and words that are too short or too long, are omitted.
    """
    words = corpus.words.to_list()
    languages, word_languages = detect_languages(words, corpus.counts, settings.languages)
    custom_texts = pl.DataFrame({"text": [*map(str, settings.stop_words), *PLATFORM_STOP_WORDS]})
    custom_stop_words = custom_texts.select(extract_tokens(pl.col("text")).explode().drop_nulls())
    custom_stop_stems = {
        stem_word(word, language)
        for word in custom_stop_words.to_series()
        for language in ["", *languages]
    }
    # The stop words of the three main languages apply to the words of every language.
    main_stop_words = [word for language in languages[:3] for word in get_stop_words(language)]
    is_stop_word = [
        word in get_stop_words(language)
        for word, language in zip(words, word_languages, strict=True)
    ]
    table = corpus.words.to_frame().with_columns(
        stem=pl.Series(list(map(stem_word, words, word_languages, strict=True)), dtype=pl.String),
        frequency=corpus.counts.sum(0),
        is_stop_word=pl.Series(is_stop_word, dtype=pl.Boolean),
    )
    return languages, table.filter(
        ~pl.col("is_stop_word"),
        ~pl.col("word").is_in(main_stop_words),
        ~pl.col("stem").is_in(list(custom_stop_stems)),
        has_valid_length(pl.col("word")),
    )


def _detect_slang(counts: csr_array, post_counts: csr_array) -> BoolArray:
    """Return a mask of frequent terms that are uniform over accounts and independent within posts.

    `counts` is by account and term, and `post_counts` by post and term. Greetings are also uniform,
    but they co-occur, so they remain and form a background topic.
    """
    document_lengths = counts.sum(1, dtype=float)
    frequencies = counts.sum(0)
    is_slang = np.zeros(counts.shape[1], bool)
    candidates = np.argsort(-frequencies, kind="stable")[:MAX_SLANG_CANDIDATES]
    candidates = candidates[frequencies[candidates] >= MIN_SLANG_FREQUENCY]
    if not len(candidates):
        return is_slang

    probabilities = frequencies[candidates] / document_lengths.sum()
    candidate_counts = counts[:, candidates]
    unique_lengths, multiplicities = np.unique_counts(document_lengths)
    expected_accounts = multiplicities @ (1 - (1 - probabilities) ** unique_lengths[:, None])
    scaled_squares = candidate_counts.power(2).T @ (1 / document_lengths.clip(1))
    chi_squared = scaled_squares / probabilities - frequencies[candidates]
    degrees_of_freedom = np.count_nonzero(document_lengths)
    # Only a term that many accounts use gives evidence of uniformity.
    min_accounts = np.maximum(0.8 * expected_accounts, 0.4 * degrees_of_freedom)
    is_widespread = (candidate_counts > 0).sum(0) >= min_accounts
    is_uniform = chi_squared < 1.5 * degrees_of_freedom + 4 * (2 * degrees_of_freedom) ** 0.5

    is_present = (post_counts[:, candidates] > 0).astype(np.float32)
    cooccurrences = (is_present.T @ is_present).toarray()
    np.fill_diagonal(cooccurrences, 0)
    post_frequencies = is_present.sum(0)
    expected = (
        np.outer(post_frequencies, post_frequencies)
        * np.square(is_present.sum(1)).sum()
        / max(is_present.nnz, 1) ** 2
    )
    is_independent = (cooccurrences <= 1.5 * expected + 4 * expected**0.5 + 2).all(axis=1)

    slang_terms = candidates[is_widespread & is_uniform & is_independent]
    # If most candidates qualify, the accounts do not differ, and no term is slang.
    if 2 * len(slang_terms) <= len(candidates):
        is_slang[slang_terms] = True
    return is_slang
