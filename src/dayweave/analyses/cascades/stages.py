"""The stages of the `cascades` analysis, with all of its file input and output."""

import polars as pl

from dayweave.analyses.cascades.adoption import ADOPTION_COLUMNS, compute_adoption_curves
from dayweave.analyses.cascades.assembly import build_cascade_set
from dayweave.analyses.cascades.cascade_set import CascadeSet
from dayweave.analyses.cascades.drawing import draw_cascade
from dayweave.analyses.cascades.reshares import extract_day_tables
from dayweave.analyses.cascades.settings import CascadeSettings
from dayweave.analyses.cascades.status import CascadeStatus
from dayweave.analyses.cascades.tables import (
    CASCADE_COLUMNS,
    DISTRIBUTION_COLUMNS,
    EDGE_COLUMNS,
    FORECAST_COLUMNS,
    build_cascade_table,
    build_distribution_table,
    build_edge_table,
    build_forecast_table,
)
from dayweave.analyses.cascades.training import (
    deserialize_forecast_model,
    score_after_training,
    train_models,
)
from dayweave.analyses.outputs import write_empty_file, write_skipped_results
from dayweave.core.io import (
    read_arrays,
    read_parquet,
    scan_parquet,
    write_arrays,
    write_bytes,
    write_csv,
    write_json,
    write_parquet,
)
from dayweave.core.paths import StagePaths
from dayweave.evaluation.scores import build_score_table
from dayweave.graphs.directed import resolve_accounts
from dayweave.graphs.handles import append_handles, list_columns_with_handles
from dayweave.graphs.pooled import read_follows, read_profiles
from dayweave.graphs.settings import GraphSettings

SKIP_REASON = "it needs retweets with the post ids of their originals, and the dumps have none"


def write_day_reshares(inputs: StagePaths, outputs: StagePaths, *, graph: GraphSettings) -> None:
    """Write the `reshares.DayTables` of one day, without the accounts in `graph.leave_out`."""
    tables = extract_day_tables(
        posts=read_parquet(inputs.posts),
        interactions=read_parquet(inputs.interactions, ["row", "target", "kind"]),
        first_profiles=read_parquet(inputs.first_profiles),
        excluded_accounts=resolve_accounts(graph.leave_out, read_parquet(inputs.profiles)),
    )
    write_parquet(outputs.span, tables.span)
    write_parquet(outputs.reshares, tables.reshares)
    write_parquet(outputs.originals, tables.originals)
    write_parquet(outputs.roots, tables.roots)
    write_parquet(outputs.adoptions, tables.adoptions)


def train_cascade_models(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    cascades: CascadeSettings,
    graph: GraphSettings,
    seed: int,
) -> None:
    """Train the models on the input days' cascades, and write their arrays, weights and scores."""
    cascade_set = read_cascade_set(inputs, cascades, graph, seed)
    training_result = train_models(cascade_set, cascades.sizes, seed)
    write_arrays(outputs.models, training_result.arrays)
    write_csv(outputs.weights, training_result.weights)
    write_parquet(outputs.training_scores, build_score_table(training_result.scores))


def write_cascades(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    cascades: CascadeSettings,
    graph: GraphSettings,
    timezone: str,
    seed: int,
) -> None:
    """Write the shapes of the input days' cascades, and apply the trained models to them.

    The adoption curves, binned in `timezone`, are written even if there are no cascades.
    """
    if inputs.adoptions:
        hashtag_uses = scan_parquet(inputs.adoptions)
        adoption_curves = compute_adoption_curves(hashtag_uses, len(inputs.adoptions), timezone)
    else:
        adoption_curves = pl.DataFrame(schema=ADOPTION_COLUMNS)

    cascade_set = read_cascade_set(inputs, cascades, graph, seed)
    if cascade_set is None:
        headers = {
            "cascades": list_columns_with_handles(CASCADE_COLUMNS),
            "forecast": FORECAST_COLUMNS,
            "distributions": DISTRIBUTION_COLUMNS,
            "trees": list_columns_with_handles(EDGE_COLUMNS),
        }
        write_skipped_results(outputs, SKIP_REASON, headers)
    write_csv(outputs.adoption, adoption_curves)
    if cascade_set is None:
        return
    parents = cascade_set.infer_parents()
    shapes = cascade_set.compute_shapes(parents)
    table = build_cascade_table(cascade_set, shapes)
    order = table.select(pl.arg_sort_by("size", "root", descending=[True, False])).to_series()
    handles = read_profiles(inputs).select("account", "handle")
    rounded_table = table[order].with_columns(pl.col(pl.Float64).round(6))
    write_csv(outputs.cascades, append_handles(rounded_table, handles))
    write_csv(outputs.distributions, build_distribution_table(table))
    write_parquet(outputs.trees, append_handles(build_edge_table(cascade_set, parents), handles))
    picture_paths = (outputs.largest_1, outputs.largest_2, outputs.largest_3)
    for cascade, path in zip(order, picture_paths, strict=False):
        start, end = cascade_set.indptr[cascade : cascade + 2]
        write_bytes(path, draw_cascade(parents[start:end] - start))
    for path in picture_paths[len(order) :]:
        write_empty_file(path)

    arrays = read_arrays(inputs.models)
    forecast_model = deserialize_forecast_model(arrays)
    write_csv(outputs.forecast, build_forecast_table(cascade_set, parents, forecast_model))
    training_scores = read_parquet(inputs.training_scores)
    test_scores = score_after_training(cascade_set, parents, shapes[:, 2], cascades.sizes, arrays)
    write_csv(outputs.scores, pl.concat([training_scores, build_score_table(test_scores)]))

    largest = table[order.head(len(picture_paths))]
    status = CascadeStatus(
        reshare_count=int(table["reshares"].sum()),
        growing_count=int(table["growing"].sum()),
        complete_count=int(table["whole"].sum()),
        cascade_count=len(table),
        counts_by_basis=dict(table["basis"].value_counts().sort("basis").rows()),
        largest_cascades=largest.select("size", "depth", "wiener", "tree").rows(),
    )
    write_json(outputs.status, status)


def read_cascade_set(
    inputs: StagePaths,
    settings: CascadeSettings,
    graph: GraphSettings,
    seed: int,
) -> CascadeSet | None:
    """Read the per-day tables of `inputs` and assemble their cascades. Return None without any.

    `settings` gives the inactivity timeout, `graph` the accounts to exclude from the follow graph,
    and `seed` the random state of the parent inference.
    """
    if not inputs.roots:
        return None
    roots = scan_parquet(inputs.roots)
    if roots.select(pl.len()).collect().item() == 0:
        return None
    follows = None
    if not read_parquet(inputs.follows, ["source"]).is_empty():
        follows = read_follows(inputs, read_profiles(inputs), graph)
    return build_cascade_set(
        roots=roots,
        originals=scan_parquet(inputs.originals),
        reshares=scan_parquet(inputs.reshares),
        spans=read_parquet(inputs.span),
        profiles=_read_earliest_profiles(inputs),
        follows=follows,
        inactivity_timeout=round(3600 * settings.quiet_hours),
        seed=seed,
    )


def _read_earliest_profiles(inputs: StagePaths) -> pl.DataFrame:
    """Return each field's first value in the days' `profiles`, or else in `listed_profiles`.

    The first value is the least likely to include followers that a cascade has won.
    """
    latest_first = inputs.profiles[::-1]
    return read_profiles(StagePaths(listed_profiles=inputs.listed_profiles, profiles=latest_first))
