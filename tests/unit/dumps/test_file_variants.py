"""Each variant of a file gives the canonical file's result, or an error that names the cause."""

import bz2
import datetime
import gzip
import json
import lzma
from compression import zstd

import polars as pl
import pytest
import xlsxwriter

from dayweave import UserError
from tests.support.files import encode_json_lines
from tests.support.json_records import build_v1_post
from tests.support.posts import Post

TABLE = (
    "source,target,time,kind\n1,2,2020-03-15T10:00:00Z,retweet\nJosé,3,2020-03-16T11:30:00Z,reply\n"
)
POSTS = [
    build_v1_post(Post(1, 10, body="é😀", mentions=(11,))),
    build_v1_post(Post(2, 11, mentions=(12,))),
]
JSON_LINES = "".join(json.dumps(post, ensure_ascii=False) + "\n" for post in POSTS)
EXPECTED_INTERACTIONS = {
    TABLE: [("1", "2", "retweet"), ("josé", "3", "reply")],
    JSON_LINES: [("10", "11", "mention"), ("11", "12", "mention")],
}

ENCODERS = {
    "gzip": lambda text: gzip.compress(text.encode()),
    "two gzip members": lambda text: (
        gzip.compress(text[:40].encode()) + gzip.compress(text[40:].encode())
    ),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
    "zstd": lambda text: zstd.compress(text.encode()),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian in gzip": lambda text: gzip.compress(f"\ufeff{text}".encode("utf-16-be")),
    "CR": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "concatenated with BOMs": lambda text: text.encode("utf-8-sig") * 2,
}
TABLE_VARIANTS = {
    "semicolons": TABLE.replace(",", ";"),
    "tabs": TABLE.replace(",", "\t"),
    "spaces": TABLE.replace(",", " "),
    "padded": TABLE.replace(",", " , "),
    "title": "Tweets of March, by source\n,,,\n" + TABLE,
    "sep line": "sep=;\n" + TABLE.replace(",", ";"),
    "empty rows": TABLE.replace("\n", "\n,,,\n"),
    "upper case": TABLE.upper(),
    "synonyms": TABLE.replace("source,target,time,kind", "From,To,Created At,Type"),
    "quoted": "".join('"' + '","'.join(line.split(",")) + '"\n' for line in TABLE.splitlines()),
    "trailing delimiters": TABLE.replace("\n", ",,\n"),
    "row numbers": "".join(
        f"{index or ''},{line}\n" for index, line in enumerate(TABLE.splitlines())
    ),
    "separate date and time": (
        TABLE.replace("time", "date,time").replace("T", ",").replace("Z", "")
    ),
    "day first": TABLE.replace("2020-03-15T", "15/03/2020 ").replace("2020-03-16T", "16/3/20 "),
    "no header": TABLE.partition("\n")[2],
}
JSON_VARIANTS = {
    "array": json.dumps(POSTS),
    "indented array": json.dumps(POSTS, indent=2),
    "indented documents": "\n".join(json.dumps(post, indent=4) for post in POSTS),
    "one line": JSON_LINES.replace("\n", ""),
    "trailing commas": JSON_LINES.replace("\n", ",\n"),
    "search response": json.dumps({"statuses": POSTS}),
    "comment": "// exported 2021-09-01\n" + json.dumps(POSTS, indent=1),
    "float and string counts": (
        JSON_LINES.replace('"friends_count": 5', '"friends_count": 5.0').replace(": 9}", ': "9"}')
    ),
    "NaN and lone surrogate": JSON_LINES.replace(
        '"is_quote_status"', '"geo": NaN, "place": "cut \\ud83d", "is_quote_status"'
    ),
}


@pytest.fixture(scope="module")
def canonical_posts():
    """A cache of the posts table of each canonical text, so that each is read only once."""
    return {}


@pytest.fixture
def assert_equivalent(read, canonical_posts):
    """A function that asserts that `run` has the results of reading `canonical_text`."""

    def compare_results(run, canonical_text):
        if canonical_text not in canonical_posts:
            canonical_run = read(canonical_text)
            assert canonical_run.interactions == EXPECTED_INTERACTIONS[canonical_text]
            canonical_posts[canonical_text] = canonical_run.read_day_tables("posts")
        assert run.rejected == []
        assert run.read_day_tables("posts").equals(canonical_posts[canonical_text])
        assert run.interactions == EXPECTED_INTERACTIONS[canonical_text]

    return compare_results


@pytest.mark.parametrize("text", [TABLE, JSON_LINES], ids=["table", "json"])
@pytest.mark.parametrize("encoder_name", ENCODERS)
def test_encoding_and_compression_are_detected_from_content(
    read, assert_equivalent, text, encoder_name
):
    assert_equivalent(read({"misnamed.gz": ENCODERS[encoder_name](text)}), text)


@pytest.mark.parametrize("variant", TABLE_VARIANTS)
def test_table_variant_equals_canonical_table(read, assert_equivalent, variant):
    assert_equivalent(read(TABLE_VARIANTS[variant]), TABLE)


@pytest.mark.parametrize("variant", JSON_VARIANTS)
def test_json_variant_equals_json_lines(read, assert_equivalent, variant):
    assert_equivalent(read(JSON_VARIANTS[variant]), JSON_LINES)


def test_workbook_and_parquet_with_typed_cells_equal_canonical_table(read, assert_equivalent):
    times = [datetime.datetime(2020, 3, 15, 10), datetime.datetime(2020, 3, 16, 11, 30)]

    def write_workbook(path):
        with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as workbook:
            workbook.add_worksheet("Notes").write(0, 0, "Collected in March")
            sheet = workbook.add_worksheet()
            rows = [
                ["A title"],
                [],
                ["Source", "Target", "Time", "Kind"],
                [1, 2, times[0], "RT"],
                [],
                ["José", 3, times[1], "RE"],
            ]
            for row_index, row in enumerate(rows):
                sheet.write_row(row_index, 1, row)

    table = pl.DataFrame(
        {
            "source": ["1", "José"],
            "target": [2.0, 3.0],
            "time": pl.Series(times).dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Tokyo"),
            "kind": ["retweet", "reply"],
        }
    )
    assert_equivalent(read({"a.xlsx": write_workbook}), TABLE)
    assert_equivalent(read({"a": table.write_parquet}), TABLE)


def test_windows_code_page_requires_encoding_setting(read, assert_equivalent):
    with pytest.raises(UserError, match=r"line 3.*read\.encoding"):
        read(TABLE.encode("cp1252"))
    assert_equivalent(read(TABLE.encode("cp1252"), read={"encoding": "windows-1252"}), TABLE)


def test_columns_setting_accepts_names_and_numbers(read, assert_equivalent):
    table = TABLE.replace("source,target,time", "target,whom,when")
    with pytest.raises(UserError, match="`columns`"):
        read(table)
    run = read(table, columns={"source": "Target", "target": "whom", "time": "when"})
    assert_equivalent(run, TABLE)
    run = read("77 1 2\n", columns={"time": "1", "source": "2", "target": "3"})
    assert run.interactions == [("1", "2", "mention")]


def test_table_with_unknown_time_column_is_not_a_follows_table(read):
    with pytest.raises(UserError, match="`columns`"):
        read("source,target,when\n1,2,2020-01-01\n")


def test_spreadsheet_formatted_ids_are_normalized(read):
    cells = ["1234567", "1,234,567", "1.234.567", "1\u00a0234\u00a0567", "\uff11234567", "#NAME?"]
    rows = "".join(f"{cell};Jose\u0301;2020-01-01\n" for cell in cells)
    run = read("source;target;time\n" + rows)
    assert run.interactions == [("1234567", "josé", "mention")] * 5
    assert run.rejected == [(7, "no author")]


def test_snap_and_konect_column_orders_are_inferred(read):
    snap_run = read(
        "# Directed graph\n1\t2 1341100972\n3 4 1341100973 RT\n", read={"default_kind": "reply"}
    )
    assert snap_run.interactions == [("1", "2", "reply"), ("3", "4", "retweet")]
    konect_run = read("% asym positive\n% 2 2 2\n1 2  1 1341100972\n")
    assert konect_run.interactions == [("1", "2", "mention")]
    assert konect_run.post_counts == {"2012-07-01": 1}


def test_files_that_are_not_dumps_are_skipped_with_a_note(read):
    other_files = {
        "README.md": "# Data\n\nEach source and target has a time.\n",
        ".DS_Store": b"\0\0\0\1Bud1",
        "counts.csv": "date,count\n2020-03-15,4\n",
        "photo.png": b"\x89PNG\r\n\x1a\n\0\0\0",
        "package.json": '{"name": "scraper"}',
        "empty": "",
    }
    dump_name = "año {1} #2/día's [x]*.csv"
    run = read({dump_name: TABLE, **other_files})
    assert run.audit.pop(dump_name)["posts"] == 2
    actual = {name: (row["format"], bool(row["note"])) for name, row in run.audit.items()}
    assert actual == dict.fromkeys(other_files, ("skipped", True))


def test_audit_escapes_file_names_that_are_formulas(read):
    assert list(read({"=1+1.csv": encode_json_lines(*POSTS)}).audit) == ["'=1+1.csv"]


@pytest.mark.parametrize(
    "header", ["from_user,to_user,created_at,text,id", "username,to,created_at,text,source"]
)
def test_posts_table_with_reply_target_column(read, header):
    run = read(f"{header}\nann,bob,2020-03-01,@bob @cat,web\nbob,,2020-03-01,RT @dan: hi,web\n")
    assert run.interactions == [
        ("ann", "bob", "reply"),
        ("ann", "cat", "mention"),
        ("bob", "dan", "retweet"),
    ]


def test_posts_table_with_handle_and_id_resolves_mentions(read):
    rows = "al,1,2020-03-01,hi @bob\nbob,2,2020-03-01,hi @al and @a-b.bsky.social.\n"
    run = read(f"user,user_id,created_at,text\n{rows}")
    actual = [(source, target) for source, target, _ in run.interactions]
    assert actual == [("1", "2"), ("2", "1"), ("2", "a-b.bsky.social")]


def test_short_post_ids_shared_by_files_are_not_merged(read):
    run = read({name: f"author,time,post,text\n{name},2020-03-01,1,hi @{name}2\n" for name in "ac"})
    assert run.interactions == [("a", "a2", "mention"), ("c", "c2", "mention")]


@pytest.mark.parametrize(
    "cell",
    [
        "A|b",
        "#a #b",
        "['a', 'b']",
        'c(""a"", ""b"")',
        "[{'text': 'a', 'indices': [0, 2]}, {'text': 'b'}]",
    ],
)
def test_list_cells_in_delimited_python_and_r_syntax(read, cell):
    run = read(f'author,time,text,hashtags\nann,2020-03-01,hi,"{cell}"\n')
    assert run.read_day_tables("posts")["hashtags"].to_list() == [["a", "b"]]


@pytest.mark.parametrize(
    "table",
    [
        "source,target,time\na,b,12/31/2020 10:00\na,c,1/1/2021 9:00",
        "source,target,time,text\na,b,2020-03-01,hi\na,c,2020-03-01,",
    ],
)
def test_complete_last_row_without_newline_is_read(read, table):
    assert read(table).interactions == [("a", "b", "mention"), ("a", "c", "mention")]
