"""The pipeline's results on collected dumps, and collections that run as a subprocess."""

import itertools
import subprocess
import sys

import pytest

from dayweave.analyses.ties.paths import TiePaths
from dayweave.collect.budget import Budget
from dayweave.collect.journal import Journal
from dayweave.core.errors import UserError
from dayweave.dumps.text import MAX_RECORD_LENGTH
from tests.support.collecting import (
    EVENTS,
    POST,
    REPOST,
    VK_ARGV,
    ProcessKilledError,
    build_event,
    raise_on_call,
    read_post_ids,
    read_visible_files,
    run_bluesky,
    run_collect,
    write_search_inputs,
)
from tests.support.files import read_rows
from tests.support.servers import (
    START_TIME,
    TOKEN,
    X_NO_CREDIT,
    MockJetstream,
    MockVk,
    MockX,
    format_timestamp,
)
from tests.support.studies import read_dumps, run_targets


@pytest.fixture
def dumps(tmp_path):
    return tmp_path / "dumps"


@pytest.fixture
def search_argv(tmp_path):
    return write_search_inputs(tmp_path)


def get_record_keys(run):
    """Return the sorted one-character record keys of the Bluesky posts in `run`."""
    return sorted(uri[-1] for uri in run.read_day_tables("posts")["post"])


@pytest.mark.parametrize("vocabulary", ["old", "new"])
def test_x_quota_is_distributed_over_hours(tmp_path, dumps, search_argv, vocabulary):
    server = MockX()
    run_collect(
        server, dumps, *search_argv, "--quota", 240, "--vocabulary", vocabulary, "--profiles"
    )
    run = read_dumps(dumps, tmp_path / "results")
    day = run.day_audit["2026-09-08"]
    assert [day[f"h{hour:02}"] for hour in range(24)] == [0] * 6 + [12] * 18
    assert day["quotes"] == 216
    assert run.read_day_tables("profiles")["followers"].count() == 7
    assert Budget(dumps, 0).spent == server.billed_mills


def test_x_killed_at_every_page_loses_and_repeats_nothing(
    tmp_path, dumps, search_argv, monkeypatch
):
    expected_ids = read_post_ids(run_collect(MockX(), tmp_path / "baseline", *search_argv))
    monkeypatch.setenv("X_BEARER_TOKEN", TOKEN)
    processes = []
    server = MockX(dict.fromkeys(range(1, 99, 2), lambda: processes[-1].kill()))
    with server.serve_in_thread() as server_url:
        argv = [sys.executable, "-m", "dayweave", "collect", *search_argv]
        argv += ["--out", dumps, "--server", server_url]
        while not processes or processes[-1].wait() != 0:
            assert len(processes) < 9
            for partial_path in dumps.glob(".collect/*.part"):
                with partial_path.open("a") as file:
                    file.write('{"data": [{"id": "truncated')
            processes.append(subprocess.Popen(list(map(str, argv)), stderr=subprocess.DEVNULL))
    assert read_post_ids(dumps) == expected_ids
    assert server.billed_mills == 10 * len(expected_ids)
    assert len(processes) >= 5


def test_x_follows_tables_are_read_by_ties_analysis(tmp_path, dumps, capsys):
    (tmp_path / "accounts.txt").write_text("1\n@User2\nhttps://x.com/user3\n4\n")
    argv = ("x-follows", tmp_path / "accounts.txt", "--most", 3, "--budget", 1)
    failing_server = MockX({4: X_NO_CREDIT})
    with pytest.raises(UserError, match="credit"):
        run_collect(failing_server, dumps, *argv)
    server = MockX()
    run_collect(server, dumps, *argv)
    ties = TiePaths(run_targets(dumps, tmp_path / "results", "ties").root)
    expected = [f"{a},{b},1,user{a},user{b}" for a, b in itertools.combinations((1, 2, 4), 2)]
    assert ties.simmelian.read_text().split()[1:] == expected
    assert "Skipped @user3: Authorization Error" in capsys.readouterr().err
    assert failing_server.billed_mills + server.billed_mills == 10 * (4 + 9)


def test_x_additional_day_builds_only_that_day(tmp_path, dumps, search_argv):
    def run_workflow():
        return run_targets(dumps, tmp_path / "results", "metrics").jobs

    run_collect(MockX(), dumps, *search_argv)
    assert run_workflow()["day"] == 1
    with (tmp_path / "topics.csv").open("a") as file:
        file.write("2026-09-09;#a\n2026-09-10;#a\n")  # the second of these days has not ended
    server = MockX()
    run_collect(server, dumps, *search_argv)
    assert all(parameters["start_time"] >= "2026-09-09" for _, parameters in server.requests)
    assert set(run_workflow().values()) == {1}
    days = sorted(path.name for path in tmp_path.glob("results/days/*"))
    assert days == ["2026-09-08", "2026-09-09"]


def test_vk_walls_are_read_or_skipped_with_reason(tmp_path, dumps, capsys):
    run_collect(MockVk(), dumps, *VK_ARGV)
    run = read_dumps(dumps, tmp_path / "results")
    assert run.post_counts == {"2026-09-10": 240}
    assert run.rejected == []
    skip_reasons = [row["skipped"] for row in read_rows(dumps / "vk_someone_walls.csv")]
    assert skip_reasons == [None, "private profile", "deleted or banned", None, None]
    expected_summary = "3 walls. Skipped: 2; deleted or banned: 1; private profile: 1"
    assert expected_summary in capsys.readouterr().out


@pytest.mark.parametrize(("version", "query_key"), [(1, "wantedCollections"), (2, "collections")])
def test_bluesky_reconnects_from_cursor_and_applies_deletions(tmp_path, dumps, version, query_key):
    server = MockJetstream(EVENTS, events_per_connection=3, version=version)
    run_bluesky(server, dumps)
    run = read_dumps(dumps, tmp_path / "results")
    assert get_record_keys(run) == list("12348")
    assert sum(row["merged"] for row in run.audit.values()) == 0
    assert len(server.queries) == 5
    assert server.queries[0][query_key] == [POST, REPOST]


@pytest.mark.parametrize("saved_count", range(1, 7))
def test_bluesky_killed_at_any_event_resumes_with_filter_state(tmp_path, dumps, saved_count):
    with raise_on_call(Journal, "append_page", saved_count, ProcessKilledError) as append_page:
        with pytest.raises(ProcessKilledError):
            run_bluesky(MockJetstream(EVENTS), dumps, "--match", "ice")
        assert read_visible_files(dumps) == {}
        run_bluesky(MockJetstream(EVENTS), dumps, "--match", "ice")
    assert append_page.call_count == 7 + 1  # the accepted events, and the killed call
    run = read_dumps(dumps, tmp_path / "results")
    assert get_record_keys(run) == list("138")


@pytest.mark.parametrize("event_index", [0, 1])
def test_bluesky_event_over_record_limit_is_saved_and_rejected(tmp_path, dumps, event_index):
    events = list(EVENTS)
    events.insert(event_index, build_event("f", "9", text="x" * MAX_RECORD_LENGTH))
    run_bluesky(MockJetstream(events), dumps)
    run = read_dumps(dumps, tmp_path / "results")
    assert run.rejected == [(event_index + 1, "longer than the limit of 16,000,000 characters")]
    assert get_record_keys(run) == list("12348")


def test_bluesky_misdated_posts_create_no_day(tmp_path, dumps):
    misdated_events = [
        build_event("f", "past", text="ice", createdAt=format_timestamp(START_TIME - 10**8)),
        build_event("f", "future", text="ice", createdAt=format_timestamp(START_TIME + 10**8)),
    ]
    run_bluesky(MockJetstream([*misdated_events, *EVENTS]), dumps)
    run = read_dumps(dumps, tmp_path / "results")
    assert run.days == ["2026-09-10"]
    assert (
        run.read_day_tables("posts")["text"].to_list().count("On #Ice") == 2
    )  # the post and its repost
