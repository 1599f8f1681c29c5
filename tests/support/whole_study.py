"""The simulated study that tests/system/study builds with every target."""

import json
from pathlib import Path
from typing import NamedTuple

from dayweave.simulate.scenario import Scenario
from dayweave.simulate.writing import write_study
from tests.support.files import encode_json_lines
from tests.support.json_records import build_v1_post
from tests.support.posts import Post

SCENARIO = Scenario(days=40, accounts=1500, outage_day=4, event_day=8, shift_day=22)
MISSING_DAY = "2021-03-12"
LAST_DAY = "2021-04-09"
INJECTION = "=1+<img/src=x/onerror=alert(1)></script>"  # both a spreadsheet formula and HTML
SETTINGS = (
    "train_until=2021-04-01",
    "period.first=2021-03-28",
    "graph.leave_out=@sim_7",
    "events.dates=[2021-03-23]",
    "topics.stop_words=sim_8",
    "report.most_nodes=500",
    f"report.title={INJECTION}",
    # The remaining settings only reduce the run time.
    *("layout.iterations=60", "picture.size=400", "cnn.preset=minimal", "cnn.epochs=3"),
    *("links.train_until=2021-03-03", "links.test_days=2", "links.most_queries=50"),
    *("links.walks=1", "links.dimensions=8", "influence.k=5", "influence.models=ic"),
    *("cascades.train_until=2021-03-11", "cascades.sizes=25"),
)


class Study(NamedTuple):
    """The study after two runs, of which the second added LAST_DAY."""

    dumps: Path
    root: Path
    event_account: str  # the account that causes the planted event
    first_run_files: dict[str, bytes]
    second_run_jobs: dict[str, int]
    second_run_summary: str


def build_argv(dumps, root, *extra_argv):
    """Return the arguments of `dayweave` that build `dumps` into `root` with SETTINGS."""
    return "run", dumps, "--out", root, "--set", *SETTINGS, *extra_argv


def write_dumps(directory):
    """Write SCENARIO without MISSING_DAY into `directory`, and return the event's account.

    One more dump has INJECTION as a hashtag and a handle, on the day of the event.
    """
    write_study(directory, SCENARIO)
    (directory / f"{MISSING_DAY}.jsonl").unlink()
    event_account = json.loads((directory / "truth.json").read_text())["event"]["account"]
    mentions = int(event_account), 9999
    posts = []
    for post_id in range(1, 400):
        post = build_v1_post(
            Post(post_id, 9000 + post_id, 1_615_300_000, hashtags=(INJECTION,), mentions=mentions)
        )
        post["entities"]["user_mentions"][1] |= {"screen_name": INJECTION, "followers_count": 10**6}
        post["user"]["followers_count"] = 10
        posts.append(post)
    (directory / "injection.jsonl").write_text(encode_json_lines(*posts))
    return event_account
