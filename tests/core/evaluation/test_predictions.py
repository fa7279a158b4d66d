"""Prediction files that are bad, damaged or merely odd."""

import pytest
from predictions import encoded, put, rows_of, table


@pytest.mark.parametrize(
    ("name", "place"), [("bad.csv", 6), ("bad.jsonl", 5), ("bad.parquet", 5)]
)
@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"predicted_proba_class1": 1.5}, "predicted_proba_class1"),
        ({"predicted_proba_class1": float("nan")}, "predicted_proba_class1"),
        ({"label": 2}, "label"),
        ({"label": None}, "label"),
        ({"contamination_state": "clean"}, "contamination_state"),
        ({"row_idx_in_source": 1}, "duplicate key"),
        ({"label": 1}, "but 0 for first"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(space, name, place, change, named):
    put(space, "a.csv", rows_of("first", 1, size=9))
    rows = rows_of("second", 1, size=9)
    rows[4] |= change
    put(space, name, rows)
    before = space.contents()
    result = space.run("eval", "run")
    assert result.code == 2
    assert f"{name}:{place}:" in result.err
    assert named in result.err
    assert space.contents() == before


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("a.csv", lambda text: text.replace("label", "truth"), "no column label"),
        ("a.csv", lambda text: text[:-30], "cells"),
        ("a.csv", lambda text: text[:-20], "9 cells for 10 columns; complete it"),
        ("a.csv", lambda text: text.replace('"', ""), "columns; quote a text"),
        ("a.csv", lambda text: text.partition("\n")[0], "no rows"),
        ("a.jsonl", lambda text: text[:-9], "not valid JSON"),
        ("a.parquet", lambda data: data[:-9], "not readable Parquet"),
    ],
)
def test_a_damaged_file_is_never_read_in_part(space, name, spoil, cause):
    content = encoded(name, rows_of("r", 1, size=9))
    space.write(f"evals/predictions/{name}", spoil(content))
    result = space.run("eval", "run")
    assert result.code == 2
    assert name in result.err
    assert cause in result.err


def test_older_files_epochs_lookalike_names_and_unshared_rows_are_noted(space):
    old_rows = rows_of("a-b", 1)
    for row in old_rows:
        del row["epoch"]
        del row["contamination_state"]
    put(space, "named_otherwise.csv", old_rows[10:])
    last_epoch = [row | {"epoch": 2} for row in rows_of("a_b", skill=6)]
    first_epoch = [row | {"epoch": 1} for row in rows_of("a_b", skill=0)]
    put(space, "e.jsonl", last_epoch + first_epoch)
    put(space, "v.csv", rows_of("a_b", 6), "predictions_val")

    result = space.run("eval", "run", "--resamples", 50, "--json").json
    notes = "\n".join(result["notes"])
    assert "epoch is missing" in notes
    assert "contamination_state is missing" in notes
    assert "a-b and a_b" in notes
    assert "last epoch" in notes
    assert "both validation" in notes
    skipped = [item["what"] for item in result["skipped"]]
    assert any(what.startswith("10 rows of a-b against a_b") for what in skipped)

    cells = table(space, "bootstrap/paired_cells")
    on_iid = next(cell for cell in cells if cell["slice_name"] == "iid")
    assert on_iid["n_rows"] == 350
    assert on_iid["point_estimate_b"] > 0.99
