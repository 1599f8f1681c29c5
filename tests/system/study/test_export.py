"""`dayweave export` on the results of every target."""

import re

import polars as pl
import pytest

from dayweave import UserError
from dayweave.config.targets import TARGETS
from tests.support.commands import call_dayweave
from tests.support.files import read_rows, read_visible_files
from tests.support.whole_study import LAST_DAY

# The study's handles, account ids, post ids, file names, hashtags and words.
PRIVATE_PATTERN = (
    r"sim_\d|\b10000\d{5}\b|\b1[34]\d{17}\b|injection|onerror|jsonl|(?i:blackout|ballot|guitar)"
)
PRIVATE_COLUMNS = {
    *("file", "note", "account", "accounts", "handle", "group"),
    *("hashtag", "hashtags", "terms", "words", "posts"),  # the timeline's `posts` are ids
}


@pytest.fixture(scope="module")
def export_directory(study, tmp_path_factory):
    directory = tmp_path_factory.mktemp("export") / "default"
    call_dayweave("export", study.root, "--out", directory)
    return directory


def read_column_names(path):
    return set(pl.read_csv(path, infer_schema=False).columns)


def test_export_contains_no_account_post_text_or_path(study, export_directory):
    files = read_visible_files(export_directory)
    text = " ".join(content.decode() for name, content in files.items() if not name.endswith("png"))
    assert re.findall(PRIVATE_PATTERN, text) == []
    assert str(study.root.parent) not in text


def test_export_contains_metrics_pictures_figures_and_scores(study, export_directory):
    files = read_visible_files(export_directory)
    assert files["metrics.csv"] == (study.root / "metrics.csv").read_bytes()
    for name in (
        f"pictures/{LAST_DAY}.png",
        "methods.txt",
        "figures/links_new.svg",
        "topics/scores.csv",
    ):
        assert name in files


def test_export_omits_only_private_columns(study, export_directory):
    omitted_columns = set()
    for target in TARGETS.values():
        for table in target.exported_tables:
            path = getattr(target.paths(study.root), table)
            exported_path = export_directory / path.relative_to(study.root)
            if read_rows(path):  # an export has no empty table
                omitted_columns |= read_column_names(path) - read_column_names(exported_path)
    assert omitted_columns == PRIVATE_COLUMNS


def test_export_refuses_non_empty_directory(study, export_directory):
    with pytest.raises(UserError, match="empty directory"):
        call_dayweave("export", study.root, "--out", export_directory)


def test_exported_post_ids_and_graphs_match_metrics(study, tmp_path):
    directory = tmp_path / "export"
    call_dayweave("export", study.root, "--out", directory, "--post-ids", "--graphs")
    metrics = pl.read_csv(study.root / "metrics.csv")
    assert len((directory / "post_ids.txt").read_text().split()) == metrics["posts"].sum()
    edges = pl.read_csv(directory / "graphs" / f"{LAST_DAY}.csv")
    assert len(edges) == metrics["edges"][-1]
    assert edges.select("source", "target").to_numpy().max() == metrics["nodes"][-1]
