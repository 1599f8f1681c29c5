"""Training on a GPU."""

import json

import pytest
import torch

from dayweave.simulate.scenario import Scenario
from dayweave.simulate.writing import write_study
from tests.support.commands import run_module
from tests.support.files import read_rows, read_visible_files

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="CUDA is not available")


def read_predicted_mean_paths(root):
    return [row["mean_path"] for row in read_rows(root / "cnn" / "predictions.csv")]


def test_gpu_is_the_default_device_and_training_is_reproducible(tmp_path):
    write_study(tmp_path / "dumps", Scenario(12, 400))
    files = {}
    for device in ("auto", "cuda", "cpu"):
        settings = "cnn.preset=minimal", "cnn.pretrain=true", "cnn.epochs=3", f"cnn.device={device}"
        argv = "run", "dumps", "cnn", "--out", device, "--set", *settings
        run_module("dayweave", *argv, cwd=tmp_path)
        files[device] = read_visible_files(tmp_path / device / "cnn")

    assert files["auto"] == files["cuda"]
    assert json.loads(files["auto"]["status.json"])["device"] == "cuda"
    for name in ("pretrained.pt", "dayweave.pt", "paper.pt"):
        assert files["cuda"][name] != files["cpu"][name]  # a GPU rounds differently
        assert b"cuda:" not in files["cuda"][name]  # so that the file loads without a GPU
    expected = read_predicted_mean_paths(tmp_path / "cpu")
    assert read_predicted_mean_paths(tmp_path / "cuda") == pytest.approx(expected, rel=0.05)
