"""The report's section on the community detection methods."""

from dayweave.analyses.communities.paths import CommunityPaths
from dayweave.analyses.communities.status import CommunityStatus
from dayweave.core.io import read_json
from dayweave.presentation.blocks import ReportData, Section, Table
from dayweave.presentation.formatting import format_count
from dayweave.presentation.labels import describe_graph
from dayweave.presentation.score_tables import format_score, read_scores

GRAPH_NAMES = {
    "full": "All ties",
    "simmelian": "Simmelian ties",
    "predicted": "Predicted ties",
    "backbone": "Backbone",
}
METHOD_NAMES = {
    "leiden": "Leiden",
    "label_propagation": "Label propagation",
    "girvan_newman": "Girvan-Newman",
    "spectral_laplacian": "Spectral, Laplacian",
    "spectral_adjacency": "Spectral, adjacency",
    "layout_k_means": "k-means on the layout",
    "hierarchical": "Hierarchical, on distances",
}
MEASURE_FORMATS = {"modularity": ".3f", "nmi": ".3f", "communities": ",.0f"}


def build_comparison_section(study: ReportData) -> Section:
    """Build the section, which needs the graphs of `ties`, and so is on that page."""
    status: CommunityStatus = read_json(CommunityPaths(study.root).status, CommunityStatus)
    intro = "How much the communities depend on the method, and on which ties are kept."
    section = Section("community_methods", "Ways to find communities", intro, status.skip_reason)
    if not section.skipped:
        section.blocks.append(_build_table(study, status))
    return section


def _build_table(study: ReportData, status: CommunityStatus) -> Table:
    """Tabulate the scores of each method on each graph that `status` lists."""
    scores = read_scores(CommunityPaths(study.root).scores)
    rows = []
    for task, account_count in status.account_counts.items():
        title = f"{GRAPH_NAMES[task]} ({format_count(account_count, 'account')})"
        if not account_count:
            rows.append([title, "", "–", "–", "–", "It has no ties"])
            continue
        for index, method in enumerate(dict.fromkeys(study.settings.communities.methods)):
            method_scores = scores.filter(task=task, model=method)
            cells = [
                format_score(method_scores, measure, number_format)
                for measure, number_format in MEASURE_FORMATS.items()
            ]
            skip_reason = status.method_skip_reasons.get(f"{task} {method}")
            remark = f"Skipped: {skip_reason}" if skip_reason else ""
            rows.append([title if index == 0 else "", METHOD_NAMES[method], *cells, remark])
    header = ["Graph", "Method", "Modularity", "NMI with labels", "Communities", "Remark"]
    caption = (
        f"On {describe_graph(status.graph_kind, status.period)}. Each graph has the accounts with "
        "a tie of that kind, so their scores differ for that reason too."
    )
    return Table("The methods side by side", header, rows, caption)
