"""The Search screen's panels and keys."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from rich.text import Text

from ...core.base.errors import GatedeckError
from ...core.base.files.source import stamp_of
from ...core.loops.health import LoopHealth
from ...core.operations import gains, viewing
from ...core.operations.gains import LoopMerge
from ...core.operations.status import Status
from .. import keys
from ..arrangement import Above, Beside
from ..context import ScreenContext
from ..dialog import FormValues
from ..fetch_cache import FetchCache
from ..links import CommitLink
from ..loops.acting import RUN_KEYS, LoopControlScreen
from ..loops.facts import find_loop, metric_text
from ..runs.logs import log_lines
from ..selection import selected_or_first
from ..text import muted
from ..viewer import commit_text
from ..widgets.detail import Detail
from ..widgets.frame import Frame
from ..widgets.panel import FRAME_COLUMNS
from ..widgets.rows import Row
from ..widgets.table import Table
from . import controls, rows
from .gain import search_text, shown_confirmation

_RELOAD_SECONDS = 0.5
_WIDTH_FOR_INTERVALS = 70
_LAYOUT = Above("gain", Beside(Above("workers", "edits"), Above("log", "diff"), 0.6))


@dataclass(frozen=True)
class SearchInputs:
    """Which loop to show, and what is selected in it."""

    domain: str
    worker_key: str
    edit_key: str
    gain_width: int
    cache: FetchCache


@dataclass(frozen=True)
class SearchView:
    """A loop's gain, its workers with one's log, and its edits with one's diff."""

    title: str
    gain: Text
    workers: list[Row] = field(default_factory=list[Row])
    log_path: str = ""
    log_title: str = ""
    log: list[Text] = field(default_factory=list[Text])
    edits: list[Row] = field(default_factory=list[Row])
    diff_link: CommitLink | None = None
    diff: Text = field(default_factory=Text)
    # None if the loop has no branch of gatedeck's.
    merge: LoopMerge | None = None


def _merge_or_none(context: ScreenContext, loop: LoopHealth) -> LoopMerge | None:
    with suppress(GatedeckError):
        return gains.plan_merge(context.workspace, loop)
    return None


def _diff(context: ScreenContext, link: CommitLink | None) -> Text:
    if link is None:
        return muted("There is no diff, since git has no commit here for this.")
    return commit_text(context.workspace, link, is_brief=True)


def _view_of(
    context: ScreenContext, loop: LoopHealth, inputs: SearchInputs
) -> SearchView:
    workspace = context.workspace
    cache = inputs.cache
    confirmation = shown_confirmation(loop)
    start = confirmation.from_commit if confirmation else ""
    if loop.claim:
        resolve = partial(viewing.commit_id, workspace, loop.claim.start)
        start = cache.get("start", loop.claim.start, resolve)
    # No file that the index watches changes with a commit or a merge.
    version = (loop.claim, confirmation, viewing.head_stamp(workspace))
    merge = cache.get("merge", version, partial(_merge_or_none, context, loop))
    branch = controls.branch_text(merge) if merge else None

    workers = rows.worker_rows(workspace, loop)
    worker = selected_or_first(workers, inputs.worker_key, lambda row: row.key)
    log: list[Text] = []
    if worker:
        path = workspace.root / worker.path
        log = cache.get("log", (path, stamp_of(path)), partial(log_lines, path))
    edits = rows.edit_rows(loop, confirmation, start)
    edit = selected_or_first(edits, inputs.edit_key, lambda row: row.key)
    link = edit.link if edit and isinstance(edit.link, CommitLink) else None
    return SearchView(
        title=f"The gain of {loop.domain.name} · {metric_text(loop)}",
        gain=search_text(loop, branch, inputs.gain_width),
        workers=workers,
        log_path=worker.path if worker else "",
        log_title=f"Log of worker {worker.key}" if worker else "",
        log=log,
        edits=edits,
        diff_link=link,
        diff=cache.get("diff", link, partial(_diff, context, link)),
        merge=merge,
    )


class SearchScreen(LoopControlScreen[SearchInputs, SearchView]):
    """A loop's gain, above its workers beside a log, and its edits beside a diff."""

    KEYS = (
        keys.MERGE,
        keys.worded(keys.CHECK, "Confirm", "Measure the gain again, on fresh seeds"),
        *RUN_KEYS,
    )

    def __init__(self, context: ScreenContext, domain: str) -> None:
        super().__init__(context)
        self._domain = domain
        self._cache = FetchCache()
        self._merge: LoopMerge | None = None
        self._gain = Detail(id="gain", grows=False)
        self._workers = Table(
            "Workers", rows.WORKER_COLUMNS, id="workers", optional=("For",)
        )
        self._edits = Table(
            "Kept edits",
            rows.EDIT_COLUMNS,
            id="edits",
            empty="None yet.",
            min_column_width=18,
            grows=True,
        )
        self._log = Detail("Log", id="log", follows_end=True)
        self._diff = Detail("Diff", id="diff")

    def make_frame(self) -> Frame:
        loop = self.selected_loop()
        self._workers.display = bool(loop and loop.running)
        self._log.display = False
        panels = (self._gain, self._workers, self._log, self._edits, self._diff)
        first = "workers" if self._workers.display else "edits"
        frame = Frame(_LAYOUT, *panels, favoured=("gain", "log", "diff"), first=first)
        frame.pinned = "gain"
        return frame

    def on_mount(self) -> None:
        self.set_interval(_RELOAD_SECONDS, self._reload_while_running)

    def _reload_while_running(self) -> None:
        # A log is not in the index, so no change to it is announced.
        if self.is_current and self._workers.display:
            self.reload()

    def selected_loop(self) -> LoopHealth | None:
        return find_loop(self.status, self._domain) if self.status else None

    def gather(self) -> SearchInputs:
        # One more is for the scroll bar.
        width = self.frame.width_of("gain") - FRAME_COLUMNS - 1
        worker = self._workers.key
        return SearchInputs(self._domain, worker, self._edits.key, width, self._cache)

    @staticmethod
    def fetch(
        context: ScreenContext, status: Status, inputs: SearchInputs
    ) -> SearchView:
        loop = find_loop(status, inputs.domain)
        if loop is None:
            return SearchView(inputs.domain, muted("There is no such loop any more."))
        return _view_of(context, loop, inputs)

    def show(self, view: SearchView) -> None:
        self._merge = view.merge
        self._gain.show(view.gain, title=view.title)
        has_begun = bool(view.workers) and not self._workers.display
        was_on_workers = self.frame.current in (self._workers, self._log)
        self._workers.set_rows(view.workers)
        self._workers.display = bool(view.workers)
        if has_begun:
            self.frame.go_to_panel(self._workers)
        elif was_on_workers and not view.workers:
            self.frame.go_to_panel(self._edits)
        has_room = self.frame.width_of("edits") >= _WIDTH_FOR_INTERVALS
        self._edits.optional = () if has_room else ("95% interval", "Claimed")
        self._edits.set_rows(view.edits)
        # The two share a place, which goes to the one that belongs to the focus.
        is_on_edits = self.frame.current in (self._edits, self._diff)
        self._log.display = bool(view.workers) and not (is_on_edits and view.edits)
        self._diff.display = bool(view.edits) and not self._log.display
        self._log.show(view.log, subject=view.log_path, title=view.log_title)
        self._diff.show(view.diff, subject=view.diff_link)

    def enter_label(self, table: Table, row: Row) -> str:
        if table is self._workers:
            return "Log"
        return "View" if row.link else ""

    def open_row(self, table: Table, row: Row) -> None:
        if table is self._workers:
            self.frame.go_to_panel(self._log)
        else:
            super().open_row(table, row)

    def watch_search(self, domain: str) -> None:
        """It is on the screen already."""

    def applies(self, action: str) -> bool:
        loop = self.selected_loop()
        if loop is None:
            return False
        if action == "merge":
            return bool(self._merge and self._merge.commits) and not loop.running
        if action == "check":
            return bool(loop.claim and loop.domain.settings.oracle) and not loop.running
        return super().applies(action)

    def action_check(self) -> None:
        loop = self.selected_loop()
        if loop is None:
            return
        with self.errors_as_toasts():
            gains.require_confirmable(loop)
            self.launch_from_form(
                f"Measure the gain of {self._domain} again",
                controls.confirm_fields(loop),
                partial(controls.confirm_arguments, self._domain),
                message=controls.confirm_message(loop),
            )

    def action_merge(self) -> None:
        loop = self.selected_loop()
        if loop is None or self._merge is None:
            self.toast_error("This loop has no branch of gatedeck's to merge.")
        elif not self._merge.commits:
            self.toast_error(f"{self._merge.branch} is merged already.")
        else:
            dialog = controls.merge_dialog(loop, self._merge)
            self.confirm(dialog, self._run_merge)

    def _run_merge(self, _values: FormValues) -> None:
        def on_merged(message: str) -> None:
            self.toast(message)
            self.reload()

        merge = partial(controls.merge, self.context, self._domain)
        self.run_operation(merge, on_merged)
