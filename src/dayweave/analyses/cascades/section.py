"""The report's section on cascades. It contains no post text and no post id."""

import re
from typing import Any

import altair as alt
import polars as pl

from dayweave.analyses.cascades.features import PAPER_GROUPS
from dayweave.analyses.cascades.paths import CascadePaths
from dayweave.analyses.cascades.prediction import MIN_CASES_PER_CLASS
from dayweave.analyses.cascades.status import CascadeStatus, LargestCascade
from dayweave.core.io import read_csv, read_json
from dayweave.presentation.anonymization import select_public_items
from dayweave.presentation.blocks import Figure, Picture, ReportData, Section, Table
from dayweave.presentation.charts import CATEGORY_COLOURS, SERIES_COLOURS, build_day_axis
from dayweave.presentation.formatting import format_count, format_list
from dayweave.presentation.score_tables import (
    build_model_tables,
    compare_with_baselines,
    format_score,
    read_scores,
)

BASIS_LABELS = {
    "parents": "observed",
    "follows": "inferred from the follow graph",
    "timing": "inferred from timing and audience",
}
TASK_TITLES = {"growth": "Will it double?", "wiener": "Will its Wiener index end above the median?"}
# By the suffix of the task's name in scores.csv.
SPLIT_LABELS = {"": "ten folds", "_later": "the later 30%", "_after_training": "after training"}
FORECAST_MEASURES = {
    "log_error": ("Mean error in ln(1 + reshares)", ".2f"),
    "coverage_90": ("Inside its interval", ".0%"),
}
CHENG_REFERENCE = (
    "Cheng, J., Adamic, L., Dow, P. A., Kleinberg, J. M. and Leskovec, J. (2014). Can cascades be "
    "predicted? WWW."
)


def build_section(study: ReportData) -> Section:
    """Return the cascades section of `study`. If skipped, it has only the adoption figure."""
    files = CascadePaths(study.root)
    status: CascadeStatus = read_json(files.status, CascadeStatus)
    adoption_figures = _build_adoption_figures(study)
    section = Section(
        "cascades", "Cascades", skipped=status.skip_reason, blocks=[*adoption_figures]
    )
    if section.skipped:
        return section
    scores = read_scores(files.scores)
    distributions = read_csv(files.distributions).with_columns(
        pl.col("value", "share").cast(pl.Float64)
    )
    section.intro = _format_intro(status, scores)
    section.verdict = _format_verdict(scores)
    section.paper_source = "The model “paper” is the logistic regression of Cheng et al. (2014)."
    section.blocks = [
        _build_size_figure(distributions),
        _build_wiener_figure(distributions, show_extremes="timing" in status.counts_by_basis),
        *adoption_figures,
        *_build_cascade_pictures(study, status.largest_cascades),
        *_build_weight_figures(study),
        *(table for task in TASK_TITLES for table in _build_task_tables(task, scores)),
        *_build_forecast_tables(study),
        *build_model_tables(
            "How good that forecast has been",
            scores.filter(task="forecast"),
            FORECAST_MEASURES,
            "On later days than it learned from.",
        ),
    ]
    section.methods = [
        "Cascades were built from retweets. Their growth and Wiener index were predicted from the "
        "first k reshares as by Cheng et al. (2014), leaving out those with a reshare in the last "
        f"{study.settings.cascades.quiet_hours:g} hours of the data whose outcome was open."
    ]
    section.references = [CHENG_REFERENCE]
    return section


def _format_verdict(scores: pl.DataFrame) -> str:
    """Compare the models on the first task of growth in `scores`."""
    for task in scores["task"].unique(maintain_order=True):
        match = re.fullmatch(r"growth_(\d+)", task)
        comparison = compare_with_baselines(scores.filter(task=task), "auc", ["paper", "majority"])
        if match and comparison:
            return f"At predicting growth from {match[1]} reshares, by AUC, {comparison}"
    return "There are too few large cascades to test a model against a baseline."


def _format_intro(status: CascadeStatus, scores: pl.DataFrame) -> str:
    intro = (
        f"{format_count(status.reshare_count, 'reshare')} form "
        f"{format_count(status.cascade_count, 'cascade')}, "
        f"of which {status.growing_count:,} may still be growing"
    )
    truncated_count = status.cascade_count - status.complete_count
    if truncated_count:
        intro += f" and {truncated_count:,} may have begun before the data"
    basis_counts = [
        f"{count:,} {BASIS_LABELS[basis]}" for basis, count in status.counts_by_basis.items()
    ]
    intro += f". Their trees: {format_list(basis_counts)}."
    if "timing" in status.counts_by_basis:
        intro += (
            " A tree inferred from timing is one sample of a model: its shape reflects the "
            "model, the follower counts and the timing, and is not evidence of who saw whom."
        )
    if not scores["task"].str.contains("growth|wiener").any():
        intro += (
            f" Prediction needs {MIN_CASES_PER_CLASS} ended cascades of each outcome, and has "
            "fewer."
        )
    return intro


def _build_size_figure(distributions: pl.DataFrame) -> Figure:
    caption = "Prominent roots are verified or have 10,000 followers."
    return _build_ccdf_figure("size", "Size", distributions.filter(measure="size"), caption)


def _build_wiener_figure(distributions: pl.DataFrame, show_extremes: bool) -> Figure:
    """Plot the Wiener index, with `wiener_low` and `wiener_high` if `show_extremes`."""
    if show_extremes:
        curves = distributions.filter(pl.col("measure").str.starts_with("wiener"))
        caption = "Dashed: with the fewest and the most indirect reshares that are plausible."
    else:
        curves = distributions.filter(measure="wiener")
        caption = ""
    return _build_ccdf_figure("wiener", "Wiener index", curves, caption)


def _build_ccdf_figure(measure: str, title: str, curves: pl.DataFrame, caption: str) -> Figure:
    """Plot `curves` on logarithmic axes. Measures other than `measure` are dashed."""
    is_main_measure = f"datum.measure == '{measure}'"
    chart = (
        alt.Chart()
        .mark_line(interpolate="step-before")
        .encode(
            alt.X(
                "value:Q",
                title=title,
                scale=alt.Scale(type="log", nice=False),
                axis=alt.Axis(tickCount=4, grid=False),
            ),
            alt.Y(
                "share:Q",
                title="cascades at or above",
                scale=alt.Scale(type="log"),
                axis=alt.Axis(tickCount=3, format="~p"),
            ),
            alt.Color("root_kind:N", scale=alt.Scale(range=SERIES_COLOURS)),
            detail="measure:N",
            strokeWidth=alt.condition(is_main_measure, alt.value(2), alt.value(0.8)),
            strokeDash=alt.condition(is_main_measure, alt.value([1, 0]), alt.value([3, 3])),
        )
    )
    return Figure(f"cascades_{measure}", f"{title}, by kind of root", chart, curves, caption)


def _build_adoption_figures(study: ReportData) -> list[Figure]:
    """Plot the top eight hashtags, each downsampled to about 100 points."""
    table = read_csv(CascadePaths(study.root).adoption)
    hashtags = select_public_items(table["hashtag"].unique(maintain_order=True), study)[:8]
    if not hashtags:
        return []
    row_index = pl.int_range(pl.len()).over("hashtag")
    row_count = pl.len().over("hashtag")
    table = (
        table.filter(pl.col("hashtag").is_in(hashtags))
        .filter((row_index % (1 + row_count // 100) == 0) | (row_index == row_count - 1))
        .select("hashtag", "time", pl.col("adopters").cast(pl.Int64))
    )
    chart = (
        alt.Chart()
        .mark_line(strokeWidth=1.5)
        .encode(
            build_day_axis("time"),
            alt.Y(
                "adopters:Q",
                title="accounts that have used it",
                scale=alt.Scale(type="log"),
                axis=alt.Axis(tickCount=3),
            ),
            alt.Color(
                "hashtag:N",
                scale=alt.Scale(domain=hashtags, range=CATEGORY_COLOURS),
                legend=alt.Legend(columns=3),
            ),
        )
    )
    return [Figure("cascades_adoption", "Hashtag adoption", chart, table)]


def _build_cascade_pictures(
    study: ReportData, largest_cascades: list[LargestCascade]
) -> list[Picture]:
    """Return the pictures of `largest_cascades`, with captions."""
    files = CascadePaths(study.root)
    paths = (files.largest_1, files.largest_2, files.largest_3)
    pictures = []
    for rank, (path, cascade) in enumerate(zip(paths, largest_cascades, strict=False), 1):
        node_count, depth, wiener_index, tree_kind = cascade
        caption = (
            f"{node_count:,} accounts, {depth} deep, Wiener index {wiener_index:.1f}; {tree_kind}. "
            "Early reshares are orange and late ones blue."
        )
        pictures.append(
            Picture(f"cascade_{rank}", f"Largest cascade {rank}", path.read_bytes(), caption)
        )
    return pictures


def _build_weight_figures(study: ReportData) -> list[Figure]:
    """Plot the ten largest weights of the growth task with the largest k, if there is one."""
    weights = (
        read_csv(CascadePaths(study.root).weights)
        .cast({"weight": pl.Float64})
        .filter(pl.col("task").str.starts_with("growth"))
    )
    if weights.is_empty():
        return []
    task = weights["task"][-1]
    table = weights.filter(task=task).sort(-pl.col("weight").abs(), "feature").head(10)
    table = table.select("group", "weight", feature=pl.format("{}: {}", "group", "feature"))
    colour_scale = alt.Scale(domain=PAPER_GROUPS, range=SERIES_COLOURS)
    chart = (
        alt.Chart()
        .mark_bar()
        .encode(
            alt.X("weight:Q", title="log-odds per standard deviation"),
            alt.Y("feature:N", sort=table["feature"].to_list(), title=None),
            alt.Color("group:N", scale=colour_scale, legend=None),
        )
    )
    caption = f"The largest weights of the model paper, from {task.partition('_')[2]} reshares."
    return [Figure("cascades_weights", "What foretells doubling", chart, table, caption)]


def _build_task_tables(task: str, scores: pl.DataFrame) -> list[Table]:
    """Tabulate the AUCs of `task` ("growth" or "wiener") in `scores`, by k and split."""
    sizes = scores["task"].str.extract(rf"^{task}_(\d+)$").drop_nulls().unique(maintain_order=True)
    rows: list[list[Any]] = []
    for k in sizes:
        for suffix, split_label in SPLIT_LABELS.items():
            split_scores = scores.filter(task=f"{task}_{k}{suffix}", measure="auc")
            if split_scores.is_empty():
                continue
            row = ["" if suffix else k, split_label, split_scores["cases"][0]]
            for model in ("dayweave", "paper"):
                row.append(format_score(split_scores.filter(model=model), "auc", ".2f"))
            for group in PAPER_GROUPS:
                cell = format_score(split_scores.filter(model=f"paper_{group}"), "auc", ".2f")
                row.append(cell[:4])  # without the confidence interval
            rows.append(row)
    if not rows:
        return []
    header = ["Reshares seen", "Tested on", "Cascades", "dayweave", "paper"]
    header += [group.capitalize() for group in PAPER_GROUPS]
    caption = (
        "AUC, with 95% intervals. The last five are the model paper with one group of features."
    )
    return [Table(TASK_TITLES[task], header, rows, caption)]


def _build_forecast_tables(study: ReportData) -> list[Table]:
    """Tabulate the five largest forecasts, without their post ids."""
    forecasts = read_csv(CascadePaths(study.root).forecast).head(5).drop("root").cast(pl.Int64)
    if forecasts.is_empty():
        return []
    rows = [
        [rank, reshare_count, median, f"{low:,} to {high:,}"]
        for rank, (reshare_count, median, low, high) in enumerate(forecasts.rows(), 1)
    ]
    header = ["Rank", "Reshares so far", "In the next 24 hours", "90% interval"]
    caption = "cascades/forecast.csv has the posts, in this order."
    return [Table("Cascades still growing", header, rows, caption)]
