"""Sample the parents of reshares that neither the dumps nor the follow graph give.

The arrays have the layout of `trees`. The constants marked "fitted" come from half of the trees
that Ma, Gao and Wong (2017) published, which have parents and times but no follower counts.
"""

import numpy as np

from dayweave.analyses.cascades.trees import UNKNOWN_PARENT
from dayweave.core.types import FloatArray, IntArray
from dayweave.kernels.jit import kernel
from dayweave.kernels.random import STATE_INCREMENT, draw_bits, draw_uniform

# Fitted: after k sharers, a reshare is indirect with probability INDIRECT_SLOPE * ln(k).
INDIRECT_SLOPE = 0.044
# Fitted: a resharer's weight falls as (delay in seconds + DELAY_OFFSET) ** -DECAY_EXPONENT.
DELAY_OFFSET = 220.0
DECAY_EXPONENT = 0.75
# Fitted: the scale of the log-logistic distribution of an unknown follower count.
FOLLOWER_DISPERSION = 1.0
MEDIAN_FOLLOWERS = 300.0  # assumed; it matters only beside known counts
# Fitted: the factors on the odds of an indirect reshare that span 80% of the cascades.
EXTREME_ODDS_FACTORS = (0.17, 3.9)


@kernel
def sample_parents(
    indptr: IntArray,
    times: FloatArray,
    followers: FloatArray,
    known_parents: IntArray,
    odds_factor: float,
    seed: np.uint64,
) -> IntArray:
    """Return `known_parents` with each UNKNOWN_PARENT sampled from the earlier nodes.

    A reshare is indirect if its parent is not the root. The odds of that follow INDIRECT_SLOPE. If
    the root's `followers` are not NaN, they are the geometric mean of those odds and of the earlier
    resharers' followers over the root's. They are multiplied by `odds_factor`.
    """
    parents = known_parents.copy()
    cumulative_followers = np.zeros(len(known_parents))  # of the cascade's resharers
    cumulative_bounds = np.empty(64)
    for cascade in range(len(indptr) - 1):
        root = indptr[cascade]
        # One random stream per cascade, so other cascades and later reshares do not affect it.
        stream = draw_bits(seed + np.uint64(np.int64(times[root + 1] * 7 + times[root])))
        for node in range(root + 1, indptr[cascade + 1]):
            stream += STATE_INCREMENT
            state = draw_bits(stream)
            follower_count = followers[node]
            if np.isnan(follower_count):
                quantile = draw_uniform(state)
                follower_count = (
                    MEDIAN_FOLLOWERS * (quantile / (1 - quantile)) ** FOLLOWER_DISPERSION
                )
            cumulative_followers[node] = cumulative_followers[node - 1] + follower_count + 1
            if parents[node] != UNKNOWN_PARENT:
                continue
            probability = INDIRECT_SLOPE * np.log(node - root)
            odds = probability / (1 - probability)
            if not np.isnan(followers[root]):
                odds = np.sqrt(odds * cumulative_followers[node - 1] / (followers[root] + 1))
            odds *= odds_factor
            state += STATE_INCREMENT
            parents[node] = root
            if draw_uniform(state) < odds / (1 + odds):
                parents[node] = _sample_resharer(
                    root, node, times, cumulative_followers, cumulative_bounds, state
                )
    return parents


@kernel
def _sample_resharer(
    root: int,
    node: int,
    times: FloatArray,
    cumulative_followers: FloatArray,
    cumulative_bounds: FloatArray,
    state: np.uint64,
) -> int:
    """Return a node between `root` and `node`, weighted by its followers and its decayed delay.

    The sample is exact and takes logarithmic time, by rejection: earlier nodes form blocks of 1, 2,
    4, ... nodes, and the decay of a block's latest node bounds the others. `cumulative_bounds` is a
    buffer for the blocks.
    """
    block_count = 0
    total_bound = 0.0
    while node - (1 << block_count) > root:
        last = node - (1 << block_count)
        before_first = max(root, last - (1 << block_count))
        decay = (times[node] - times[last] + DELAY_OFFSET) ** -DECAY_EXPONENT
        total_bound += (cumulative_followers[last] - cumulative_followers[before_first]) * decay
        cumulative_bounds[block_count] = total_bound
        block_count += 1
    while True:
        state += STATE_INCREMENT
        threshold = draw_uniform(state) * total_bound
        block = 0
        while block < block_count - 1 and cumulative_bounds[block] <= threshold:
            block += 1
        last = node - (1 << block)
        low = max(root, last - (1 << block)) + 1
        high = last
        state += STATE_INCREMENT
        block_followers = cumulative_followers[last] - cumulative_followers[low - 1]
        threshold = cumulative_followers[low - 1] + draw_uniform(state) * block_followers
        while low < high:
            middle = (low + high) // 2
            if cumulative_followers[middle] > threshold:
                high = middle
            else:
                low = middle + 1
        delay = times[node] - times[low] + DELAY_OFFSET
        min_delay = times[node] - times[last] + DELAY_OFFSET
        state += STATE_INCREMENT
        if draw_uniform(state) < (delay / min_delay) ** -DECAY_EXPONENT:
            return low
