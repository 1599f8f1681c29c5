"""Malformed dumps: valid records are read, only UserError is raised, and counts are consistent."""

import gzip
import json
import random
import re
import zlib
from dataclasses import replace
from functools import partial

import pytest

from dayweave import UserError
from dayweave.core.paths import DayPaths, IndexPaths
from dayweave.dumps.text import MAX_RECORD_LENGTH, TRUNCATED_REASON
from tests.support.files import encode_json_lines
from tests.support.formats import FORMATS
from tests.support.json_records import build_v1_post
from tests.support.posts import Post, simulate_posts

TWEETS = [build_v1_post(Post(post_id, 10, mentions=(11,))) for post_id in range(1, 6)]
FUZZ_POSTS = simulate_posts(days=1, accounts=20)
FUZZ_VARIANT_COUNT = 8
FUZZ_TOKENS = (b"", b'"', b"\n", b",", b"{", b"]", b"\\", b"\0", b"null", b"1e99", b"-", b"9" * 25)


def test_invalid_json_lines_are_rejected_with_line_numbers(read):
    valid_lines = encode_json_lines(*TWEETS).splitlines(keepends=True)
    text = "".join(
        [
            "Traceback (most recent call last):\n",
            valid_lines[0],
            '{"id": 1, "tex\n',
            "\n",
            "[1]\n",
            '{"other": 1}\n',
            *valid_lines[1:],
        ]
    )
    run = read(text.encode() + b'{"text": "\xff"}\n')
    assert [line_number for line_number, _ in run.rejected] == [1, 3, 5, 6, 11]
    assert run.audit["dump"]["posts"] == 5


def test_multiline_cell_that_resembles_a_row_is_not_split(read):
    run = read('author,time,text,lang\nann,2020-01-01,"Join us\nroom 2, 14:00:00, level 0",en\n')
    assert run.read_day_tables("posts")["text"].to_list() == ["Join us\nroom 2, 14:00:00, level 0"]
    assert run.rejected == []


def test_unbalanced_quotes_in_two_rows_do_not_merge_rows(read):
    rows = ['a\t2020-01-01\t"so', "b\t2020-01-01\tfine", 'c\t2020-01-01\ta screen of 55"']
    run = read("author\ttime\ttext\n" + "\n".join(rows) + "\n")
    assert run.read_day_tables("posts")["author"].to_list() == list("abc")


def test_unclosed_quote_does_not_consume_later_rows(read):
    rows = [
        "author,time,text",
        'a,2020-01-01,"she said',
        "b,2020-01-01,fine",
        'c,2020-01-01,"so" what',
        "d,2020-01-01,fine",
    ]
    assert read("\n".join(rows) + "\n").read_day_tables("posts")["author"].to_list() == list("abcd")


@pytest.mark.parametrize(
    "first_line", ["collection started 2020-09-14", "[INFO] up", '[0,6]}]},"a":1}']
)
def test_corrupt_first_line_is_the_only_rejected_record(read, first_line):
    run = read(f"{first_line}\n" + encode_json_lines(TWEETS[0]))
    assert run.interactions == [("10", "11", "mention")]
    assert [line_number for line_number, _ in run.rejected] == [1]


def test_invalid_rows_are_rejected_with_line_numbers(read):
    rows = [
        "source,target,time,kind,text",
        '1,2,2020-01-01,reply,"two\nlines"',
        "1,,2020-01-01,reply,",
        "1,2,soon,reply,",
        "1,2,2020-01-01,like,",
        "1,2,2020-01-01,reply,a,b",
        ",2,2020-01-01,reply,",
        "3,4,2020-01-01",
    ]
    run = read("\n".join(rows) + "\n")
    assert run.rejected == [
        (4, "no target"),
        (5, "'soon' is not a possible time"),
        (6, "unknown kind 'like': use retweet, quote, reply or mention"),
        (7, "6 cells where the table has 5"),
        (8, "no author"),
    ]
    assert run.interactions == [("1", "2", "reply"), ("3", "4", "mention")]


@pytest.mark.parametrize(
    "content",
    [encode_json_lines(*TWEETS), json.dumps(TWEETS), json.dumps(TWEETS, indent=1)],
    ids=["lines", "array", "indented"],
)
def test_truncated_json_yields_all_complete_records(read, content):
    run = read(content[:-40])
    assert run.audit["dump"]["posts"] == 4
    assert [reason for _, reason in run.rejected] == [TRUNCATED_REASON]
    assert "cut off" in run.audit["dump"]["note"]


@pytest.mark.parametrize("indent", [None, 2])
def test_syntax_error_in_an_array_rejects_one_item(read, indent):
    run = read(json.dumps(TWEETS, indent=indent).replace('"id": 3,', '"id": 3,,'))
    assert run.read_day_tables("posts")["post"].to_list() == ["1", "2", "4", "5"]
    assert len(run.rejected) == 1


@pytest.mark.parametrize("last_row", ["3,4,2020-03-1", "3,4", '3,4,"2020-03-15'])
def test_truncated_last_row_is_rejected(read, last_row):
    run = read(f"source,target,time\n1,2,2020-03-15\n{last_row}")
    assert run.post_counts == {"2020-03-15": 1}
    assert run.rejected == [(3, TRUNCATED_REASON)]


@pytest.mark.parametrize("format_name", ["v1.1 classic", "CSV"])
def test_truncated_gzip_yields_all_complete_lines(read, tmp_path, format_name):
    path = tmp_path / "complete"
    FORMATS[format_name].write(path, simulate_posts(accounts=400))
    compressed = gzip.compress(path.read_bytes())
    truncated = compressed[: len(compressed) * 2 // 3]
    decompressed = zlib.decompressobj(31).decompress(truncated)
    actual = read(truncated)
    expected = read(decompressed[: decompressed.rindex(b"\n") + 1])
    assert actual.interactions == expected.interactions != []
    assert "cut off" in actual.audit["dump"]["note"]


def test_corrupt_gzip_error_names_the_file(read):
    compressed = bytearray(gzip.compress(encode_json_lines(*TWEETS).encode()))
    compressed[-6] ^= 1  # in the CRC-32
    with pytest.raises(UserError, match="dump is corrupt"):
        read(bytes(compressed))


@pytest.mark.parametrize("format_name", ["xlsx", "Parquet"])
def test_truncated_gzip_of_binary_table_raises_user_error(read, tmp_path, format_name):
    path = tmp_path / "complete"
    FORMATS[format_name].write(path, FUZZ_POSTS)
    with pytest.raises(UserError, match="dump is corrupt"):
        read(gzip.compress(path.read_bytes())[:-100])


def test_rejections_raise_only_above_both_count_and_fraction_limits(read):
    def build_table(valid_count, invalid_count):
        rows = "1,2,2020-01-01\n" * valid_count + "1,2,never\n" * invalid_count
        return "source,target,time\n" + rows

    assert read(build_table(1, 100)).audit["dump"]["rejected"] == 100
    assert read(build_table(2000, 101)).audit["dump"]["rejected"] == 101
    with pytest.raises(UserError, match=r"101 of 201 records.*line 102.*'never'"):
        read(build_table(100, 101))
    run = read(build_table(100, 101), audit={"max_rejected_share": 0.6})
    assert run.audit["dump"]["posts"] == 100


@pytest.mark.parametrize("as_array", [False, True])
def test_only_records_above_length_or_depth_limit_are_rejected(read, as_array):
    first, second = (json.dumps(tweet) for tweet in TWEETS[:2])
    too_long = first[:-1] + ', "x": "' + "y" * (2 * MAX_RECORD_LENGTH) + '"}'
    too_deep = first[:-1] + ', "x": ' + "[" * 3_000_000 + "]" * 3_000_000 + "}"
    records = [first, too_long, too_deep, second]
    run = read("[\n" + ",\n".join(records) + "\n]" if as_array else "\n".join(records) + "\n")
    assert run.audit["dump"]["posts"] == 2
    assert [reason.split()[0] for _, reason in run.rejected] == ["longer", "nested"]


@pytest.mark.parametrize("format_name", ["v2 pages", "v1.1 array", "twitwi"])
def test_results_are_independent_of_batch_sizes(read, monkeypatch, format_name):
    write_dump = partial(FORMATS[format_name].write, posts=simulate_posts())
    expected = read(write_dump)
    monkeypatch.setattr("dayweave.dumps.text.CHUNK_BYTES", 997)
    monkeypatch.setattr("dayweave.dumps.text.HEAD_LENGTH", 1000)
    monkeypatch.setattr("dayweave.dumps.tables.reader.MAX_BATCH_ROWS", 40)
    monkeypatch.setattr("dayweave.dumps.json.reader.MAX_BATCH_RECORDS", 40)
    monkeypatch.setattr("dayweave.dumps.shards.MAX_BUFFER_BYTES", 1)
    actual = read(write_dump)

    def read_day_files(run, day):
        files = DayPaths(run.root, day)
        paths = IndexPaths(run.root, day).manifest, files.posts, files.interactions, files.profiles
        return [path.read_bytes() for path in paths]

    for day in expected.days:
        assert read_day_files(actual, day) == read_day_files(expected, day)


def mutate_bytes(content, rng):
    """Return `content` with random ranges replaced by tokens, and sometimes truncated."""
    content = bytearray(content)
    for _ in range(rng.choice([1, 3, 30])):
        offset = rng.randrange(len(content) + 1)
        token = rng.choice([*FUZZ_TOKENS, rng.randbytes(3)])
        content[offset : offset + rng.choice([0, 1, 1, 5, 60])] = token
    if rng.random() < 0.4:
        content = content[: rng.randrange(len(content) + 1)]
    return bytes(content)


def mutate_json(value, rng):
    """Return the decoded JSON `value` with some members removed or replaced by another type."""
    if rng.random() < 0.03:
        return rng.choice([None, 0, -1.5, 10**30, "", "x", [], {}, [None], True])
    if isinstance(value, dict):
        return {key: mutate_json(item, rng) for key, item in value.items() if rng.random() > 0.02}
    if isinstance(value, list):
        return [mutate_json(item, rng) for item in value]
    return value


def build_mutated_dump(format_name, variant_index, path, rng):
    """Return a mutated dump in `format_name`, using `path` as a temporary file."""
    # Distinct ids prevent a mutated record from being merged with another variant's valid copy.
    posts = [replace(post, id=post.id + 1000 * variant_index) for post in FUZZ_POSTS]
    FORMATS[format_name].write(path, posts)
    content = path.read_bytes()
    if variant_index % 2 and content.startswith(b"{"):
        return encode_json_lines(
            *(mutate_json(json.loads(line), rng) for line in content.splitlines())
        )
    if variant_index == 0:
        content = gzip.compress(content, mtime=0)
    return mutate_bytes(content, rng)


@pytest.mark.parametrize("format_name", [name for name in FORMATS if name != "academictwitteR"])
def test_mutated_dumps_raise_user_error_or_have_consistent_counts(read, tmp_path, format_name):
    rng = random.Random(format_name)
    dumps = {
        f"mutated_{index}": build_mutated_dump(format_name, index, tmp_path / "original", rng)
        for index in range(FUZZ_VARIANT_COUNT)
    }
    # One run reads all variants. After an error, repeat it without the file that the error names.
    while True:
        try:
            run = read(
                {**dumps, "valid": encode_json_lines(*TWEETS)}
            )  # this checks each file's record count
            break
        except UserError as error:
            match = re.search(r"mutated_\d+", str(error).replace(str(tmp_path), ""))
            assert match, error
            del dumps[match[0]]
    assert dumps or format_name in ("Parquet", "xlsx")
    assert sum(row["posts"] for row in run.audit.values()) == len(run.read_day_tables("posts"))
    assert sum(row["rejected"] for row in run.audit.values()) == len(run.rejected)
