"""Handles for tables of ids."""

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from dayweave.graphs.handles import append_handles, list_columns_with_handles

ACCOUNTS = st.integers(-5, 80).map(str) | st.sampled_from(["ann", "4ever", "did:plc:a", "9" * 30])


@given(
    st.lists(st.tuples(ACCOUNTS, ACCOUNTS), max_size=30),
    st.lists(st.tuples(ACCOUNTS, st.none() | st.text("abc", min_size=1)), max_size=60),
)
def test_append_handles_matches_dictionary(pairs, profiles):
    handles = {"ann": "ann", "4ever": "4ever"} | dict(row for row in profiles if row[1])
    table = pl.DataFrame(pairs, {"source": pl.String, "target": pl.String}, orient="row")
    schema = {"account": pl.String, "handle": pl.String}
    actual = append_handles(table, pl.DataFrame(profiles, schema, orient="row"))
    assert actual.rows() == [(*pair, *map(handles.get, pair)) for pair in pairs]
    assert actual.columns == list_columns_with_handles(table.columns)
    assert actual.columns[2:] == ["source_handle", "target_handle"]
