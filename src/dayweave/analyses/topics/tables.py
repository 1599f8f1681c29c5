"""Apply trained topic models to a corpus, and build the result tables."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from dayweave.analyses.topics.artm import run_e_step
from dayweave.analyses.topics.corpus import Corpus
from dayweave.analyses.topics.models import infer_theta, remove_background
from dayweave.analyses.topics.status import TrainingSummary
from dayweave.analyses.topics.training import TrainedModels
from dayweave.analyses.topics.vocabulary import build_word_mask, build_word_term_matrix
from dayweave.core.types import FloatArray
from dayweave.evaluation.scores import Score, make_score, score_nmi, score_purity

# With trained models, each of these three tables also has a column topic_N per topic.
ACCOUNT_COLUMNS = ("account", "cluster", "posts", "without_words", "words", "paper_cluster")
CLUSTER_COLUMNS = ("cluster", "accounts")
DAY_COLUMNS = ("day",)
TOPIC_COLUMNS = ("model", "topic", "background", "share", "coherence", "words")
PASS_COLUMNS = ("model", "pass", "perplexity", "phi_sparsity", "theta_sparsity")
CLUSTER_COLUMN_BY_MODEL = {"dayweave": "cluster", "paper": "paper_cluster"}


def build_topic_table(models: TrainedModels) -> pl.DataFrame:
    """Return TOPIC_COLUMNS for each topic of both `models`."""
    table = pl.DataFrame(models.summary.topics, TOPIC_COLUMNS, orient="row")
    return table.with_columns(pl.col(pl.Float64).round(4))


def build_pass_table(models: TrainedModels) -> pl.DataFrame:
    """Return PASS_COLUMNS for each training pass of both `models`."""
    table = pl.DataFrame(models.summary.passes, PASS_COLUMNS, orient="row")
    return table.with_columns(pl.col(pl.Float64).round(4))


def build_account_table(corpus: Corpus, models: TrainedModels) -> pl.DataFrame:
    """Return the topic shares and clusters of each account of `corpus` under `models`.

    An account gets the cluster of the nearest leaf of the Ward tree. One without a word of the
    vocabulary has null shares and clusters.
    """
    counts = _count_terms(corpus.counts, corpus.words, models)
    is_word = build_word_mask(models.summary.terms)
    cluster_columns = {}
    topic_columns = {}
    for name, column in CLUSTER_COLUMN_BY_MODEL.items():
        model = models.by_name[name]
        theta = infer_theta(name, counts, is_word, model.phi)
        points = remove_background(theta, model.is_background)
        exponent = 1 if name == "paper" else 0.5  # Euclidean or Hellinger distance, as in the tree
        _, nearest_leaves = KDTree(model.leaves.astype(float) ** exponent).query(points**exponent)
        cluster_columns[column] = model.tree.labels[nearest_leaves]
        if name == "dayweave":
            topic_columns = _build_topic_columns(theta)
    word_counts = (counts @ is_word).astype(int)
    table = corpus.accounts.with_columns(words=word_counts, **cluster_columns, **topic_columns)
    table = table.with_columns(
        pl.when(pl.col("words") > 0).then(pl.col(*cluster_columns, *topic_columns))
    )
    return table.select(*ACCOUNT_COLUMNS[:2], *topic_columns, *ACCOUNT_COLUMNS[2:])


def build_cluster_table(account_table: pl.DataFrame) -> pl.DataFrame:
    """Return the account count and mean topic shares of each cluster in `account_table`."""
    return (
        account_table.drop_nulls("cluster")
        .group_by("cluster")
        .agg(pl.len().alias("accounts"), pl.col(r"^topic_\d+$").mean().round(4))
        .sort("cluster")
        .select(*CLUSTER_COLUMNS, pl.exclude(CLUSTER_COLUMNS))
    )


def build_day_table(corpus: Corpus, models: TrainedModels, days: list[str]) -> pl.DataFrame:
    """Return the topic shares of the `days` of `corpus` under the default model of `models`.

    All posts of a day form one document. A day without words has NaN shares.
    """
    counts = _count_terms(corpus.day_counts, corpus.words, models)
    theta = run_e_step(counts, models.by_name["dayweave"].phi, step_count=20).theta
    theta[np.diff(counts.indptr) == 0] = np.nan
    topic_columns = _build_topic_columns(theta)
    return pl.DataFrame({"day": days, **topic_columns}).select(*DAY_COLUMNS, *topic_columns)


def score_models(
    summary: TrainingSummary,
    account_table: pl.DataFrame,
    topic_table: pl.DataFrame,
    pass_table: pl.DataFrame,
) -> list[Score]:
    """Return both models' topic scores and cluster scores.

    The topic scores come from `summary`, `topic_table` and the last pass in `pass_table`. The
    cluster scores come from `account_table`, which must have a column `label`.
    """
    scores = []
    for name, column in CLUSTER_COLUMN_BY_MODEL.items():
        foreground_topics = topic_table.filter(model=name, background=False)
        measures = pass_table.filter(model=name).drop("model", "pass").row(-1, named=True)
        measures["held_out_perplexity"] = summary.held_out_perplexities[name]
        measures["topics"] = len(foreground_topics)
        measures["coherence"] = foreground_topics["coherence"].mean()
        for measure, value in measures.items():
            scores.append(make_score("topics", name, measure, value, summary.account_count))
        assigned = account_table.drop_nulls(column)
        clusters = assigned[column]
        scores.append(make_score("clusters", name, "clusters", clusters.n_unique(), len(assigned)))
        scores += score_nmi("clusters", name, assigned["label"], clusters.to_numpy())
        scores += score_purity("clusters", name, assigned["label"], clusters.to_numpy())
    return scores


def _count_terms(word_counts: csr_array, words: pl.Series, models: TrainedModels) -> csr_array:
    """Convert `word_counts`, whose columns are `words`, to counts of the terms of `models`."""
    term_count = len(models.summary.terms)
    counts = word_counts @ build_word_term_matrix(words, models.word_terms, term_count)
    counts.sort_indices()
    return counts


def _build_topic_columns(theta: FloatArray) -> dict[str, FloatArray]:
    return {f"topic_{topic}": column.astype(float).round(4) for topic, column in enumerate(theta.T)}
