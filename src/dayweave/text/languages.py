"""Language detection from stop words, and per-language stop word lists and stemmers."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
import Stemmer
import stopwordsiso
from bm25s import stopwords
from scipy.sparse import csr_array

from dayweave.core.errors import UserError
from dayweave.core.types import BoolArray, FloatArray

# These take precedence over stopwords-iso, whose long lists include "war", "book" and "research".
SNOWBALL_STOP_WORDS = {
    "da": stopwords.STOPWORDS_DANISH,
    "de": stopwords.STOPWORDS_GERMAN,
    "en": stopwords.STOPWORDS_EN_PLUS,
    "es": stopwords.STOPWORDS_SPANISH,
    "fr": stopwords.STOPWORDS_FRENCH,
    "it": stopwords.STOPWORDS_ITALIAN,
    "nl": stopwords.STOPWORDS_DUTCH,
    "no": stopwords.STOPWORDS_NORWEGIAN,
    "pt": stopwords.STOPWORDS_PORTUGUESE,
    "ru": stopwords.STOPWORDS_RUSSIAN,
    "sv": stopwords.STOPWORDS_SWEDISH,
    "tr": stopwords.STOPWORDS_TURKISH,
}
FALLBACK_LANGUAGES = ("en", "es", "ru")  # for a script in which no language is detected
MIN_ACCOUNT_FRACTION = 0.01  # for a language to be detected
MIN_SECOND_LANGUAGE_SCORE = 20  # about 20 distinct stop words


@cache
def get_stop_words(language: str) -> frozenset[str]:
    """Return the stop words of the ISO 639-1 code `language`, or none if it is unknown."""
    return frozenset(SNOWBALL_STOP_WORDS.get(language) or stopwordsiso.stopwords(language))


def stem_word(word: str, language: str) -> str:
    """Return the Snowball stem of `word`, or `word` itself if `language` has no stemmer."""
    stemmer = _get_stemmer(language)
    return stemmer.stemWord(word) if stemmer else word


def detect_languages(
    words: Sequence[str], counts: csr_array, configured_languages: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Return the languages of the corpus, and the language of each of `words`.

    `counts` has shape (account_count, len(words)). The corpus's languages are
    `configured_languages`, or if that is empty, the detected ones by decreasing account count. A
    word has the language of the accounts that use it, or "" if no language has its script.
    """
    unsupported = set(configured_languages) - stopwordsiso.langs()
    if unsupported:
        supported = ", ".join(sorted(stopwordsiso.langs()))
        raise UserError(f"setting topics.languages: {min(unsupported)} is not one of {supported}")
    word_scripts = np.array([_get_word_script(word) for word in words])
    languages = list(configured_languages)
    if not languages:
        languages = _detect_corpus_languages(words, counts, set(word_scripts))
    if not languages:
        return [], [""] * len(words)
    account_scores = _score_languages(_build_stop_word_mask(words, languages), counts, languages)
    is_account_language = account_scores == account_scores.max(1, keepdims=True)
    word_scores = counts.T @ is_account_language.astype(np.float32) + 1
    language_scripts = np.array([_get_language_script(language) for language in languages])
    word_scores *= word_scripts[:, None] == language_scripts
    best_languages = np.array(languages)[word_scores.argmax(1)]
    return languages, np.where(word_scores.any(axis=1), best_languages, "").tolist()


def find_stop_word_uses(words: Sequence[str], counts: csr_array) -> BoolArray:
    """Return, for each stored entry of `counts`, whether its word is a stop word there.

    `counts` has shape (text_count, len(words)). Each text has its own language, so "war" is a stop
    word in a German text and not in an English one. The stop words of the texts' most common
    language apply to all of them.
    """
    languages = sorted(stopwordsiso.langs())
    is_stop_word = _build_stop_word_mask(words, languages)
    scores = _score_languages(is_stop_word, counts, languages)
    main_language = scores.sum(axis=0, dtype=np.float64).argmax()
    is_other_language = scores.max(axis=1) > scores[:, main_language]
    text_languages = np.where(is_other_language, scores.argmax(axis=1), main_language)
    entry_languages = np.repeat(text_languages, np.diff(counts.indptr))
    return (
        is_stop_word[counts.indices, entry_languages] | is_stop_word[counts.indices, main_language]
    )


def _detect_corpus_languages(
    words: Sequence[str], counts: csr_array, scripts: set[str]
) -> list[str]:
    """Return the accounts' common languages, and a fallback for the rest of `scripts`."""
    candidates = sorted(stopwordsiso.langs())
    is_stop_word = _build_stop_word_mask(words, candidates)
    scores = _score_languages(is_stop_word, counts, candidates)
    account_counts = np.bincount(scores.argmax(1)[scores.max(1) > 2], minlength=len(candidates))
    min_account_count = max(1, MIN_ACCOUNT_FRACTION * account_counts.sum())
    # A bilingual account also counts for its second language, by the other languages' stop words.
    is_stop_word &= ~is_stop_word[:, account_counts >= min_account_count].any(1, keepdims=True)
    is_stop_word &= np.isin(candidates, list(SNOWBALL_STOP_WORDS))
    scores = _score_languages(is_stop_word, counts, candidates)
    is_bilingual = scores.max(1) > MIN_SECOND_LANGUAGE_SCORE
    account_counts += np.bincount(scores.argmax(1)[is_bilingual], minlength=len(candidates))
    languages = [
        candidates[index]
        for index in np.argsort(-account_counts, kind="stable")
        if account_counts[index] >= min_account_count
    ]
    for fallback in FALLBACK_LANGUAGES:
        uncovered_scripts = scripts - {_get_language_script(language) for language in languages}
        if _get_language_script(fallback) in uncovered_scripts:
            languages.append(fallback)
    return languages


def _build_stop_word_mask(words: Sequence[str], languages: Sequence[str]) -> BoolArray:
    """Return which of `words` are stop words, with shape (len(words), len(languages))."""
    word_indices = {word: index for index, word in enumerate(words)}
    distinct_words = frozenset(word_indices)
    is_stop_word = np.zeros((len(words), len(languages)), bool)
    for column, language in enumerate(languages):
        matches = [word_indices[word] for word in get_stop_words(language) & distinct_words]
        is_stop_word[matches, column] = True
    return is_stop_word


def _score_languages(
    is_stop_word: BoolArray, counts: csr_array, languages: Sequence[str]
) -> FloatArray:
    """Return stop word scores, with a row per row of `counts` and a column per language.

    The `counts` are log-scaled, so many distinct stop words outweigh one frequent stop word.
    """
    rows = np.flatnonzero(is_stop_word.any(axis=1))
    # The long lists have a lower weight, because they match more words of other languages.
    weights = np.array(
        [1.0 if language in SNOWBALL_STOP_WORDS else 0.8 for language in languages], np.float32
    )
    return counts[:, rows].log1p() @ is_stop_word[rows].astype(np.float32) * weights


def _get_word_script(word: str) -> str:
    """Return the script of the first character of `word`, such as "LATIN"."""
    return unicodedata.name(word[0], "?").split()[0]


@cache
def _get_language_script(language: str) -> str:
    """Return the most common script among the stop words of `language`."""
    scripts = Counter(_get_word_script(word) for word in sorted(get_stop_words(language)) if word)
    return scripts.most_common(1)[0][0]


@cache
def _get_stemmer(language: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(language, 0)
    except KeyError:  # Snowball does not support `language`
        return None
