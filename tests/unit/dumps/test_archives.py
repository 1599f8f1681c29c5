"""An archive's members are read as they would be in a directory."""

import gzip
import json
import random
import stat
import tarfile
import zipfile
from functools import partial

import pytest

from dayweave import UserError
from dayweave.core.paths import StagePaths
from dayweave.dumps import random_access
from dayweave.dumps.discovery import Dump
from dayweave.dumps.members import iterate_members
from dayweave.dumps.settings import ReadSettings
from dayweave.dumps.shards import split_dump
from tests.support.archives import build_tar, build_zip
from tests.support.files import CASES, encode_json_lines
from tests.support.json_records import build_v1_post
from tests.support.posts import Post
from tests.support.studies import read_dumps
from tests.support.writers import FORMATS

TABLE = "source,target,time\n1,2,2020-01-01\n"
BUILDERS = {"zip": build_zip, "tar": build_tar, "tar.xz": partial(build_tar, compression="xz")}


def build_page_pair(number):
    """Return academictwitteR's two files for a retweet whose target is only in the second."""
    retweet = {
        "id": f"1000000{number}",
        "author_id": "5",
        "created_at": "2020-01-01T10:00:00Z",
        "text": "text",
        "referenced_tweets": [{"type": "retweeted", "id": "77"}],
    }
    includes = {"tweets": [{"id": "77", "author_id": f"6{number}", "text": "text"}]}
    return {
        f"data_{number}.json": json.dumps([retweet]),
        f"users_{number}.json": json.dumps(includes),
    }


def encode_format(format_name, path, target):
    FORMATS[format_name].write(path, [Post(target, 10, mentions=(target,))])
    return path.read_bytes()


@pytest.mark.parametrize("name", ["v1.zip", "v1.tar.gz"])
def test_sample_archives_equal_their_member(read, tmp_path, name):
    actual = read_dumps(CASES / "tools" / name, tmp_path / "results")
    expected = read(zipfile.ZipFile(CASES / "tools" / "v1.zip").read("tweets.jsonl"))
    assert actual.interactions == expected.interactions
    assert actual.post_counts == {"2022-05-10": 5, "2022-05-11": 3}
    assert list(actual.audit) == [f"{name}/tweets.jsonl"]


@pytest.mark.parametrize("build_archive", BUILDERS.values(), ids=BUILDERS)
def test_archive_equals_directory(read, tmp_path, build_archive):
    lines = encode_json_lines(build_v1_post(Post(1, 10, mentions=(11,)))) + "invalid\n"
    files = {
        "dir/posts.jsonl.gz": gzip.compress(lines.encode()),
        "day_first.csv": "source,target,time\n1,2,03/04/2020\n1,3,13/04/2020\n",
        "month_first.csv": "source,target,time\n2,3,03/04/2020\n2,4,03/14/2020\n",
        "sheet": encode_format("xlsx", tmp_path / "sheet", 12),
        "columns.gz": gzip.compress(encode_format("Parquet", tmp_path / "columns", 13)),
        "codebook.docx": build_zip({"[Content_Types].xml": "", "word/table.csv": TABLE}),
        "results/provenance.json": '{"versions": {"dayweave": "1"}, "inputs": [{"file": "a"}]}',
        **dict.fromkeys(("README.txt", ".hidden", "__MACOSX/a", "results/a.csv"), TABLE),
        **dict(reversed(build_page_pair(1).items())),
    }
    expected, actual = read(files), read({"archive": build_archive(files)})
    assert actual.interactions == [
        *(("1", target, "mention") for target in ("2", "3")),
        *(("10", target, "mention") for target in ("11", "12", "13")),
        *(("2", target, "mention") for target in ("3", "4")),
        ("5", "61", "retweet"),
    ]
    assert actual.post_counts == expected.post_counts
    assert list(actual.audit.values()) == [
        row | {"file": f"archive/{name}"} for name, row in expected.audit.items()
    ]
    assert "archive/dir/posts.jsonl.gz,2," in (actual.root / "rejected.csv").read_text()


def test_links_are_skipped_and_names_stay_inside_the_archive(read, tmp_path):
    tar_link, zip_link = tarfile.TarInfo("link"), zipfile.ZipInfo("link")
    tar_link.type, tar_link.linkname = tarfile.SYMTYPE, "a.csv"
    zip_link.external_attr = stat.S_IFLNK << 16
    files = {"./a.csv": TABLE, "../../a.csv": TABLE.replace("1,2", "3,4")}
    archives = {"t": build_tar({**files, tar_link: ""}), "z": build_zip({zip_link: "a.csv"})}
    results = read({**archives, "empty": build_zip({}), "w": build_zip({"x\\.y": TABLE})})
    assert {name: row["note"] for name, row in results.audit.items()} == {
        "empty": "an empty archive",
        "t/a.csv": None,
        "t/a.csv (2)": None,
        "t/link": "a link",
        "w/x/.y": "hidden file",
        "z/link": "a link",
    }
    assert results.interactions == [("1", "2", "mention"), ("3", "4", "mention")]
    assert not list(tmp_path.rglob("a.csv"))


def test_rejection_limit_applies_to_each_member(read):
    files = {"good.csv": TABLE + "1,2,2020-01-01\n" * 3000, "bad.csv": TABLE + "1,2,never\n" * 101}
    with pytest.raises(UserError, match=r"^a\.zip/bad\.csv: 101 of 102 records"):
        read({"a.zip": build_zip(files)})


def test_compressed_tar_is_decompressed_a_constant_number_of_times(tmp_path, monkeypatch):
    """Members are larger than the cache, need a second pass for dates, and are shuffled."""
    monkeypatch.setattr(random_access, "BLOCK_BYTES", 512)
    monkeypatch.setattr(random_access, "MAX_CACHED_BLOCKS", 2)
    passes = []
    decompress = random_access.iterate_decompressed
    monkeypatch.setattr(
        random_access, "iterate_decompressed", lambda path: passes.append(path) or decompress(path)
    )
    files = []
    for number in range(12):
        files += build_page_pair(number).items()
        files.append((f"{number}.csv", "source,target,time\n" + "1,2,13/04/2020\n" * 200))
    random.Random(0).shuffle(files)
    path = tmp_path / "archive"
    path.write_bytes(build_tar(dict(files), "gz"))
    outputs = StagePaths(summary=tmp_path / "shards" / "summary.json")
    options = {"removal_list": None, "timezone": "UTC", "columns": {}, "read": ReadSettings()}
    split_dump(StagePaths(), outputs, dump=Dump("archive", path), **options)
    assert len(passes) <= 7


def test_scan_limit_stops_before_the_end_of_a_tar(tmp_path):
    path = tmp_path / "archive"
    path.write_bytes(build_tar(dict.fromkeys("abcd", TABLE))[:3000])
    members = iterate_members(Dump("archive", path), max_scan_bytes=1500)
    assert [member.name for member in members] == ["archive/a", "archive/b"]


def test_single_file_is_joined_with_its_companion(create_study):
    dumps, root = create_study(build_page_pair(1))
    assert read_dumps(dumps / "data_1.json", root).interactions == [("5", "61", "retweet")]
