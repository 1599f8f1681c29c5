"""The report's section on coordination."""

from typing import Any

import polars as pl

from dayweave.analyses.coordination.charts import build_graph_figure, build_timing_figure
from dayweave.analyses.coordination.paths import CoordinationPaths
from dayweave.analyses.coordination.status import CoordinationStatus
from dayweave.core.io import read_csv, read_json
from dayweave.presentation.anonymization import drop_private_rows, get_display_names
from dayweave.presentation.blocks import DayLink, Figure, ReportData, Section, Sentence, Table
from dayweave.presentation.formatting import format_count, format_list
from dayweave.presentation.labels import format_period

MAX_TABLE_GROUPS = 30
MAX_DRAWN_GROUPS = 12
MAX_AMPLIFIED_ITEMS = 4  # of each kind
TRACE_LABELS = {
    "reshare": "the same reshared post",
    "url": "the same URL",
    "text": "nearly the same text",
    "hashtags": "the same set of hashtags",
}
CAVEAT = (
    "This says nothing about who runs the accounts, or why: an office's staff accounts and news "
    "feeds act together openly."
)
METHOD = (
    "Two accounts co-acted if they shared the same post, URL, set of hashtags or nearly the same "
    "text (Broder 1997) within a time limit (Pacheco et al. 2021). Each pair's co-actions were "
    "tested against a random assignment of each object's times to its sharers, adjusted for the "
    "accounts' habits. The evidence was pooled over each account's partners, which were selected "
    "as by Benjamini and Hochberg (1995), and corrected for the number of accounts and traces. "
    "Single bursts of one text or URL were tested separately. Groups are the components of the "
    "significant pairs, divided where they have clear communities."
)
REFERENCES = [
    "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. Journal of the Royal Statistical Society B 57(1).",
    "Broder, A. Z. (1997). On the resemblance and containment of documents. Compression and "
    "Complexity of Sequences.",
    "Pacheco, D., Hui, P.-M., Torres-Lugo, C., Truong, B. T., Flammini, A. and Menczer, F. (2021). "
    "Uncovering coordinated networks on social media: methods and case studies. ICWSM.",
]


def build_section(study: ReportData) -> Section:
    """Build the coordination section from the result files of `study`."""
    files = CoordinationPaths(study.root)
    status: CoordinationStatus = read_json(files.status, CoordinationStatus)
    section = Section("coordination", "Who acted together", skipped=status.skip_reason)
    if section.skipped:
        return section
    summary = read_csv(files.summary).cast(
        {"size": int, "posts": int, "active_days": int, "peak_share": float}
    )
    section.intro = _format_intro(summary, status)
    section.findings = [_format_finding(summary) if len(summary) else [section.intro]]
    if len(summary):
        section.blocks.append(_build_group_table(summary))
        section.blocks += _build_group_blocks(study, files, summary.head(MAX_DRAWN_GROUPS))
    section.blocks.append(_build_trace_table(read_csv(files.traces)))
    section.methods = [METHOD]
    section.references = REFERENCES
    return section


def _format_intro(summary: pl.DataFrame, status: CoordinationStatus) -> str:
    if len(summary):
        intro = f"{_format_group_count(summary)} acted together more than chance explains. {CAVEAT}"
    else:
        intro = "No accounts acted together more than chance explains."
    if status.posts_without_clock_time:
        post_count = format_count(status.posts_without_clock_time, "post")
        intro += f" The test leaves out {post_count} without an exact clock time."
    return intro


def _format_group_count(summary: pl.DataFrame) -> str:
    account_count = format_count(int(summary["size"].sum()), "account")
    return f"{account_count} in {format_count(len(summary), 'group')}"


def _format_finding(summary: pl.DataFrame) -> Sentence:
    """Summarize the groups, and the day on which one of them had the largest share of the posts."""
    peak = summary.sort("peak_share", descending=True, maintain_order=True).row(0, named=True)
    return [
        f"{_format_group_count(summary)} acted together more than chance explains. The largest "
        f"share of a day's posts in one group's co-actions was "
        f"{_format_share(peak['peak_share'])}, on ",
        DayLink(peak["peak_day"]),
        ".",
    ]


def _format_share(fraction: float) -> str:
    return f"{fraction:.1%}" if fraction >= 0.001 else f"{fraction:.3%}"


def _build_group_table(summary: pl.DataFrame) -> Table:
    rows: list[list[Any]] = [
        [
            int(row["group"]),
            row["size"],
            row["traces"].replace(" ", ", "),
            row["posts"],
            f"{row['active_days']:,} ({format_period(f'{row["first_day"]}/{row["last_day"]}')})",
            _format_share(row["peak_share"]),
            row["camp"] or "–",
        ]
        for row in summary.head(MAX_TABLE_GROUPS).iter_rows(named=True)
    ]
    header = ["Group", "Accounts", "Traces", "Posts", "Active days", "Top share", "Camp"]
    caption = (
        "Posts are those in a co-action. The top share is their largest share of a day's posts. "
        "coordination/summary.csv has every group, and coordination/posts.csv its evidence."
    )
    return Table("The groups", header, rows, caption)


def _build_amplified_table(study: ReportData, group: str, items: pl.DataFrame) -> Table:
    """List the leading `items` of `group`, without URLs, since one can name an account."""
    accounts, items = items.filter(kind="account"), drop_private_rows(items, "item", study)
    hashtags = items.filter(kind="hashtag")
    names = pl.Series("item", get_display_names(accounts["item"], study), pl.String)
    labelled_items = {
        "Retweets of": accounts.with_columns(names),
        "Links to": items.filter(kind="domain"),
        "Hashtags": hashtags.with_columns(item="#" + pl.col("item")),
    }
    rows: list[list[Any]] = []
    for label, table in labelled_items.items():
        cells = [f"{item} ({int(posts):,})" for item, posts in table["item", "posts"].iter_rows()]
        if cells:
            rows.append([label, format_list(cells[:MAX_AMPLIFIED_ITEMS])])
    header = ["Kind", "The most frequent, with their posts"]
    return Table(f"What group {group} amplified", header, rows or [["Text", "Copies of a text"]])


def _build_group_blocks(
    study: ReportData, files: CoordinationPaths, summary: pl.DataFrame
) -> list[Figure | Table]:
    """Return what each group in `summary` amplified, its graph and its actions."""
    groups, posts, amplified = map(read_csv, (files.groups, files.posts, files.amplified))
    pairs = read_csv(files.pairs).cast({"occasions": pl.Int64})
    blocks: list[Figure | Table] = []
    for group in summary["group"]:
        group_posts = posts.filter(group=group)
        activity = group_posts.group_by("account").agg(posts=pl.len(), first=pl.col("time").min())
        # The order of the ids would tell a reader which ids an unnamed member sorts between.
        members = groups.filter(group=group).join(activity, on="account")
        members = members.sort(
            "posts", "first", pl.col("account").hash(), descending=[True, False, False]
        )
        members = members.select(
            "account",
            "posts",
            member=pl.int_range(1, pl.len() + 1),
            name=pl.Series(get_display_names(members["account"], study)),
        )
        blocks.append(_build_amplified_table(study, group, amplified.filter(group=group)))
        blocks.append(build_graph_figure(int(group), members, pairs.filter(group=group)))
        blocks.append(build_timing_figure(int(group), members, group_posts))
    return blocks


def _build_trace_table(traces: pl.DataFrame) -> Table:
    rows = [
        [
            TRACE_LABELS[row["trace"]],
            *(
                int(row[name]) if row[name] else "–"
                for name in ("window_seconds", "actions", "pairs")
            ),
            f"Skipped: {row['skip_reason']}" if row["skip_reason"] else "",
        ]
        for row in traces.iter_rows(named=True)
    ]
    header = ["Trace", "Seconds apart", "Actions", "Significant pairs", "Note"]
    if not traces["skip_reason"].count():
        header, rows = header[:-1], [row[:-1] for row in rows]
    return Table("What was tested", header, rows)
