"""`dayweave export`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dayweave.presentation.formatting import format_count, format_list

MAX_SHAREABLE_IDS = 1_500_000  # by X's terms, per recipient in 30 days


def add_arguments(parser: ArgumentParser) -> None:
    """Add the description and arguments of `dayweave export` to `parser`."""
    parser.description = (
        "Write a study's aggregates, figures, settings and methods for publication, "
        "with no account, post id, text or path."
    )
    parser.add_argument(
        "results", metavar="RESULTS", type=Path, help="the output directory of a run"
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="a new or empty directory"
    )
    parser.add_argument("--post-ids", action="store_true", help="also list the posts' ids")
    parser.add_argument(
        "--graphs", action="store_true", help="also write each day's graph, renumbered"
    )


def run_command(arguments: Namespace) -> None:
    from dayweave.export.writer import write_export

    summary = write_export(
        arguments.results.expanduser(), arguments.out, arguments.post_ids, arguments.graphs
    )
    print(f"Wrote {format_count(summary.file_count, 'file')} to {arguments.out}.")
    renamed = [f"{name} is {new}" for name, new in summary.variant_names.items() if name != new]
    if renamed:
        print(f"A variant's name could reveal its filter, so there {format_list(renamed)}.")
    if summary.outdated_targets:
        print(
            "Left out until they are run on the current dumps and settings: "
            f"{format_list(summary.outdated_targets)}."
        )
    if summary.post_id_count > MAX_SHAREABLE_IDS:
        print(
            f"It has {summary.post_id_count:,} post ids; X's terms allow {MAX_SHAREABLE_IDS:,} per "
            "recipient in 30 days."
        )
