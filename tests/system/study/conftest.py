import pytest

from tests.support.browser import ReportTab, launch_browser
from tests.support.commands import call_dayweave, count_latest_jobs, run_module
from tests.support.files import read_visible_files
from tests.support.whole_study import LAST_DAY, Study, build_argv, write_dumps


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """The study of tests/support/whole_study.py. Tests must not modify it."""
    directory = tmp_path_factory.mktemp("study")
    dumps, root = directory / "dumps", directory / "results"
    event_account = write_dumps(dumps)
    last_dump = dumps / f"{LAST_DAY}.jsonl"

    withheld_dump = last_dump.rename(directory / "withheld")
    call_dayweave(*build_argv(dumps, root))
    first_run_files = read_visible_files(root)

    withheld_dump.rename(last_dump)
    # This run needs new workers, like a user's: Vega numbers its SVG gradients per process.
    summary = run_module("dayweave", *build_argv(dumps, root)).stdout
    return Study(dumps, root, event_account, first_run_files, count_latest_jobs(root), summary)


@pytest.fixture(scope="module")
def browser(study):
    with launch_browser() as browser:
        yield browser


@pytest.fixture
def tab(browser, study):
    tab = ReportTab(browser, study.root)
    yield tab
    tab.close()
