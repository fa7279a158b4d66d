"""Builds the sample, presses keys in the real console, and saves what it shows."""

import asyncio
import os
import re
import sys
import tempfile
from pathlib import Path

from gatedeck.console.app import GatedeckApp
from gatedeck.console.demo.build import build
from gatedeck.console.invocation import actor_of_this_process
from gatedeck.core.operations.runs import stop
from gatedeck.core.operations.status import collect
from gatedeck.core.workspace.roots import Workspace

# The size, the keys, and a phrase that shows that the screen is ready.
SHOTS = {
    "overview": ((132, 32), "", "GPU-hours left"),
    "deploy": ((132, 26), "enter", "experiment.py, committed"),
    "loops": ((132, 34), "3 j enter" + " j" * 16, "Try 32"),
    "gain": ((132, 28), "3" + " j" * 6 + " V", "RECIPE"),
    "metrics": ((132, 37), "4 m", "by_train_size"),
    "pairs": ((132, 24), "5 ] j", "b better"),
    "numeric": ((132, 32), "6", "First diverges"),
}
LIVE_SHOT = ((132, 30), "enter a ctrl+y", "step 45/60")


async def shoot(
    workspace: Workspace, size: tuple[int, int], keys: str, phrase: str
) -> str:
    app = GatedeckApp(workspace, actor_of_this_process())
    async with app.run_test(size=size) as pilot, asyncio.timeout(60):
        while app.screen_context.index.status is None:
            await pilot.pause(0.1)
        for key in keys.split():
            await pilot.pause(1)
            await pilot.press(key)
        svg = ""
        while phrase not in re.sub(r"<[^>]*>", "", svg).replace("&#160;", " "):
            await pilot.pause(0.1)
            svg = app.export_screenshot(title="gatedeck")
    # The fonts would be fetched from another site.
    return re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)


def save(name: str, svg: str) -> None:
    path = Path(__file__).with_name("images") / f"{name}.svg"
    path.write_text(svg, encoding="utf-8")


def main() -> None:
    # The pictures must show no user name and no path of the machine that made them.
    os.environ["LOGNAME"] = "operator"
    actor = actor_of_this_process()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        # A sample of its own, since a deploy must name the real interpreter to run.
        live = build(Path(folder) / "live" / "sample", actor, print)
        try:
            save("runs", asyncio.run(shoot(live, *LIVE_SHOT)))
        finally:
            for run in collect(live).live_runs:
                stop(live, actor, run.id)

        os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        sys.executable = "python"
        workspace = build(Path(folder) / "sample", actor, print)
        for name, shot in SHOTS.items():
            save(name, asyncio.run(shoot(workspace, *shot)))


if __name__ == "__main__":
    main()
