import numpy as np

from dayweave.analyses.links.history import Events
from dayweave.analyses.links.recent_walks import MAX_CONTACTS, RecentWalks

NODE_COUNT = 9  # the last node has no event
RANK_OFFSET = 4


def build_transition_matrix(events, time):
    """Return the dense step probabilities along each node's latest `events` before `time`."""
    neighbours = [[] for _ in range(NODE_COUNT)]
    for source, target, _ in zip(*events.select(events.times < time), strict=True):
        neighbours[source].append(target)
        neighbours[target].append(source)
    matrix = np.zeros((NODE_COUNT, NODE_COUNT))
    for node in range(NODE_COUNT):
        for rank, neighbour in enumerate(neighbours[node][::-1][:MAX_CONTACTS]):
            matrix[node, neighbour] += 1 / (rank + RANK_OFFSET)
    return matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-30)


def compute_walk_distributions(transitions, origin, other_node):
    """Return the endpoint probabilities after 0, 1 and 2 steps from `origin`."""
    nodes = np.arange(NODE_COUNT)
    one_step = transitions[origin] * (nodes != origin)
    two_steps = (one_step * (nodes != other_node)) @ transitions * (nodes != origin)
    return np.array([nodes == origin, one_step, two_steps])


def test_meeting_probabilities_match_dense_matrix_products():
    rng = np.random.default_rng(0)
    times = np.sort(rng.integers(50, size=250)).astype(float)
    events = Events(*rng.integers(NODE_COUNT - 1, size=(2, 250)), times)
    queries = Events(*rng.integers(NODE_COUNT, size=(2, 100)), rng.integers(55, size=100) * 1.0)
    actual = RecentWalks(NODE_COUNT, events, RANK_OFFSET).compute_meeting_probabilities(queries)
    for row, source, target, time in zip(actual, *queries, strict=True):
        transitions = build_transition_matrix(events, time)
        from_source = compute_walk_distributions(transitions, source, target)
        from_target = compute_walk_distributions(transitions, target, source)
        np.testing.assert_allclose(row, (from_source @ from_target.T).ravel(), atol=1e-12)
