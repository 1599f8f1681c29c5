"""Entities and inferred cascade trees, on real data."""

import polars as pl
import pytest

from benchmarks.cascade_trees import compare_trees
from dayweave.analyses.cascades.paths import CascadePaths
from dayweave.analyses.entities.paths import EntityPaths
from tests.support.studies import run_targets


def test_inferred_trees_resemble_observed_ones(real_data):
    observed, inferred, coverage = compare_trees(real_data / "cascades" / "twitter15.csv.gz")
    for measure in ("direct", "parents_per_cascade", "median_wiener"):
        assert inferred[measure] == pytest.approx(observed[measure], rel=0.1), measure
    assert coverage > 0.75


def test_conference_has_known_roots_and_consistent_entities(real_data, tmp_path):
    results = run_targets(real_data / "egu23", tmp_path, "cascades", "entities")
    files = CascadePaths(tmp_path)
    cascades = pl.read_csv(files.cascades, infer_schema=False)
    assert len(cascades.filter(root_kind="unknown")) < 0.02 * len(cascades)
    largest = cascades.row(0, named=True)
    reshares = pl.read_parquet(files.trees).filter(root=largest["root"])
    assert 0.3 < (reshares["parent"] == largest["account"]).mean() < 0.8

    hashtags = pl.read_csv(EntityPaths(tmp_path).hashtags, schema_overrides={"hashtag": pl.String})
    posts = results.read_day_tables("posts")
    assert hashtags["posts"].sum() == posts["hashtags"].list.len().sum()
    domains = pl.read_csv(EntityPaths(tmp_path).domains)["domain"]
    assert not domains.str.contains(r"^www\.|^twitter\.com$|[A-Z#:]").any()
