"""The target `overview`: what it builds, whom it names, and what becomes of the later pages."""

import re

import polars as pl
import pytest

from tests.support.commands import call_dayweave, count_latest_jobs, read_latest_log
from tests.support.files import read_visible_files

HEADER = "id,author,time,text\n"
SMALL_HANDLE = "quietperson"
LATER_RULES = r"\b(?:cnn|links|ties|cascades|influence|topics|report)_"


def write_dumps(directory, day):
    """Write a day on which 12 accounts mention a large and a small one, also as other items."""
    items = f"@{SMALL_HANDLE} #{SMALL_HANDLE} #harbour https://{SMALL_HANDLE}.example.org/a"
    posts = [
        (f"writer{index}", f"lighthouse @famous @writer{index // 2} {items}") for index in range(12)
    ]
    posts += [
        ("famous", f"a secret harbour for @{SMALL_HANDLE} and @stranger"),
        (SMALL_HANDLE, "hi"),
    ]
    rows = [
        f"13660000000000{day:02}{index:03},{author},2021-03-{day:02} 10:{index:02}:00,{text}\n"
        for index, (author, text) in enumerate(posts)
    ]
    directory.mkdir(exist_ok=True)
    (directory / f"{day}.csv").write_text(HEADER + "".join(rows))


def read_report(root):
    files = read_visible_files(root / "report")
    del files["vega.js"]
    return b"".join(files.values()).decode("latin-1")


@pytest.fixture
def run(tmp_path):
    write_dumps(tmp_path / "dumps", 1)
    return lambda *argv: call_dayweave("run", tmp_path / "dumps", *argv, "--out", tmp_path / "out")


def test_overview_hides_small_accounts_in_every_form_and_trains_nothing(run, tmp_path):
    assert "For names, add a profiles table" in run("overview")
    jobs = " ".join(count_latest_jobs(tmp_path / "out"))
    assert re.findall(LATER_RULES, jobs) == []
    assert "report.name_everyone" in (tmp_path / "out/report/index.html").read_text()
    assert "famous" not in read_report(tmp_path / "out")

    (tmp_path / "profiles.csv").write_text(f"handle,followers\nfamous,9000\n{SMALL_HANDLE},90\n")
    settings = "overview", "--set", f"profiles={tmp_path / 'profiles.csv'}"
    assert "For names" not in run(*settings)
    report = read_report(tmp_path / "out")
    for text in ("@famous", "#harbour", "lighthouse", "https://x.com/i/status/1366000000000001012"):
        assert text in report
    assert re.findall(rf"{SMALL_HANDLE}|writer\d|stranger|a secret", report) == []
    pseudonyms = pl.read_csv(tmp_path / "out/pseudonyms.csv")
    assert f'account {pseudonyms.filter(handle=SMALL_HANDLE)["number"].item()}"' in report

    run(*settings, "report.show_post_text=true")
    report = read_report(tmp_path / "out").encode("latin-1").decode(errors="ignore")
    assert "a secret harbour for @… and @…" in report
    assert SMALL_HANDLE not in report


def test_later_pages_never_outlive_their_data(run, tmp_path, capsys):
    root, notice = tmp_path / "out", "The target <code>report</code> builds it"
    page = root / "report" / "influence.html"
    run("--set", "report.name_everyone=true")
    assert f"Overview: {root / 'report' / 'index.html'}" in capsys.readouterr().err
    finished_rules = re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", read_latest_log(root))
    earlier_rules = " ".join(finished_rules[: finished_rules.index("overview_pages")])
    assert re.findall(LATER_RULES, earlier_rules) == []
    assert "@famous" in page.read_text()
    assert "Nothing to do" in run("overview", "--set", "report.name_everyone=true")

    run("overview")
    assert notice in page.read_text()
    assert "famous" not in read_report(root)
    run("--set", "report.name_everyone=true")
    assert notice not in page.read_text()
    assert not (root / ".dayweave" / "edited").exists()

    (tmp_path / "remove.txt").write_text("@famous\n")
    run("metrics", "--set", f"remove={tmp_path / 'remove.txt'}")
    assert [name for name in read_visible_files(root) if re.match("report/|pseudonyms", name)] == []
