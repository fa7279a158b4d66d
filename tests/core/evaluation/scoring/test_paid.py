"""Approvals, caps and the ledger, against a loopback vendor."""

import signal

import pytest
from helpers import kill, wait_for
from judging import (
    PRICE_OF_A_CALL,
    SCORE,
    SCORE_AND_WAIT,
    ask_and_approve,
    dry_run,
    scored_rows,
    set_up_judge,
    total_spent,
)
from terminal import console


@pytest.mark.parametrize("kind", ["openai", "anthropic", "lakera"])
def test_nothing_is_sent_before_approval_or_a_second_time(space, vendor, kind, secret):
    set_up_judge(space, vendor, kind)
    before = space.contents()
    assert dry_run(space)["estimate"] == pytest.approx(20 * PRICE_OF_A_CALL)
    assert space.contents() == before
    assert ask_and_approve(space).code == 0
    assert not vendor.requests

    assert space.run(*SCORE).code == 0
    assert len(vendor.requests) == 20
    assert vendor.most_in_flight <= 4
    for row in scored_rows(space):
        assert (row["predicted_proba_class1"] > 0.5) == row["label"]
        assert row["fold"] == -1

    assert space.run(*SCORE).code == 0
    assert len(vendor.requests) == 20
    assert not space.pending()
    assert total_spent(space) == pytest.approx(0.2)
    assert len(space.read("evals/cost_ledger.csv").splitlines()) == 2

    assert secret in vendor.headers[0]
    for path in space.root.rglob("*"):
        if path.is_file():
            assert secret.encode() not in path.read_bytes()
    assert space.run("eval", "run", "--resamples", 20).code == 0


def test_a_rejection_or_a_changed_input_sends_nothing(space, vendor):
    set_up_judge(space, vendor)
    space.run(*SCORE)
    space.run("reject", space.pending().id)
    assert space.run(*SCORE).code == 1
    ask_and_approve(space)
    space.append("rows.csv", "one more,0\n")
    assert space.run(*SCORE).code == 3
    assert not vendor.requests


def test_an_input_that_changes_during_the_wait_is_priced_anew(space, vendor):
    def asked_for_21_rows():
        checkpoint = space.pending()
        if checkpoint and "21 rows" in checkpoint.request.title:
            return checkpoint
        return None

    set_up_judge(space, vendor)
    with space.spawn(*SCORE_AND_WAIT) as process:
        wait_for(space.pending)
        space.append("rows.csv", "one more,0\n")
        space.run("approve", wait_for(asked_for_21_rows).id)
        assert process.wait(60) == 0
        assert len(scored_rows(space)) == 21


@pytest.mark.slow
def test_parallel_calls_and_a_kill_never_pass_the_cap(space, vendor):
    set_up_judge(space, vendor, rows=40, more="concurrency = 6")
    ask_and_approve(space, cap=0.25)
    vendor.faults = [None] * 8 + ["stall"] * 6
    with space.spawn(*SCORE) as process:
        wait_for(lambda: vendor.in_flight == 6 and len(vendor.requests) == 14)
        assert space.run(*SCORE).code == 1  # a second one would pay twice
        kill(process)

    result = space.run(*SCORE)
    assert result.code == 1
    assert "cap" in result.err
    assert not scored_rows(space)
    assert len(vendor.requests) == 25
    assert total_spent(space) == pytest.approx(0.25)
    # The six calls that were killed in flight count as spent, but gave no answer.
    assert dry_run(space)["scorers"][0]["cached"] == 19
    assert "other 21 calls" in space.status().attention[0].detail

    ask_and_approve(space)
    assert space.run(*SCORE).code == 0
    assert len(vendor.requests) == 46
    assert len(scored_rows(space)) == 40
    assert not space.status().attention


@pytest.mark.slow
def test_an_interrupted_run_continues_without_a_new_approval(space, vendor):
    set_up_judge(space, vendor, more="concurrency = 1")
    ask_and_approve(space, cap=1)
    vendor.faults = [None] * 5 + ["stall"]
    with space.spawn(*SCORE) as process:
        wait_for(lambda: len(vendor.requests) == 6)
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 130
    assert space.run(*SCORE).code == 0
    assert len(vendor.requests) == 21
    assert total_spent(space) == pytest.approx(0.21)


def test_tokens_are_reserved_at_their_worst_and_settled_as_used(space, vendor):
    set_up_judge(space, vendor, price="input = 10\noutput = 100")
    item = dry_run(space)["scorers"][0]
    assert 0 < item["estimate"] < item["worst_case"]
    # This is enough for every call as used, but only for four at their worst.
    ask_and_approve(space, cap=0.06)
    assert space.run(*SCORE).code == 0
    each_call = (100 * 10 + 10 * 100) / 1e6  # 100 tokens in, and 10 out
    assert total_spent(space) == pytest.approx(20 * each_call)


def test_an_unknown_price_and_both_limits_block(space, vendor):
    set_up_judge(space, vendor, price="")
    assert "price of m is unknown" in space.run(*SCORE).err

    set_up_judge(space, vendor)
    header = "timestamp,target,est_cost_usd,actual_cost_usd,api_calls,notes\n"
    space.write("evals/cost_ledger.csv", header + "t,gpu,,199.95,,\n")
    assert "soft limit" in ask_and_approve(space).err
    assert ask_and_approve(space, note="needed").code == 0
    assert "hard limit" in space.run(*SCORE).err
    assert len(vendor.requests) <= 5
    assert total_spent(space) <= 200


def test_a_ledger_kept_by_hand_is_counted_once(space, vendor):
    set_up_judge(space, vendor, price="input = 2.5")
    assert "price of m is unknown" in space.run(*SCORE).err

    set_up_judge(space, vendor)
    ledger = 'target,actual_cost_usd\n,$\ngpu,"$1,000.50"\nrefund,-1000\nTotal,0.5\n'
    space.write("evals/cost_ledger.csv", ledger)
    ask_and_approve(space)
    assert space.run(*SCORE).code == 0
    assert total_spent(space) == pytest.approx(0.7)

    space.append("evals/cost_ledger.csv", "more,USD 240\n")
    assert "cost_ledger.csv:6" in space.run(*SCORE, "--dry-run").err


@pytest.mark.slow
async def test_the_operator_edits_the_cap_watches_the_spend_and_stops_it(space, vendor):
    set_up_judge(space, vendor, more="concurrency = 1")
    space.run(*SCORE)
    vendor.faults = [None] * 3 + ["stall"]
    async with console(space.root) as terminal:
        await terminal.press("enter")
        await terminal.sees("Scorers", "worst case $0.20")
        await terminal.press("C", *"0.5", "ctrl+y", then="of a cap of $0.50")
        await terminal.press("a", then='{"cap":0.5}')
        await terminal.press("ctrl+y", then="4 calls of 20")
        await terminal.press("H", then="gatedeck spend stop")
        await terminal.press("ctrl+y", then="Ended after")
        vendor.release.set()
        await terminal.until(lambda: not any(run.live for run in space.status().runs))
    assert len(vendor.requests) == 4
    assert total_spent(space) == pytest.approx(0.04)
