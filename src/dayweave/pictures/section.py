"""The text of the report's calendar section. The page template renders the calendar grid."""

import polars as pl

from dayweave.pictures.coverage import MAX_NOTED_FRACTION
from dayweave.presentation.blocks import ReportData, Section
from dayweave.presentation.formatting import format_count
from dayweave.presentation.labels import format_date


def build_section(study: ReportData) -> Section:
    """Build the section from the layout and picture settings of `study`."""
    layout = study.settings.layout
    if layout.engine == "fa2":
        engine_description = "the fa2 package"
    else:
        engine_description = "a multipole approximation of its repulsion"
    if study.settings.picture.colour_by == "community":
        colour_description = "Leiden clusters"
    else:
        colour_description = "hashtags"
    return Section(
        "calendar",
        "Each day's own graph",
        f"Each day is laid out alone. Colours mark that day's largest {colour_description} "
        f"and do not carry over to the next. Choose a day.{_describe_coverage(study)}",
        skipped=None if len(study.metrics) else "the dumps have no days",
        methods=[
            f"Graphs were laid out by {layout.iterations} steps of ForceAtlas2 (Jacomy et al. "
            f"2014) with scaling {layout.scaling:g} and gravity {layout.gravity:g}, using "
            f"{engine_description} and starting from pivot MDS (Brandes and Pich 2007). In the "
            "pictures a node's size shows its in-degree, colours show the largest "
            f"{colour_description}, and the outermost 7% of nodes are drawn closer to the centre "
            "than they lie."
        ],
        references=[
            "Jacomy, M., Venturini, T., Heymann, S. and Bastian, M. (2014). ForceAtlas2, a "
            "continuous graph layout algorithm for handy network visualization designed for the "
            "Gephi software. PLoS ONE 9(6), e98679.",
            "Brandes, U. and Pich, C. (2007). Eigensolver methods for progressive multidimensional "
            "scaling of large data. Graph Drawing 2006, Lecture Notes in Computer Science, 42-53.",
        ],
    )


def _describe_coverage(study: ReportData) -> str:
    """Return sentences on the days whose pictures leave out many accounts, or "" for none."""
    days = study.metrics.filter(pl.col("giant_share") <= MAX_NOTED_FRACTION, pl.col("nodes") > 0)
    if days.is_empty() or study.settings.graph.component == "all":
        return ""
    lowest = days.sort("giant_share", "day").row(0, named=True)
    return (
        f" A picture shows only the day's largest component. On {len(days):,} of "
        f"{format_count(len(study.metrics), 'day')} that leaves out at least "
        f"{1 - MAX_NOTED_FRACTION:.0%} of the interacting accounts, and "
        f"{1 - lowest['giant_share']:.0%} on {format_date(lowest['day'])}, so a whole side of a "
        "debate can be missing. The setting graph.component: all draws every account."
    )
