"""Compare inferred cascade trees with observed ones.

    python -m benchmarks.cascade_trees TWITTER15.csv.gz

The table has `source, target, time, root, root_time, via`, with numbers as ids and times. The
inference was fitted on the cascades with an even `root`, so those with an odd one are scored.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

from dayweave.analyses.cascades.inference import EXTREME_ODDS_FACTORS, sample_parents
from dayweave.analyses.cascades.trees import UNKNOWN_PARENT, compute_depths, compute_shapes
from dayweave.kernels.random import create_state


def read_trees(path, parity=1):
    """Return `indptr`, the times and the observed parents of the cascades of `parity`."""
    reshares = pl.read_csv(path).filter(pl.col("root") % 2 == parity)
    roots = reshares.unique("root").select("root", source="target", time="root_time", via="target")
    nodes = pl.concat([roots, reshares.sort("time", maintain_order=True).select(roots.columns)])
    nodes = nodes.sort("root", maintain_order=True).with_row_index("node")
    indices = nodes.unique(["root", "source"], keep="first").select(
        "root", via="source", parent="node"
    )
    nodes = nodes.join(indices, on=["root", "via"], how="left", maintain_order="left")
    parents = nodes.select(pl.col("parent").fill_null(pl.col("node").min().over("root")))
    indptr = np.append(0, np.cumsum(nodes["root"].rle().struct.field("len").to_numpy(), dtype=int))
    return indptr, nodes["time"].to_numpy().astype(float), parents["parent"].to_numpy().astype(int)


def describe_trees(indptr, parents, observed_parents):
    """Return summary measures of the trees `parents` by name, and each one's Wiener index."""
    depths = compute_depths(indptr, parents)
    max_depths, _, wiener_indices = compute_shapes(indptr, parents, depths).T
    is_reshare = depths > 0
    measures = {
        "direct": (depths[is_reshare] == 1).mean(),
        "right_parent": (parents == observed_parents)[is_reshare].mean(),
        "parents_per_cascade": len(np.unique(parents[is_reshare])) / len(max_depths),
        "median_depth": np.median(max_depths),
        "median_wiener": np.median(wiener_indices),
    }
    return measures, wiener_indices


def compare_trees(path, parity=1):
    """Return the measures of the observed and the inferred trees, and the range's coverage."""
    indptr, times, observed_parents = read_trees(path, parity)
    followers, known_parents = np.full(len(times), np.nan), np.full(len(times), UNKNOWN_PARENT)
    observed, wiener_indices = describe_trees(indptr, observed_parents, observed_parents)
    samples = [
        sample_parents(indptr, times, followers, known_parents, factor, create_state(0))
        for factor in (1.0, *EXTREME_ODDS_FACTORS)
    ]
    measures, estimates = zip(
        *(describe_trees(indptr, parents, observed_parents) for parents in samples), strict=True
    )
    is_covered = (np.min(estimates, 0) <= wiener_indices) & (wiener_indices <= np.max(estimates, 0))
    return observed, measures[0], is_covered.mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("table", type=Path)
    observed, inferred, coverage = compare_trees(parser.parse_args().table)
    for name, value in observed.items():
        print(f"{name:20} observed {value:6.2f}  inferred {inferred[name]:6.2f}")
    print(f"wiener_low to wiener_high holds {coverage:.0%} of the observed indices")


if __name__ == "__main__":
    main()
