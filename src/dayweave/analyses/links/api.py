"""Link prediction on one `igraph.Graph`, or on a table of timed events."""

from __future__ import annotations  # signatures can be inspected without igraph and pandas

from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from dayweave.analyses.links.future import fit_future_link_model, score_queries
from dayweave.analyses.links.pair_scoring import score_pairs
from dayweave.analyses.links.ranker import MIN_TRAINING_LINKS
from dayweave.analyses.links.static import predict_missing_links
from dayweave.core.errors import UserError
from dayweave.core.types import FloatArray
from dayweave.core.validation import validate_integer, validate_seed
from dayweave.graphs.adjacency import convert_igraph, get_arcs, validate_pairs

if TYPE_CHECKING:
    from datetime import datetime

    import igraph
    import pandas as pd


def predict_links(graph: igraph.Graph, k: int = 10, seed: int = 0) -> pd.DataFrame:
    """Predict the `k` most probable missing links of each vertex.

    The model is trained on `graph` itself, by hiding a tenth of its edges at a time. It ranks
    candidates by random-walk probabilities, degrees and embedding similarity [1]_.

    Parameters
    ----------
    graph : igraph.Graph
        An undirected edge counts in both directions. Loops and parallel edges are ignored.
    k : int, default=10
        Maximum number of targets per vertex, from 1 to 1,000.
    seed : int, default=0
        Random seed.

    Returns
    -------
    pandas.DataFrame
        Columns `source` and `target` (vertex indices), `rank` (1 is best) and `score` (the
        probability of the link, assuming that a tenth of the links are missing).

    Raises
    ------
    UserError
        If an argument is invalid, or if fewer than 30 hidden links are among the candidates.

    References
    ----------
    .. [1] Chen et al. (2019). Fast and accurate network embeddings via very sparse random
       projection. CIKM.

    Examples
    --------
    >>> import dayweave, igraph
    >>> graph = igraph.Graph.Full(10) * 6  # six disjoint cliques
    >>> graph.delete_edges([(0, 1)])
    >>> links = dayweave.predict_links(graph, k=1)
    >>> links[["source", "target", "rank"]].head(2)
       source  target  rank
    0       0       1     1
    1       1       0     1
    """
    k = validate_integer("k", k, 1, 1000)
    seed = validate_seed(seed)
    arcs = get_arcs(graph)
    predictions = predict_missing_links(graph.vcount(), arcs, k, seed)
    if predictions is None:
        raise UserError(
            f"graph is too small or too sparse: training needs {MIN_TRAINING_LINKS} links "
            "whose endpoints are also connected by a short path"
        )
    return predictions.to_pandas()


def score_links(graph: igraph.Graph, pairs: ArrayLike, seed: int = 0) -> FloatArray:
    """Compute the log-odds that each vertex pair is a missing edge and not a random non-edge.

    Gradient-boosted trees and a neural network are trained on `graph` itself, by hiding a
    twentieth of its edges at a time. Their features are walk counts, distances and degrees.

    Parameters
    ----------
    graph : igraph.Graph
        Edge direction is ignored. Delete any edges that you want to test from it first.
    pairs : array-like of int, shape (pair_count, 2)
        Vertex indices. The order within a pair is ignored.
    seed : int, default=0
        Random seed.

    Returns
    -------
    numpy.ndarray of shape (pair_count,)
        The log-odds of each pair, for equal prior probabilities of the two classes.

    Raises
    ------
    UserError
        If an argument is invalid, or if `graph` has fewer than five edges or five non-edges.

    Examples
    --------
    >>> import dayweave, igraph
    >>> graph = igraph.Graph.Full(6) * 4  # four disjoint cliques
    >>> graph.delete_edges([(0, 1)])
    >>> dayweave.score_links(graph, [(0, 1), (0, 23)]) > 0
    array([ True, False])
    """
    adjacency = convert_igraph(graph)
    return score_pairs(adjacency, validate_pairs(graph.vcount(), pairs), validate_seed(seed))


def score_future_links(
    events: pd.DataFrame, queries: pd.DataFrame, train_until: datetime | float | str, seed: int = 0
) -> FloatArray:
    """Compute the log-odds that each query is a real interaction, from the events before it.

    Gradient-boosted trees and neural networks are trained on the events up to `train_until`. Their
    features are counts, ages and decayed counts for the pair and for each account, and random walks
    along the latest events. A query uses all events strictly before its time, also those after
    `train_until`.

    Parameters
    ----------
    events : pandas.DataFrame or polars.DataFrame
        Columns `source`, `target` and `time`, with rows in any order. Accounts are numbers or text,
        and 7 is the same account as "7". Times are seconds since 1970, datetimes or ISO 8601 text.
        A time without a zone is in UTC.
    queries : pandas.DataFrame or polars.DataFrame
        The same columns. An account that `events` lacks is scored as one without history.
    train_until : datetime, float or str
        The last time to train on, inclusive. Only later queries are out of sample.
    seed : int, default=0
        Random seed.

    Returns
    -------
    numpy.ndarray of shape (query_count,)
        The log-odds of each row of `queries`, against an equally likely non-event. 97% of the
        non-events have a real source and a random target, and 3% are a random earlier pair [1]_.

    Raises
    ------
    UserError
        If an argument is invalid, or if there are fewer than 30 events to train on.

    References
    ----------
    .. [1] Poursafaei, Huang, Pelrine and Rabbany (2022). Towards better evaluation for dynamic link
       prediction. NeurIPS Datasets and Benchmarks.

    Examples
    --------
    >>> import dayweave, pandas as pd
    >>> rows = [(time % 10, 10 + time % 10, time) for time in range(100)]  # ten fixed pairs
    >>> events = pd.DataFrame(rows, columns=["source", "target", "time"])
    >>> queries = pd.DataFrame({"source": [0, 0], "target": [10, 15], "time": 100})
    >>> dayweave.score_future_links(events, queries, train_until=99) > 0
    array([ True, False])
    """
    from dayweave.analyses.links.event_tables import convert_event_tables, convert_time

    seed = validate_seed(seed)
    node_count, history, query_events = convert_event_tables(events, queries)
    training_events = history.select(history.times <= convert_time("train_until", train_until))
    model = fit_future_link_model(node_count, training_events, seed)
    return score_queries(model, node_count, history, query_events)
