"""The report's files, without a browser."""

import json
import re

import polars as pl

from tests.support.files import read_visible_files
from tests.support.whole_study import LAST_DAY


def test_report_names_only_large_accounts_and_contains_no_post_text_or_path(study):
    files = read_visible_files(study.root / "report")
    del files["vega.js"]
    report = b"".join(files.values()).decode("latin-1")
    profiles = pl.read_parquet(study.root / "days/*/profiles.parquet").drop_nulls("followers")
    large_accounts = set(profiles.filter(pl.col("followers") >= 5000)["handle"])
    assert set() < set(re.findall(r"sim_\d+", report)) <= large_accounts
    assert set(re.findall(r"\b10000\d{5}\b", report)).isdisjoint(profiles["account"])
    texts = pl.read_parquet(study.root / "days" / LAST_DAY / "posts.parquet")["text"][:50]
    assert [text for text in texts if text[:30] in report] == []
    assert str(study.root.parent) not in report


def read_script(study, name):
    script = (study.root / "report" / f"{name}.js").read_text()
    return json.loads(script[script.index(",") + 1 : script.rindex(")")])


def test_day_graph_resolves_through_pseudonyms(study):
    graph = read_script(study, f"days/{LAST_DAY}")["graph"]
    numbers = read_script(study, f"data/{LAST_DAY}")["numbers"]
    pseudonyms = pl.read_csv(study.root / "pseudonyms.csv", schema_overrides={"account": pl.String})
    nodes = pl.read_parquet(study.root / "days" / LAST_DAY / "nodes.parquet").drop("number")
    nodes = nodes.join(pseudonyms, on="account")
    in_degrees = dict(nodes.select("number", "in_degree").rows())
    assert [in_degrees[numbers[index - 1]] for index in graph["dayNumbers"]] == graph["inDegrees"]


def test_new_day_changes_no_pseudonym(study):
    earlier, later = (
        pl.read_csv(content, infer_schema=False).select("number", "account")
        for content in (study.first_run_files["pseudonyms.csv"], study.root / "pseudonyms.csv")
    )
    accounts = pl.read_parquet(study.root / "accounts.parquet")
    earlier_count = len(accounts.filter(pl.col("first_day") < LAST_DAY))
    assert earlier.head(earlier_count).equals(later.head(earlier_count))


def test_methods_state_settings_polarisation_and_each_reference_once(study):
    methods, references = (study.root / "report/methods.txt").read_text().split("\n\nReferences")
    assert "60 steps of ForceAtlas2" in methods
    assert "polarisation" in methods
    works = re.findall(r"(?m)^([^,\n]+),.*? \((\d{4})\)\. ", references)
    assert (
        len(works)
        == len(set(works))
        == (study.root / "report/references.bib").read_text().count("@")
    )
    assert "Entropy 25(3), 507." in references
    for surname, year in re.findall(
        r"([A-Z][\w-]+)(?: et al\.| and [A-Z]\w+)? \(?(\d{4})[);]", methods
    ):
        assert (surname, year) in works


def test_every_link_leads_to_a_file_or_a_view(study):
    directory = study.root / "report"
    pages = "".join(path.read_text() for path in directory.glob("*.html"))
    links = set(re.findall(r'(?:href|src)="([^"#:]+)["#]', pages))
    assert len(links) > 100
    assert [link for link in links if not (directory / link).stat().st_size] == []
    names = read_script(study, "data/search")["accounts"]["labels"]
    tables = "".join(re.findall(r"<td.*", pages))
    linked_names = re.findall(r'#account=(sim_\d+)"><bdi>@\1<', tables)
    assert 0 < len(linked_names) == tables.count("@sim_")
    assert {f"@{name}" for name in linked_names} <= set(names)
