"""Read what all pages share: the study's metrics, and its accounts with their pseudonyms."""

from pathlib import Path

import polars as pl

from dayweave.analyses.coordination.paths import CoordinationPaths
from dayweave.config.model import CoreSettings
from dayweave.core.io import read_csv, read_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.pooled import read_follows, read_profiles
from dayweave.metrics.stages import read_metrics
from dayweave.presentation.anonymization import (
    assign_pseudonyms,
    select_display_name,
    select_name,
)
from dayweave.presentation.blocks import ReportData


def read_study(inputs: StagePaths, root: Path, settings: CoreSettings) -> ReportData:
    """Return the data of the results in `root`, without `private_words`.

    Row n - 1 of its `profiles` is the account numbered n. It has the columns of accounts.parquet,
    the coordinated `group`, a `name` that is null unless the account may be named, and a `label`
    that is the name or the pseudonym.
    """
    profiles = read_profiles(inputs)
    accounts = read_parquet(inputs.account_table).drop("followers")
    followed = read_follows(inputs, profiles, settings.graph).accounts.rename("account").to_frame()
    groups = read_csv(CoordinationPaths(root).groups).select("account", pl.col("group").cast(int))
    for table in (profiles.select("account", "followers", other_handle="handle"), followed):
        accounts = accounts.join(table, on="account", how="full", coalesce=True)
    accounts = accounts.with_columns(handle=pl.coalesce("handle", "other_handle"))
    accounts = accounts.drop("other_handle").join(groups, on="account", how="left")
    accounts = assign_pseudonyms(accounts).with_columns(
        name=select_name(settings.report), label=select_display_name(settings.report)
    )
    return ReportData(root, settings, read_metrics(inputs), accounts)
