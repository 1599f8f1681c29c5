import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import dayweave
from dayweave.analyses.links.event_tables import convert_event_tables
from dayweave.analyses.links.future import fit_future_link_model, score_queries

ACCOUNT_COUNT = 60
GROUP_COUNT = 12
TRAIN_UNTIL = 59
TEST_TIME = 70


@pytest.fixture(scope="module")
def events():
    """Four simultaneous events at each of 100 times, between accounts of one group."""
    rng = np.random.default_rng(0)
    sources = rng.integers(ACCOUNT_COUNT, size=400)
    targets = (sources + GROUP_COUNT * rng.integers(1, 3, size=400)) % ACCOUNT_COUNT
    return pd.DataFrame({"source": sources, "target": targets, "time": np.arange(400) // 4})


@pytest.fixture(scope="module")
def score_with_history(events):
    """A function that scores queries from any history, with one model fitted on `events`."""
    node_count, training_events, _ = convert_event_tables(
        events[events.time <= TRAIN_UNTIL], events
    )
    model = fit_future_link_model(node_count, training_events, seed=0)
    return lambda history, queries: score_queries(model, *convert_event_tables(history, queries))


def test_later_events_score_above_pairs_across_groups(events, score_with_history):
    positives = events[events.time > TRAIN_UNTIL]
    negatives = positives.assign(target=(positives.target + 1) % ACCOUNT_COUNT)
    scores = score_with_history(events, pd.concat([positives, negatives]))
    assert roc_auc_score(np.arange(len(scores)) < len(positives), scores) > 0.95


def test_removing_simultaneous_and_later_events_changes_no_score(events, score_with_history):
    queries = events[events.time.between(TRAIN_UNTIL + 1, TEST_TIME)]
    expected = score_with_history(events[events.time < TEST_TIME], queries)
    # New accounts shift the node indices, and the late time would stretch a global time scale.
    new_events = pd.DataFrame({"source": ["!", "3a"], "target": [0, 1], "time": [TEST_TIME, 1e6]})
    shuffled_events = pd.concat([events, new_events]).sample(frac=1, random_state=0)
    actual = dayweave.score_future_links(shuffled_events, queries, TRAIN_UNTIL)
    np.testing.assert_array_equal(actual, expected)


def test_event_after_train_until_raises_only_strictly_later_scores(events, score_with_history):
    queries = pd.DataFrame({"source": 0, "target": 1, "time": [TEST_TIME, TEST_TIME + 1]})
    without_event = score_with_history(events, queries)
    with_event = score_with_history(pd.concat([events, queries.head(1)]), queries)
    assert with_event[0] == without_event[0]
    assert with_event[1] > without_event[1] + 1


def test_score_is_independent_of_other_queries(events, score_with_history):
    scores = score_with_history(events, events)
    np.testing.assert_allclose(score_with_history(events, events[::-7]), scores[::-7], atol=1e-9)
    assert score_with_history(events, events.head(0)).shape == (0,)


def test_unknown_accounts_and_times_outside_the_events_get_scores(events, score_with_history):
    rows = [("x", 0, 80), ("y", 0, 80), (0, "x", 80), ("x", "y", 80), (0, 12, -5), (0, 12, 1e9)]
    scores = score_with_history(events, pd.DataFrame(rows, columns=events.columns))
    assert np.isfinite(scores).all()
    assert scores[0] == pytest.approx(scores[1])


def test_bipartite_events_without_repeated_pairs_favour_the_recent_target():
    times = np.arange(80)
    events = pd.DataFrame({"source": 100 + times, "target": times // 10, "time": times // 2})
    queries = pd.DataFrame({"source": 500, "target": [7, 2], "time": 38})
    recent_score, old_score = dayweave.score_future_links(events, queries, train_until=33)
    assert recent_score > old_score + 1
