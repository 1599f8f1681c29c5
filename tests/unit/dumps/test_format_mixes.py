"""One study gives the same accounts and interactions in any mix of formats."""

import csv
import random
import zipfile
from collections import defaultdict
from functools import partial

import pytest

from tests.support.files import CASES, write_files
from tests.support.formats import FORMATS
from tests.support.posts import Post, make_account_id, simulate_posts
from tests.support.studies import read_dumps

with (CASES / "tools-expected.csv").open(encoding="utf-8", newline="") as file:
    EXPECTED_CASES = {row["file"]: row for row in csv.DictReader(file)}
CASE_SETTINGS = {"kaggle.csv": {"columns": {"author": "user_name"}}}
X_FORMATS = [name for name, dump_format in FORMATS.items() if dump_format.platform == "x"]
MIX_COUNT = 6


def can_hold(dump_format, post):
    return not any(getattr(post, kind) for kind in dump_format.unsupported_kinds)


def distribute_posts(posts, format_names, rng):
    """Give each of `posts` to one or two random formats that can hold it, by format name."""
    posts_by_format = defaultdict(list)
    for post in posts:
        candidates = [name for name in format_names if can_hold(FORMATS[name], post)]
        for name in rng.sample(candidates, min(len(candidates), rng.randint(1, 2))):
            posts_by_format[name].append(post)
    return posts_by_format


@pytest.mark.parametrize(
    ("platform", "seed"),
    [*(("x", seed) for seed in range(MIX_COUNT)), ("bluesky", 0), ("mastodon", 0)],
)
def test_random_mix_of_formats_gives_the_oracle_interactions(tmp_path, platform, seed):
    rng = random.Random(seed)
    posts = simulate_posts(days=3, accounts=30, seed=seed)
    if platform == "x":  # the seeds cover every format between them
        format_names = [*X_FORMATS[seed::MIX_COUNT], "v2 pages"]
    else:
        format_names = [name for name in FORMATS if FORMATS[name].platform == platform]
    files = {
        f"{name}/dump": partial(FORMATS[name].write, posts=subset)
        for name, subset in distribute_posts(posts, format_names, rng).items()
    }
    expected = [interaction for post in posts for interaction in post.get_interactions()]
    if platform == "x":
        # Some accounts have an id only in this dump, on a day after the study.
        accounts = sorted({int(account) for row in expected for account in row[:2]})
        later = [Post(10**9 + account, account, posts[-1].time + 10**6) for account in accounts]
        files["later"] = partial(FORMATS["v1.1 classic"].write, posts=later)
    dumps = write_files(tmp_path / "dumps", files)
    if seed % 2:
        with zipfile.ZipFile(tmp_path / "dumps.zip", "w") as archive:
            for path in dumps.rglob("*"):
                archive.write(path, path.relative_to(dumps))
        dumps = tmp_path / "dumps.zip"

    results = read_dumps(dumps, tmp_path / "results", timezone=rng.choice(["UTC", "Asia/Kolkata"]))
    assert results.rejected == []
    assert results.interactions == sorted(
        (make_account_id(source, platform), make_account_id(target, platform), kind)
        for source, target, kind in expected
    )


@pytest.mark.parametrize("name", EXPECTED_CASES)
def test_tool_case_gives_its_stated_counts(tmp_path, name):
    results = read_dumps(CASES / "tools" / name, tmp_path, **CASE_SETTINGS.get(name, {}))
    columns = ("posts", "retweets", "quotes", "replies", "mentions")
    actual = {column: sum(row[column] for row in results.day_audit.values()) for column in columns}
    actual["days"] = len(results.days)
    assert actual == {column: int(EXPECTED_CASES[name][column]) for column in actual}
