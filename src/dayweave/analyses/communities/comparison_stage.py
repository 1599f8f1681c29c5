"""The stage that compares the community detection methods."""

from dayweave.analyses.communities.comparison import MEMBER_COLUMNS, run_methods
from dayweave.analyses.communities.settings import CommunitySettings
from dayweave.analyses.communities.status import CommunityStatus
from dayweave.analyses.outputs import write_skipped_results
from dayweave.core.io import read_arrays, read_parquet, write_csv, write_json
from dayweave.core.paths import StagePaths
from dayweave.evaluation.scores import build_score_table
from dayweave.graphs.pooled import NO_NETWORK_REASON, look_up_labels, read_network
from dayweave.graphs.settings import GraphSettings


def compare_methods(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    communities: CommunitySettings,
    use_follows: bool,
    graph: GraphSettings,
    seed: int,
) -> None:
    """Run the methods of `communities` with `seed`, and write members and scores.

    They run on the network that `use_follows` and `graph` select, and on the subgraphs of it
    that the `ties` analysis wrote.
    """
    network = read_network(inputs, graph, use_follows)
    if not network.graph.node_count:
        write_skipped_results(outputs, NO_NETWORK_REASON, {"members": MEMBER_COLUMNS})
        return
    edges_by_task = {"full": network.graph.edges} | read_arrays(inputs.tie_graphs)
    labels = look_up_labels(network.graph.accounts, read_parquet(inputs.pooled_labels), "community")
    comparison = run_methods(
        edges_by_task, network.profiles, network.period, communities, seed, labels
    )
    write_csv(outputs.members, comparison.members)
    write_csv(outputs.scores, build_score_table(comparison.scores))
    status = CommunityStatus(
        graph_kind=network.kind,
        period=network.period,
        account_counts=comparison.account_counts,
        method_skip_reasons=comparison.skip_reasons,
    )
    write_json(outputs.status, status)
