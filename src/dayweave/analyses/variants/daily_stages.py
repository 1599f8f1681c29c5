"""The stages that give a variant with daily windows the files that `events` reads."""

from dayweave.analyses.events.day_stage import write_day_activity
from dayweave.analyses.variants.period_stages import write_period
from dayweave.analyses.variants.periods import compute_boundaries
from dayweave.analyses.variants.selection import select_period
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.core.io import encode_parquet, write_json, write_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.directed import index_accounts
from dayweave.metrics.settings import MetricSettings
from dayweave.metrics.stages import METRIC_SCHEMA, round_values
from dayweave.metrics.structure import measure_half_sample
from dayweave.text.stages import write_day_terms


def write_day(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    period: str,
    variant: VariantSettings,
    metrics: MetricSettings,
    timezone: str,
    seed: int,
) -> None:
    """Do `write_period` for the day `period`, and write its activity and half-sample metrics."""
    (day,), interactions, (row,) = write_period(
        inputs,
        outputs,
        period=period,
        variant=variant,
        metrics=metrics,
        timezone=timezone,
        seed=seed,
    )
    write_json(outputs.metrics, {name: row[name] for name in METRIC_SCHEMA})
    accounts, pairs = index_accounts(interactions)
    half_sample = measure_half_sample(accounts, pairs, variant.graph.component, seed, metrics)
    write_json(outputs.half_sample_metrics, round_values(half_sample))
    # Most variants store no posts of their own, and `read_parquet` also accepts a file's bytes.
    tables = StagePaths(
        posts=encode_parquet(day.posts, fast=True),
        interactions=encode_parquet(day.interactions, fast=True),
        profiles=encode_parquet(day.profiles, fast=True),
        pairs=outputs.pairs,
    )
    write_day_activity(tables, outputs, graph=variant.graph, timezone=timezone)


def write_posts(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    period: str,
    variant: VariantSettings,
    timezone: str,
    seed: int,
) -> None:
    """Write the posts, interactions, handles and terms that `variant` keeps of the day `period`."""
    boundaries = compute_boundaries(period, "1d", timezone)
    (day,) = select_period(inputs, variant, boundaries, seed, all_columns=True)
    write_parquet(outputs.posts, day.posts.drop("window"))
    write_parquet(outputs.interactions, day.interactions.drop("window"))
    write_parquet(outputs.profiles, day.profiles)
    write_day_terms(outputs, outputs, graph=variant.graph, timezone=timezone)
