# Reads the dumps. Writes each day's posts, interactions and profiles, the audit and the provenance.
# A dump is not an input: its size and times are in `params`, since any modification time can be
# restored or lie in the future, and a file's name may not be a valid Snakemake pattern.

from dayweave.dumps.summary import SUMMARY_FILE_NAME

AUDIT = paths.AuditPaths(context.root)
SPLIT_SUMMARIES = [INDEX.shards / key / SUMMARY_FILE_NAME for key in context.dumps]
REMOVAL_MARKERS = [INDEX.removal_marker] if context.removal_list else []


rule aliases:
    """Extract one dump's pairs of ids and handles, and its claims about posts' authors."""
    input:
        build_id=get_build_id,
    output:
        aliases=INDEX.aliases / "{dump}",
    log:
        LOGS / "aliases.{dump}.log",
    localrule: DUMPS_ARE_LOCAL
    params:
        stage(
            "dumps.aliases:find_aliases",
            "applying the removal list",
            settings=["columns", "read"],
            in_worker=True,
            get_dependencies=get_dump_signature,
        ),
    run:
        dump = context.dumps[wildcards.dump]
        run_stage(params, input, output, log, dump=dump, removal_list=context.removal_list)


checkpoint removal:
    """Find the listed accounts' names. The dumps are split again only if those have changed."""
    input:
        aliases=[INDEX.aliases / key for key in context.dumps],
    output:
        marker=INDEX.removal_marker,
    log:
        LOGS / "removal.log",
    localrule: True
    params:
        stage("dumps.aliases:combine_aliases", "applying the removal list"),
    run:
        run_stage(
            params,
            input,
            output,
            log,
            removal_list=context.removal_list,
            removed_accounts=INDEX.removed_accounts.absolute(),
        )


rule split:
    """Split a dump into shards by day. Their number depends on the data; the summary lists them."""
    input:
        build_id=get_build_id,
        removed_accounts=get_removed_accounts,
    output:
        summary=INDEX.shards / "{dump}" / SUMMARY_FILE_NAME,
    log:
        LOGS / "split.{dump}.log",
    localrule: DUMPS_ARE_LOCAL
    params:
        stage(
            "dumps.shards:split_dump",
            "reading dumps",
            settings=["timezone", "columns", "read"],
            in_worker=True,
            get_dependencies=get_dump_signature,
        ),
    run:
        dump = context.dumps[wildcards.dump]
        run_stage(params, input, output, log, dump=dump, removal_list=context.removal_list)


rule index:
    """List the days, and rewrite the manifest of each day whose sources have changed."""
    input:
        summaries=SPLIT_SUMMARIES,
        removal_marker=REMOVAL_MARKERS,
    output:
        **INDEX.select("index", "rejected_records"),
    log:
        LOGS / "index.log",
    localrule: True
    params:
        stage(
            "pipeline.indexing:update_index",
            "listing the days",
            settings=["audit", "timezone", "graph.leave_out"],
            get_dependencies=lambda wildcards: context.ignored_files,
        ),
    run:
        run_stage(
            params,
            input,
            output,
            log,
            root=ROOT,
            ignored_files=context.ignored_files,
            prune_missing_days=context.settings.prune_missing_days,
        )


checkpoint provenance:
    """Record the inputs, settings and versions. Every later job is planned after this one."""
    input:
        index=INDEX.index,
    output:
        provenance=STATE.provenance,
    log:
        LOGS / "provenance.log",
    localrule: True
    params:
        stage(
            "pipeline.provenance_stage:write_provenance",
            "listing the days",
            get_dependencies=get_provenance,
        ),
    run:
        run_stage(params, input, output, log, **get_provenance(wildcards))


rule day:
    """Merge a day's shards, resolve its handles and find its interactions."""
    input:
        manifest=after_index(INDEX.manifest),
        build_id=get_build_id,
    output:
        **DAY.select(),
    log:
        LOGS / "day.{day}.log",
    localrule: DAYS_ARE_LOCAL
    params:
        stage("days.assembly:assemble_day", "building days", settings=["timezone"]),
    run:
        run_stage(params, input, output, log, shard_directory=INDEX.shards.absolute())


rule audit:
    """Account for every record."""
    input:
        **INDEX.select("index", "rejected_records"),
        **expand_days(ALL_DAYS, counts=DAY.counts),
    output:
        **AUDIT.select("day_audit", "rejected"),
        dump_audit=report(AUDIT.dump_audit, category="Days"),
    log:
        LOGS / "audit.log",
    localrule: True
    params:
        stage("days.audit:write_audit", "writing the audit"),
    run:
        run_stage(params, input, output, log)
