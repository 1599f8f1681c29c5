"""Every target: the built-in ones, and the analyses found under `dayweave.analyses`."""

import importlib
import pkgutil
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from dayweave import analyses
from dayweave.core import paths
from dayweave.core.targets import Analysis, Target
from dayweave.text.paths import TermPaths


class _AuditTargetPaths(paths.AuditPaths, paths.DayPaths):
    pass


def _discover_analyses() -> list[Analysis]:
    declarations = [
        importlib.import_module(f"{analyses.__name__}.{module.name}").ANALYSIS
        for module in pkgutil.iter_modules(analyses.__path__)
        if module.ispkg
    ]
    return sorted(declarations, key=lambda analysis: (analysis.position, analysis.name))


def _add_pages(group: type[paths.PathGroup], names: Iterable[str]) -> type[paths.PathGroup]:
    """Return `group` with the attribute `NAME_page` for each of the report's pages in `names`."""
    pages = {f"{name}_page": Path(f"report/{name}.html") for name in names}
    return type(group.__name__, (group,), pages)


ANALYSES = _discover_analyses()
# The pages that need no trained model, in the order of the report's navigation.
OVERVIEW_PAGES = (
    *("events", "camps", "communities", "accounts", "entities", "coordination"),
    *("metrics", "pictures", "audit"),
)
LATER_PAGES = tuple(analysis.name for analysis in ANALYSES if analysis.name not in OVERVIEW_PAGES)
# Other targets require these. The command line does not offer them.
INTERNAL_TARGETS = [
    Target(
        name="audit",
        paths=_AuditTargetPaths,
        requires=(),
        exported_tables={
            "dump_audit": "format records posts merged skipped rejected unresolved_accounts",
            "day_audit": "day posts duplicates unresolved to_self retweets quotes replies "
            r"mentions h\d\d",
        },
        exported_figures="kinds hours",
    ),
    Target(name="graphs", paths=paths.GraphPaths),
    Target(name="terms", paths=TermPaths),
    Target(name="partitions", paths=paths.PartitionPaths, requires=("graphs",)),
    Target(name="layouts", paths=paths.LayoutPaths, requires=("graphs",)),
]
PUBLIC_TARGETS = [
    Target(
        name="metrics",
        paths=paths.MetricPaths,
        requires=("graphs",),
        exported_tables={
            "table": "day posts retweets quotes replies mentions interactions nodes edges "
            "giant_share reciprocity hub_share mean_path(_se)? paths path_sd "
            "diameter(_top10(_sd)?)? gamma_(in|out)(_line|_tail)?(_se|_kmin|_ks)?"
        },
        exported_figures="posts nodes gamma_(in|out) mean_path diameter_top10 reciprocity "
        "(giant|hub)_share degrees_(in|out) settling_gamma_(in|out)",
    ),
    Target(name="pictures", paths=paths.PicturePaths, requires=("partitions", "layouts")),
    *ANALYSES,
    Target(
        name="overview",
        paths=_add_pages(paths.OverviewPaths, OVERVIEW_PAGES),
        # The target `communities` trains a model, so the rule asks for some of its files instead.
        requires=tuple(name for name in OVERVIEW_PAGES if name != "communities"),
    ),
    Target(
        name="report",
        paths=_add_pages(paths.ReportPaths, LATER_PAGES),
        requires=("overview", *(analysis.name for analysis in ANALYSES)),
    ),
    Target(
        name="gephi", paths=paths.GephiTargetPaths, requires=("partitions", "layouts", "accounts")
    ),
]
TARGETS = {target.name: target for target in (*INTERNAL_TARGETS, *PUBLIC_TARGETS)}


def resolve_requirements(names: Iterable[str]) -> list[str]:
    """Return the targets `names` and all that they require, transitively, requirements first."""
    resolved: list[str] = []
    for name in names:
        resolved += [*resolve_requirements(TARGETS[name].requires), name]
    return list(dict.fromkeys(resolved))


def iterate_templates() -> Iterator[tuple[Target, str, str]]:
    """Yield the target, the attribute name and the path template of every declared file."""
    for target in TARGETS.values():
        for group in (target.paths, target.data_independent_paths):
            for name, template in group.get_templates().items():
                yield target, name, template


def find_declaration(relative_path: Path) -> tuple[Target, str] | None:
    """Return the target that writes `relative_path`, and the path's attribute name in it."""
    if relative_path.is_relative_to(paths.FigurePaths.directory):
        return TARGETS["report"], ""
    for target, name, template in iterate_templates():
        pattern = "[^/]+".join(map(re.escape, re.split(r"\{\w+\}", template)))
        if re.fullmatch(pattern, relative_path.as_posix()):
            return target, name
    return None
