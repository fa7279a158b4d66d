"""A progress bar on a terminal, and a line for each quarter in a log."""

import sys
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from ..core.base.progress import OnProgress
from ..core.base.text import one_line
from .output import inform


def _line_for_each_quarter() -> OnProgress:
    last_quarter: dict[str, int] = {}

    def on_progress(step: str, share: float) -> None:
        quarter = int(share * 4)
        if quarter > last_quarter.get(step, -1):
            last_quarter[step] = quarter
            inform(f"{step}: {share:.0%}")

    return on_progress


@contextmanager
def _bar_for_each_step() -> Generator[OnProgress]:
    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        redirect_stdout=False,
        transient=True,
    )
    tasks: dict[str, progress.TaskID] = {}

    def on_progress(step: str, share: float) -> None:
        if step not in tasks:
            bars.start()
            tasks[step] = bars.add_task(one_line(step, 40), total=1)
        bars.update(tasks[step], completed=share)

    try:
        yield on_progress
    finally:
        bars.stop()


def progress_bar() -> AbstractContextManager[OnProgress]:
    if sys.stderr.isatty():
        return _bar_for_each_step()
    return nullcontext(_line_for_each_quarter())
