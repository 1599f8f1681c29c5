"""Parts of the report's sections: verdicts, periods and references."""

from types import SimpleNamespace

import polars as pl
import pytest

from dayweave.analyses.influence.section import select_period_seeds
from dayweave.config.loader import parse_settings
from dayweave.pictures.drawing import PALETTE
from dayweave.presentation.charts import CATEGORY_COLOURS
from dayweave.presentation.score_tables import compare_with_baselines
from dayweave.report.bibliography import format_bibtex, merge_references


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0.9, "dayweave beat the best baseline, strong rule: 0.900 against 0.700."),
        (0.75, "but within the margin of error"),
        (0.7, "did not beat"),
    ],
)
def test_verdict_compares_with_the_best_baseline(value, expected):
    scores = pl.DataFrame(
        {"model": ["dayweave", "weak", "strong_rule"], "value": [value, 0.5, 0.7]}
    )
    bounds = {"low": pl.col("value") - 0.05, "high": pl.col("value") + 0.05}
    assert expected in compare_with_baselines(
        scores.with_columns(measure=pl.lit("auc"), **bounds), "auc"
    )


@pytest.mark.parametrize(
    ("first_pooled_day", "period_count"), [("2021-03-03", 2), ("2021-03-02", 1)]
)
def test_pooled_period_is_listed_only_if_it_is_one_of_the_periods(first_pooled_day, period_count):
    pooled_period = f"{first_pooled_day}/2021-03-04"
    seeds = pl.DataFrame({"period": [pooled_period, "2021-03-01/2021-03-02"]})
    settings = parse_settings({"influence": {"days": 2}, "period": {"first": first_pooled_day}})
    metrics = pl.DataFrame({"day": [f"2021-03-0{day}" for day in range(1, 5)]})
    actual = select_period_seeds(
        seeds, pooled_period, SimpleNamespace(settings=settings, metrics=metrics)
    )
    assert actual["period"].to_list() == ["2021-03-01/2021-03-02", pooled_period][:period_count]


def test_charts_colour_communities_as_the_map_does():
    assert tuple(CATEGORY_COLOURS) == PALETTE[: len(CATEGORY_COLOURS)]


def test_references_to_one_work_are_merged_and_formatted_as_bibtex():
    full = "Ávila, A. B., Li, C. and Roy, D. (2014). Can ties be predicted? Networks 6(2), 1-9."
    assert merge_references([full, "Ávila, A. (2014). Can ties be predicted? Networks."]) == [full]
    assert format_bibtex(full).splitlines() == [
        "@article{avila2014can,",
        "  author = {Ávila, A. B. and Li, C. and Roy, D.},",
        "  year = {2014},",
        "  title = {{Can ties be predicted?}},",
        "  journal = {Networks},",
        "  volume = {6},",
        "  number = {2},",
        "  pages = {1--9},",
        "}",
    ]
