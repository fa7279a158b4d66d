"""A screen of one workspace: its top bar, the ways back, and launching work there."""

from collections.abc import Callable, Sequence
from functools import partial

from rich.text import Text
from textual.binding import Binding

from ..core.base.process import command_line
from ..core.runs.models import Run
from . import keys
from .arrangement import STACKED_WIDTH
from .barred import BarredScreen
from .context import ScreenContext, WatchRun
from .dialog import Dialog, FormField, FormValues
from .links import OpenLink, SubjectLink
from .tabs import top_bar

BACK_TO_FLEET = keys.worded(keys.QUIT, "Back to fleet", "Back to the fleet; runs go on")


class WorkspaceScreen(BarredScreen):
    """A screen that has a workspace, and may start commands in it."""

    def __init__(self, context: ScreenContext) -> None:
        root = context.workspace.root
        super().__init__(context.actor, root, root.name)
        self.context = context
        self.workspace = context.workspace
        # Whether a fleet has opened this very screen, so that going back leads there.
        self.leads_back_to_fleet = False

    def top_line(self, width: int) -> Text:
        return top_bar(self.context.index, self.actor, self.app.current_mode, width)

    # Going back.

    def offered_keys(self) -> list[Binding]:
        offered = super().offered_keys()
        if self.context.is_in_fleet and keys.QUIT in offered:
            # First, so that no terminal is too narrow to say it.
            offered.remove(keys.QUIT)
            way_back = BACK_TO_FLEET
            if self.app.size.width < STACKED_WIDTH:
                way_back = keys.worded(way_back, "Fleet")
            offered.insert(0, way_back)
        return offered

    def leave_screen(self) -> None:
        if len(self.app.screen_stack) == 1:
            self.leave_tab()
        elif self.leads_back_to_fleet:
            self.app.exit()
        else:
            self.app.pop_screen()

    def leave_tab(self) -> None:
        """Go back to the first panel, from there to the Overview, and on to a fleet."""
        first = self.frame.first
        is_overview = self.app.current_mode == "overview"
        if self.frame.current is not first:
            self.frame.go_to_panel(first)
        elif self.leads_back_to_fleet or (is_overview and self.context.is_in_fleet):
            self.app.exit()
        elif not is_overview:
            self.post_message(OpenLink(SubjectLink("overview")))

    # Long work is the equivalent gatedeck command, started as a detached run.

    def launch(
        self, title: str, arguments: list[str], *, message: str = "", watch: bool = True
    ) -> None:
        """Confirm a gatedeck command and start it. With `watch`, open its log."""
        dialog = Dialog(title, "Start", command_line(arguments), message=message)
        self.confirm(dialog, lambda _values: self._start_run(arguments, watch=watch))

    def launch_from_form(
        self,
        title: str,
        fields: Sequence[FormField],
        make_arguments: Callable[[FormValues], list[str]],
        *,
        message: str = "",
        watch: Callable[[], None] | None = None,
    ) -> None:
        """As `launch`, for a command whose arguments the operator fills in.

        `watch` shows the work, in place of its log.
        """

        def command(values: FormValues) -> str:
            return command_line(make_arguments(values))

        def on_accept(values: FormValues) -> None:
            self._start_run(make_arguments(values), watch=watch is None)
            if watch:
                watch()

        dialog = Dialog(title, "Start", command, message=message, fields=fields)
        self.confirm(dialog, on_accept)

    def _start_run(self, arguments: list[str], *, watch: bool) -> None:
        from ..core.operations import runs  # looking needs no back end

        start = partial(runs.launch, self.workspace, self.actor, arguments)
        self.start_and_watch(start, watch=watch)

    def start_and_watch(self, start: Callable[[], Run], *, watch: bool = True) -> None:
        """Start a run in a thread. With `watch`, open its log."""

        def on_started(run: Run) -> None:
            self.toast(f"Started as run {run.id}")
            # The operator may have moved to another screen while the run started.
            if watch and self.is_current:
                self.app.post_message(WatchRun(since=run.record.created_at))

        self.run_operation(start, on_started)
