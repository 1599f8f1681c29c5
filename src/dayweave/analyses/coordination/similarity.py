"""Keys that nearly equal texts share: bottom-k sketches of their shingles (Broder 1997).

Only letters count, so case, spacing, punctuation, digits and emoji make no difference, and no
language needs a tokenizer. Two texts whose shingles have the Jaccard similarity J share a given
key with a probability of about J ** SKETCH_SIZE.
"""

import sys
import unicodedata

import numpy as np
import polars as pl

from dayweave.core.types import BoolArray, IntArray
from dayweave.kernels.jit import kernel

KEY_COUNT = 6
SKETCH_SIZE = 5
SHINGLE_LENGTH = 8  # letters; 64 bits of the rolling hash hold exactly this many
MIN_TEXT_BYTES = 40  # of letters in UTF-8; unrelated authors also write equal shorter texts
IGNORED_TOKENS = r"https?://\S+|[@#]\w+"
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
MAX_HASH = np.uint64(2**64 - 1)


def compute_text_keys(texts: pl.Series) -> tuple[IntArray, BoolArray]:
    """Return the keys of `texts`, of shape (len(texts), KEY_COUNT), and which texts have any."""
    texts = texts.str.replace_all(IGNORED_TOKENS, "")
    indptr = np.append(0, texts.str.len_chars().cast(pl.Int64).cum_sum().to_numpy())
    code_points = np.frombuffer("".join(texts.to_list()).encode("utf-32-le"), np.uint32)
    is_used = np.zeros(sys.maxunicode + 1, bool)
    is_used[code_points] = True
    letters = np.zeros(len(is_used), np.uint32)
    for code_point in np.flatnonzero(is_used).tolist():
        letters[code_point] = _fold_letter(chr(code_point))
    return _sketch_texts(code_points, indptr, letters)


def _fold_letter(character: str) -> int:
    """Return the code point of `character` in plain lower case, or 0 if it is not a letter."""
    # Indic scripts write vowels as marks; a variation selector is a mark that styles an emoji.
    is_mark = unicodedata.category(character) in ("Mn", "Mc") and ord(character) < 0xFE00
    if not (character.isalpha() or is_mark):
        return 0
    return ord(unicodedata.normalize("NFKC", character).casefold()[0])


@kernel
def _sketch_texts(
    code_points: IntArray, indptr: IntArray, letters: IntArray
) -> tuple[IntArray, BoolArray]:
    """Sketch each text in `code_points`. `letters` maps a code point as `_fold_letter` does."""
    text_count = len(indptr) - 1
    keys = np.zeros((text_count, KEY_COUNT), np.uint64)
    is_valid = np.zeros(text_count, np.bool_)
    sketches = np.empty((KEY_COUNT, SKETCH_SIZE), np.uint64)  # each row in ascending order
    for text in range(text_count):
        sketches[:] = MAX_HASH
        shingle = np.uint64(0)
        letter_count = byte_count = 0
        for code_point in code_points[indptr[text] : indptr[text + 1]]:
            letter = letters[code_point]
            if not letter:
                continue
            letter_count += 1
            byte_count += 1 + (letter >= 0x80) + (letter >= 0x800)
            shingle = (shingle << np.uint64(64 // SHINGLE_LENGTH)) + letter * MULTIPLIER
            if letter_count < SHINGLE_LENGTH:
                continue
            value = shingle
            for band in range(KEY_COUNT):
                value = (value ^ (value >> np.uint64(31))) * MULTIPLIER
                if value < sketches[band, SKETCH_SIZE - 1]:
                    _insert_distinct(sketches, band, value)
        # A text with fewer distinct shingles than a sketch holds repeats one syllable.
        is_valid[text] = byte_count >= MIN_TEXT_BYTES and sketches[0, SKETCH_SIZE - 1] != MAX_HASH
        for band in range(KEY_COUNT):
            for index in range(SKETCH_SIZE):
                keys[text, band] += sketches[band, index]
    return keys, is_valid


@kernel
def _insert_distinct(sketches: IntArray, band: int, value: int) -> None:
    """Insert `value` into the sorted row `band`, unless it is there, and drop the row's last."""
    for index in range(SKETCH_SIZE):
        if value == sketches[band, index]:
            return
        if value < sketches[band, index]:
            value, sketches[band, index] = sketches[band, index], value
