"""The raw numbers of a claim's variants, at full precision.

They are for reading before anything is judged, so no colour or word implies a verdict.
"""

from dataclasses import dataclass, field
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from ...core.base.errors import FileError
from ...core.base.files.read import read_end
from ...core.base.text import number, one_line
from ...core.base.values import as_text
from ...core.operations import verify_next_step
from ...core.operations.status import Status
from ...core.verify.models import Claim, Variant
from ...core.workspace.roots import Workspace
from ..context import ScreenContext
from ..keys import BACK, FILTER, NEXT_TAB, PREVIOUS_TAB
from ..live import LiveScreen
from ..selection import selected_or_first
from ..text import diff_text, joined, labelled, plain
from ..widgets.detail import Detail
from ..widgets.filter import Filter, matches_filter
from ..widgets.table import Row, Table

_NAME_WIDTH = 36


@dataclass(frozen=True)
class MetricsInputs:
    """The claim, and what the operator has chosen on its Metrics screen."""

    claim_id: str
    variant_tag: str
    filter_text: str
    pane: str
    width: int


@dataclass(frozen=True)
class MetricsView:
    """A claim's variants, and either the numbers or a file of the selected one."""

    heading: Text
    variant_rows: list[Row]
    number_rows: list[Row] = field(default_factory=list[Row])
    file_text: Text = field(default_factory=Text)


def _heading(claim: Claim, width: int) -> Text:
    # Each gets about two lines, less the room for its label.
    longest = max(40, 2 * width - 30)
    return joined(
        labelled(claim.id, one_line(claim.statement, longest) or "no statement"),
        labelled("Main experiment", one_line(claim.main_metric, longest)),
    )


def _cost_text(variant: Variant) -> str:
    hours = variant.gpu_hours
    if hours is None:
        return "unknown cost"
    text = f"{number(hours.value)} GPU-h"
    if hours.alias:
        text += f" ({hours.field})"
    return text


def _results_text(variant: Variant) -> str:
    if variant.results:
        return ", ".join(path.name for path in variant.results)
    if variant.unticked:
        return "unticked"
    if variant.run_status:
        return f"no result file ({variant.run_status})"
    return "no result file"


def _variant_row(workspace: Workspace, variant: Variant) -> Row:
    cells = (variant.tag, _cost_text(variant), _results_text(variant))
    return Row(variant.tag, cells, workspace.relative(variant.folder))


def _end_of(name: str) -> str:
    """A long path without its start, since the end says what was measured."""
    if len(name) <= _NAME_WIDTH:
        return name
    return "…" + name[1 - _NAME_WIDTH :]


def _number_rows(
    context: ScreenContext, status: Status, claim: Claim, variant: Variant, wanted: str
) -> list[Row]:
    """A variant's numbers that match the filter `wanted`, the most telling first."""
    comparison = context.index.comparison(status, claim)
    (numbers,) = [
        each for each in comparison.variants if each.variant.tag == variant.tag
    ]
    rows: list[Row] = []
    for metric in numbers.metrics:
        if not matches_filter(wanted, metric.file, metric.name):
            continue
        difference = ""
        if metric.difference is not None:
            difference = f"{metric.difference:+.6g}"
        # As text, because a table would round a number.
        cells = (
            _end_of(metric.name),
            as_text(metric.value) or "null",
            as_text(metric.main),
            difference,
            ", ".join(metric.flags),
            metric.main_source,
            metric.file,
        )
        path = context.workspace.relative(numbers.path_of(metric))
        rows.append(Row(f"{metric.file} {metric.name}", cells, path))
    return rows


def _read_variant_file(variant: Variant, pattern: str) -> str:
    """The end of the first file that matches `pattern`, or why it cannot be shown."""
    paths = sorted(variant.folder.glob(pattern))
    if not paths:
        return f"There is no {pattern} in this variant's folder."
    try:
        return read_end(paths[0])
    except FileError as error:
        return str(error)


class MetricsScreen(LiveScreen[MetricsInputs, MetricsView]):
    """One claim's variants, above the numbers, log or diff of the selected one."""

    PANES = ("Numbers", "Log", "Diff")
    DEFAULT_CSS = """
    MetricsScreen #pinned { height: auto; max-height: 5; }
    MetricsScreen #variants { height: auto; min-height: 3; max-height: 6; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        FILTER,
        NEXT_TAB,
        PREVIOUS_TAB,
        Binding(
            "R", "rerun", "Run again", tooltip="Set this variant aside and run it again"
        ),
        BACK,
    ]

    def __init__(self, context: ScreenContext, claim_id: str) -> None:
        super().__init__(context)
        self._claim_id = claim_id
        self._variants = Table(
            "Variants",
            ("Variant", "Cost", "Results"),
            id="variants",
            empty="This claim has no variants.",
        )
        self._filter = Filter("part of a name")

    def body(self) -> ComposeResult:
        yield Static(id="pinned", classes="panel")
        yield self._variants
        yield self._filter
        yield Table(
            "",
            ("Name", "Variant", "Main", "Difference", "Flags", "Main from", "File"),
            id="metrics",
            empty="No matching numbers.",
            optional=("File", "Main from", "Difference"),
            min_column_width=_NAME_WIDTH,
        )
        yield Detail()

    def gather(self) -> MetricsInputs:
        return MetricsInputs(
            claim_id=self._claim_id,
            variant_tag=self._variants.key,
            filter_text=self._filter.value,
            pane=self.pane,
            width=self.size.width,
        )

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: MetricsInputs
    ) -> MetricsView:
        workspace = context.workspace
        claim = status.tree.claim(inputs.claim_id)
        if claim is None:
            return MetricsView(plain("This claim is gone."), variant_rows=[])
        heading = _heading(claim, inputs.width)
        variants = claim.evidence.variants
        rows = [_variant_row(workspace, variant) for variant in variants]

        variant = selected_or_first(variants, inputs.variant_tag, lambda each: each.tag)
        if variant is None:
            return MetricsView(heading, rows)
        if inputs.pane == "Log":
            log = plain(_read_variant_file(variant, "*.log"))
            return MetricsView(heading, rows, file_text=log)
        if inputs.pane == "Diff":
            diff = diff_text(_read_variant_file(variant, "DIFF.md"))
            return MetricsView(heading, rows, file_text=diff)
        numbers = _number_rows(context, status, claim, variant, inputs.filter_text)
        return MetricsView(heading, rows, number_rows=numbers)

    def show(self, view: MetricsView) -> None:
        heading = self.query_one("#pinned", Static)
        heading.border_title = "Raw metrics · nothing here is judged"
        heading.update(view.heading)
        self._variants.set_rows(view.variant_rows)

        # The numbers and the file take turns in one place, under the same tabs.
        numbers = self.query_one("#metrics", Table)
        numbers.display = self.pane == "Numbers"
        numbers.set_title(self.pane_tabs())
        numbers.set_rows(view.number_rows)
        detail = self.query_one(Detail)
        detail.display = self.pane != "Numbers"
        subject = (self._variants.key, self.pane)
        detail.show(view.file_text, subject=subject, title=self.pane_tabs())

    def action_rerun(self) -> None:
        if self.status is None:
            return
        tag = self._variants.key
        message = (
            "The variant's folder and the claim's variant audit are set aside, "
            "not deleted. The deploy gate opens again."
        )
        with self.errors_as_toasts():
            step = verify_next_step.rerun_step(self.status, self._claim_id, tag)
            self.launch(f"Run {tag} again", step.arguments, message=message)
