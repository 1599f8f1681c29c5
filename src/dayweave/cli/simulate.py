"""`dayweave simulate`: write simulated dumps and their ground truth."""

import datetime
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from dayweave.cli.argument_types import parse_positive_integer
from dayweave.presentation.formatting import format_count


def add_arguments(parser: ArgumentParser) -> None:
    """Add the description and arguments of `dayweave simulate` to `parser`."""
    parser.description = (
        "Write simulated dumps in twarc2's format, with their ground truth in truth.json. "
        "A simulation of 10 or more days includes an outage, an event and a persistent shift."
    )
    parser.formatter_class = ArgumentDefaultsHelpFormatter
    parser.add_argument(
        "--out", metavar="DIR", type=Path, default="dumps", help="an empty output directory"
    )
    parser.add_argument(
        "--days", metavar="N", type=parse_positive_integer, default=42, help="number of days"
    )
    parser.add_argument(
        "--accounts",
        metavar="N",
        type=parse_positive_integer,
        default=3000,
        help="approximate number of nodes per day",
    )
    parser.add_argument(
        "--start",
        metavar="DATE",
        type=datetime.date.fromisoformat,
        default="2021-03-01",
        help="date of the first day",
    )
    parser.add_argument(
        "--seed", metavar="N", type=int, default=0, help="the same seed gives the same files"
    )
    parser.add_argument(
        "--variation", metavar="X", type=float, default=1.0, help="scale of the day-to-day drift"
    )
    parser.add_argument(
        "--uneventful", action="store_true", help="omit the outage, the event and the shift"
    )
    parser.add_argument(
        "--split",
        metavar="DATE",
        type=datetime.date.fromisoformat,
        help="split the largest community in two from this day on",
    )
    parser.add_argument(
        "--campaigns",
        metavar="N",
        type=int,
        default=0,
        help="number of coordinated groups of 8 to 50 accounts",
    )
    parser.add_argument("--gzip", action="store_true", help="compress the dumps")


def run_command(arguments: Namespace) -> None:
    """Write the simulation that `arguments` describes to `arguments.out`."""
    from tqdm import tqdm

    from dayweave.simulate.scenario import Scenario
    from dayweave.simulate.writing import TRUTH_FILE_NAME, write_study

    scenario = Scenario(
        days=arguments.days,
        accounts=arguments.accounts,
        seed=arguments.seed,
        start=arguments.start,
        variation=arguments.variation,
        split_day=(arguments.split - arguments.start).days if arguments.split else None,
        campaigns=arguments.campaigns,
    )
    if not arguments.uneventful:
        scenario = scenario.add_anomalies()
    progress = partial(tqdm, desc="simulating", unit="day", disable=None, leave=False)
    write_study(arguments.out, scenario, arguments.gzip, progress)
    print(
        f"Wrote {format_count(scenario.days, 'day')} of simulated posts to {arguments.out}; "
        f"the ground truth is in {TRUTH_FILE_NAME}."
    )
