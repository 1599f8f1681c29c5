"""Text that is not UTF-8 is reported with the setting `read.encoding`, and read once it is set."""

import json

import pytest

from dayweave import UserError
from tests.support.json_records import build_v1_post
from tests.support.posts import Post

HEADER = "source,target,time\n"
ASCII_ROWS = "ann,bob,2020-01-01\n" * 3000


def build_json_lines(text):
    posts = [build_v1_post(Post(number, 10, mentions=(11,))) for number in (1, 2)]
    return "".join(
        json.dumps(post | {"full_text": text}, ensure_ascii=False) + "\n" for post in posts
    )


@pytest.mark.parametrize(
    ("text", "encoding", "source"),
    [
        (HEADER + ASCII_ROWS + "josé,bob,2020-01-01\n" * 2, "windows-1252", "josé"),
        (HEADER + ASCII_ROWS + "田中,bob,2020-01-01\n" * 2, "shift_jis", "田中"),
        # The second byte of this character is the delimiter.
        ((HEADER + ASCII_ROWS + "ポ,bob,2020-01-01\n" * 2).replace(",", "|"), "shift_jis", "ポ"),
        ("source,target,time,país\nann,bob,2020-01-01,x\n", "windows-1252", "ann"),
        (HEADER + "josé,bob,2020-01-01\n", "utf-16le", "josé"),
        (HEADER + "josé,bob,2020-01-01\n", "utf-16be", "josé"),
    ],
    ids=["few rows", "Shift-JIS", "split rows", "header", "UTF-16LE", "UTF-16BE"],
)
def test_table_in_another_encoding_requires_the_setting(read, text, encoding, source):
    files = {"a.csv": text.encode(encoding), "b.csv": HEADER + "zoë,bob,2020-01-02\n"}
    with pytest.raises(UserError, match=r"a\.csv.*read\.encoding"):
        read(files)
    interactions = read(files, read={"encoding": encoding}).interactions
    assert {(source, "bob", "mention"), ("zoë", "bob", "mention")} <= set(interactions)


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16le"])
def test_json_in_another_encoding_requires_the_setting(read, encoding):
    content = build_json_lines("café").encode(encoding)
    with pytest.raises(UserError, match=r"dump.*read\.encoding"):
        read(content)
    results = read(content, read={"encoding": encoding})
    assert results.read_day_tables("posts")["text"].to_list() == ["café", "café"]


def test_unknown_header_in_another_encoding_names_the_setting(read):
    content = "送信者,宛先,日時\nann,bob,2020-01-01\n".encode("shift_jis")
    columns = {"source": "送信者", "target": "宛先", "time": "日時"}
    with pytest.raises(UserError, match=r"read\.encoding"):
        read(content, columns=columns)
    results = read(content, columns=columns, read={"encoding": "shift_jis"})
    assert results.interactions == [("ann", "bob", "mention")]


def test_invalid_bytes_in_an_unused_column_give_only_a_note(read):
    results = read("source,target,time,city\nann,bob,2020-01-01,Genève\n".encode("cp1252"))
    assert results.interactions == [("ann", "bob", "mention")]
    assert "read.encoding" in results.audit["dump"]["note"]


def test_corrupt_bytes_in_utf8_reject_only_their_rows(read):
    rows = ASCII_ROWS.replace("ann", "zoë").encode()
    results = read(HEADER.encode() + rows + b"\xff,bob,2020-01-01\n" * 2)
    assert [line for line, reason in results.rejected if "read.encoding" in reason] == [3002, 3003]
    assert set(results.interactions) == {("zoë", "bob", "mention")}


def test_corrupt_lines_in_ascii_json_are_only_rejected(read):
    results = read(build_json_lines("text").encode() + b"\xfe\x01\xff\n" * 2)
    assert [line for line, _ in results.rejected] == [3, 4]
    assert results.interactions == [("10", "11", "mention")] * 2
