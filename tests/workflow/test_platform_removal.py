"""The removal list on Mastodon and Bluesky, through the workflow."""

import polars as pl

from tests.support.files import encode_json_lines, write_files
from tests.support.json_writers import build_facet, build_feed_item, build_mastodon_status
from tests.support.posts import Post
from tests.support.studies import run_targets


def test_removal_list_removes_mastodon_and_bluesky_accounts_and_posts(tmp_path):
    removed_post = Post(2, 12, body="secret")
    posts = [
        Post(1, 11, body="secret"),
        removed_post,
        Post(3, 10, retweet=removed_post),
        Post(4, 10, retweet=Post(9, 13, mentions=(11,))),
        Post(5, 10, mentions=(11, 13)),
    ]
    statuses = [build_mastodon_status(post) for post in posts]
    statuses[0]["account"]["acct"] = "User_11@short.example"
    links = [
        "https://example.org/@User_11/1",
        "https://example.org/@User_12/2",
        "https://a.example/",
    ]
    statuses[-1]["content"] += "".join(f'<p><a href="{link}">{link}</a></p>' for link in links)
    items = [build_feed_item(post) for post in posts]
    items[-1]["post"]["record"]["facets"].append(
        build_facet("link", uri="https://bsky.app/profile/user12.bsky.social/post/2")
    )
    removal_list = [
        "@user_11@short.example",
        "https://example.org/@User_12/2",
        "https://bsky.app/profile/user11.bsky.social",
        "https://bsky.app/profile/user12.bsky.social/post/2",
    ]
    files = {"dump": encode_json_lines(*statuses, *items), "list": "\n".join(removal_list)}
    write_files(tmp_path, files)
    run = run_targets(tmp_path / "dump", tmp_path / "out", "metrics", remove=str(tmp_path / "list"))
    assert run.interactions == [
        (source, target, kind)
        for source, target in [
            ("did:plc:10", "did:plc:13"),
            ("user_10@example.org", "user_13@example.org"),
        ]
        for kind in ("mention", "retweet")
    ]
    table = run.read_day_tables("posts")
    assert table["urls"].explode().drop_nulls().to_list() == ["https://a.example/"]
    assert table.filter(pl.col("text").str.contains("(?i)secret|user_1[12]")).rows() == []
