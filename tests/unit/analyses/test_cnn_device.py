"""The choice of the training device. A mock stands in for the GPU."""

from collections import Counter

import pytest
import torch

from dayweave import UserError
from dayweave.analyses.cnn import runtime
from dayweave.analyses.cnn.paths import CnnPaths
from dayweave.analyses.cnn.status import TrainingStatus
from dayweave.cli.summary import build_summary
from dayweave.core.io import write_json

NO_KERNEL_ERROR = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def unsupported_gpu(monkeypatch):
    def raise_cuda_error():
        raise RuntimeError(f"{NO_KERNEL_ERROR}\nCompile with TORCH_USE_CUDA_DSA")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(runtime, "_run_cuda_kernels", raise_cuda_error)


def test_auto_falls_back_to_cpu_with_warning_that_names_cause(unsupported_gpu):
    device, warning = runtime.select_device("auto")
    assert device.type == "cpu"
    assert warning.endswith(f"cannot run on the GPU ({NO_KERNEL_ERROR})")


def test_cuda_raises_error_that_names_cause(unsupported_gpu):
    with pytest.raises(UserError, match=f"{NO_KERNEL_ERROR}.*set cnn.device to cpu"):
        runtime.select_device("cuda")


@pytest.mark.parametrize(
    ("setting", "has_gpu", "expected"),
    [("auto", True, "cuda"), ("cuda", True, "cuda"), ("cpu", True, "cpu"), ("auto", False, "cpu")],
)
def test_working_or_absent_gpu_gives_no_warning(monkeypatch, setting, has_gpu, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_gpu)
    monkeypatch.setattr(runtime, "_run_cuda_kernels", lambda: None)
    assert runtime.select_device(setting) == (torch.device(expected), None)


def test_cuda_without_gpu_raises_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(UserError, match="finds no GPU"):
        runtime.select_device("cuda")


def test_run_summary_shows_warning(tmp_path):
    write_json(CnnPaths(tmp_path).status, TrainingStatus(warning="The GPU was not used"))
    assert "The GPU was not used." in build_summary(tmp_path, ["cnn"], Counter(), 0)
