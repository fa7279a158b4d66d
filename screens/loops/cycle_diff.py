"""The screen that shows the edit that one cycle made."""

from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from ...core.base.git import GitError
from ...core.operations.loops import commit_diff
from ...core.operations.status import Status
from ...core.workspace.roots import Workspace
from ...store import loop_queries
from ...store.loop_queries import CycleRow
from ..context import ScreenContext
from ..keys import BACK
from ..live import LiveScreen
from ..text import diff_text, joined, labelled, plain
from ..widgets.detail import Detail
from .cycle_text import kept_or_rejected


@dataclass(frozen=True)
class CycleDiffInputs:
    """The cycle to show, and its text if that has been fetched before."""

    domain: str
    cycle: CycleRow
    previous: Text | None


def _commit_text(workspace: Workspace, commit: str) -> Text:
    if not commit:
        return plain("This cycle names no commit.")
    try:
        return diff_text(commit_diff(workspace, commit))
    except GitError as error:
        return plain(f"No diff for {commit}: {error}", "yellow")


class CycleDiffScreen(LiveScreen[CycleDiffInputs, Text]):
    """A cycle's commit or, for a rejected edit, the stash that holds it."""

    AUTO_FOCUS = "Detail"
    BINDINGS: ClassVar[list[BindingType]] = [BACK]

    def __init__(self, context: ScreenContext, domain: str, cycle: CycleRow) -> None:
        super().__init__(context)
        self._domain = domain
        self._cycle = cycle
        self._text: Text | None = None

    def body(self) -> ComposeResult:
        outcome = kept_or_rejected(self._cycle)
        yield Detail(f"{self._domain} · cycle {self._cycle.iteration} · {outcome}")

    def gather(self) -> CycleDiffInputs:
        return CycleDiffInputs(self._domain, self._cycle, previous=self._text)

    @staticmethod
    def fetch(context: ScreenContext, status: Status, inputs: CycleDiffInputs) -> Text:
        # A commit never changes, so git is asked only once.
        if inputs.previous is not None:
            return inputs.previous
        cycle = inputs.cycle
        commit = cycle.commit_sha
        gate_line = None
        gate = loop_queries.gate_verdict(context.database, inputs.domain, cycle)
        if gate:
            gate_line = labelled("Gate", f"{gate.reason}: {gate.diagnostic}")
            commit = commit or gate.stash
        return joined(
            gate_line,
            labelled("Changed", cycle.artifact_edited),
            _commit_text(context.workspace, commit),
        )

    def show(self, view: Text) -> None:
        self._text = view
        self.query_one(Detail).show(view)
