"""The records cannot be flattered by how the predictions were made."""

from predictions import put, rows_of, table


def test_thresholds_come_from_validation_and_useless_ones_are_marked(space):
    put(space, "t.csv", rows_of("r", 1))
    validation = rows_of("r", 1, start=500)
    all_alike = [row | {"predicted_proba_class1": 0.7} for row in validation]
    put(space, "v.csv", all_alike, "predictions_val")
    space.run("eval", "run", "--resamples", 20)

    detection, verification = table(space, "operating_points/dual_policy")
    assert detection["threshold"] is None
    assert detection["target_reachable"] is False
    assert detection["achieved_test_recall"] == 0
    assert verification["threshold"] == 0.7
    assert verification["degenerate"] is True
    assert verification["target_met_on_test"] is False


def test_a_run_that_skips_hard_rows_or_validates_another_epoch_gains_nothing(space):
    def is_easy(row):
        return abs(row["predicted_proba_class1"] - row["label"]) < 0.6

    rows = [row | {"epoch": 3} for row in rows_of("a", 1)]
    same = [row | {"rung": "b"} for row in rows]
    only_easy = [row | {"rung": "b", "seed": 2} for row in rows if is_easy(row)]
    put(space, "all.csv", rows + same + only_easy)
    validation = [row | {"epoch": 1} for row in rows_of("a", 1, start=500)]
    put(space, "v.csv", validation, "predictions_val")

    skipped = str(space.run("eval", "run", "--resamples", 50, "--json").json["skipped"])
    cells = table(space, "bootstrap/paired_cells")
    assert {cell["point_estimate_diff"] for cell in cells} == {0}
    assert "some runs did not score them" in skipped
    assert "last validation epoch is 1" in skipped


def test_the_write_up_names_thresholds_that_no_test_row_could_check(space):
    put(space, "t.csv", [row for row in rows_of("r", 1) if row["label"]])
    put(space, "v.csv", rows_of("r", 1, start=500), "predictions_val")
    space.run("eval", "run", "--resamples", 20)
    assert "1 threshold could not be checked" in space.read("evals/WRITEUP.md")
