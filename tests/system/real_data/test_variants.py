"""Variants of real studies."""

import polars as pl

from tests.support.studies import run_targets


def test_higgs_by_the_hour_rises_on_the_morning_of_4_july(real_data, tmp_path):
    run_targets(real_data / "higgs", tmp_path, "variants", variants={"hourly": {"window": "1h"}})
    hours = pl.read_csv(tmp_path / "variants/hourly/metrics.csv")
    assert len(hours) == 168
    assert hours["posts"].sum() == pl.read_csv(tmp_path / "metrics.csv")["posts"].sum()
    morning = hours.filter(day="2012-07-04")["nodes"].head(12)
    assert morning.min() < 1500
    assert morning.max() > 20_000


def test_egu23_by_language_hashtag_and_kind(real_data, tmp_path):
    variants = {
        "english": {"filter": {"languages": ["en"]}},
        "climate": {"filter": {"hashtags": ["#Climate"]}},
        "retweets": {"graph": {"kinds": ["retweet"]}},
    }
    posts = run_targets(real_data / "egu23", tmp_path, "variants", variants=variants)
    posts = posts.read_day_tables("posts")
    tables = {name: pl.read_csv(tmp_path / "variants" / name / "metrics.csv") for name in variants}
    assert tables["english"]["posts"].sum() == len(posts.filter(language="en"))
    assert tables["climate"]["posts"].sum() == posts["hashtags"].list.contains("climate").sum()
    reciprocity = pl.read_csv(tmp_path / "metrics.csv")["reciprocity"]
    assert (tables["retweets"]["reciprocity"] < reciprocity / 2).all()
