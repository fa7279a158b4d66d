"""Calls that fail, and answers that cannot be used."""

import pytest
from judging import SCORE, ask_and_approve, scored_rows, set_up_judge, total_spent


def test_faults_are_retried_and_a_row_that_fails_stays_unscored(space, vendor):
    set_up_judge(space, vendor, rows=4, more="concurrency = 1")
    ask_and_approve(space, cap=1)
    vendor.faults = [429, "broken", 500, None, "refusal"]
    result = space.run(*SCORE, "--json")
    assert result.code == 1
    assert result.json["scorers"][0]["unscored"] == 1
    assert "refused" in result.err
    assert [row["row_idx_in_source"] for row in scored_rows(space)] == [0, 2, 3]
    assert total_spent(space) == pytest.approx(0.06)


@pytest.mark.parametrize(
    "reply",
    [
        {"probability": 80},
        {"probability": True},
        {"label": "benign", "confidence": 0.99},
    ],
)
def test_an_answer_that_is_no_probability_is_not_guessed_at(space, vendor, reply):
    set_up_judge(space, vendor, rows=1)
    vendor.answer = lambda *_: reply
    ask_and_approve(space, cap=1)
    assert space.run(*SCORE).code == 1
    assert not scored_rows(space)


def test_a_wrong_key_stops_the_run_at_once(space, vendor):
    set_up_judge(space, vendor, more="concurrency = 1")
    ask_and_approve(space)
    vendor.faults = [401]
    assert space.run(*SCORE).code == 2
    assert len(vendor.requests) == 1
    assert total_spent(space) == 0
