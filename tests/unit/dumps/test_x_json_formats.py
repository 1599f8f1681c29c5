"""X's JSON formats: the tools' cases, languages and URLs, null ids, and id and handle pairs."""

import json

import pytest

from tests.support.files import CASES, encode_json_lines
from tests.support.json_records import (
    build_graphql_post,
    build_snscrape_post,
    build_v1_post,
    build_v1_user,
    build_v2_flattened_post,
    build_v2_page,
    build_v2_post,
    build_v2_user,
)
from tests.support.json_writers import (
    build_apify_post,
    build_archive_item,
    build_graphql_2026_post,
    encode_extended_json,
)
from tests.support.posts import NOON, Post

ANA, BO, CY, DI, KILN = (
    "700110011", "1203456789012345671", "700330033", "1304567890123456783", "700550055",
)  # fmt: skip
STUDY_INTERACTIONS = [
    *((BO, ANA, "retweet"), (CY, KILN, "retweet"), (DI, ANA, "retweet"), (DI, ANA, "quote")),
    *((CY, ANA, "reply"), (BO, ANA, "reply"), (CY, BO, "mention"), (CY, DI, "mention")),
]
ARTICLE_URL = "https://example.org/article"
QUOTE_URL = "https://twitter.com/User_12/status/9"


@pytest.mark.parametrize(
    ("name", "audit_name", "skipped_count"),
    [
        ("snscrape-2020.jsonl", "snscrape", 0),
        ("mongoexport.json", "v1.1", 0),
        ("apify.json", "apify", 0),
        ("zeeschuimer-2026.ndjson", "zeeschuimer", 0),
        ("zeeschuimer-advert.ndjson", "zeeschuimer", 1),
        ("4cat-x.ndjson", "zeeschuimer", 0),
    ],
)
def test_tool_case_yields_the_study(read, name, audit_name, skipped_count):
    run = read((CASES / "tools" / name).read_bytes())
    kind_changes = {"reply": "mention"} if audit_name == "snscrape" else {}
    assert run.interactions == sorted(
        (source, target, kind_changes.get(kind, kind))
        for source, target, kind in STUDY_INTERACTIONS
    )
    assert run.post_counts == {"2022-05-10": 5, "2022-05-11": 3}
    audit = run.audit["dump"]
    assert (audit["format"], audit["skipped"], audit["rejected"]) == (audit_name, skipped_count, 0)


def test_v2_posts_with_username_are_posts(read):
    run = read((CASES / "edge-cases/v2-username/a.jsonl").read_bytes())
    assert run.interactions == [(author, "22", "reply") for author in ("11", "33", "44")]
    handles = dict(run.read_day_tables("profiles").select("account", "handle").rows())
    assert handles == {"22": "bob", "33": "cyd", "44": "dan"}


def test_null_ids_are_not_reply_targets(read):
    values = []
    for index, null_id in enumerate([-1, 0, "-1", "0"]):
        v1_post, v2_post, snscrape_post = (Post(10 * index + offset, 5) for offset in (1, 2, 3))
        values += [
            build_v1_post(v1_post)
            | {"in_reply_to_user_id": null_id, "in_reply_to_status_id_str": str(null_id)},
            {"data": [build_v2_post(v2_post) | {"in_reply_to_user_id": null_id}]},
            build_snscrape_post(snscrape_post)
            | {"inReplyToUser": {"id": null_id}, "inReplyToTweetId": null_id},
        ]
    run = read(encode_json_lines(*values))
    assert run.interactions == []
    assert [(row["posts"], row["unresolved"]) for row in run.day_audit.values()] == [(12, 0)]


def test_archive_retweet_of_deleted_account_and_edit(read):
    retweet = build_archive_item(Post(1, 10, retweet=Post(9, 11)))
    retweet["tweet"]["entities"]["user_mentions"][0] |= {"id": "-1", "id_str": "-1"}
    first, second = (build_archive_item(Post(post_id, 10)) for post_id in (2, 3))
    second["tweet"]["edit_info"] = {"edit": {"editControlInitial": {"editTweetIds": ["2", "3"]}}}
    run = read(encode_json_lines(retweet, first, second))
    assert run.interactions == [("10", "user_11", "retweet")]
    assert run.read_day_tables("posts")["post"].to_list() == ["1", "3"]


def test_extended_json_applies_to_pages_and_notices_but_not_to_text(read):
    text = '{"$numberLong": "5"}'
    page = build_v2_page([Post(1, 10, body=text), Post(2, 11)])
    deletion = {"delete": {"status": {"id": 2}}}
    documents = ({"_id": {"$oid": "5f"}} | value for value in (page, deletion))
    run = read(encode_json_lines(*(encode_extended_json(value, True) for value in documents)))
    assert run.read_day_tables("posts").select("post", "text").rows() == [("1", text)]
    assert run.read_day_tables("profiles").filter(account="10")["followers"].item() == 10


def test_apify_envelopes_placeholders_and_empty_objects(read):
    plain = build_apify_post(Post(1, 10, body="all of the text")) | {"fullText": "all of…"}
    plain |= {"retweeted_tweet": {}, "quoted_tweet": {}, "inReplyToId": "", "inReplyToUserId": ""}
    retweet = build_apify_post(Post(2, 10, retweet=Post(9, 11))) | {"retweet": None}
    quote = build_apify_post(Post(3, 10, quote=Post(9, 12))) | {"quote": None, "quoteId": "9"}
    quote["entities"]["urls"] = [{"expanded_url": QUOTE_URL}]
    values = [
        {"noResults": True},
        {"type": "mock_tweet", "id": -1, "text": "A notice about pricing"},
        {"status": "success", "data": {"tweets": [plain, retweet]}},
        {"status": "success", "tweets": [quote]},
    ]
    run = read(encode_json_lines(*values))
    assert run.interactions == [("10", "11", "retweet"), ("10", "user_12", "quote")]
    assert run.read_day_tables("posts")["text"][0] == "all of the text"
    assert (run.audit["dump"]["skipped"], run.rejected) == (2, [])


def test_zeeschuimer_adaptive_item_and_unavailable_quote(read):
    legacy = build_v1_post(Post(1, 10, mentions=(11,)))
    adaptive = {"id": "1", "type": "adaptive", "user": legacy.pop("user"), "legacy": legacy}
    quote = build_graphql_2026_post(Post(2, 10, quote=Post(9, 12)))
    quote["quoted_tweet_results"] = {"rest_id": "9"}
    quote["legacy"]["quoted_status_permalink"] = {"expanded": QUOTE_URL}
    run = read(encode_json_lines(adaptive, quote))
    assert run.interactions == [("10", "11", "mention"), ("10", "user_12", "quote")]


def build_linking_posts():
    """Return, by format, a function of a post whose content has a quote, links and a language."""
    photo_url = "https://twitter.com/User_10/status/1/photo/1"
    v1_urls = [{"expanded_url": url} for url in (ARTICLE_URL, QUOTE_URL)]
    v2_urls = [
        {"expanded_url": "https://bit.ly/a", "unwound_url": ARTICLE_URL},
        {"expanded_url": QUOTE_URL},
        {"expanded_url": photo_url},
    ]

    def build_v1(post):
        value = build_v1_post(post, "extended")
        content = value.get("retweeted_status", value)
        content["lang"] = "pt"
        content["extended_tweet"]["entities"]["urls"] = v1_urls
        return value

    def build_v2(post):
        page = build_v2_page([post])
        content = page["includes"]["tweets"][0] if post.retweet else page["data"][0]
        content |= {"lang": "pt", "note_tweet": {"text": "long", "entities": {"urls": v2_urls}}}
        return page

    def build_snscrape(post):
        value = build_snscrape_post(post)
        if post.retweet:
            value["retweetedTweet"] |= {"lang": "pt", "outlinks": [ARTICLE_URL, QUOTE_URL]}
            return value
        return value | {"lang": "pt", "links": [{"url": ARTICLE_URL}, {"url": QUOTE_URL}]}

    def build_apify(post):
        value = build_apify_post(post)
        content = value["retweet"] or value
        content["lang"] = "pt"
        content["entities"]["urls"] = v1_urls
        return value

    def build_graphql(post):
        value = build_graphql_post(post)
        content = value["legacy"]["retweeted_status_result"]["result"] if post.retweet else value
        content["legacy"]["lang"] = "pt"
        note = {"text": "long", "entity_set": {"urls": v1_urls}}
        content["note_tweet"] = {"note_tweet_results": {"result": note}}
        return value

    def build_graphql_2026(post):
        value = build_graphql_2026_post(post)
        content = value["legacy"]["retweeted_status_results"]["result"] if post.retweet else value
        content["legacy"]["lang"] = "pt"
        content["url_entities"] = v1_urls
        return value

    return [build_v1, build_v2, build_snscrape, build_apify, build_graphql, build_graphql_2026]


@pytest.mark.parametrize("build_value", build_linking_posts())
def test_posts_and_retweets_have_language_and_external_urls(read, build_value):
    quoted = Post(9, 12)
    posts = [Post(1, 10, quote=quoted), Post(2, 11, retweet=Post(8, 10, quote=quoted))]
    table = read(encode_json_lines(*map(build_value, posts))).read_day_tables("posts")
    assert table.select("language", "urls").rows() == [("pt", [ARTICLE_URL])] * 2


def read_resolved_targets(read, dump, accounts):
    """Return the targets of mentions of `accounts` by handle, in a table beside `dump`."""
    rows = "".join(f"1,User_{account},2021-01-01,mention\n" for account in accounts)
    run = read({"dump": dump, "table.csv": f"source,target,time,kind\n{rows}"})
    return [target for source, target, _ in run.interactions if source == "1"], run


def build_nested_v2_page(post):
    page = build_v2_page([post, post.retweet])
    return {"data": page["data"][:1], "includes": {"tweets": page["includes"]["tweets"]}}


@pytest.mark.parametrize(
    "build_value",
    [
        build_v1_post,
        build_nested_v2_page,
        build_v2_flattened_post,
        build_snscrape_post,
        build_apify_post,
        build_graphql_post,
        build_graphql_2026_post,
    ],
)
def test_accounts_in_embedded_posts_resolve_handles(read, build_value):
    quoted = Post(7, 14, mentions=(15,))
    original = Post(8, 11, mentions=(12,), reply=Post(6, 13), quote=quoted)
    dump = encode_json_lines(build_value(Post(9, 10, NOON, retweet=original)))
    targets, _ = read_resolved_targets(read, dump, [12, 13, 15])
    assert targets == ["12", "13", "15"]


def test_user_objects_are_skipped_and_resolve_handles(read):
    values = [
        build_v1_user(11) | {"created_at": "Wed Jan 06 07:30:00 +0000 2016", "status": {}},
        {"users": [build_v1_user(12)], "next_cursor": 0},
        build_v2_user(13),
        {"data": [build_v2_user(14)]},
        {"includes": {"users": [build_v2_user(15)]}, "meta": {"result_count": 0}},
        {"_type": "snscrape.modules.twitter.User", "id": 16, "username": "User_16"},
        {"type": "user", "id": "17", "userName": "User_17"},
    ]
    targets, run = read_resolved_targets(read, json.dumps(values), range(11, 18))
    assert targets == [str(account) for account in range(11, 18)]
    assert (run.audit["dump"]["format"], run.audit["dump"]["note"]) == (
        "skipped",
        "user objects: 6",
    )
