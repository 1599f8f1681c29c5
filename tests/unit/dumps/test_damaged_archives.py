"""Damaged, unsupported and oversized archives and compressed files stop the run."""

import bz2
import gzip
import io
import lzma
import random

import polars as pl
import pytest

from dayweave import UserError
from tests.support.archives import build_tar, build_zip
from tests.support.files import encode_json_lines
from tests.support.json_records import build_v1_post
from tests.support.posts import Post
from tests.support.writers import FORMATS

TABLE = "source,target,time\n1,2,2020-01-01\n"
TWEET = encode_json_lines(build_v1_post(Post(1, 10, mentions=(11,))))
FILES = {"a.csv": TABLE, "b.csv": TABLE}
TAR = build_tar(FILES)
STORED_ZIP = build_zip(FILES, compression=0)


def overwrite_bytes(content, offset, replacement):
    return content[:offset] + replacement + content[offset + len(replacement) :]


def overwrite_zip_header(offset, replacement):
    return overwrite_bytes(STORED_ZIP, STORED_ZIP.index(b"PK\x01\x02") + offset, replacement)


INVALID_FILES = {
    "truncated zip": (STORED_ZIP[:-30], "x is corrupt .truncated"),
    "zip with a wrong checksum": (STORED_ZIP.replace(b"source", b"sourze"), "x/a.csv is corrupt"),
    "encrypted zip": (overwrite_zip_header(8, b"\x01"), "x/a.csv is encrypted"),
    "Deflate64": (overwrite_zip_header(10, b"\x09"), "x/a.csv is not supported .*compression"),
    "7z": (b"7z\xbc\xaf\x27\x1c\0\4", "x is in the 7z format"),
    "tar truncated in a member": (TAR[:520], "x is corrupt"),
    "tar truncated between members": (TAR[:1024], "x is corrupt .truncated"),
    "tar truncated in a header": (TAR[:1100], "x is corrupt .truncated"),
    "tar with a corrupt first header": (overwrite_bytes(TAR, 0, b"z"), "x is corrupt"),
    "tar with a corrupt later header": (overwrite_bytes(TAR, 1024, b"z"), "x is corrupt"),
    "truncated tar.gz": (gzip.compress(TAR)[:-4], "x is corrupt .*truncated"),
    "tar.gz with a wrong checksum": (gzip.compress(TAR)[:-8] + bytes(8), "x is corrupt"),
    "zip in tar": (build_tar({"in": STORED_ZIP}), "x/in is an archive inside an archive"),
    "tar.gz in zip": (build_zip({"in": gzip.compress(TAR)}), "x/in is an archive inside"),
    "compressed twice": (lzma.compress(gzip.compress(TABLE.encode())), "x is compressed twice"),
    "corrupt second bzip2 stream": (bz2.compress(TABLE.encode()) + b"BZ?" * 9000, "x is corrupt"),
}


@pytest.mark.parametrize(("content", "message"), INVALID_FILES.values(), ids=INVALID_FILES)
def test_invalid_archive_stops_the_run(read, content, message):
    with pytest.raises(UserError, match=f"/{message}"):
        read({"x": content, "valid.csv": TABLE})


def test_archive_without_a_readable_header_is_recognized_by_name(read):
    with pytest.raises(UserError, match=r"x\.tar\.bz2 is corrupt"):
        read({"x.tar.bz2": bz2.compress(TAR)[:60], "valid.csv": TABLE})


def test_large_member_in_no_known_format_is_checked_for_corruption(read):
    content = build_zip({"a": TABLE * 100_000}, compression=0).replace(b"source", b"sourze", 500)
    with pytest.raises(UserError, match="x/a is corrupt"):
        read({"x": content, "valid.csv": TABLE})


def test_truncated_member_of_an_intact_archive_is_read_up_to_its_end(read):
    results = read({"x": build_tar({"a.gz": gzip.compress(f"{TABLE}\n".encode())[:-4]}, "gz")})
    assert results.interactions == [("1", "2", "mention")]
    assert results.audit["x/a.gz"]["note"] == "cut off: read up to the cut"


@pytest.mark.parametrize("format_name", ["xlsx", "Parquet"])
@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_corrupt_compressed_binary_table_stops_the_run(read, tmp_path, format_name, compress):
    FORMATS[format_name].write(tmp_path / "table", [Post(1, 10, mentions=(11,))])
    content = compress((tmp_path / "table").read_bytes())
    for offset in (len(content) // 2, len(content) - 8):
        with pytest.raises(UserError, match="dump is corrupt"):
            read(overwrite_bytes(content, offset, b"\xa5\xa5"))


def test_mutated_archives_raise_only_user_error(read):
    rng = random.Random(0)
    for content in (build_zip(FILES), build_tar(FILES, "xz")):
        for _ in range(10):
            mutated = overwrite_bytes(content, rng.randrange(8, len(content)), rng.randbytes(2))
            try:
                results = read({"x.zip": mutated})
            except UserError as error:
                assert "x.zip" in str(error)
            else:
                assert sum(row["records"] for row in results.audit.values()) == 2


def build_constant_parquet():
    buffer = io.BytesIO()
    row = pl.DataFrame({"source": [1], "target": [2], "time": [1_600_000_000]})
    row.select(pl.all().gather(pl.repeat(0, 200_000))).write_parquet(buffer)
    return buffer.getvalue()


BLANK_DUMP = (TWEET + "\n" * 3_000_000).encode()
BOMB_BUILDERS = {
    "gzip": lambda: gzip.compress(BLANK_DUMP * 8),
    "zip": lambda: build_zip({"a": BLANK_DUMP * 2, "incompressible": random.randbytes(50_000)}),
    "tar.xz": lambda: build_tar({"a": BLANK_DUMP * 2}, "xz"),
    "small members": lambda: build_zip(dict.fromkeys("abc", gzip.compress(BLANK_DUMP))),
    "workbook": lambda: build_zip({"xl/workbook.xml": BLANK_DUMP * 2}),
    "Parquet": build_constant_parquet,
}


@pytest.mark.parametrize("build_bomb", BOMB_BUILDERS.values(), ids=BOMB_BUILDERS)
def test_excessive_expansion_stops_the_run(read, monkeypatch, build_bomb):
    monkeypatch.setattr("dayweave.dumps.compression.MIN_CHECKED_BYTES", 4_000_000)
    with pytest.raises(UserError, match=r"dump(/a)? expands to more than 500 times"):
        read(build_bomb())


def test_small_file_may_have_any_expansion_ratio(read):
    assert read(gzip.compress(BLANK_DUMP)).interactions == [("10", "11", "mention")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE + "\n" * 500, "most of them blank"),
        (TWEET + "{}\n" * 500, "too short for a post, as in line 102"),
        ("\n" * 2**21 + TABLE, "starts with .* blank characters"),
        (build_zip({str(number): TABLE for number in range(101)}), "has 101 members of under"),
    ],
    ids=["blank lines", "empty objects", "blank start", "small members"],
)
def test_input_with_little_content_stops_the_run(read, monkeypatch, content, message):
    for name in (
        "density.MAX_SHORT_LINES",
        "density.MAX_SHORT_VALUES",
        "members.MAX_SMALL_MEMBER_COUNT",
    ):
        monkeypatch.setattr(f"dayweave.dumps.{name}", 100)
    with pytest.raises(UserError, match=message):
        read(content)


def test_quotes_that_never_close_are_rejected_in_linear_time(read):
    with pytest.raises(UserError, match="30,000 of 30,001 records cannot be read"):
        read(TABLE + 'a","b\n' * 30_000)
