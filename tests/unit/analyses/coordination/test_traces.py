import datetime

import polars as pl
import pytest

from dayweave.analyses.coordination.actions import build_actions
from dayweave.analyses.coordination.similarity import KEY_COUNT, compute_text_keys
from dayweave.analyses.coordination.traces import extract_actions

NOON = datetime.datetime(2021, 3, 1, 12, tzinfo=datetime.UTC)
TIME_TYPE = pl.Datetime("us", "UTC")
POST_SCHEMA = {
    "time": TIME_TYPE,
    "root_time": TIME_TYPE,
    "hashtags": pl.List(pl.String),
    "urls": pl.List(pl.String),
} | dict.fromkeys(("post", "author", "text", "root"), pl.String)
TEXT = (
    "The council meets on Thursday to decide whether the old harbour will be sold, so call your "
    "representative today and ask for a public hearing before anyone signs the contract"
)


def extract(posts, retweets=(), excluded_accounts=(), timezone="UTC"):
    """Return the actions and counts of `posts`, whose `offset` is in seconds after NOON."""
    rows = [
        {"author": f"a{index}", "hashtags": [], "urls": []}
        | {"time": NOON + datetime.timedelta(seconds=post.get("offset", index + 1))}
        | post
        for index, post in enumerate(posts)
    ]
    retweets = pl.DataFrame(list(retweets), {"row": pl.UInt32, "target": pl.String}, orient="row")
    return extract_actions(pl.from_dicts(rows, POST_SCHEMA), retweets, excluded_accounts, timezone)


def group_rows(posts, trace):
    """Return the indices into `posts` that share each object of `trace`."""
    table = extract(posts)[0].filter(trace=trace)
    key_count = KEY_COUNT if trace == "text" else 1
    actions = build_actions(table.lazy(), table["account"].unique().sort(), key_count)
    rows = pl.DataFrame({"object": actions.object, "row": table["row"][actions.input_index]})
    return [part["row"].to_list() for part in rows.partition_by("object")]


def test_text_trace_joins_near_copies_only():
    chinese = "市议会将在星期四开会决定是否出售旧港口请今天就打电话"
    texts = [
        TEXT,
        f"@someone 7 {TEXT.upper()}!!! 👇️ https://t.co/abc #Harbour",
        TEXT.replace("Thursday", "Friday"),
        "The council meets on Thursday, and I have nothing to say about parking fees or the bridge",
        *(chinese, f"{chinese}。"),
        *["Happy new year to you all"] * 2,
        *["ha" * 40] * 2,
    ]
    assert group_rows([{"text": text} for text in texts], "text") == [[0, 1, 2], [4, 5]]


def test_compute_text_keys_accepts_no_texts():
    keys, is_valid = compute_text_keys(pl.Series([], dtype=pl.String))
    assert (keys.shape, is_valid.shape) == ((0, KEY_COUNT), (0,))


def test_url_trace_ignores_scheme_and_tracking_but_not_other_parameters():
    urls = [
        "https://www.example.org/watch?v=1&utm_source=x",
        "http://example.org/watch?utm_medium=y&v=1",
        "https://example.org/watch?v=2",
        "https://example.org/page/?fbclid=1",
        "https://example.org/page",
    ]
    assert group_rows([{"urls": [url]} for url in urls], "url") == [[0, 1], [3, 4]]


def test_hashtag_trace_compares_sets_and_ignores_search_term():
    hashtags = [["term", "a"], ["a", "term"], ["term", "a", "b"], *[["term"]] * 100]
    assert group_rows([{"hashtags": tags} for tags in hashtags], "hashtags") == [[0, 1]]


def test_retweet_has_reshare_trace_only():
    content = {"text": TEXT, "hashtags": ["a"], "urls": ["https://example.org"]}
    posts = [
        content | {"root": "7", "root_time": NOON},
        content | {"text": f"RT @b: {TEXT}"},
        content,
        {},  # nothing identifies its original
    ]
    actions, _ = extract(posts, retweets=[(2, "b"), (3, "b")])
    assert actions.select("trace", "row", "delay").rows() == [
        ("reshare", 0, 1),
        ("reshare", 1, None),
        ("reshare", 2, None),
    ]


def test_excluded_account_loses_its_posts_and_reshares_of_them():
    actions, _ = extract([{"root": "7"}] * 3, [(1, "a0"), (2, "b")], excluded_accounts=["a0"])
    assert actions["account"].to_list() == ["a2"]


@pytest.mark.parametrize(
    ("offsets", "timezone", "expected_rows"),
    [
        ([0, 1, 2], "UTC", [0, 1, 2]),
        ([0, 3600, 3601], "UTC", [2]),  # most are rounded
        ([-7 * 3600] * 2 + [1, 2], "America/New_York", [2, 3]),  # a date alone is local midnight
    ],
)
def test_posts_without_clock_time_give_no_actions(offsets, timezone, expected_rows):
    posts = [{"root": "7", "offset": offset} for offset in offsets]
    actions, counts = extract(posts, timezone=timezone)
    assert actions["row"].to_list() == expected_rows
    assert counts.posts == len(posts)
    assert counts.posts_without_clock_time == len(posts) - len(expected_rows)
