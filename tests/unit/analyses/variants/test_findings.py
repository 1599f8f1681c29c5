import polars as pl
import pytest

from dayweave.analyses.variants.findings import EventTables, Findings, check_findings

DAYS = [f"2020-03-{day:02}" for day in range(1, 31)]


def build_findings(events=(), tested_days=DAYS, ranked_days=DAYS, has_camps=True):
    columns = dict.fromkeys(("day", "kind", "metric", "value", "expected"), pl.String)
    tables = EventTables(
        events=pl.DataFrame(list(events), columns, orient="row"),
        expected=pl.DataFrame({"day": tested_days, "metric": "mean_path", "expected": "5"}),
        timeline=pl.DataFrame({"day": ranked_days}).with_row_index("rank", 1),
    )
    return Findings(DAYS, tables, has_camps)


@pytest.mark.parametrize(
    ("kind", "variant_event", "tested_days", "expected"),
    [
        ("event", (DAYS[9], "event", "mean_path", "9", "4"), DAYS, True),
        ("event", (DAYS[9], "event", "mean_path", "2", "4"), DAYS, False),
        ("event", (DAYS[9], "event", "reciprocity", "9", "4"), DAYS, False),
        ("event", (DAYS[10], "event", "mean_path", "9", "4"), DAYS, False),
        ("event", (DAYS[10], "event", "mean_path", "9", "4"), DAYS[10:], None),
        ("shift", (DAYS[12], "shift", "mean_path", "9", "4"), DAYS, True),
        ("shift", (DAYS[13], "shift", "mean_path", "9", "4"), DAYS, False),
    ],
)
def test_event_holds_with_equal_day_metric_and_direction(
    kind, variant_event, tested_days, expected
):
    main = build_findings([(DAYS[9], kind, "mean_path", "7", "5")])
    table = check_findings("a", build_findings([variant_event], tested_days), main)
    assert table.filter(finding=kind)["holds"].item() is expected


def test_top_day_holds_within_twice_the_number_of_top_days():
    ranked_days = [*DAYS[5:13], DAYS[0], DAYS[1], DAYS[2], *DAYS[13:], DAYS[3]]
    table = check_findings("a", build_findings(ranked_days=ranked_days), build_findings())
    expected = list(zip(DAYS, [True, True, False, False, None], strict=False))
    assert table.filter(finding="top_day").select("day", "holds").rows() == expected


def test_variant_without_daily_windows_tests_only_the_camps():
    main = build_findings([(DAYS[9], "event", "mean_path", "7", "5")], has_camps=False)
    table = check_findings("a", Findings(DAYS, None, has_camps=True), main)
    assert table.drop_nulls("holds").select("finding", "holds").rows() == [("no_camps", False)]


@pytest.mark.parametrize(("ranked_days", "expected"), [(DAYS, False), (DAYS[10:], None)])
def test_surge_is_tested_only_on_ranked_days(ranked_days, expected):
    main = build_findings([(DAYS[9], "surge", "posts", "70", "5")])
    table = check_findings("a", build_findings(ranked_days=ranked_days), main)
    assert table.filter(finding="surge")["holds"].item() is expected
