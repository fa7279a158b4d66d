"""A progress bar on a terminal, and a line for each quarter in a log."""

import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager

from ..core.base.text import one_line
from .output import inform


@contextmanager
def progress_bar() -> Generator[Callable[[str, float], None]]:
    if not sys.stderr.isatty():
        said: dict[str, int] = {}

        def log(step: str, share: float) -> None:
            if said.get(step, -1) < int(share * 4):
                said[step] = int(share * 4)
                inform(f"{step}: {share:.0%}")

        yield log
        return
    from rich import progress
    from rich.console import Console

    label = progress.TextColumn("{task.description}", markup=False)
    columns = (
        label,
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
    )
    bars = progress.Progress(
        *columns, console=Console(stderr=True), redirect_stdout=False, transient=True
    )
    tasks: dict[str, progress.TaskID] = {}

    def draw(step: str, share: float) -> None:
        if step not in tasks:
            bars.start()
            tasks[step] = bars.add_task(one_line(step, 40), total=1)
        bars.update(tasks[step], completed=share)

    try:
        yield draw
    finally:
        bars.stop()
