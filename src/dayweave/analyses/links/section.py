"""The report's section on link prediction. It contains no predicted link."""

import altair as alt
import polars as pl

from dayweave.analyses.links.paths import LinkPaths
from dayweave.analyses.links.status import LinkStatus, PaperStatus
from dayweave.core.io import read_csv, read_json
from dayweave.presentation.anonymization import get_display_names
from dayweave.presentation.blocks import Figure, ReportData, Section, Table
from dayweave.presentation.charts import BLUE, GREY, SERIES_COLOURS
from dayweave.presentation.formatting import format_count
from dayweave.presentation.score_tables import (
    build_model_tables,
    compare_with_baselines,
    read_scores,
)

# The column heading and number format of each measure.
RANKING_MEASURES = {
    "mrr": ("Mean reciprocal rank", ".3f"),
    "recall_at_10": ("In the top 10", ".0%"),
    "recall_at_100": ("In the top 100", ".0%"),
}
CLASSIFICATION_MEASURES = {"accuracy": ("Accuracy", ".3f"), "auc": ("AUC", ".3f")}
NODE2VEC_REFERENCE = (
    "Grover, A. and Leskovec, J. (2016). node2vec: scalable feature learning for networks. KDD."
)


def build_section(study: ReportData) -> Section:
    """Build the link prediction section from the result files of `study`."""
    files = LinkPaths(study.root)
    status: LinkStatus = read_json(files.status, LinkStatus)
    section = Section("links", "Who will interact next", skipped=status.skip_reason)
    if section.skipped:
        return section
    scores = read_scores(files.scores).filter(pl.col("model") != "paper")
    new_scores = scores.filter(task="new")
    paper_status: PaperStatus = read_json(files.paper_status, PaperStatus)

    section.verdict = format_summary(status.is_static, scores, read_csv(files.test_days))
    section.intro = "Predicted ties are about people, so they are only in links/predictions.csv."
    section.paper_source = (
        "The models named “paper” classify node2vec embeddings (Grover and Leskovec 2016), as in "
        "“Link Prediction on Social Network in Field of Breast Cancer on Twitter”."
    )
    if paper_status.skip_reason:
        section.intro += f" The model paper was not fitted: {paper_status.skip_reason}."

    blocks: list[Figure | Table] = []
    if len(new_scores):
        blocks.append(_build_mrr_figure(new_scores))
    if not paper_status.skip_reason:
        blocks.append(_build_roc_figure(study))
    blocks += _build_score_tables(scores, paper_status.hidden_edge_count)
    section.blocks = [*blocks, _build_pagerank_table(study)]
    section.methods = [_format_methods(study, status.is_static)]
    section.references = [NODE2VEC_REFERENCE]
    return section


def format_summary(is_static: bool, scores: pl.DataFrame, pair_counts: pl.DataFrame) -> str:
    """State the main result in `scores` against its best baseline, then the days' `pair_counts`."""
    if is_static:
        result = ""
        if len(scores.filter(task="hidden_edges")):
            comparison = compare_with_baselines(scores.filter(task="hidden_edges"), "auc")
            result = f"By AUC on hidden edges, {comparison} "
        return (
            f"{result}There are too few days, or too few accounts return, to learn one day from "
            "those before it. So all days form one graph, and the only test is on its hidden edges."
        )
    new_scores = scores.filter(task="new")
    if not len(new_scores):
        return "No day after the training days has a new pair of known accounts to test on."
    new_count, repeated_count, unseen_count = pair_counts.drop("day").cast(pl.Int64).sum().row(0)
    recall = new_scores.filter(model="dayweave", measure="recall_at_10").row(0, named=True)
    return (
        f"Of {format_count(recall['cases'], 'new pair')} tested, {recall['value']:.0%} were among "
        "the ten targets predicted for their source. By mean reciprocal rank, "
        f"{compare_with_baselines(new_scores, 'mrr')} On the last "
        f"{format_count(len(pair_counts), 'day')}, {new_count:,} pairs were new, "
        f"{repeated_count:,} had interacted before, and {unseen_count:,} involved an account not "
        "yet seen, which no model can predict."
    )


def _format_methods(study: ReportData, is_static: bool) -> str:
    settings = study.settings.links
    training_method = "hiding a tenth of the pairs" if is_static else "predicting each day in turn"
    return (
        "Links were predicted by ranking each account's candidates on random walks, recency and "
        f"activity, with a model taught by {training_method}. For comparison, a random forest, a "
        "logistic regression and a neural network classified pairs by their node2vec embeddings "
        f"(Grover and Leskovec 2016; p = {settings.p:g}, q = {settings.q:g}, "
        f"{settings.dimensions} dimensions)."
    )


def _build_score_tables(scores: pl.DataFrame, hidden_edge_count: int) -> list[Table]:
    """Return a table for each task that has `scores`."""
    new_caption = (
        "Each true target is ranked among all accounts seen before its day. With 95% intervals."
    )
    hidden_caption = (
        f"The paper's test: {hidden_edge_count:,} edges of the training days were hidden, among 27 "
        "times as many unconnected pairs. Always answering no link is nearly as accurate as any "
        "model, so read the AUC. It is much easier than predicting a day, since most unconnected "
        "pairs join two inactive accounts."
    )
    tables = []
    for task, title, measures, caption in (
        ("new", "New pairs", RANKING_MEASURES, new_caption),
        ("repeated", "Pairs that had interacted before", RANKING_MEASURES, ""),
        ("hidden_edges", "Hidden edges", CLASSIFICATION_MEASURES, hidden_caption),
    ):
        tables += build_model_tables(title, scores.filter(task=task), measures, caption)
    return tables


def _build_mrr_figure(new_scores: pl.DataFrame) -> Figure:
    table = new_scores.filter(measure="mrr").sort("value", descending=True)
    table = table.select(pl.col("model").str.replace_all("_", " "), "value", "low", "high")
    x = alt.X("value:Q", title="mean reciprocal rank")
    y = alt.Y("model:N", sort=table["model"].to_list(), title=None)
    colour = alt.condition("datum.model == 'dayweave'", alt.value(BLUE), alt.value("#c5c9cf"))
    bars = alt.Chart().mark_bar().encode(x, y, color=colour)
    intervals = alt.Chart().mark_rule(color=GREY).encode(y, x="low:Q", x2="high:Q")
    return Figure("links_new", "Ranking new pairs", bars + intervals, table, "Higher is better.")


def _build_roc_figure(study: ReportData) -> Figure:
    table = read_csv(LinkPaths(study.root).roc).filter(pl.col("model") != "no_link")
    model_labels = pl.col("model").str.replace("paper_", "").str.replace("_", " ")
    table = table.with_columns(model_labels, pl.exclude("model").cast(pl.Float64))
    chart = alt.Chart().mark_line(strokeWidth=1.5)
    chart = chart.encode(
        alt.X("false_positive_rate:Q", title="false positive rate"),
        alt.Y("true_positive_rate:Q", title="true positive rate"),
        alt.Color("model:N", scale=alt.Scale(range=SERIES_COLOURS), legend=alt.Legend(columns=2)),
    )
    return Figure("links_roc", "ROC curves on hidden edges", chart, table)


def _build_pagerank_table(study: ReportData) -> Table:
    top_accounts = read_csv(LinkPaths(study.root).pagerank).head(10)
    display_names = get_display_names(top_accounts["account"], study)
    entries = zip(display_names, top_accounts["pagerank"], strict=True)
    rows = [[rank, name, f"{float(value):.4f}"] for rank, (name, value) in enumerate(entries, 1)]
    caption = "Over all days. links/pagerank.csv has every account, in this order."
    return Table("PageRank", ["Rank", "Account", "PageRank"], rows, caption)
