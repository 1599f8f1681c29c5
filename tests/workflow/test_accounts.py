"""The targets `camps` and `accounts`, on planted camps."""

import json

import igraph
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from dayweave.core.errors import UserError
from tests.support.studies import run_targets
from tests.support.timelines import draw_pairs, encode_retweets, format_day

SIDES = np.repeat([0, 1], [180, 120])
LAYOUT = {"iterations": 50}
PROFILES = "account,handle,label\n" + "".join(
    f"{1000 + index},User{index},{'AB'[side]}\n" for index, side in enumerate(SIDES)
)


def test_accounts_match_direct_counts_and_new_day_keeps_model(create_study):
    rng = np.random.default_rng(0)
    days = [draw_pairs(rng, SIDES, 700, 0.06) for _ in range(4)]
    dumps, root = create_study({"days.csv": encode_retweets(days), "profiles.csv": PROFILES})
    settings = {"layout": LAYOUT, "train_until": format_day(3)}
    run_targets(dumps, root, "accounts", **settings)

    accounts = pl.read_parquet(root / "accounts.parquet")
    graph = igraph.Graph(len(SIDES), np.concatenate(days), directed=True)
    assert accounts["handle"].to_list() == [f"User{index}" for index in range(len(SIDES))]
    assert accounts["sent"].to_list() == accounts["posts"].to_list() == graph.outdegree()
    assert accounts["received"].to_list() == graph.indegree()
    assert accounts["pagerank"].to_list() == pytest.approx(graph.simplify().pagerank(), rel=1e-5)
    assert accounts["core_number"].to_list() == graph.as_undirected().coreness()
    last_days = [max(i for i, pairs in enumerate(days) if n in pairs) for n in range(len(SIDES))]
    assert accounts["last_day"].to_list() == list(map(format_day, last_days))
    assert accounts["camp"].to_list() == accounts["community"].to_list() == (SIDES + 1).tolist()
    assert abs(np.corrcoef(accounts["x"], SIDES)[0, 1]) > 0.9
    scores = pl.read_csv(root / "camps/scores.csv")
    assert scores.filter(measure="agreement").select("value", "cases").rows() == [(1, len(SIDES))]
    bridge = pl.read_csv(root / "camps/bridges.csv").row(0, named=True)
    partner_sides = SIDES[graph.as_undirected().neighbors(bridge["account"] - 1000)]
    assert [bridge["partners_1"], bridge["partners_2"]] == np.bincount(partner_sides).tolist()
    leader = pl.read_csv(root / "camps/leaders.csv").row(0, named=True)
    assert leader["retweeted_by"] == max(graph.subgraph(range(180)).indegree())
    first_series = pl.read_csv(root / "camps/daily.csv")

    new_day = np.concatenate([draw_pairs(rng, SIDES, 700, 0.5), [(500, 299)]])
    (dumps / "new.csv").write_text(encode_retweets([new_day], 4))
    jobs = run_targets(dumps, root, "accounts", **settings).jobs
    assert not {"camps_pooled", "communities_fit", "accounts_positions"} & set(jobs)
    model_columns = "camp", "community", "x", "y"
    later_accounts = pl.read_parquet(root / "accounts.parquet").select(model_columns)
    assert_frame_equal(later_accounts[:-1], accounts.select(model_columns))
    assert later_accounts.row(-1) == pytest.approx(
        later_accounts.row(-2), abs=accounts["x"].std() / 5
    )
    series = pl.read_csv(root / "camps/daily.csv")
    assert_frame_equal(series[:-1], first_series)
    expected = [
        igraph.Graph(300, pairs).assortativity_nominal(SIDES.tolist())
        for pairs in (*days, new_day[:-1])
    ]
    assert series["label_polarisation"].to_list() == pytest.approx(expected, abs=1e-5)
    assert series["polarisation"].to_list() == pytest.approx(expected, abs=0.02)

    with pytest.raises(UserError, match=r"accounts\.panels: the study lacks 1 May 2021"):
        run_targets(dumps, root, "accounts", accounts={"panels": "2021-05-01"}, **settings)


def test_one_random_day_gives_accounts_and_reasons(run_study):
    pairs = draw_pairs(np.random.default_rng(0), SIDES, 600, 1)
    settings = {"layout": LAYOUT, "graph": {"leave_out": ["1001"]}}
    root = run_study(encode_retweets([pairs]), "accounts", **settings).root

    accounts = pl.read_parquet(root / "accounts.parquet")
    assert set(pairs[(pairs != 1).all(axis=1)].ravel()) <= set(accounts["account"].cast(int) - 1000)
    assert "1001" not in accounts["account"]
    assert (accounts["camp"].count(), accounts["community"].count()) == (0, 0)
    for name in ("camps/status.json", "communities/detection.json"):
        assert "random graphs" in json.loads((root / name).read_text())["skipped"]
