"""The stages of the `topics` analysis, with all of its file input and output."""

import polars as pl

from dayweave.analyses.outputs import write_empty_file, write_skipped_results
from dayweave.analyses.topics.corpus import Corpus, build_corpus
from dayweave.analyses.topics.dendrogram import SEGMENT_SCHEMA, build_dendrogram_table
from dayweave.analyses.topics.settings import TopicSettings
from dayweave.analyses.topics.status import TopicStatus, TrainingSummary
from dayweave.analyses.topics.tables import (
    ACCOUNT_COLUMNS,
    CLUSTER_COLUMNS,
    DAY_COLUMNS,
    PASS_COLUMNS,
    TOPIC_COLUMNS,
    build_account_table,
    build_cluster_table,
    build_day_table,
    build_pass_table,
    build_topic_table,
    score_models,
)
from dayweave.analyses.topics.tokens import TokenizedPosts, filter_posts, tokenize_posts
from dayweave.analyses.topics.training import (
    TrainedModels,
    deserialize_models,
    serialize_models,
    train_models,
)
from dayweave.analyses.topics.vocabulary import WORD_TERM_COLUMNS
from dayweave.core.io import (
    read_arrays,
    read_json,
    read_parquet,
    scan_parquet,
    write_arrays,
    write_csv,
    write_json,
    write_parquet,
)
from dayweave.core.paths import StagePaths
from dayweave.core.schemas import align_profiles
from dayweave.evaluation.scores import build_score_table
from dayweave.graphs.directed import resolve_accounts
from dayweave.graphs.handles import append_handles, list_columns_with_handles
from dayweave.graphs.pooled import read_profiles
from dayweave.graphs.settings import GraphSettings


def tokenize_day(inputs: StagePaths, outputs: StagePaths, *, graph: GraphSettings) -> None:
    """Write the vocabulary and tokens of one day, without the accounts in `graph.leave_out`."""
    excluded_accounts = resolve_accounts(graph.leave_out, read_parquet(inputs.profiles))
    posts = read_parquet(inputs.posts, ["author", "text", "root"])
    tokens = tokenize_posts(filter_posts(posts, excluded_accounts))
    write_parquet(outputs.words, tokens.vocabulary)
    write_parquet(outputs.tokens, tokens.posts.collect())


def train_topic_models(
    inputs: StagePaths, outputs: StagePaths, *, topics: TopicSettings, seed: int
) -> None:
    """Train both models on the input days with the settings `topics` and `seed`, and write them."""
    models = train_models(_read_corpus(inputs, topics.posts), topics, seed)
    if models.summary.skip_reason:
        write_empty_file(outputs.vocabulary, WORD_TERM_COLUMNS)
        write_empty_file(outputs.models)
    else:
        write_parquet(outputs.vocabulary, models.word_terms)
        write_arrays(outputs.models, serialize_models(models.by_name))
    write_json(outputs.training_status, models.summary)


def assign_topics(inputs: StagePaths, outputs: StagePaths, *, posts: int) -> None:
    """Apply the models to each account's latest `posts` posts, and write the tables."""
    summary: TrainingSummary = read_json(inputs.training_status, TrainingSummary)
    if summary.skip_reason:
        headers = {
            "accounts": list_columns_with_handles(ACCOUNT_COLUMNS),
            "topics": TOPIC_COLUMNS,
            "clusters": CLUSTER_COLUMNS,
            "daily": DAY_COLUMNS,
            "passes": PASS_COLUMNS,
            "dendrogram": SEGMENT_SCHEMA,
        }
        write_skipped_results(outputs, summary.skip_reason, headers)
        return
    models = TrainedModels(
        summary=summary,
        word_terms=read_parquet(inputs.vocabulary),
        by_name=deserialize_models(read_arrays(inputs.models)),
    )
    corpus = _read_corpus(inputs, posts)
    account_table = build_account_table(corpus, models)
    topic_table = build_topic_table(models)
    pass_table = build_pass_table(models)
    write_csv(outputs.accounts, append_handles(account_table, read_profiles(inputs)))
    write_csv(outputs.topics, topic_table)
    write_csv(outputs.clusters, build_cluster_table(account_table))
    write_csv(outputs.daily, build_day_table(corpus, models, list(inputs.days)))
    write_csv(outputs.passes, pass_table)
    write_csv(outputs.dendrogram, build_dendrogram_table(models.by_name["dayweave"].tree))

    profiles = read_parquet(inputs.listed_profiles)
    accounts = account_table["account"]
    labels = align_profiles(accounts, profiles)["label"]
    scores = score_models(summary, account_table.with_columns(labels), topic_table, pass_table)
    write_csv(outputs.scores, build_score_table(scores))

    status = TopicStatus(
        post_count=int(account_table["posts"].sum()),
        wordless_post_count=int(account_table["without_words"].sum()),
        account_count=len(account_table),
        unassigned_count=account_table["cluster"].null_count(),
        inactive_count=len(profiles.filter(~pl.col("account").is_in(accounts.implode()))),
    )
    write_json(outputs.status, status)


def _read_corpus(inputs: StagePaths, max_posts: int) -> Corpus:
    day_files = reversed(inputs.days.values())
    tokens = [
        TokenizedPosts(read_parquet(files.words), scan_parquet(files.tokens)) for files in day_files
    ]
    return build_corpus(tokens, max_posts)
