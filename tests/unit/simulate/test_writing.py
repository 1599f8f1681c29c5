import json

import polars as pl
import pytest

from dayweave import UserError
from dayweave.simulate.scenario import Scenario
from dayweave.simulate.writing import write_study


def test_write_study_day_depends_on_seed_but_not_on_day_count(tmp_path):
    def simulate_second_day(name, scenario):
        write_study(tmp_path / name, scenario)
        return (tmp_path / name / "2021-03-02.jsonl").read_bytes()

    expected = simulate_second_day("baseline", Scenario(2, 50))
    assert simulate_second_day("more_days", Scenario(3, 50)) == expected
    assert simulate_second_day("other_seed", Scenario(2, 50, seed=1)) != expected


def test_write_study_replaces_simulation_and_preserves_mtime_of_unchanged_dump(tmp_path):
    write_study(tmp_path, Scenario(3, 50))
    expected_mtime = (tmp_path / "2021-03-01.jsonl").stat().st_mtime_ns
    write_study(tmp_path, Scenario(1, 50))
    actual_names = sorted(path.name for path in tmp_path.iterdir())
    assert actual_names == ["2021-03-01.jsonl", "accounts.csv", "truth.json"]
    assert (tmp_path / "2021-03-01.jsonl").stat().st_mtime_ns == expected_mtime


def test_write_study_rejects_directory_with_real_dump(tmp_path):
    write_study(tmp_path, Scenario(1, 50))
    (tmp_path / "2021-03-02.jsonl").write_text("real")
    with pytest.raises(UserError, match=r"2021-03-02\.jsonl, which is not simulated"):
        write_study(tmp_path, Scenario(3, 50))
    assert (tmp_path / "2021-03-02.jsonl").read_text() == "real"


def test_write_study_dumps_contain_anomalies_of_truth_file(tmp_path):
    def read_posts(day):
        lines = (tmp_path / f"{day}.jsonl").read_text().splitlines()
        return [post for line in lines for post in json.loads(line)["data"]]

    write_study(tmp_path, Scenario(2, 500, outage_day=0, event_day=1))
    truth = json.loads((tmp_path / "truth.json").read_text())

    hours = {int(post["created_at"][11:13]) for post in read_posts(truth["outage"]["day"])}
    assert sorted(set(range(24)) - hours) == truth["outage"]["hours"] == list(range(9, 19))

    retweets = [post for post in read_posts(truth["event"]["day"]) if post["text"][:3] == "RT "]
    retweeted_ids = [post["entities"]["mentions"][0]["id"] for post in retweets]
    event_fraction = retweeted_ids.count(truth["event"]["account"]) / len(retweets)
    assert event_fraction == pytest.approx(0.45, abs=0.1)


def test_write_study_split_separates_halves_of_one_community_from_split_day(tmp_path):
    def describe_retweets(day):
        """Return the fraction of the new half's retweets of the other half, and its top hashtag."""
        lines = (tmp_path / "split" / f"{day}.jsonl").read_text().splitlines()
        posts = [post for line in lines for post in json.loads(line)["data"]]
        posts = [post for post in posts if int(post["author_id"]) in halves[8]]
        targets = [
            int(post["entities"]["mentions"][0]["id"])
            for post in posts
            if post["text"].startswith("RT ")
        ]
        hashtags = [tag["tag"] for post in posts for tag in post["entities"].get("hashtags", [])]
        fraction = sum(target in halves[0] for target in targets) / len(targets)
        return fraction, max(hashtags, key=hashtags.count)

    write_study(tmp_path / "split", Scenario(3, 1500, split_day=1))
    write_study(tmp_path / "baseline", Scenario(1, 1500))
    truth = json.loads((tmp_path / "split" / "truth.json").read_text())
    assert truth["split"] == {"day": "2021-03-02", "community": 0, "new_community": 8}
    accounts = pl.read_csv(tmp_path / "split" / "accounts.csv")
    halves = {
        label: set(accounts.filter(label=0, label_after_split=label)["account"]) for label in (0, 8)
    }
    assert len(halves[0]) == pytest.approx(len(halves[8]), abs=4)
    assert (accounts["label"] != accounts["label_after_split"]).sum() == len(halves[8])

    first_dumps = [tmp_path / name / "2021-03-01.jsonl" for name in ("split", "baseline")]
    assert first_dumps[0].read_bytes() == first_dumps[1].read_bytes()
    assert describe_retweets("2021-03-01") == (pytest.approx(0.45, abs=0.25), "Election")
    assert describe_retweets("2021-03-03") == (pytest.approx(0.02, abs=0.04), "RailTrip")


@pytest.mark.parametrize("split_day", [-1, 0, 3])
def test_scenario_rejects_split_outside_simulated_days(split_day):
    with pytest.raises(UserError, match="after 2021-03-01 and no later than 2021-03-03"):
        Scenario(3, split_day=split_day)
