"""Replacing a golden, from the command line and from the console."""

import pytest
from golden_records import REMOVED, UPDATE, changed
from terminal import console


def test_an_update_needs_a_reason_its_invariants_and_identical_runs(trainer):
    trainer.write("src/model.json", changed(trajectory__1__items=4))
    assert trainer.run("golden", "update", "--reason", " ").code == 2
    assert "breaks an invariant" in trainer.run(*UPDATE).err

    trainer.write("unstable", "")
    assert trainer.run("golden", "repro", "--json").json["differing"] == ["weights"]
    assert "differ in weights" in trainer.run(*UPDATE).err
    assert trainer.pending() is None


def test_a_tolerance_that_widens_by_falling_back_is_shown(trainer):
    record = changed(strict_tolerance=REMOVED, float_tolerance={"atol": 100})
    trainer.write("src/model.json", record)
    trainer.run(*UPDATE)
    assert "strict tolerance WIDENS" in trainer.pending().request.detail


@pytest.mark.slow
async def test_the_console_shows_the_divergence_and_the_diff_to_approve(trainer):
    record = changed(trajectory__0__total=-167837.0, portable_tolerance__rtol=0.5)
    trainer.write("src/model.json", record)
    trainer.run("golden", "check")
    async with console(trainer.root) as terminal:
        # Look at the divergence.
        await terminal.press("enter", then="595×")
        await terminal.press("]", then="items stays constant")
        await terminal.sees("observed − golden", "tolerance")
        # Ask for an update.
        await terminal.press("u", *"why", "ctrl+y")
        await terminal.until(trainer.pending)
        # Approve it in the Inbox.
        await terminal.press("2", then="golden-update")
        await terminal.press("enter")
        await terminal.sees("Numerical diff", "WIDENS")
        await terminal.sees("-167837.0", "595×")
        await terminal.press("a", "ctrl+y")
        # The harness matches again, and remembers why it changed.
        await terminal.press("6", then="matches")
        await terminal.press("]", then="Changed for why")
