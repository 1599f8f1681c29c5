"""Posts as the JSON of the platforms' APIs and of scrapers."""

from tests.support.posts import V1_TIME_FORMAT, make_handle


def build_v1_user(account):
    counts = {"followers_count": account, "friends_count": 5, "statuses_count": 9}
    return {"id": account, "id_str": str(account), "screen_name": make_handle(account), **counts}


def build_v1_entities(post):
    users = [
        {"id": account, "id_str": str(account), "screen_name": make_handle(account)}
        for account in post.entity_mentions
    ]
    return {"hashtags": [{"text": tag} for tag in post.hashtags], "user_mentions": users}


def build_v1_post(post, style="full_text"):
    """Return `post` as an API v1.1 object. `style` is "text", "full_text" or "extended"."""
    value = {
        "created_at": post.format_time(V1_TIME_FORMAT),
        "id": post.id,
        "id_str": str(post.id),
        "user": build_v1_user(post.author),
        "in_reply_to_user_id_str": post.reply and str(post.reply.author),
        "in_reply_to_screen_name": post.reply and make_handle(post.reply.author),
        "in_reply_to_status_id_str": post.reply and str(post.reply.id),
        "is_quote_status": bool(post.content_post.quote),
    }
    if style == "extended":
        value |= {
            "text": post.text[:20],
            "truncated": True,
            "entities": {"hashtags": [], "user_mentions": []},
            "extended_tweet": {"full_text": post.text, "entities": build_v1_entities(post)},
        }
    else:
        value |= {style: post.text, "entities": build_v1_entities(post)}
    if post.retweet:
        value["retweeted_status"] = build_v1_post(post.retweet, style)
    if post.content_post.quote:
        value["quoted_status"] = build_v1_post(post.content_post.quote, style)
    return value


def build_v2_user(account):
    counts = {"followers_count": account, "following_count": 5, "tweet_count": 9}
    return {"id": str(account), "username": make_handle(account), "public_metrics": counts}


def build_v2_post(post, noun="tweet", mention_ids=True):
    """Return `post` as an API v2 object whose field names use `noun`, "tweet" or "post".

    Unless `mention_ids`, its mentions have only handles.
    """
    mentions = []
    for account in post.entity_mentions:
        mention = {"username": make_handle(account)}
        if mention_ids:
            mention["id"] = str(account)
        mentions.append(mention)
    value = {
        "id": str(post.id),
        "created_at": post.format_time(),
        "author_id": str(post.author),
        "text": post.text,
        "entities": {"mentions": mentions, "hashtags": [{"tag": tag} for tag in post.hashtags]},
    }
    if post.references:
        value[f"referenced_{noun}s"] = [
            {"type": reference_type, "id": str(referenced.id)}
            for reference_type, referenced in post.references.items()
        ]
    if post.reply:
        value["in_reply_to_user_id"] = str(post.reply.author)
    return value


def build_v2_page(posts, noun="tweet", mention_ids=True):
    """Return `posts` as an API v2 page. `noun` and `mention_ids` apply to every post."""
    included_posts = {
        referenced.id: referenced for post in posts for referenced in post.references.values()
    }
    accounts = dict.fromkeys(
        account
        for post in [*posts, *included_posts.values()]
        for account in (post.author, *post.entity_mentions)
    )
    includes = {
        "users": [build_v2_user(account) for account in accounts],
        f"{noun}s": [build_v2_post(post, noun, mention_ids) for post in included_posts.values()],
    }
    return {
        "data": [build_v2_post(post, noun, mention_ids) for post in posts],
        "includes": includes,
    }


def build_v2_stream_line(post):
    return build_v2_page([post]) | {"data": build_v2_post(post)}


def build_v2_flattened_post(post):
    """Return `post` as twarc2 flattens it, with its author and referenced posts inlined."""
    value = build_v2_post(post) | {"author": build_v2_user(post.author)}
    if post.references:
        value["referenced_tweets"] = [
            {"type": reference_type, **build_v2_flattened_post(referenced)}
            for reference_type, referenced in post.references.items()
        ]
    return value


def build_snscrape_post(post):
    """Return `post` as one of snscrape's JSON lines."""

    def build_user(account):
        return {"id": account, "username": make_handle(account), "followersCount": account}

    return {
        "_type": "snscrape.modules.twitter.Tweet",
        "id": post.id,
        "date": post.format_time("%Y-%m-%dT%H:%M:%S+00:00"),
        "content": post.text,
        "user": build_user(post.author),
        "retweetedTweet": post.retweet and build_snscrape_post(post.retweet),
        "quotedTweet": post.quote and build_snscrape_post(post.quote),
        "inReplyToUser": post.reply and build_user(post.reply.author),
        "mentionedUsers": [build_user(account) for account in post.entity_mentions] or None,
        "hashtags": list(post.hashtags) or None,
    }


def build_graphql_post(post):
    """Return `post` as X's web client receives it. `post.id` selects one of three user schemas."""
    name = {"screen_name": make_handle(post.author)}
    user_variants = [
        {"legacy": name | {"followers_count": post.author}},
        {"core": name, "legacy": {"followers_count": post.author}},
        {"core": name, "relationship_counts": {"followers": post.author}},
    ]
    user = {"rest_id": str(post.author), **user_variants[post.id % 3]}
    legacy = build_v1_post(post)
    for key in ("user", "retweeted_status", "quoted_status"):
        legacy.pop(key, None)
    value = {"rest_id": str(post.id), "core": {"user_results": {"result": user}}}
    if post.retweet:
        legacy["retweeted_status_result"] = {"result": build_graphql_post(post.retweet)}
    if post.quote:
        quoted = build_graphql_post(post.quote)
        value["quoted_status_result"] = {
            "result": {"__typename": "TweetWithVisibilityResults", "tweet": quoted}
        }
    return value | {"legacy": legacy}


def build_zeeschuimer_item(post):
    return {
        "id": 7,
        "item_id": str(post.id),
        "source_platform": "twitter.com",
        "data": build_graphql_post(post),
    }


def build_jetstream_event(post):
    """Return `post` as a Jetstream commit event in the first envelope format."""

    def build_link(target):
        return {"uri": f"at://did:plc:{target.author}/app.bsky.feed.post/{target.id}"}

    if post.retweet:
        collection = "app.bsky.feed.repost"
        record = {"subject": build_link(post.retweet)}
    else:
        collection = "app.bsky.feed.post"
        mentions = [
            {"$type": "app.bsky.richtext.facet#mention", "did": f"did:plc:{account}"}
            for account in post.mentions
        ]
        hashtags = [{"$type": "app.bsky.richtext.facet#tag", "tag": tag} for tag in post.hashtags]
        record = {"text": post.text, "facets": [{"features": mentions + hashtags}]}
    if post.quote:
        record["embed"] = {"$type": "app.bsky.embed.record", "record": build_link(post.quote)}
    if post.reply:
        record["reply"] = {"parent": build_link(post.reply)}
    commit = {
        "operation": "create",
        "collection": collection,
        "rkey": str(post.id),
        "record": record | {"createdAt": post.format_time()},
    }
    return {
        "did": f"did:plc:{post.author}",
        "time_us": post.time * 10**6,
        "kind": "commit",
        "commit": commit,
    }


def build_jetstream_v2_message(post):
    event = build_jetstream_event(post)
    return {"$type": "message", "payload": {"seq": 1, "did": event["did"], **event["commit"]}}


def build_vk_post(post):
    """Return `post` as an item of VK's `wall.get`."""
    value = {"id": post.id, "owner_id": post.author, "from_id": post.author, "date": post.time}
    if post.retweet:
        return value | {"text": "", "copy_history": [build_vk_post(post.retweet)]}
    mentions = [f"[id{account}|Name]" for account in post.mentions]
    hashtags = [f"#{tag}" for tag in post.hashtags]
    return value | {"text": " ".join([*mentions, post.body, *hashtags])}


def build_vk_response(posts):
    return {"response": {"items": [build_vk_post(post) for post in posts]}}
