"""Bluesky, Mastodon and VK: the tools' cases, content, account ids and the removal list."""

import json

import pytest

from dayweave import UserError
from dayweave.dumps.removal import read_removal
from tests.support.files import CASES, encode_json_lines, write_files
from tests.support.json_records import build_jetstream_event, build_vk_response
from tests.support.json_writers import (
    build_bluesky_profile,
    build_facet,
    build_feed_item,
    build_mastodon_status,
    build_post_view,
)
from tests.support.posts import Post

STUDY_INTERACTIONS = [
    *(("bo", "an", "retweet"), ("cy", "ki", "retweet"), ("di", "an", "retweet")),
    *(("cy", "an", "reply"), ("bo", "an", "reply"), ("di", "an", "quote")),
    *(("cy", "bo", "mention"), ("cy", "di", "mention")),
]
NAMES = ("ana_quill", "bo_larch", "cy_marsh", "di_fenn", "kiln_notes")
DIDS = {name[:2]: f"did:plc:{name.replace('_', ''):a<24}" for name in NAMES}
MASTODON_IDS = {name[:2]: f"{name}@example.org" for name in NAMES}


@pytest.mark.parametrize(
    ("name", "account_ids", "absent_kind", "post_counts"),
    [
        ("bluesky-feed.json", DIDS, None, [5, 3]),
        ("bluesky-search.json", DIDS, "retweet", [3, 2]),
        ("mastodon.json", MASTODON_IDS, "quote", [5, 3]),
    ],
)
def test_tool_case_yields_the_study(read, name, account_ids, absent_kind, post_counts):
    content = (CASES / "tools" / name).read_text()
    files = {"dump": content}
    if name.startswith("bluesky"):  # the bare list adds no posts
        files["items"] = json.dumps(next(iter(json.loads(content).values())))
    run = read(files)
    assert run.interactions == sorted(
        (account_ids[source], account_ids[target], kind)
        for source, target, kind in STUDY_INTERACTIONS
        if kind != absent_kind
    )
    assert run.post_counts == dict(zip(["2022-05-10", "2022-05-11"], post_counts, strict=True))
    assert [row["records"] for row in run.audit.values()] == [sum(post_counts)] * len(files)


def test_bluesky_post_with_a_string_via_is_read(read):
    run = read((CASES / "edge-cases/bluesky-via/a.jsonl").read_bytes())
    expected = [("bob", "reply"), ("cyd", "reply"), ("dan", "retweet"), ("eve", "quote")]
    assert run.interactions == [(f"did:plc:{name}", "did:plc:ann", kind) for name, kind in expected]
    assert run.read_day_tables("posts")["via"].drop_nulls().to_list() == ["did:plc:bob"]


def test_bluesky_repost_has_its_originals_language_and_urls(read):
    item = build_feed_item(Post(2, 11, retweet=Post(1, 10, quote=Post(9, 12))))
    record = item["post"]["record"]
    record["langs"] = ["pt-BR", "en"]
    record["facets"] = [
        build_facet("link", uri=url)
        for url in ("https://a.example/", "https://bsky.app/profile/user12.bsky.social/post/9")
    ]
    record["embed"] = {
        "record": record["embed"],
        "media": {"external": {"uri": "https://b.example/"}},
    }
    pinned = {"post": item["post"], "reason": {"$type": "app.bsky.feed.defs#reasonPin"}}
    expected = ("pt", ["https://a.example/", "https://b.example/"])
    for value in (item, pinned):
        table = read(encode_json_lines(value)).read_day_tables("posts")
        assert table.select("language", "urls").rows() == [expected]


def test_bluesky_thread_and_python_sdk_dump(read):
    root = Post(1, 10)
    reply = build_post_view(Post(2, 11, reply=root, mentions=(12,)))
    thread = {"post": build_post_view(root), "replies": [{"post": reply}, {"notFound": True}]}
    text = encode_json_lines({"thread": thread}, build_feed_item(Post(3, 13, retweet=root)))
    for key, sdk_key in [
        ("$type", "py_type"),
        ("createdAt", "created_at"),
        ("indexedAt", "indexed_at"),
    ]:
        text = text.replace(key, sdk_key)
    assert read(text).interactions == [
        ("did:plc:11", "did:plc:10", "reply"),
        ("did:plc:11", "did:plc:12", "mention"),
        ("did:plc:13", "did:plc:10", "retweet"),
    ]


def test_bluesky_handles_resolve_from_every_source(read):
    mention = build_jetstream_event(Post(1, 10, body="é @user11.bsky.social"))
    mention["commit"]["record"]["facets"] = [
        build_facet("mention", did="did:plc:11") | {"index": {"byteStart": 3, "byteEnd": 22}}
    ]
    item = build_feed_item(Post(2, 10))
    item["post"]["author"]["handle"] = "handle.invalid"
    item["post"]["embed"] = {"record": {"record": {"author": build_bluesky_profile(12)}}}
    item["reply"] = {"parent": {"author": build_bluesky_profile(13)}, "root": {"notFound": True}}
    identity = {"did": "did:plc:14", "time_us": 1, "identity": build_bluesky_profile(14)}
    profiles = [build_bluesky_profile(15), {"followers": [build_bluesky_profile(16)]}]
    handles = [*(f"user{account}.bsky.social" for account in range(11, 17)), "handle.invalid"]
    rows = "".join(f"1,{handle},2021-01-01\n" for handle in handles)
    dump = encode_json_lines(mention, item, identity, *profiles)
    run = read({"dump": dump, "table.csv": f"source,target,time\n{rows}"})
    targets = [target for source, target, _ in run.interactions if source == "1"]
    assert targets == [*(f"did:plc:{account}" for account in range(11, 17)), "handle.invalid"]


def test_mastodon_text_urls_and_language(read):
    status = build_mastodon_status(
        Post(1, 10, mentions=(11,), hashtags=("Tag",), quote=Post(9, 12))
    )
    quoted_uri = status["quote"]["quoted_status"]["uri"]
    status["content"] = (
        f'<p class="quote-inline">RE: <a href="{quoted_uri}">link</a></p>{status["content"]}'
        '<p>1 &lt; 2<br><a rel="nofollow" href="https://a.example/?b=1&amp;c=2">'
        '<span class="invisible">https://</span>a.example/</a></p>'
    )
    status |= {"language": "de", "spoiler_text": "CW", "card": {"url": "https://b.example/"}}
    boost = build_mastodon_status(Post(2, 13)) | {"content": "", "reblog": status}
    response = {"accounts": [], "statuses": [status, boost], "hashtags": []}
    table = read(json.dumps(response)).read_day_tables("posts")
    expected = (
        "CW\n@User_11 hello #Tag\n1 < 2\nhttps://a.example/",
        ["tag"],
        "de",
        ["https://a.example/?b=1&c=2", "https://b.example/"],
    )
    assert table.select("text", "hashtags", "language", "urls").rows() == [expected] * 2


def test_mastodon_account_with_another_web_domain_is_one_node(read):
    local, remote = (build_mastodon_status(Post(post_id, 10, mentions=(11,))) for post_id in (1, 2))
    remote["account"] |= {"id": "77", "acct": "User_10@short.example"}
    expected = ("user_10@example.org", "user_11@example.org", "mention")
    assert (
        read({"a": json.dumps([local]), "b": json.dumps([remote])}).interactions == [expected] * 2
    )


def test_mastodon_local_reply_id_is_never_an_account(read):
    reply = build_mastodon_status(Post(1, 10, reply=Post(9, 11))) | {"mentions": []}
    self_reply = build_mastodon_status(Post(2, 10, reply=Post(1, 10))) | {"mentions": []}
    run = read(json.dumps({"ancestors": [reply], "descendants": [self_reply]}))
    assert run.interactions == []
    assert [(row["posts"], row["unresolved"]) for row in run.day_audit.values()] == [(2, 1)]


def test_vk_urls_come_from_text_and_link_attachments(read):
    original = Post(1, 10, body="see https://a.example/x.")
    response = build_vk_response([Post(2, 11, retweet=original), Post(3, 12, body=original.body)])
    attachments = [{"type": "photo"}, {"type": "link", "link": {"url": "https://b.example/"}}]
    response["response"]["items"][0]["copy_history"][0]["attachments"] = attachments
    assert read(json.dumps(response)).read_day_tables("posts")["urls"].to_list() == [
        ["https://a.example/x", "https://b.example/"],
        ["https://a.example/x"],
    ]


@pytest.mark.parametrize(
    "cell",
    [
        "@Ann@example.org",
        "ann@example.org",
        "https://example.org/@Ann",
        "https://example.org/users/ann",
        "https://other.example/@ann@example.org",
    ],
)
def test_removal_list_accepts_mastodon_account_spellings(tmp_path, cell):
    removal = read_removal(write_files(tmp_path, {"list": cell}) / "list")
    assert removal == ({"ann@example.org", "@ann@example.org"}, set(), set())


def test_removal_list_refuses_the_url_of_a_remote_copy(tmp_path):
    write_files(tmp_path, {"list": "https://other.example/@ann@example.org/123"})
    with pytest.raises(UserError, match="author's server"):
        read_removal(tmp_path / "list")
