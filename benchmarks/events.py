"""Measure the detection rates and false positive rates of `events` on simulated studies.

python -m benchmarks.events
"""

import argparse
import datetime
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.stats import ttest_ind

from dayweave.analyses.events.activity import measure_all_components
from dayweave.analyses.events.comparison import compare_periods
from dayweave.analyses.events.detection import EventDetector
from dayweave.analyses.events.gaps import HOUR_COLUMNS
from dayweave.analyses.events.settings import EventSettings
from dayweave.core.kinds import KIND_COLUMNS
from dayweave.graphs.directed import extract_giant_component
from dayweave.metrics.structure import measure_half_sample, measure_structure
from dayweave.simulate.population import generate_population
from dayweave.simulate.posts import SECONDS_PER_DAY, simulate_day
from dayweave.simulate.scenario import Scenario

NOISE_SERIES_LEVELS = {
    "gamma_in": 1.8,
    "gamma_out": 2.7,
    "mean_path": 5,
    "diameter_top10": 15,
    "reciprocity": 0.3,
    "giant_share": 0.5,
    "hub_share": 0.1,
    "interactions": 20_000,
}


def simulate_metrics_row(scenario, population, parameters, day, sampling_rate=1.0):
    """Return the metrics.csv row of `day`, from a fraction `sampling_rate` of its posts.

    `scenario`, `population` and `parameters` go to `simulate_day`. Skipping the round trip through
    JSON dumps does not change the metrics.
    """
    posts = simulate_day(scenario, population, parameters, day)
    posts = posts.filter(scenario.create_rng(9, day).random(len(posts)) < sampling_rate)
    pairs = posts.select("author", "target").drop_nulls().to_numpy()
    accounts = pl.Series(np.arange(len(population.popularity)))
    structure = measure_structure(extract_giant_component(accounts, pairs), len(np.unique(pairs)))
    hourly_counts = np.bincount(posts["second"] % SECONDS_PER_DAY // 3600, minlength=24).tolist()
    return (
        {"day": str(scenario.get_date(day)), "posts": len(posts), "interactions": len(pairs)}
        | {column: (posts["kind"] == kind).sum() for kind, column in KIND_COLUMNS.items()}
        | dict(zip(HOUR_COLUMNS, hourly_counts, strict=True))
        | structure.columns
        | measure_all_components(np.unique(pairs, axis=0))
        | {
            f"{name}_halved": value
            for name, value in measure_half_sample(accounts, pairs, "largest", 0).items()
        }
    )


def generate_variants(seed, day_count, account_count):
    """Yield (name, scenario, rows) for a control study, and for its variants.

    The study has `day_count` days of `account_count` accounts, simulated from `seed`. A variant has
    planted changes or twice the volume.
    """
    control = Scenario(day_count, account_count, seed)
    population = generate_population(control)
    parameters = control.sample_day_parameters()
    days = range(day_count)
    control_rows = [simulate_metrics_row(control, population, parameters, day) for day in days]
    yield "unchanged", control, control_rows

    rng = np.random.default_rng(seed)
    event_day, outage_day = rng.choice(day_count, 2, replace=False).tolist()
    shift_day = int(rng.integers(day_count // 5, day_count - day_count // 5))
    planted = replace(control, event_day=event_day, outage_day=outage_day, shift_day=shift_day)
    planted_parameters = planted.sample_day_parameters()
    planted_rows = list(control_rows)
    for day in days:
        if planted_parameters[day] != parameters[day]:
            planted_rows[day] = simulate_metrics_row(planted, population, planted_parameters, day)
    yield "planted", planted, planted_rows

    doubled_parameters = [replace(entry, accounts=2 * entry.accounts) for entry in parameters]
    doubled_rows = [
        simulate_metrics_row(control, population, doubled_parameters, day)
        for day in days[shift_day:]
    ]
    yield "twice the accounts", control, control_rows[:shift_day] + doubled_rows

    half_sample_rows = [
        simulate_metrics_row(control, population, parameters, day, sampling_rate=0.5)
        for day in days[:shift_day]
    ]
    yield "twice the sample", control, half_sample_rows + control_rows[shift_day:]

    spike_rows = list(control_rows)
    spike_rows[shift_day] = doubled_rows[0]
    yield "one day doubled", control, spike_rows


def is_t_test_significant(table):
    """Return whether a t-test at the 5% level separates the two halves of gamma_out in `table`."""
    return ttest_ind(*np.array_split(table["gamma_out"].to_numpy(), 2)).pvalue < 0.05


def evaluate_variant(name, scenario, rows):
    """Yield (measure, positive count, case count) for `rows`, the variant `name` of `scenario`."""
    table = pl.DataFrame(rows, infer_schema_length=None)
    detector = EventDetector(table, EventSettings())
    findings = detector.build_findings_table()
    event_dates = set(findings.filter(kind="event")["day"])
    shift_dates = set(findings.filter(kind="shift")["day"])
    gap_dates = set(findings.filter(kind="gap")["day"])

    if name == "planted":
        event_date = str(scenario.get_date(scenario.event_day))
        outage_date = str(scenario.get_date(scenario.outage_day))
        shift_window = {
            str(scenario.get_date(scenario.shift_day + offset)) for offset in range(-3, 4)
        }
        yield "event found", event_date in event_dates, 1
        yield "shift found within 3 days", bool(shift_dates & shift_window), 1
        yield "outage called a gap", outage_date in gap_dates, 1
        yield "outage called an event", outage_date in event_dates, 1
        yield "false event days", len(event_dates - {event_date}), len(rows)
        return
    yield "false event days", len(event_dates), len(rows)
    yield "false gap days", len(gap_dates), len(rows)
    yield "series with a false shift", bool(shift_dates), 1
    if name == "one day doubled":
        yield "that day called an event", table.sort("posts")["day"][-1] in event_dates, 1
    if name == "unchanged":
        yield "t-test at the middle fires on gamma_out", is_t_test_significant(table), 1
        comparisons = compare_periods(detector, [scenario.get_date(scenario.days // 2)])
        covers_zero = (comparisons["low"] <= 0) & (comparisons["high"] >= 0)
        yield "95% intervals that cover 0", covers_zero.sum(), len(comparisons)


def generate_noise_table(rng, day_count, correlation):
    """Return `day_count` days of pure AR(1) noise with lag-1 `correlation`, drawn with `rng`.

    The simulator is not used, because its sampling noise would reduce the correlation.
    """
    noise = rng.normal(size=(day_count, len(NOISE_SERIES_LEVELS)))
    for day in range(1, day_count):
        noise[day] = correlation * noise[day - 1] + (1 - correlation**2) ** 0.5 * noise[day]
    columns = {
        name: level * np.exp(0.07 * noise[:, index])
        for index, (name, level) in enumerate(NOISE_SERIES_LEVELS.items())
    }
    dates = [str(datetime.date(2020, 1, 1) + datetime.timedelta(day)) for day in range(day_count)]
    table = pl.DataFrame({"day": dates, **columns})
    return table.with_columns(nodes=10_000, diameter="diameter_top10")


def evaluate_noise_table(table):
    """Yield (measure, positive count, case count) for `table`, which contains no real change."""
    findings = EventDetector(table, EventSettings()).build_findings_table()
    yield "series with a false shift", (findings["kind"] == "shift").any(), 1
    yield "false event days", findings.filter(kind="event")["day"].n_unique(), len(table)
    yield "t-test at the middle fires", is_t_test_significant(table), 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=100)
    parser.add_argument("--days", type=int, default=90)
    parser.add_argument("--accounts", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=1000)
    arguments = parser.parse_args()
    positive_counts = Counter()
    case_counts = Counter()

    def record_outcomes(name, outcomes):
        for measure, positive_count, case_count in outcomes:
            positive_counts[f"{name}: {measure}"] += int(positive_count)
            case_counts[f"{name}: {measure}"] += case_count

    for seed in range(arguments.first_seed, arguments.first_seed + arguments.series):
        for name, scenario, rows in generate_variants(seed, arguments.days, arguments.accounts):
            record_outcomes(name, evaluate_variant(name, scenario, rows))
        for day_count in (30, 90, 656):
            table = generate_noise_table(np.random.default_rng([seed, day_count]), day_count, 0.5)
            record_outcomes(f"{day_count} days of AR(1) 0.5", evaluate_noise_table(table))
    for label, case_count in case_counts.items():
        positive_count = positive_counts[label]
        print(f"{label:62}{positive_count:6} of {case_count:<6}{positive_count / case_count:7.1%}")


if __name__ == "__main__":
    main()
