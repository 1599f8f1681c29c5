import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dayweave.text.terms import find_terms

SCHEMA = {"author": pl.String, "text": pl.String, "hour": pl.Int8}


def find_row_terms(rows, handles=()):
    return find_terms(pl.DataFrame(rows, SCHEMA, orient="row"), handles)


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.sampled_from("abcd"),
            st.lists(st.sampled_from(["flood", "river", "the", "@bridge", "dam"]), max_size=4),
            st.integers(0, 23),
        ),
        max_size=12,
    )
)
def test_pairs_and_counts_match_sets(posts):
    terms = find_row_terms([(author, " ".join(words), hour) for author, words, hour in posts])
    uses = {
        (word, author, hour)
        for author, words, hour in posts
        for word in set(words) - {"the", "@bridge"}
    }
    assert terms.pairs.select("term", "account").rows() == sorted({use[:2] for use in uses})
    for term, account_count, hours in terms.counts.select("term", "accounts", "hours").rows():
        assert account_count == len({author for word, author, _ in uses if word == term})
        assert hours == [sum(use[::2] == (term, hour) for use in uses) for hour in range(24)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @mayor: The war is over https://example.org/war", {"war"}),
        ("Das war nicht der Bürgermeister und die Flut", {"bürgermeister", "flut"}),
        ("Там было наводнение, когда мы спали", {"наводнение", "спали"}),
        ("東京地震", {"東京", "地震"}),
        ("ask @jane_doe, @janedoe or janedoe and #KnownHandle", {"ask"}),
        ("the #2020census at 10am", {"2020census"}),
        (None, set()),
    ],
)
def test_terms_exclude_stop_words_of_each_language_and_handles(text, expected):
    english_rows = [(f"other{index}", f"this is not the {index}", 0) for index in range(9)]
    terms = find_row_terms([("author", text, 0), *english_rows], ["knownhandle"])
    assert set(terms.pairs["term"]) == expected


def test_one_stray_mention_does_not_make_a_common_word_a_handle():
    rows = [(f"author{index}", f"the people {index}", 0) for index in range(20)]
    assert set(find_row_terms([*rows, ("other", "@people", 0)]).pairs["term"]) == {"people"}


def test_weight_discounts_copies_and_prolific_accounts():
    copies = [(f"copier{index}", "copied", 0) for index in range(100)]
    originals = [(f"writer{index}", f"written {index}", 0) for index in range(100)]
    repeats = [(f"bot{index % 2}", f"repeated {index}", 0) for index in range(100)]
    counts = find_row_terms(copies + originals + repeats).counts
    assert dict(counts.select("term", "weight").rows()) == {
        "copied": 10,
        "repeated": 2,
        "written": 100,
    }


def test_neighbors_are_words_that_adjoin_most_uses():
    rows = [(f"a{index}", f"the supreme court is {index}", 0) for index in range(6)]
    rows += [(f"b{index}", f"a court of {index}", 0) for index in range(7)]
    counts = find_row_terms(rows).counts.select("term", "previous", "next")
    assert counts.rows() == [("court", None, None), ("supreme", None, "court")]
