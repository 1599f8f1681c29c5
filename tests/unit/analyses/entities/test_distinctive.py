"""The items that set groups apart, from the days' files."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dayweave.analyses.entities import usage
from dayweave.analyses.entities.daily import write_day_entities
from dayweave.analyses.entities.distinctive import compute_signed_root, find_distinctive
from dayweave.analyses.entities.paths import EntityPaths
from dayweave.core.paths import DayPaths, StagePaths
from dayweave.graphs.settings import GraphSettings
from dayweave.text.paths import TermPaths
from dayweave.text.stages import write_day_terms

GROUP_SIZE = 40
GROUPS = pl.DataFrame(
    [(f"{group}{index}", group) for group in "ab" for index in range(GROUP_SIZE)],
    ["account", "group"],
    orient="row",
)
NO_HANDLES = pl.Series([], dtype=pl.String)


@pytest.fixture
def build_days(read):
    """Return a function of (author, day, text) rows that gives the inputs of `find_distinctive`."""

    def build(posts):
        lines = [
            f"{author},2020-01-{day:02}T10:{index // 60:02}:{index % 60:02},{text}\n"
            for index, (author, day, text) in enumerate(posts)
        ]
        results = read("author,time,text\n" + "".join(lines))
        days = StagePaths(terms=[], entity_uses=[])
        for day in results.days:
            inputs = DayPaths(results.root, day)
            terms, entities = TermPaths(results.root, day), EntityPaths(results.root, day)
            write_day_terms(inputs, terms, graph=GraphSettings(), timezone="UTC")
            write_day_entities(inputs, entities, graph=GraphSettings())
            days.terms.append(terms.terms)
            days.entity_uses.append(entities.entity_uses)
        return days

    return build


def generate_common_posts():
    text = "weather #monday https://common.example/a"
    return [(account, 1, text) for account in GROUPS["account"]]


@given(st.lists(st.integers(1, 500), min_size=4, max_size=4))
def test_signed_root_matches_scipy(cells):
    table = np.array(cells, float).reshape(2, 2)
    result = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood")
    actual = compute_signed_root(
        table[:1, 0], table.sum(axis=0)[:1], table.sum(axis=1)[:1], table.sum()
    )[0]
    sign = np.sign(table[0, 0] - result.expected_freq[0, 0])
    assert actual == pytest.approx(sign * max(result.statistic, 0) ** 0.5, abs=1e-4)


def test_accounts_decide_and_not_prolific_accounts_retweets_or_handles(build_days):
    posts = generate_common_posts()
    for day in (1, 2):
        text = "harvest #farms #Famous famous https://www.farm.example/x"
        posts += [(f"a{index}", day, text) for index in range(25)]
    posts += [("b0", 2, f"spam #spam https://spam.example/{index}") for index in range(200)]
    viral_text = "RT @star: kitten #cute https://cats.example/"
    posts += [(f"b{index}", 1, viral_text) for index in range(GROUP_SIZE)]
    posts += [(f"b{index}", 2, "turbine") for index in range(20)]
    actual = find_distinctive(build_days(posts), {"camp": GROUPS}, pl.Series(["FAMOUS", None]))
    assert actual.drop("score").rows() == [
        ("camp", "a", "hashtag", "farms", 25),
        ("camp", "a", "term", "harvest", 25),
        ("camp", "a", "domain", "farm.example", 25),
        ("camp", "b", "term", "turbine", 20),
    ]


def test_groupings_are_independent_and_items_need_five_accounts(build_days):
    posts = generate_common_posts()
    posts += [(f"a{index}", 1, "harvest tractor") for index in range(5)]
    posts += [(f"a{index}", 1, "barley") for index in range(4)]
    days = build_days(posts)
    accounts = GROUPS["account"]
    groupings = {
        "small": pl.DataFrame({"account": accounts, "group": np.arange(len(accounts)) < 5}),
        "single": pl.DataFrame({"account": accounts, "group": True}),
        "empty": pl.DataFrame(schema={"account": pl.String, "group": pl.Boolean}),
    }
    actual = find_distinctive(days, groupings, NO_HANDLES)
    assert actual.select("grouping", "item").rows() == [("small", "harvest"), ("small", "tractor")]
    assert find_distinctive(days, groupings, NO_HANDLES, 1)["item"].to_list() == ["harvest"]
    for empty_result in (
        find_distinctive(days, {"empty": groupings["empty"]}, NO_HANDLES),
        find_distinctive(StagePaths(terms=[], entity_uses=[]), groupings, NO_HANDLES),
    ):
        assert empty_result.equals(actual.clear())


def test_long_study_is_sampled_evenly(tmp_path, monkeypatch):
    path = tmp_path / "terms.parquet"
    pl.DataFrame({"term": ["a"] * 10}).write_parquet(path)
    assert usage.select_day_sample([path] * 70).tolist() == list(range(70))
    monkeypatch.setattr(usage, "MAX_ROW_COUNT", 100)
    indices = usage.select_day_sample([path] * 70)
    assert (indices // 7).tolist() == list(range(10))
    assert len(set(indices % 7)) > 1
