"""Convert simulated posts to the API v2 pages that twarc2 saves."""

import calendar
import re
import time
from collections.abc import Iterator
from functools import cache
from typing import Any

import polars as pl

from dayweave.simulate.population import Population
from dayweave.simulate.scenario import Scenario
from dayweave.simulate.text import generate_sentences, get_hashtag

PAGE_SIZE = 100
FIRST_ACCOUNT_ID = 10**9
TWITTER_EPOCH_MS = 1_288_834_974_657
MAX_RETWEET_LENGTH = 140
REFERENCE_TYPES = {"retweet": "retweeted", "quote": "quoted", "reply": "replied_to"}
POST_COLUMNS = (
    "number",
    "second",
    "author",
    "tag",
    "kind",
    "target",
    "original_number",
    "original_second",
    "text",
)
type JsonObject = dict[str, Any]


def format_account_id(account: int) -> str:
    """Return the id in the dumps of the account with the index `account`."""
    return str(FIRST_ACCOUNT_ID + account)


def _format_handle(account: int) -> str:
    return f"sim_{account}"


def _find_entities(text: str) -> JsonObject:
    """Return the hashtags and URLs in `text`, in the form of a post's `entities`."""
    return {
        "hashtags": [
            {"start": match.start(), "end": match.end(), "tag": match[1]}
            for match in re.finditer(r"#(\w+)", text)
        ],
        "urls": [
            {"start": match.start(), "end": match.end(), "url": match[0], "expanded_url": match[0]}
            for match in re.finditer(r"https://\S+", text)
        ],
    }


class PageBuilder:
    """Builds the pages for the posts of `population` in `scenario`."""

    def __init__(self, scenario: Scenario, population: Population) -> None:
        self.population = population
        self.start_timestamp = calendar.timegm(scenario.start.timetuple())
        self.get_sentences = cache(lambda tag: generate_sentences(tag, scenario.seed))

    def iterate_pages(self, posts: pl.DataFrame) -> Iterator[JsonObject]:
        """Yield `posts`, a result of `add_campaign_posts`, as search pages: newest first."""
        for page_posts in posts.select(POST_COLUMNS).reverse().iter_slices(PAGE_SIZE):
            yield self._build_page(page_posts)

    def _build_page(self, posts: pl.DataFrame) -> JsonObject:
        data = []
        originals_by_id = {}
        accounts: dict[int, None] = {}  # an insertion-ordered set
        for row in posts.iter_rows():
            number, second, author, tag, kind, target, original_number, original_second, text = row
            accounts[author] = None
            if kind is not None:
                accounts[target] = None
            if kind not in REFERENCE_TYPES:
                post = self._build_post(number, second, author, tag, target)
                if text is not None:
                    post |= {"text": text, "entities": _find_entities(text)}
                data.append(post)
                continue
            original = self._build_post(original_number, original_second, target, tag, None)
            originals_by_id[original["id"]] = original
            data.append(self._build_reaction(number, second, author, tag, kind, target, original))
        includes = {"users": [self._build_user(account) for account in accounts]}
        if originals_by_id:
            includes["tweets"] = list(originals_by_id.values())
        meta = {"newest_id": data[0]["id"], "oldest_id": data[-1]["id"], "result_count": len(data)}
        return {"data": data, "includes": includes, "meta": meta, "__twarc": {"simulated": True}}

    def _build_post(
        self,
        number: int,
        second: int,
        author: int,
        tag: int,
        mentioned_account: int | None,
        retweeted_text: str = "",
    ) -> JsonObject:
        """Return a post object. With `retweeted_text`, it is a retweet of `mentioned_account`."""
        timestamp = self.start_timestamp + second
        # A Snowflake id: the milliseconds since Twitter's epoch, then a 22-bit serial number.
        post_id = str(((1000 * timestamp - TWITTER_EPOCH_MS) << 22) + number)
        hashtag = get_hashtag(tag)
        sentences = self.get_sentences(tag)
        text = retweeted_text or f"{sentences[number % len(sentences)]} #{hashtag}"
        entities: JsonObject = {}
        if mentioned_account is not None:
            username = _format_handle(mentioned_account)
            if retweeted_text:
                text = f"RT @{username}: {text}"
                start = len("RT ")
            else:
                text = f"@{username} {text}"
                start = 0
            entities["mentions"] = [
                {
                    "start": start,
                    "end": start + 1 + len(username),
                    "username": username,
                    "id": format_account_id(mentioned_account),
                }
            ]
        hashtag_start = len(text) - len(hashtag) - 1
        if retweeted_text and len(text) > MAX_RETWEET_LENGTH:  # truncation removes the hashtag
            text = text[: min(MAX_RETWEET_LENGTH - 1, hashtag_start)] + "…"
        else:
            entities["hashtags"] = [{"start": hashtag_start, "end": len(text), "tag": hashtag}]
        return {
            "id": post_id,
            "created_at": time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(timestamp)),
            "author_id": format_account_id(author),
            "conversation_id": post_id,
            "text": text,
            "lang": "en",
            "source": "dayweave simulate",
            "possibly_sensitive": False,
            "reply_settings": "everyone",
            "entities": entities,
            "public_metrics": {
                "retweet_count": 0,
                "reply_count": 0,
                "like_count": 0,
                "quote_count": 0,
            },
        }

    def _build_reaction(
        self,
        number: int,
        second: int,
        author: int,
        tag: int,
        kind: str,
        target: int,
        original: JsonObject,
    ) -> JsonObject:
        """Return a retweet, quote or reply, as `kind` specifies, that references `original`."""
        retweeted_text = original["text"] if kind == "retweet" else ""
        mentioned_account = None if kind == "quote" else target
        post = self._build_post(number, second, author, tag, mentioned_account, retweeted_text)
        post["referenced_tweets"] = [{"type": REFERENCE_TYPES[kind], "id": original["id"]}]
        if kind == "reply":
            post["in_reply_to_user_id"] = original["author_id"]
            post["conversation_id"] = original["id"]
        return post

    def _build_user(self, account: int) -> JsonObject:
        popularity = float(self.population.popularity[account])
        activity = float(self.population.activity[account])
        return {
            "id": format_account_id(account),
            "username": _format_handle(account),
            "name": f"Simulated account {account}",
            "description": "This account and everything it posts were made up by a simulation.",
            "created_at": "2010-11-05T12:00:00.000Z",
            "protected": False,
            "verified": popularity > 100,
            "public_metrics": {
                "followers_count": int(90 * popularity**1.4),
                "following_count": int(200 * activity**0.5),
                "tweet_count": int(2000 * activity),
                "listed_count": int(popularity),
            },
        }
