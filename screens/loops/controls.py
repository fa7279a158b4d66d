"""The Loops screen's actions: each one's dialog or command line, and its operation.

The functions that take a `ScreenContext` run in a thread, and return what to toast.
"""

from ...core.base.errors import BadInput, Refused
from ...core.base.process import command_line
from ...core.base.text import count, dollars
from ...core.config.loops import Polarity
from ...core.loops.health import LoopHealth
from ...core.loops.models import HIGHER, LOWER
from ...core.loops.summary import candidate_text, guess_text
from ...core.operations import loops
from .. import theme
from ..acting import option_if_set
from ..context import ScreenContext
from ..dialog import Dialog, FormField, FormValues
from ..selection import selected_or_first
from ..text import joined, labelled, plain
from .facts import has_stopped_early

_POLARITIES: dict[str, Polarity] = {"lower": LOWER, "higher": HIGHER}

# The gate. A loop's oracle is the command that measures its metric.


def gate_fields(loop: LoopHealth) -> list[FormField]:
    if loops.can_measure(loop):
        after_hint = "measure it now"
    else:
        after_hint = "the newest measurement"
    return [
        FormField("Before", hint="the last kept value"),
        FormField("After", hint=after_hint),
    ]


def gate_arguments(loop: LoopHealth, values: FormValues) -> list[str]:
    arguments = ["gate", loop.domain.name, "--all"]
    arguments += option_if_set("--before", values["Before"])
    if values["After"]:
        arguments += ["--after", values["After"]]
    elif loops.can_measure(loop):
        arguments.append("--measure")
    return arguments


# Starting.


def start_fields(loop: LoopHealth) -> list[FormField]:
    search = loop.domain.unfinished_search
    cycles = search.progress.max_cycles if search else loop.domain.settings.cycle_cap
    return [FormField("Cycles", default=str(cycles))]


def start_message(loop: LoopHealth, remark: str) -> str:
    """Why it last stopped, if that was not as planned, and what a search will do."""
    lines: list[str] = []
    run = loop.last_run
    if run and has_stopped_early(loop):
        reason = f" ({run.reason})" if run.reason else ""
        lines.append(f"Its last run ended: {run.outcome}{reason}")
    settings = loop.domain.settings
    if settings.is_search:
        workers = count(settings.workers, "worktree")
        lines.append(f"It works in {workers} of its own, and not in your checkout.")
    if remark:
        lines.append(f"Note: {remark}.")
    if settings.agent:
        cap = dollars(settings.max_usd) if settings.max_usd else "the hard limit"
        lines.append(f"Its agent is {settings.agent}, which may spend up to {cap}.")
    return "\n".join(lines)


def start_arguments(loop: LoopHealth, values: FormValues) -> list[str]:
    max_cycles = option_if_set("--max-cycles", values["Cycles"])
    return ["loop", "run", loop.domain.name, *max_cycles]


# Steering.


def note_dialog(domain: str) -> Dialog:
    return Dialog(
        f"A note for the proposer of {domain}",
        "Add",
        lambda values: command_line(["loop", "note", domain, values["Note"]]),
        message="It is in every brief from the next edit on.",
        fields=[FormField("Note", hint="what to try, or to leave", required=True)],
    )


def add_note(context: ScreenContext, domain: str, values: FormValues) -> str:
    loops.add_note(context.workspace, context.actor, domain, values["Note"])
    return "The proposer gets the note with its next brief."


# Halting, and lifting a halt. A domain of None stands for every loop.


def _halt_command(verb: str, domain: str | None, values: FormValues) -> str:
    reason = option_if_set("--reason", values["Reason"])
    return command_line(["loop", verb, domain or "--all", *reason])


def _domain_to_halt(values: FormValues) -> str | None:
    return None if values["Loop"] == "all" else values["Loop"]


def halt_dialog(domain: str) -> Dialog:
    return Dialog(
        "Halt",
        "Halt",
        lambda values: _halt_command("halt", _domain_to_halt(values), values),
        message=(
            "A running loop finishes its cycle first. "
            "Type all as the loop to halt every one."
        ),
        fields=[
            FormField("Reason", required=True),
            FormField("Loop", default=domain, required=True),
        ],
    )


def halt(context: ScreenContext, values: FormValues) -> str:
    domain = _domain_to_halt(values)
    marker = loops.halt(context.workspace, context.actor, domain, values["Reason"])
    return f"Halted by {context.workspace.relative(marker)}"


def lift_halt_dialog(domain: str | None, halt_reason: str) -> Dialog:
    return Dialog(
        "Lift the halt",
        "Lift",
        lambda values: _halt_command("resume", domain, values),
        message=f"Halted because: {halt_reason}",
        fields=[FormField("Reason", hint="why it may go on")],
    )


def lift_halt(context: ScreenContext, domain: str | None, values: FormValues) -> str:
    remaining = loops.resume(context.workspace, context.actor, domain, values["Reason"])
    if remaining:
        return f"Still halted by {context.workspace.relative(remaining[0].path)}"
    return "Halt lifted; s starts the loop."


# Choosing the metric.


def _metric_command(domain: str, values: FormValues) -> str:
    direction = [f"--{values['Better']}"] if values["Better"] else []
    return command_line(["loop", "metric", domain, values["Metric"], *direction])


def metric_dialog(loop: LoopHealth, column: str) -> Dialog:
    """Offers `column`, or else the present metric, beside all that could be chosen."""
    domain = loop.domain
    candidates = domain.candidates
    if not candidates:
        raise Refused(f"{domain.name} offers no choice of metric.")
    offered = selected_or_first(candidates, column, lambda each: each.column)
    offered = offered or candidates[0]
    lines = [labelled(each.column, candidate_text(each)) for each in candidates]
    return Dialog(
        f"Choose the metric of {domain.name}",
        "Write",
        lambda values: _metric_command(domain.name, values),
        message=joined(plain(guess_text(loop), theme.NEEDS_YOU), *lines),
        fields=[
            FormField("Metric", default=offered.column, required=True),
            FormField(
                "Better",
                default=(offered.polarity or "").removesuffix("-is-better"),
                hint="lower or higher",
            ),
        ],
    )


def choose_metric(context: ScreenContext, domain: str, values: FormValues) -> str:
    better = values["Better"].lower()
    if better and better not in _POLARITIES:
        raise BadInput("Better must be lower or higher.")
    chosen = loops.choose_metric(
        context.workspace,
        context.actor,
        domain,
        values["Metric"],
        _POLARITIES.get(better),
    )
    return f"gatedeck.toml now has {chosen.metric}, {chosen.polarity}."


# Removing the lock that a dead loop left.


def unlock_dialog(domain: str, holder: str) -> Dialog:
    command = command_line(["loop", "unlock", domain])
    return Dialog("Remove the lock", "Remove", command, message=holder)


def unlock(context: ScreenContext, domain: str, _values: FormValues) -> str:
    if loops.unlock(context.workspace, context.actor, domain, force=False):
        return "Lock removed."
    return "The lock was gone."
