"""A post independent of its format, and simulated lists of them."""

import time
from dataclasses import dataclass

from dayweave.simulate.population import generate_population
from dayweave.simulate.posts import simulate_day
from dayweave.simulate.scenario import Scenario
from dayweave.simulate.text import generate_sentences, get_hashtag

NOON = 1_600_084_800  # 2020-09-14 12:00 UTC
FIRST_POST_ID = 1_305_476_000_000_000_001
V1_TIME_FORMAT = "%a %b %d %H:%M:%S +0000 %Y"


@dataclass
class Post:
    """A format-independent post. `body` is its text without mentions and hashtags."""

    id: int
    author: int
    time: int = NOON
    body: str = "hello"
    hashtags: tuple = ()
    mentions: tuple = ()
    retweet: Post | None = None
    quote: Post | None = None
    reply: Post | None = None

    @property
    def entity_mentions(self):
        """The mentions in Twitter's order: the retweeted or replied-to account is first."""
        if self.retweet:
            return (self.retweet.author, *self.retweet.entity_mentions)
        if self.reply:
            return (self.reply.author, *self.mentions)
        return self.mentions

    @property
    def text(self):
        if self.retweet:
            return f"RT @{make_handle(self.retweet.author)}: {self.retweet.text}"
        mentions = [f"@{make_handle(account)}" for account in self.entity_mentions]
        hashtags = [f"#{tag}" for tag in self.hashtags]
        return " ".join([*mentions, self.body, *hashtags])

    @property
    def content_post(self):
        """The retweeted post, or this post if it is not a retweet."""
        return self.retweet or self

    @property
    def references(self):
        """The referenced posts, by API v2's reference type."""
        posts = {"retweeted": self.retweet, "quoted": self.quote, "replied_to": self.reply}
        return {reference_type: post for reference_type, post in posts.items() if post}

    def format_time(self, time_format="%Y-%m-%dT%H:%M:%S.000Z"):
        return time.strftime(time_format, time.gmtime(self.time))

    def get_interactions(self):
        """Return the (source, target, kind) tuples: the oracle for the interaction rules."""
        kind_by_target = dict.fromkeys(self.mentions, "mention")
        if self.reply:
            kind_by_target[self.reply.author] = "reply"
        if self.quote:
            kind_by_target[self.quote.author] = "quote"
        if self.retweet:
            kind_by_target = {self.retweet.author: "retweet"}
        return [
            (str(self.author), str(target), kind)
            for target, kind in kind_by_target.items()
            if target != self.author
        ]


def make_handle(account):
    return f"User_{account}"


def make_account_id(account, platform):
    """Return the id that dayweave gives the account number `account` of `platform`."""
    templates = {"bluesky": "did:plc:{}", "mastodon": "user_{}@example.org"}
    return templates.get(platform, "{}").format(account)


def simulate_posts(days=2, accounts=60, seed=0):
    """Return the posts of a simulation with `days` days, `accounts` accounts and `seed`."""
    scenario = Scenario(days, accounts, seed)
    population = generate_population(scenario)
    day_parameters = scenario.sample_day_parameters()
    sentences_by_tag = {}

    def build_post(number, second, author, tag):
        if tag not in sentences_by_tag:
            sentences_by_tag[tag] = generate_sentences(tag, seed)
        sentence = sentences_by_tag[tag][number % 200]
        return Post(
            id=FIRST_POST_ID + 10**7 * second + number,
            author=1000 + author,
            time=NOON + second,
            body=f'{sentence}, "é"\n😀',
            hashtags=(get_hashtag(tag),),
            # Originals have mentions too, so that a retweet has mentions that are not its own.
            mentions=(1001 + author, 1003 + author)[: number % 3],
        )

    posts = []
    for day in range(days):
        for row in simulate_day(scenario, population, day_parameters, day).iter_rows(named=True):
            post = build_post(row["number"], row["second"], row["author"], row["tag"])
            if row["kind"] == "mention":
                post.mentions = (1000 + row["target"],)
            elif row["kind"]:
                original = build_post(
                    row["original_number"], row["original_second"], row["target"], row["tag"]
                )
                setattr(post, row["kind"], original)
            posts.append(post)
    return posts
