import sys

import pytest
from gatedeck.core.runs import actions
from gatedeck.core.runs.models import RunSpec
from helpers import baseline
from studies import study
from terminal import console


async def test_runs_show_log_and_memory_and_stop(space):
    command = [sys.executable, "-c", "import time; print('epoch 1'); time.sleep(600)"]
    actions.start(space.workspace, RunSpec(id="r", title="trainer", command=command))
    async with console(space.root) as terminal:
        await terminal.press("7")
        await terminal.sees("running", "epoch 1", "MiB")
        await terminal.press("H", "ctrl+y", then="stopped")
        await terminal.press("H")
        await terminal.is_told("This run has already ended (stopped).")


@pytest.mark.slow
async def test_a_launched_command_opens_its_log(space):
    space.write("state/quality/d/baseline.json", baseline())
    async with console(space.root) as terminal:
        await terminal.press("3", then="unmeasured")
        await terminal.press("c", then="gatedeck gate d --all")
        await terminal.press("ctrl+y", then="Log of gatedeck-gate")
        await terminal.press("escape", then="unmeasured")


async def test_a_search_of_the_log_goes_from_match_to_match(space):
    lines = ["all is well"] * 300
    lines[20] = "Warning: the first"
    lines[150] = "warning: the second"
    command = ["echo", "\n".join(lines)]
    actions.start(space.workspace, RunSpec(id="r", title="trainer", command=command))
    actions.wait(space.workspace, "r")
    async with console(space.root, (140, 30)) as terminal:
        await terminal.press("7", then="all is well")
        assert "the first" not in terminal.text
        await terminal.press("enter", "slash", *"warning", "enter")
        await terminal.sees("the first", "match 1 of 2")
        await terminal.press("n")
        await terminal.sees("the second", "match 2 of 2")
        await terminal.press("N", then="the first")
        await terminal.press("slash", "x", then="no match")


@pytest.mark.slow
async def test_a_command_at_a_checkpoint_is_waiting_for_you_and_leads_there(space):
    study(space)
    async with console(space.root, (140, 40)) as terminal:
        await terminal.press("4", then="Why C1")
        await terminal.press("s", then="Start a verification")
        await terminal.confirm(then="Just started")
        await terminal.sees_in("runs", "waiting for you")
        await terminal.click("waiting for you", within="runs")
        await terminal.sees_in("facts", "Waits at Deploy 1 variant")
        await terminal.press("enter", then="Approve ticked")
