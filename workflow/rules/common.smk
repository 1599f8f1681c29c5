# Shared by all rules: the run's context, the shared paths, and input functions over days.

import sys
from functools import partial

from snakemake.io import strip_wildcard_constraints

from dayweave.config.targets import ANALYSES, PUBLIC_TARGETS, TARGETS, resolve_requirements
from dayweave.core import paths
from dayweave.core.errors import UserError, format_error
from dayweave.graphs import periods
from dayweave.pipeline.context import WorkflowContext
from dayweave.pipeline.run import start_run
from dayweave.pipeline.stages import Stage, run_stage
from dayweave.pipeline.versions import get_reported_versions

try:
    context = WorkflowContext(config)
except (UserError, OSError) as error:
    sys.exit(format_error(error))  # Snakemake would print a traceback

stage = partial(Stage, context)
ROOT = context.root.absolute()
DAYS_ARE_LOCAL = not context.settings.submit_days
DUMPS_ARE_LOCAL = DAYS_ARE_LOCAL and context.has_small_dumps()


wildcard_constraints:
    day=paths.DAY_PATTERN,
    dump=r"[\w-]+",
    period=r"[\w-]+",
    target=r"\w+",


def get_patterns(path_group):
    """Return `path_group` below the results directory."""
    return path_group(context.root)


STATE = paths.StatePaths(context.root)
INDEX = paths.IndexPaths(context.root)
DAY = paths.DayPaths(context.root)
GRAPH = get_patterns(paths.GraphPaths)
PARTITION = get_patterns(paths.PartitionPaths)
LAYOUT = get_patterns(paths.LayoutPaths)
PICTURE = get_patterns(paths.PicturePaths)
GEPHI = get_patterns(paths.GephiPaths)
LOGS = STATE.logs
# For a target: an input function for those of its data-independent files that this study needs.
CONDITIONAL_INPUTS = {}


def wait_for_index():
    """Make the calling input function wait until the days and their manifests are known."""
    start_run(context, workflow)
    checkpoints.provenance.get()


def get_build_id(wildcards):
    """An input of the rules that depend on no other rule's output. See `Run._update_build_id`."""
    start_run(context, workflow)
    return [STATE.build_id] if STATE.build_id.exists() else []


def after_index(pattern):
    """Return an input function for a file that the `index` stage rewrites only when it changes."""
    template = str(pattern)

    def get_path(wildcards):
        wait_for_index()
        return template.format_map(wildcards)

    return get_path


SIDE_TABLES = {
    "listed_profiles": after_index(INDEX.listed_profiles),
    "follows": after_index(INDEX.follows),
    "build_id": get_build_id,
}


def select_days(select=None):
    """Return a function of wildcards that gives all days, or `select(days, settings)`."""

    def get_days(wildcards):
        wait_for_index()
        days = context.read_days()
        return select(days, context.settings) if select else days

    return get_days


def select_period(divide):
    """Like `select_days`, for a job's `period`. `divide(days, settings)` maps periods to days."""
    get_periods = select_days(divide)
    return lambda wildcards: get_periods(wildcards)[wildcards.period]


def select_days_until(last_day):
    return select_days(lambda days, settings: periods.select_days_until(days, last_day))


ALL_DAYS = select_days()
POOLED_DAYS = select_days(periods.select_pooled_days)


def expand_pattern(pattern, wildcard, get_values, wildcards):
    template = str(pattern)
    return [template.replace(wildcard, value) for value in get_values(wildcards)]


def expand_days(get_days, **patterns):
    """Return named inputs: each of `patterns` for the days that `get_days` selects."""
    return {
        name: partial(expand_pattern, pattern, "{day}", get_days)
        for name, pattern in patterns.items()
    }


def get_timeline_inputs(get_days):
    """Return the inputs of `read_study_timeline` for the days that `get_days` selects."""
    days = expand_days(get_days, **DAY.select("profiles"), **GRAPH.select("accounts", "pairs"))
    return SIDE_TABLES | days


def expand_periods(divide, pattern):
    """Return an input function: `pattern` for each period that `divide` gives."""
    return partial(expand_pattern, pattern, "{period}", select_days(divide))


def if_enough_days(get_days, min_day_count, path):
    """Return an input function for `path`, which is not needed with too few days."""
    return lambda wildcards: path if len(get_days(wildcards)) >= min_day_count else []


def get_dump_signature(wildcards):
    return context.stat_signatures[wildcards.dump], context.removal_digest


def get_removed_accounts(wildcards):
    start_run(context, workflow)
    if not context.removal_list:
        return []
    checkpoints.removal.get()
    return INDEX.removed_accounts


def get_provenance(wildcards):
    return {
        "settings": context.result_settings,
        "versions": get_reported_versions(),
        "removal_digest": context.removal_digest,
    }


def get_target_files(wildcards):
    """Return the target's files, and the markers of those that it requires."""
    target = TARGETS[wildcards.target]
    # A day's job is listed by its first output only, which makes planning faster.
    further_outputs = {
        strip_wildcard_constraints(path)
        for rule in workflow.rules
        for path in list(rule.output)[1:]
    }
    files = [STATE.markers / name for name in target.requires]
    for pattern in map(str, target.paths(context.root).select().values()):
        if "{day}" in pattern and pattern not in further_outputs:
            files += expand_pattern(pattern, "{day}", ALL_DAYS, wildcards)
        elif "{" not in pattern:
            files.append(pattern)
    for get_file in CONDITIONAL_INPUTS.get(target.name, ()):
        files += flatten([get_file(wildcards)])
    return files


def list_markers(target_name):
    return [STATE.markers / name for name in resolve_requirements(TARGETS[target_name].requires)]


def list_section_modules(page_names):
    names = [analysis.name for analysis in ANALYSES if analysis.name in page_names]
    return [f"dayweave.analyses.{name}.section" for name in names]


def needs_planning(name):
    run = start_run(context, workflow)
    return run is None or run.needs_planning(name)


def get_index_files(name, wildcards):
    """Return the files that the days are built from. Snakemake rebuilds only requested files."""
    if not needs_planning(name):
        return []
    return [*SPLIT_SUMMARIES, *REMOVAL_MARKERS, INDEX.index, INDEX.rejected_records]


def get_target_inputs(name, wildcards):
    """Return the target's files across days, and the markers of it and all that it requires."""
    if not needs_planning(name):
        return []
    wait_for_index()
    if name == "report":  # no model is planned before the overview exists
        checkpoints.overview_pages.get()
    patterns = TARGETS[name].paths(context.root).select().values()
    results = [path for path in patterns if "{" not in str(path)]
    return [*results, *(STATE.markers / required for required in resolve_requirements([name]))]
