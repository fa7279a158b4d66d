"""Builds the sample, presses keys in the real console, and saves what it shows.

Give names, such as `fleet`, to make only those pictures.
"""

import asyncio
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from gatedeck.console.app import GatedeckApp
from gatedeck.console.demo.build import build
from gatedeck.console.fleet_app import FleetApp
from gatedeck.console.invocation import actor_of_this_process
from gatedeck.core.operations import fleet
from gatedeck.core.operations.runs import stop
from gatedeck.core.operations.status import collect
from gatedeck.core.workspace.roots import Workspace
from textual.pilot import Pilot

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
FLEET_SHOT = ((132, 28), "j", "1 away")
FLEET_PLACES = ("gpu-1:~/sample", "gpu-2:~/steering", "cluster:/scratch/probes")
# Stands in for ssh. It runs the command here, and the host `cluster` is away.
STAND_IN_SSH = """\
#!/bin/sh
while [ "$1" != -- ]; do shift; done
if [ "$2" = cluster ]; then
    echo "connect to host cluster port 22: Connection timed out" >&2
    exit 255
fi
HOME=$(dirname "$0") exec sh -c "$3"
"""


async def picture_with(pilot: Pilot[None], phrase: str) -> str:
    """Wait until the screen shows `phrase`, and return it as SVG."""
    svg = ""
    while phrase not in re.sub(r"<[^>]*>", "", svg).replace("&#160;", " "):
        await pilot.pause(0.1)
        svg = pilot.app.export_screenshot(title="gatedeck")
    # The fonts would be fetched from another site.
    return re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)


async def press(pilot: Pilot[None], keys: str) -> None:
    for key in keys.split():
        await pilot.pause(1)
        await pilot.press(key)


async def shoot(
    workspace: Workspace, size: tuple[int, int], keys: str, phrase: str
) -> str:
    app = GatedeckApp(workspace, actor_of_this_process())
    async with app.run_test(size=size) as pilot, asyncio.timeout(60):
        while app.screen_context.index.status is None:
            await pilot.pause(0.1)
        await press(pilot, keys)
        return await picture_with(pilot, phrase)


def make_fleet(sample: Workspace) -> None:
    """Put the sample and a small workspace beside it on made-up hosts."""
    home = sample.root.parent
    ssh = home / "ssh"
    ssh.write_text(STAND_IN_SSH, encoding="utf-8")
    ssh.chmod(0o755)
    os.environ["PATH"] = f"{home}:{os.environ['PATH']}"

    steering = home / "steering"
    steering.mkdir()
    shutil.copy(sample.root / "results.tsv", steering)
    question = ["ask", "Train on the relabelled data?", "--timeout", "0"]
    subprocess.run(["gatedeck", "-C", steering, *question], check=False)
    for place in FLEET_PLACES:
        fleet.add(actor_of_this_process(), place)


async def shoot_fleet(size: tuple[int, int], keys: str, phrase: str) -> str:
    app = FleetApp(fleet.watch(None, 60), None, actor_of_this_process())
    async with app.run_test(size=size) as pilot, asyncio.timeout(60):
        await picture_with(pilot, "4 need you")
        await press(pilot, keys)
        await pilot.pause(1)
        return await picture_with(pilot, phrase)


def save(name: str, svg: str) -> None:
    path = Path(__file__).with_name("images") / f"{name}.svg"
    path.write_text(svg, encoding="utf-8")


def save_live_run(folder: Path) -> None:
    # A sample of its own, since a deploy must name the real interpreter to run.
    actor = actor_of_this_process()
    live = build(folder / "live" / "sample", actor, print)
    try:
        save("runs", asyncio.run(shoot(live, *LIVE_SHOT)))
    finally:
        for run in collect(live).live_runs:
            stop(live, actor, run.id)


def main() -> None:
    names = sys.argv[1:] or ["runs", *SHOTS, "fleet"]
    # The pictures must show no user name and no path of the machine that made them.
    os.environ["LOGNAME"] = "operator"
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        os.environ["XDG_CONFIG_HOME"] = folder
        if "runs" in names:
            save_live_run(Path(folder))

        os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        sys.executable = "python"
        workspace = build(Path(folder) / "sample", actor_of_this_process(), print)
        for name, shot in SHOTS.items():
            if name in names:
                save(name, asyncio.run(shoot(workspace, *shot)))
        if "fleet" in names:
            make_fleet(workspace)
            save("fleet", asyncio.run(shoot_fleet(*FLEET_SHOT)))


if __name__ == "__main__":
    main()
