"""Display names and formats of dates, metrics and metric values."""

import datetime

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
METRIC_NAMES = {
    "posts": "posts",
    "nodes": "accounts in the graph",
    "gamma_in": "in-degree exponent",
    "gamma_out": "out-degree exponent",
    "mean_path": "mean path",
    "diameter": "diameter",
    "diameter_top10": "diameter (mean of the top ten)",
    "reciprocity": "reciprocity",
    "giant_share": "giant share",
    "hub_share": "largest hub's share",
    "retweet_share": "share of retweets",
    "quote_share": "share of quotes",
    "reply_share": "share of replies",
    "mention_share": "share of mentions",
}


def format_date(day: str) -> str:
    """Format the ISO date `day` as "1 March 2020", independently of the locale."""
    date = datetime.date.fromisoformat(day)
    return f"{date.day} {MONTHS[date.month - 1]} {date.year}"


def count_days_between(first_day: str, last_day: str) -> int:
    """Return `last_day` minus `first_day` in days. Both are ISO dates."""
    return (datetime.date.fromisoformat(last_day) - datetime.date.fromisoformat(first_day)).days


def is_fraction(metric: str) -> bool:
    """Return whether `metric` is a fraction, which is displayed as a percentage."""
    return metric.endswith("_share") or metric == "reciprocity"


def format_metric(metric: str, value: float | None) -> str:
    """Format `value` with the precision of `metric`, or as a dash if it is None."""
    if value is None:
        return "–"
    if is_fraction(metric):
        return f"{value:.1%}"
    if metric in ("posts", "nodes", "edges"):
        return f"{value:,.0f}"
    if metric.startswith("diameter"):
        return f"{value:.1f}".removesuffix(".0")
    return f"{value:.2f}"


def capitalize_first(text: str) -> str:
    """Convert the first character of `text` to upper case, and leave the rest unchanged."""
    return text[:1].upper() + text[1:]


def format_period(period: str) -> str:
    """Format the ISO interval `period` as "2 to 8 March 2020", without repeating equal parts."""
    first, last = (format_date(day).split() for day in period.split("/"))
    for part in reversed(last):
        if first[-1] != part:
            return " ".join([*first, "to", *last])
        first.pop()
    return " ".join(last)


def describe_graph(graph_kind: str, period: str) -> str:
    """Return a noun phrase for the pooled graph of `graph_kind` over the ISO `period`."""
    if graph_kind == "follows":
        return "the follow graph"
    return f"the interactions of {format_period(period)}, pooled"
