"""The rules for posts, accounts and days, each tested on a minimal dump."""

import pytest

from dayweave import UserError
from tests.support.files import encode_json_lines
from tests.support.json_records import build_v1_post, build_v2_page, build_v2_post
from tests.support.posts import NOON, Post

SECONDS_PER_DAY = 86_400
ORIGINAL = Post(100, 20, NOON - 5 * SECONDS_PER_DAY, hashtags=("Topic",), mentions=(30,))


def test_retweet_target_with_changed_handle_is_not_a_mention(read):
    tweet = build_v1_post(Post(1, 10, retweet=ORIGINAL))
    tweet["full_text"] = "RT @old_name: hello"
    tweet["entities"]["user_mentions"] = [{"screen_name": "old_name"}]
    assert read(encode_json_lines(tweet)).interactions == [("10", "20", "retweet")]


def test_retweet_of_a_quote_is_not_a_quote(read):
    tweet = build_v1_post(Post(1, 10, retweet=Post(2, 11, quote=ORIGINAL)))
    assert "quoted_status" in tweet
    assert read(encode_json_lines(tweet)).interactions == [("10", "11", "retweet")]


def test_each_target_gets_the_highest_priority_kind(read):
    post = Post(1, 10, mentions=(20, 21, 22, 22, 10), quote=ORIGINAL, reply=Post(3, 21))
    run = read(
        encode_json_lines(build_v2_page([post, Post(2, 11, quote=ORIGINAL, reply=ORIGINAL)]))
    )
    assert run.interactions == [
        ("10", "20", "quote"),
        ("10", "21", "reply"),
        ("10", "22", "mention"),
        ("11", "20", "quote"),
    ]


def test_self_retweet_is_a_post_without_interactions(read):
    run = read(encode_json_lines(build_v1_post(Post(1, 20, retweet=ORIGINAL))))
    assert run.interactions == []
    assert run.post_counts == {"2020-09-14": 1}
    assert run.day_audit["2020-09-14"]["to_self"] == 1


def test_missing_retweet_target_is_extracted_from_text(read):
    with_id, with_handle, unresolved = (
        build_v2_post(Post(post_id, 10 + post_id, retweet=ORIGINAL)) for post_id in (1, 2, 3)
    )
    # The first mention is not always the retweeted account.
    with_handle |= {
        "text": "RT @Gone: hi @User_30",
        "entities": {"mentions": [{"username": "User_30", "id": "30"}]},
    }
    unresolved["text"] = "withheld"
    run = read(encode_json_lines({"data": [with_id, with_handle, unresolved]}))
    assert run.interactions == [("11", "20", "retweet"), ("12", "gone", "retweet")]
    assert run.day_audit["2020-09-14"]["unresolved"] == 1


def test_manual_retweet_counts_as_retweet(read):
    tweet = build_v1_post(Post(1, 10, mentions=(20, 30)))
    tweet["full_text"] = "RT @User_20: hello @User_30"
    assert read(encode_json_lines(tweet)).interactions == [("10", "20", "retweet")]


def test_missing_quote_target_is_resolved_from_link_or_same_day_post(read):
    with_link, same_day, unresolved = (
        build_v2_post(Post(post_id, 10 + post_id, quote=Post(100 + post_id, 0)))
        for post_id in (1, 2, 3)
    )
    with_link["entities"]["urls"] = [{"expanded_url": "https://twitter.com/Someone/status/101"}]
    page = {"data": [with_link, same_day, unresolved]}
    run = read({"a": encode_json_lines(page), "b": encode_json_lines(build_v1_post(Post(102, 40)))})
    assert run.interactions == [("11", "someone", "quote"), ("12", "40", "quote")]
    assert run.day_audit["2020-09-14"]["unresolved"] == 1


@pytest.mark.parametrize("note_key", ["note_tweet", "note_post"])
def test_long_post_uses_full_text_and_entities(read, note_key):
    long_post = build_v2_post(Post(1, 10, body="long " * 80, hashtags=("End",), mentions=(11,)))
    note = {"text": long_post["text"], "entities": long_post["entities"]}
    run = read(encode_json_lines({"data": [build_v2_post(Post(1, 10)) | {note_key: note}]}))
    assert run.interactions == [("10", "11", "mention")]
    assert run.read_day_tables("posts").select("text", "hashtags").row(0) == (
        long_post["text"],
        ["end"],
    )


@pytest.mark.parametrize("build_value", [build_v1_post, lambda post: build_v2_page([post])])
def test_retweet_inherits_hashtags_but_not_day_from_original(read, build_value):
    run = read(encode_json_lines(build_value(Post(1, 10, retweet=ORIGINAL))))
    assert run.post_counts == {"2020-09-14": 1}
    assert run.read_day_tables("posts").select("hashtags", "root").row(0) == (["topic"], "100")


def test_id_and_handle_of_one_account_resolve_to_one_node(read):
    table = "source,target,time\n@USER_10,Listed,2020-09-14\nuser_10,@Nobody,2020-09-14\n"
    profiles = "account,handle\n77,listed\n88,user_10\n"
    run = read(
        {
            "a": encode_json_lines(build_v1_post(Post(1, 11, mentions=(10,)))),
            "b.csv": table,
            "profiles.csv": profiles,
        }
    )
    assert run.interactions == [
        ("10", "77", "mention"),
        ("10", "nobody", "mention"),
        ("11", "10", "mention"),
    ]


def test_duplicate_posts_merge_to_the_most_complete_copy(read):
    post = Post(1, 10, quote=ORIGINAL)
    partial_copy = encode_json_lines({"data": [build_v2_post(post)]})
    complete_copy = encode_json_lines(build_v2_page([post]))
    for partial_name, complete_name in ("ab", "ba"):
        run = read({partial_name: partial_copy, complete_name: complete_copy})
        assert run.interactions == [("10", "20", "quote")]
        assert [(row["posts"], row["merged"]) for row in run.audit.values()] == [(1, 0), (0, 1)]
        assert run.day_audit["2020-09-14"]["duplicates"] == 1
        assert run.day_audit["2020-09-14"]["unresolved"] == 0


@pytest.mark.parametrize("edit_delay", [60, SECONDS_PER_DAY])
def test_edited_post_counts_as_its_last_version(read, edit_delay):
    original = build_v2_post(Post(1, 10, mentions=(11,))) | {"edit_history_tweet_ids": ["1"]}
    edited = build_v2_post(Post(2, 10, NOON + edit_delay, mentions=(12,))) | {
        "edit_history_tweet_ids": ["1", "2"]
    }
    run = read(
        {"a": encode_json_lines({"data": [original]}), "b": encode_json_lines({"data": [edited]})}
    )
    assert run.interactions == [("10", "12", "mention")]
    assert list(run.post_counts.values()) == [1]
    assert run.audit["a"]["merged"] == 1


def test_rows_without_post_ids_are_deduplicated_by_content(read):
    rows = [
        "1 2 1341100972 MT",
        "1 2 1341100972 RE",
        "1 2 1341100972 RE",
        "1 3 1341100972 MT",
        "1 2 1341100973 MT",
        "4 4 1341100973 RT",
    ]
    run = read("\n".join(rows) + "\n")
    assert run.interactions == [("1", "2", "mention"), ("1", "2", "reply"), ("1", "3", "mention")]
    assert (run.audit["dump"]["posts"], run.audit["dump"]["merged"]) == (4, 2)


def test_posts_table_interactions_are_extracted_from_text(read):
    rows = [
        "id,author,time,text",
        "1,Ann,2020-01-01,hi @Bob and.@x mail me@example.org #Día #1",
        "2,bob,2020-01-01,RT @ann: hi @Cat",
    ]
    run = read(
        {
            "a.csv": "\n".join(rows),
            "b.csv": f"{rows[0]}\n1,cat,2020-01-01,another post with row number 1\n",
        }
    )
    assert run.interactions == [
        ("ann", "bob", "mention"),
        ("ann", "x", "mention"),
        ("bob", "ann", "retweet"),
    ]
    assert run.read_day_tables("posts")["hashtags"].to_list() == [["día"], [], []]


def test_long_ids_are_exact(read):
    first_id = 2**62 + 1
    second_id = 2**62 + 2
    tweet = build_v1_post(Post(first_id, first_id, mentions=(second_id,)))
    del tweet["id_str"], tweet["user"]["id_str"]
    run = read(
        {
            "a": encode_json_lines(tweet),
            "b": f"source,target,time\n{second_id},{first_id},2020-09-14\n7.0,'8,2020-09-14\n",
        }
    )
    assert run.interactions == [
        (str(first_id), str(second_id), "mention"),
        (str(second_id), str(first_id), "mention"),
        ("7", "8", "mention"),
    ]


@pytest.mark.parametrize(
    "rounded_id",
    ["1.23E+18", "1,23457E+18", "1.2345678901234568e+18", "1234567890123456800.0", "1E+18"],
)
def test_rounded_ids_are_rejected_with_reason(read, rounded_id):
    run = read(f"source;target;time\n1;2;2020-01-01\n{rounded_id};2;2020-01-01\n")
    assert run.interactions == [("1", "2", "mention")]
    assert run.rejected[0][0] == 3
    assert f"{rounded_id.lower()} was rounded by a spreadsheet" in run.rejected[0][1].lower()


def test_id_column_truncated_to_15_digits_raises(read):
    rows = "".join(f"{123456789012345 + 7 * index}0000,2,2020-01-01\n" for index in range(6))
    with pytest.raises(UserError, match="rounded by a spreadsheet"):
        read("source,target,time\n" + rows)


def test_daylight_saving_days_have_23_and_25_hours(read):
    # Midnight in Madrid on 28 March and on 24 October 2020.
    start_times = 1_585_350_000, 1_603_490_400
    rows = "".join(f"1,2,{start + 3600 * hour}\n" for start in start_times for hour in range(50))
    run = read("source,target,time\n" + rows, timezone="Europe/Madrid")
    assert list(run.post_counts.items()) == [
        *[("2020-03-28", 24), ("2020-03-29", 23), ("2020-03-30", 3)],
        *[("2020-10-24", 24), ("2020-10-25", 25), ("2020-10-26", 1)],
    ]
    assert (run.day_audit["2020-03-29"]["h02"], run.day_audit["2020-10-25"]["h02"]) == (0, 2)


def test_posts_from_year_0_or_1970_are_rejected(read):
    page = build_v2_page([Post(1, 10), Post(2, 10), Post(3, 10)])
    page["data"][2]["created_at"] = "0000-01-01T00:00:00Z"
    run = read(
        {"a": encode_json_lines(page), "b": encode_json_lines(build_v1_post(Post(4, 10, time=0)))}
    )
    assert run.post_counts == {"2020-09-14": 2}
    assert "0000-01-01" in run.rejected[0][1]
    assert "1970-01-01" in run.rejected[1][1]


def test_dates_in_1970_are_valid_if_they_are_the_majority(read):
    run = read(f"source,target,time\n1,2,0\n2,3,{SECONDS_PER_DAY}\n")
    assert run.post_counts == {"1970-01-01": 1, "1970-01-02": 1}


def test_out_of_range_profile_counts_are_null(read):
    post = build_v1_post(Post(1, 10, NOON))
    post["user"] |= {"followers_count": -1, "friends_count": 9 * 10**18, "statuses_count": 0}
    profiles = read(encode_json_lines(post)).read_day_tables("profiles")
    assert profiles.select("followers", "following", "posts").rows() == [(None, None, 0)]
