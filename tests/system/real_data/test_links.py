"""`score_future_links` on real messages, by DyGLib's protocol."""

import pandas as pd

import dayweave
from benchmarks.links_future import (
    build_queries,
    compute_average_precisions,
    remove_held_out_events,
)


def test_average_precision_on_the_validation_part_of_college_messages(real_data):
    events = pd.read_csv(real_data / "college-messages/messages.csv.gz")
    queries, train_until = build_queries(events, "validation")
    history = remove_held_out_events(events, train_until)
    scores = dayweave.score_future_links(history, queries, train_until)
    precisions = compute_average_precisions(queries, scores)
    assert precisions["random"] > 96.4
    assert precisions["historical"] > 90.5
