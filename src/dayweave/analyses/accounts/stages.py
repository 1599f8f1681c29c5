"""Stages of the `accounts` analysis: the positions, the table and the figure."""

import numpy as np
import polars as pl
import vl_convert

from dayweave.analyses.accounts import figure, table
from dayweave.analyses.accounts.drawing import (
    ColourBy,
    MapCanvas,
    compute_full_degree,
    get_group_colour,
)
from dayweave.analyses.accounts.positions import compute_positions, extend_positions
from dayweave.analyses.accounts.settings import AccountSettings
from dayweave.analyses.camps.status import CampStatus
from dayweave.analyses.outputs import write_skipped_results
from dayweave.core.errors import UserError
from dayweave.core.io import (
    read_csv,
    read_json,
    read_parquet,
    write_bytes,
    write_json,
    write_parquet,
)
from dayweave.core.paths import StagePaths
from dayweave.core.schemas import align_profiles
from dayweave.core.status import Status
from dayweave.graphs.directed import resolve_accounts
from dayweave.graphs.handles import find_handles
from dayweave.graphs.pooled import NO_NETWORK_REASON, read_profiles, read_study_timeline
from dayweave.graphs.pooled_arcs import pool_arcs
from dayweave.graphs.settings import GraphSettings
from dayweave.layout.settings import LayoutSettings
from dayweave.pictures.drawing import PALETTE
from dayweave.presentation.formatting import format_count
from dayweave.presentation.labels import format_period

COLUMNS = (
    "account", "handle", "followers", "first_day", "last_day", "posts", "sent", "received",
    "pagerank", "core_number", "camp", "community", "x", "y",
)  # fmt: skip


def write_pooled_positions(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    graph: GraphSettings,
    layout: LayoutSettings,
    seed: int,
) -> None:
    timeline = read_study_timeline(inputs, graph)
    positions = compute_positions(pool_arcs(timeline).build_matrix(), layout, seed)
    x, y = positions.astype(np.float32).T
    write_parquet(outputs.pooled_positions, timeline.accounts.to_frame().with_columns(x=x, y=y))


def write_account_table(
    inputs: StagePaths, outputs: StagePaths, *, graph: GraphSettings, seed: int
) -> None:
    """Write a row for each account that posts or interacts, but those of `graph.leave_out`."""
    timeline = read_study_timeline(inputs, graph)
    interaction_counts = table.count_interactions(list(inputs.days), timeline)
    accounts, pooled = timeline.accounts, pool_arcs(timeline)
    del timeline
    pooled_positions = align_profiles(accounts, read_parquet(inputs.pooled_positions))
    positions = pooled_positions.select("x", "y").to_numpy()
    if pooled_positions["x"].has_nulls():
        positions = extend_positions(pooled.build_matrix(), positions, seed)
    nodes = table.compute_centralities(pooled).with_columns(
        account=accounts, x=positions[:, 0], y=positions[:, 1]
    )
    post_counts = table.count_posts(
        (day, read_parquet(files.posts, ["author"]).to_series().drop_nulls())
        for day, files in inputs.days.items()
    )
    profiles = read_profiles(inputs).select("account", "handle", "followers")
    rows = table.merge_activity([post_counts, interaction_counts])
    rows = rows.filter(~pl.col("account").is_in(resolve_accounts(graph.leave_out, profiles)))
    for details in (profiles, nodes, read_parquet(inputs.camps), read_parquet(inputs.communities)):
        rows = rows.join(details, on="account", how="left")
    rows = rows.with_columns(
        find_handles(rows["account"], profiles),
        pl.col("camp", "community").replace(0, None).cast(pl.Int32),
        pl.col("x", "y").fill_nan(None).cast(pl.Float32),
    )
    write_parquet(outputs.table, rows.select(COLUMNS).sort("account"))


def write_map_figure(
    inputs: StagePaths, outputs: StagePaths, *, accounts: AccountSettings, graph: GraphSettings
) -> None:
    """Draw all days, and beside them the days or ranges of `accounts.panels`."""
    rows = read_parquet(inputs.table)
    if not rows["x"].count():
        write_skipped_results(outputs, NO_NETWORK_REASON, {})
        return
    days = list(inputs.days)
    timeline = read_study_timeline(inputs, graph)
    pooled = pool_arcs(timeline)
    arcs = {"All days" if len(timeline.days) == len(days) else "Follows": pooled.arcs}
    for interval in accounts.panels or figure.select_default_intervals(days):
        first, last = interval.split("/")
        indices = [pooled.arc_indices[i] for i, day in enumerate(days) if first <= day <= last]
        if not indices:
            span = f"its days run from {days[0]} to {days[-1]}" if days else "it has no days"
            raise UserError(
                f"setting accounts.panels: the study lacks {format_period(interval)}; {span}"
            )
        arcs[format_period(interval)] = pooled.arcs[np.unique(np.concatenate(indices))]

    colour_by = _choose_colours(accounts, read_json(inputs.camp_status, CampStatus))
    canvas = MapCanvas(rows, figure.compute_panel_pixels(len(arcs)), colour_by)
    edges = [canvas.index_pairs(timeline.accounts, pairs) for pairs in arcs.values()]
    # The panels after the first share one scale of sizes, so that they can be compared.
    full_degree = max(map(compute_full_degree, edges[1:]), default=None)
    panels: list[figure.Panel] = []
    for title, panel_edges in zip(arcs, edges, strict=True):
        subtitle = format_count(len(np.unique(panel_edges)), "account")
        image = canvas.draw(panel_edges, full_degree if panels else None)
        panels.append(figure.Panel(title, subtitle, image))
    svg = figure.compose_svg(panels, _build_legend(inputs, rows.drop_nulls("x"), colour_by))
    write_bytes(outputs.map_png, vl_convert.svg_to_png(svg, ppi=figure.DPI))
    write_bytes(outputs.map_svg, svg.encode())
    write_json(outputs.status, Status())


def _choose_colours(settings: AccountSettings, camps: CampStatus) -> ColourBy:
    if settings.colour_by != "auto":
        return settings.colour_by
    return "camp" if camps.is_two_sided and not camps.skip_reason else "community"


def _build_legend(
    inputs: StagePaths, rows: pl.DataFrame, colour_by: ColourBy
) -> list[tuple[str, str]]:
    """Return a colour and a name for each coloured group of `rows`, and for the other accounts."""
    labels = {}
    if colour_by == "community":
        labels = dict(read_csv(inputs.community_overview).select("community", "label").rows())
    groups = rows[colour_by].fill_null(0)
    legend = []
    for group in groups.filter(groups.is_between(1, len(PALETTE))).unique().sort():
        label = labels.get(str(group))
        name = f"{group}  {label}" if label else f"{colour_by.capitalize()} {group}"
        legend.append((get_group_colour(group), name))
    if not groups.is_between(1, len(PALETTE)).all():
        legend.append((get_group_colour(0), "Other accounts" if legend else "Accounts"))
    return legend
