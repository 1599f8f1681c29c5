"""Serialize the posts of `writers` in more JSON formats. `formats` registers them."""

import html
import json
from dataclasses import replace

from tests.support.json_records import (
    build_jetstream_event,
    build_snscrape_post,
    build_v1_entities,
    build_v1_post,
    build_zeeschuimer_item,
)
from tests.support.posts import V1_TIME_FORMAT, make_handle
from tests.support.writers import DumpFormat, make_line_writer, make_page_writer

MASTODON_HOST = "example.org"


def build_early_snscrape_post(post):
    """Return `post` as snscrape wrote it in late 2020."""

    def remove_later_keys(value):
        later_keys = ("_type", "inReplyToUser", "hashtags")
        return value and {key: item for key, item in value.items() if key not in later_keys}

    value = remove_later_keys(build_snscrape_post(post))
    return value | {key: remove_later_keys(value[key]) for key in ("retweetedTweet", "quotedTweet")}


def encode_extended_json(value, canonical):
    """Return `value` with its integers wrapped as mongoexport does: all of them if `canonical`."""
    if isinstance(value, dict):
        return {key: encode_extended_json(item, canonical) for key, item in value.items()}
    if isinstance(value, list):
        return [encode_extended_json(item, canonical) for item in value]
    if type(value) is int and value >= 2**31:
        return {"$numberLong": str(value)}
    return {"$numberInt": str(value)} if type(value) is int and canonical else value


def build_mongodb_document(post, canonical=False):
    """Return `post` as a v1.1 post in extended JSON, with a date object as `created_at`."""
    date = {"$numberLong": str(post.time * 1000)} if canonical else post.format_time()
    document = {"_id": {"$oid": f"{post.id:024x}"}, **build_v1_post(post)}
    return encode_extended_json(document, canonical) | {"created_at": {"$date": date}}


def build_apify_post(post, keys=("retweet", "quote")):
    """Return `post` as an Apify item. `keys` are those of the retweeted and the quoted post."""
    value = {
        "type": "tweet",
        "id": str(post.id),
        "text": post.text,
        "createdAt": post.format_time(V1_TIME_FORMAT),
        "isRetweet": bool(post.retweet),
        "isQuote": bool(post.content_post.quote),
        "inReplyToId": post.reply and str(post.reply.id),
        "inReplyToUserId": post.reply and str(post.reply.author),
        "inReplyToUsername": post.reply and make_handle(post.reply.author),
        "author": {
            "type": "user",
            "id": str(post.author),
            "userName": make_handle(post.author),
            "followers": post.author,
        },
        "entities": build_v1_entities(post),
    }
    for key, nested in zip(keys, (post.retweet, post.quote), strict=True):
        value[key] = nested and build_apify_post(nested, keys)
    return value


def build_twitterapi_page(posts):
    tweets = [build_apify_post(post, ("retweeted_tweet", "quoted_tweet")) for post in posts]
    return {"tweets": tweets, "has_next_page": True, "next_cursor": "a"}


def build_graphql_2026_post(post):
    """Return `post` as X's web client receives it since November 2026."""

    def build_user(account):
        return {
            "rest_id": str(account),
            "core": {"screen_name": make_handle(account)},
            "relationship_counts": {"followers": account},
        }

    def build_results(nested):
        return {"rest_id": str(nested.id), "result": build_graphql_2026_post(nested)}

    entities = build_v1_entities(post)
    value = {
        "rest_id": str(post.id),
        "is_promoted": False,
        "core": {"user_results": {"result": build_user(post.author)}},
        "details": {
            "created_at_ms": post.time * 1000,
            "full_text": post.text,
            "hashtag_entities": entities["hashtags"],
        },
        "mention_entities": entities["user_mentions"],
        "legacy": {},
    }
    if post.retweet:
        value["legacy"]["retweeted_status_results"] = build_results(post.retweet)
    if post.quote:
        value["quoted_tweet_results"] = build_results(post.quote)
    if post.reply:
        value["reply_to_results"] = {"rest_id": str(post.reply.id)}
        value["reply_to_user_results"] = {"result": build_user(post.reply.author)}
    return value


def build_zeeschuimer_2026_item(post):
    return {
        "item_id": str(post.id),
        "source_platform": "x.com",
        "data": build_graphql_2026_post(post),
    }


def build_4cat_item(post):
    item = build_zeeschuimer_item(post)
    return item.pop("data") | {"__import_meta": item}


def build_archive_item(post):
    """Return `post` as the reader of a personal archive passes it on, with its account."""
    tweet = build_v1_post(post)
    for key in ("user", "retweeted_status", "quoted_status", "is_quote_status"):
        tweet.pop(key, None)
    account = {"accountId": str(post.author), "username": make_handle(post.author)}
    return {"tweet": tweet, "account": account}


def build_tap_event(post):
    event = build_jetstream_event(post)
    commit = event["commit"]
    commit["action"] = commit.pop("operation")
    return {"id": 1, "type": "record", "record": {"did": event["did"], **commit}}


def build_bluesky_profile(account):
    return {"did": f"did:plc:{account}", "handle": f"user{account}.bsky.social"}


def build_facet(feature_type, **fields):
    return {"features": [{"$type": f"app.bsky.richtext.facet#{feature_type}", **fields}]}


def build_post_view(post):
    """Return `post`, which is not a repost, as Bluesky's AppView does."""
    return {
        "uri": f"at://did:plc:{post.author}/app.bsky.feed.post/{post.id}",
        "author": build_bluesky_profile(post.author),
        "record": build_jetstream_event(post)["commit"]["record"],
        "indexedAt": post.format_time(),
    }


def build_feed_item(post, repost_uri=True):
    """Return `post` as an item of a Bluesky feed. Unless `repost_uri`, a repost has no URI."""
    item = {"post": build_post_view(post.content_post)}
    if post.retweet:
        item["reason"] = {
            "$type": "app.bsky.feed.defs#reasonRepost",
            "by": build_bluesky_profile(post.author),
            "indexedAt": post.format_time(),
        }
        if repost_uri:
            item["reason"]["uri"] = f"at://did:plc:{post.author}/app.bsky.feed.repost/{post.id}"
    return item


def build_feed_page(posts):
    return {"feed": [build_feed_item(post) for post in posts], "cursor": "a"}


def build_bluesky_search_page(posts):
    return {"posts": [build_post_view(post) for post in posts], "cursor": "a"}


def build_mastodon_account(account, server=MASTODON_HOST):
    """Return `account` as `server` shows it. Every account's own server is MASTODON_HOST."""
    username = make_handle(account)
    return {
        "id": f"{len(server)}{account}",
        "username": username,
        "acct": username if server == MASTODON_HOST else f"{username}@{MASTODON_HOST}",
        "url": f"https://{MASTODON_HOST}/@{username}",
    }


def build_mastodon_status(post, server=MASTODON_HOST):
    """Return `post` as the API of `server` does, with that server's ids."""
    own_post = replace(post, body="", hashtags=(), retweet=None) if post.retweet else post
    accounts = [build_mastodon_account(account, server) for account in own_post.entity_mentions]
    links = [
        f'<span class="h-card"><a href="{account["url"]}" class="u-url mention">'
        f"@<span>{account['username']}</span></a></span>"
        for account in accounts
    ]
    links.append(html.escape(own_post.body).replace("\n", "<br />"))
    links += [
        f'<a href="https://{server}/tags/{tag}" class="mention hashtag">#<span>{tag}</span></a>'
        for tag in own_post.hashtags
    ]
    quoted = post.quote and build_mastodon_status(post.quote, server)
    parent_account = post.reply and build_mastodon_account(post.reply.author, server)
    return {
        "id": f"{len(server)}{post.id}",
        "uri": f"https://{MASTODON_HOST}/users/{make_handle(post.author)}/statuses/{post.id}",
        "created_at": post.format_time(),
        "in_reply_to_account_id": parent_account and parent_account["id"],
        "content": f"<p>{' '.join(links)}</p>",
        "reblog": post.retweet and build_mastodon_status(post.retweet, server),
        "quote": quoted and {"state": "accepted", "quoted_status": quoted},
        "account": build_mastodon_account(post.author, server) | {"followers_count": post.author},
        "mentions": accounts,
        "tags": [{"name": tag.lower()} for tag in own_post.hashtags],
    }


def _make_array_writer(build_value, **options):
    return lambda path, posts: path.write_text(
        json.dumps([build_value(post, **options) for post in posts], indent=1)
    )


FORMATS = {
    "snscrape, 2020": DumpFormat(
        "snscrape", make_line_writer(build_early_snscrape_post), ("reply",)
    ),
    "mongoexport, relaxed": DumpFormat("v1.1", make_line_writer(build_mongodb_document)),
    "mongoexport, canonical": DumpFormat(
        "v1.1", make_line_writer(build_mongodb_document, canonical=True)
    ),
    "Apify": DumpFormat("apify", _make_array_writer(build_apify_post)),
    "twitterapi.io": DumpFormat("apify", make_page_writer(build_twitterapi_page)),
    "Zeeschuimer, 2026": DumpFormat("zeeschuimer", make_line_writer(build_zeeschuimer_2026_item)),
    "4CAT NDJSON": DumpFormat("zeeschuimer", make_line_writer(build_4cat_item)),
    "personal archive items": DumpFormat(
        "personal archive", make_line_writer(build_archive_item), ("quote",)
    ),
    "Tap": DumpFormat("bluesky tap", make_line_writer(build_tap_event), platform="bluesky"),
    "Bluesky feed": DumpFormat("bluesky", make_page_writer(build_feed_page), platform="bluesky"),
    "Bluesky feed items, 2024": DumpFormat(
        "bluesky", _make_array_writer(build_feed_item, repost_uri=False), platform="bluesky"
    ),
    "Bluesky search": DumpFormat(
        "bluesky", make_page_writer(build_bluesky_search_page), ("retweet",), platform="bluesky"
    ),
    "Mastodon": DumpFormat(
        "mastodon", _make_array_writer(build_mastodon_status), platform="mastodon"
    ),
    "Mastodon, another server": DumpFormat(
        "mastodon", make_line_writer(build_mastodon_status, server="b.example"), platform="mastodon"
    ),
}
