"""The report's section on the CNNs."""

from typing import Any

import altair as alt
import polars as pl

from dayweave.analyses.cnn.paths import CnnPaths
from dayweave.analyses.cnn.periods import METRICS
from dayweave.analyses.cnn.status import TrainingStatus
from dayweave.analyses.events.detection import EventDetector
from dayweave.analyses.events.paths import EventPaths
from dayweave.analyses.events.settings import EventSettings
from dayweave.core.io import read_csv, read_json, read_parquet
from dayweave.metrics.section import SOURCE_REFERENCE
from dayweave.presentation.blocks import DayLink, Figure, Picture, ReportData, Section, Table
from dayweave.presentation.charts import (
    BLUE,
    GREY,
    ORANGE,
    SERIES_COLOURS,
    build_day_axis,
    build_day_tooltip,
    insert_gap_rows,
)
from dayweave.presentation.formatting import format_count, format_list
from dayweave.presentation.labels import (
    METRIC_NAMES,
    capitalize_first,
    count_days_between,
    format_date,
)
from dayweave.presentation.score_tables import format_score, read_scores

BASELINE_DESCRIPTIONS = {
    "degree_statistics": "a network on sums of degrees, with no picture",
    "mean": "the training mean",
    "yesterday": "yesterday's value",
    "counts": "a regression on node and edge counts",
}
COMPARED_MODEL_DESCRIPTIONS = {"paper": "the paper's CNN", **BASELINE_DESCRIPTIONS}
LEARNING_CURVE_TITLES = {
    "pretraining": "Pretraining",
    "dayweave": "Adapting to this study",
    "paper": "The paper's CNN",
}
SCORE_FORMATS = {"spearman": ".2f", "mae": ".3f", "coverage_90": ".0%"}
SHIFT_TOLERANCE_DAYS = 3  # maximum distance between an exact and a predicted shift that match


def build_section(study: ReportData) -> Section:
    """Return the section on the predictions, scores and learning curves of `study`."""
    status: TrainingStatus = read_json(CnnPaths(study.root).status, TrainingStatus)
    section = Section("cnn", "Reading metrics from pictures", skipped=status.skip_reason)
    if status.skip_reason:
        return section
    text_columns = ["day", "split", "unfamiliar"]
    predictions = read_csv(CnnPaths(study.root).predictions).select(
        *text_columns, pl.exclude(text_columns).cast(pl.Float64)
    )
    scores = read_scores(CnnPaths(study.root).scores)
    curves = read_csv(CnnPaths(study.root).learning_curves)
    tables = {metric: _join_exact_values(predictions, study.metrics, metric) for metric in METRICS}

    section.intro = _format_intro(status, predictions, scores)
    section.verdict = _format_best_models(scores)
    section.paper_source = "The model “paper” is the CNN of Paramés-Estévez et al. (2023)."
    section.blocks += [_build_scatter_figure(metric, table) for metric, table in tables.items()]
    section.blocks += [_build_series_figure(metric, table) for metric, table in tables.items()]
    if len(scores):
        section.blocks.append(_build_score_table(scores))
    section.blocks.append(_build_shift_table(study, predictions))
    for model in LEARNING_CURVE_TITLES:
        section.blocks.append(_build_learning_figure(model, curves.filter(model=model)))
    section.blocks.append(_build_saliency_picture(study, predictions["day"][-1]))
    section.methods = [_format_method(study, status)]
    section.references = [SOURCE_REFERENCE]
    return section


def _join_exact_values(
    predictions: pl.DataFrame, exact_metrics: pl.DataFrame, metric: str
) -> pl.DataFrame:
    """Return the columns day, split, predicted, low, high and exact for `metric`."""
    table = predictions.select(
        "day", "split", predicted=metric, low=f"{metric}_low", high=f"{metric}_high"
    )
    return table.join(exact_metrics.select("day", exact=metric), on="day", maintain_order="left")


def _format_metric_title(metric: str) -> str:
    return capitalize_first(METRIC_NAMES[metric])


def _format_intro(status: TrainingStatus, predictions: pl.DataFrame, scores: pl.DataFrame) -> str:
    training_day_count = len(status.train_days) + len(status.validation_days)
    test_rows = predictions.filter(split="test")
    text = (
        "Two convolutional networks learned from the pictures of the first "
        f"{training_day_count} days and were scored on the "
        f"{format_count(len(test_rows), 'day')} after them"
    )
    out_of_distribution_count = len(test_rows.filter(unfamiliar="true"))
    if out_of_distribution_count:
        text += f", {out_of_distribution_count} of them unlike any they had seen"
    return (
        f"{text}. {_format_picture_contribution(scores)} "
        "The charts show dayweave's predictions, which are used nowhere else in this report."
    )


def _format_picture_contribution(scores: pl.DataFrame) -> str:
    """Compare the default CNN in `scores` with the same network without a picture, and `paper`."""
    values = {
        (task, model, measure): value
        for task, model, measure, value in scores.select("task", "model", "measure", "value").rows()
        if value is not None
    }
    text = (
        "dayweave's exponents come from sums of degrees and need no picture, so the picture can "
        "add to the mean path and the diameter only."
    )
    comparisons = [
        f"{values[metric, 'dayweave', 'mae']:.3f} with it and "
        f"{values[metric, 'degree_statistics', 'mae']:.3f} without for the {METRIC_NAMES[metric]}"
        for metric in ("mean_path", "diameter")
        if (metric, "degree_statistics", "mae") in values
    ]
    if comparisons:
        text += f" The mean absolute error is {', and '.join(comparisons)}."
    correlations = [
        f"{values[metric, 'paper', 'spearman']:.2f} for the {METRIC_NAMES[metric]}"
        for metric in METRICS
        if (metric, "paper", "spearman") in values
    ]
    if correlations:
        text += (
            " The paper's CNN sees only a plain drawing, so its Spearman correlations are the ones "
            f"to compare with the paper: {format_list(correlations)}."
        )
    return text


def _format_best_models(scores: pl.DataFrame) -> str:
    """Name the models with a lower mean absolute error than the default CNN in `scores`."""
    errors = scores.filter(measure="mae").sort("value", pl.col("model") != "dayweave", "model")
    best_models = dict(errors.unique("task", keep="first").select("task", "model").rows())
    if not best_models:
        return ""
    clauses = []
    for model, description in COMPARED_MODEL_DESCRIPTIONS.items():
        names = [METRIC_NAMES[metric] for metric in METRICS if best_models.get(metric) == model]
        if names:
            clauses.append(f"{description} did better on the {format_list(names)}")
    if clauses:
        return f"dayweave's model did not beat every baseline: {format_list(clauses)}."
    return "No baseline had less error than dayweave's model, on any metric."


def _format_method(study: ReportData, status: TrainingStatus) -> str:
    cnn = study.settings.cnn
    last_training_day = max(status.train_days + status.validation_days)
    origin = f"preset {cnn.preset}" if cnn.pretrain else "the weights that come with dayweave"
    return (
        "A CNN that reads density drawings of the layouts was pretrained on random graphs "
        f"({origin}) and adapted on the days up to {last_training_day} and subsamples of them, "
        f"with {format_count(len(status.validation_days), 'day')} held out to set its 90% "
        "intervals. The CNN of Paramés-Estévez et al. (2023) was trained on the same days for "
        f"{cnn.epochs} epochs. Both were scored on the later days, beside "
        f"{format_list(list(BASELINE_DESCRIPTIONS.values()))}."
    )


def _build_score_table(scores: pl.DataFrame) -> Table:
    rows: list[list[Any]] = []
    for (metric,), metric_scores in scores.partition_by("task", as_dict=True).items():
        for index, model_scores in enumerate(metric_scores.partition_by("model")):
            title = _format_metric_title(str(metric)) if index == 0 else ""
            cells = [
                format_score(model_scores, measure, format_spec)
                for measure, format_spec in SCORE_FORMATS.items()
            ]
            rows.append([title, model_scores["model"][0].replace("_", " "), *cells])
    header = [
        "Metric",
        "Model",
        "Spearman correlation",
        "Mean absolute error",
        "Inside its 90% interval",
    ]
    legend = "; ".join(
        f"{model.replace('_', ' ')} is {description}"
        for model, description in COMPARED_MODEL_DESCRIPTIONS.items()
    )
    caption = f"With 95% intervals. Of the models, {legend}."
    return Table("Scores on the later days", header, rows, caption)


def _find_shifts(
    volumes: pl.DataFrame, metrics: pl.DataFrame, settings: EventSettings
) -> list[tuple[str, str]]:
    """Return the sorted (metric, day) of each shift in `metrics`, on the days in `volumes`."""
    table = volumes.join(metrics.select("day", *METRICS), on="day").sort("day")
    detector = EventDetector(table.rename({"diameter": "diameter_top10"}), settings)
    shifts = detector.build_findings_table().filter(kind="shift").select("metric", "day").rows()
    return sorted((metric.removesuffix("_top10"), day) for metric, day in shifts)


def _build_shift_table(study: ReportData, predictions: pl.DataFrame) -> Table:
    """Test the paper's claim that the predicted and the exact series have the same level shifts."""
    gaps = read_parquet(EventPaths(study.root).findings).filter(kind="gap")
    volumes = study.metrics.select("day", "nodes", "interactions").join(gaps, on="day", how="anti")
    exact_shifts = _find_shifts(volumes, study.metrics, study.settings.events)
    unmatched_shifts = _find_shifts(volumes, predictions, study.settings.events)
    rows: list[list[Any]] = []
    for metric, day in exact_shifts:
        matches = [
            (predicted_metric, predicted_day)
            for predicted_metric, predicted_day in unmatched_shifts
            if predicted_metric == metric
            and abs(count_days_between(day, predicted_day)) <= SHIFT_TOLERANCE_DAYS
        ]
        unmatched_shifts = [shift for shift in unmatched_shifts if shift not in matches]
        match_cell = DayLink(matches[0][1]) if matches else "missed"
        rows.append([_format_metric_title(metric), DayLink(day), match_cell])
    for metric, day in unmatched_shifts:
        rows.append([_format_metric_title(metric), "none", DayLink(day)])
    return Table(
        "Does it see the same lasting shifts?",
        ["Metric", "Shift in the exact series", "Shift in the predicted series"],
        rows or [["All four", "none", "none"]],
        "The same test on both series, training days included.",
    )


def _build_saliency_picture(study: ReportData, day: str) -> Picture:
    caption = f"Red marks the nodes of {format_date(day)} that the predicted diameter rests on."
    png = CnnPaths(study.root).saliency.read_bytes()
    return Picture("cnn_saliency", "Where it looks", png, caption)


def _build_scatter_figure(metric: str, table: pl.DataFrame) -> Figure:
    """Plot the predicted against the exact values of `metric` in `table`."""
    values = pl.concat([table["exact"].cast(pl.Float64), table["predicted"]]).drop_nulls()
    domain = values.sort().gather([0, -1]).to_list() if len(values) else [0, 1]
    scale = alt.Scale(domain=domain, nice=True, zero=False)
    x_encoding = alt.X("exact:Q", scale=scale, axis=alt.Axis(tickCount=5))
    split_scale = alt.Scale(domain=["train", "validation", "test"], range=["#c5c9cf", GREY, ORANGE])
    diagonal = (
        alt.Chart()
        .mark_line(color=GREY, strokeDash=[2, 3], strokeWidth=1)
        .encode(x_encoding, alt.Y("exact:Q", title="predicted", scale=scale))
    )
    points = (
        alt.Chart()
        .mark_circle(size=45, opacity=0.85, cursor="pointer")
        .encode(
            x_encoding,
            alt.Y("predicted:Q", scale=scale),
            alt.Color("split:N", scale=split_scale),
            tooltip=[build_day_tooltip(), "exact:Q", "predicted:Q"],
        )
    )
    return Figure(f"cnn_{metric}", _format_metric_title(metric), diagonal + points, table)


def _build_series_figure(metric: str, table: pl.DataFrame) -> Figure:
    """Plot the exact and predicted values of `metric` in `table` by day, with the interval."""
    band = (
        alt.Chart()
        .mark_area(color=ORANGE, opacity=0.18)
        .encode(
            build_day_axis(), alt.Y("low:Q", title=None, scale=alt.Scale(zero=False)), y2="high:Q"
        )
    )
    lines = (
        alt.Chart()
        .transform_fold(["exact", "predicted"], ["series", "value"])
        .mark_line(strokeWidth=1.4 if len(table) < 150 else 0.7)
        .encode(
            build_day_axis(),
            alt.Y("value:Q", title=None, scale=alt.Scale(zero=False)),
            alt.Color("series:N", scale=alt.Scale(range=[BLUE, ORANGE])),
        )
    )
    first_test_day = min(table.filter(split="test")["day"], default="")
    test_boundary = (
        alt.Chart()
        .transform_filter(f"time(datum.day) == time(toDate('{first_test_day}'))")
        .mark_rule(color=GREY, strokeDash=[4, 3])
        .encode(build_day_axis())
    )
    return Figure(
        f"cnn_{metric}_series",
        _format_metric_title(metric),
        alt.layer(band, lines, test_boundary),
        insert_gap_rows(table),
        "Band: the 90% interval. The test days start at the dashed line.",
    )


def _build_learning_figure(model: str, table: pl.DataFrame) -> Figure:
    """Plot the training and validation losses of `model` in `table`."""
    table = table.cast({"step": pl.Int64, "train": pl.Float64, "validation": pl.Float64})
    x_title = "epoch" if model == "paper" else "step"
    chart = (
        alt.Chart()
        .transform_fold(["train", "validation"], ["part", "loss"])
        .mark_line(strokeWidth=1.4)
        .encode(
            alt.X("step:Q", title=x_title, axis=alt.Axis(grid=False, tickCount=4)),
            alt.Y("loss:Q"),
            alt.Color("part:N", scale=alt.Scale(range=SERIES_COLOURS)),
        )
    )
    caption = "A validation loss that rises means memorising." if model == "paper" else ""
    return Figure(f"cnn_learning_{model}", LEARNING_CURVE_TITLES[model], chart, table, caption)
