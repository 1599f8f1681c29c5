"""Extract a day's actions: which account shared which object at what time, on each trace."""

from collections.abc import Collection

import msgspec
import polars as pl

from dayweave.analyses.coordination.settings import Trace
from dayweave.analyses.coordination.similarity import compute_text_keys
from dayweave.dumps.snowflake import decode_id_time, get_plausible_id_time
from dayweave.graphs.stages import UBIQUITOUS_FRACTION

NOMINAL_STEP_SECONDS = 300  # a clock time is a multiple of this once in 300 times
MAX_NOMINAL_FRACTION = 0.5
MIN_UBIQUITOUS_ACCOUNTS = 100  # a hashtag of fewer accounts may be one group's own
TRACKING_PARAMETERS = r"[?&](utm_\w+|fbclid|gclid|igshid|feature|si|smid|smtyp|ref_src)=[^&]*"


class ActionCounts(msgspec.Struct):
    """What the aggregate needs to know about a day's posts, besides their actions."""

    posts: int
    posts_without_clock_time: int


def extract_actions(
    posts: pl.DataFrame, retweets: pl.DataFrame, excluded_accounts: Collection[str], timezone: str
) -> tuple[pl.DataFrame, ActionCounts]:
    """Return the actions in one day's `posts`, by trace and then by time, and the day's counts.

    `retweets` has the `row` and `target` of each retweet. The actions have the columns `trace`,
    `row`, `account`, `second` (Unix time), `delay` (since the reshared post, if that is known) and
    `keys`: hashes, of which two actions on the same object have at least one in common.
    """
    posts = posts.with_row_index("row").with_columns(second=pl.col("time").dt.epoch("s"))
    has_clock_time = posts.select(_has_clock_time(timezone)).to_series()
    counts = ActionCounts(len(posts), len(posts) - int(has_clock_time.sum()))
    posts = posts.filter(has_clock_time).join(retweets, on="row", how="left", maintain_order="left")
    is_excluded = pl.any_horizontal(pl.col("author", "target").is_in(excluded_accounts))
    posts = posts.filter(~is_excluded.fill_null(False)).rename({"author": "account"})

    # A retweet's text, URLs and hashtags are its original's, so it counts on one trace only.
    is_retweet = pl.coalesce("root", "target").is_not_null()
    is_retweet |= pl.col("text").str.starts_with("RT @").fill_null(False)
    originals = posts.filter(~is_retweet)
    tables = {
        "reshare": _hash_objects(_list_objects(posts.filter(is_retweet), "reshare")).with_columns(
            delay=_compute_delay()
        ),
        "url": _hash_objects(_list_objects(originals, "url")),
        "text": _sketch_objects(originals.drop_nulls("text")),
        "hashtags": _hash_objects(_list_objects(_drop_ubiquitous_hashtags(originals), "hashtags")),
    }
    actions = pl.concat(
        (table.with_columns(trace=pl.lit(trace)) for trace, table in tables.items()), how="diagonal"
    )
    return actions.select("trace", "row", "account", "second", "delay", "keys"), counts


def _list_objects(posts: pl.DataFrame, trace: Trace) -> pl.DataFrame:
    """Return a row of `posts` for each `object` that it has on `trace`, other than `text`."""
    if trace == "reshare":  # some formats have no id of the original; "RT @" text identifies it
        objects = pl.concat_list(pl.coalesce("root", "text"))
    elif trace == "url":
        objects = pl.col("urls").list.eval(normalize_url(pl.element()))
        objects = objects.list.unique(maintain_order=True)
    else:
        objects = pl.concat_list(pl.col("hashtags").list.sort().list.join(" "))
    return posts.with_columns(object=objects).explode("object").filter(pl.col("object") != "")


def normalize_url(url: pl.Expr) -> pl.Expr:
    """Remove the scheme, `www.`, tracking parameters and a trailing slash from `url`."""
    url = url.str.replace(r"(?i)^https?://(www\.|m\.|mobile\.)?", "")
    url = url.str.replace_all(TRACKING_PARAMETERS, "").str.replace(r"^([^?]*?)&", "$1?")
    return url.str.strip_chars_end("/")


def _hash_objects(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(keys=pl.concat_list(pl.col("object").hash()))


def _sketch_objects(posts: pl.DataFrame) -> pl.DataFrame:
    keys, is_valid = compute_text_keys(posts["text"])
    return posts.with_columns(keys=pl.Series(keys).cast(pl.List(pl.UInt64))).filter(is_valid)


def _has_clock_time(timezone: str) -> pl.Expr:
    """Return whether a post's time is neither a date alone nor rounded to 5 minutes or more."""
    local_time = pl.col("time").dt.convert_time_zone(timezone).dt.time()
    is_round = pl.col("second") % NOMINAL_STEP_SECONDS == 0
    is_nominal = is_round & (is_round.mean() > MAX_NOMINAL_FRACTION)
    is_midnight = local_time == pl.time(0)
    return ~is_nominal & ~(is_midnight & (is_midnight.sum() > 1))


def _compute_delay() -> pl.Expr:
    """Return the seconds from a reshared post to its reshare, by its stated time or else its id."""
    has_snowflake_id = get_plausible_id_time(pl.col("post"), pl.col("time")).is_not_null()
    id_time = pl.when(has_snowflake_id).then(decode_id_time(pl.col("root")))
    delay = (pl.col("time") - pl.coalesce("root_time", id_time)).dt.total_seconds()
    return delay.clip(0, 2**31 - 1).cast(pl.Int32)


def _drop_ubiquitous_hashtags(posts: pl.DataFrame) -> pl.DataFrame:
    """Return `posts` without those whose only hashtags are on nearly every tagged post."""
    tagged = posts.filter(pl.col("hashtags").list.len() > 0)
    uses = tagged.select("account", "hashtags").explode("hashtags").group_by("hashtags")
    ubiquitous = uses.agg(pl.len(), pl.col("account").n_unique()).filter(
        pl.col("len") > UBIQUITOUS_FRACTION * len(tagged),
        pl.col("account") >= MIN_UBIQUITOUS_ACCOUNTS,
    )
    is_specific = ~pl.element().is_in(ubiquitous["hashtags"].to_list())
    return tagged.filter(pl.col("hashtags").list.eval(is_specific).list.any())
