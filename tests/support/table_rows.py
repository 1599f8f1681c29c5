"""Posts as the rows of tables."""

import json

import polars as pl

from tests.support.json_records import build_v1_entities, build_v2_post
from tests.support.posts import V1_TIME_FORMAT, make_handle


def build_twarc_csv_row(post, string_entities=False):
    """Return `post` as a twarc-csv row; in the layout of newer versions if `string_entities`."""
    if string_entities:
        entities = {
            "mentions": [
                f"@{make_handle(account)}" for account in post.content_post.entity_mentions
            ],
            "hashtags": [f"#{tag}" for tag in post.content_post.hashtags],
        }
    else:
        entities = build_v2_post(post.content_post)["entities"]
    row = {
        "id": post.id,
        "author_id": post.author,
        "created_at": post.format_time(),
        "text": post.content_post.text.replace("\n", "\\n"),
    }
    prefixes = {"retweeted": "retweeted", "quoted": "quoted", "replied_to": "in_reply_to"}
    for reference_type, prefix in prefixes.items():
        referenced = post.references.get(reference_type)
        row[f"referenced_tweets.{reference_type}.id"] = referenced and referenced.id
        row[f"{prefix}_user_id"] = referenced and referenced.author
        if string_entities:
            row[f"{prefix}_username"] = referenced and make_handle(referenced.author)
    for name, items in entities.items():
        row[f"entities.{name}"] = json.dumps(items) if items else None
    return row | {
        "author.username": make_handle(post.author),
        "author.public_metrics.followers_count": post.author,
        "": None,
    }


def build_twitwi_row(post, collected_via=None):
    """Return `post` as a twitwi row. `collected_via` marks it as context for another post."""
    row = {
        "id": post.id,
        "timestamp_utc": post.time,
        "local_time": post.format_time("%Y-%m-%dT%H:%M:%S"),
        "user_screen_name": make_handle(post.author),
        "text": post.text,
        "user_id": post.author,
        "user_followers": post.author,
    }
    for post_column, account_column, handle_column, referenced in [
        ("retweeted_id", "retweeted_user_id", "retweeted_user", post.retweet),
        ("quoted_id", "quoted_user_id", "quoted_user", post.quote),
        ("to_tweetid", "to_userid", "to_username", post.reply),
    ]:
        row[post_column] = referenced and referenced.id
        row[account_column] = referenced and referenced.author
        row[handle_column] = referenced and make_handle(referenced.author)
    mentions = sorted(set(post.entity_mentions), reverse=True)
    return row | {
        "mentioned_ids": "|".join(map(str, mentions)),
        "mentioned_names": "|".join(map(make_handle, mentions)),
        "collected_via": collected_via,
        "hashtags": "|".join(post.content_post.hashtags),
    }


def build_rtweet_row(post, retweet_columns=True):
    """Return `post` as an rtweet row, with the `retweet_*` columns only if `retweet_columns`."""
    row = {
        "user_id": f"x{post.author}",
        "status_id": f"x{post.id}",
        "created_at": post.format_time("%Y-%m-%d %H:%M:%S"),
        "screen_name": make_handle(post.author),
        "text": post.content_post.text,
        "is_retweet": str(bool(post.retweet)).upper(),
    }
    references = {"quoted": post.quote, "reply_to": post.reply}
    if retweet_columns:
        references["retweet"] = post.retweet
    for prefix, referenced in references.items():
        row[f"{prefix}_status_id"] = f"x{referenced.id}" if referenced else "NA"
        row[f"{prefix}_user_id"] = f"x{referenced.author}" if referenced else "NA"
    return row | {
        "mentions_user_id": " ".join(f"x{account}" for account in post.entity_mentions) or "NA",
        "mentions_screen_name": " ".join(map(make_handle, post.entity_mentions)) or "NA",
        "hashtags": " ".join(post.content_post.hashtags) or "NA",
        "followers_count": post.author,
    }


def build_tags_row(post):
    """Return `post` as a row of a TAGS sheet."""
    return {
        "id_str": post.id,
        "from_user": make_handle(post.author),
        "text": post.text,
        "created_at": post.format_time(V1_TIME_FORMAT),
        "time": "01/02/2020 00:00:00",  # must be ignored: the real column is in the wrong zone
        "in_reply_to_user_id_str": post.reply and post.reply.author,
        "from_user_id_str": post.author,
        "user_followers_count": post.author,
        "status_url": f"http://twitter.com/{make_handle(post.author)}/statuses/{post.id}",
        "entities_str": json.dumps(build_v1_entities(post)),
    }


def build_interaction_table(posts):
    rows = [
        (*interaction, post.format_time(), str(post.id))
        for post in posts
        for interaction in post.get_interactions()
    ]
    return pl.DataFrame(rows, ["source", "target", "kind", "time", "post"], orient="row")
