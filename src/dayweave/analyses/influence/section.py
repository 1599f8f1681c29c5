"""The report's section on influence."""

from typing import Any

import altair as alt
import polars as pl

from dayweave.analyses.influence.paths import InfluencePaths
from dayweave.analyses.influence.periods import divide_into_periods
from dayweave.analyses.influence.status import InfluenceStatus
from dayweave.core.io import read_csv, read_json
from dayweave.presentation.anonymization import get_display_names
from dayweave.presentation.blocks import Figure, ReportData, Section, Table
from dayweave.presentation.charts import SERIES_COLOURS, build_daily_line_chart
from dayweave.presentation.formatting import format_count
from dayweave.presentation.labels import format_period
from dayweave.presentation.score_tables import compare_with_baselines, format_score

MODEL_LABELS = {
    "ic": "Independent cascade",
    "lt": "Linear threshold",
    "ic_uniform": "Independent cascade, uniform weights",
    "ic_learned": "Independent cascade, learned weights",
    "lt_learned": "Linear threshold, learned weights",
}
BASELINES = ["degree", "centrality", "random"]
METHODS = ["dayweave", "paper", *BASELINES]
MAX_TABLE_PERIODS = 12
REFERENCES = [
    "Kempe, D., Kleinberg, J. and Tardos, É. (2003). Maximizing the spread of influence through a "
    "social network. KDD.",
    "Tang, J., Tang, X., Xiao, X. and Yuan, J. (2018). Online processing algorithms for influence "
    "maximization. SIGMOD.",
]


def build_section(study: ReportData) -> Section:
    """Build the influence section from the result files of `study`."""
    files = InfluencePaths(study.root)
    status: InfluenceStatus = read_json(files.status, InfluenceStatus)
    section = Section("influence", "Whose posts would reach furthest", skipped=status.skip_reason)
    if section.skipped:
        return section
    float_columns = pl.col("spread", "low", "high").cast(pl.Float64)
    seeds = read_csv(files.seeds).with_columns(float_columns, pl.col("rank", "nodes").cast(int))
    curves = read_csv(files.curves).with_columns(float_columns, pl.col("k").cast(int))
    # The text and the tables describe the first model.
    model = seeds["model"][0]
    main_seeds = seeds.filter(model=model, period=seeds["period"][0])
    period_seeds = select_period_seeds(seeds, status.period, study)
    scores = _select_final_spreads(curves)

    section.intro = _format_summary(main_seeds)
    if status.source_count and 2 * status.source_count <= main_seeds["nodes"][0]:
        section.intro += (
            f" Only {status.source_count:,} of the accounts can be activated by another, since the "
            "dumps have no interaction by the rest."
        )
    main_scores = scores.filter(task=model)
    if comparison := compare_with_baselines(main_scores, "spread", BASELINES, ",.1f"):
        section.verdict = f"By the accounts that its seeds would activate, {comparison}"
    section.paper_source = "The method “paper” is the greedy algorithm of Kempe et al. (2003)."
    section.blocks = [_build_curve_figure(curve) for curve in curves.partition_by("model")]
    if len(period_seeds):
        section.blocks.append(_build_period_figure(period_seeds))
    if len(scores):
        section.blocks.append(_build_method_table(scores))
    section.blocks.append(_build_seed_table(study, main_seeds.head(10)))
    if len(period_seeds):
        section.blocks.append(_build_period_table(study, period_seeds.filter(model=model)))
    section.methods = [
        "Influence was modelled along the reversed interactions by independent cascade and linear "
        "threshold (Kempe et al. 2003). Seeds were chosen by reverse-reachable sets (Tang et al. "
        "2018), and their spread was estimated by fresh simulations."
    ]
    section.references = REFERENCES
    return section


def select_period_seeds(
    seeds: pl.DataFrame, pooled_period: str | None, study: ReportData
) -> pl.DataFrame:
    """Return the `seeds` of the consecutive periods, of which `pooled_period` may be one."""
    days = study.metrics["day"].to_list()
    divided_day_count = sum(map(len, divide_into_periods(days, study.settings).values()))
    if not 0 < divided_day_count < len(days):
        seeds = seeds.filter(pl.col("period") != (pooled_period or ""))
    return seeds.sort("period", maintain_order=True)


def _format_summary(seeds: pl.DataFrame) -> str:
    """Summarize the spread of all `seeds`, which belong to one period and one model."""
    row = seeds.row(-1, named=True)
    return (
        f"In the interactions of {format_period(row['period'])}, the best "
        f"{format_count(row['rank'], 'account')} would activate {row['spread']:,.0f} of "
        f"{row['nodes']:,} under {MODEL_LABELS[row['model']].lower()}. That is certified to be at "
        f"least {float(row['ratio']):.0%} of the best possible. These are a model's reaches, not "
        "observed ones."
    )


def _select_final_spreads(curves: pl.DataFrame) -> pl.DataFrame:
    """Return the ends of `curves` as scores: a diffusion model is a task, and a method a model."""
    curves = curves.filter(pl.col("k") == pl.col("k").max().over("model", "method"))
    return curves.select(
        "k", "low", "high", task="model", model="method", measure=pl.lit("spread"), value="spread"
    )


def _build_method_table(scores: pl.DataFrame) -> Table:
    """Tabulate `scores`, with a column for each diffusion model."""
    tasks = scores["task"].unique(maintain_order=True)
    rows = [
        [
            method,
            *(
                format_score(scores.filter(task=task, model=method), "spread", ",.1f")
                for task in tasks
            ),
        ]
        for method in METHODS
        if method in scores["model"]
    ]
    caption = (
        f"The accounts activated by {format_count(max(scores['k']), 'seed')}, with 95% intervals."
    )
    return Table(
        "The methods and their baselines",
        ["Method", *map(MODEL_LABELS.__getitem__, tasks)],
        rows,
        caption,
    )


def _build_curve_figure(curves: pl.DataFrame) -> Figure:
    """Plot each method's spread against the number of seeds, for the `curves` of one model."""
    model = curves["model"][0]
    colour = alt.Color(
        "method:N",
        scale=alt.Scale(domain=METHODS, range=SERIES_COLOURS),
        legend=alt.Legend(columns=3),
    )
    x = alt.X("k:Q", title="seeds", axis=alt.Axis(grid=False, tickMinStep=1))
    y_title = "accounts activated"
    stroke_width = alt.condition("datum.method == 'dayweave'", alt.value(3.5), alt.value(1.3))
    bands = alt.Chart().mark_area(opacity=0.2)
    bands = bands.encode(x, alt.Y("low:Q", title=y_title), colour, y2="high:Q")
    lines = alt.Chart().mark_line()
    lines = lines.encode(x, alt.Y("spread:Q", title=y_title), colour, strokeWidth=stroke_width)
    if "paper" in curves["method"]:
        caption = "With 95% bands. paper is the greedy algorithm."
    else:
        caption = "With 95% bands. The graph is too large for the greedy algorithm."
    return Figure(
        f"influence_{model}", MODEL_LABELS[model], bands + lines, curves.drop("model"), caption
    )


def _build_period_figure(period_seeds: pl.DataFrame) -> Figure:
    """Plot the fraction of each period's accounts that its seeds activate, by model."""
    is_last_rank = pl.col("rank") == pl.col("rank").max().over("period", "model")
    fractions = period_seeds.filter(is_last_rank).select(
        pl.col("model").replace(MODEL_LABELS),
        day=pl.col("period").str.head(10),
        fraction=(pl.col("spread") / pl.col("nodes")).round(4),
    )
    table = fractions.pivot("model", index="day", values="fraction").sort("day")
    chart = build_daily_line_chart(table, "%")[0]
    caption = (
        "The share of a period's accounts that its own seeds would activate, at its first day."
    )
    return Figure("influence_periods", "Reach by period", chart, table, caption)


def _build_seed_table(study: ReportData, seeds: pl.DataFrame) -> Table:
    """List `seeds` with their cumulative spread."""
    display_names = get_display_names(seeds["account"], study)
    entries = zip(seeds["rank"], display_names, seeds["spread"], strict=True)
    return Table(
        "The first seeds",
        ["Rank", "Account", "Activated, with those above"],
        [[rank, name, round(spread)] for rank, name, spread in entries],
        "influence/seeds.csv has every seed by period, model and rank.",
    )


def _build_period_table(study: ReportData, period_seeds: pl.DataFrame) -> Table:
    """List the first three seeds of each of the latest periods, with their marginal gains."""
    top_seeds = period_seeds.filter(pl.col("rank") <= 3)
    top_seeds = top_seeds.with_columns(
        name=pl.Series(get_display_names(top_seeds["account"], study), dtype=pl.String),
        gain=pl.col("spread").diff().over("period").fill_null(pl.col("spread")),
    )
    rows: list[list[Any]] = []
    for seeds in top_seeds.partition_by("period")[-MAX_TABLE_PERIODS:]:
        cells = [f"{name} ({gain:,.0f})" for name, gain in seeds.select("name", "gain").rows()]
        cells += [""] * (3 - len(cells))
        rows.append([format_period(seeds["period"][0]), *cells])
    caption = f"With the accounts that each adds, for the last {format_count(len(rows), 'period')}."
    return Table("Who mattered when", ["Period", "First", "Second", "Third"], rows, caption)
