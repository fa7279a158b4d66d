"""Which column is the metric and which the status, in short logs."""

import pytest
from domains import log_status
from gatedeck.core.loops.models import HIGHER, LOWER

READINGS = {
    "a counter is no metric": (
        "tick zeta status\n0 7.5 keep\n1 6.5 keep\n2 8.5 discard\n3 5.5 keep",
        ("zeta", LOWER, 5.5),
    ),
    "a constant is no metric": (
        "top_score zeta status\n9 1.5 keep\n9 2.5 keep\n9 0.5 discard\n9 3.5 keep",
        ("zeta", HIGHER, 3.5),
    ),
    "the before of a pair is no metric": (
        "prev_loss loss status\n3.5 2.5 keep\n2.5 2.75 discard\n2.5 1.5 keep",
        ("loss", LOWER, 1.5),
    ),
    "the best so far is no metric": (
        "best_loss loss status\n2.5 2.5 keep\n2.5 2.75 discard\n1.5 1.5 keep",
        ("loss", LOWER, 1.5),
    ),
    "a change is no metric": (
        "delta zeta status\n0.5 1.5 keep\n-1 0.5 discard\n1 2.5 keep",
        ("zeta", HIGHER, 2.5),
    ),
    "a rate is a metric": (
        "rows_per_sec hit_ratio status\n41 0.1 keep\n38 0.1 discard\n57 0.4 keep",
        ("rows_per_sec", HIGHER, 57),
    ),
    "a time is a metric if nothing else is": (
        "seconds status\n41 keep\n58 discard\n37 keep",
        ("seconds", LOWER, 37),
    ),
    "discards outweigh a name": (
        "score status\n3.1 keep\n3.6 discard\n3.4 discard\n3.9 discard",
        ("score", LOWER, 3.1),
    ),
    "a column states the direction": (
        "value direction status\n9 max keep\n8 max keep\n7 max keep",
        ("value", HIGHER, 9),
    ),
    "a column names what the values are": (
        "metric_name metric_value status\nval_loss 9 keep",
        ("metric_value", LOWER, 9),
    ),
    "1 and 0 under a telling name": (
        "accuracy accepted\n0.7 1\n0.9 0\n0.75 1",
        ("accuracy", HIGHER, 0.75),
    ),
    "true means not kept": (
        "accuracy reverted\n0.7 false\n0.9 true\n0.75 false",
        ("accuracy", HIGHER, 0.75),
    ),
    "keep and discard beat pass and fail": (
        "accuracy status zeta\n0.7 pass keep\n0.9 pass discard\n0.75 pass keep",
        ("accuracy", HIGHER, 0.75),
    ),
    "a negated word": (
        "accuracy status\n0.7 new_best\n0.9 not_kept\n0.8 no_improvement",
        ("accuracy", HIGHER, 0.7),
    ),
    "without verdicts the best is the best measured": (
        "commit accuracy\naaaaaaa 0.7\nbbbbbbb 0.9\nccccccc 0.6",
        ("accuracy", HIGHER, 0.9),
    ),
    "verdicts in another language": (
        "loss status\n0.5 behalten\n0.1 verworfen\n0.4 behalten",
        ("loss", LOWER, 0.4),
    ),
    "a word that turns another round": (
        "commit accuracy_drop\naaaaaaa 0.5\nbbbbbbb 0.1",
        ("accuracy_drop", LOWER, 0.1),
    ),
    "a remark after a number": (
        "accuracy status\n0.8±0.01 keep\n0.95(best) keep",
        ("accuracy", HIGHER, 0.95),
    ),
    "a header alone": ("timestamp vendor sharpe notes", ("sharpe", HIGHER, None)),
}


@pytest.mark.parametrize(("text", "expected"), READINGS.values(), ids=READINGS)
def test_reading(space, text, expected):
    loop = log_status(space, text)
    assert (loop["metric"], loop["polarity"], loop["best"]) == expected


TWO_THAT_FIT = "precision recall status\n0.7 0.7 keep\n0.6 0.6 keep"


def test_a_close_choice_is_a_guess_and_raises_no_regression(space):
    loop = log_status(space, TWO_THAT_FIT)
    assert loop["guessed"]
    assert [each["column"] for each in loop["candidates"]] == ["precision", "recall"]
    assert space.run("status", "--check").code == 0
    assert "could also be recall" in space.run("status").out


def test_a_settled_choice_raises_the_regression(space):
    log_status(space, TWO_THAT_FIT)
    assert space.run("loop", "metric", "results", "recall", "--higher").code == 0
    loop = log_status(space, TWO_THAT_FIT)
    assert loop["metric"] == "recall"
    assert not loop["guessed"]
    assert space.run("status", "--check").code == 1


def test_the_usual_log_is_no_guess_from_its_first_row(space):
    text = "commit val_bpb memory_gb status description\na1b2c3d 1.5 3.5 keep start"
    assert not log_status(space, text)["guessed"]
    assert "metric val_bpb" in space.run("status").out


def test_an_unknown_word_on_the_best_value_is_a_doubt(space):
    loop = log_status(space, "accuracy status\n0.7 keep\n0.9 behalten\n0.6 discard")
    assert loop["best"] == 0.7
    assert loop["doubts"] == [
        "0.9 has the status 'behalten', which was not taken as kept"
    ]


def test_the_status_column_can_be_set(space):
    space.write("gatedeck.toml", '[loops.results]\nstatus_column = "Guard"')
    text = "accuracy status guard\n0.7 keep pass\n0.9 keep fail"
    assert log_status(space, text)["best"] == 0.7


def test_a_setting_that_names_no_column_lists_those_there_are(space):
    space.write("gatedeck.toml", '[loops.results]\nmetric = "f1"')
    log_status(space, TWO_THAT_FIT)
    (problem,) = space.status().problems
    assert "precision, recall, status" in problem.message
    assert space.run("loop", "metric", "results", "recall").code == 0
    assert space.status().problems == []
