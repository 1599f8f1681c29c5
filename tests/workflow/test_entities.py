"""The `entities` analysis, on small dumps."""

import io
import json
from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from PIL import Image

import dayweave
from dayweave.analyses.entities import totals
from dayweave.analyses.entities.paths import EntityPaths
from dayweave.analyses.entities.section import build_section
from dayweave.analyses.entities.stages import write_entity_tables
from dayweave.core.paths import StagePaths
from dayweave.presentation.blocks import ReportData
from dayweave.presentation.charts import write_figure
from tests.support.files import read_rows, read_visible_files, write_files
from tests.support.studies import run_targets

HASHTAGS = ["=a", "2020", "rain", "snow", "wind"]
DOMAINS = {
    "https://WWW.news.example/1": "news.example",
    "http://m.news.example:80/2": "news.example",
    "https://blog.example": "blog.example",
    "https://bit.ly/a": None,
    "https://twitter.com/a/status/1": None,
}
CAMPS = {"1": 1, "2": 1, "3": 1, "4": 2, "5": 2}
LEFT_OUT = "9"


def generate_posts():
    """Return (day, author, retweeted account or None, hashtags, urls) rows."""
    rng = np.random.default_rng(0)
    return [
        (
            f"2020-01-0{rng.integers(1, 4)}",
            str(rng.integers(1, 10)),
            str(rng.integers(8, 10)) if rng.random() < 0.3 else None,
            sorted(rng.choice(HASHTAGS, rng.integers(4), replace=False).tolist()),
            rng.choice(list(DOMAINS), rng.integers(4), replace=False).tolist(),
        )
        for _ in range(300)
    ]


POSTS = [post for post in generate_posts() if post[1] != post[2]]
INCLUDED_POSTS = [post for post in POSTS if LEFT_OUT not in post[1:3]]


def encode_post(index, day, author, retweeted, hashtags, urls):
    post = {
        "id_str": str(10**9 + index),
        "created_at": f"Wed Jan {day[-2:]} 10:00:00 +0000 2020",
        "user": {"id_str": author},
        "text": "hello",
        "entities": {
            "hashtags": [{"text": hashtag.upper()} for hashtag in hashtags],
            "urls": [{"expanded_url": url} for url in urls],
        },
    }
    if retweeted:
        original = {"id_str": str(10**8 + index), "user": {"id_str": retweeted}}
        post["retweeted_status"] = post | original
    return json.dumps(post) + "\n"


def write_tables(results, root, members):
    """Run the last stage on the days of `results` with the camps `members`, writing to `root`."""
    days = [EntityPaths(results.root, day) for day in results.days]
    inputs = StagePaths(
        entity_uses=[day.entity_uses for day in days],
        day_pairs=[day.day_pairs for day in days],
        members=root / "members.parquet",
    )
    pl.DataFrame({"account": list(members), "camp": members.values()}).write_parquet(inputs.members)
    write_entity_tables(inputs, EntityPaths(root))
    return EntityPaths(root)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    directory = tmp_path_factory.mktemp("entities")
    dump = "".join(encode_post(index, *post) for index, post in enumerate(POSTS))
    dumps = write_files(directory / "dumps", {"dump.jsonl": dump})
    return run_targets(dumps, directory / "results", "entities", graph={"leave_out": [LEFT_OUT]})


def test_pairs_count_each_post_once(results):
    expected = Counter(pair for post in INCLUDED_POSTS for pair in combinations(post[3], 2))
    table = dayweave.open(results.root).table("entities/hashtag_pairs")
    assert table.set_index(["source", "target"])["posts"].to_dict() == expected
    assert table["account_days"].is_monotonic_decreasing


@pytest.mark.parametrize("kind", ["hashtag", "domain"])
def test_counts_by_day_and_camp_match_sets(results, tmp_path, kind):
    uses = {}
    for day, author, retweeted, hashtags, urls in INCLUDED_POSTS:
        for item in hashtags if kind == "hashtag" else {DOMAINS[url] for url in urls} - {None}:
            uses.setdefault((day, item, CAMPS.get(author)), []).append((author, bool(retweeted)))
    expected = {
        key: (len(rows), sum(row[1] for row in rows), len({row[0] for row in rows}))
        for key, rows in uses.items()
    }
    files = write_tables(results, tmp_path, CAMPS)
    rows = [tuple(row.values()) for row in read_rows(getattr(files, f"{kind}s"))]
    assert len(rows) == len(expected)
    assert {(row[0], str(row[1]).removeprefix("'"), row[2]): row[3:] for row in rows} == expected
    leading = pl.read_csv(files.leading).filter(kind=kind).group_by("item").agg(pl.sum("accounts"))
    assert set(leading["accounts"]) == {8}


def test_batch_size_changes_no_file(results, tmp_path_factory, monkeypatch):
    roots = [tmp_path_factory.mktemp("batches") for _ in range(2)]
    write_tables(results, roots[0], CAMPS)
    monkeypatch.setattr(totals, "BATCH_DAYS", 1)
    monkeypatch.setattr(totals, "MIN_MERGE_ROWS", 0)
    write_tables(results, roots[1], CAMPS)
    assert read_visible_files(roots[0]) == read_visible_files(roots[1])


def test_section_shows_camps_and_the_cooccurrence_graph(results, tmp_path):
    write_tables(results, tmp_path, CAMPS)
    section = build_section(ReportData(tmp_path, None, None, None))
    shortened_count = sum("https://bit.ly/a" in post[4] for post in INCLUDED_POSTS)
    assert f"to 2 domains. Left out: {shortened_count} shortened links" in section.intro
    hashtag_figure, _, picture, _, domain_table = section.blocks
    write_figure(tmp_path, hashtag_figure)
    assert "#snow" in (tmp_path / "entities_hashtags.svg").read_text()
    assert Image.open(io.BytesIO(picture.png)).convert("L").getextrema()[0] < 100
    assert domain_table.header[:4] == ["Domain", "Accounts", "In camp 1", "In camp 2"]
    assert domain_table.rows[0][:4] == ["blog.example", 8, 3, 2]


def test_study_without_hashtags_or_links_is_skipped_with_headers(run_study):
    root = run_study("author,time,text\nann,2020-01-01,https://bit.ly/a\n", "entities").root
    assert EntityPaths(root).domains.read_text() == "day,domain,camp,posts,retweets,accounts\n"
    assert "needs hashtags" in build_section(ReportData(root, None, None, None)).skipped
