"""Tests of the CNN that are too slow for tests/unit."""

import csv
import shutil

import igraph
import numpy as np
import polars as pl
import pytest
import torch

import dayweave
from dayweave.analyses.cnn import training
from dayweave.analyses.cnn.examples import build_example_arrays, build_random_example
from dayweave.analyses.cnn.model import load_model
from dayweave.analyses.cnn.paths import PretrainingPaths
from dayweave.analyses.cnn.periods import METRICS
from dayweave.analyses.cnn.pretraining import pretrain_model
from dayweave.analyses.cnn.shipped import SHIPPED_MODEL_PATH
from dayweave.core.paths import StagePaths
from dayweave.evaluation.scores import compute_spearman
from dayweave.graphs.directed import extract_numbered_giant_component
from dayweave.layout.settings import LayoutSettings
from dayweave.pictures.density import draw_density
from tests.support.commands import call_dayweave


@pytest.fixture(scope="module", autouse=True)
def use_one_thread():
    torch.set_num_threads(1)


@pytest.fixture(scope="module")
def examples():
    """Random graphs from a seed that pretraining does not use."""
    return build_example_arrays(
        24, lambda _, rng: build_random_example(rng, LayoutSettings(), 1500), [99], thread_count=1
    )


def predict_examples(predict, examples, prefix=""):
    """Return the (examples, metrics) values that `predict` gives under keys with `prefix`."""
    rows = map(predict, examples.images)
    return np.array([[row[prefix + metric] for metric in METRICS] for row in rows])


def test_shipped_model_is_accurate_on_current_encoding_and_layouts(examples):
    model = load_model(SHIPPED_MODEL_PATH)
    predicted = predict_examples(model.predict, examples)
    baseline = predict_examples(model.predict_baseline, examples, "degree_statistics_")
    errors = np.abs(predicted / examples.metrics - 1).mean(axis=0)
    baseline_errors = np.abs(baseline / examples.metrics - 1).mean(axis=0)
    assert (errors < [0.001, 0.001, 0.03, 0.08]).all()
    assert np.array_equal(predicted[:, :2], baseline[:, :2])
    assert (errors[2:] < baseline_errors[2:]).all()


def test_encoding_is_the_one_that_the_shipped_model_was_trained_on():
    """A change to `draw_density` needs new weights, and a new model format for saved models."""
    rng = np.random.default_rng(0)
    graph = extract_numbered_giant_component(300, (300 * rng.random((400, 2)) ** 2).astype(int))
    positions = rng.normal(size=(graph.node_count, 2))
    density = draw_density(positions, graph.edges, graph.to_undirected())
    actual = np.einsum("rck,rc->k", density, rng.random(density.shape[:2]) - 0.5) / 1000
    expected = [-8.3, -3.2, -5.6, -5.2, 3.4, 1.7, 1.7, -2.4]  # the node channels
    expected += [-0.2, 12.3, 0.2, -0.1, -1.7, 0.3, 1.6, -0.9]
    assert actual.tolist() == pytest.approx(expected, abs=0.1)


def test_pretrain_model_ranks_metrics_of_held_out_graphs(examples, tmp_path, monkeypatch):
    preset = training.PRESETS["minimal"]._replace(random_graph_count=80, pretraining_steps=40)
    monkeypatch.setitem(training.PRESETS, "minimal", preset)
    paths = PretrainingPaths(tmp_path)
    pretrain_model(StagePaths(), paths, seed=0, preset="minimal", threads=1, device="cpu")

    validation_losses = pl.read_csv(paths.pretraining_curve)["validation"]
    assert validation_losses[-1] < validation_losses[0] / 2
    model = load_model(paths.pretrained_model)
    predicted = predict_examples(model.predict, examples)
    assert compute_spearman(examples.metrics.T, predicted.T).min() > 0.8


def test_predict_uses_shipped_model_unless_first_argument_is_a_model(tmp_path):
    edges = [(node, node // 3) for node in range(1, 200)]
    table_path = tmp_path / "edges.csv"
    table_path.write_text("source,target\n" + "".join(f"{u:03},{v:03}\n" for u, v in edges))
    model_path = shutil.copy(SHIPPED_MODEL_PATH, tmp_path / "model without suffix")
    expected = dayweave.predict_metrics(igraph.Graph(edges, directed=True))

    for index, argv in enumerate([[table_path], [table_path] * 2, [model_path, table_path]]):
        output_path = tmp_path / f"{index}.csv"
        call_dayweave("predict", *argv, "--out", output_path)
        with output_path.open() as file:
            actual = [float(row["mean_path"]) for row in csv.DictReader(file)]
        assert actual == [expected["mean_path"]] * argv.count(table_path)

    with pytest.raises(dayweave.UserError, match="name at least one INPUT"):
        call_dayweave("predict", model_path)
    with pytest.raises(dayweave.UserError, match="not a model"):
        call_dayweave("predict", shutil.copy(table_path, tmp_path / "table.pt"), table_path)
