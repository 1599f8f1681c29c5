"""The tools' other versions and quirks, and the steps that their formats share."""

import json
from functools import partial

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dayweave.dumps.formats.tool_tables import conversions, literals, steps
from tests.support import tool_writers
from tests.support.json_records import build_snscrape_post, build_v1_post
from tests.support.posts import NOON, Post
from tests.support.table_rows import (
    build_rtweet_row,
    build_tags_row,
    build_twarc_csv_row,
    build_twitwi_row,
)
from tests.support.writers import write_csv_rows

MAY_10_ID = "1524134711784497730"  # 2022-05-10 21:10:07 UTC
URL = "https://example.org/a,b?c=1"


def evaluate(build_expression, cells):
    table = pl.DataFrame({"cell": cells}, {"cell": pl.String})
    return table.select(build_expression(pl.col("cell"))).to_series().to_list()


def read_rows(read, *rows):
    return read(partial(write_csv_rows, rows=rows))


@settings(max_examples=25)
@given(st.lists(st.text("ab'\"\\{}[](),: \n\xa0é\u200d😀", min_size=1), min_size=1))
def test_find_member_equals_python_value_in_repr_and_json(texts):
    decoy = "'name': 'x', \"name\": \"x\""
    values = [{"a": text, "b": decoy, "c": [{"name": "x"}], "name": text} for text in texts]
    cells = [serialize(value) for serialize in (repr, json.dumps) for value in values]
    actual = evaluate(lambda cell: literals.parse_scalar(literals.find_member(cell, "name")), cells)
    assert actual == texts * 2


def test_find_member_reads_calls_and_python_2_and_gives_null_otherwise():
    cells = [
        "{'date': datetime.datetime(2022, 5, 10, tzinfo=utc), 'id': 12}",
        "User(user_id=3, id=12)",
        "{u'id': 12L}",
        "{'id': None}",
        "{'user': {'id': 12}}",
        "'id': 12",
    ]
    actual = evaluate(lambda cell: literals.parse_scalar(literals.find_member(cell, "id")), cells)
    assert actual == ["12", "12", "12", None, None, None]


def test_parse_post_url_gives_id_and_handle():
    expected = {
        "https://twitter.com/#!/Ana/status/12": ("12", "Ana"),
        "http://mobile.x.com/ana/statuses/12?s=20": ("12", "ana"),
        "https://twitter.com/i/web/status/12": ("12", None),
        "https://x.com/undefined/status/12": ("12", None),
        "https://netflix.com/ana/status/12": (None, None),
    }
    actual = evaluate(
        lambda cell: pl.concat_list(steps.parse_post_url(cell)),
        list(expected),
    )
    assert list(map(tuple, actual)) == list(expected.values())


@pytest.mark.parametrize(
    ("default_order", "expected"),
    [
        ("day_first", "2022-10-05 21:10"),
        ("month_first", "2022-05-10 21:10"),
        (None, "5/10/22 21:10"),
    ],
)
def test_date_order_follows_post_id_then_default(default_order, expected):
    times = ["5/10/2022 21:10", "10.05.22 21:10", "22/05/10 21:10", "5/10/22 21:10"]
    table = pl.DataFrame({"time": times, "post": [MAY_10_ID] * 3 + [None]})
    actual = conversions.make_date_step(default_order)(table)["time"].to_list()
    assert actual == ["2022-05-10 21:10"] * 3 + [expected]


def test_language_names_become_tags():
    table = pl.DataFrame({"language": ["English", "Simplified Chinese", "pt-BR", "Unknown", None]})
    actual = conversions.convert_language_names(table)["language"].to_list()
    assert actual == ["en", "zh", "pt-BR", None, None]


QUOTE = Post(2, 11, quote=Post(1, 10))
LINKS = [URL, "https://twitter.com/User_10/status/1", "https://x.com/User_11/status/2/photo/1"]
URL_OBJECTS = [{"url": "https://t.co/a", "expanded_url": link} for link in LINKS]
ROWS_WITH_URLS = {
    "twarc-csv": build_twarc_csv_row(QUOTE) | {"entities.urls": json.dumps(URL_OBJECTS)},
    "twarc-csv strings": build_twarc_csv_row(QUOTE, True) | {"entities.urls": json.dumps(LINKS)},
    "twitwi": build_twitwi_row(QUOTE) | {"links": "|".join(LINKS), "text": " ".join(LINKS)},
    "rtweet": build_rtweet_row(QUOTE) | {"urls_expanded_url": " ".join(LINKS)},
    "tags": build_tags_row(QUOTE) | {"entities_str": json.dumps({"urls": URL_OBJECTS[:1]})},
    "twarc1": tool_writers.build_twarc1_row(QUOTE) | {"urls": " ".join(LINKS)},
    "tcat": tool_writers.build_tcat_row(QUOTE) | {"urls_expanded": f"{URL}; {LINKS[2]}"},
    "4cat": tool_writers.build_fourcat_row(QUOTE)
    | {"urls": ",".join(LINKS), "language_guess": "de"},
    "twint": tool_writers.build_twint_row(QUOTE) | {"urls": LINKS, "language": "de"},
    "archives": tool_writers.build_information_operations_row(QUOTE)
    | {"urls": f"[{URL}]", "tweet_language": "de"},
    "538": tool_writers.build_fivethirtyeight_row(QUOTE)
    | {"tco2_step1": URL, "language": "German"},
    "brandwatch": tool_writers.build_brandwatch_row(QUOTE)
    | {"Expanded URLs": ", ".join(LINKS), "Language": "de"},
    "pandas": build_v1_post(QUOTE) | {"entities": {"urls": URL_OBJECTS}},
    "snscrape": build_snscrape_post(QUOTE) | {"links": [{"text": "a", "url": URL}]},
}


def test_tools_give_language_and_expanded_urls_without_quote_and_media_links(read):
    for name, row in ROWS_WITH_URLS.items():
        posts = read_rows(read, row | {"lang": "de"}).read_day_tables("posts")
        assert posts.select("language", "urls").rows() == [("de", [URL])], name


@pytest.mark.parametrize("batch_rows", [1, 1000])
def test_twitwi_retweeted_row_is_post_only_within_span_of_whole_file(read, monkeypatch, batch_rows):
    monkeypatch.setattr("dayweave.dumps.text.CHUNK_BYTES", 200)
    monkeypatch.setattr("dayweave.dumps.text.HEAD_LENGTH", 300)
    monkeypatch.setattr("dayweave.dumps.tables.reader.MAX_BATCH_ROWS", batch_rows)
    hours_and_marks = [(0, None), (-2, "retweet"), (-3, "quote"), (-9, "retweet"), (-5, "api")]
    rows = [
        build_twitwi_row(Post(index + 1, 10, NOON + 3600 * hours), mark)
        for index, (hours, mark) in enumerate(hours_and_marks)
    ]
    run = read_rows(read, *rows)
    assert run.read_day_tables("posts")["post"].to_list() == ["5", "2", "1"]
    assert run.audit["dump"]["skipped"] == 2


def test_twitwi_quote_keeps_only_own_text_and_entities(read):
    own_text = "@User_12 « so: » true #Both"
    quoted_text = f"User_10: @User_12 @User_13 #both #other {URL} — {LINKS[1]}"
    row = build_twitwi_row(Post(2, 11, mentions=(12, 13), quote=Post(1, 10)))
    cells = {"text": f"{own_text} « {quoted_text} »", "hashtags": "both|other", "links": URL}
    run = read_rows(read, row | cells)
    assert run.interactions == [("11", "10", "quote"), ("11", "12", "mention")]
    posts = run.read_day_tables("posts")
    assert posts.select("text", "hashtags", "urls").rows() == [(own_text, ["both"], [])]


def test_twarc_csv_inlined_references_are_context_but_a_sorted_thread_is_not(read):
    first = Post(1, 10, NOON - 2 * 86_400)
    second = Post(2, 11, NOON - 86_400, reply=first)
    thread = [first, second, Post(3, 12, NOON, reply=second)]
    assert len(read_rows(read, *map(build_twarc_csv_row, thread)).days) == 3
    search = [second, Post(5, 12, NOON + 9, retweet=second), first, Post(4, 13, retweet=first)]
    assert read_rows(read, *map(build_twarc_csv_row, search)).post_counts == {"2020-09-14": 2}


def test_twarc1_reply_that_quotes_has_both_targets_and_2018_spelling(read):
    row = tool_writers.build_twarc1_row(Post(3, 12, quote=Post(1, 10), reply=Post(2, 11)))
    row["reweet_or_quote_id"] = row.pop("retweet_or_quote_id")
    assert read_rows(read, row).interactions == [("12", "10", "quote"), ("12", "11", "reply")]


def test_rounded_ids_are_ignored_where_handle_and_url_are_exact(read):
    row = tool_writers.build_hydrator_row(Post(3, 12, reply=Post(2, 11)))
    rounded = dict.fromkeys(("id", "in_reply_to_user_id", "in_reply_to_status_id"), "1.52E+18")
    run = read_rows(read, row | rounded)
    assert run.interactions == [("user_12", "user_11", "reply")]
    assert run.read_day_tables("posts")["post"].to_list() == ["3"]


def test_reply_to_own_post_does_not_pair_author_with_leading_mention(read):
    row = tool_writers.build_academictwitter_row(Post(3, 12, mentions=(11,)))
    run = read_rows(read, row | {"in_reply_to_user_id": 12})
    assert run.interactions == [("12", "user_11", "mention")]


def test_twint_before_2_1_21(read):
    ana = {"user_id": "10", "username": "Ana"}
    bo = {"user_id": "11", "username": "Bo"}
    post = {
        "id": 1,
        "conversation_id": 1,
        "created_at": NOON * 1000,
        "date": "2020-09-15",
        "time": "00:00:00",
        "timezone": "NZST",
        **ana,
        "tweet": "hello @bo",
        "mentions": ["bo"],
        "reply_to": [ana, bo],
    } | dict.fromkeys(("user_rt_id", "user_rt", "retweet_id", "retweet_date"))
    reply = post | {"id": 2, **bo, "tweet": "yes", "mentions": [], "reply_to": [bo, ana]}
    retweet = post | {"user_rt_id": 12, "user_rt": "cy", "retweet_id": 3}
    run = read_rows(read, post, reply, retweet | {"retweet_date": "2020-09-14 13:00:00"})
    expected = [("10", "11", "mention"), ("11", "10", "reply"), ("12", "10", "retweet")]
    assert (run.interactions, run.post_counts) == (expected, {"2020-09-14": 3})


def test_twint_offset_of_another_season_is_corrected_by_post_id(read):
    row = tool_writers.build_twint_row(Post(MAY_10_ID, 10))
    run = read_rows(read, row | {"date": "10/05/2022", "time": "23:10:07", "timezone": "+0100"})
    assert f"{run.read_day_tables('posts')['time'][0]:%d %H:%M:%S}" == "10 21:10:07"


def test_information_operations_hashes_are_case_sensitive_ids(read):
    lower, upper = "ab" * 32, "AB" * 32
    row = tool_writers.build_information_operations_row(Post(1, 10))
    row |= {"userid": lower, "user_screen_name": lower}
    run = read_rows(
        read,
        row | {"user_mentions": f"[{upper}, 11, Ana]"},
        row | {"tweetid": 2, "is_retweet": "True", "tweet_text": f"RT @{upper}: hello"},
    )
    targets = [("11", "mention"), (upper, "mention"), (upper, "retweet"), ("ana", "mention")]
    assert run.interactions == [(lower, *target) for target in targets]


def test_meltwater_skips_other_sites_and_drops_quoted_text(read):
    quote = tool_writers.build_meltwater_row(Post(2, 11, quote=Post(1, 10, mentions=(12,))))
    article = quote | {"URL": URL, "Tweet Id": None, "Twitter Id": None, "Influencer": "A. Writer"}
    run = read_rows(read, quote, article)
    assert run.interactions == [("11", "user_10", "quote")]
    assert run.read_day_tables("posts")["text"].to_list() == ["hello"]
    assert run.audit["dump"]["note"] == "posts from sites other than X: 1"


def test_nodexl_pro_relationships(read):
    edges = [
        (1, "ana", "Retweet"),
        (1, "bo", "MentionsInRetweet"),
        (2, "ana", "Replies to"),
        (2, "123", "MentionsInReplyTo"),
        (None, "bo", "Followed"),
    ]
    shared_cells = {"Vertex 1": "cy", "Relationship Date (UTC)": "2020-09-14 12:00"}
    rows = [
        shared_cells | {"Imported ID": post, "Vertex 2": target, "Relationship": relationship}
        for post, target, relationship in edges
    ]
    run = read_rows(read, *rows)
    expected = [("cy", "123", "mention"), ("cy", "ana", "reply"), ("cy", "ana", "retweet")]
    assert (run.interactions, run.audit["dump"]["note"]) == (expected, "follows: 1")


def test_snscrape_attributes_saved_as_strings(read):
    row = {
        "id": 3,
        "date": "2020-09-14 12:00:00+00:00",
        "rawContent": "hello",
        "user": "https://twitter.com/Cy",
        "inReplyToUser": "https://twitter.com/Bo",
        "mentionedUsers": "[User(username='Bo', id=11, displayname='B (id=1)'), "
        "User(username='Di', id=13)]",
        "quotedTweet": "https://twitter.com/Ana/status/1",
    }
    expected = [("cy", "11", "reply"), ("cy", "13", "mention"), ("cy", "ana", "quote")]
    assert read_rows(read, row).interactions == expected


def test_minet_bluesky_skips_thread_rows(read):
    rows = [
        tool_writers.build_minet_bluesky_row(Post(post, 10)) | {"collected_via": mark}
        for post, mark in enumerate(("api", "thread", "quote|thread", "api|quote"))
    ]
    posts = read_rows(read, *rows).read_day_tables("posts")
    assert [uri[-1] for uri in posts["post"]] == ["0", "3"]
