"""`dayweave inspect` shows what the readers make of the start of each file."""

import gzip
import shlex
import tarfile

import pytest

from dayweave.cli.main import parse_arguments
from tests.support.files import CASES, encode_json_lines, write_files
from tests.support.json_records import build_v1_post
from tests.support.posts import Post

TABLE = "source,target,time\n1,2,2020-03-15 10:00\n"


@pytest.fixture
def inspect(tmp_path, capsys, monkeypatch):
    """A function of (files, options) that returns the command's exit status and output."""
    monkeypatch.chdir(tmp_path)

    def run_inspect(files, options=""):
        write_files(tmp_path / "dumps", files)
        paths = set(tmp_path.rglob("*"))
        arguments = parse_arguments(shlex.split(f"inspect dumps {options}"))
        exit_status = 0
        try:
            arguments.run_command(arguments)
        except SystemExit as error:
            exit_status = error.code
        assert set(tmp_path.rglob("*")) == paths
        return exit_status, capsys.readouterr().out

    return run_inspect


def test_output_has_format_roles_unused_columns_and_interactions(inspect, tmp_path):
    (tmp_path / "config.yaml").write_text("timezone: Europe/Madrid\n")
    table = (
        "user_id,nick,when,text,mood\n"
        "1,Ann,2020-03-15 10:00,hi @bo,\n2,Bo,2020-03-15 11:00,RT @cy: hi,\n3,Di,never,hi,\n"
    )
    options = "--config config.yaml --set columns.handle=nick columns.time=when"
    assert inspect({"a.csv": table, "README": "notes"}, options) == (
        0,
        """a.csv
  format        posts table
  columns       author=user_id, handle=nick, time=when, text=text
  not used      mood
  first records 2 read, 1 rejected (line 4: 'never' is not a possible time)
  interactions  2020-03-15 11:00:00+01:00  mention  1 (@Ann) -> 2 (@Bo)
                2020-03-15 12:00:00+01:00  retweet  2 (@Bo) -> cy

Skipped (documentation): README
2 files, judged by their start: 1 readable, 1 skipped.
""",
    )


def test_files_that_stop_a_run_do_not_hide_the_others(inspect):
    files = {
        "a.gz": gzip.compress(TABLE.encode())[:10] + b"\xff" * 20,
        "b.csv": (CASES / "tools/kaggle.csv").read_bytes(),
        "c.csv": lambda path: path.symlink_to("missing"),
        "d.csv": "source,target,time\n" + "1,2,never\n" * 101,
        "e.csv": "a,b\n1,x\n",
        "f.csv": TABLE,
        "g.csv": "source,target\n@Ann,7\n",
    }
    exit_status, output = inspect(files)
    blocks = {block.split("\n")[0]: block for block in output.split("\n\n")}
    assert exit_status == 1
    assert "stops a run   dumps/a.gz is corrupt" in blocks["a.gz"]
    assert "handle=user_name" in blocks["b.csv"]
    assert "stops a run   b.csv has display names" in blocks["b.csv"]
    assert "stops a run   c.csv links to a file that does not exist" in blocks["c.csv"]
    assert "stops a run   too many records are rejected" in blocks["d.csv"]
    assert "skipped       not a dump in a known format" in blocks["e.csv"]
    assert "mention  1 -> 2" in blocks["f.csv"]
    assert "source=ann, target=7" in blocks["g.csv"]
    assert output.endswith("2 readable, 1 skipped, 4 would stop a run.\n")


@pytest.mark.parametrize(
    "content",
    [TABLE + "1,2,2020-03-15\n" * 200_000, encode_json_lines(build_v1_post(Post(1, 10))) * 9_000],
    ids=["table", "json"],
)
def test_only_the_start_of_a_file_is_read(inspect, content):
    compressed = bytearray(gzip.compress(content.encode(), compresslevel=0))
    compressed[-6] ^= 1  # a reader that reaches the CRC-32 fails
    exit_status, output = inspect({"a.gz": bytes(compressed)})
    assert exit_status == 0
    assert "first records 1,000 read" in output


def test_among_many_files_only_those_that_start_differently_are_read(inspect, monkeypatch):
    monkeypatch.setattr("dayweave.cli.inspector.MAX_UNCONDITIONAL_FILES", 1)
    files = {f"{number:03}.csv": TABLE for number in range(300)}
    _, output = inspect(files | {"150.csv": "from,to,date\n3,4,2020-03-15\n"})
    assert "mention  3 -> 4" in output
    assert "Not inspected, like 000.csv: 001.csv, 002.csv, 003.csv and 295 more\n" in output


def test_archive_members_are_listed_up_to_the_scan_limit(inspect, monkeypatch, tmp_path):
    members = write_files(tmp_path / "members", {"a.csv": TABLE, "b.csv": TABLE})

    def write_archive(path):
        with tarfile.open(path, "w:gz") as archive:
            archive.add(members, "d")

    _, output = inspect({"x.tgz": write_archive})
    assert "x.tgz/d/a.csv\n" in output
    assert "x.tgz/d/b.csv\n" in output
    assert "Listed only" not in output
    monkeypatch.setattr("dayweave.cli.inspector.MAX_SCAN_BYTES", 2_000)
    _, output = inspect({})
    assert "b.csv" not in output
    assert "Listed only" in output


def test_control_characters_and_removed_accounts_are_not_printed(inspect, tmp_path):
    (tmp_path / "remove.txt").write_text("@gone\n")
    table = "source,target,time,\x1b]0;x\x07\na\x1b[2Jb,2,2020-03-15,\ngone,2,2020-03-15,\n"
    _, output = inspect({"\x1b[31m\n.csv": table}, "--set remove=remove.txt")
    assert output.replace("\n", "").isprintable()
    assert output.startswith(r"\x1b[31m\n.csv")
    assert r"a\x1b[2jb -> 2" in output
    assert "gone" not in output
