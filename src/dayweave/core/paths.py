"""Paths in a results directory that several packages share. An analysis declares its own."""

import glob
import re
from pathlib import Path
from types import SimpleNamespace

DAY_PATTERN = r"\d{4}-\d\d-\d\d"


class PathGroup:
    """Files declared as class attributes, relative to a results directory.

    A declaration may contain wildcards, such as `{day}` or `{period}`. An instance holds the same
    attributes below `root`, with `day` and `wildcards` substituted.
    """

    def __init__(self, root: Path, day: str = "{day}", **wildcards: str) -> None:
        for name, template in self.get_templates().items():
            path = template.replace("{day}", day)
            for wildcard, value in wildcards.items():
                path = path.replace(f"{{{wildcard}}}", value)
            setattr(self, name, root / path)

    @classmethod
    def get_templates(cls) -> dict[str, str]:
        """Return each declared path by attribute name, those of base classes first."""
        return {
            name: str(value)
            for base in reversed(cls.__mro__)
            for name, value in vars(base).items()
            if isinstance(value, Path)
        }

    def select(self, *names: str) -> dict[str, Path]:
        """Return the paths with these `names`, or all paths, for a rule's input or output."""
        return {name: getattr(self, name) for name in names or self.get_templates()}


def find_files(root: Path, template: str, **wildcards: str) -> list[Path]:
    """Return the files below `root` that `template` matches, given some of its `wildcards`."""
    pattern = re.sub(
        r"\{(\w+)\}",
        lambda match: glob.escape(wildcards[match[1]]) if match[1] in wildcards else "*",
        template,
    )
    return [path for path in root.glob(pattern) if not path.is_dir()]


class StagePaths(SimpleNamespace):
    """A rule's named input or output files. Each attribute is a Path or a list of them."""

    @property
    def days(self) -> dict[str, StagePaths]:
        """Return the files of the list attributes by day, under the same attribute names."""
        days: dict[str, StagePaths] = {}
        for name, value in vars(self).items():
            for path in value if isinstance(value, list) else ():
                if re.fullmatch(DAY_PATTERN, path.parent.name):
                    setattr(days.setdefault(path.parent.name, StagePaths()), name, path)
        return days


class StatePaths(PathGroup):
    """The state of the results directory itself."""

    directory = Path(".dayweave")
    format_version = directory / "format.json"
    lock = directory / "lock"
    build_id = directory / "build_id"
    run_id = directory / "run_id"
    removal_list_location = directory / "removal_list_location"
    applied_variants = directory / "applied_variants.json"
    markers = directory / "vouched"  # a stored name: one completion marker per target
    checksums = directory / "file_checksums.json"
    up_to_date_targets = directory / "up_to_date.json"
    checksum_journals = directory / "journals"
    edited_copies = directory / "edited"
    logs = directory / "logs"
    progress_log = logs / "progress.log"
    provenance = Path("provenance.json")


class IndexPaths(PathGroup):
    """Intermediate files between the dumps and the days."""

    aliases = Path(".dayweave/aliases")  # one file per dump
    removed_accounts = Path(".dayweave/removed")
    removal_marker = Path(".dayweave/removed.mark")
    applied_removal = Path(".dayweave/removed.applied")
    shards = Path(".dayweave/shards")  # one directory per dump
    manifest = Path(".dayweave/manifests/{day}.json")
    resolutions = Path(".dayweave/manifests/{day}.parquet")  # the manifest has its digest
    index = Path(".dayweave/index.json")
    record_counts = Path(".dayweave/record_counts.json")  # by dump, to detect a truncation
    rejected_records = Path(".dayweave/set_aside.parquet")
    listed_profiles = Path(".dayweave/accounts.parquet")
    follows = Path(".dayweave/follows.parquet")


class DayPaths(PathGroup):
    posts = Path("days/{day}/posts.parquet")
    interactions = Path("days/{day}/interactions.parquet")
    profiles = Path("days/{day}/profiles.parquet")
    first_profiles = Path("days/{day}/first_profiles.parquet")
    counts = Path("days/{day}/counts.json")


class AuditPaths(PathGroup):
    dump_audit = Path("audit.csv")
    day_audit = Path("audit_days.csv")
    rejected = Path("rejected.csv")


class GraphPaths(PathGroup):
    nodes = Path("days/{day}/nodes.parquet")
    edges = Path("days/{day}/edges.parquet")
    accounts = Path("days/{day}/accounts.parquet")
    pairs = Path("days/{day}/pairs.parquet")
    graph_counts = Path("days/{day}/graph.json")
    metrics = Path("days/{day}/metrics.json")
    half_sample_metrics = Path("days/{day}/halved.json")
    degrees = Path("days/{day}/degrees.csv")
    path_lengths = Path("days/{day}/paths.csv")
    convergence = Path("days/{day}/settling.csv")


class MetricPaths(PathGroup):
    table = Path("metrics.csv")


class PartitionPaths(PathGroup):
    partition = Path("days/{day}/partition.parquet")


class LayoutPaths(PathGroup):
    layout = Path("days/{day}/layout.parquet")
    cnn_input = Path("days/{day}/cnn_input.png")
    density = Path("days/{day}/density.png")


class PicturePaths(PathGroup):
    picture = Path("days/{day}/picture.png")
    legend = Path("days/{day}/legend.csv")


class GephiPaths(PathGroup):
    graphml = Path("days/{day}/graph.graphml")
    gexf = Path("days/{day}/graph.gexf")


class GephiTargetPaths(GephiPaths):
    study_gexf = Path("study.gexf")


class OverviewPaths(PathGroup):
    """The report's first page and its data. `config.targets` adds the pages that come with it."""

    page = Path("report/index.html")
    site_script = Path("report/site.js")
    site_style = Path("report/site.css")
    chart_library = Path("report/vega.js")
    pseudonyms = Path("pseudonyms.csv")
    search_entries = Path(".dayweave/search_entries.parquet")
    private_words = Path(".dayweave/private_words.parquet")
    notices = Path(".dayweave/report_notices.json")  # for the run's summary
    data_script = Path("report/data/{script}.js")
    day_script = Path("report/days/{day}.js")
    day_thumbnail = Path("report/days/{day}.jpg")


class ReportPaths(PathGroup):
    """The files that `overview` writes provisionally, and `report` completes, but for the first.

    `config.targets` adds the pages of the other analyses.
    """

    page_list = Path(".dayweave/pages.json")
    methods_page = Path("report/methods.html")
    methods = Path("report/methods.txt")
    bibliography = Path("report/references.bib")


class FigurePaths(PathGroup):
    """The report's figures. Their number depends on the data, so `manifest` lists them."""

    directory = Path("report/figures")
    manifest = Path(".dayweave/figures.json")
