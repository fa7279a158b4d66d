"""The Markdown reports of a verification, rendered."""

from dataclasses import dataclass
from pathlib import Path

from rich.console import RenderableType

from ...core.base.files.source import Source, Stamp
from ...core.operations.status import Status
from ...core.verify.evidence.shared_files import markdown_at
from ...core.verify.layout import VERIFY
from ..arrangement import Beside
from ..context import ScreenContext
from ..live import LiveScreen
from ..selection import selected_key_or_first
from ..widgets.detail import Detail, markdown
from ..widgets.frame import Frame
from ..widgets.rows import Row
from ..widgets.table import Table

_DEEPEST_FOLDER = 2


@dataclass(frozen=True)
class RenderedReport:
    """A report as it was when its file had this `stamp`."""

    path: Path
    stamp: Stamp | None
    content: RenderableType


@dataclass(frozen=True)
class ReportsInputs:
    """Whose reports to list, which is selected, and the one that was last rendered."""

    claim_id: str
    report_name: str
    previous: RenderedReport | None


@dataclass(frozen=True)
class ReportsView:
    """The list of reports, and the selected one."""

    rows: list[Row]
    report_name: str
    report: RenderedReport | None


def _report_paths(source: Source, status: Status, claim_id: str) -> dict[str, Path]:
    """By name: the main report, the other shared ones, and then the claim's own."""
    main_report = status.tree.shared.report_path
    shared = source.files(source.root / VERIFY)
    paths = sorted(shared, key=lambda path: path != main_report)
    claim = status.tree.claim(claim_id)
    if claim and claim.evidence.folder:
        paths += source.walk(claim.evidence.folder, _DEEPEST_FOLDER)
    return {
        source.relative(path): path for path in paths if path.suffix.lower() == ".md"
    }


def _short_name(name: str) -> str:
    """A path without the claim's folder, which is long and the same for all."""
    _verify, *parts = name.split("/")
    return "/".join(parts[1:] or parts)


def _render(
    source: Source, path: Path, previous: RenderedReport | None
) -> RenderedReport:
    """Render a report, unless `previous` is that very file and it has not changed."""
    stamp = source.stamp(path)
    if previous and previous.path == path and previous.stamp == stamp:
        return previous
    text = markdown_at(source, path)
    if not text:
        text = "".join(problem.message for problem in source.problems)
    return RenderedReport(path, stamp, markdown(text))


class ReportsScreen(LiveScreen[ReportsInputs, ReportsView]):
    """The shared reports and one claim's own, beside the text of the selected one."""

    def __init__(self, context: ScreenContext, claim_id: str) -> None:
        super().__init__(context)
        self._claim_id = claim_id
        self._table = Table(
            "Reports, as written",
            ("File",),
            id="reports",
            empty="No Markdown reports in verify/ yet.",
            has_header=False,
        )
        self._text = Detail()
        self._report: RenderedReport | None = None

    def make_frame(self) -> Frame:
        return Frame(Beside("reports", "detail", 0.3), self._table, self._text)

    def gather(self) -> ReportsInputs:
        return ReportsInputs(self._claim_id, self._table.key, previous=self._report)

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: ReportsInputs
    ) -> ReportsView:
        source = Source(context.workspace.root)
        paths = _report_paths(source, status, inputs.claim_id)
        if not paths:
            return ReportsView(rows=[], report_name="", report=inputs.previous)
        rows = [Row(name, (_short_name(name),), path=name) for name in paths]
        name = selected_key_or_first(paths, inputs.report_name)
        return ReportsView(rows, name, _render(source, paths[name], inputs.previous))

    def show(self, view: ReportsView) -> None:
        self._report = view.report
        self._table.set_rows(view.rows)
        content = view.report.content if view.report else None
        name = view.report_name
        self._text.show(content, subject=name, title=name)

    def enter_label(self, table: Table, row: Row) -> str:
        return "Read"

    def open_row(self, table: Table, row: Row) -> None:
        self.frame.go_to_panel(self._text)
