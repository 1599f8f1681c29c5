"""Benchmark reading dumps: against `twarc2 network`, in each format, and at ten times the size."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import measure_command
from dayweave.simulate.scenario import Scenario
from dayweave.simulate.writing import write_study
from tests.support.formats import FORMATS
from tests.support.posts import simulate_posts
from tests.support.writers import FORMATS as RELEASE_FORMATS

# The arguments are the dumps, the results directory and the number of repeats. The script runs like
# a worker, on one thread, and prints the minimum CPU seconds to split the dumps.
_SCRIPT_TEMPLATE = """
import os, sys, time
os.environ["POLARS_MAX_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
config = {{"dumps": sys.argv[1], "results": sys.argv[2]}}
{definition}
durations = []
for _ in range(int(sys.argv[3])):
    start = time.process_time()
    split_dumps()
    durations.append(time.process_time() - start)
print(min(durations))
"""
SPLIT_SCRIPT = _SCRIPT_TEMPLATE.format(
    definition="""
from pathlib import Path
from dayweave.config.loader import parse_settings
from dayweave.core.paths import StagePaths
from dayweave.dumps.shards import split_dump
from dayweave.pipeline.context import find_inputs
settings = parse_settings(config)
dumps = find_inputs(settings).dumps
def split_dumps():
    for dump in dumps:
        outputs = StagePaths(summary=Path(settings.results, dump.key, "summary.json"))
        options = {"timezone": "UTC", "columns": {}, "read": settings.read}
        split_dump(StagePaths(), outputs, dump=dump, removal_list=None, **options)
"""
)
# Release 0.1.0 computed each dump's checksum in another stage, so this script adds it.
RELEASE_SPLIT_SCRIPT = _SCRIPT_TEMPLATE.format(
    definition="""
import hashlib
from dayweave.pipeline.plan import Plan
plan = Plan(config)
def split_dumps():
    for key, dump in plan.dumps.items():
        plan.job("split", dump, plan.stamps[key])()
        with dump.path.open("rb") as file:
            hashlib.file_digest(file, "sha256")
"""
)
WARM_REPEAT_COUNT = 5
# Concatenating files in these formats does not give a valid dump.
NON_CONCATENABLE_FORMATS = ("Parquet", "xlsx", "academictwitteR")


def get_megabytes(path):
    """Return the size in MB of the file at `path`, or of the files in the directory `path`."""
    files = path.iterdir() if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files) / 1e6


def measure_cold_split(dump_path, work_directory):
    """Split `dump_path` in a new process. Return its CPU seconds and its peak memory in MB."""
    results_directory = work_directory / "results"
    shutil.rmtree(results_directory, ignore_errors=True)
    seconds, _, peak_megabytes = measure_command(
        sys.executable, "-c", SPLIT_SCRIPT, dump_path, results_directory, 1
    )
    return seconds, peak_megabytes


def measure_warm_split(dump_path, work_directory, release_source=None):
    """Split `dump_path` repeatedly in one process, and return the minimum CPU seconds.

    If `release_source`, the `src` directory of release 0.1.0, is given, use that code.
    """
    script = RELEASE_SPLIT_SCRIPT if release_source else SPLIT_SCRIPT
    environment = dict(os.environ)
    if release_source:
        environment["PYTHONPATH"] = str(release_source)
    results_directory = work_directory / "warm"
    shutil.rmtree(results_directory, ignore_errors=True)
    argv = [sys.executable, "-c", script, dump_path, results_directory, str(WARM_REPEAT_COUNT)]
    return float(subprocess.check_output(argv, env=environment))


def concatenate_files(input_paths, output_path):
    """Write the contents of `input_paths` to `output_path`, and return `output_path`."""
    with output_path.open("wb") as output_file:
        for input_path in input_paths:
            with input_path.open("rb") as input_file:
                shutil.copyfileobj(input_file, output_file)
    return output_path


def compare_with_twarc(dump_path, work_directory):
    """Print the CPU time of `twarc2 network` and of dayweave on `dump_path`."""
    twarc = Path(sys.executable).with_name("twarc2")
    options = "--log", work_directory / "twarc.log", "--bearer-token", "unused"
    twarc_seconds, _, _ = measure_command(
        twarc, *options, "network", "--format", "csv", dump_path, work_directory / "net.csv"
    )
    cold_seconds, peak_megabytes = measure_cold_split(dump_path, work_directory)
    warm_seconds = measure_warm_split(dump_path, work_directory)
    megabytes = get_megabytes(dump_path)
    print(f"{dump_path.name}, {megabytes:.0f} MB: twarc2 network {twarc_seconds:.2f} s")
    print(
        f"  in a new process {cold_seconds:.2f} s, ratio {twarc_seconds / cold_seconds:.1f}, "
        f"{peak_megabytes:.0f} MB"
    )
    print(f"  in a warm worker {warm_seconds:.2f} s, ratio {twarc_seconds / warm_seconds:.1f}")


def benchmark_formats(format_names, work_directory, release_source):
    """Print the throughput of `format_names` on one day, and the peak memory at ten times the size.

    With `release_source`, also print the ratio of the CPU time to that of release 0.1.0.
    """
    all_posts = simulate_posts(days=1, accounts=17_800)
    dump_directory = work_directory / "dump"
    dump_path = dump_directory / "file"
    header = f"{'format':30}{'MB':>6}{'MB/s':>7}{'posts/s':>10}{'peak MB at 10x':>16}"
    print(f"{header}{'time / release':>16}" if release_source else header)
    for name in format_names:
        dump_format = FORMATS[name]
        shutil.rmtree(dump_directory, ignore_errors=True)
        dump_directory.mkdir()
        posts = dump_format.strip_unsupported_kinds(all_posts)
        dump_format.write(dump_path, posts)
        seconds = measure_warm_split(dump_directory, work_directory)
        megabytes = get_megabytes(dump_directory)
        ratio = ""
        if release_source and name in RELEASE_FORMATS:
            release_seconds = measure_warm_split(dump_directory, work_directory, release_source)
            ratio = f"{seconds / release_seconds:16.2f}"
        if name in NON_CONCATENABLE_FORMATS:
            dump_format.write(dump_path, posts * 10)
        else:
            concatenate_files([dump_path] * 10, work_directory / "tenfold").replace(dump_path)
        _, peak_megabytes = measure_cold_split(dump_directory, work_directory)
        print(
            f"{name:30}{megabytes:6.0f}{megabytes / seconds:7.0f}"
            f"{len(posts) / seconds:10,.0f}{peak_megabytes:16.0f}{ratio}",
            flush=True,
        )


def benchmark_v2_pages(page_paths, work_directory):
    """Print the comparisons with twarc, on simulations and `page_paths`, and a month's memory."""
    write_study(work_directory / "days", Scenario(30, 17_800))
    day_paths = sorted((work_directory / "days").glob("*.jsonl"))
    compare_with_twarc(day_paths[0], work_directory)
    five_day_path = concatenate_files(day_paths[:5], work_directory / "five days")
    compare_with_twarc(five_day_path, work_directory)
    if page_paths:
        repeat_count = int(100 / sum(map(get_megabytes, page_paths))) + 1
        real_path = concatenate_files(page_paths * repeat_count, work_directory / "real pages")
        compare_with_twarc(real_path, work_directory)
    month_path = concatenate_files(day_paths, work_directory / "month")
    _, peak_megabytes = measure_cold_split(month_path, work_directory)
    print(f"30 days in one file, {get_megabytes(month_path):.0f} MB: peak {peak_megabytes:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="real v2 pages, repeated up to 100 MB")
    parser.add_argument(
        "--formats", nargs="+", choices=FORMATS, metavar="NAME", help="measure only these formats"
    )
    parser.add_argument("--release", type=Path, help="the src directory of release 0.1.0")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory_name:
        work_directory = Path(directory_name)
        if not arguments.formats:
            benchmark_v2_pages(arguments.pages, work_directory)
        benchmark_formats(arguments.formats or FORMATS, work_directory, arguments.release)


if __name__ == "__main__":
    main()
