"""Build the result tables of the cascade analysis from a CascadeSet."""

import numpy as np
import polars as pl

from dayweave.analyses.cascades.cascade_set import CascadeSet
from dayweave.analyses.cascades.forecast import ForecastModel, build_snapshots, predict_growth
from dayweave.analyses.cascades.inference import EXTREME_ODDS_FACTORS
from dayweave.analyses.cascades.trees import UNKNOWN_PARENT
from dayweave.core.types import FloatArray, IntArray

CASCADE_COLUMNS = (
    *("root", "size", "wiener", "tree", "basis", "wiener_low", "wiener_high", "reshares", "depth"),
    *("breadth", "posted", "seconds", "account", "root_kind", "whole", "growing"),
)
EDGE_COLUMNS = ("root", "account", "parent", "time")
DISTRIBUTION_COLUMNS = ("measure", "root_kind", "value", "share")
FORECAST_COLUMNS = ("root", "reshares", "next_day", "low", "high")
MIN_PROMINENT_FOLLOWERS = 10_000
MAX_CCDF_POINTS = 60


def build_cascade_table(cascade_set: CascadeSet, shapes: FloatArray) -> pl.DataFrame:
    """Return CASCADE_COLUMNS for `cascade_set`, given its `shapes` under the default inference."""
    wiener_estimates = [shapes[:, 2]]
    for odds_factor in EXTREME_ODDS_FACTORS:
        parents = cascade_set.infer_parents(odds_factor)
        wiener_estimates.append(cascade_set.compute_shapes(parents)[:, 2])
    observed_counts = _count_known_parents(cascade_set.indptr, cascade_set.observed_parents)
    known_counts = _count_known_parents(cascade_set.indptr, cascade_set.known_parents)
    is_observed = observed_counts == cascade_set.reshare_counts
    basis = (
        pl.when(is_observed)
        .then(pl.lit("parents"))
        .when(known_counts > observed_counts)
        .then(pl.lit("follows"))
        .otherwise(pl.lit("timing"))
    )
    root_kind = (
        pl.when((pl.col("verified") > 0) | (pl.col("followers") >= MIN_PROMINENT_FOLLOWERS))
        .then(pl.lit("prominent"))
        .when(pl.col("followers") >= 0)
        .then(pl.lit("ordinary"))
        .otherwise(pl.lit("unknown"))
    )
    return cascade_set.cascades.with_columns(
        size=cascade_set.reshare_counts + 1,
        reshares=cascade_set.reshare_counts,
        depth=shapes[:, 0].astype(int),
        breadth=shapes[:, 1].astype(int),
        wiener=shapes[:, 2],
        wiener_low=np.min(wiener_estimates, axis=0),
        wiener_high=np.max(wiener_estimates, axis=0),
        tree=pl.when(is_observed).then(pl.lit("observed")).otherwise(pl.lit("inferred")),
        basis=basis,
        posted=pl.from_epoch("posted").dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        seconds=pl.col("last") - pl.col("posted"),
        root_kind=root_kind,
        growing=pl.col("last") + cascade_set.inactivity_timeout > cascade_set.end_time,
    ).select(CASCADE_COLUMNS)


def build_edge_table(cascade_set: CascadeSet, parents: IntArray) -> pl.DataFrame:
    """Return EDGE_COLUMNS for each reshare in `cascade_set`, given `parents`."""
    node_cascades = cascade_set.nodes["cascade"]
    is_reshare = np.arange(len(parents)) != cascade_set.indptr[node_cascades]
    edges = cascade_set.nodes.select(
        root=cascade_set.cascades["root"].gather(node_cascades),
        account="account",
        parent=pl.col("account").gather(parents.clip(0)),
        time=pl.from_epoch("second").dt.replace_time_zone("UTC"),
    )
    return edges.filter(is_reshare).select(EDGE_COLUMNS)


def build_distribution_table(cascade_table: pl.DataFrame) -> pl.DataFrame:
    """Return the CCDFs of the sizes and Wiener indices in `cascade_table`, by `root_kind`."""
    curves = []
    partitions = cascade_table.partition_by("root_kind", as_dict=True)
    for (root_kind,), partition in sorted(partitions.items()):
        for measure in ("size", "wiener", "wiener_low", "wiener_high"):
            sorted_values = np.sort(partition[measure].cast(pl.Float64).to_numpy())
            grid = np.geomspace(sorted_values[0], sorted_values[-1], MAX_CCDF_POINTS)
            indices = np.searchsorted(sorted_values, grid).clip(max=len(partition) - 1)
            values = np.unique(sorted_values[indices])
            ccdf = 1 - np.searchsorted(sorted_values, values) / len(partition)
            columns = {"measure": measure, "root_kind": root_kind, "value": values, "share": ccdf}
            curves.append(pl.DataFrame(columns).select(DISTRIBUTION_COLUMNS))
    return pl.concat(curves).with_columns(pl.col(pl.Float64).round_sig_figs(6))


def build_forecast_table(
    cascade_set: CascadeSet, parents: IntArray, model: ForecastModel | None
) -> pl.DataFrame:
    """Return FORECAST_COLUMNS for the growing cascades of `cascade_set`, given `parents`.

    The largest forecast is first. The table is empty if `model` is None.
    """
    if model is None:
        return pl.DataFrame(schema=FORECAST_COLUMNS)
    snapshots = build_snapshots(cascade_set, parents, current=True)
    if snapshots is None:
        return pl.DataFrame(schema=FORECAST_COLUMNS)
    low, median, high = predict_growth(model, snapshots.features).T.astype(int)
    columns = {
        "root": cascade_set.cascades["root"].gather(snapshots.cascade_indices),
        "reshares": cascade_set.reshare_counts[snapshots.cascade_indices],
        "next_day": median,
        "low": low,
        "high": high,
    }
    table = pl.DataFrame(columns).select(FORECAST_COLUMNS)
    return table.sort("next_day", "reshares", "root", descending=[True, True, False])


def _count_known_parents(indptr: IntArray, parents: IntArray) -> pl.Series:
    """Return each cascade's number of reshares whose entry in `parents` is not UNKNOWN_PARENT."""
    is_known = parents != UNKNOWN_PARENT
    is_known[indptr[:-1]] = False
    return pl.Series(np.add.reduceat(is_known, indptr[:-1], dtype=int))
