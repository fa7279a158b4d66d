"""Rows that one run lacks, in predictions that gatedeck did not make."""

from gatedeck.core.evaluation.chance import rank_rungs
from predictions import put, rows_of, table

HOME = ["home"]


def left_out(space):
    assert space.run("eval", "run", "--resamples", 20).code == 0
    return {
        (cell["rung"], cell["fold"], cell["seed"]): (
            cell["n_positive_left_out"],
            cell["n_negative_left_out"],
        )
        for cell in table(space, "metrics/per_cell")
        if cell["n_positive_left_out"] or cell["n_negative_left_out"]
    }


def test_a_rung_that_drops_its_mistakes_is_marked_and_does_not_lead(space):
    def is_right(row):
        return round(row["predicted_proba_class1"]) == row["label"]

    picky = rows_of("picky", 0.5, sources=HOME)
    dropped = [row["label"] for row in picky if not is_right(row)]
    put(space, "a.csv", rows_of("honest", 2, sources=HOME))
    put(space, "b.csv", list(filter(is_right, picky)))
    assert left_out(space) == {("picky", 0, 1): (dropped.count(1), dropped.count(0))}

    ranking = rank_rungs(space.status().evaluation, "home", "auprc")
    assert [each.rung for each in ranking.rungs] == ["honest", "picky"]
    assert ranking.rungs[1].mean == 1
    assert ranking.rungs[1].standing == "incomplete"
    assert "picky left out" in space.run("eval", "compare", "honest", "picky").err


def test_folds_that_test_different_rows_leave_nothing_out(space):
    unnumbered = {"fold": -1, "seed": -1}
    rows = [row | unnumbered for row in rows_of("reference", 1, sources=HOME)]
    # Each seed splits the rows in a way of its own.
    for seed in (1, 2):
        for row in rows_of("trained", 1, seed=seed, sources=HOME):
            rows.append(row | {"fold": row["row_idx_in_source"] // seed % 2})
    put(space, "all.csv", rows)
    assert left_out(space) == {}


def test_one_run_among_folds_with_the_same_test_rows_is_noticed(space):
    rows = rows_of("a", 1, 0, 1, sources=HOME) + rows_of("a", 1, 1, 1, sources=HOME)
    rows += rows_of("a", 1, 0, 2, sources=HOME)
    rows += rows_of("a", 1, 1, 2, sources=HOME)[3:]
    put(space, "all.csv", rows)
    assert left_out(space) == {("a", 1, 2): (1, 2)}
