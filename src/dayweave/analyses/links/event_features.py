"""The features of a pair at a moment, from the events strictly before it."""

import numpy as np

from dayweave.analyses.links.history import (
    Events,
    KeyedHistory,
    compute_moments,
    find_first_occurrences,
)
from dayweave.analyses.links.recent_walks import RecentWalks
from dayweave.core.types import BoolArray, FloatArray, IntArray

# Walks over all events prefer the latest few. Walks over first contacts are nearly uniform.
EVENT_RANK_OFFSET = 4
FIRST_CONTACT_RANK_OFFSET = 20
MIN_WALK_PROBABILITY = 1e-5  # added before taking logarithms


def encode_pairs(sources: IntArray, targets: IntArray) -> IntArray:
    """Return one integer per ordered pair of `sources` and `targets`, which are below 2**31."""
    return sources.astype(np.int64) << 32 | targets


def find_first_contacts(events: Events) -> IntArray:
    """Return the sorted indices of the first of `events` between two nodes, in any direction."""
    smaller_nodes = np.minimum(events.sources, events.targets)
    larger_nodes = np.maximum(events.sources, events.targets)
    return find_first_occurrences(encode_pairs(smaller_nodes, larger_nodes))


def is_repeated_query(features: FloatArray) -> BoolArray:
    """Return whether each row of EventFeatureExtractor's `features` has an earlier event."""
    return features[:, 0] > 0


class NodeActivity:
    """Each node's outgoing and incoming `events`, and those of them that are first contacts.

    `events` is sorted by time and not empty, and `scales` is from `choose_time_scales`.
    """

    def __init__(self, events: Events, scales: FloatArray) -> None:
        moments = compute_moments(events.times, events.times)
        self.first_contacts = find_first_contacts(events)
        self.histories = [
            KeyedHistory(nodes[rows], moments[rows], scales)
            for rows in (slice(None), self.first_contacts)
            for nodes in (events.sources, events.targets)
        ]

    def summarize(self, nodes: IntArray, moments: FloatArray) -> FloatArray:
        """Return a feature row for each of `nodes`, from the events strictly before its moment."""
        return np.hstack([history.summarize(nodes, moments) for history in self.histories])


class EventFeatureExtractor:
    """Computes features of queries from `events`, which is sorted by time and not empty.

    Nodes are below `node_count`, and `scales` is from `choose_time_scales`.
    """

    def __init__(self, node_count: int, events: Events, scales: FloatArray) -> None:
        self.event_times = events.times
        pair_keys = encode_pairs(events.sources, events.targets)
        self.pairs = KeyedHistory(pair_keys, compute_moments(events.times, events.times), scales)
        self.activity = NodeActivity(events, scales)
        first_contacts = events.select(self.activity.first_contacts)
        self.walks = [
            RecentWalks(node_count, events, EVENT_RANK_OFFSET),
            RecentWalks(node_count, first_contacts, FIRST_CONTACT_RANK_OFFSET),
        ]

    def compute_features(self, queries: Events) -> FloatArray:
        """Return a row for each of `queries`: its pair in both directions, its nodes, and walks."""
        sources, targets, times = queries
        moments = compute_moments(self.event_times, times)
        blocks = [
            self.pairs.summarize(encode_pairs(sources, targets), moments),  # for is_repeated_query
            self.pairs.summarize(encode_pairs(targets, sources), moments),
            self.activity.summarize(sources, moments),
            self.activity.summarize(targets, moments),
        ]
        for walks in self.walks:
            probabilities = walks.compute_meeting_probabilities(queries)
            blocks.append(np.log(probabilities + MIN_WALK_PROBABILITY))
        return np.hstack(blocks, dtype=np.float32)
