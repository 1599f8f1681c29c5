"""JSON objects in no JSON format are the rows of a table."""

import json

import polars as pl
import pytest

from dayweave import UserError
from tests.support.files import encode_json_lines
from tests.support.json_records import build_v1_post
from tests.support.posts import Post

ROWS = [
    {"source": 1, "target": "Bo", "time": 1584297000},
    {"source": 1203456789012345671, "target": 3, "time": 1584397000.5, "kind": "reply"},
]
EXPECTED = [("1", "bo", "mention"), ("1203456789012345671", "3", "reply")]
LAYOUTS = {
    "lines": encode_json_lines(*ROWS),
    "array": json.dumps(ROWS),
    "indented": json.dumps(ROWS, indent=2),
    "NaN and trailing commas": (
        encode_json_lines(*ROWS).replace("7000}", '7000, "kind": NaN}').replace("\n", ",\n")
    ),
    "mongoexport": encode_json_lines(
        ROWS[0], ROWS[1] | {"source": {"$numberLong": "1203456789012345671"}}
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_objects_with_optional_keys_are_an_interactions_table(read, layout):
    run = read(LAYOUTS[layout])
    assert run.interactions == EXPECTED
    assert run.post_counts == {"2020-03-15": 1, "2020-03-16": 1}
    assert run.audit["dump"]["format"] == "interactions table"


@pytest.mark.parametrize("encode", [json.dumps, lambda items: encode_json_lines(*items)])
def test_nulls_are_skipped_and_other_values_are_rejected(read, encode):
    run = read(encode([None, ROWS[0], None, 7, ROWS[1]]))
    assert run.interactions == EXPECTED
    assert run.audit["dump"]["note"] == "null items: 2"
    assert [reason for _, reason in run.rejected] == ["not a JSON object"]


def test_columns_setting_accepts_dotted_names(read):
    rows = [
        {"by": {"nick": "ann"}, "at": "2020-03-01", "body": "hi @bo", "tags": ["a", "b"]},
        {"by": None, "at": "2020-03-01", "body": "hi"},
    ]
    with pytest.raises(UserError, match=r"by\.nick, at, body, tags.*`columns`"):
        read(encode_json_lines(*rows))
    columns = {"handle": "by.nick", "time": "at", "hashtags": "tags"}
    run = read(encode_json_lines(*rows), columns=columns)
    assert run.interactions == [("ann", "bo", "mention")]
    assert run.read_day_tables("posts")["hashtags"].to_list() == [["a", "b"]]
    assert run.rejected == [(2, "no author")]


def test_key_that_first_occurs_in_a_later_block_is_used(read, monkeypatch):
    monkeypatch.setattr("dayweave.dumps.json.flat.MAX_BLOCK_VALUES", 1)
    monkeypatch.setattr("dayweave.dumps.json.reader.MAX_PROBE_VALUES", 1)
    assert read(encode_json_lines(*ROWS)).interactions == EXPECTED


def test_id_written_as_a_float_is_rejected(read):
    run = read(encode_json_lines(ROWS[0], ROWS[1] | {"source": 1.2034567890123456e18}))
    assert run.interactions == EXPECTED[:1]
    assert "rounded" in run.rejected[0][1]


def test_posts_after_many_notices_keep_their_json_format(read):
    notices = [{"limit": {"track": count}} for count in range(30)]
    run = read(encode_json_lines(*notices, build_v1_post(Post(1, 10, mentions=(11,)))))
    assert run.audit["dump"]["format"] == "v1.1"
    assert run.audit["dump"]["records"] == 31
    assert run.interactions == [("10", "11", "mention")]


def test_follows_and_profiles_settings_accept_json(read, tmp_path):
    follows = tmp_path / "follows.json"
    follows.write_text(json.dumps([{"follower": 1, "followee": 3, "since": 2019}]))
    profiles = tmp_path / "profiles.json"
    profiles.write_text(encode_json_lines({"id": "2", "username": "Bo", "party": "x"}))
    run = read(LAYOUTS["lines"], follows=str(follows), profiles=str(profiles))
    assert run.interactions == [("1", "2", "mention"), EXPECTED[1]]
    assert pl.read_parquet(next(run.root.rglob("follows.parquet"))).rows() == [("1", "3")]


def build_congress_post(post, account, handle, text, link=None):
    return {
        "id": str(post),
        "screen_name": handle,
        "user_id": str(account),
        "time": "2020-09-18T21:28:16-04:00",
        "link": f"https://www.twitter.com/{link or f'{handle}/statuses/{post}'}",
        "text": text,
        "source": "Twitter for iPhone",
    }


def test_tweets_of_congress_separates_own_text_from_quoted_text(read):
    quote = (
        "Yes @Cy #own https://a.example/1 https://twitter.com/ana/status/10 "
        "http://pbs.twimg.com/media/x.jpg QT @Ana #theirs @Di https://b.example/2"
    )
    posts = [
        build_congress_post(10, 1, "Ana", "#theirs @Di https://b.example/2"),
        None,
        build_congress_post(11, 2, "Bo", quote),
        build_congress_post(12, 3, "Cy", f"RT @Bo {quote}", link="Bo/statuses/11"),
        build_congress_post(13, 3, "Cy", "RT @Ed hi @Ana", link="Ed/statuses/9"),
    ]
    run = read(json.dumps(posts), timezone="America/New_York")
    assert run.audit["dump"]["format"] == "tweets of congress"
    assert run.post_counts == {"2020-09-18": 4}
    assert run.interactions == [
        ("1", "di", "mention"),
        ("2", "1", "quote"),
        ("2", "3", "mention"),
        ("3", "2", "retweet"),
        ("3", "ed", "retweet"),
    ]
    table = run.read_day_tables("posts").sort("post").select("root", "text", "hashtags", "urls")
    own_content = ("Yes @Cy #own https://a.example/1", ["own"], ["https://a.example/1"])
    assert table.rows()[1:] == [
        (None, *own_content),
        ("11", *own_content),
        ("9", "hi @Ana", [], []),
    ]
