"""The report's section on topics. It contains no account names."""

import altair as alt
import polars as pl

from dayweave.analyses.communities.paths import CommunityPaths
from dayweave.analyses.topics.paths import TopicPaths
from dayweave.analyses.topics.status import TopicStatus, TrainingSummary
from dayweave.core.io import read_csv, read_json
from dayweave.presentation.anonymization import select_public_items
from dayweave.presentation.blocks import Figure, ReportData, Section, Table
from dayweave.presentation.charts import (
    CATEGORY_COLOURS,
    GREY,
    SERIES_COLOURS,
    build_daily_stacked_chart,
    build_heat_map,
)
from dayweave.presentation.formatting import format_count, format_list, format_term
from dayweave.presentation.score_tables import (
    build_model_tables,
    compare_with_baselines,
    read_scores,
)

TOPIC_COLUMN_PATTERN = r"^topic_\d+$"
MIN_COMMUNITY_SIZE = 10  # the mean of a smaller community would reveal its members' topics
MEASURES = {
    "topics": ("Topics", ".0f"),
    "held_out_perplexity": ("Held-out perplexity", ",.0f"),
    "coherence": ("Coherence (NPMI)", ".2f"),
    "phi_sparsity": ("Zeros in Phi", ".0%"),
    "theta_sparsity": ("Zeros in Theta", ".0%"),
    "clusters": ("Clusters", ",.0f"),
    "nmi": ("NMI with labels", ".2f"),
    "purity": ("With their cluster's commonest label", ".0%"),
}
ARTM_REFERENCE = (
    "Vorontsov, K. and Potapenko, A. (2015). Additive regularization of topic models. Machine "
    "Learning 101, 303-323."
)


def build_section(study: ReportData) -> Section:
    """Return the topics section of `study`."""
    files = TopicPaths(study.root)
    status: TopicStatus = read_json(files.status, TopicStatus)
    section = Section("topics", "Topics and interests", skipped=status.skip_reason)
    if section.skipped:
        return section
    settings = study.settings.topics
    summary: TrainingSummary = read_json(files.training_status, TrainingSummary)
    topics = (
        read_csv(files.topics).filter(model="dayweave").with_columns(pl.col("words").fill_null(""))
    )
    words = [" ".join(select_public_items(text.split(), study)) for text in topics["words"]]
    topics = topics.with_columns(words=pl.Series(words, dtype=pl.String))
    # By column name: the index and first word of each foreground topic.
    topic_labels = {
        f"topic_{topic}": f"{topic} {words.partition(' ')[0]}"
        for topic, words in topics.filter(background="false").select("topic", "words").rows()
    }
    clusters = read_csv(files.clusters).with_columns(pl.col(TOPIC_COLUMN_PATTERN).cast(pl.Float64))
    largest_clusters = clusters.head(16).with_columns(
        cluster=pl.format("{} ({})", "cluster", "accounts")
    )
    section.intro = _format_intro(status, len(topic_labels), len(clusters), settings.most_clusters)
    scores = read_scores(files.scores)
    if comparison := compare_with_baselines(scores.filter(task="topics"), "coherence"):
        section.verdict = f"By the coherence of its topics, {comparison}"
    section.paper_source = (
        "The model “paper” is the regularised topic model (Vorontsov and Potapenko 2015) as "
        "“Social Networks. An analysis of VK.com” sets it up."
    )
    section.blocks = [
        _build_word_table(topics, select_public_items(summary.slang, study)),
        _build_heat_map_figure(
            "clusters", "Topics by cluster", largest_clusters, "cluster", topic_labels
        ),
        _build_dendrogram_figure(study),
        _build_day_figure(study, topic_labels),
        *_build_community_figures(study, topic_labels),
        _build_perplexity_figure(study),
        *build_model_tables(
            "Both models",
            scores,
            MEASURES,
            "Lower perplexity and higher coherence are better.",
        ),
    ]
    section.methods = [
        f"Each account's latest {settings.posts} posts were one document, stemmed for the "
        f"languages {format_list(summary.languages) or 'none'}. A regularised topic model "
        "(Vorontsov and Potapenko 2015) was fitted on "
        f"{format_count(summary.account_count, 'account')}. Their topic shares, without the "
        "background, were clustered by Ward's method, and a group was split where it was more "
        "divided than draws from one cluster."
    ]
    section.references = [ARTM_REFERENCE]
    return section


def _format_intro(
    status: TopicStatus, topic_count: int, cluster_count: int, max_clusters: int
) -> str:
    intro = (
        f"The latest posts of {format_count(status.account_count, 'account')} hold "
        f"{format_count(topic_count, 'topic')} besides the background, and the accounts form "
        f"{format_count(cluster_count, 'cluster')}"
    )
    if cluster_count == max_clusters:
        intro += ", the most allowed"
    intro += "."
    if status.wordless_post_count:
        intro += (
            f" Of their {format_count(status.post_count, 'post')}, "
            f"{status.wordless_post_count:,} have only emoji, links or nothing."
        )
    if status.unassigned_count:
        intro += (
            " Without a word that others use, and so in no cluster: "
            f"{format_count(status.unassigned_count, 'account')}."
        )
    if status.inactive_count:
        intro += f" The profiles table has {status.inactive_count:,} more that wrote nothing."
    return intro


def _build_word_table(topics: pl.DataFrame, slang: list[str]) -> Table:
    rows = []
    for topic in topics.iter_rows(named=True):
        label = topic["topic"]
        if topic["background"] == "true":
            label += " (background)"
        rows.append(
            [
                label,
                f"{float(topic['share']):.0%}",
                ", ".join(map(format_term, topic["words"].split())),
            ]
        )
    caption = "Background topics are left out of the clustering."
    if slang:
        caption += f" Dropped as words that everyone uses alike: {', '.join(slang[:20])}."
    return Table("Topics", ["Topic", "Share", "Words"], rows, caption)


def _build_heat_map_figure(
    name: str, title: str, means: pl.DataFrame, group_column: str, topic_labels: dict[str, str]
) -> Figure:
    """Plot `means`, which has one row per value of `group_column` and one column per topic."""
    table = (
        means.select(group_column, *topic_labels)
        .rename(topic_labels)
        .unpivot(index=group_column, variable_name="topic", value_name="share")
    )
    topic_axis = ("topic", list(topic_labels.values()))
    group_axis = (group_column, means[group_column].to_list())
    chart = build_heat_map(topic_axis, group_axis, "share")
    caption = "Mean shares in the largest, with their numbers of accounts."
    return Figure(f"topics_{name}", title, chart, table, caption)


def _build_dendrogram_figure(study: ReportData) -> Figure:
    table = read_csv(TopicPaths(study.root).dendrogram).with_columns(
        pl.exclude("cluster").cast(pl.Float64)
    )
    colours = alt.Color("cluster:N", scale=alt.Scale(range=CATEGORY_COLOURS), legend=None)
    chart = (
        alt.Chart()
        .mark_rule(strokeWidth=1.2)
        .encode(
            alt.X("x:Q", axis=None, scale=alt.Scale(nice=False)),
            alt.Y("y:Q", title="Ward's distance", scale=alt.Scale(type="sqrt")),
            x2="x2:Q",
            y2="y2:Q",
            color=alt.condition("isValid(datum.cluster)", colours, alt.value(GREY)),
            tooltip=["cluster:N"],
        )
    )
    caption = "Each coloured branch is one cluster; the grey joins failed the homogeneity test."
    return Figure("topics_dendrogram", "Dendrogram", chart, table, caption)


def _build_day_figure(study: ReportData, topic_labels: dict[str, str]) -> Figure:
    days = (
        read_csv(TopicPaths(study.root).daily)
        .select("day", pl.col(*topic_labels).cast(pl.Float64))
        .rename(topic_labels)
        .drop_nulls()
    )
    chart, table = build_daily_stacked_chart(days, "share of the words", "%")
    return Figure("topics_days", "Topics over time", chart, table)


def _build_community_figures(study: ReportData, topic_labels: dict[str, str]) -> list[Figure]:
    """Plot the mean topic shares of the first 12 Leiden communities of MIN_COMMUNITY_SIZE."""
    members = read_csv(CommunityPaths(study.root).members).filter(method="leiden")
    means = (
        read_csv(TopicPaths(study.root).accounts)
        .drop_nulls("cluster")
        .join(members, on="account")
        .group_by("community")
        .agg(pl.len(), pl.col(TOPIC_COLUMN_PATTERN).cast(pl.Float64).mean().round(4))
        .filter(pl.col("len") >= MIN_COMMUNITY_SIZE)
        .sort(pl.col("community").cast(pl.Int64))
        .head(12)
        .with_columns(community=pl.format("{} ({})", "community", "len"))
    )
    if means.is_empty():
        return []
    title = "Topics by graph community"
    return [_build_heat_map_figure("communities", title, means, "community", topic_labels)]


def _build_perplexity_figure(study: ReportData) -> Figure:
    table = read_csv(TopicPaths(study.root).passes).select(
        "model", pl.col("pass", "perplexity").cast(pl.Float64)
    )
    chart = (
        alt.Chart()
        .mark_line(strokeWidth=1.5)
        .encode(
            alt.X("pass:Q", axis=alt.Axis(grid=False)),
            alt.Y("perplexity:Q", scale=alt.Scale(zero=False)),
            alt.Color("model:N", scale=alt.Scale(range=SERIES_COLOURS)),
        )
    )
    return Figure("topics_perplexity", "Perplexity while fitting", chart, table)
