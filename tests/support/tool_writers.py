"""Serialize posts as the tables of the tools that `writers` does not cover."""

import datetime

from tests.support.json_records import build_snscrape_post, build_v1_post
from tests.support.posts import V1_TIME_FORMAT, make_handle
from tests.support.writers import DumpFormat, make_row_writer, write_csv_rows

SQL_TIME_FORMAT = "%Y-%m-%d %H:%M:%S"
NO_IDS = ("author ids", "target ids")


def build_url(post):
    return post and f"https://twitter.com/{make_handle(post.author)}/status/{post.id}"


def get_handle(post):
    return post and make_handle(post.author)


def build_reference(post, post_column=None, id_column=None, handle_column=None):
    """Return the cells that refer to `post`, which may be None, in the named columns."""
    cells = {
        post_column: post and post.id,
        id_column: post and post.author,
        handle_column: get_handle(post),
    }
    cells.pop(None, None)
    return cells


def get_kind(post, retweet, quote, reply, other=None):
    """Return the argument that is named after the first kind that applies to `post`."""
    return retweet if post.retweet else quote if post.quote else reply if post.reply else other


def list_handles(post):
    return [make_handle(account) for account in post.entity_mentions]


def build_hydrator_row(post):
    return {
        **build_reference(post, "id", handle_column="user_screen_name"),
        "created_at": post.format_time(V1_TIME_FORMAT),
        "text": post.text,
        "hashtags": " ".join(post.content_post.hashtags),
        "tweet_url": build_url(post),
        "user_name": "Display Name",
        "user_followers_count": post.author,
        **build_reference(post.retweet, "reweet_id", handle_column="retweet_screen_name"),
        **build_reference(
            post.reply, "in_reply_to_status_id", "in_reply_to_user_id", "in_reply_to_screen_name"
        ),
    }


def build_twarc1_row(post):
    row = build_hydrator_row(post)
    del row["reweet_id"], row["retweet_screen_name"]
    columns = (f"retweet_or_quote_{name}" for name in ("id", "user_id", "screen_name"))
    return {
        **row,
        **build_reference(post.retweet or post.quote, *columns),
        "user_id": post.author,
        "tweet_type": "reply" if post.reply else get_kind(post, "retweet", "quote", "", "original"),
    }


def build_social_feed_manager_row(post):
    return {
        **build_reference(post, "twitter_id", handle_column="screen_name"),
        "created_at": post.format_time(f"{SQL_TIME_FORMAT}+00:00"),
        "hashtags": ", ".join(post.content_post.hashtags),
        "mentions": ", ".join(list_handles(post)),
        "in_reply_to_screen_name": get_handle(post.reply),
        "twitter_url": build_url(post),
        "text": post.text,
        "is_retweet": "Yes" if post.retweet else "No",
        "is_quote": "Yes" if post.quote else "No",
        "url1_expanded": build_url(post.quote),
    }


def build_tcat_row(post):
    return {
        **build_reference(post, "id", "from_user_id", "from_user_name"),
        "time": post.time,
        "text": post.text,
        **build_reference(post.reply, "in_reply_to_status_id", handle_column="to_user_name"),
        "from_user_followercount": post.author,
    }


def build_fourcat_row(post):
    return {
        **build_reference(post, "id", "author_id", "author"),
        "unix_timestamp": post.time,
        "body": post.text,
        "is_retweet": "yes" if post.retweet else "no",
        "retweeted_user": get_handle(post.retweet),
        **build_reference(post.content_post.quote, "quote_tweet_id", handle_column="quote_author"),
        "replied_author": get_handle(post.reply),
        "hashtags": ",".join(post.content_post.hashtags),
        "mentions": ",".join(list_handles(post)),
    }


def build_academictwitter_row(post):
    row = {
        **build_reference(post, "tweet_id", "author_id", "user_username"),
        "text": post.text,
        "created_at": post.format_time(),
        "in_reply_to_user_id": post.reply and post.reply.author,
        "sourcetweet_type": get_kind(post, "retweeted", "quoted", None),
        **build_reference(post.retweet or post.quote, "sourcetweet_id", "sourcetweet_author_id"),
    }
    return {name: "NA" if cell is None else cell for name, cell in row.items()}


def build_twitter_package_row(post):
    return {
        **build_reference(post, "id", handle_column="screenName"),
        "text": post.text,
        "created": post.format_time(SQL_TIME_FORMAT),
        **build_reference(post.reply, "replyToSID", "replyToUID", "replyToSN"),
        "isRetweet": str(bool(post.retweet)).upper(),
    }


def build_tweet_harvest_row(post):
    return {
        **build_reference(post, "id_str", "user_id_str", "username"),
        "created_at": post.format_time(V1_TIME_FORMAT),
        "full_text": post.text,
        "in_reply_to_screen_name": get_handle(post.reply),
        "tweet_url": build_url(post),
    }


def build_twint_row(post):
    """Return `post` as a row of twint 2.1.21, for a collector seven hours ahead of UTC."""

    def build_users(accounts):
        return [{"screen_name": make_handle(account), "id": str(account)} for account in accounts]

    local_time = datetime.datetime.fromtimestamp(post.time + 7 * 3600, datetime.UTC)
    return {
        **build_reference(post, "id", "user_id", "username"),
        "date": f"{local_time:%Y-%m-%d}",
        "time": f"{local_time:%H:%M:%S}",
        "timezone": "+0700",
        "tweet": post.text.replace("\n", " "),
        "mentions": build_users(post.mentions),
        "hashtags": list(post.content_post.hashtags),
        "quote_url": build_url(post.quote),
        **build_reference(post.retweet, "retweet_id", "user_rt_id"),
        "user_rt": post.retweet and post.retweet.text,
        "reply_to": build_users([post.reply.author] if post.reply else []),
    }


def build_information_operations_row(post):
    return {
        **build_reference(post, "tweetid", "userid", "user_screen_name"),
        "tweet_text": post.text,
        "tweet_time": post.format_time("%Y-%m-%d %H:%M"),
        **build_reference(post.reply, "in_reply_to_tweetid", "in_reply_to_userid"),
        "is_retweet": bool(post.retweet),
        **build_reference(post.retweet, "retweet_tweetid", "retweet_userid"),
        "hashtags": list(post.content_post.hashtags),
        "user_mentions": list(post.entity_mentions),
    }


def build_fivethirtyeight_row(post):
    return {
        **build_reference(post, "tweet_id", "alt_external_id"),
        "author": get_handle(post).upper(),
        "content": post.content_post.text,
        "language": "English",
        "publish_date": post.format_time("%m/%d/%Y %H:%M"),
        "post_type": get_kind(post, "RETWEET", "QUOTE_TWEET", None),
        "tco1_step1": build_url(post.quote),
    }


def build_brandwatch_row(post):
    return {
        **build_reference(post, None, "Twitter Author ID", "Author"),
        "Date": post.format_time(f"{SQL_TIME_FORMAT}.0"),
        "Url": build_url(post),
        "Expanded URLs": build_url(post.quote),
        "Full Text": post.text,
        "Mentioned Authors": ", ".join(f"@{handle.lower()}" for handle in list_handles(post)),
        "Twitter Reply to": build_url(post.reply),
        "Twitter Retweet of": build_url(post.retweet),
        "Engagement Type": get_kind(post, "RETWEET", "QUOTE", "REPLY"),
    }


def build_meltwater_row(post):
    text = f"QT @{get_handle(post.quote)}: {post.text} ; {post.quote.text}" if post.quote else None
    return {
        "Date": post.format_time("%d-%b-%Y %I:%M%p"),
        "URL": build_url(post),
        "Opening Text": text or post.text.removeprefix("@"),
        "Hit Sentence": text or post.text,
        "Influencer": f"@{get_handle(post).lower()}",
        "Tweet Id": f'"{post.id}"',
        "Twitter Id": f'"{post.author}"',
        "Twitter Screen Name": "Display Name",
        "Parent URL": build_url(post.retweet or post.quote or post.reply),
    }


def build_talkwalker_row(post):
    return {
        "url": build_url(post),
        "published": post.format_time("%d/%m/%y %H:%M:%S"),
        "content": post.text,
        "parent_url": build_url(post.retweet or post.reply or post),
        "extra_author_attributes.id": f"tw:{post.author}",
        "extra_author_attributes.short_name": get_handle(post),
    }


def build_minet_bluesky_row(post):
    """Return `post` as a row of minet's Bluesky table, where a repost's row is its original's."""

    def build_did(target):
        return target and f"did:plc:{target.author}"

    def build_uri(target):
        return target and f"at://{build_did(target)}/app.bsky.feed.post/{target.id}"

    content = post.content_post
    return {
        "uri": build_uri(content),
        "timestamp_utc": content.time,
        "user_did": build_did(content),
        "original_text": content.text,
        "to_post_uri": build_uri(content.reply),
        "to_user_did": build_did(content.reply),
        "repost_by_user_did": post.retweet and build_did(post),
        "repost_timestamp_utc": post.retweet and post.time,
        "quoted_uri": build_uri(content.quote),
        "quoted_user_did": build_did(content.quote),
        "mentioned_user_dids": "|".join(f"did:plc:{account}" for account in content.mentions),
        "hashtags": "|".join(content.hashtags),
    }


def list_edges(post, name_by_kind):
    """Return the (target, name of the kind) of `post`; a self-loop if it has no interaction."""
    edges = [(target, name_by_kind[kind]) for _, target, kind in post.get_interactions()]
    return edges or [(post.author, name_by_kind["none"])]


def write_nodexl(path, posts):
    names = {"retweet": "Retweet", "quote": "Quote", "reply": "Replies to", "mention": "Mentions"}
    rows = [
        {
            "Vertex 1": get_handle(post).lower(),
            "Vertex 2": make_handle(target).lower(),
            "Relationship": name,
            "Relationship Date (UTC)": post.format_time(SQL_TIME_FORMAT),
            "Tweet": post.content_post.text,
            "Imported ID": post.id,
        }
        for post in posts
        for target, name in list_edges(post, names | {"none": "Tweet"})
    ]
    write_csv_rows(path, rows)


def write_vosonsml(path, posts):
    names = {"retweet": "retweet", "quote": "quote", "reply": "reply", "mention": "tweet mention"}
    rows = [
        {
            "from": post.author,
            "to": target,
            "status_id": post.id,
            "created_at": post.format_time(SQL_TIME_FORMAT),
            "edge_type": name,
        }
        for post in posts
        for target, name in list_edges(post, names | {"none": "tweet"})
    ]
    write_csv_rows(path, rows)


def flatten_object(value, prefix=""):
    """Return the dict `value` with dotted keys for its nested dicts, as `json_normalize` does."""
    cells = {}
    for key, member in value.items():
        if isinstance(member, dict):
            cells |= flatten_object(member, f"{prefix}{key}.")
        else:
            cells[f"{prefix}{key}"] = member
    return cells


def make_data_frame_writer(build_value):
    """Return a writer of the union of the objects' keys, with a repr for each nested value."""

    def write_data_frame(path, posts):
        rows = [build_value(post) for post in posts]
        empty_row = dict.fromkeys(name for row in rows for name in row)
        write_csv_rows(path, [empty_row | row for row in rows])

    return write_data_frame


FORMATS = {
    "twarc1": DumpFormat("twarc1 json2csv", make_row_writer(build_twarc1_row), (), ("target ids",)),
    "Hydrator": DumpFormat("hydrator", make_row_writer(build_hydrator_row), ("quote",), NO_IDS),
    "Social Feed Manager": DumpFormat(
        "social feed manager", make_row_writer(build_social_feed_manager_row), (), NO_IDS
    ),
    # DMI-TCAT and the archives name the quoted post, but not its author.
    "DMI-TCAT": DumpFormat(
        "dmi-tcat", make_row_writer(build_tcat_row), ("quote",), ("target ids",)
    ),
    "information operations": DumpFormat(
        "information operations",
        make_row_writer(build_information_operations_row),
        ("quote",),
        ("seconds",),
    ),
    "4CAT": DumpFormat("4cat", make_row_writer(build_fourcat_row), (), ("target ids",)),
    "academictwitteR, tidy": DumpFormat(
        "academictwitter tidy", make_row_writer(build_academictwitter_row), (), ("target ids",)
    ),
    "twitteR": DumpFormat(
        "twitteR", make_row_writer(build_twitter_package_row), ("quote",), NO_IDS
    ),
    "tweet-harvest": DumpFormat(
        "tweet-harvest", make_row_writer(build_tweet_harvest_row), ("quote",), ("target ids",)
    ),
    "twint": DumpFormat("twint", make_row_writer(build_twint_row), (), ("target ids",)),
    "FiveThirtyEight": DumpFormat(
        "fivethirtyeight",
        make_row_writer(build_fivethirtyeight_row),
        ("retweet", "reply"),
        ("target ids", "seconds"),
    ),
    "Brandwatch": DumpFormat(
        "brandwatch", make_row_writer(build_brandwatch_row), (), ("target ids",)
    ),
    "Meltwater": DumpFormat(
        "meltwater", make_row_writer(build_meltwater_row), (), ("target ids", "seconds")
    ),
    "Talkwalker": DumpFormat(
        "talkwalker", make_row_writer(build_talkwalker_row), ("quote",), ("target ids",)
    ),
    "NodeXL": DumpFormat("nodexl", write_nodexl, (), NO_IDS),
    "vosonSML": DumpFormat("vosonsml", write_vosonsml),
    "pandas, v1.1": DumpFormat("pandas v1.1", make_data_frame_writer(build_v1_post)),
    "pandas, normalized v1.1": DumpFormat(
        "pandas v1.1",
        make_data_frame_writer(lambda post: flatten_object(build_v1_post(post, "extended"))),
    ),
    "pandas, snscrape": DumpFormat("pandas snscrape", make_data_frame_writer(build_snscrape_post)),
    "minet Bluesky": DumpFormat(
        "minet bluesky", make_row_writer(build_minet_bluesky_row), platform="bluesky"
    ),
}
