"""The stages of the `links` analysis: train the models, test them, and predict the next day."""

from importlib.util import find_spec
from pathlib import Path
from typing import cast

import numpy as np
import polars as pl

from dayweave.analyses.links.features import PairFeatureExtractor, build_pair_matrix
from dayweave.analyses.links.hidden_edges import (
    ROC_COLUMNS,
    build_roc_table,
    has_enough_test_pairs,
    predict_test_pairs,
    score_test_pairs,
)
from dayweave.analyses.links.pagerank import compute_pagerank
from dayweave.analyses.links.paper import CLASSIFIER_NAMES, PaperModel, fit_paper_model, split_edges
from dayweave.analyses.links.products import choose_row_limit
from dayweave.analyses.links.rank_evaluation import (
    RANK_SCHEMA,
    TASKS,
    add_best_paper_scores,
    assign_tasks,
    rank_targets,
    sample_queries,
    score_ranks,
)
from dayweave.analyses.links.ranker import (
    MIN_TRAINING_LINKS,
    Ranker,
    fit_ranker,
    iterate_daily_training_sets,
    predict_top_targets,
    select_possible_sources,
)
from dayweave.analyses.links.settings import LinkSettings
from dayweave.analyses.links.static import predict_missing_links
from dayweave.analyses.links.status import LinkStatus, PaperStatus, RankerSummary
from dayweave.analyses.outputs import write_empty_file
from dayweave.core.io import (
    read_arrays,
    read_json,
    read_parquet,
    write_arrays,
    write_csv,
    write_json,
    write_parquet,
)
from dayweave.core.paths import StagePaths
from dayweave.evaluation.classifiers import (
    Perceptron,
    deserialize_classifier,
    serialize_classifier,
)
from dayweave.evaluation.scores import Score, build_score_table
from dayweave.graphs.handles import append_handles
from dayweave.graphs.pooled import read_profiles, read_timeline

TARGETS_PER_SOURCE = 10
PREDICTION_SCHEMA = pl.Schema(
    {"source": pl.Int64, "target": pl.Int64, "rank": pl.Int64, "score": pl.Float64}
)
# In a test day's result, rows with this `model` hold a task's number of pairs in `above`.
PAIR_COUNT_MODEL = "pairs"

# Skip reasons, which are stored in the status files and quoted in the report.
TOO_FEW_LINKS_REASON = (
    f"it needs {MIN_TRAINING_LINKS} links to learn from, between accounts that other links bring "
    "close"
)
MISSING_GENSIM_REASON = "it needs gensim, which the command dayweave install-gensim adds"
TOO_FEW_TEST_PAIRS_REASON = (
    "too few edges can be hidden without splitting the graph, or too few pairs have none"
)


def train_ranker(inputs: StagePaths, outputs: StagePaths, *, seed: int) -> None:
    """Fit the model `dayweave` on the input days, and write it and its status."""
    timeline = read_timeline(inputs)
    row_limit = choose_row_limit(len(timeline.accounts))
    ranker = fit_ranker(iterate_daily_training_sets(timeline, row_limit, seed), seed)
    if ranker is None:
        write_empty_file(outputs.ranker)
    else:
        _write_ranker(outputs.ranker, ranker, row_limit)
    summary = RankerSummary(day_count=len(timeline.days), is_trained=ranker is not None)
    write_json(outputs.training_status, summary)


def train_paper_model(
    inputs: StagePaths, outputs: StagePaths, *, links: LinkSettings, seed: int
) -> None:
    """Fit the model `paper` on the input days, and write it and the hidden-edge test."""
    arcs = build_pair_matrix(*read_timeline(inputs).get_pairs_before(len(inputs.pairs)))
    if not find_spec("gensim"):
        _skip_paper_model(outputs, MISSING_GENSIM_REASON)
        return
    split = split_edges(arcs, np.random.default_rng(seed))
    if not has_enough_test_pairs(split):
        _skip_paper_model(outputs, TOO_FEW_TEST_PAIRS_REASON)
        return

    paper = fit_paper_model(split, links, seed)
    log_odds = predict_test_pairs(split, paper, seed)
    status = PaperStatus(
        hidden_edge_count=int(split.test_labels.sum() + split.training_labels.sum()),
        scores=build_score_table(score_test_pairs(split.test_labels, log_odds)).rows(),
    )
    _write_paper_model(outputs.paper_model, paper)
    write_csv(outputs.roc, build_roc_table(split.test_labels, log_odds))
    write_json(outputs.paper_status, status)


def rank_test_day(inputs: StagePaths, outputs: StagePaths, *, most_queries: int, seed: int) -> None:
    """Rank up to `most_queries` pairs per task of the last input day, given the earlier ones.

    The output has RANK_SCHEMA, and is empty without a trained ranker.
    """
    if not read_json(inputs.training_status, RankerSummary).is_trained:
        write_parquet(outputs.ranks, RANK_SCHEMA.to_frame())
        return
    ranker, row_limit = _read_ranker(inputs.ranker)
    paper = None
    if not read_json(inputs.paper_status, PaperStatus).skip_reason:
        paper = _read_paper_model(inputs.paper_model)
    timeline = read_timeline(inputs)

    extractor = PairFeatureExtractor(*timeline.get_pairs_before(len(timeline.days) - 1), row_limit)
    pairs = assign_tasks(timeline.days[-1], extractor.day_counts)
    queries = sample_queries(pairs, extractor.node_count, most_queries, seed)
    ranks = rank_targets(extractor, queries, ranker, paper)
    count_rows = [(task, PAIR_COUNT_MODEL, 0, 0, len(pairs.filter(task=task)), 0) for task in TASKS]
    pair_counts = pl.DataFrame(count_rows, RANK_SCHEMA, orient="row")
    write_parquet(outputs.ranks, pl.concat([ranks, pair_counts]))


def write_scores(inputs: StagePaths, outputs: StagePaths, *, seed: int) -> None:
    """Write scores.csv and days.csv from the test days' `ranks`."""
    tables = {path.stem: read_parquet(path) for path in inputs.ranks}
    tables = {day: table for day, table in tables.items() if len(table)}
    paper_status = read_json(inputs.paper_status, PaperStatus)

    ranks = pl.concat([RANK_SCHEMA.to_frame(), *tables.values()])
    scores = score_ranks(ranks.filter(pl.col("model") != PAIR_COUNT_MODEL), seed)
    scores += [Score(*row) for row in paper_status.scores]
    write_csv(outputs.scores, add_best_paper_scores(build_score_table(scores)))
    count_rows = [
        (day, *table.filter(model=PAIR_COUNT_MODEL)["above"]) for day, table in tables.items()
    ]
    write_csv(outputs.test_days, pl.DataFrame(count_rows, ["day", *TASKS], orient="row"))


def predict_next_day(inputs: StagePaths, outputs: StagePaths, *, seed: int) -> None:
    """Write the predicted links for the day after the input days, and the PageRank table.

    Without a trained ranker, all days form one static graph, and `seed` draws its folds.
    """
    timeline = read_timeline(inputs)
    node_count, pairs = timeline.get_pairs_before(len(timeline.days))
    is_trained = read_json(inputs.training_status, RankerSummary).is_trained
    predictions: pl.DataFrame | None
    if is_trained:
        ranker, row_limit = _read_ranker(inputs.ranker)
        extractor = PairFeatureExtractor(node_count, pairs, row_limit)
        sources = select_possible_sources(node_count, pairs)
        predictions = predict_top_targets(extractor, ranker, sources, TARGETS_PER_SOURCE)
    else:
        arcs = pairs.select("source", "target").to_numpy()
        predictions = predict_missing_links(node_count, arcs, TARGETS_PER_SOURCE, seed)

    skip_reason = None
    if predictions is None:
        skip_reason = TOO_FEW_LINKS_REASON
        predictions = PREDICTION_SCHEMA.to_frame()
    profiles = read_profiles(inputs)
    predictions = _format_predictions(predictions, timeline.accounts)
    write_csv(outputs.predictions, append_handles(predictions, profiles))
    pagerank = _build_pagerank_table(node_count, pairs, timeline.accounts)
    write_csv(outputs.pagerank, append_handles(pagerank, profiles))
    write_json(outputs.status, LinkStatus(skip_reason, is_static=not is_trained))


def _skip_paper_model(outputs: StagePaths, skip_reason: str) -> None:
    write_empty_file(outputs.paper_model)
    write_empty_file(outputs.roc, ROC_COLUMNS)
    write_json(outputs.paper_status, PaperStatus(skip_reason=skip_reason))


def _format_predictions(predictions: pl.DataFrame, accounts: pl.Series) -> pl.DataFrame:
    """Replace node indices with `accounts`, sort by source and rank, and round the scores."""
    source_order = accounts.rank("ordinal").gather(predictions["source"])
    predictions = predictions.sort(source_order, "rank")
    return predictions.with_columns(
        source=accounts.gather(predictions["source"]),
        target=accounts.gather(predictions["target"]),
        score=pl.col("score").round_sig_figs(4),
    )


def _build_pagerank_table(
    node_count: int, pairs: pl.DataFrame, accounts: pl.Series
) -> pl.DataFrame:
    """Return the PageRank of `accounts` in the graph of `pairs`, highest first."""
    values = compute_pagerank(build_pair_matrix(node_count, pairs)) if node_count else np.zeros(0)
    pagerank = pl.Series(values, dtype=pl.Float64).round_sig_figs(6)
    return accounts.to_frame().with_columns(pagerank=pagerank).sort(-pl.col("pagerank"), "account")


def _write_ranker(path: Path, ranker: Ranker, row_limit: int) -> None:
    arrays = serialize_classifier("new", ranker.new)
    arrays |= serialize_classifier("repeated", ranker.repeated)
    write_arrays(path, arrays | {"reach": row_limit})


def _read_ranker(path: Path) -> tuple[Ranker, int]:
    """Return the ranker stored at `path`, and the row limit that it was trained with."""
    arrays = read_arrays(path)
    ranker = Ranker(
        new=cast(Perceptron, deserialize_classifier("new", arrays)),
        repeated=cast(Perceptron, deserialize_classifier("repeated", arrays)),
    )
    return ranker, int(arrays["reach"])


def _write_paper_model(path: Path, paper: PaperModel) -> None:
    arrays = {"vectors": paper.vectors}
    for name, classifier in paper.classifiers.items():
        arrays |= serialize_classifier(name, classifier)
    write_arrays(path, arrays)


def _read_paper_model(path: Path) -> PaperModel:
    arrays = read_arrays(path)
    classifiers = {name: deserialize_classifier(name, arrays) for name in CLASSIFIER_NAMES}
    return PaperModel(arrays["vectors"], classifiers)
