"""What a pane is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rich.text import Text

from ..widgets.chart import Plot
from ..widgets.table import Row


@dataclass(frozen=True)
class Choice:
    """The selected row's key, and how often the operator has stepped to the next slice and metric."""

    key: str
    slice_step: int
    metric_step: int
    width: int


@dataclass(frozen=True)
class Pane:
    """`above` is a grid over the table. Below the table goes `plot` if there is one, and else `detail`."""

    columns: Sequence[str]
    rows: list[Row]
    empty: str
    optional: Sequence[str] = ()
    title: str = ""
    detail: Text = field(default_factory=Text)
    plot: Plot | None = None
    above: Text = field(default_factory=Text)
    above_title: str = ""


def stepped(options: Sequence[str], step: int) -> str:
    return options[step % len(options)] if options else ""
