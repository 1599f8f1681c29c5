"""Select the training device, and configure PyTorch for reproducible training."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch.nn import functional

from dayweave.core.errors import UserError


def select_device(setting: str) -> tuple[torch.device, str | None]:
    """Return the device for `setting`, the value of `cnn.device`, and a warning or None.

    With "auto", a GPU on which PyTorch cannot run gives the CPU and a warning that names the cause.
    With "cuda", such a GPU or none raises UserError.
    """
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # required for deterministic cuBLAS
    if setting == "cpu" or not torch.cuda.is_available():
        if setting == "cuda":
            raise UserError("cnn.device is cuda, but PyTorch finds no GPU: set it to auto or cpu")
        return torch.device("cpu"), None
    try:
        _run_cuda_kernels()
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        first_line = str(error).strip().partition("\n")[0]
        cause = f"PyTorch {torch.__version__} cannot run on the GPU ({first_line})"
        if setting == "cuda":
            raise UserError(
                f"cnn.device is cuda, but {cause}: install a build for it, or set cnn.device to cpu"
            ) from None
        return torch.device("cpu"), f"The CNN was trained on the CPU, because {cause}"
    return torch.device("cuda"), None


def _run_cuda_kernels() -> None:
    """Run a kernel each of PyTorch, cuDNN and cuBLAS, which `torch.cuda.is_available` does not."""
    ones = torch.ones((1, 1, 4, 4), device="cuda")
    functional.conv2d(ones @ ones, ones).item()


@contextmanager
def configure_torch(thread_count: int, seed: int) -> Iterator[None]:
    """Enable deterministic algorithms, and set `thread_count` and `seed`.

    On exit the thread count is reset to 1: the worker process runs other jobs afterwards, and
    scikit-learn would inherit PyTorch's thread count.
    """
    torch.set_num_threads(thread_count)
    try:
        torch.use_deterministic_algorithms(True)
        # No code here reads an empty tensor, and filling each one slows training.
        torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
        torch.manual_seed(seed)
        yield
    finally:
        torch.set_num_threads(1)
