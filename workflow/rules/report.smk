# Reads every target's tables. Writes the report: first its overview, and then the other pages.

from dayweave.analyses.accounts.paths import AccountPaths
from dayweave.analyses.communities.paths import CommunityPaths
from dayweave.analyses.entities.paths import EntityPaths
from dayweave.config.targets import LATER_PAGES, OVERVIEW_PAGES
from dayweave.pipeline.progress import log_notice
from dayweave.text.paths import TermPaths

OVERVIEW = TARGETS["overview"].paths(context.root)
REPORT = TARGETS["report"].paths(context.root)
STUDY_INPUTS = {
    **expand_days(ALL_DAYS, profiles=DAY.profiles, metrics=GRAPH.metrics),
    "account_table": AccountPaths(context.root).table,
    "index": INDEX.index,
    "listed_profiles": SIDE_TABLES["listed_profiles"],
    "follows": SIDE_TABLES["follows"],
}


rule day_view:
    """Write the graph and the fits that the report shows of one day."""
    input:
        **GRAPH.select("nodes", "edges", "degrees"),
        layout=LAYOUT.layout,
        partition=PARTITION.partition,
        picture=PICTURE.picture,
    output:
        **OVERVIEW.select("day_script", "day_thumbnail"),
    log:
        LOGS / "day_view.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage(
            "report.day_view:write_day_view",
            "writing the overview",
            settings=["report.most_nodes", "picture"],
        ),
    run:
        run_stage(params, input, output, log)


checkpoint overview_pages:
    """Build the pages that need no model, and replace the others with notices."""
    input:
        **STUDY_INPUTS,
        **expand_days(
            ALL_DAYS,
            **DAY.select("posts", "interactions"),
            **GRAPH.select("accounts", "pairs", "nodes"),
            **TermPaths(context.root).select("terms", "term_counts"),
            **EntityPaths(context.root).select("entity_uses", "day_pairs"),
            day_script=OVERVIEW.day_script,
        ),
        markers=list_markers("overview"),
        communities=CommunityPaths(context.root).select("overview", "daily").values(),
    output:
        **{name: path for name, path in OVERVIEW.select().items() if "{" not in str(path)},
    log:
        LOGS / "overview_pages.log",
    localrule: True
    params:
        stage(
            "report.site:write_overview",
            "writing the overview",
            in_worker=True,
            extra_modules=list_section_modules(OVERVIEW_PAGES),
            invalidates=[REPORT.page_list],
        ),
    run:
        run_stage(params, input, output, log, root=ROOT, settings=context.settings)
        log_notice(f"Overview: {OVERVIEW.page.absolute()}")


rule report_pages:
    """Build the other pages. Their sections read the files of the targets that are its inputs."""
    input:
        **STUDY_INPUTS,
        **OVERVIEW.select("search_entries", "private_words"),
        markers=list_markers("report"),
    output:
        **REPORT.select(),
    log:
        LOGS / "report_pages.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage(
            "report.site:write_later_pages",
            "writing the report",
            in_worker=True,
            extra_modules=list_section_modules([*OVERVIEW_PAGES, *LATER_PAGES]),
        ),
    run:
        run_stage(params, input, output, log, root=ROOT, settings=context.settings)
