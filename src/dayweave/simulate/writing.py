"""Write a simulated study: one dump per day, the accounts' communities and the ground truth."""

import filecmp
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

import msgspec
import polars as pl
from xopen import xopen

from dayweave.core.errors import UserError
from dayweave.core.io import encode_json, read_json
from dayweave.simulate.campaigns import Campaign, add_campaign_posts, generate_campaigns
from dayweave.simulate.pages import FIRST_ACCOUNT_ID, JsonObject, PageBuilder, format_account_id
from dayweave.simulate.population import (
    SPLIT_COMMUNITY,
    Population,
    apply_split,
    generate_population,
)
from dayweave.simulate.posts import generate_originals, simulate_day
from dayweave.simulate.scenario import DayParameters, Scenario
from dayweave.simulate.text import EVENT_HASHTAG

TRUTH_FILE_NAME = "truth.json"
ACCOUNTS_FILE_NAME = "accounts.csv"
OPTIONAL_FIELDS = (
    "split_day",
    "campaigns",
)  # of Scenario; truth.json has them only if they are set


def write_study(
    output_directory: Path,
    scenario: Scenario,
    compress: bool = False,
    progress: Callable[[Sequence[int]], Iterable[int]] = iter,
) -> None:
    """Simulate `scenario` into `output_directory`, replacing any earlier simulation there.

    Unchanged files keep their mtime. `compress` selects gzip, and `progress` wraps the iteration
    over the day indices. Raise UserError if the directory contains any other file.
    """
    suffix = ".jsonl.gz" if compress else ".jsonl"
    dump_names = [f"{scenario.get_date(day_index)}{suffix}" for day_index in range(scenario.days)]
    previous_dump_names = _list_previous_dumps(output_directory)
    output_directory.mkdir(parents=True, exist_ok=True)
    population = generate_population(scenario)
    day_parameters = scenario.sample_day_parameters()
    campaigns = generate_campaigns(scenario, population)

    truth_path = output_directory / TRUTH_FILE_NAME
    fields = {
        name: value
        for name, value in asdict(scenario).items()
        if value or name not in OPTIONAL_FIELDS
    }
    truth: JsonObject = {"simulated": True, "files": dump_names, "scenario": fields}
    if set(dump_names) != previous_dump_names:
        for name in previous_dump_names - set(dump_names):
            (output_directory / name).unlink(missing_ok=True)
        # List the dumps before writing them, so that a rerun after an interruption accepts them.
        _write_if_changed(truth_path, [encode_json(truth)])

    page_builder = PageBuilder(scenario, population)
    day_summaries = []
    for day_index in progress(range(scenario.days)):
        posts = simulate_day(scenario, population, day_parameters, day_index)
        posts = add_campaign_posts(scenario, campaigns, posts, day_index)
        lines = map(_encode_page, page_builder.iterate_pages(posts))
        _write_if_changed(output_directory / dump_names[day_index], lines)
        kind_counts = dict(posts["kind"].drop_nulls().value_counts().sort("kind").iter_rows())
        day_summaries.append(
            {"day": scenario.get_date(day_index), "posts": len(posts), "interactions": kind_counts}
        )

    labels = pl.DataFrame({"label": population.community})
    if scenario.split_day is not None:
        split_population = apply_split(scenario, population, scenario.split_day)
        labels = labels.with_columns(label_after_split=split_population.community)
    labels = labels.with_row_index("account", FIRST_ACCOUNT_ID)
    _write_if_changed(output_directory / ACCOUNTS_FILE_NAME, [labels.write_csv().encode()])
    truth |= _describe_anomalies(scenario, population, day_parameters)
    if campaigns:
        truth["campaigns"] = [_describe_campaign(scenario, campaign) for campaign in campaigns]
    truth["days"] = day_summaries
    _write_if_changed(truth_path, [encode_json(truth)])


def _encode_page(page: JsonObject) -> bytes:
    """Return `page` as one line of ASCII JSON, as twarc2 writes it.

    The only non-ASCII character is the ellipsis of a truncated retweet.
    """
    return msgspec.json.encode(page).replace("…".encode(), rb"\u2026") + b"\n"


def _describe_anomalies(
    scenario: Scenario, population: Population, day_parameters: list[DayParameters]
) -> JsonObject:
    """Return the `event`, `outage` and `shift` entries of truth.json, and any `split`."""
    anomalies: JsonObject = {"event": None, "outage": None, "shift": None}
    if scenario.event_day is not None:
        parameters = day_parameters[scenario.event_day]
        originals = generate_originals(scenario, population, parameters, scenario.event_day)
        anomalies["event"] = {
            "day": scenario.get_date(scenario.event_day),
            "account": format_account_id(originals["author"][0]),
            "hashtag": EVENT_HASHTAG,
        }
    if scenario.outage_day is not None:
        anomalies["outage"] = {
            "day": scenario.get_date(scenario.outage_day),
            "hours": day_parameters[scenario.outage_day].outage_hours,
        }
    if scenario.shift_day is not None:
        anomalies["shift"] = {
            "day": scenario.get_date(scenario.shift_day),
            "metric": "gamma_out",
            "direction": "down",
        }
    if scenario.split_day is not None:
        anomalies["split"] = {
            "day": scenario.get_date(scenario.split_day),
            "community": SPLIT_COMMUNITY,
            "new_community": scenario.communities,
        }
    return anomalies


def _describe_campaign(scenario: Scenario, campaign: Campaign) -> JsonObject:
    """Return the entry of truth.json for `campaign`."""
    return {
        "trace": campaign.trace,
        "accounts": [format_account_id(account) for account in campaign.accounts],
        "days": [scenario.get_date(index) for index in sorted(set(campaign.round_days.tolist()))],
    }


def _list_previous_dumps(directory: Path) -> set[str]:
    """Return the names of the dumps that an earlier simulation wrote to `directory`.

    Raise UserError for any other visible file: simulated posts must not replace or join real ones.
    """
    existing_names = {path.name for path in directory.glob("[!.]*")}
    try:
        truth = read_json(directory / TRUTH_FILE_NAME)
        dump_names = {name for name in truth["files"] if name in existing_names}
        unknown_names = existing_names - dump_names - {TRUTH_FILE_NAME, ACCOUNTS_FILE_NAME}
    except OSError, msgspec.DecodeError, KeyError, TypeError:
        dump_names = set()
        unknown_names = existing_names
    if unknown_names:
        raise UserError(
            f"{directory} contains {min(unknown_names)}, which is not simulated: "
            "choose an empty directory"
        )
    return dump_names


def _write_if_changed(path: Path, chunks: Iterable[bytes]) -> None:
    """Atomically write `chunks` to `path`, compressed according to its suffix, if they differ."""
    temporary_path = path.with_name(f".draft.{path.name}")
    with xopen(temporary_path, "wb", compresslevel=1, threads=0) as file:
        file.writelines(chunks)
    if path.exists() and filecmp.cmp(temporary_path, path, shallow=False):
        temporary_path.unlink()
    else:
        temporary_path.replace(path)
