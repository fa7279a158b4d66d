"""Numeric: each harness's latest result, where it first diverged, and why its golden last changed."""

from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from ...core.base import clock
from ...core.base.git import Git
from ...core.base.values import as_object, as_text
from ...core.numeric.compare import value_text
from ...core.numeric.read import HarnessResult, HarnessState
from ...core.operations.status import Status
from ..dialog import FormField
from ..live import NEXT_TAB, PREVIOUS_TAB, LiveScreen, ScreenContext
from ..text import grid, joined, labelled, plain, word
from ..widgets.chart import Chart, Plot
from ..widgets.detail import Detail, tab_title
from ..widgets.table import Row, Table
from . import plots

_EMPTY = (
    "No harness. Add [numeric.NAME] to gatedeck.toml, with a golden and the producer that writes a record; "
    "then `gatedeck golden update NAME --reason …` makes the first golden."
)
_LISTED = 200
_BOTH_CHARTS = 120


@dataclass(frozen=True)
class _View:
    rows: list[Row]
    values: Plot
    errors: Plot
    detail: Text


def _differences(result: HarnessResult) -> Text:
    differences = (
        result.verdict.comparison.differences[:_LISTED] if result.verdict else []
    )
    rows: list[tuple[str, ...]] = []
    for d in (
        differences
    ):  # one value above the other, because two at full precision do not fit 80 columns
        rows.append(
            (d.place, d.field, d.size or d.kind, "golden", value_text(d.golden))
        )
        rows.append(("", "", "", "observed", value_text(d.observed)))
    of_edit = "This is the last edit that the gate compared, and rejected." * (
        result.origin == "gate"
    )
    return joined(
        plain(result.headline[:1].upper() + result.headline[1:], "bold"),
        plain(of_edit, "dim"),
        grid(("Where", "Field", "Error", "", "Value"), rows) if rows else None,
    )


def _invariants(result: HarnessResult) -> Text:
    checks = result.verdict.invariants if result.verdict else []
    lines = (
        joined(
            word("fail" if c.fault else "pass"),
            c.rule,
            plain(c.fault, "red"),
            separator="  ",
        )
        for c in checks
    )
    return joined(*lines) or plain(
        "None was checked. Declare them as [[numeric.NAME.invariants]].", "dim"
    )


class NumericScreen(LiveScreen[_View]):
    PANES = ("Differences", "Invariants", "Golden")
    DEFAULT_CSS = """
    NumericScreen Table { height: auto; max-height: 30%; min-height: 4; }
    NumericScreen Horizontal { height: 3fr; }
    NumericScreen Chart { width: 1fr; }
    NumericScreen Detail { height: 2fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        NEXT_TAB,
        PREVIOUS_TAB,
        Binding("f", "next_field", "Field", tooltip="Plot the next field"),
        Binding(
            "d",
            "toggle_error",
            "Error",
            tooltip="Plot the values, or their distance from the golden",
        ),
        Binding("c", "check", "Check", tooltip="Run the producer and compare"),
        Binding(
            "r",
            "repro",
            "Repro",
            tooltip="Run the producer twice and compare the bytes",
        ),
        Binding("u", "update", "Update", tooltip="Ask to replace the golden"),
    ]

    def __init__(self, context: ScreenContext) -> None:
        super().__init__(context)
        columns = ("Harness", "Of", "State", "When", "Tier", "Result")
        self._harnesses = Table(
            "Goldens", columns, id="goldens", empty=_EMPTY, optional=("Tier",), least=12
        )
        self._field_step, self._as_error = 0, False

    def body(self) -> ComposeResult:
        yield self._harnesses
        with Horizontal():
            yield Chart(id="values")
            yield Chart(id="errors")
        yield Detail()

    def _provenance(self, harness: HarnessState, result: HarnessResult) -> Text:
        update, golden, seen = (
            harness.update,
            harness.settings.golden,
            result.observation,
        )
        decided = update.decision.decided if update and update.decision else None
        tolerances = result.verdict.golden.tolerances if result.verdict else {}
        return joined(
            plain("It has changed since, without approval.", "bold red")
            if harness.unapproved
            else None,
            labelled(
                "Last changed because",
                update and as_text(as_object(update.request.plan).get("reason")),
            ),
            labelled(
                "Approved", decided and f"by {decided.by}, {clock.ago(decided.at)}"
            ),
            labelled(
                "Last commit", Git(self.workspace.root).last_change(golden) or "none"
            ),
            labelled("File", golden),
            *(
                labelled(f"{name.capitalize()} tolerance", str(tolerance))
                for name, tolerance in tolerances.items()
            ),
            labelled(
                "Exclusions",
                as_text(seen.exclusions) if seen and seen.exclusions else None,
            ),
        )

    def fetch(self, status: Status) -> _View:
        results = {
            harness.name + suffix: (harness, result)
            for harness in status.harnesses
            for suffix, result in (("", harness.check), ("/gate", harness.gate))
            if result and not (suffix and result.state == "matches")
        }
        rows = [
            Row(
                key,
                (
                    *(
                        harness.name,
                        "an edit" if result.origin == "gate" else "the tree",
                        word(result.state),
                    ),
                    clock.ago(result.observation.at if result.observation else None),
                    *(
                        result.verdict and result.verdict.comparison.tier,
                        result.headline,
                    ),
                ),
                harness.settings.golden,
            )
            for key, (harness, result) in results.items()
        ]
        if not results:
            return _View(rows, Plot(""), Plot(""), Text())
        harness, result = results.get(self._harnesses.key) or next(
            iter(results.values())
        )
        traces = plots.traces(result.verdict) if result.verdict else []
        trace = traces[self._field_step % len(traces)] if traces else None
        values, errors = (
            plots.plot(result.verdict, trace, as_error=as_error)
            for as_error in (False, True)
        )
        if self.pane == "Golden":
            return _View(rows, values, errors, self._provenance(harness, result))
        return _View(
            rows,
            values,
            errors,
            (_invariants if self.pane == "Invariants" else _differences)(result),
        )

    def show(self, view: _View) -> None:
        self._harnesses.set_rows(view.rows)
        for name, plot in (("#values", view.values), ("#errors", view.errors)):
            chart = self.query_one(name, Chart)
            chart.show(plot)
            chart.display = self.size.width >= _BOTH_CHARTS or self._as_error == (
                name == "#errors"
            )
        self.query_one(Horizontal).display = self.query_one(Detail).display = bool(
            view.rows
        )
        self.query_one(Detail).show(
            view.detail,
            (self._harnesses.key, self.pane),
            tab_title(self.PANES, self.pane),
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "toggle_error" or self.size.width < _BOTH_CHARTS

    def action_next_field(self) -> None:
        self._field_step += 1
        self.reload()

    def action_toggle_error(self) -> None:
        self._as_error = not self._as_error
        self.reload()

    def _selected_name(self) -> str:
        if not self._harnesses.rows:
            self.toast(
                "There is no harness; add [numeric.NAME] to gatedeck.toml.", bad=True
            )
        return self._harnesses.key.removesuffix("/gate")

    def action_check(self) -> None:
        if name := self._selected_name():
            self.launch(
                f"Check {name}", lambda _: ["golden", "check", name], watch=False
            )

    def action_repro(self) -> None:
        if name := self._selected_name():
            self.launch(f"Reproduce {name}", lambda _: ["golden", "repro", name])

    def action_update(self) -> None:
        if name := self._selected_name():
            self.launch(
                f"Update the golden of {name}",
                lambda values: [
                    "golden",
                    "update",
                    name,
                    f"--reason={values['Reason']}",
                ],
                message="The producer runs twice. Then the numerical diff waits for you in the Inbox.",
                fields=[
                    FormField("Reason", hint="what changed on purpose", required=True)
                ],
            )
