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
from gatedeck.core.workspace.roots import Workspace

# The size, the keys, and a phrase that shows that the screen is ready.
SHOTS = {
    "overview": ((120, 26), "", "oscillating"),
    "deploy": ((120, 20), "enter", "perceptron"),
    "loops": ((120, 30), "3", "protected_path_modified"),
    "pairs": ((120, 24), "5 ] j", "a: naive-bayes · b: tuned"),
    "numeric": ((120, 32), "6 j", "First diverges"),
}


async def shoot(
    workspace: Workspace, size: tuple[int, int], keys: str, phrase: str
) -> str:
    app = GatedeckApp(workspace, actor_of_this_process())
    async with app.run_test(size=size) as pilot, asyncio.timeout(60):
        while app.screen_context.index.status is None:
            await pilot.pause(0.1)
        for key in keys.split():
            await pilot.pause(0.5)
            await pilot.press(key)
        svg = ""
        while phrase not in svg.replace("&#160;", " "):
            await pilot.pause(0.1)
            svg = app.export_screenshot(title="gatedeck")
    # The fonts would be fetched from another site.
    return re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)


def main() -> None:
    # The pictures must show no user name and no path of the machine that made them.
    os.environ["LOGNAME"] = "operator"
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    sys.executable = "python"
    images = Path(__file__).with_name("images")
    images.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        workspace = build(Path(folder) / "sample", actor_of_this_process(), print)
        for name, shot in SHOTS.items():
            (images / f"{name}.svg").write_text(
                asyncio.run(shoot(workspace, *shot)), encoding="utf-8"
            )


if __name__ == "__main__":
    main()
