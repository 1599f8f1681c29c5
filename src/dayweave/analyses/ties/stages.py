"""The stage of the `ties` analysis for the follow graph or the pooled interactions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dayweave.analyses.outputs import write_empty_file, write_skipped_results
from dayweave.analyses.ties.backbone import compute_backbone_scores
from dayweave.analyses.ties.bayesian import (
    PREDICTIVE_CHECK_COLUMNS,
    TERM_COLUMNS,
    Posterior,
    fit_mutual_degree_model,
)
from dayweave.analyses.ties.census import compute_triad_census
from dayweave.analyses.ties.dyads import MUTUAL, build_dyad_matrix, extract_ties
from dayweave.analyses.ties.evaluation import (
    CALIBRATION_COLUMNS,
    build_calibration_table,
    score_predicted_ties,
    score_reciprocity_models,
)
from dayweave.analyses.ties.groups import (
    ACCOUNT_COLUMNS,
    ECDF_COLUMNS,
    GROUP_COLUMNS,
    build_account_table,
    compute_group_ecdfs,
    compute_group_fractions,
)
from dayweave.analyses.ties.hop_skippers import HOP_SKIPPER_COLUMNS, rank_hop_skippers
from dayweave.analyses.ties.reciprocity import compute_reciprocated_mask, predict_out_of_fold
from dayweave.analyses.ties.settings import TieSettings
from dayweave.analyses.ties.similarity_rule import (
    TIE_THRESHOLD,
    build_account_attributes,
    predict_arc_probabilities,
)
from dayweave.analyses.ties.simmelian import find_simmelian_ties
from dayweave.analyses.ties.status import TieCounts, TieStatus
from dayweave.core.io import write_arrays, write_csv, write_json
from dayweave.core.paths import StagePaths
from dayweave.core.schemas import PROFILE_FEATURE_COLUMNS
from dayweave.core.types import BoolArray, FloatArray, IntArray
from dayweave.evaluation.scores import Score, build_score_table
from dayweave.graphs.adjacency import build_adjacency
from dayweave.graphs.handles import append_handles, list_columns_with_handles
from dayweave.graphs.pooled import PooledNetwork, read_network
from dayweave.graphs.settings import GraphSettings

SIMMELIAN_COLUMNS = ("source", "target", "triangles")
BACKBONE_COLUMNS = ("source", "target", "score")
CENSUS_COLUMNS = ("triad", "count")
RECIPROCITY_COLUMNS = ("source", "target", "returned", "dayweave", "dayweave_profiles", "paper")
TABLE_COLUMNS = {
    "simmelian": SIMMELIAN_COLUMNS,
    "predicted": SIMMELIAN_COLUMNS,
    "backbone": BACKBONE_COLUMNS,
    "census": CENSUS_COLUMNS,
    "accounts": ACCOUNT_COLUMNS,
    "groups": GROUP_COLUMNS,
    "distributions": ECDF_COLUMNS,
    "reciprocity": RECIPROCITY_COLUMNS,
    "calibration": CALIBRATION_COLUMNS,
    "posterior": TERM_COLUMNS,
    "posterior_check": PREDICTIVE_CHECK_COLUMNS,
    "hop_skippers": HOP_SKIPPER_COLUMNS,
}
TABLE_HEADERS = {name: list_columns_with_handles(names) for name, names in TABLE_COLUMNS.items()}


def analyse_ties(
    inputs: StagePaths, outputs: StagePaths, *, ties: TieSettings, graph: GraphSettings, seed: int
) -> None:
    """Write the tables of ties/ for the follow graph or the pooled days.

    `ties` selects the graph and the backbone, `graph` names the accounts to exclude, and `seed`
    seeds the folds, the bootstrap, the Leiden partition and the sampler.
    """
    network = read_network(inputs, graph, ties.use_follows)
    if not network.graph.node_count:
        skip_reason = "it needs a follows table, or interactions in the period"
        write_skipped_results(outputs, skip_reason, TABLE_HEADERS)
        return

    arcs = network.graph.edges
    node_count = network.graph.node_count
    dyads = build_dyad_matrix(node_count, arcs)
    all_ties = extract_ties(dyads)
    mutual_ties = extract_ties(dyads, MUTUAL)
    simmelian_edges, triangle_counts = find_simmelian_ties(mutual_ties)
    write_csv(
        outputs.simmelian,
        _build_edge_table(network, SIMMELIAN_COLUMNS, simmelian_edges, triangle_counts),
    )

    census = compute_triad_census(dyads)
    triad_counts = [str(count) for count in census.values()]  # a count can overflow Int64
    write_csv(
        outputs.census, pl.DataFrame([list(census), triad_counts], CENSUS_COLUMNS, orient="col")
    )

    edges, edge_scores = compute_backbone_scores(all_ties, ties.backbone)
    is_in_backbone = edge_scores >= ties.backbone_least
    backbone_edges = edges[is_in_backbone]
    backbone_scores = edge_scores[is_in_backbone].round(6)
    write_csv(
        outputs.backbone,
        _build_edge_table(network, BACKBONE_COLUMNS, backbone_edges, backbone_scores),
    )

    is_reciprocated = compute_reciprocated_mask(node_count, arcs)
    attributes = build_account_attributes(network.graph, network.profiles)
    rule_probabilities = predict_arc_probabilities(attributes, arcs, is_reciprocated)
    predicted_ties = build_adjacency(node_count, arcs[rule_probabilities > TIE_THRESHOLD])
    predicted_edges, triangle_counts = find_simmelian_ties(predicted_ties)
    write_csv(
        outputs.predicted,
        _build_edge_table(network, SIMMELIAN_COLUMNS, predicted_edges, triangle_counts),
    )
    tie_graphs = {
        "simmelian": simmelian_edges,
        "predicted": predicted_edges,
        "backbone": backbone_edges,
    }
    write_arrays(outputs.tie_graphs, tie_graphs)

    accounts = build_account_table(
        network.profiles,
        network_sizes=attributes.values[:, :2].sum(1),
        degrees=all_ties.degrees,
        mutual_degrees=mutual_ties.degrees,
        simmelian_edges=simmelian_edges,
        arcs=arcs,
        arc_probabilities=rule_probabilities,
    )
    write_csv(outputs.accounts, append_handles(accounts, network.profiles))
    write_csv(outputs.groups, compute_group_fractions(accounts))
    write_csv(outputs.distributions, compute_group_ecdfs(accounts))
    hop_skippers = rank_hop_skippers(accounts, mutual_ties, seed)
    write_csv(outputs.hop_skippers, append_handles(hop_skippers, network.profiles))

    scores = _evaluate_reciprocity(outputs, network, is_reciprocated, rule_probabilities, seed)
    scores += score_predicted_ties(node_count, predicted_edges, simmelian_edges)
    write_csv(outputs.scores, build_score_table(scores))

    posterior = fit_mutual_degree_model(mutual_ties.degrees, attributes.values, seed)
    if posterior is None:
        _write_empty_tables(outputs, "posterior", "posterior_check")
    else:
        rounded_floats = pl.col(pl.Float64).round(4)
        write_csv(outputs.posterior, posterior.terms.with_columns(rounded_floats))
        write_csv(outputs.posterior_check, posterior.predictive_check.with_columns(rounded_floats))

    counts = TieCounts(
        accounts=node_count,
        arcs=len(arcs),
        mutual=int(is_reciprocated.sum()) // 2,
        simmelian=len(simmelian_edges),
        predicted=len(predicted_edges),
        backbone=len(backbone_edges),
        triangles=census["300"],
    )
    write_json(outputs.status, _build_status(network, counts, attributes.origins, posterior))


def _write_empty_tables(outputs: StagePaths, *names: str) -> None:
    for name in names:
        write_empty_file(getattr(outputs, name), TABLE_HEADERS[name])


def _build_edge_table(
    network: PooledNetwork, column_names: Sequence[str], edges: IntArray, *values: NDArray[Any]
) -> pl.DataFrame:
    """Return the accounts of `edges` and `values` as `column_names`, sorted, with the handles."""
    endpoints = [network.graph.accounts.gather(nodes) for nodes in edges.T]
    columns = dict(zip(column_names, [*endpoints, *values], strict=True))
    return append_handles(pl.DataFrame(columns).sort("source", "target"), network.profiles)


def _evaluate_reciprocity(
    outputs: StagePaths,
    network: PooledNetwork,
    is_reciprocated: BoolArray,
    rule_probabilities: FloatArray,
    seed: int,
) -> list[Score]:
    """Write reciprocity.csv and calibration.csv and return the scores, if there are enough arcs."""
    graph = network.graph
    profiles = network.profiles.select(pl.col(PROFILE_FEATURE_COLUMNS).cast(pl.Float64))
    profiles_from_posts = network.kind == "interactions" and profiles["followers"].has_nulls()
    predictions = predict_out_of_fold(
        graph.edges, graph.weights, profiles.to_numpy(), seed, profiles_from_posts
    )
    if not predictions:
        _write_empty_tables(outputs, "reciprocity", "calibration")
        return []
    predictions["paper"] = rule_probabilities
    is_predicted = np.isfinite(predictions["dayweave"])
    arcs = graph.edges[is_predicted]
    labels = is_reciprocated[is_predicted]
    probabilities = {model: values[is_predicted] for model, values in predictions.items()}
    # The model `dayweave_profiles` is absent without profiles.
    models = [name for name in RECIPROCITY_COLUMNS if name in probabilities]
    model_values = [probabilities[model].round(4) for model in models]
    column_names = [*RECIPROCITY_COLUMNS[:3], *models]
    table = _build_edge_table(network, column_names, arcs, labels, *model_values)
    write_csv(outputs.reciprocity, table)
    write_csv(outputs.calibration, build_calibration_table(probabilities, labels))
    return score_reciprocity_models(probabilities, labels, arcs[:, 0], seed)


def _build_status(
    network: PooledNetwork,
    counts: TieCounts,
    attribute_origins: list[str],
    posterior: Posterior | None,
) -> TieStatus:
    profiles = network.profiles
    return TieStatus(
        graph_kind=network.kind,
        period=network.period,
        counts=counts,
        missing_counts={name: profiles[name].null_count() for name in PROFILE_FEATURE_COLUMNS},
        zero_counts={name: int((profiles[name] == 0).sum()) for name in ("followers", "following")},
        attribute_origins=attribute_origins,
        source_count=int(np.count_nonzero(network.graph.out_degrees)),
        modelled_count=0 if posterior is None else posterior.account_count,
    )
