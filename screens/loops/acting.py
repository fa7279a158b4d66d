"""The keys of the Loops screen that act on the selected loop."""

from collections.abc import Callable
from functools import partial

from ...core.base.errors import Refused
from ...core.loops.health import LoopHealth
from ...core.operations import loops
from .. import keys
from ..links import OpenLink, SubjectLink
from ..live import InputsT, LiveScreen, ViewT
from . import controls
from .facts import has_stopped_early

RUN_KEYS = (
    keys.worded(keys.RESUME, "Resume", "Lift the halt, or restart a loop that stopped"),
    keys.worded(keys.START, "Start", "Start the loop"),
    keys.worded(keys.HALT, "Halt", "Halt this loop, or all"),
    keys.NOTE,
)
CONTROL_KEYS = (
    *RUN_KEYS,
    keys.worded(keys.CHECK, "Gate", "Run the gate on the working tree"),
    keys.CHOOSE_METRIC,
    keys.UNLOCK,
)


def _is_startable(loop: LoopHealth) -> bool:
    try:
        loops.require_startable(loop)
    except Refused:
        return False
    return True


def _is_resumable(loop: LoopHealth) -> bool:
    has_stopped = has_stopped_early(loop) or loop.domain.unfinished_search is not None
    return bool(loop.halts) or (has_stopped and _is_startable(loop))


_APPLIES_TO: dict[str, Callable[[LoopHealth], bool]] = {
    "resume": _is_resumable,
    "start": _is_startable,
    "halt": lambda loop: not loop.halts and not loop.domain.lists_tries,
    "note": lambda loop: loop.domain.settings.is_search or loop.running,
    "check": lambda loop: loop.domain.baseline.exists,
    "choose_metric": lambda loop: (
        len(loop.domain.candidates) > 1 or loop.domain.guessed
    ),
    "unlock": lambda loop: loop.lock is not None and loop.lock.stale,
}


class LoopControlScreen(LiveScreen[InputsT, ViewT]):
    """The base of a screen about loops, which says which one is selected."""

    def selected_loop(self) -> LoopHealth | None:
        raise NotImplementedError

    def charted_column(self) -> str:
        raise NotImplementedError

    def applies(self, action: str) -> bool:
        loop = self.selected_loop()
        return loop is not None and _APPLIES_TO[action](loop)

    def _loop_or_toast(self) -> LoopHealth | None:
        """The selected loop. If there is none, the operator is told so."""
        loop = self.selected_loop()
        if loop is None:
            self.toast_error("There is no loop here. `gatedeck init` sets one up.")
        return loop

    def action_choose_metric(self) -> None:
        loop = self._loop_or_toast()
        if loop is None:
            return
        with self.errors_as_toasts():
            dialog = controls.metric_dialog(loop, self.charted_column())
            choose = partial(controls.choose_metric, self.context, loop.domain.name)
            self.confirm_and_run(dialog, choose)

    def action_check(self) -> None:
        loop = self._loop_or_toast()
        if loop is None:
            return
        self.launch_from_form(
            f"Run the gate for {loop.domain.name}",
            controls.gate_fields(loop),
            partial(controls.gate_arguments, loop),
        )

    def action_start(self, verb: str = "Start") -> None:
        loop = self._loop_or_toast()
        if loop is None:
            return
        with self.errors_as_toasts():
            loops.require_startable(loop)
            remark = loops.preview_start(self.workspace, loop)
            watch = None
            if loop.domain.settings.is_search:
                watch = partial(self.watch_search, loop.domain.name)
            self.launch_from_form(
                f"{verb} the {loop.domain.name} loop",
                controls.start_fields(loop),
                partial(controls.start_arguments, loop),
                message=controls.start_message(loop, remark),
                watch=watch,
            )

    def watch_search(self, domain: str) -> None:
        """Show the workers of a search that was just started."""
        self.post_message(OpenLink(SubjectLink("gain", domain)))

    def action_note(self) -> None:
        loop = self._loop_or_toast()
        if loop is None:
            return
        domain = loop.domain.name
        add = partial(controls.add_note, self.context, domain)
        self.confirm_and_run(controls.note_dialog(domain), add)

    def action_halt(self) -> None:
        loop = self._loop_or_toast()
        if loop is None:
            return
        dialog = controls.halt_dialog(loop.domain.name)
        self.confirm_and_run(dialog, partial(controls.halt, self.context))

    def action_resume(self) -> None:
        """Lift the loop's narrowest halt. If it has none, start it."""
        loop = self._loop_or_toast()
        if loop is None:
            return
        with self.errors_as_toasts():
            halt = loops.halt_to_lift(loop)
            if halt is None:
                self.action_start("Resume")
                return
            domain = loop.domain.name if halt.scope == "domain" else None
            dialog = controls.lift_halt_dialog(domain, halt.reason)
            lift = partial(controls.lift_halt, self.context, domain)
            self.confirm_and_run(dialog, lift)

    def action_unlock(self) -> None:
        loop = self._loop_or_toast()
        if loop is None or loop.lock is None:
            self.toast_error("This loop holds no lock.")
            return
        domain = loop.domain.name
        dialog = controls.unlock_dialog(domain, loop.lock.holder)
        self.confirm_and_run(dialog, partial(controls.unlock, self.context, domain))
