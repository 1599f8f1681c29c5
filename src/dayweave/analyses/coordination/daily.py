"""The daily stage of `coordination`. It imports nothing that only the stage across days needs."""

import polars as pl

from dayweave.analyses.coordination.traces import extract_actions
from dayweave.core.io import read_parquet, write_json, write_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.directed import resolve_accounts
from dayweave.graphs.settings import GraphSettings


def write_day_actions(
    inputs: StagePaths, outputs: StagePaths, *, graph: GraphSettings, timezone: str
) -> None:
    """Write one day's actions, without the accounts in `graph.leave_out`."""
    excluded_accounts = resolve_accounts(graph.leave_out, read_parquet(inputs.profiles))
    actions, counts = extract_actions(
        read_parquet(inputs.posts), read_retweets(inputs), excluded_accounts, timezone
    )
    write_parquet(outputs.actions, actions)
    write_json(outputs.action_counts, counts)


def read_retweets(files: StagePaths) -> pl.DataFrame:
    """Return the `row` and `target` of each retweet in a day's `files`."""
    interactions = read_parquet(files.interactions, ["row", "target", "kind"])
    return interactions.filter(kind="retweet").drop("kind")
