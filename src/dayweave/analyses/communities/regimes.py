"""Find lasting changes between two states in daily evidence."""

import numpy as np
from scipy.special import xlogy

from dayweave.core.types import BoolArray, FloatArray

# Evidence is a log-likelihood ratio. A day's is clipped, because its interactions are not
# independent: so no burst makes a change, and a change needs more than five days of full evidence.
MAX_DAILY_EVIDENCE = 2.0
SWITCH_PENALTY = 11.0
# The interactions between two groups, as a fraction of those that random mixing would give.
JOINED_MIXING, MIN_JOINED_MIXING = 0.8, 0.6
SEPARATE_MIXING, MAX_SEPARATE_MIXING = 0.15, 0.3
MIN_SMALLER_FRACTION = 0.05  # of two groups' interactions; a day with less is no evidence


def decode_states(evidence: FloatArray) -> tuple[BoolArray, float]:
    """Return the Viterbi path for the daily `evidence` of True, and its gain over no change."""
    evidence = np.clip(evidence, -MAX_DAILY_EVIDENCE, MAX_DAILY_EVIDENCE)
    # The best score of a path that ends in True, less that of one that ends in False.
    differences = []
    difference = 0.0
    for value in evidence.tolist():
        difference = max(-SWITCH_PENALTY, min(SWITCH_PENALTY, difference)) + value
        differences.append(difference)
    states = np.empty(len(evidence), bool)
    state = difference > 0
    for index in reversed(range(len(evidence))):
        if abs(differences[index]) > SWITCH_PENALTY:
            state = differences[index] > 0
        states[index] = state
    score = evidence[states].sum() - SWITCH_PENALTY * np.count_nonzero(np.diff(states))
    return states, float(score - max(0.0, float(evidence.sum())))


def find_joined_days(
    first_counts: FloatArray, between_counts: FloatArray, second_counts: FloatArray
) -> tuple[BoolArray, float]:
    """Return the days on which two groups mix as one, and the evidence that this changes.

    The arguments count each day's pairs within the first group, between the two, and within the
    second. The evidence is 0 unless the groups are clearly joined at one time and separate at
    another.
    """
    totals = first_counts + between_counts + second_counts
    fractions = (first_counts + between_counts / 2) / np.maximum(totals, 1)
    is_informative = np.minimum(fractions, 1 - fractions) >= MIN_SMALLER_FRACTION
    observed = between_counts * is_informative
    expected = 2 * fractions * (1 - fractions) * totals * is_informative
    evidence = compute_poisson_evidence(observed, expected, JOINED_MIXING, SEPARATE_MIXING)
    is_joined, gain = decode_states(evidence)
    is_clear = (
        observed[is_joined].sum() > MIN_JOINED_MIXING * expected[is_joined].sum()
        and observed[~is_joined].sum() < MAX_SEPARATE_MIXING * expected[~is_joined].sum()
    )
    return is_joined, gain if is_clear else 0.0


def compute_poisson_evidence(
    counts: FloatArray, exposures: FloatArray, rate: float, other_rate: float
) -> FloatArray:
    """Return the log-likelihood ratio of `rate` against `other_rate` for each of `counts`."""
    return xlogy(counts, rate / other_rate) - (rate - other_rate) * exposures
