"""The keys of the Claims screen that carry a verification on."""

import shlex
from functools import partial

from ...core.operations import verify_next_step
from ...core.operations.verify_next_step import (
    DecideFirst,
    NextStep,
    ResumeOtherTool,
    RunGatedeck,
)
from ...core.runs.models import Run
from .. import theme
from ..context import ScreenContext
from ..dialog import Dialog, FormField, FormValues
from ..links import OpenLink, SubjectLink
from ..live import InputsT, LiveScreen, ViewT
from ..text import facts, joined, plain


def _start_other_tool(
    context: ScreenContext, step: ResumeOtherTool, values: FormValues
) -> Run:
    command = verify_next_step.split_command(values["Command"])
    # Forced, because the dialog showed the step's warning and the operator went on.
    return verify_next_step.start_other_tool(
        context.workspace, context.actor, step, command, force=True
    )


class ResumingScreen(LiveScreen[InputsT, ViewT]):
    """The base of the Claims screen, which can offer any `NextStep`."""

    def take_step(self, title: str, step: NextStep, decision: str = "") -> None:
        match step:
            case DecideFirst():
                self.post_message(OpenLink(SubjectLink("inbox", step.checkpoint_id)))
            case RunGatedeck():
                self.launch(title, step.arguments)
            case ResumeOtherTool():
                self._offer_other_tool(step, decision)

    def _offer_other_tool(self, step: ResumeOtherTool, decision: str) -> None:
        message = joined(
            facts(("Decision", decision)), plain(step.warning, theme.NEEDS_YOU)
        )
        if step.command is not None:
            field = FormField(
                "Command", default=shlex.join(step.command), required=True
            )
            dialog = Dialog(
                "Resume as a detached run",
                "Start",
                lambda values: values["Command"],
                message=message,
                fields=[field],
            )
            start = partial(_start_other_tool, self.context, step)
            self.confirm(
                dialog, lambda values: self.start_and_watch(partial(start, values))
            )
            return

        def on_close(values: FormValues | None) -> None:
            if values is not None:
                self.copy_to_clipboard(step.prompt)

        advice = (
            "Give this to the agent that drives the tree. To start it from here, "
            "put a line like this under [verify] in gatedeck.toml:\n"
            'resume_command = ["my-agent", "{prompt}"]'
        )
        # Not through `confirm`: copying changes nothing, so read-only mode allows it.
        dialog = Dialog("Resume", "Copy", step.prompt, message=joined(message, advice))
        self.open_dialog(dialog, on_close)
