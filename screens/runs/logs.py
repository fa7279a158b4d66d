"""The end of a run's log, and the progress and the curves that are read from it."""

from dataclasses import dataclass, field
from pathlib import Path

from rich.text import Text

from ...core.base.errors import FileError
from ...core.base.files.read import read_end
from ...core.base.text import number, printable
from ...core.runs.metrics import RunProgress, read_curves, read_progress
from ...core.runs.models import Run
from ..charts.models import Plot, Point, Series
from ..selection import after_steps
from ..text import muted

_TAIL_BYTES = 256 * 2**10
_PROGRESS_BYTES = 16 * 2**10
_MOST_LINES_SHOWN = 3000


@dataclass(frozen=True)
class LogTail:
    """The last lines of a log, and the numbers that it prints, by name."""

    lines: list[Text]
    curves: dict[str, list[float | None]] = field(
        default_factory=dict[str, list[float | None]]
    )


def progress_of(run: Run) -> RunProgress | None:
    try:
        return read_progress(read_end(run.log, _PROGRESS_BYTES).splitlines())
    except FileError:
        return None


def _shown_lines(text: str) -> list[Text]:
    if not text.strip():
        return [muted("It has printed nothing.")]
    # A progress bar redraws its line after a carriage return, so the last part stands.
    lines = [
        line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n")
    ]
    shown = printable("\n".join(lines[-_MOST_LINES_SHOWN:])).split("\n")
    return [Text(line) for line in shown]


def log_lines(log: Path) -> list[Text]:
    """The last lines of a log that may not exist yet."""
    try:
        return _shown_lines(read_end(log, _TAIL_BYTES))
    except FileError:
        return [muted("No log yet.")]


def read_tail(run: Run) -> LogTail:
    try:
        text = read_end(run.log, _TAIL_BYTES)
    except FileError as error:
        return LogTail([muted("No log yet." if run.live else error.message)])
    # gatedeck's own commands print reports, whose numbers make no series.
    curves = {} if run.is_own_command else read_curves(text.splitlines())
    return LogTail(_shown_lines(text), curves)


def curve_plot(tail: LogTail, field_steps: int) -> Plot | None:
    """One of a log's numbers, each time that it was printed. None if it has none."""
    if not tail.curves:
        return None
    names = list(tail.curves)
    name = after_steps(names, field_steps)
    values = tail.curves[name]
    title = f"{name} {'NaN' if values[-1] is None else number(values[-1])}"
    if len(names) > 1:
        title += f" · number {names.index(name) + 1} of {len(names)} in the log"
    points = [Point(position, value) for position, value in enumerate(values, 1)]
    gaps = [(point.x, point.x) for point in points if point.y is None]
    return Plot(title, [Series("", points)], gaps=gaps, whole_x=True)
