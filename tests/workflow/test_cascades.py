"""The stages of the `cascades` analysis, on small dumps."""

import json

import networkx as nx
import numpy as np
import polars as pl
import pytest

from dayweave.analyses.cascades.features import compute_features
from dayweave.analyses.cascades.paths import CascadePaths
from dayweave.analyses.cascades.prediction import build_cases
from dayweave.analyses.cascades.settings import CascadeSettings
from dayweave.analyses.cascades.stages import read_cascade_set
from dayweave.core.paths import DayPaths, IndexPaths, StagePaths
from dayweave.graphs.settings import GraphSettings
from tests.support.files import encode_json_lines, read_rows

START_TIME = 1_577_836_800  # 2020-01-01T00:00:00Z


def format_retweets(rows):
    """Return a CSV dump of `rows` of (account, time, root, root_time, via), all retweets of `top`.

    Times are in seconds after START_TIME.
    """
    return "source,target,time,kind,root,root_time,via\n" + "".join(
        f"{account},top,{START_TIME + time},retweet,{root},{START_TIME + root_time},{via}\n"
        for account, time, root, root_time, via in rows
    )


def run_cascade_stages(run_study, files, **settings):
    """Run the analysis on the dumps `files` with `settings`, and return the result paths."""
    return CascadePaths(run_study(files, "cascades", **settings).root)


def load_cascade_set(run_study, files):
    """Return the CascadeSet of the dumps `files`, under the default settings."""
    results = run_study(files, "cascades")
    inputs = StagePaths(IndexPaths(results.root).select())
    days = [CascadePaths(results.root, day) for day in results.days]
    for name in ("reshares", "roots", "originals", "span"):
        setattr(inputs, name, [getattr(day, name) for day in days])
    inputs.profiles = [DayPaths(results.root, day).profiles for day in results.days]
    return read_cascade_set(inputs, CascadeSettings(), GraphSettings(), 0)


def test_observed_parents_across_midnight_with_duplicates_cycles_and_unknown_accounts(run_study):
    reshares = [
        ("a", 86_000, "top"),
        ("c", 86_500, "b"),
        ("b", 86_500, "a"),
        ("a", 86_600, "c"),
        ("top", 86_700, "a"),
        ("d", 86_800, "unknown"),
        ("e", 86_900, "f"),
        ("f", 87_000, "e"),
    ]
    dump = format_retweets((account, time, "p", 85_000, via) for account, time, via in reshares)
    files = run_cascade_stages(run_study, dump)
    tree = nx.Graph(pl.read_parquet(files.trees).select("account", "parent").rows())
    for edge in [("a", "b"), ("b", "c"), ("e", "f"), ("top", "d")]:
        assert tree.has_edge(*edge)
    (row,) = read_rows(files.cascades)
    expected = {"size": 7, "depth": 3, "breadth": 3, "seconds": 2000, "tree": "observed"}
    assert {column: row[column] for column in expected} == expected
    mean_distance = nx.average_shortest_path_length(tree)
    assert row["wiener"] == row["wiener_high"] == pytest.approx(mean_distance)


def test_parent_is_followed_account_that_shared_last(run_study):
    follows = "source,target\nb,a\nc,a\nc,b\nc,d\nd,nobody\na,top\n"
    dump = format_retweets(
        (account, 10 * rank, "p", 0, "") for rank, account in enumerate("abcd", 1)
    )
    files = run_cascade_stages(run_study, {"dump.csv": dump, "follows.csv": follows})
    assert pl.read_parquet(files.trees)["parent"].to_list() == ["top", "a", "b", "top"]
    assert pl.read_csv(files.cascades).select("tree", "basis").rows() == [("inferred", "follows")]


def test_root_has_its_profile_and_handle_from_another_day(run_study):
    def build_post(post_id, day, user, **fields):
        created_at = f"Wed Jan {day:02} 10:00:00 +0000 2020"
        return {"id_str": post_id, "created_at": created_at, "user": user, "text": "a", **fields}

    author, resharer = {"id_str": "50"}, {"id_str": "60", "screen_name": "Bob"}
    dump = encode_json_lines(
        build_post("100000001", 1, resharer, retweeted_status=build_post("100000000", 1, author)),
        build_post("100000002", 2, author | {"screen_name": "Ann", "followers_count": 16_000}),
        build_post("100000003", 3, author | {"screen_name": "Ann", "followers_count": 10}),
    )
    files = run_cascade_stages(run_study, dump)
    (row,) = read_rows(files.cascades)
    assert (row["root_kind"], row["handle"]) == ("prominent", "Ann")
    assert pl.read_parquet(files.trees).select("handle", "parent_handle").rows() == [("Bob", "Ann")]


def test_features_ignore_data_after_kth_reshare(run_study):
    def build_retweet(rank, stored_count):
        """Return reshare number `rank`. After the tenth, `stored_count` also changes profiles."""
        extra_followers = stored_count if rank > 10 else 0

        def build_post(post_id, account, time):
            return {
                "id_str": str(post_id),
                "created_at": f"Wed Jan 01 00:{time // 60:02}:{time % 60:02} +0000 2020",
                "user": {
                    "id_str": str(account),
                    "screen_name": f"u{account}",
                    "followers_count": account % 97 + extra_followers,
                },
                "text": "Is it #so?",
                "retweet_count": stored_count,
            }

        retweet = build_post(10**9 + rank, 100 + rank, rank**2)
        return retweet | {"retweeted_status": build_post(10**8, 50, 0)}

    def compute_features_at_ten(reshare_count, stored_count):
        dump = encode_json_lines(
            *(build_retweet(rank, stored_count) for rank in range(1, reshare_count + 1))
        )
        cascade_set = load_cascade_set(run_study, dump)
        parents = cascade_set.infer_parents()
        return compute_features(cascade_set, parents, np.array([0]), np.array([10]))

    expected = compute_features_at_ten(10, 10)
    assert compute_features_at_ten(50, 123_456).equals(expected)
    assert expected["content: questions"][0] == pytest.approx(np.log1p(1))


def test_build_cases_censors_unfinished_and_truncated_cascades(run_study):
    # By root: its time, and the times of its reshares.
    cascades = {
        "small": (0, [1, 2, 3]),
        "big": (0, [4, 5, 6, 7, 499_000]),
        "old": (-9999, [1, 2]),
        "open": (0, [8, 9, 499_000]),
        "late": (499_000, [499_001, 499_002, 499_003, 500_000]),
    }
    dump = format_retweets(
        (f"{root}{index}", time, root, root_time, "")
        for root, (root_time, times) in cascades.items()
        for index, time in enumerate(times)
    )
    cascade_set = load_cascade_set(run_study, dump)
    cases = build_cases(cascade_set, cascade_set.infer_parents(), np.arange(5.0), 2)
    assert cases["growth_2"].outcomes.tolist() == [0, 1]
    assert (cases["wiener_2"].prediction_times - START_TIME).tolist() == [2]


def test_growth_models_and_forecast_beat_baselines(run_study):
    rng = np.random.default_rng(0)
    rows = []
    for root in range(400):
        mean_reshare_count = rng.lognormal(2.5, 0.7)
        root_time = root * 2000
        times = root_time + 1 + rng.exponential(30_000, rng.poisson(mean_reshare_count)).astype(int)
        rows += [(rng.integers(5000), time, root, root_time, "") for time in times[times < 800_000]]
    settings = {"sizes": [6], "train_until": "2020-01-07"}
    files = run_cascade_stages(run_study, format_retweets(rows), cascades=settings)
    scores = {row[:3]: row[3] for row in pl.read_csv(files.scores).rows()}
    for task in ("growth_6", "growth_6_later", "growth_6_after_training"):
        assert scores[task, "dayweave", "auc"] > 0.75
    assert scores["growth_6", "paper_time", "auc"] > 0.75
    baseline_error = scores["forecast", "no_growth", "log_error"]
    assert scores["forecast", "dayweave", "log_error"] < baseline_error
    forecast = pl.read_csv(files.forecast).join(pl.read_csv(files.cascades), on="root")
    assert len(forecast) > 20
    assert (forecast["growing"] & (forecast["low"] <= forecast["next_day"])).all()


def test_without_post_ids_cascades_are_skipped_and_adoption_is_written(run_study):
    dump = (
        "author,time,text\n"
        "a,2020-01-01T01:00,#Go\n"
        "b,2020-01-01T03:10,RT @a: #go\n"
        "a,2020-01-02T00:00,#go\n"
    )
    results = run_cascade_stages(run_study, dump)
    assert "post ids" in json.loads(results.status.read_text())["skipped"]
    actual = pl.read_csv(results.adoption).select("time", "adopters").rows()
    assert actual == [("2020-01-01T01:00", 1), ("2020-01-01T03:00", 2)]


def test_root_time_comes_from_original_or_snowflake_id_or_is_null(run_study):
    def encode_snowflake(time):
        return (1000 * (START_TIME + time) - 1_288_834_974_657) << 22

    original = f"post0001,ann,{START_TIME + 600},,,Is it so?"
    retweets = [
        *(
            f"post001{index},u{index},{START_TIME + 36_000 + index},retweet,post0001,ann"
            for index in range(3)
        ),
        f"post0020,bob,{START_TIME + 900},retweet,post0404,ann",
        f"post0021,bob,{START_TIME + 200_000},retweet,post0405,ann",
        f"{encode_snowflake(5000)},bob,{START_TIME + 5000},retweet,{encode_snowflake(-90_000)},ann",
        # This retweet's id does not encode its time, so its root's id must not be decoded.
        f"{encode_snowflake(0)},bob,{START_TIME + 6000},retweet,{encode_snowflake(-80_000)},ann",
    ]
    dumps = {
        "a.csv": "\n".join(["post,source,time,kind,root,target", *retweets]),
        "b.csv": f"post,author,time,a,b,text\n{original}",
    }
    rows = read_rows(run_cascade_stages(run_study, dumps).cascades)
    assert {str(row["root"]): (row["seconds"], row["whole"]) for row in rows} == {
        "post0001": (35_402, "true"),
        "post0404": (None, "false"),
        "post0405": (None, "true"),
        str(encode_snowflake(-90_000)): (95_000, "false"),
        str(encode_snowflake(-80_000)): (None, "false"),
    }


def test_outlier_timestamps_do_not_extend_time_range(run_study):
    rows = [(f"u{index}", 9000 + index, "p", -50_000, "") for index in range(200)]
    rows += [("late", 10**8, "q", 10**8, ""), ("early", -(10**8), "r", -(10**8), "")]
    files = run_cascade_stages(run_study, format_retweets(rows))
    largest = read_rows(files.cascades)[0]
    assert (largest["growing"], largest["whole"]) == ("true", "false")
