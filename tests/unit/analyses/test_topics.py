"""Tokenization, ARTM and clustering, against formulas and planted topics."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import dayweave
from dayweave.analyses.topics.artm import run_e_step, run_m_step
from dayweave.analyses.topics.clusters import (
    build_default_tree,
    build_paper_tree,
    compute_energy_coefficient,
)
from dayweave.analyses.topics.corpus import build_corpus
from dayweave.analyses.topics.tokens import tokenize_posts
from dayweave.text.tokens import extract_tokens
from tests.support.topic_corpora import (
    ENGLISH_TOPICS,
    GREETING_TOPIC,
    RUSSIAN_TOPICS,
    generate_posts,
)


def get_top_word_sets(interests, *, background):
    """Return the top six words of each of the default model's topics with this `background`."""
    topics = interests.topics.query("model == 'dayweave'")
    return [set(words.split()[:6]) for words in topics[topics.background == background].words]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "RT @Ann_1: Go #EGU23 https://t.co/x1 &amp; www.a.org/b mo…",
            ["rt", "@ann_1", "go", "egu23"],
        ),
        ("mail ann@example.org, pic.twitter.com/Ab1 fin.Dará", ["mail", "fin", "dará"]),
        ("[id5|Анна Петрова], ЁЛКА 2020 😀", ["@id5", "елка"]),
        (
            "@ann.bsky.social \U0001d401old cafe\u0301 東京大学",
            ["@ann.bsky.social", "bold", "café", "東京", "大学"],
        ),
        ("@anna.kowalska.de [ivanp|Ivan Petrov]", ["@anna.kowalska.de", "@ivanp"]),
        ("🎉🎉 :-)", []),
    ],
)
def test_extract_tokens_returns_words_and_mentions(text, expected):
    assert pl.select(extract_tokens(pl.lit(text))).item().to_list() == expected


def test_build_corpus_uses_latest_posts_of_each_account():
    def tokenize_rows(*rows):
        return tokenize_posts(pl.DataFrame(rows, ["author", "text"], orient="row"))

    first_day = tokenize_rows(("b", "old"), ("b", "mid"), ("a", "old"))
    second_day = tokenize_rows(("b", "new new"), ("a", "🙂"))
    corpus = build_corpus([second_day, first_day], max_posts=2)
    documents = pd.DataFrame(corpus.counts.toarray(), columns=corpus.words.to_list())
    assert documents[["new", "mid", "old"]].values.tolist() == [[0, 0, 1], [2, 1, 0]]
    assert corpus.accounts.rows() == [("a", 2, 1), ("b", 2, 0)]
    assert corpus.day_counts.sum(1).tolist() == [3, 2]


def test_run_e_step_matches_dense_formulas():
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.4, (30, 50)).astype(float)
    phi = run_m_step(rng.random((50, 11)))
    topic_scales = rng.uniform(0.7, 1, 11)
    theta = np.full((30, 11), 1 / 11)
    for step in range(10):
        sparsing = 0.3 if step == 9 else 0.0
        theta = (theta * (counts / (theta @ phi.T) @ phi) * topic_scales + 0.05 - sparsing).clip(0)
        theta /= theta.sum(1, keepdims=True)
    probabilities = theta @ phi.T
    expected_counts = phi * ((counts / probabilities).T @ theta)
    expected_log_perplexity = -np.average(np.log(probabilities), weights=counts)

    actual = run_e_step(
        sparse.csr_array(counts), phi, topic_scales=topic_scales, smoothing=0.05, final_sparsing=0.3
    )
    assert actual.theta == pytest.approx(theta, abs=1e-5)
    assert actual.term_topic_counts == pytest.approx(expected_counts, abs=1e-4)
    assert np.log(actual.perplexity) == pytest.approx(expected_log_perplexity)


@pytest.mark.parametrize("seed", range(3))
def test_find_topics_recovers_four_groups_of_nine_russian_accounts(seed):
    """The group sizes are those of the essay."""
    posts, groups = generate_posts(
        RUSSIAN_TOPICS, [4, 2, 2, 1], "и в на не что это ваще лол", seed, posts_per_account=100
    )
    interests = dayweave.find_topics(posts)
    assert adjusted_rand_score(groups, interests.accounts.cluster) == 1
    recovered_topics = [
        index
        for words in get_top_word_sets(interests, background=False)
        for index, planted_topic in enumerate(RUSSIAN_TOPICS)
        if words <= set(planted_topic.split())
    ]
    assert sorted(recovered_topics) == [0, 1, 2, 3]
    # Two inflections of one stem are one term.
    assert not any({"закон", "законы"} <= set(words.split()) for words in interests.topics.words)
    physics_topic = next(
        topic
        for topic, words in enumerate(interests.topics.words)
        if topic > 0 and words.split()[0] in RUSSIAN_TOPICS[1]
    )
    assert set(interests.typical(topic=physics_topic).account) == {"a004", "a005"}


@pytest.mark.parametrize("seed", range(2))
def test_find_topics_marks_greetings_as_background_and_drops_slang(seed):
    filler = "the and of lol omg basically @pal"
    posts, groups = generate_posts(
        ENGLISH_TOPICS, [50, 30, 20, 10, 10], filler, seed, greeting_rate=0.35
    )
    interests = dayweave.find_topics(posts, stop_words=["Guitars"])
    assert adjusted_rand_score(groups, interests.accounts.cluster) > 0.95
    assert set(GREETING_TOPIC.split()) in get_top_word_sets(interests, background=True)
    for words in get_top_word_sets(interests, background=False):
        assert any(words <= set(planted_topic.split()) for planted_topic in ENGLISH_TOPICS)
    top_words = set(" ".join(interests.topics.words).split())
    assert top_words.isdisjoint({"lol", "basically", "the", "guitar", "@pal", "pal"})
    assert interests.typical(cluster=0, count=5).cluster.tolist() == [0] * 5


def test_find_topics_returns_one_cluster_for_identically_distributed_accounts():
    posts, _ = generate_posts([" ".join(ENGLISH_TOPICS)], [80], "the and of")
    assert set(dayweave.find_topics(posts).accounts.cluster) == {0}


@pytest.mark.parametrize(
    "distribution", ["sparse_dirichlet", "dense_dirichlet", "logistic_normal", "anisotropic"]
)
def test_build_default_tree_rarely_splits_single_cluster(distribution):
    cluster_counts = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        weights = {
            "sparse_dirichlet": rng.dirichlet(np.full(8, 0.3), 80),
            "dense_dirichlet": rng.dirichlet(np.arange(1, 7), 80),
            "logistic_normal": np.exp(rng.normal(size=(80, 6))),
            "anisotropic": np.exp(rng.normal(size=(80, 4)) * [1, 0.1, 0.1, 0.1]),
        }[distribution]
        tree = build_default_tree(weights / weights.sum(1, keepdims=True), 25, seed)
        cluster_counts.append(len(tree.cluster_roots))
    assert cluster_counts.count(1) >= 18


@pytest.fixture
def planted_clusters():
    """Topic proportions of five groups of 60 accounts, and each account's group."""
    rng = np.random.default_rng(0)
    groups = np.arange(5).repeat(60)
    return np.array([rng.dirichlet(1 + 12 * np.eye(5)[group]) for group in groups]), groups


def test_build_default_tree_recovers_planted_clusters(planted_clusters):
    proportions, groups = planted_clusters
    assert adjusted_rand_score(groups, build_default_tree(proportions, 25, 0).labels) > 0.95


def test_build_default_tree_respects_max_clusters(planted_clusters):
    proportions, _ = planted_clusters
    assert len(build_default_tree(proportions, 3, 0).cluster_roots) == 3


def test_build_paper_tree_returns_pure_clusters(planted_clusters):
    proportions, groups = planted_clusters
    labels = build_paper_tree(proportions).labels
    for label in set(labels):
        member_groups = groups[labels == label]
        assert np.bincount(member_groups).max() >= 0.9 * len(member_groups)


def test_compute_energy_coefficient_matches_formula():
    # A = 5, B = 2 and C = 4, so (2A - B - C) / 2A = 0.4.
    actual = compute_energy_coefficient(np.array([[0.0], [2]]), np.array([[4.0], [8]]))
    assert actual == pytest.approx(0.4)
