"""The data model of the cascade analysis: every reshared post with its resharers, across days."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from dayweave.analyses.cascades.inference import sample_parents
from dayweave.analyses.cascades.trees import compute_depths, compute_shapes
from dayweave.core.types import FloatArray, IntArray
from dayweave.kernels.random import create_state


@dataclass
class CascadeSet:
    """All cascades of a study, in the array layout of `trees`. Times are Unix times in seconds."""

    cascades: pl.DataFrame  # root, account, posted, last, whole, content and profile features
    nodes: pl.DataFrame  # cascade, account, second, profile features, exposure_count
    indptr: IntArray  # the index in `nodes` of each cascade's root, and then the node count
    known_parents: IntArray  # observed, or inferred from the follow graph, or UNKNOWN_PARENT
    observed_parents: IntArray  # observed, or UNKNOWN_PARENT
    end_time: int  # of the data
    inactivity_timeout: int  # a cascade has ended after this many seconds without a reshare
    seed: int

    @property
    def reshare_counts(self) -> IntArray:
        return np.diff(self.indptr) - 1

    def infer_parents(self, odds_factor: float = 1.0) -> IntArray:
        """Return each node's parent, sampling the unknown ones with `odds_factor`."""
        times = self.nodes["second"].cast(pl.Float64)
        followers = self.nodes["followers"].cast(pl.Float64).fill_null(np.nan)
        return sample_parents(
            self.indptr,
            times.to_numpy(writable=True),
            followers.to_numpy(writable=True),
            self.known_parents,
            odds_factor,
            create_state(self.seed),
        )

    def compute_shapes(self, parents: IntArray) -> FloatArray:
        """Return each cascade's depth, breadth and Wiener index. Break cycles in `parents`."""
        return compute_shapes(self.indptr, parents, compute_depths(self.indptr, parents))
