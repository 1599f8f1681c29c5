"""`dayweave predict`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from dayweave.core.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    """Add the description and arguments of `dayweave predict` to `parser`."""
    parser.description = "Estimate metrics with a CNN, and write them as CSV."
    parser.add_argument(
        "model",
        metavar="MODEL",
        type=Path,
        nargs="?",
        help="a study's cnn/dayweave.pt (default: the pretrained model in the package)",
    )
    parser.add_argument(
        "inputs",
        metavar="INPUT",
        type=Path,
        nargs="+",
        help="a results directory, a day's density.png, a GraphML file, or a source,target table",
    )
    parser.add_argument(
        "--out", metavar="FILE", type=Path, help="a new file (default: standard output)"
    )


def run_command(arguments: Namespace) -> None:
    import polars as pl
    import torch

    from dayweave.analyses.cnn.inference import is_model_file, load_predictor, read_densities
    from dayweave.analyses.cnn.schemas import ESTIMATE_SCHEMA
    from dayweave.core.io import encode_csv, write_bytes
    from dayweave.pipeline.output_directory import check_format_version
    from dayweave.pipeline.provenance import list_current_targets

    if arguments.out and arguments.out.exists():
        raise UserError(f"{arguments.out} exists: delete it, or choose another name")
    torch.set_num_threads(1)  # as in a run, so that the digits are the same
    paths = [arguments.model, *arguments.inputs] if arguments.model else [*arguments.inputs]
    model_path = paths.pop(0) if is_model_file(paths[0]) else None
    if not paths:
        raise UserError(f"{model_path} is a model: name at least one INPUT after it")
    model = load_predictor(model_path)
    rows = []
    for path in paths:
        check_format_version(path)
        for name, density in read_densities(path, model, list_current_targets(path)):
            rows.append({"input": name, **model.predict(density)})
    table = encode_csv(pl.DataFrame(rows, {"input": pl.String, **ESTIMATE_SCHEMA}))
    if arguments.out:
        write_bytes(arguments.out, table)
    else:
        sys.stdout.buffer.write(table)
