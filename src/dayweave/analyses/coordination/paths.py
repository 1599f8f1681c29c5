"""The files of the `coordination` analysis. Groups are numbered from 1, by decreasing size."""

from pathlib import Path

from dayweave.core.paths import PathGroup


class CoordinationPaths(PathGroup):
    status = Path("coordination/status.json")
    traces = Path("coordination/traces.csv")
    pairs = Path("coordination/pairs.csv")
    groups = Path("coordination/groups.csv")  # group, account, handle; one row per account
    summary = Path("coordination/summary.csv")  # one row per group
    # day, group, row, post, account, time, traces, handle: one row per post that is part of a
    # co-action within its group. `row` is an index into that day's posts.parquet.
    posts = Path("coordination/posts.csv")
    # day, group, accounts, posts, share: those posts by day, and their share of the day's posts.
    daily = Path("coordination/daily.csv")
    amplified = Path("coordination/amplified.csv")  # group, kind, item, posts
    actions = Path("days/{day}/actions.parquet")
    action_counts = Path("days/{day}/actions.json")
