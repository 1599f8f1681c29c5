"""A results directory, opened from Python."""

from __future__ import annotations  # so that signatures display without the deferred imports

import datetime
import os
from pathlib import Path
from typing import TYPE_CHECKING

from dayweave.analyses.communities.paths import CommunityPaths
from dayweave.api.variant import VariantStudy
from dayweave.config.targets import TARGETS, find_declaration
from dayweave.core.errors import UserError
from dayweave.core.io import FORMULA_PREFIX, read_parquet, scan_parquet
from dayweave.core.paths import AuditPaths, DayPaths, StagePaths
from dayweave.core.targets import Target
from dayweave.core.validation import validate_path
from dayweave.pipeline.output_directory import check_format_version
from dayweave.pipeline.provenance import list_current_targets

if TYPE_CHECKING:
    import igraph
    import pandas as pd

    from dayweave.analyses.topics.interests import Interests
    from dayweave.api.period import TimeBound
    from dayweave.api.pooling import PeriodReader

# pandas would read ids and numeric words in these columns as numbers.
TEXT_COLUMNS = (
    "account", "source", "target", "root", "hashtag", "hashtags", "file", "added", "words",
    "handle", "source_handle", "target_handle",
)  # fmt: skip
# For each internal target, the cheapest one on the command line that builds it.
COMMAND_LINE_TARGETS = {
    "audit": "metrics",
    "graphs": "metrics",
    "terms": "events",
    "partitions": "pictures",
    "layouts": "pictures",
}


class Study:
    """The results of a run. `dayweave.open` returns one.

    Every accessor raises UserError, naming the target to run, for a result that is missing or that
    predates the latest run's dumps and settings or the current removal list.
    """

    def __init__(self, folder: Path | str) -> None:
        self._root = validate_path("folder", folder)
        if not ((self._root / "days").is_dir() or AuditPaths(self._root).dump_audit.exists()):
            raise UserError(f"{folder} holds no results: pass the directory that a run wrote")
        check_format_version(self._root)

    def __repr__(self) -> str:
        return f"<dayweave study of {len(self.days)} days in {self._root}>"

    @property
    def days(self) -> list[str]:
        """The days that have posts, like "2020-03-15", in order."""
        names = sorted(path.name for path in self._root.glob("days/*"))
        return [name for name in names if DayPaths(self._root, name).posts.exists()]

    @property
    def metrics(self) -> pd.DataFrame:
        """The table `metrics.csv`, with NaN for what could not be computed."""
        return self.table("metrics")

    @property
    def accounts(self) -> pd.DataFrame:
        """The table `accounts.parquet`: each account's handle, activity, camp and position."""
        return self.table("accounts")

    @property
    def timeline(self) -> pd.DataFrame:
        """The table `timeline.csv`: every day's rank, with what the day was about."""
        return self.table("timeline")

    @property
    def topics(self) -> Interests:
        """The tables of the `topics` analysis, with its query `typical`."""
        from dayweave.analyses.topics.interests import Interests

        return Interests(self.table("topics/accounts"), self.table("topics/topics"))

    def graph(self, day: str | datetime.date) -> igraph.Graph:
        """Read one day's directed graph.

        Parameters
        ----------
        day : str or datetime.date
            One of `days`.

        Returns
        -------
        igraph.Graph
            Edges have a `weight`. A vertex's `name` is its account. Vertices also have `handle`,
            `followers` and `hashtag`, and once the pictures are drawn, `x`, `y` and that day's
            `cluster`. `community` is the study's once `communities` has run, and else the cluster.
        """
        import igraph

        from dayweave.graphs.export import read_node_table

        day = day.strftime("%Y-%m-%d") if isinstance(day, datetime.date) else day
        days = self.days
        if day not in days:
            span = f"its days run from {days[0]} to {days[-1]}" if days else "it has no days"
            raise UserError(f"{self._root} has no day {day}: {span}")
        files = StagePaths()
        current_targets = list_current_targets(self._root)
        for name in ("audit", "graphs", *current_targets & {"partitions", "layouts"}):
            vars(files).update(TARGETS[name].paths(self._root, day).select())
        self._check_current(files.edges)
        edges = read_parquet(files.edges)
        nodes = read_node_table(files).drop("in_degree", "out_degree")
        if "community" in nodes:
            nodes = nodes.with_columns(cluster="community")
        if "communities" in current_targets:
            members = scan_parquet(CommunityPaths(self._root).daily_members).filter(day=day)
            nodes = nodes.update(members.select("account", "community").collect(), on="account")
        nodes = nodes.rename({"account": "name"})
        return igraph.Graph(
            len(nodes),
            edges.select("source", "target").rows(),
            directed=True,
            vertex_attrs=nodes.to_dict(as_series=False),
            edge_attrs={"weight": edges["weight"].to_list()},
        )

    def read_posts(self, first: TimeBound = None, last: TimeBound = None) -> pd.DataFrame:
        """Read the posts from `first` to `last`, in time order.

        Parameters
        ----------
        first, last : str, date or timestamp, optional
            Both are included. A date, or midnight without an offset, means that whole day. A time
            without an offset is in the study's time zone. The default is the whole study.

        Returns
        -------
        pandas.DataFrame
            `post, time, author, handle, text, hashtags, root, root_time, via, language, urls`. Ids
            are text, and times are in UTC. The settings under `graph` do not apply.
        """
        return self._open_period(first, last).read_posts()

    def read_interactions(self, first: TimeBound = None, last: TimeBound = None) -> pd.DataFrame:
        """Read the interactions from `first` to `last`, which are as in `read_posts`.

        Returns
        -------
        pandas.DataFrame
            `post, time, source, target, kind, weight, source_handle, target_handle`, in time order.
            Ids are text, and times are in UTC. The settings under `graph` do not apply.
        """
        return self._open_period(first, last).read_interactions()

    def build_graph(self, first: TimeBound = None, last: TimeBound = None) -> igraph.Graph:
        """Pool the interactions from `first` to `last`, which are as in `read_posts`.

        Returns
        -------
        igraph.Graph
            Directed, with every component, under the study's other `graph` settings. Edges have a
            `weight`, the sum of their `retweets`, `quotes`, `replies` and `mentions`. A vertex's
            `name` is its account. Vertices also have `handle`, and if the target `accounts` is
            current, `followers`, `camp`, `community`, `x` and `y`.
        """
        reader = self._open_period(first, last)
        has_accounts = "accounts" in list_current_targets(self._root)
        return reader.build_graph(self._find_table("accounts") if has_accounts else None)

    def table(self, name: str) -> pd.DataFrame:
        """Read a CSV or Parquet result.

        Parameters
        ----------
        name : str
            Its path in the results directory, such as "links/predictions" or
            "days/2020-03-15/posts". The suffix is optional.

        Returns
        -------
        pandas.DataFrame
            Ids and hashtags are text, without the apostrophe that CSV files have before
            formula-like text.
        """
        import pandas as pd

        path = self._find_table(str(name))
        column_types = self._check_current(path)
        if path.suffix == ".parquet":
            return read_parquet(path).to_pandas()
        dtypes = dict.fromkeys(TEXT_COLUMNS, str) | column_types
        table = pd.read_csv(path, dtype=dtypes, keep_default_na=False, na_values=[""])
        for column in table.select_dtypes("str"):
            table[column] = table[column].str.replace(f"^'({FORMULA_PREFIX})", r"\1", regex=True)
        return table

    def open_variant(self, name: str) -> VariantStudy:
        """Open the variant `name`: one of the setting `variants`, or of `robustness_check`.

        Returns
        -------
        VariantStudy
            With the attributes `windows` and `metrics`, and the methods `graph` and `table`.
        """
        return VariantStudy(self._root, name, self.table)

    def _find_table(self, name: str) -> Path:
        """Return the path of the table `name`: the one that exists, or that a target declares."""
        suffixes = (".csv", ".parquet")
        names = [name] if name.endswith(suffixes) else [name + suffix for suffix in suffixes]
        paths = [self._root / os.path.normpath(candidate) for candidate in names]
        return max(paths, key=lambda path: (path.exists(), bool(self._find_declaration(path))))

    def _open_period(self, first: TimeBound, last: TimeBound) -> PeriodReader:
        from dayweave.api.pooling import PeriodReader

        self._check_current(AuditPaths(self._root).dump_audit)  # its target writes the days
        return PeriodReader(self._root, self.days, first, last)

    def _find_declaration(self, path: Path) -> tuple[Target, str] | None:
        return find_declaration(Path(os.path.relpath(path, self._root)))

    def _check_current(self, path: Path) -> dict[str, type]:
        """Raise UserError unless `path` exists and is current. Return its declared column types."""
        declaration = self._find_declaration(path)
        if declaration is None:
            if not path.exists():
                raise UserError(f"{path} does not exist, and no target writes it")
            return {}
        target, attribute = declaration
        remedy = f"run the target {COMMAND_LINE_TARGETS.get(target.name, target.name)}"
        if not path.exists():
            raise UserError(f"{path} does not exist: {remedy} first")
        if target.name not in list_current_targets(self._root):
            raise UserError(
                f"{path} predates the current dumps, settings or removal list: {remedy} again"
            )
        return dict(target.column_types.get(attribute, {}))


def open(folder: Path | str = "results") -> Study:
    """Open the results of a run.

    Parameters
    ----------
    folder : path, default "results"
        The directory that `dayweave run --out` wrote.

    Returns
    -------
    Study
        With the attributes `days`, `metrics` and `topics`, and the methods `graph` and `table`.

    Raises
    ------
    UserError
        If `folder` holds no results, or results of a newer dayweave.

    Examples
    --------
    >>> import dayweave
    >>> study = dayweave.open(results_directory)
    >>> study.days[:2]
    ['2021-03-01', '2021-03-02']
    >>> study.graph("2021-03-01").vcount() == int(study.metrics["nodes"][0])
    True
    """
    return Study(folder)
