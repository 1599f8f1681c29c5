"""Parse the command line and dispatch to the command's module.

Each command module defines `add_arguments(parser)` and `run_command(arguments)`. All of them are
imported to build the parser, so they import large libraries only inside functions.
"""

import gc
import re
import sys
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any, NoReturn

from dayweave.cli import collect, export, inspect, install_gensim, predict, run, simulate
from dayweave.core.errors import UserError, format_error

COMMANDS = {
    "run": (run, "analyse a directory of dumps"),
    "inspect": (inspect, "show how each dump would be read"),
    "simulate": (simulate, "write simulated dumps with known ground truth"),
    "predict": (predict, "apply the CNN to other graphs or pictures"),
    "collect": (collect, "collect new dumps from X, Bluesky or VK"),
    "export": (export, "write the results that are safe to publish"),
    "install-gensim": (install_gensim, "build gensim, which the link model `paper` requires"),
}
SIGINT_EXIT_STATUS = 130


class _CommandParser(ArgumentParser):
    """A subparser that accepts positional arguments before, between and after its options."""

    has_subparsers = False

    def add_subparsers(self, **options: Any) -> Any:
        self.has_subparsers = True
        return super().add_subparsers(**options)

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self.has_subparsers:  # argparse does not support intermixed parsing with subparsers
            return super().parse_known_args(args, namespace)
        return self.parse_intermixed_args(args, namespace), []


class _VersionAction(Action):
    """Like action="version", but reads the package metadata only if the option is given."""

    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        from importlib.metadata import version

        print(version("dayweave"))
        parser.exit()


def build_parser() -> ArgumentParser:
    """Return the top-level parser, with one subparser per entry of COMMANDS."""
    parser = ArgumentParser("dayweave", description="Daily interaction graphs from tweet dumps.")
    parser.add_argument("--version", action=_VersionAction, nargs=0, help="print the version")
    subparsers = parser.add_subparsers(
        dest="command", metavar="COMMAND", required=True, parser_class=_CommandParser
    )
    for name, (module, summary) in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary)
        module.add_arguments(subparser)
        subparser.set_defaults(run_command=module.run_command)
    return parser


def _expand_set_options(argv: Sequence[str]) -> list[str]:
    """Rewrite `--set a=1 b=2` as `--set a=1 --set b=2`.

    With nargs="+", argparse would also consume the positional arguments after the assignments.
    """
    expanded: list[str] = []
    for argument in argv:
        follows_assignment = expanded[-2:-1] == ["--set"]
        if follows_assignment and re.match(r"[\w.]+=", argument):
            expanded.append("--set")
        expanded.append(argument)
    return expanded


def parse_arguments(argv: Sequence[str]) -> Namespace:
    """Parse `argv`, which excludes the program name. An empty `argv` prints the help.

    For `run`, the arguments after the first `--` are stored unparsed in `snakemake_arguments`.
    """
    parser = build_parser()
    if not argv or argv[0] != "run":
        return parser.parse_args(_expand_set_options(argv) or ["--help"])
    separator_index = argv.index("--") if "--" in argv else len(argv)
    arguments = parser.parse_args(_expand_set_options(argv[:separator_index]))
    arguments.snakemake_arguments = list(argv[separator_index + 1 :])
    return arguments


def main() -> None:
    """Run the command in `sys.argv`. Report a UserError or an OSError as one line."""
    arguments = parse_arguments(sys.argv[1:])
    try:
        arguments.run_command(arguments)
    except (UserError, OSError) as error:
        sys.exit(format_error(error))
    except KeyboardInterrupt:
        sys.exit(SIGINT_EXIT_STATUS)
    gc.freeze()  # or the interpreter's exit spends seconds collecting the jobs of a long study
