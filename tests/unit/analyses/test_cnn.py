import io

import numpy as np
import pytest
import torch
from scipy import stats

import dayweave
from dayweave.analyses.cnn.examples import build_example_arrays, build_subsampled_example
from dayweave.analyses.cnn.intervals import compute_half_widths, compute_rolling_bounds
from dayweave.analyses.cnn.model import Model, encode_model, load_model
from dayweave.analyses.cnn.network import DensityNet, compute_channel_totals, from_log_scale
from dayweave.analyses.cnn.paper import PaperNet, fit_paper_network
from dayweave.analyses.cnn.periods import select_training_days, split_validation_days
from dayweave.analyses.cnn.random_graphs import generate_interactions
from dayweave.analyses.cnn.settings import CnnSettings
from dayweave.evaluation.scores import score_regression
from dayweave.graphs.directed import extract_numbered_giant_component
from dayweave.layout.forceatlas2 import compute_layout
from dayweave.layout.settings import LayoutSettings
from dayweave.pictures.density import draw_density, read_density_image, tile_channels

UNKNOWN_VARIANCE = torch.full([4], torch.nan)


@pytest.fixture(scope="module")
def graph():
    return extract_numbered_giant_component(*generate_interactions(np.random.default_rng(4), 3000))


@pytest.fixture(scope="module")
def positions(graph):
    return compute_layout(graph.to_undirected(), 50, 0, 0.3, 2)


@pytest.mark.parametrize("has_overlaps", [False, True])
def test_channel_totals_equal_node_and_edge_counts(graph, positions, has_overlaps):
    if has_overlaps:
        positions = np.round(positions / 300)
    adjacency = graph.to_undirected()
    density = draw_density(positions, graph.edges, adjacency)
    totals = compute_channel_totals(torch.from_numpy(density)[None])[0].expm1()
    expected = graph.node_count, (graph.in_degrees > 0).sum(), len(adjacency.list_edges())
    assert totals[[0, 1, 8]].tolist() == pytest.approx(expected, rel=1e-3)


def test_density_image_round_trips_through_png(graph, positions, tmp_path):
    expected = draw_density(np.round(positions / 300), graph.edges, graph.to_undirected())
    tile_channels(expected).save(tmp_path / "density.png")
    assert np.array_equal(read_density_image(tmp_path / "density.png"), expected)


def test_subsampled_examples_are_independent_of_thread_count_and_vary_every_metric(
    graph, positions
):
    def build_row(_, rng):
        layout = LayoutSettings(iterations=30)
        return build_subsampled_example(rng, layout, graph, positions, max_edges=10_000)

    serial = build_example_arrays(12, build_row, [0], thread_count=1)
    parallel = build_example_arrays(12, build_row, [0], thread_count=2)
    for expected, actual in zip(serial, parallel, strict=True):
        assert np.array_equal(actual, expected)
    assert (serial.metrics.std(axis=0) > 0.01).all()


def test_fit_paper_network_learns_square_sizes_and_ignores_missing_targets():
    torch.manual_seed(0)
    side_lengths = torch.arange(20, 240, 40)
    images = torch.full((len(side_lengths), 1, 256, 256), 255, dtype=torch.uint8)
    for image, side_length in zip(images, side_lengths, strict=True):
        image[:, :side_length, :side_length] = 0
    targets = torch.stack([side_lengths / 100, side_lengths / 10], 1)
    targets[3, 1] = torch.nan
    network = PaperNet(2)

    curve = fit_paper_network(network, images, targets, validation_count=1, epoch_count=40)
    train_losses = [train_loss for _, train_loss, _ in curve]

    assert train_losses[-1] < train_losses[0] / 2
    actual = network.predict(images[:-1])[:, 0].tolist()
    assert actual == pytest.approx(targets[:-1, 0].tolist(), abs=0.05)


@pytest.mark.parametrize("day_count", [4, 19, 90])
def test_half_widths_cover_90_percent_of_normal_errors(day_count):
    torch.manual_seed(day_count)
    half_widths = torch.cat(
        [compute_half_widths(torch.randn(day_count, 4), UNKNOWN_VARIANCE) for _ in range(150)]
    )
    assert np.mean(2 * stats.norm.cdf(half_widths) - 1) == pytest.approx(0.9, abs=0.015)


def test_rolling_bounds_adapt_to_variance_shift_and_use_only_earlier_days():
    torch.manual_seed(0)
    outputs = torch.zeros(290, 4)
    targets = 0.01 * torch.randn(290, 4)
    targets[90:] *= 10
    bounds = compute_rolling_bounds(outputs, targets, 90, UNKNOWN_VARIANCE)
    mean_paths = from_log_scale(targets[90:])[:, 2]
    is_covered = [
        row["mean_path_low"] <= mean_path <= row["mean_path_high"]
        for row, mean_path in zip(bounds, mean_paths, strict=True)
    ]
    assert 0.85 <= np.mean(is_covered) <= 0.95

    targets[100:] = 5
    assert compute_rolling_bounds(outputs, targets, 90, UNKNOWN_VARIANCE)[:11] == bounds[:11]


def test_training_and_validation_days_precede_test_days():
    days = [f"2020-01-{day:02}" for day in range(1, 28)]
    assert select_training_days(days, CnnSettings()) == days[:18]
    status = split_validation_days(days[:18])
    assert sorted(status.train_days + status.validation_days) == days[:18]
    assert status.validation_days == [days[1], days[6], days[11], days[16]]
    assert status.train_days[-1] == days[17]


def test_model_file_keeps_format_1_keys_and_round_trips(graph, positions, tmp_path):
    torch.manual_seed(0)
    network = DensityNet()
    network.fit_normalization(torch.rand(40, 16) * 10, torch.rand(40, 4))
    model = Model(
        network, torch.rand(4), torch.rand(4), torch.rand(2, 16), {"iterations": 30}, None
    )
    encoded = encode_model(model)

    content = torch.load(io.BytesIO(encoded), weights_only=True)
    assert list(content)[:6] == ["net", "widths", "copy_variance", "familiar", "layout", "format"]
    assert {key.partition(".")[0] for key in content["net"]} == {
        *("stem", "context", "blocks", "depth", "head", "direct"),
        *("crossing", "ink_centre", "ink_axes", "centre", "spread"),
    }

    (tmp_path / "model.pt").write_bytes(encoded)
    loaded = load_model(tmp_path / "model.pt")
    density = draw_density(positions, graph.edges, graph.to_undirected())
    assert loaded.predict(density) == model.predict(density)


def test_load_model_rejects_pickled_code_without_executing_it(tmp_path):
    marker_path = tmp_path / "executed"

    class TouchOnUnpickle:
        def __reduce__(self):
            return marker_path.touch, ()

    torch.save({"format": 1, "net": TouchOnUnpickle()}, tmp_path / "model.pt")
    with pytest.raises(dayweave.UserError, match="not a model"):
        load_model(tmp_path / "model.pt")
    assert not marker_path.exists()


def test_score_regression_matches_scipy():
    rng = np.random.default_rng(0)
    exact = rng.integers(10, 15, 40).astype(float)
    predicted = np.append(exact[:-1] + rng.normal(size=39), np.nan)
    scores = score_regression("task", "model", exact, predicted, 0)
    actual = {score.measure: score for score in scores}

    errors = np.abs(exact - predicted)[:-1]
    interval = stats.bootstrap([errors], np.mean, method="percentile", rng=1).confidence_interval
    expected_correlation = stats.spearmanr(exact[:-1], predicted[:-1]).statistic
    assert actual["spearman"].value == pytest.approx(expected_correlation)
    assert actual["mae"][3:] == pytest.approx((errors.mean(), *interval, 39), rel=0.03)
