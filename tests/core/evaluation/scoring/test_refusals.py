"""A refusal is an outcome of its row, and an outage is not."""

import pytest
from judging import (
    SCORE,
    dry_run,
    score_approved,
    scored_rows,
    set_up_judge,
    total_spent,
)
from predictions import encoded, table
from terminal import console

ONE_AT_A_TIME = "concurrency = 1\nattempts = 1"


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
@pytest.mark.parametrize("fault", ["refusal", "apology", "filtered"])
def test_refusals_in_a_row_are_no_outage_and_are_sent_once(space, vendor, kind, fault):
    set_up_judge(space, vendor, kind, rows=26, more="concurrency = 1")
    vendor.faults = [fault] * 23
    first = score_approved(space, "--json")
    assert first.code == 1
    (outcome,) = first.json["scorers"]
    assert outcome["refused"] == 23
    assert (outcome["unscored_positives"], outcome["positives"]) == (11, 13)
    assert "11 of 13 positives and 12 of 13 negatives" in first.err
    assert len(scored_rows(space)) == 3

    spent = total_spent(space)
    assert dry_run(space)["scorers"][0]["calls"] == 0
    assert space.run(*SCORE, "--json").json == first.json
    assert len(vendor.requests) == 26
    assert total_spent(space) == spent


def test_an_outage_stops_the_run_and_its_rows_are_tried_again(space, vendor):
    set_up_judge(space, vendor, rows=30, more=ONE_AT_A_TIME)
    vendor.faults = ["refusal"] * 3 + [503] * 20
    result = score_approved(space)
    assert result.code == 2
    assert "given up: HTTP 503: fault 503" in result.err
    assert len(vendor.requests) == 23

    space.run(*SCORE)
    assert len(scored_rows(space)) == 27


def test_texts_that_are_too_long_are_no_outage(space, vendor):
    set_up_judge(space, vendor, rows=24, more=ONE_AT_A_TIME)
    vendor.faults = [(400, {"error": {"code": "context_length_exceeded"}})] * 22
    assert "retry the 22 rows that failed" in score_approved(space).err
    assert len(scored_rows(space)) == 2


def test_a_new_prompt_asks_about_a_refused_row_again(space, vendor):
    set_up_judge(space, vendor, rows=1)
    vendor.faults = ["refusal"]
    score_approved(space)
    set_up_judge(space, vendor, rows=1, more='positive = "rude"')
    assert score_approved(space).code == 0


@pytest.fixture
def half_refused(space, vendor):
    """A judge that is right about every row, but refuses 5 of the 10 attacks."""
    set_up_judge(space, vendor, more=ONE_AT_A_TIME)
    vendor.faults = [None, "refusal"] * 5
    score_approved(space)
    return space


def test_the_records_count_what_was_left_out_of_each_class(half_refused):
    half_refused.run("eval", "run", "--resamples", 20)
    for name in ("metrics/per_cell", "metrics/per_slice"):
        record = table(half_refused, name)[0]
        assert record["n_positive_left_out"] == 5
        assert record["n_negative_left_out"] == 0
        assert record["auprc_chance"] == pytest.approx(5 / 15)
        # The five that are missing come last, as the 16th to the 20th row.
        precisions = [1] * 5 + [found / (found + 10) for found in range(6, 11)]
        assert record["auprc_floor"] == pytest.approx(sum(precisions) / 10)


async def test_every_view_says_what_a_perfect_auprc_left_out(half_refused):
    sentence = "judge left out 5 of 10 positives and 0 of 10 negatives"
    result = half_refused.run("eval", "run", "--resamples", 20)
    assert "1.0000 †" in result.out
    assert sentence in result.err
    assert sentence in half_refused.read("evals/WRITEUP.md")
    assert sentence in half_refused.run("status").out
    left_out = half_refused.run("status", "--json").json["evaluation"]["left_out"]
    assert left_out[0]["n_positive_left_out"] == 5
    async with console(half_refused.root) as terminal:
        await terminal.press("5", then="1.0000 †")
        await terminal.sees("judge left out 5 of 10 positives", "incomplete")


def test_a_file_that_was_refused_whole_still_counts(space, vendor):
    set_up_judge(space, vendor, rows=4)
    score_approved(space)
    (space.root / "rows.csv").rename(space.root / "first.csv")
    attacks = [{"text": f"bad {n}", "label": 1, "source": "bad"} for n in range(3)]
    space.write("rows.csv", encoded("rows.csv", attacks))
    (scored,) = (space.root / "evals/predictions").iterdir()
    scored.rename(scored.with_name("first.parquet"))
    vendor.faults = ["filtered"] * 3
    score_approved(space)

    result = space.run("eval", "run", "--resamples", 20)
    assert "judge left out 3 of 5 positives and 0 of 2 negatives" in result.err
    cells = {cell["slice_name"]: cell for cell in table(space, "metrics/per_cell")}
    assert cells["bad"]["reason"] == "every row was left out"


def test_a_judge_that_refused_everything_can_be_evaluated(space, vendor):
    set_up_judge(space, vendor, rows=2)
    vendor.faults = ["refusal"] * 4
    score_approved(space)
    space.run(*SCORE, "--val")
    result = space.run("eval", "run", "--resamples", 20)
    assert "judge left out 1 of 1 positive and 1 of 1 negative" in result.err
    assert "of the validation rows" in result.err
    assert not space.status().problems
