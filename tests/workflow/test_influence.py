"""The stages of the `influence` analysis, run on a small dump."""

import polars as pl
import pytest

import dayweave
from dayweave.core.io import read_json


def build_dump():
    """Return a CSV dump in which `early` has 40 retweeters of three posts, and `late` 20 of one."""
    rows = [f"fan{index},early,2020-01-01,retweet,p{index % 3}" for index in range(40)]
    rows += [f"fan{index},late,2020-01-09,retweet,q" for index in range(20)]
    return "source,target,time,kind,root\n" + "\n".join(rows) + "\n"


def test_seeds_are_selected_per_period_with_learned_weights(run_study):
    results = run_study(build_dump(), "influence", influence={"k": 1})
    seeds = pl.read_csv(results.root / "influence" / "seeds.csv")
    assert seeds.filter(model="ic").select("period", "account", "spread").rows() == [
        ("2020-01-01/2020-01-09", "early", pytest.approx(31, abs=0.2)),
        ("2020-01-01/2020-01-01", "early", 41),
        ("2020-01-09/2020-01-09", "late", 21),
    ]
    assert seeds["handle"].equals(seeds["account"])
    assert read_json(results.root / "influence" / "status.json")["source_count"] == 40
    # A learned weight is one reshare over (the author's post count + 1).
    actual = seeds.filter(model="ic_learned")["spread"][1:].to_list()
    assert actual == pytest.approx([1 + 40 / 4, 1 + 20 / 2], abs=0.2)


def test_k_above_account_count_is_rejected(run_study):
    with pytest.raises(dayweave.UserError, match="99 is more than the 42 accounts"):
        run_study(build_dump(), "influence", influence={"k": 99})
