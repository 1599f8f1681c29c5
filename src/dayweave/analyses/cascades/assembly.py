"""Assemble a CascadeSet from the concatenated per-day tables of `reshares.DayTables`."""

import numpy as np
import polars as pl

from dayweave.analyses.cascades.cascade_set import CascadeSet
from dayweave.analyses.cascades.reshares import CONTENT_FEATURES
from dayweave.analyses.cascades.trees import UNKNOWN_PARENT, infer_parents_from_follows
from dayweave.core.schemas import PROFILE_FEATURE_COLUMNS
from dayweave.core.types import IntArray
from dayweave.graphs.directed import DirectedGraph
from dayweave.kernels.jit import kernel

# A cascade counts as `whole` if its root precedes the data by at most this many seconds.
START_TOLERANCE_SECONDS = 3600
# Days at either end of the data are outliers if a longer gap separates them from the other days
# and they hold at most this fraction of the posts.
OUTLIER_GAP_SECONDS = 7 * 86_400
MAX_OUTLIER_FRACTION = 0.01


def build_cascade_set(
    *,
    roots: pl.LazyFrame,
    originals: pl.LazyFrame,
    reshares: pl.LazyFrame,
    spans: pl.DataFrame,
    profiles: pl.DataFrame,
    follows: DirectedGraph | None,
    inactivity_timeout: int,
    seed: int,
) -> CascadeSet | None:
    """Return the cascades of `roots`, or None if only their own authors reshared them.

    `roots`, `originals`, `reshares` and `spans` are DayTables concatenated in day order. `profiles`
    fills in for accounts without a profile on their day, and `follows` is the follow graph if there
    is one. `inactivity_timeout` and `seed` are stored in the result.
    """
    start_time, end_time = _compute_time_range(spans)
    cascades = roots.collect()
    cascades = cascades.group_by("root", maintain_order=True).agg(
        pl.col("account", "posted").first(ignore_nulls=True),
        pl.exclude("account", "posted").first(),
    )
    cascades = _fill_from_originals(cascades, originals)
    reshare_nodes = _collect_first_reshares(cascades, reshares)
    reshare_times = reshare_nodes.group_by("cascade", maintain_order=True).agg(
        first=pl.col("second").first(), last=pl.col("second").last()
    )
    cascades = cascades.with_row_index("cascade").join(
        reshare_times, on="cascade", maintain_order="left"
    )
    if cascades.is_empty():
        return None

    # On Bluesky, the root's time is unknown only if the root is older than the data.
    is_bluesky = pl.col("root").str.starts_with("at://")
    starts_after_timeout = (pl.col("first") >= start_time + inactivity_timeout) & ~is_bluesky
    is_posted_in_range = pl.col("posted") >= start_time - START_TOLERANCE_SECONDS
    cascades = cascades.with_columns(
        whole=pl.coalesce(is_posted_in_range, starts_after_timeout),
        posted=pl.col("posted").clip(upper_bound="first"),
    )
    root_nodes = (
        cascades.select(
            "cascade", "account", *PROFILE_FEATURE_COLUMNS, second=pl.coalesce("posted", "first")
        )
        .with_columns(via=pl.lit(None, pl.String))
        .select(reshare_nodes.columns)
    )
    nodes = _sort_by_cascade(pl.concat([root_nodes, reshare_nodes]))
    del reshare_nodes
    nodes = _fill_from_profiles(nodes, profiles).with_columns(pl.col("cascade").rle_id())
    indptr = np.append(0, np.cumsum(np.bincount(nodes["cascade"])))

    observed_parents = _find_observed_parents(
        nodes, indptr, cascades.select(is_bluesky).to_series()
    )
    follow_parents, exposure_counts = _find_follow_parents(nodes, indptr, follows)
    root_profile_features = nodes[indptr[:-1]].select(PROFILE_FEATURE_COLUMNS)
    return CascadeSet(
        cascades=cascades.drop("cascade", "first").with_columns(root_profile_features),
        nodes=nodes.drop("via").with_columns(exposure_count=exposure_counts),
        indptr=indptr,
        known_parents=np.where(
            observed_parents == UNKNOWN_PARENT, follow_parents, observed_parents
        ),
        observed_parents=observed_parents,
        end_time=end_time,
        inactivity_timeout=inactivity_timeout,
        seed=seed,
    )


def _compute_time_range(spans: pl.DataFrame) -> tuple[int, int]:
    """Return the first and last time in `spans`, ignoring outlier days from wrong timestamps."""
    follows_gap = pl.col("first") - pl.col("last").shift() > OUTLIER_GAP_SECONDS
    spans = spans.drop_nulls().with_columns(segment=follows_gap.fill_null(False).cum_sum())
    post_count = pl.col("len")
    threshold = MAX_OUTLIER_FRACTION * post_count.sum()
    is_inlier = (post_count.cum_sum() > threshold) & (post_count.cum_sum(reverse=True) > threshold)
    spans = spans.filter(pl.col("segment").is_in(pl.col("segment").filter(is_inlier).implode()))
    return spans["first"][0], spans["last"][-1]


def _fill_from_originals(cascades: pl.DataFrame, originals: pl.LazyFrame) -> pl.DataFrame:
    """Fill the null times and content features of `cascades` from unambiguous `originals`."""
    if not cascades["posted"].has_nulls() and not cascades["length"].has_nulls():
        return cascades
    keys = ["root", "account"]
    matches = (
        originals.join(cascades.lazy(), on=keys, how="semi").unique(keys, keep="none").collect()
    )
    aligned = cascades.select(keys).join(matches, on=keys, how="left", maintain_order="left")
    return cascades.with_columns(
        pl.col(name).fill_null(aligned[name]) for name in ("posted", *CONTENT_FEATURES)
    )


def _collect_first_reshares(cascades: pl.DataFrame, reshares: pl.LazyFrame) -> pl.DataFrame:
    """Return each account's first reshare per cascade, sorted by cascade and then by time.

    The root author's reshares are dropped. The join is streamed, because materializing the root
    ids would double the memory.
    """
    cascade_indices = (
        cascades.lazy().select("root", root_author="account").with_row_index("cascade")
    )
    table = (
        reshares.join(cascade_indices, on="root", maintain_order="left")
        .filter(pl.col("account").ne_missing(pl.col("root_author")))
        .drop("root", "root_author")
        .collect(engine="streaming")
    )
    account_codes = table["account"].cast(pl.Categorical(pl.Categories.random())).to_physical()
    first_rows = _find_first_rows(
        table["cascade"].to_numpy(writable=True), account_codes.to_numpy(writable=True)
    )
    return table[first_rows]


@kernel
def _find_first_rows(cascades: IntArray, accounts: IntArray) -> IntArray:
    """Return the first row of each (cascade, account) pair, ordered by a counting sort."""
    if not len(cascades):
        return np.empty(0, np.uint32)
    offsets = np.cumsum(np.bincount(cascades))
    order = np.empty(len(cascades), np.uint32)
    for row in range(len(cascades) - 1, -1, -1):
        offsets[cascades[row]] -= 1
        order[offsets[cascades[row]]] = row
    latest_cascades = np.full(accounts.max() + 1, -1)  # by account
    unique_count = 0
    for index in range(len(order)):
        row = int(order[index])
        if latest_cascades[accounts[row]] != cascades[row]:
            latest_cascades[accounts[row]] = cascades[row]
            order[unique_count] = row
            unique_count += 1
    return order[:unique_count]


def _sort_by_cascade(nodes: pl.DataFrame) -> pl.DataFrame:
    return nodes[np.argsort(nodes["cascade"].to_numpy(), kind="stable")]


def _fill_from_profiles(nodes: pl.DataFrame, profiles: pl.DataFrame) -> pl.DataFrame:
    """Fill the null profile features of `nodes` from the table `profiles`."""
    feature_columns = pl.col(PROFILE_FEATURE_COLUMNS)
    profiles = profiles.select("account", feature_columns.cast(pl.Float32))
    if not profiles.select(pl.any_horizontal(feature_columns.is_not_null()).any()).item():
        return nodes
    aligned = nodes.select("account").join(
        profiles, on="account", how="left", maintain_order="left"
    )
    return nodes.with_columns(
        pl.col(name).fill_null(aligned[name]) for name in PROFILE_FEATURE_COLUMNS
    )


def _find_observed_parents(
    nodes: pl.DataFrame, indptr: IntArray, is_bluesky: pl.Series
) -> IntArray:
    """Return the node that each node's `via` names, or UNKNOWN_PARENT if `via` is null.

    The parent is the root if `via` is not in the cascade. It is also the root if `via` is null and
    the cascade `is_bluesky`, because Bluesky omits `via` from a repost of the original.
    """
    cascade_indices = nodes["cascade"].to_numpy()
    parents = np.full(len(nodes), UNKNOWN_PARENT)
    is_observed = is_bluesky.to_numpy()[cascade_indices] | nodes["via"].is_not_null().to_numpy()
    parents[is_observed] = indptr[cascade_indices[is_observed]]
    if nodes["via"].count():
        indexed = nodes.select("cascade", "account", "via").with_row_index("node")
        matches = indexed.join(indexed, left_on=["cascade", "via"], right_on=["cascade", "account"])
        parents[matches["node"]] = matches["node_right"]
    return parents


def _find_follow_parents(
    nodes: pl.DataFrame, indptr: IntArray, follows: DirectedGraph | None
) -> tuple[IntArray, IntArray]:
    """Return the parents and exposure counts that the graph `follows` implies for `nodes`."""
    if follows is None:
        return np.full(len(nodes), UNKNOWN_PARENT), np.zeros(len(nodes), np.int32)
    account_indices = nodes["account"].replace_strict(
        follows.accounts, range(follows.node_count), default=-1
    )
    follow_indptr = np.append(0, np.cumsum(follows.out_degrees))
    return infer_parents_from_follows(
        indptr, account_indices.to_numpy(writable=True), follow_indptr, follows.edges[:, 1].copy()
    )
