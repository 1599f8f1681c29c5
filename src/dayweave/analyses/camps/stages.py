"""Stages of the `camps` analysis: the model of the pooled period, and its use on all days."""

import numpy as np
import polars as pl

from dayweave.analyses.camps import tables
from dayweave.analyses.camps.assortativity import measure_mixing
from dayweave.analyses.camps.series import fit_camps, tabulate_mixing
from dayweave.analyses.camps.settings import CampSettings
from dayweave.analyses.camps.significance import score_subdivisions
from dayweave.analyses.camps.status import CampStatus
from dayweave.analyses.leaders import rank_leaders
from dayweave.core.io import read_json, read_parquet, write_csv, write_json, write_parquet
from dayweave.core.paths import StagePaths
from dayweave.core.types import IntArray
from dayweave.evaluation.scores import Score, build_score_table, make_score, score_nmi
from dayweave.graphs.pooled import (
    NO_NETWORK_REASON,
    Timeline,
    look_up_labels,
    read_account_profiles,
    read_study_timeline,
    tabulate_labels,
)
from dayweave.graphs.pooled_arcs import pool_arcs, propagate_labels
from dayweave.graphs.settings import GraphSettings


def fit_pooled_camps(
    inputs: StagePaths, outputs: StagePaths, *, camps: CampSettings, graph: GraphSettings, seed: int
) -> None:
    """Test for camps on the pooled days. Write their members and those days' polarisation."""
    days = list(inputs.days)
    timeline = read_study_timeline(inputs, graph)
    model = fit_camps(timeline, seed, camps)
    write_parquet(outputs.pooled_members, _tabulate_members(timeline.accounts, model.camps))
    write_parquet(outputs.pooled_daily, _add_days(days, model.series.head(len(days))))
    if not len(timeline.accounts):
        write_json(outputs.status, CampStatus(NO_NETWORK_REASON))
        return
    is_follow_graph = len(timeline.days) > len(days)
    observed, expected, p_value = model.comparison
    status = CampStatus(
        graph="follows" if is_follow_graph else "interactions",
        period="all" if is_follow_graph else f"{days[0]}/{days[-1]}",
        accounts=len(timeline.accounts),
        assortativity=round(observed, 5),
        null_assortativity=round(expected, 5),
        p_value=float(f"{p_value:.3g}"),
    )
    if model.camps.any():
        rng = np.random.default_rng(seed)
        status.subdivision_score = round(score_subdivisions(model.pooled, model.camps, rng), 5)
    else:
        status.skip_reason = (
            f"the best division in two (assortativity {observed:.2f}) is not clearly better than "
            f"on random graphs with the same degrees ({expected:.2f})"
        )
    write_json(outputs.status, status)


def apply_camps(inputs: StagePaths, outputs: StagePaths, *, graph: GraphSettings) -> None:
    """Extend the pooled model to every account and day, and describe the camps."""
    timeline = read_study_timeline(inputs, graph)
    profiles = read_account_profiles(inputs, timeline.accounts)
    pooled_camps = look_up_labels(timeline.accounts, read_parquet(inputs.pooled_members), "camp")
    pooled = pool_arcs(timeline)
    camps = propagate_labels(pooled.build_matrix(), pooled_camps)
    write_parquet(outputs.members, _tabulate_members(timeline.accounts, camps))

    daily = _measure_days(list(inputs.days), timeline, pooled_camps)
    daily = daily.update(read_parquet(inputs.pooled_daily), on="day", include_nulls=True)
    labels = profiles["label"].rank("dense").fill_null(0).to_numpy()
    if labels.max(initial=0) > 1:
        by_label = _measure_days(list(inputs.days), timeline, labels).drop("day")
        daily = daily.hstack(by_label.select(pl.all().name.prefix("label_")))
    write_csv(outputs.daily, daily)

    write_csv(outputs.sizes, tables.tabulate_sizes(timeline, camps))
    write_csv(outputs.leaders, rank_leaders(pooled, camps, profiles, "camp"))
    write_csv(outputs.bridges, tables.rank_bridges(pooled, camps, profiles))
    agreement = tables.count_labels(camps, profiles)
    write_csv(outputs.agreement, agreement)
    scores = _list_division_scores(read_json(inputs.status, CampStatus))
    if agreement["label"].n_unique() > 1:
        labelled_count = int(agreement["accounts"].sum())
        majority_count = agreement.unique("camp", keep="first")["accounts"].sum()
        fraction = int(majority_count) / labelled_count
        scores.append(make_score("labels", "dayweave", "agreement", fraction, labelled_count))
        scores += score_nmi(
            "labels", "dayweave", profiles["label"].filter(camps > 0), camps[camps > 0]
        )
    write_csv(outputs.scores, build_score_table(scores))


def _tabulate_members(accounts: pl.Series, camps: IntArray) -> pl.DataFrame:
    return tabulate_labels(accounts, camps, "camp").filter(pl.col("camp") > 0)


def _add_days(days: list[str], series: pl.DataFrame) -> pl.DataFrame:
    return series.insert_column(0, pl.Series("day", days, pl.String))


def _measure_days(days: list[str], timeline: Timeline, groups: IntArray) -> pl.DataFrame:
    rows = [measure_mixing(pairs, groups) for pairs in timeline.days[: len(days)]]
    return _add_days(days, tabulate_mixing(rows))


def _list_division_scores(status: CampStatus) -> list[Score]:
    values = {
        ("dayweave", "assortativity"): status.assortativity,
        ("rewired", "assortativity"): status.null_assortativity,
        ("dayweave", "score"): None if status.assortativity is None else status.score,
        ("dayweave", "p_value"): status.p_value,
        ("dayweave", "subdivision_score"): status.subdivision_score,
    }
    return [
        make_score("division", model, measure, value, status.accounts)
        for (model, measure), value in values.items()
        if value is not None
    ]
