"""Find a variant's own camps, and the polarisation of each of its windows."""

import polars as pl

from dayweave.analyses.camps.series import fit_camps
from dayweave.analyses.camps.settings import CampSettings
from dayweave.analyses.variants.periods import compute_boundaries
from dayweave.analyses.variants.settings import VariantSettings, Window
from dayweave.analyses.variants.windows import split_by_window
from dayweave.core.io import read_parquet, write_csv, write_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.pooled import Timeline, index_names_across_days

PAIR_COLUMNS = ("source", "target", "count", "retweets")


def write_camp_series(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    variant: VariantSettings,
    camps: CampSettings,
    timezone: str,
    seed: int,
) -> None:
    """Write the camps of the periods' `accounts` and `pairs`, and a row for each window.

    With daily windows, both files have the columns of the main study's.
    """
    timeline, period_names = _read_window_timeline(inputs, variant.window, timezone)
    model = fit_camps(timeline, seed, camps)
    members = pl.DataFrame({"account": timeline.accounts, "camp": model.camps})
    write_parquet(outputs.camp_members, members.filter(pl.col("camp") > 0))
    days = pl.Series("day", period_names, pl.String)
    write_csv(outputs.camp_daily, model.series.insert_column(0, days))


def _read_window_timeline(
    inputs: StagePaths, window: Window, timezone: str
) -> tuple[Timeline, list[str]]:
    """Return a timeline whose days are windows, and each window's period.

    It holds only PAIR_COLUMNS, which halves the memory of a long study's pairs.
    """
    accounts, period_indices = index_names_across_days(map(read_parquet, inputs.accounts))
    timeline = Timeline(accounts, [], [])
    period_names = []
    account_count = 0
    for path, indices in zip(inputs.pairs, period_indices, strict=True):
        pairs = read_parquet(path, ["window", *PAIR_COLUMNS])
        pairs = pairs.with_columns(source=indices[pairs["source"]], target=indices[pairs["target"]])
        window_count = len(compute_boundaries(path.parent.name, window, timezone)) - 1
        account_count = max(account_count, int(indices.max(initial=-1)) + 1)
        timeline.days.extend(split_by_window(pairs, window_count))
        timeline.account_counts.extend([account_count] * window_count)
        period_names += [path.parent.name] * window_count
    return timeline, period_names
