"""Raw Stage 2 numbers at full precision. No colour and no word here implies a verdict."""

from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from ...core.base.errors import FileError
from ...core.base.files.read import read_end
from ...core.base.text import number, one_line
from ...core.base.values import as_text
from ...core.operations.status import Status
from ...core.verify.evidence.metrics import claim_metrics
from ...core.verify.models import Claim, Variant
from ..live import BACK, FILTER, NEXT_TAB, PREVIOUS_TAB, LiveScreen, ScreenContext
from ..text import diff, joined, labelled, plain
from ..widgets.detail import Detail, tab_title
from ..widgets.filter import Filter
from ..widgets.table import Row, Table


@dataclass(frozen=True)
class _View:
    pinned: Text
    variants: list[Row]
    numbers: list[Row]
    text: Text


def _variant_row(variant: Variant, path: str) -> Row:
    hours = variant.gpu_hours
    cost = (
        f"{number(hours.value)} GPU-h{f' ({hours.field})' if hours.alias else ''}"
        if hours
        else "unknown cost"
    )
    files = ", ".join(result.name for result in variant.results)
    state = files or (
        "unticked"
        if variant.unticked
        else f"no result file{f' ({variant.run_status})' if variant.run_status else ''}"
    )
    return Row(variant.tag, (variant.tag, cost, state), path)


def _file_text(variant: Variant, pattern: str) -> str:
    paths = sorted(variant.folder.glob(pattern))
    try:
        return (
            read_end(paths[0])
            if paths
            else f"There is no {pattern} in this variant's folder."
        )
    except FileError as error:
        return str(error)


class MetricsScreen(LiveScreen[_View]):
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
        columns = ("Name", "Variant", "Main", "Difference", "Main from", "File")
        yield Table(
            "",
            columns,
            id="metrics",
            empty="No matching numbers.",
            optional=("File", "Main from", "Difference"),
            least=22,
        )
        yield Detail()

    def _numbers(self, status: Status, claim: Claim, variant: Variant) -> list[Row]:
        return [
            Row(
                f"{m.file} {m.name}",
                (
                    m.name,
                    as_text(m.value) or "null",
                    as_text(m.main),
                    "" if m.difference is None else f"{m.difference:+.6g}",
                    m.main_source,
                    m.file,
                ),
                self.workspace.relative(variant.folder / m.file),
            )
            for m in claim_metrics(
                self.workspace.root, status.config.verify, claim.id, variant
            )
            if self._filter.matches(m.file, m.name)
        ]

    def fetch(self, status: Status) -> _View:
        claim = status.tree.claim(self._claim_id)
        if claim is None:
            return _View(plain("This claim is gone."), [], [], Text())
        room = max(40, 2 * self.size.width - 30)
        pinned = joined(
            labelled(claim.id, one_line(claim.statement, room) or "no statement"),
            labelled("Main experiment", one_line(claim.main_metric, room)),
        )
        variants = claim.evidence.variants
        rows = [
            _variant_row(variant, self.workspace.relative(variant.folder))
            for variant in variants
        ]
        variant = next(
            (v for v in variants if v.tag == self._variants.key),
            variants[0] if variants else None,
        )
        if variant is None or self.pane == "Numbers":
            return _View(
                pinned,
                rows,
                self._numbers(status, claim, variant) if variant else [],
                Text(),
            )
        return _View(
            pinned,
            rows,
            [],
            plain(_file_text(variant, "*.log"))
            if self.pane == "Log"
            else diff(_file_text(variant, "DIFF.md")),
        )

    def show(self, view: _View) -> None:
        pinned, numbers, detail = (
            self.query_one("#pinned", Static),
            self.query_one("#metrics", Table),
            self.query_one(Detail),
        )
        pinned.border_title = "Raw metrics · nothing here is judged"
        pinned.update(view.pinned)
        self._variants.set_rows(view.variants)
        numbers.display, detail.display = self.pane == "Numbers", self.pane != "Numbers"
        numbers.retitle(tab_title(self.PANES, self.pane))
        numbers.set_rows(view.numbers)
        detail.show(
            view.text, (self._variants.key, self.pane), tab_title(self.PANES, self.pane)
        )

    def action_rerun(self) -> None:
        tag = self._variants.key
        if not tag or not self.status or not self.status.tree.shared.run:
            self.toast(
                "Only a variant that `gatedeck verify` made can be run again here.",
                bad=True,
            )
            return
        message = (
            "The variant's folder and the claim's variant audit are set aside, "
            "not deleted. The deploy gate opens again."
        )
        self.launch(
            f"Run {tag} again",
            lambda _: ["verify", self._claim_id, "--resume", "--rerun", tag],
            message=message,
        )
