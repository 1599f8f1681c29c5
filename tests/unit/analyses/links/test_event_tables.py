from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import dayweave
from dayweave.analyses.links.event_tables import convert_event_tables, convert_time

LARGE_ID = 1234567890123456789  # a float cannot hold it
SECONDS = [1_600_000_000.25, 1_600_000_000.0, 1_700_000_000.125]
TABLE = pd.DataFrame({"source": [10, 9, 10], "target": [LARGE_ID, 10, 9], "time": SECONDS})
UTC_TIMES = pd.to_datetime((TABLE.time * 1000).astype(int), unit="ms", utc=True)
ZONES = ["Asia/Tokyo", "UTC", "America/Lima"]
EQUIVALENT_TABLES = {
    "text": TABLE.astype(str),
    "categories": TABLE.astype("category"),
    "float ids": TABLE.astype({"source": float}),
    "nullable types": TABLE.convert_dtypes(),
    "arrow types": TABLE.assign(time=UTC_TIMES).convert_dtypes(dtype_backend="pyarrow"),
    "mixed ids": TABLE.assign(source=[10, 9.0, "10"]),
    "duplicate index": TABLE.set_axis(["b", "a", "b"]),
    "polars": pl.from_pandas(TABLE.assign(time=UTC_TIMES)),
    "naive nanoseconds": TABLE.assign(time=UTC_TIMES.dt.tz_localize(None).dt.as_unit("ns")),
    "one zone": TABLE.assign(time=UTC_TIMES.dt.tz_convert("Europe/Madrid")),
    "several zones": TABLE.assign(
        time=list(map(pd.Timestamp.tz_convert, UTC_TIMES, ZONES, strict=True))
    ),
    "ISO 8601": TABLE.assign(time=UTC_TIMES.dt.tz_convert("Asia/Tokyo").map(str)),
}


@pytest.mark.parametrize("name", EQUIVALENT_TABLES)
def test_equivalent_tables_give_the_same_nodes_and_times(name):
    for tables in ((TABLE, EQUIVALENT_TABLES[name]), (EQUIVALENT_TABLES[name], TABLE)):
        node_count, events, queries = convert_event_tables(*tables)
        assert node_count == 3
        np.testing.assert_array_equal(queries, [[0, 2, 0], [1, 0, 2], SECONDS])
        np.testing.assert_array_equal(events, [[2, 0, 0], [0, 1, 2], sorted(SECONDS)])


@pytest.mark.parametrize(
    "value",
    [
        86_400,
        np.int32(86_400),
        np.float64(86_400),
        "1970-01-02",
        "1970-01-02T02:00+02:00",
        date(1970, 1, 2),
        datetime(1970, 1, 2, tzinfo=UTC),
        np.datetime64("1970-01-02"),
        pd.Timestamp("1970-01-02 09:00", tz="Asia/Tokyo"),
    ],
)
def test_convert_time_returns_seconds(value):
    assert convert_time("train_until", value) == 86_400


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"events": "events.csv"}, "events must be a pandas or polars DataFrame, not str"),
        ({"queries": TABLE.drop(columns="time")}, "queries has no column time"),
        ({"events": TABLE[["source", *TABLE]]}, "events has more than one column source"),
        ({"events": TABLE.assign(target=[1, None, 2])}, "null values in the column target"),
        ({"events": TABLE.assign(target=[[1], [2], [3]])}, "events.target must have one number"),
        ({"queries": TABLE.astype(float)}, "queries.target has the floating-point id"),
        ({"events": TABLE.assign(time="03/04/2020")}, "events.time must be .* not '03/04/2020'"),
        ({"events": TABLE.assign(time=[1, "noon", 2])}, "events.time must be"),
        ({"events": TABLE.assign(time=np.inf)}, "events.time must be .* not inf"),
        ({"queries": TABLE.assign(time=pd.Timedelta(1))}, "queries.time must be"),
        ({"train_until": None}, "train_until must be .* not NoneType"),
        ({"train_until": pd.NaT}, "train_until must be"),
        ({"train_until": True}, "train_until must be"),
        ({"train_until": "soon"}, "train_until must be .* not 'soon'"),
        ({"seed": -1}, "seed must be"),
        ({}, "training needs 30 events .* has 2"),
        ({"train_until": 0}, "training needs 30 events .* has 0"),
        ({"events": pd.DataFrame(columns=TABLE.columns)}, "training needs 30 events .* has 0"),
        ({"events": pd.concat([TABLE] * 20).assign(time=5)}, "later than the first"),
    ],
)
def test_invalid_argument_raises_one_line_with_the_cause(arguments, message):
    defaults = {"events": TABLE, "queries": TABLE, "train_until": 2e9}
    with pytest.raises(dayweave.UserError, match=message) as error:
        dayweave.score_future_links(**defaults | arguments)
    assert "\n" not in str(error.value)
