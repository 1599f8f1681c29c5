"""Public functions for paths, layouts, exponents, event detection and CNN estimates."""

from __future__ import annotations  # so that signatures show without the late imports

from pathlib import Path
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from dayweave.core.errors import UserError
from dayweave.core.types import FloatArray
from dayweave.core.validation import validate_integer, validate_number, validate_path, validate_seed
from dayweave.graphs.adjacency import convert_igraph, validate_graph
from dayweave.layout.forceatlas2 import compute_layout
from dayweave.metrics.exponents import fit_exponents as fit_exponents
from dayweave.metrics.paths import PathStats, measure_paths

if TYPE_CHECKING:
    import igraph
    import pandas as pd
    import polars as pl


def path_stats(graph: igraph.Graph) -> PathStats:
    """Compute exact shortest-path statistics over all pairs of distinct nodes.

    Parameters
    ----------
    graph : igraph.Graph
        Direction and weights are ignored. Pairs with no path between them are excluded.

    Returns
    -------
    PathStats
        The `mean`, `sd` and `diameter` of the distances, their `histogram`, and each node's
        `eccentricity`.

    Raises
    ------
    UserError
        If `graph` is not an igraph.Graph.

    References
    ----------
    Then et al. (2014), for bit-parallel breadth-first search from many sources.

    Examples
    --------
    >>> import igraph
    >>> stats = path_stats(igraph.Graph.Star(5))
    >>> stats.mean, stats.diameter, stats.histogram.tolist()
    (1.6, 2, [0, 4, 6])
    """
    return measure_paths(convert_igraph(graph))


def forceatlas2(
    graph: igraph.Graph,
    iterations: int = 500,
    seed: int = 0,
    start: ArrayLike | None = None,
    *,
    scaling: float = 0.3,
    gravity: float = 2.0,
) -> FloatArray:
    """Compute node positions by the ForceAtlas2 force-directed layout.

    Parameters
    ----------
    graph : igraph.Graph
        Direction, weights, self-loops and duplicate edges are ignored.
    iterations : int, default=500
        Number of steps. With 0, the initial positions are returned.
    seed : int, default=0
        Seed for the initial positions, or for the jitter of coincident rows of `start`.
    start : array-like of shape (node_count, 2), optional
        Initial positions, which are not modified. The default is a pivot MDS layout.
    scaling : float, default=0.3
        Strength of the repulsion between nodes, from 1e-9 to 1e6.
    gravity : float, default=2.0
        Strength of the attraction to the origin, from 0 to 1e6.

    Returns
    -------
    ndarray of shape (node_count, 2)
        The (x, y) position of each node.

    Raises
    ------
    UserError
        If `graph` is not an igraph.Graph, a number is out of range, or `start` has the wrong shape
        or a coordinate that is not a number of magnitude at most 1e9.

    References
    ----------
    Jacomy, Venturini, Heymann and Bastian (2014), for ForceAtlas2.
    Brandes and Pich (2007), for pivot MDS.

    Examples
    --------
    Without gravity, two linked nodes converge to the distance 2 * sqrt(`scaling`).

    >>> import igraph, math
    >>> positions = forceatlas2(igraph.Graph([(0, 1)]), scaling=4, gravity=0)
    >>> positions.shape, round(math.dist(*positions), 2)
    ((2, 2), 4.0)
    """
    scaling = validate_number("scaling", scaling, 1e-9, 1e6)
    gravity = validate_number("gravity", gravity, 0, 1e6)
    iterations = validate_integer("iterations", iterations)
    adjacency = convert_igraph(graph)
    return compute_layout(adjacency, iterations, validate_seed(seed), scaling, gravity, start)


def find_events(metrics: pd.DataFrame | pl.DataFrame) -> pd.DataFrame:
    """Detect events, surges of posts, level shifts and missing days in a table of daily metrics.

    Hours, terms, the components outside a day's graph and the drivers of an event need the days'
    own tables, so they count only in `events.csv`.

    Parameters
    ----------
    metrics : pandas.DataFrame or polars.DataFrame
        One row per day, like `Study.metrics`. It needs `day`, `nodes` and any of the monitored
        metrics: `gamma_in`, `gamma_out`, `mean_path`, `diameter_top10`, `reciprocity`,
        `giant_share` and `hub_share`. A day's volume is `interactions`, or else `nodes`.
        Surges need the column `posts`.

    Returns
    -------
    pandas.DataFrame
        One row per day, `kind` and `metric`, like `events.csv` without the drivers: ranked events
        first, then surges, shifts and gaps.

    Raises
    ------
    UserError
        If `day` or `nodes` is missing, or `day` does not hold distinct dates.

    Examples
    --------
    >>> import pandas as pd
    >>> metrics = pd.DataFrame({"day": ["2020-03-01", "2020-03-03"], "nodes": [100, 100]})
    >>> find_events(metrics)[["day", "kind"]].to_numpy().tolist()
    [['2020-03-02', 'gap']]
    """
    import pandas as pd
    import polars as pl

    from dayweave.analyses.events.baselines import Calendar
    from dayweave.analyses.events.detection import EventDetector
    from dayweave.analyses.events.settings import EventSettings
    from dayweave.analyses.events.signals import compare_counts
    from dayweave.analyses.events.surges import TEST_COUNT, find_daily_surges
    from dayweave.analyses.events.transforms import MONITORED_METRICS

    if isinstance(metrics, pl.DataFrame):
        metrics = metrics.to_pandas()
    if not isinstance(metrics, pd.DataFrame):
        raise UserError(
            f"metrics must be a pandas or polars DataFrame, not {type(metrics).__name__}"
        )
    if missing := {"day", "nodes"} - set(metrics.columns):
        raise UserError(f"the table has no column {min(missing)}")
    for column in metrics.columns.intersection(
        ["nodes", "edges", "posts", "interactions", *MONITORED_METRICS]
    ):
        try:
            metrics = metrics.assign(**{column: pd.to_numeric(metrics[column])})
        except TypeError, ValueError:
            raise UserError(f"the column {column} must hold numbers") from None
    table = pl.from_pandas(metrics.assign(day=metrics["day"].astype(str).str[:10])).sort("day")
    if table["day"].str.to_date("%Y-%m-%d", strict=False).drop_nulls().n_unique() < len(table):
        raise UserError("the column day must hold distinct dates like 2020-03-15")
    size = pl.coalesce(pl.col("^interactions$"), "nodes").fill_null(0)
    table = table.with_columns(interactions=size, nodes=pl.col("nodes").fill_null(0))
    settings = EventSettings()
    detector = EventDetector(table, settings)
    surges = []
    if "posts" in table:
        posts = table["posts"].fill_null(0).to_numpy()
        calendar = Calendar(detector.days, posts, detector.coverage.is_complete)
        false_rate = settings.false_surge_rate / TEST_COUNT
        surges = list(find_daily_surges(calendar, compare_counts(calendar, posts), false_rate))
    return detector.build_findings_table(surges).drop("hours").to_pandas()


def predict_metrics(
    graph: igraph.Graph, model: Path | str | None = None
) -> dict[str, float | bool]:
    """Estimate the metrics of a graph's largest component with a CNN.

    Parameters
    ----------
    graph : igraph.Graph
        An undirected edge counts in both directions. Weights and self-loops are ignored.
    model : str or Path, optional
        A model file that the target `cnn` wrote, such as `results/cnn/dayweave.pt`. The default is
        the pretrained model in the package.

    Returns
    -------
    dict
        As in `cnn/predictions.csv`: `gamma_in`, `gamma_out`, `mean_path` and `diameter`, the
        `_low` and `_high` bounds of each, and `unfamiliar`, which is True for a graph outside the
        model's training range.

    Raises
    ------
    UserError
        If `graph` has no edge between distinct nodes, or `model` is not a dayweave model file.

    Examples
    --------
    >>> import igraph
    >>> graph = igraph.Graph([(node, node // 5) for node in range(1, 1000)], directed=True)
    >>> estimates = predict_metrics(graph)
    >>> estimates["diameter_low"] < estimates["diameter"] < estimates["diameter_high"]
    True
    """
    validate_graph(graph)
    path = None if model is None else validate_path("model", model)
    if path and not path.is_file():
        raise UserError(f"model must be a file such as results/cnn/dayweave.pt, not {path}")

    from dayweave.analyses.cnn.inference import compute_density, load_predictor

    loaded = load_predictor(path)
    return loaded.predict(compute_density(graph, loaded))
