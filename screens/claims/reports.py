"""The Markdown reports, rendered."""

from pathlib import Path
from typing import ClassVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from ...core.base.files.source import Source, Stamp
from ...core.operations.status import Status
from ...core.verify.evidence.shared_files import markdown_at
from ...core.verify.layout import VERIFY
from ..live import BACK, LiveScreen, ScreenContext
from ..widgets.detail import Detail, markdown
from ..widgets.table import Row, Table

_View = tuple[list[Row], str, RenderableType]


class ReportsScreen(LiveScreen[_View]):
    DEFAULT_CSS = "ReportsScreen Table { height: 5; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "app.focus_next", "Files or text"),
        BACK,
    ]

    def __init__(self, context: ScreenContext, claim_id: str) -> None:
        super().__init__(context)
        self._claim_id = claim_id
        self._files = Table(
            "Reports, as written",
            ("File",),
            id="reports",
            empty="No Markdown reports in verify/ yet.",
        )
        self._rendered: tuple[tuple[Path, Stamp | None] | None, RenderableType] = (
            None,
            "",
        )

    def body(self) -> ComposeResult:
        yield self._files
        yield Detail()

    def fetch(self, status: Status) -> _View:
        source, claim = Source(self.workspace.root), status.tree.claim(self._claim_id)
        shared = sorted(
            source.files(self.workspace.root / VERIFY),
            key=lambda path: path != status.tree.shared.report_path,
        )
        own = (
            list(source.walk(claim.evidence.folder, 2))
            if claim and claim.evidence.folder
            else []
        )
        paths = {
            source.relative(path): path
            for path in shared + own
            if path.suffix.lower() == ".md"
        }
        name = self._files.key if self._files.key in paths else next(iter(paths), "")
        if name and self._rendered[0] != (
            version := (paths[name], source.stamp(paths[name]))
        ):
            text = markdown_at(source, paths[name])
            self._rendered = (
                version,
                markdown(
                    text or "".join(problem.message for problem in source.problems)
                ),
            )
        return [Row(name, (name,), name) for name in paths], name, self._rendered[1]

    def show(self, view: _View) -> None:
        rows, name, document = view
        self._files.set_rows(rows)
        self.query_one(Detail).show(document, name, name)
