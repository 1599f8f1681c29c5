"""The stages of the `topics` analysis, on small dumps."""

import json

import pandas as pd
import polars as pl

import dayweave
from dayweave.analyses.topics.paths import TopicPaths
from tests.support.topic_corpora import ENGLISH_TOPICS, generate_posts

SECOND_DAY_DUMP = (
    "author,time,text\nemoji,2020-01-02,🎉\nnew,2020-01-02,garlic goal striker referee\n"
)


def test_assign_topics_clusters_new_accounts_and_counts_unassigned(run_study):
    posts, groups = generate_posts(ENGLISH_TOPICS[:3], [8, 8, 8], "the and of")
    posts = posts.assign(time=pd.date_range("2020-01-01", periods=len(posts), freq="s"))
    profiles = "account,label\ninactive,0\n" + "".join(
        f"a{account:03},{group}\n" for account, group in enumerate(groups)
    )
    files = {"a.csv": posts.to_csv(index=False), "b.csv": SECOND_DAY_DUMP, "profiles.csv": profiles}
    results = run_study(files, "topics", train_until="2020-01-01")
    status = json.loads(TopicPaths(results.root).status.read_text())
    expected = {"accounts": 26, "without_words": 1, "unplaced": 1, "silent": 1}
    assert {key: status[key] for key in expected} == expected
    clusters = dayweave.open(results.root).topics.accounts.set_index("account").cluster
    assert clusters["new"] == clusters["a008"]
    scores = pl.read_csv(TopicPaths(results.root).scores)
    assert scores.filter(model="dayweave", measure="nmi")["value"][0] == 1
    assert scores.filter(model="dayweave", measure="purity")["value"][0] == 1


def test_topics_are_skipped_with_too_few_accounts(run_study):
    results = run_study(SECOND_DAY_DUMP, "topics")
    assert "it needs 4 accounts" in TopicPaths(results.root).status.read_text()
