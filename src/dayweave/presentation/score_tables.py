"""Read an analysis's scores.csv and format it for the report."""

from collections.abc import Collection, Mapping
from pathlib import Path

import polars as pl

from dayweave.core.io import read_csv
from dayweave.presentation.blocks import Table


def read_scores(path: Path) -> pl.DataFrame:
    """Read the scores.csv at `path`, and cast its numeric columns."""
    return read_csv(path).with_columns(
        pl.col("value", "low", "high").cast(pl.Float64), pl.col("cases").cast(pl.Int64)
    )


def format_score(scores: pl.DataFrame, measure: str, number_format: str) -> str:
    """Format the first row for `measure` in `scores` as "value (low to high)", by `number_format`.

    A null interval is omitted. A missing or null value is formatted as a dash.
    """
    matches = scores.filter(measure=measure).select("value", "low", "high")
    if not len(matches):
        return "–"
    value, low, high = matches.row(0)
    if value is None:
        return "–"
    if low is None:
        return f"{value:z{number_format}}"
    return f"{value:z{number_format}} ({low:z{number_format}} to {high:z{number_format}})"


def compare_with_baselines(
    scores: pl.DataFrame,
    measure: str,
    baselines: Collection[str] = (),
    number_format: str = ".3f",
    is_lower_better: bool = False,
) -> str:
    """Say whether the model `dayweave` beat the best of `baselines`, or else of all other models.

    `scores` holds one task. Return "" if it lacks `measure` for either side.
    """
    scores = scores.filter(measure=measure).drop_nulls("value")
    scores = scores.sort("value", "model", descending=is_lower_better)
    models = scores.filter(model="dayweave")
    others = scores.filter(pl.col("model").is_in(baselines or {*scores["model"]} - {"dayweave"}))
    if not len(models) or not len(others):
        return ""
    model, baseline = models.row(0, named=True), others.row(-1, named=True)
    values = f"{model['value']:{number_format}} against {baseline['value']:{number_format}}"
    baseline_name = f"the best baseline, {baseline['model'].replace('_', ' ')}"
    lower, higher = (model, baseline) if is_lower_better else (baseline, model)
    if higher["value"] <= lower["value"]:
        return f"dayweave did not beat {baseline_name}: {values}."
    if higher["low"] is None and lower["high"] is None:
        return f"dayweave was ahead of {baseline_name}: {values}, with no margin of error known."
    if None in (higher["low"], lower["high"]) or higher["low"] <= lower["high"]:
        return f"dayweave was ahead of {baseline_name}, but within the margin of error: {values}."
    return f"dayweave beat {baseline_name}: {values}."


def build_model_tables(
    title: str, scores: pl.DataFrame, measures: Mapping[str, tuple[str, str]], caption: str
) -> list[Table]:
    """Return one table with `title`, `caption` and a row per model, or none if `scores` is empty.

    `scores` holds one task. `measures` maps each measure to its column heading and number format.
    """
    rows = []
    for model_scores in scores.partition_by("model"):
        cells = [
            format_score(model_scores, measure, number_format)
            for measure, (_, number_format) in measures.items()
        ]
        rows.append([model_scores["model"][0].replace("_", " "), *cells])
    if not rows:
        return []
    header = ["Model", *(heading for heading, _ in measures.values())]
    return [Table(title, header, rows, caption)]
