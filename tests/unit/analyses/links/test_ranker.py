import numpy as np
import polars as pl
import pytest

from dayweave.analyses.links.features import SOURCE_FEATURE_COLUMNS, PairFeatureExtractor
from dayweave.analyses.links.ranker import select_possible_sources


@pytest.mark.parametrize(("later_sources", "expected"), [([1], [0, 1]), ([1, 2, 3], range(41))])
def test_targets_are_omitted_as_sources_only_if_few_of_them_become_one(later_sources, expected):
    rows = [(0, target, 0) for target in range(1, 41)] + [(node, 0, 1) for node in later_sources]
    pairs = pl.DataFrame(rows, ["source", "target", "last"], orient="row")
    assert select_possible_sources(41, pairs).tolist() == list(expected)


def test_source_feature_columns_are_the_columns_that_are_constant_for_a_source():
    columns = np.random.default_rng(0).integers(1, 30, size=(200, 4))
    pairs = pl.DataFrame(columns, ["source", "target", "count", "last"])
    extractor = PairFeatureExtractor(30, pairs, row_limit=48)
    sources = np.array([1])
    features = extractor.compute_features(sources, extractor.select_candidates(sources))
    actual = np.flatnonzero(np.ptp(features, axis=0) == 0)
    np.testing.assert_array_equal(actual, np.arange(features.shape[1])[SOURCE_FEATURE_COLUMNS])
