"""Pseudonyms, private words and the links to names."""

import numpy as np
import polars as pl
import pytest

from dayweave.presentation import anonymization
from dayweave.presentation.blocks import ReportData
from dayweave.presentation.settings import ReportSettings
from dayweave.report.links import Linker


def assign_numbers(accounts, first_days):
    table = pl.DataFrame({"account": accounts, "first_day": first_days})
    return dict(anonymization.assign_pseudonyms(table).select("account", "number").rows())


def test_pseudonyms_hide_the_order_of_ids_and_depend_on_all_ids_of_their_day():
    accounts = [str(10**6 + index) for index in range(1000)]
    numbers = assign_numbers(accounts, "2020-01-01")
    assert sorted(numbers.values()) == list(range(1, 1001))
    assert abs(np.corrcoef(range(1000), [numbers[account] for account in accounts])[0, 1]) < 0.1
    assert assign_numbers(accounts[::-1], "2020-01-01") == numbers

    with_later_day = assign_numbers([*accounts, "1"], ["2020-01-01"] * 1000 + ["2020-01-02"])
    assert with_later_day == numbers | {"1": 1001}
    with_one_changed = assign_numbers([*accounts[:-1], "9999999"], "2020-01-01")
    assert sum(with_one_changed[account] == numbers[account] for account in accounts[:-1]) < 10


def test_items_that_name_a_small_account_are_private():
    profiles = pl.DataFrame(
        [
            ("1", "Famous", 9000, 1),
            ("7654321", "Ann_B", 10, 1),
            ("3", "vote", None, 0),
            ("4", "rare", None, 0),
            ("5", "bob.bsky.social", 10, 1),
            ("6", "org", 10, 1),
        ],
        ["account", "handle", "followers", "posts"],
        orient="row",
    )
    words = anonymization.list_private_words(
        profiles, ReportSettings(), pl.Series(["vote", "ann_b"])
    )
    study = ReportData(None, None, None, profiles, words)
    public = ["famous", "#vote", "ann", "example.org", "bsky.social"]
    private = ["#ANN_B", "ann_b.example.com", "7654321", "rare_bird", "bob.bsky.social"]
    assert anonymization.select_public_items([*public, *private], study) == public


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Led by @ann, @bob and account 3.", [("@ann", "account=ann")]),
        (
            "(#a&b), a.org and id 7.",
            [("#a&b", "hashtag=a%26b"), ("a.org", "domain=a.org"), ("id 7", "account=id%207")],
        ),
        ("The sea: “red sea”", [("sea", "term=sea")]),
    ],
)
def test_linker_finds_names_and_keeps_the_text(text, expected):
    kinds = {
        "@ann": "account",
        "id 7": "account",
        "#a&b": "hashtag",
        "a.org": "domain",
        "sea": "term",
    }
    fragments = Linker(pl.DataFrame({"label": [*kinds], "kind": [*kinds.values()]})).split(text)
    assert [fragment for fragment in fragments if fragment.address] == expected
    assert "".join(fragment.text for fragment in fragments) == text
