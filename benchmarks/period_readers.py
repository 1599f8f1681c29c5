"""Time a study's readers against reading the days' files with pandas.

    python -m benchmarks.period_readers RESULTS ...

pandas reads and concatenates the files, and adds no handles.
"""

import argparse
from functools import partial
from pathlib import Path

import pandas as pd

import dayweave
from benchmarks.common import measure_cpu_time

REPEATS = 5


def read_with_pandas(directory, name):
    paths = sorted(directory.glob(f"days/*/{name}.parquet"))
    return pd.concat(map(pd.read_parquet, paths), ignore_index=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("results", nargs="+", type=Path, help="output directories of dayweave run")
    for directory in parser.parse_args().results:
        study = dayweave.open(directory)
        for name in ("interactions", "posts"):
            seconds, table = measure_cpu_time(getattr(study, f"read_{name}"), REPEATS)
            baseline, _ = measure_cpu_time(partial(read_with_pandas, directory, name), REPEATS)
            print(
                f"{directory.name}: read_{name}, {len(table):,} rows on {len(study.days)} days: "
                f"{seconds:.3f} s; pandas {baseline:.3f} s; ratio {baseline / seconds:.1f}"
            )


if __name__ == "__main__":
    main()
