"""The dialogs and command lines with which the operator settles a loop's gain."""

from rich.text import Text

from ...core.base.process import command_line
from ...core.base.text import count
from ...core.base.values import as_flag
from ...core.loops.confirm.models import DEFAULT_SEEDS
from ...core.loops.confirm.summary import headline
from ...core.loops.health import LoopHealth
from ...core.operations import gains
from ...core.operations.gains import LoopMerge
from .. import theme
from ..acting import option_if_set
from ..context import ScreenContext
from ..dialog import Dialog, FormField, FormValues
from ..text import joined, muted, plain


def confirm_fields(loop: LoopHealth) -> list[FormField]:
    needed = loop.confirmation.seeds_needed if loop.confirmation else None
    # Once the whole gain has a verdict, what is left to learn is where it comes from.
    each = "yes" if loop.confirmation and not needed else "no"
    return [
        FormField("Seeds", default=str(needed or DEFAULT_SEEDS)),
        FormField("Each edit", default=each, hint="yes or no"),
    ]


def confirm_message(loop: LoopHealth) -> str:
    edits = len(loop.claim.edits) if loop.claim else 0
    return (
        "For each seed, the first and the best commit are measured. "
        f"With each edit, all {edits + 1} are."
    )


def confirm_arguments(domain: str, values: FormValues) -> list[str]:
    arguments = ["confirm", domain, *option_if_set("--seeds", values["Seeds"])]
    if as_flag(values["Each edit"]) or values["Each edit"].lower() == "y":
        arguments.append("--each")
    return arguments


def branch_text(merge: LoopMerge) -> Text:
    state = f"not merged into {merge.into or 'HEAD'}" if merge.commits else "merged"
    return joined(merge.branch, muted(state), separator=", ")


def merge_dialog(loop: LoopHealth, merge: LoopMerge) -> Dialog:
    gain = plain("Its gain has not been measured again.", theme.NEEDS_YOU)
    if merge.verdict and loop.confirmation:
        style = "" if merge.verdict == "confirmed" else theme.ALARM
        gain = plain(f"Its gain is {headline(loop.confirmation)}.", style)
    commits = count(merge.commits, "commit")
    return Dialog(
        "Merge the loop's branch",
        "Merge",
        command_line(["loop", "merge", merge.domain]),
        message=joined(f"{commits} from {merge.branch} into {merge.into}.", gain),
    )


def merge(context: ScreenContext, domain: str) -> str:
    merged = gains.merge(context.workspace, context.actor, domain)
    return f"Merged {count(merged.commits, 'commit')} into {merged.into}."
