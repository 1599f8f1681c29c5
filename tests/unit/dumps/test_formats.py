"""Every dump format yields the same posts and interactions; and format-specific rules."""

import json
from functools import partial

import pytest

from tests.support.files import encode_json_lines
from tests.support.formats import FORMATS
from tests.support.json_records import (
    build_jetstream_event,
    build_v1_post,
    build_v2_page,
    build_v2_user,
    build_zeeschuimer_item,
)
from tests.support.posts import NOON, Post, make_account_id, simulate_posts
from tests.support.table_rows import build_twarc_csv_row
from tests.support.writers import write_csv_rows

POSTS = simulate_posts()
# The formats for which the test also checks hashtags and follower counts.
PROFILE_FORMATS = (
    "v1.1 extended", "v2 pages", "snscrape", "Zeeschuimer", "twitwi", "twarc-csv", "rtweet",
    "snscrape, 2020", "mongoexport, canonical", "Apify", "Zeeschuimer, 2026",
)  # fmt: skip


def get_expected_interactions(posts, platform="x"):
    return sorted(
        (make_account_id(source, platform), make_account_id(target, platform), kind)
        for post in posts
        for source, target, kind in post.get_interactions()
    )


def convert_handles_to_ids(interactions):
    """Return `interactions` with ids for the writers' handles. No account may occur as both."""
    nodes = {node for interaction in interactions for node in interaction[:2]}
    assert len({node.removeprefix("user_") for node in nodes}) == len(nodes)
    return [tuple(cell.removeprefix("user_") for cell in row) for row in interactions]


def assert_hashtags_and_followers(run, posts):
    expected_hashtags = {
        str(post.id): [tag.lower() for tag in post.content_post.hashtags] for post in posts
    }
    assert dict(run.read_day_tables("posts").select("post", "hashtags").rows()) == expected_hashtags
    profiles = run.read_day_tables("profiles").drop_nulls("followers")
    follower_counts = dict(profiles.select("account", "followers").rows())
    # The writers set each account's follower count to its id.
    assert all(follower_counts[str(post.author)] == post.author for post in posts)


@pytest.mark.parametrize("format_name", FORMATS)
def test_format_round_trip_matches_oracle(read, format_name):
    dump_format = FORMATS[format_name]
    posts = dump_format.strip_unsupported_kinds(POSTS)
    run = read(partial(dump_format.write, posts=posts))
    actual = run.interactions
    if dump_format.limitations:
        actual = convert_handles_to_ids(actual)
    assert sorted(actual) == get_expected_interactions(posts, dump_format.platform)
    assert {row["format"] for row in run.audit.values()} == {dump_format.audit_name}
    assert run.rejected == []
    if dump_format.audit_name != "interactions table":
        assert sum(run.post_counts.values()) == len(posts)
    if format_name in PROFILE_FORMATS:
        assert_hashtags_and_followers(run, posts)


@pytest.mark.parametrize("platform", ["x", "bluesky", "mastodon"])
def test_posts_are_deduplicated_across_all_formats_of_a_platform(read, platform):
    files = {
        f"{format_name}/dump": partial(dump_format.write, posts=POSTS)
        for format_name, dump_format in FORMATS.items()
        if dump_format.platform == platform and "retweet" not in dump_format.unsupported_kinds
    }
    run = read(files)
    assert sum(run.post_counts.values()) == len(POSTS)
    assert run.interactions == get_expected_interactions(POSTS, platform)


def test_one_file_can_mix_formats(read):
    run = read(
        encode_json_lines(
            build_v1_post(Post(1, 10, mentions=(11,))), build_v2_page([Post(2, 11, mentions=(12,))])
        )
    )
    assert run.audit["dump"]["format"] == "v1.1 + v2 pages"
    assert run.interactions == [("10", "11", "mention"), ("11", "12", "mention")]


def test_twarc_csv_with_string_entities(read):
    posts = [Post(1, 10, mentions=(11, 12)), Post(2, 11, hashtags=("Tag",))]
    rows = [build_twarc_csv_row(post, string_entities=True) for post in posts]
    run = read({"a.csv": partial(write_csv_rows, rows=rows)})
    assert run.interactions == [("10", "11", "mention"), ("10", "user_12", "mention")]
    assert run.read_day_tables("posts")["hashtags"].to_list() == [[], ["tag"]]


def test_stream_notices_are_skipped_and_deletions_applied(read):
    deletion = {"delete": {"status": {"id_str": "2", "user_id_str": "11"}}}
    limit = {"limit": {"track": 5}}
    run = read(
        {
            "a": encode_json_lines(build_v1_post(Post(1, 10)), build_v1_post(Post(2, 11))),
            "b": encode_json_lines(deletion, limit),
        }
    )
    assert run.read_day_tables("posts")["post"].to_list() == ["1"]
    assert (run.audit["a"]["skipped"], run.audit["b"]["skipped"]) == (1, 2)


def test_user_pages_and_count_pages_are_skipped(read):
    user_page = {"data": [build_v2_user(5) | {"created_at": "2010-01-01T00:00:00Z"}]}
    count_page = {
        "data": [{"start": "2020-01-01T00:00:00Z", "end": "2020-01-02T00:00:00Z", "tweet_count": 4}]
    }
    empty_page = {"meta": {"result_count": 0}}
    run = read(
        {
            "a": encode_json_lines(build_v2_page([Post(1, 2)]), empty_page),
            "users": encode_json_lines(user_page),
            "counts": encode_json_lines(count_page),
        }
    )
    assert [(row["format"], row["records"], row["note"]) for row in run.audit.values()] == [
        ("v2 pages", 1, None),
        ("skipped", 1, "counts: 1"),
        ("skipped", 1, "user objects: 1"),
    ]


def test_invalid_post_is_rejected_without_the_rest_of_its_page(read):
    page = build_v2_page([Post(1, 10), Post(2, 11), Post(3, 12)])
    page["data"][1]["entities"] = "broken"
    run = read(encode_json_lines(page))
    assert run.read_day_tables("posts")["post"].to_list() == ["1", "3"]
    assert "entities" in run.rejected[0][1]


def test_zeeschuimer_promoted_posts_are_skipped(read):
    promoted = build_zeeschuimer_item(Post(2, 11))
    promoted["data"]["promoted"] = True
    run = read(encode_json_lines(build_zeeschuimer_item(Post(1, 10)), promoted))
    assert (run.audit["dump"]["posts"], run.audit["dump"]["note"]) == (1, "adverts: 1")


def test_bluesky_media_quotes_list_embeds_likes_and_deletions(read):
    media_quote, list_embed, deleted = (
        build_jetstream_event(Post(post_id, 10 + post_id, quote=Post(9, 20)))
        for post_id in (1, 2, 3)
    )
    record = media_quote["commit"]["record"]
    record["embed"] = {"$type": "app.bsky.embed.recordWithMedia", "record": record["embed"]}
    list_uri = "at://did:plc:20/app.bsky.graph.list/1"
    list_embed["commit"]["record"]["embed"]["record"]["uri"] = list_uri
    deletion = deleted | {
        "commit": {"operation": "delete", "collection": "app.bsky.feed.post", "rkey": "3"}
    }
    like = deleted | {
        "commit": {
            "operation": "create",
            "collection": "app.bsky.feed.like",
            "record": {"subject": 1},
        }
    }
    run = read(encode_json_lines(media_quote, list_embed, deleted, deletion, like))
    assert run.interactions == [("did:plc:11", "did:plc:20", "quote")]
    assert (run.audit["dump"]["posts"], run.audit["dump"]["skipped"]) == (2, 3)


def test_vk_post_id_includes_owner_and_repost_targets_origin(read):
    def build_item(owner, **fields):
        return {"id": 1, "owner_id": owner, "from_id": owner, "date": NOON, "text": "", **fields}

    items = [
        build_item(5, copy_history=[build_item(6), build_item(-7, text="#origin")]),
        build_item(8, text="[club7|Club]"),
    ]
    run = read(json.dumps({"response": {"count": 2, "items": items}}, indent=2))
    assert run.interactions == [("5", "-7", "retweet"), ("8", "-7", "mention")]
    assert run.read_day_tables("posts").drop("time", "root_time", "language", "urls").row(
        0, named=True
    ) == {
        "post": "5_1",
        "author": "5",
        "text": "#origin",
        "hashtags": ["origin"],
        "root": "-7_1",
        "via": "6",
    }


def test_users_file_without_includes_is_a_separate_dump(read):
    run = read(
        {
            "data_1.json": encode_json_lines(build_v1_post(Post(1, 10))),
            "users_1.json": encode_json_lines(build_v1_post(Post(2, 11))),
        }
    )
    assert [row["posts"] for row in run.audit.values()] == [1, 1]
