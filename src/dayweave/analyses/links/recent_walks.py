"""Random walks of up to four steps between two nodes, along the latest events before a time."""

import numpy as np

from dayweave.analyses.links.history import Events, bisect_range
from dayweave.core.types import FloatArray, IntArray
from dayweave.kernels.jit import kernel

ContactArrays = tuple[IntArray, IntArray, FloatArray]  # indptr, indices, times
WalkArrays = tuple[IntArray, IntArray, FloatArray]  # endpoints, lengths, probabilities
MAX_CONTACTS = 32  # a step follows one of a node's latest events, so hubs cost nothing extra
MAX_WALKS = 1 + MAX_CONTACTS + MAX_CONTACTS**2
LENGTH_COUNT = 3  # walks of 0, 1 and 2 steps start from each end


class RecentWalks:
    """Undirected walks over the sorted `events`, whose nodes are below `node_count`.

    A step follows a node's k-th latest event, counted from 0, with probability proportional to
    1 / (k + `rank_offset`).
    """

    def __init__(self, node_count: int, events: Events, rank_offset: float) -> None:
        endpoints = np.column_stack([events.sources, events.targets])
        order = np.argsort(endpoints.ravel(), kind="stable")
        indptr = np.append(0, np.cumsum(np.bincount(endpoints.ravel(), minlength=node_count)))
        self.contacts = indptr, endpoints[:, ::-1].ravel()[order], events.times[order // 2]
        # Row n - 1 has the step probabilities of a node with n events.
        weights = np.tril(np.tile(1 / (np.arange(MAX_CONTACTS) + rank_offset), (MAX_CONTACTS, 1)))
        self.step_probabilities = weights / weights.sum(axis=1, keepdims=True)

    def compute_meeting_probabilities(self, queries: Events) -> FloatArray:
        """Return the probabilities that walks from both nodes of each query end at the same node.

        Column 3i + j is for i steps from the source and j steps from the target, along events
        strictly before the query's time. Two-step walks neither return to their origin nor pass
        through the query's other node, so they only measure indirect connection.
        """
        walks = np.empty(MAX_WALKS, np.int64), np.empty(MAX_WALKS, np.int64), np.empty(MAX_WALKS)
        source_walks = tuple(array.copy() for array in walks)
        visits = np.zeros((len(self.contacts[0]) - 1, LENGTH_COUNT))
        result = np.zeros((len(queries.times), LENGTH_COUNT**2))
        _add_meeting_probabilities(
            self.contacts, self.step_probabilities, *queries, source_walks, walks, visits, result
        )
        return result


@kernel
def _add_meeting_probabilities(
    contacts: ContactArrays,
    step_probabilities: FloatArray,
    sources: IntArray,
    targets: IntArray,
    times: FloatArray,
    source_walks: WalkArrays,
    target_walks: WalkArrays,
    visits: FloatArray,
    result: FloatArray,
) -> None:
    """Add each query's row to `result`. The walks and the all-zero `visits` are work buffers."""
    source_endpoints, source_lengths, source_probabilities = source_walks
    target_endpoints, target_lengths, target_probabilities = target_walks
    for query in range(len(sources)):
        source, target, time = sources[query], targets[query], times[query]
        source_count = _list_walks(contacts, step_probabilities, source, target, time, source_walks)
        target_count = _list_walks(contacts, step_probabilities, target, source, time, target_walks)
        for walk in range(source_count):
            visits[source_endpoints[walk], source_lengths[walk]] += source_probabilities[walk]
        for walk in range(target_count):
            for length in range(LENGTH_COUNT):
                probability = visits[target_endpoints[walk], length] * target_probabilities[walk]
                result[query, LENGTH_COUNT * length + target_lengths[walk]] += probability
        for walk in range(source_count):
            visits[source_endpoints[walk], source_lengths[walk]] = 0


@kernel
def _list_walks(
    contacts: ContactArrays,
    step_probabilities: FloatArray,
    origin: int,
    other_node: int,
    time: float,
    walks: WalkArrays,
) -> int:
    """Fill `walks` breadth-first from `origin`, with events before `time`. Return their number."""
    indptr, indices, times = contacts
    endpoints, lengths, probabilities = walks
    endpoints[0], lengths[0], probabilities[0] = origin, 0, 1.0
    walk_count = 1
    parent = 0
    while parent < walk_count and lengths[parent] < LENGTH_COUNT - 1:
        node = endpoints[parent]
        length = lengths[parent] + 1
        if length == 1 or node != other_node:
            stop = bisect_range(times, indptr[node], indptr[node + 1], time)
            contact_count = min(MAX_CONTACTS, stop - indptr[node])
            for rank in range(contact_count):
                step_probability = step_probabilities[contact_count - 1, rank]
                endpoints[walk_count] = indices[stop - 1 - rank]
                lengths[walk_count] = length
                probabilities[walk_count] = probabilities[parent] * step_probability
                walk_count += endpoints[walk_count] != origin
        parent += 1
    return walk_count
