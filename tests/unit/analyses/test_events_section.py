"""The report's sections on the timeline and the series, for a study with a stub and a surge."""

import numpy as np
import polars as pl
import pytest

from dayweave.analyses.events.paths import EventPaths
from dayweave.analyses.events.section import build_section
from dayweave.config.loader import parse_settings
from dayweave.core.io import read_parquet, write_parquet
from dayweave.core.paths import DayPaths, GraphPaths, IndexPaths, StagePaths
from dayweave.core.schemas import ACCOUNT_SCHEMA
from dayweave.metrics.section import build_series_section
from dayweave.metrics.stages import read_metrics
from dayweave.presentation.blocks import DayLink, ReportData
from tests.support.event_studies import (
    add_viral_retweets,
    format_day,
    run_events,
    sample_posts,
    write_day,
)

POST_COUNTS = [5, 300, 300, 300, 300, 300]
VIRAL_DAY = 3


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    rng = np.random.default_rng(0)
    for day, post_count in enumerate(POST_COUNTS):
        posts = sample_posts(rng, post_count, 400)
        if day == VIRAL_DAY:
            posts = add_viral_retweets(rng, posts, 2000, target="private_person")
        write_day(root, day, posts)
        write_parquet(DayPaths(root, format_day(day)).profiles, ACCOUNT_SCHEMA.to_frame())
    write_parquet(IndexPaths(root).listed_profiles, ACCOUNT_SCHEMA.to_frame())
    days = range(len(POST_COUNTS))
    run_events(dict.fromkeys(days, root), root)
    metrics = read_metrics(
        StagePaths(metrics=[GraphPaths(root, format_day(day)).metrics for day in days])
    )
    profiles = ACCOUNT_SCHEMA.to_frame().with_row_index("number")
    return ReportData(root, parse_settings({"dumps": "dumps"}), metrics, profiles)


def test_section_opens_with_the_surge_and_says_what_is_missing(study):
    section = build_section(study)
    assert section.findings[0][0] == DayLink(format_day(VIRAL_DAY))
    assert "terms (the posts have no text" in section.intro
    assert "structure could not be judged" in section.intro
    assert [kind for kind, _ in section.day_remarks[format_day(VIRAL_DAY)]] == ["surge"]


def test_section_does_not_name_a_private_account(study):
    timeline = read_parquet(EventPaths(study.root).ranked_days).filter(pl.col("rank") == 1)
    assert timeline["accounts"][0][0] == "private_person"
    section = build_section(study)
    tables = [block.rows for block in section.blocks if hasattr(block, "rows")]
    assert "private_person" not in repr([section.findings, tables, section.day_remarks])


def test_stub_has_no_value_in_the_series_charts(study):
    paths = EventPaths(study.root)
    figures = build_series_section(study, paths.findings, paths.expected).blocks
    stub_rows = [
        figure.data.filter(day=format_day(0)).select("value", "finding") for figure in figures
    ]
    assert {rows.row(0) for rows in stub_rows} == {(None, "gap")}
