import pytest
from gatedeck.core.base.errors import BadInput
from gatedeck.store.database import LIST_TABLES, Database, preview_query


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM claims",
        "SELECT 1; SELECT 2",
        "COPY claims TO 'out.csv'",
        "SELECT * FROM read_text('own.txt')",
        "SET enable_external_access = true",
        "EXPLAIN ANALYZE DELETE FROM claims",
        "",
    ],
)
def test_sql_is_one_select_over_the_index(space, query):
    space.write("own.txt", "x")
    assert space.run("sql", query).code == 2
    assert not space.exists("out.csv")


def test_a_result_past_the_limit_is_cut():
    assert Database().select("SELECT * FROM range(10)", 3).cut


def test_a_query_that_fails_is_bad_input():
    with pytest.raises(BadInput, match="nowhere"):
        Database().select("SELECT * FROM nowhere")


def test_every_listed_table_can_be_previewed():
    database = Database()
    listing = database.select(LIST_TABLES)
    assert listing.columns == ["name", "columns"]
    assert ("problems", "path, line, message") in listing.rows
    for table, columns in listing.rows:
        preview = database.select(preview_query(table))
        assert ", ".join(preview.columns) == columns
