"""The paper's check that a day's exponents converge as its most frequent hashtags are added."""

from collections.abc import Sequence

import polars as pl

from dayweave.core.types import IntArray
from dayweave.graphs.directed import extract_components
from dayweave.graphs.settings import Component
from dayweave.metrics.exponents import count_degrees, fit_likelihood

SCHEMA = pl.Schema(
    {"hashtags": pl.Int64, "added": pl.String, "nodes": pl.Int64, "edges": pl.Int64}
    | dict.fromkeys(("gamma_in", "gamma_in_se", "gamma_out", "gamma_out_se"), pl.Float64)
)


def compute_convergence_table(
    accounts: pl.Series,
    pairs: IntArray,
    ranks: IntArray,
    hashtags: Sequence[str],
    component: Component,
) -> pl.DataFrame:
    """Return the convergence table, whose row n describes the graph of `graph.top_hashtags: n`.

    `pairs` are interactions as indices into `accounts`, and `ranks` is each interaction's index
    into `hashtags`, which are in order of decreasing frequency.
    """
    rows = []
    for hashtag_count, hashtag in enumerate(hashtags, 1):
        graph = extract_components(accounts, pairs[ranks < hashtag_count], component)
        in_fit = fit_likelihood(*count_degrees(graph.in_degrees))
        out_fit = fit_likelihood(*count_degrees(graph.out_degrees))
        estimates = (in_fit.gamma, in_fit.error, out_fit.gamma, out_fit.error)
        rows.append((hashtag_count, hashtag, graph.node_count, len(graph.edges), *estimates))
    return pl.DataFrame(rows, SCHEMA, orient="row")
