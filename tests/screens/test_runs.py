import sys

from gatedeck.core.runs import actions
from gatedeck.core.runs.models import RunSpec
from helpers import baseline
from terminal import console


async def test_runs_show_log_and_memory_and_stop(space):
    command = [sys.executable, "-c", "import time; print('epoch 1'); time.sleep(600)"]
    actions.start(space.workspace, RunSpec(id="r", title="trainer", command=command))
    async with console(space.root) as terminal:
        await terminal.press("7")
        await terminal.sees("running", "epoch 1", "MiB")
        await terminal.press("s", "y", then="stopped")
        await terminal.press("s")
        await terminal.is_told("This run has already ended (stopped).")


async def test_a_launched_command_opens_its_log(space):
    space.write("state/quality/d/baseline.json", baseline())
    async with console(space.root) as terminal:
        await terminal.press("3", then="unmeasured")
        await terminal.press("a", then="gatedeck gate d --all")
        await terminal.press("enter", "enter", "enter", then="Log of gatedeck-gate")
        await terminal.press("escape", then="unmeasured")
