"""The parts of a checkpoint that every kind shows in the same way."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.text import Text

from ...core.base import clock
from ...core.base.files.write import to_json
from ...core.base.text import one_line, short_id
from ...core.base.values import as_object, as_text, as_texts
from ...core.checkpoints.models import Checkpoint, Signature
from ...core.operations.preconditions import stale_message
from ...core.operations.status import Status
from ...core.spend.approval import SpendPlan
from .. import theme
from ..highlight import highlighted
from ..links import FileLink, linked
from ..text import facts, joined, muted, plain, state_text
from ..widgets.detail import markdown

_MOST_FILES_LISTED = 50


def find_checkpoint(status: Status | None, checkpoint_id: str) -> Checkpoint | None:
    if status is None:
        return None
    return next((each for each in status.checkpoints if each.id == checkpoint_id), None)


def json_line(value: object) -> str:
    """JSON on one line, as it would be typed."""
    return to_json(value, indent=None).strip()


def json_text(value: object) -> Text:
    return Text("\n").join(highlighted(to_json(value).rstrip(), "value.json"))


def ticked_in_answer(
    checkpoint: Checkpoint, answer_key: str, offered: Sequence[str]
) -> Sequence[str]:
    """The ids that an answer lists. Without such a list it covers all of them."""
    recorded = as_object(checkpoint.answer).get(answer_key)
    return offered if recorded is None else as_texts(recorded)


def key_warnings(plan: SpendPlan) -> Text:
    """A line for each key that would leave its vendor, or travel unencrypted."""
    return joined(*(plain(f"⚠ {each}.", theme.ALARM) for each in plan.key_warnings))


def state_line(checkpoint: Checkpoint) -> Text:
    """The state, kind and age; or what made it stale."""
    if checkpoint.state == "stale":
        return plain(stale_message(checkpoint), theme.ALARM)
    request = checkpoint.request
    asked = f"{one_line(request.kind, 30)}, asked {clock.ago(request.asked.at)}"
    return joined(state_text(checkpoint.state), muted(asked), separator=" · ")


def _end_of(path: str) -> str:
    parts = path.split("/")
    return path if len(parts) <= 2 else "/".join(["…", *parts[-2:]])


def _bound_files(checkpoint: Checkpoint) -> Text | str:
    """The files that must not change between the question and the work."""
    names = list(checkpoint.request.inputs)
    more = len(names) - _MOST_FILES_LISTED
    links = [
        linked(_end_of(name), FileLink(name)) for name in names[:_MOST_FILES_LISTED]
    ]
    return joined(*links, f"and {more:,} more" if more > 0 else None) or "none"


def _signature_text(signature: Signature) -> str:
    who = f"{signature.by} on {signature.host}"
    if signature.commit:
        who += f" at {short_id(signature.commit)}"
    return f"{who}, {clock.iso(signature.at)}"


def audit_trail(checkpoint: Checkpoint) -> Text:
    """Who asked, who decided what, and how the checkpoint ended."""
    trail = [("Asked by", _signature_text(checkpoint.request.asked))]
    decision = checkpoint.decision
    if decision:
        label = "Approved by" if checkpoint.approved else "Rejected by"
        where = "at a terminal" if decision.terminal else "not at a terminal"
        trail.append((label, f"{_signature_text(decision.decided)}, {where}"))
    trail += [("Note", checkpoint.note), ("Answer", as_text(checkpoint.answer))]
    receipt = checkpoint.receipt
    if receipt:
        closed = f"{clock.iso(receipt.closed.at)} {receipt.run_id or ''}"
        trail.append((receipt.outcome.capitalize(), closed))
    return facts(
        *trail, ("Id", checkpoint.id), ("Covered files", _bound_files(checkpoint))
    )


def asker_text(checkpoint: Checkpoint) -> list[RenderableType]:
    """What the asker wrote, if anything, and a blank line after it."""
    detail = checkpoint.request.detail
    return [markdown(detail), Text()] if detail else []


def request_text(
    checkpoint: Checkpoint, *, with_plan: bool = False
) -> list[RenderableType]:
    """What the asker wrote, its plan as JSON if wanted, and the audit trail."""
    request = checkpoint.request
    parts = asker_text(checkpoint)
    if with_plan and request.plan is not None:
        parts += [json_text(request.plan), Text()]
    return [*parts, audit_trail(checkpoint)]
