"""Run and score every community detection method on each graph of ties."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from dayweave.analyses.communities.methods import METHODS, compute_modularity
from dayweave.analyses.communities.settings import CommunitySettings
from dayweave.core.types import IntArray
from dayweave.evaluation.scores import Score, make_score, score_nmi
from dayweave.graphs.adjacency import Adjacency, build_adjacency, extract_subgraph
from dayweave.graphs.handles import find_handles

MEMBER_COLUMNS = ("method", "period", "account", "community", "handle")
# Inuwa-Dutse et al. also use Girvan-Newman, but most graphs exceed its size limit.
MODEL_ALIASES = {"leiden": "dayweave", "label_propagation": "paper"}


class MethodComparison(NamedTuple):
    """The results of all methods. A task is the name of a graph, such as "full"."""

    members: pl.DataFrame  # MEMBER_COLUMNS
    scores: list[Score]
    account_counts: dict[str, int]  # by task
    skip_reasons: dict[str, str]  # by "<task> <method>"


def run_methods(
    edges_by_task: Mapping[str, IntArray],
    profiles: pl.DataFrame,
    period: str,
    settings: CommunitySettings,
    seed: int,
    study_labels: IntArray,
) -> MethodComparison:
    """Run the methods of `settings` with `seed` on each graph of `edges_by_task`.

    `profiles` has one row per node, and isolated nodes are excluded from each graph. `period` is
    copied into the table of members, whose communities are numbered like the nodes'
    `study_labels`.
    """
    member_tables = []
    scores = []
    account_counts = {}
    skip_reasons = {}
    first_number = int(study_labels.max(initial=0)) + 1
    for task, edges in edges_by_task.items():
        adjacency = build_adjacency(len(profiles), edges)
        has_ties = adjacency.degrees > 0
        graph = extract_subgraph(adjacency, has_ties)
        task_profiles = profiles.filter(has_ties)
        account_counts[task] = graph.node_count
        if not graph.node_count:
            continue
        for method in dict.fromkeys(settings.methods):
            skip_reason = METHODS[method].get_skip_reason(graph)
            if skip_reason:
                skip_reasons[f"{task} {method}"] = skip_reason
                continue
            labels = METHODS[method].partition_graph(graph, settings.count, seed)
            member_tables.append(
                task_profiles.select(
                    method=pl.lit(method if task == "full" else f"{method}_{task}"),
                    period=pl.lit(period),
                    account=pl.col("account"),
                    community=pl.lit(match_numbers(labels, study_labels[has_ties], first_number)),
                    handle=find_handles(task_profiles["account"], profiles),
                )
            )
            scores += _score_partition(task, method, graph, labels, task_profiles["label"])
    members = pl.concat(member_tables) if member_tables else pl.DataFrame(schema=MEMBER_COLUMNS)
    return MethodComparison(members, scores, account_counts, skip_reasons)


def match_numbers(labels: IntArray, study_labels: IntArray, first_number: int) -> IntArray:
    """Return `labels` with the number of the study's community that each one matches.

    Two match if each is the other's largest overlap. The other labels keep their order, and are
    numbered from `first_number`. A node outside the study's communities has the study label 0.
    """
    shape = labels.max() + 1, first_number
    overlaps = csr_array(((study_labels > 0).astype(int), (labels, study_labels)), shape)
    numbers = overlaps.argmax(axis=1)
    is_matched = (numbers > 0) & (overlaps.argmax(axis=0)[numbers] == np.arange(len(numbers)))
    numbers[~is_matched] = first_number + np.arange(np.count_nonzero(~is_matched))
    return numbers[labels]


def _score_partition(
    task: str, method: str, graph: Adjacency, labels: IntArray, true_labels: pl.Series
) -> list[Score]:
    """Score `labels` under the name `method`, and again under its alias if it has one."""
    models = [method]
    if method in MODEL_ALIASES:
        models.append(MODEL_ALIASES[method])
    modularity = compute_modularity(graph, labels)
    scores = []
    for model in models:
        scores += [
            make_score(task, model, "modularity", modularity, graph.node_count),
            make_score(task, model, "communities", labels.max() + 1, graph.node_count),
            *score_nmi(task, model, true_labels, labels),
        ]
    return scores
