"""Filters, the sample of accounts and the removal of the top accounts."""

import polars as pl
import pytest

from dayweave import UserError
from dayweave.analyses.variants.filters import match_posts
from dayweave.analyses.variants.periods import compute_boundaries
from dayweave.analyses.variants.selection import select_period
from dayweave.analyses.variants.settings import FilterSettings, VariantSettings
from dayweave.core.paths import DayPaths, StagePaths

POSTS = pl.DataFrame(
    [
        ("a", None, "1", "Sea level rises, says the #Report", ["report"], "en"),
        ("b", "a", "2", "RT @ana: Sea lev…", ["report"], "en"),
        ("c", None, "2", "the sea is level https://example.org/rises", [], "en"),
        ("d", None, "3", "Informe del nivel #report #mar", ["report", "mar"], "es"),
        ("e", None, "3", "今東京都で地震", [], "ja"),
        ("f", None, "4", None, [], None),
    ],
    ["post", "root", "author", "text", "hashtags", "language"],
    orient="row",
)
PROFILES = pl.DataFrame({"account": ["1", "3"], "handle": ["Ana", None]})


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "abcdef"),
        ({"hashtags": "#MAR"}, "d"),
        ({"languages": ["es-MX", "JA"]}, "de"),
        ({"terms": "Rises"}, "ab"),  # the retweet is truncated, and a URL has no terms
        ({"terms": ["sea level"]}, "ab"),
        ({"terms": "rise"}, ""),
        ({"terms": "東京"}, "e"),
        ({"accounts": ["@ana", "4"]}, "af"),
        ({"hashtags": "report", "languages": "en", "accounts": "2"}, "b"),
    ],
)
def test_filter_matches_any_item_of_every_key(settings, expected):
    mask, _ = match_posts(POSTS, PROFILES, FilterSettings(**settings))
    assert "".join(POSTS["post"].filter(mask)) == expected


def test_term_without_a_word_is_rejected():
    with pytest.raises(UserError, match="'2020' has no word"):
        match_posts(POSTS, PROFILES, FilterSettings(terms=["2020"]))


def select_day(root, day, **settings):
    files = DayPaths(root, day).select("posts", "interactions", "profiles")
    inputs = StagePaths({name: [path] for name, path in files.items()})
    variant = VariantSettings(**settings)
    (selected,) = select_period(inputs, variant, compute_boundaries(day, variant.window, "UTC"), 0)
    authors = selected.posts["author"].gather(selected.interactions["row"])
    assert authors.to_list() == selected.interactions["source"].to_list()
    return selected


def test_sample_keeps_the_same_accounts_on_every_day(read):
    rows = [f"{n},{(n + day) % 400},2020-01-0{day}\n" for day in (1, 2) for n in range(400)]
    results = read("source,target,time\n" + "".join(rows))
    first, second = (select_day(results.root, day, account_fraction=0.5) for day in results.days)
    accounts = set(first.posts["author"])
    assert accounts == set(second.posts["author"])
    assert 170 < len(accounts) < 230
    expected = {(name, str((int(name) + 1) % 400)) for name in accounts}
    actual = set(first.interactions.select("source", "target").rows())
    assert actual == {pair for pair in expected if pair[1] in accounts}


def test_top_accounts_are_those_of_each_window(read):
    results = read(
        """source,target,kind,time
        1,9,retweet,2020-01-01T01:00
        2,9,reply,2020-01-01T01:01
        9,3,reply,2020-01-01T01:02
        3,8,reply,2020-01-01T01:03
        1,8,reply,2020-01-01T13:00
        2,8,reply,2020-01-01T13:01
        4,9,reply,2020-01-01T13:02
        """.replace(" ", "")
    )
    day = select_day(results.root, "2020-01-01", window="12h", without_top_accounts=1)
    assert day.interactions.select("source", "target").rows() == [("3", "8"), ("4", "9")]
    assert day.posts["author"].to_list() == ["2", "3", "1", "2", "4"]
