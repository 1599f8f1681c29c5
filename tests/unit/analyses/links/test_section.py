import polars as pl
import pytest

from dayweave.analyses.links.section import format_summary
from dayweave.evaluation.scores import Score, build_score_table

PAIR_COUNTS = pl.DataFrame({"day": ["2020-01-07"], "new": 50, "repeated": 20, "unseen": 3})


@pytest.mark.parametrize(
    ("value", "low", "expected"),
    [
        (0.5, 0.4, "dayweave beat the best baseline, adamic adar: 0.500 against 0.200."),
        (0.3, 0.2, "but within the margin of error: 0.300 against 0.200."),
        (0.5, None, "but within the margin of error"),
        (0.1, 0.05, "did not beat the best baseline, adamic adar: 0.100 against 0.200."),
    ],
)
def test_summary_opens_with_the_result_and_compares_it_with_the_best_baseline(value, low, expected):
    scores = [
        Score("new", "dayweave", "mrr", value, low, 0.6, 50),
        Score("new", "dayweave", "recall_at_10", 0.4, 0.3, 0.5, 50),
        Score("new", "adamic_adar", "mrr", 0.2, 0.15, 0.25, 50),
        Score("new", "popularity", "mrr", 0.05, 0.0, 0.1, 50),
    ]
    summary = format_summary(False, build_score_table(scores), PAIR_COUNTS)
    assert summary.startswith("Of 50 new pairs tested, 40% were among")
    assert expected in summary


def test_static_summary_opens_with_the_hidden_edge_result():
    scores = [
        Score("hidden_edges", "dayweave", "auc", 0.9, 0.85, 0.95, 50),
        Score("hidden_edges", "no_link", "auc", 0.5, 0.5, 0.5, 50),
    ]
    summary = format_summary(True, build_score_table(scores), PAIR_COUNTS.clear())
    assert summary.startswith("By AUC on hidden edges, dayweave beat")
