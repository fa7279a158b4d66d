"""What a console and a fleet cost while nothing happens."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil
import workspaces
from measure import Figure, Terminal, gatedeck, terminal

_SETTLING_SECONDS = 10
_FLEET_SIZE = 20


class Usage(NamedTuple):
    cpu_seconds: float
    megabytes: float


def _usage_after(screen: Terminal, period: float) -> Usage:
    """Leave a program alone, and then see what it has used since it started."""
    until = time.monotonic() + period
    while time.monotonic() < until:
        screen.read(1)
    process = psutil.Process(screen.pid)
    return Usage(sum(process.cpu_times()[:4]), process.memory_info().rss / 1e6)


def _idle(name: str, screen: Terminal, period: float, limit: float) -> Iterator[Figure]:
    period = float(os.environ.get("IDLE_SECONDS", period))
    before = _usage_after(screen, _SETTLING_SECONDS)
    after = _usage_after(screen, period)
    share = (after.cpu_seconds - before.cpu_seconds) / period
    growth = after.megabytes / before.megabytes - 1
    yield Figure(
        f"{name}, idle for {period:.0f} s: CPU",
        f"{share:.2%}",
        "",
        "",
        f"< {limit:.0%} of a core",
        share < limit,
    )
    yield Figure(
        "its memory meanwhile",
        f"{after.megabytes:.1f} MB",
        f"{before.megabytes:.1f} MB",
        f"{growth:+.1%}",
        "flat (< +2%)",
        growth < 0.02,
    )


def console(folder: Path) -> Iterator[Figure]:
    with terminal(gatedeck(workspaces.with_snapshots(folder))) as screen:
        screen.shows("0.6049")
        yield from _idle("the console", screen, period=600, limit=0.01)


def fleet(folder: Path) -> Iterator[Figure]:
    for number in range(_FLEET_SIZE):
        workspaces.with_snapshots(folder / f"workspace-{number:02}")
    with terminal(gatedeck(folder)) as screen:
        screen.shows(f"workspace-{_FLEET_SIZE - 1}")
        name = f"a fleet of {_FLEET_SIZE} local workspaces"
        yield from _idle(name, screen, period=120, limit=0.02)
