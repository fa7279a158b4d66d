"""A domain's cycles, a page at a time, each opening its diff."""

from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Input

from ...core.base.git import Git, GitError
from ...core.base.text import number
from ...core.base.values import as_text
from ...core.loops import rules
from ...core.loops.health import LoopHealth
from ...core.operations.status import Status
from ...store import loop_queries
from ...store.loop_queries import PAGE, CycleRow
from ..live import BACK, FILTER, LiveScreen, ScreenContext
from ..text import diff, joined, labelled, plain, word
from ..widgets.detail import Detail
from ..widgets.filter import Filter
from ..widgets.table import Row, Table


@dataclass(frozen=True)
class _View:
    cycles: list[CycleRow]
    rows: list[Row]
    title: str
    detail: Text


class CyclesScreen(LiveScreen[_View]):
    DEFAULT_CSS = "CyclesScreen Detail { height: 7; }"
    BINDINGS: ClassVar[list[BindingType]] = [FILTER, BACK]

    def __init__(self, context: ScreenContext, domain: str) -> None:
        super().__init__(context)
        self._domain = domain
        columns = (
            "#",
            "Edit",
            "Verdict",
            "Value",
            "Change",
            "When",
            "Commit",
            "Worst item",
            "What changed",
        )
        empty = f"No matching cycles in state/quality/loops/{domain}.iterations.jsonl. `gatedeck loop run` adds them."
        self._cycles = Table(
            domain,
            columns,
            id="cycles",
            empty=empty,
            optional=("Worst item", "Commit", "When"),
        )
        self._filter = Filter("words to match; also kept, rejected, contradicted")
        self._page: list[CycleRow] = []
        # The page starts at this line and runs down (-1) or up (1). None follows the newest row.
        self._anchor: tuple[int | None, int] = (None, -1)
        self._land_on: int | None = None
        self._cached: tuple[object, list[CycleRow], list[Row]] = (None, [], [])

    def body(self) -> ComposeResult:
        yield self._filter
        yield self._cycles
        yield Detail("Cycle · Enter shows its diff")

    def _rows(self, loop: LoopHealth, cycles: list[CycleRow]) -> list[Row]:
        """A proposer's own words say more than the paths that it changed."""
        rows = (entry.row for entry in loop.domain.history)
        said = {
            f"{row.get('loop_id')} {row.get('iteration')}": as_text(
                row.get("description")
            )
            for row in rows
        }
        return [
            self._row(loop, cycle, said.get(f"{cycle.loop_id} {cycle.iteration}"))
            for cycle in cycles
        ]

    def _row(self, loop: LoopHealth, cycle: CycleRow, description: str | None) -> Row:
        cells = (
            cycle.iteration,
            word("kept" if cycle.kept else "rejected"),
            plain(f"≠ {cycle.verdict}", "bold red")
            if cycle.contradicted
            else cycle.verdict,
            cycle.metric_after,
            None if cycle.metric_delta is None else f"{cycle.metric_delta:+.4g}",
            cycle.ts and f"{cycle.ts:%m-%d %H:%M}",
            cycle.commit_sha[:7],
            cycle.worst_item,
            description or cycle.artifact_edited,
        )
        return Row(
            str(cycle.line),
            cells,
            self.workspace.relative(loop.domain.ledger_path),
            cycle.line,
        )

    def _describe(self, loop: LoopHealth, cycle: CycleRow) -> Text:
        domain, gate = (
            loop.domain,
            loop_queries.gate_verdict(self.database, self._domain, cycle),
        )
        run = [
            other
            for other in domain.ledger.recent
            if other.loop_id == cycle.loop_id and not domain.tries
        ]
        limits = rules.limits_for(domain.baseline, domain.settings)
        shape = (
            rules.shape_of(run, domain.polarity, limits)
            if run and domain.polarity
            else None
        )
        wrong = f"The ledger says {cycle.verdict}, but the numbers do not: the metric is {domain.polarity}."
        return joined(
            plain(wrong, "bold red") if cycle.contradicted else None,
            labelled(
                "Metric",
                f"{number(cycle.metric_before, 8)} → {number(cycle.metric_after, 8)}",
            ),
            labelled("Gate", gate and f"{gate[0]}: {gate[1]}"),
            labelled("Changed", cycle.artifact_edited),
            labelled(
                "Recover with",
                gate[2] and f"git stash apply {gate[2][:12]}" if gate else None,
            ),
            labelled(
                "Run",
                joined(cycle.loop_id, word(shape) if shape else None, separator=", "),
            ),
            labelled("Worst item", cycle.worst_item),
        )

    def fetch(self, status: Status) -> _View:
        loop = next(
            (loop for loop in status.loops if loop.domain.name == self._domain), None
        )
        if loop is None or not loop.domain.ledger.recent:
            return _View([], [], self._domain, Text())
        ledger, text, (start, step) = (
            loop.domain.ledger,
            self._filter.value,
            self._anchor,
        )
        last = ledger.recent[-1].line
        if self._cached[0] != (
            wanted := (ledger, text, start, step, loop.domain.polarity)
        ):
            span = min(start or last, last), last if step > 0 else 0
            cycles = loop_queries.cycle_page(self.database, self._domain, text, *span)
            self._cached = wanted, cycles, self._rows(loop, cycles)
        _, cycles, rows = self._cached
        self._cycles.all_rows = lambda: self._rows(
            loop,
            loop_queries.cycle_page(self.database, self._domain, text, last, 0, last),
        )
        key = (
            str(cycles[self._land_on].line)
            if cycles and self._land_on is not None
            else self._cycles.key
        )
        chosen = next(
            (cycle for cycle in cycles if str(cycle.line) == key),
            cycles[0] if cycles else None,
        )
        title = f"{self._domain} · {ledger.cycles:,} cycles, newest first · {loop.domain.polarity or 'direction unknown'}"
        return _View(
            cycles, rows, title, self._describe(loop, chosen) if chosen else Text()
        )

    def show(self, view: _View) -> None:
        if self._again and self._land_on is not None:
            return  # this view is of the page being left
        if view.rows and self._land_on is not None:
            self._cycles.select(view.rows[self._land_on].key)
        elif (
            self._page
            and self._anchor[0] is None
            and len(view.rows) == PAGE
            and int(self._cycles.key) < view.cycles[-1].line
        ):
            self._anchor = (
                self._page[0].line,
                -1,
            )  # new rows would push the selection off the page
            self.reload()
            return
        self._page, self._land_on = view.cycles, None
        self._cycles.retitle(view.title)
        self._cycles.set_rows(view.rows)
        self.query_one(Detail).show(view.detail, self._cycles.key)

    @on(Input.Changed)
    def _filtered(self) -> None:
        self._anchor, self._land_on = (None, -1), 0

    @on(Table.Overrun)
    def _turn_page(self, event: Table.Overrun) -> None:
        """The new page overlaps the old by half, so the selected row stays in sight."""
        if event.jump:
            self._anchor, self._land_on = (
                ((1, 1), -1) if event.direction > 0 else ((None, -1), 0)
            )
        elif self._page and (event.direction > 0 or self._anchor[0] is not None):
            self._anchor = self._page[len(self._page) // 2].line, -event.direction
        self.reload()

    @on(Table.Chosen)
    def _open(self) -> None:
        if cycle := next(
            (cycle for cycle in self._page if str(cycle.line) == self._cycles.key), None
        ):
            self.app.push_screen(DiffScreen(self.context, self._domain, cycle))


class DiffScreen(LiveScreen[Text]):
    """A cycle's commit or, for a rejected edit, its stash."""

    AUTO_FOCUS = "Detail"
    BINDINGS: ClassVar[list[BindingType]] = [BACK]

    def __init__(self, context: ScreenContext, domain: str, cycle: CycleRow) -> None:
        super().__init__(context)
        self._domain, self._cycle = domain, cycle
        self._diff: Text | None = None

    def body(self) -> ComposeResult:
        yield Detail(
            f"{self._domain} · cycle {self._cycle.iteration} · {'kept' if self._cycle.kept else 'rejected'}"
        )

    def fetch(self, status: Status) -> Text:
        if self._diff is None:
            gate = loop_queries.gate_verdict(self.database, self._domain, self._cycle)
            commit = self._cycle.commit_sha or (gate[2] if gate else "")
            try:
                shown = (
                    diff(Git(self.workspace.root).show(commit))
                    if commit
                    else plain("This cycle names no commit.")
                )
            except GitError as error:
                shown = plain(f"No diff for {commit}: {error}", "yellow")
            self._diff = joined(
                labelled("Gate", gate and f"{gate[0]}: {gate[1]}"),
                labelled("Changed", self._cycle.artifact_edited),
                shown,
            )
        return self._diff

    def show(self, view: Text) -> None:
        self.query_one(Detail).show(view)
