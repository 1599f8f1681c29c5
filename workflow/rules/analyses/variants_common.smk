# Functions that the rules of variants.smk share.


def variant_stage(function, label, settings, **options):
    """Return the stage `function` of this analysis. It reruns if its variant's graphs change."""
    options.setdefault("get_dependencies", VARIANTS.get_graph_settings)
    return stage(f"analyses.variants.{function}", label, settings=settings, **options)


def run_period_stage(params, input, output, log, wildcards):
    variant = VARIANTS.get_settings(wildcards)
    run_stage(params, input, output, log, variant=variant, period=wildcards.period)
