"""Pretrain the default CNN, and replace the weights and the learning curve in the package."""

import argparse
import time

from dayweave.analyses.cnn.pretraining import pretrain_model
from dayweave.analyses.cnn.shipped import SHIPPED_CURVE_PATH, SHIPPED_MODEL_PATH
from dayweave.analyses.cnn.training import PRESETS
from dayweave.core.paths import StagePaths


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=PRESETS, default="full")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    outputs = StagePaths(pretrained_model=SHIPPED_MODEL_PATH, pretraining_curve=SHIPPED_CURVE_PATH)
    start_time = time.monotonic()
    pretrain_model(StagePaths(), outputs, **vars(parser.parse_args()))
    print(SHIPPED_CURVE_PATH.read_text())
    print(f"Wrote {SHIPPED_MODEL_PATH} in {time.monotonic() - start_time:.0f} s")


if __name__ == "__main__":
    main()
