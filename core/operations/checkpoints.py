"""Listing, asking and deciding checkpoints, and restarting the command that asked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.errors import FileError, Refused, Waiting
from ..base.files.records import validate
from ..base.files.source import Source
from ..base.progress import Inform, ignore
from ..base.values import Object
from ..checkpoints import actions, read
from ..checkpoints.actions import withdraw as withdraw
from ..checkpoints.models import ApproveOrReject, Checkpoint, Question
from ..runs.actions import new_id
from ..runs.models import Run
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from . import kinds, runs
from .results import Listing

MAX_QUESTION_BYTES = 8 * 2**20


class CheckpointListing(Listing[Checkpoint]):
    """Checkpoints, whose JSON is the `checkpoints` list of the status."""

    def as_json(self) -> list[object]:
        return [kinds.checkpoint_json(checkpoint) for checkpoint in self.items]


def inbox(workspace: Workspace) -> CheckpointListing:
    """Every checkpoint: those that wait first, and then the newest."""
    source = Source(workspace.root)
    checkpoints = read.load_all(workspace, source)
    return CheckpointListing(checkpoints, source.problems)


@dataclass(frozen=True)
class CheckpointInFull:
    """A checkpoint with all that was asked, which is too long for a list."""

    checkpoint: Checkpoint

    def as_json(self) -> Object:
        request = self.checkpoint.request
        return {
            **kinds.checkpoint_json(self.checkpoint),
            "detail": request.detail,
            "plan": request.plan,
            "inputs": request.inputs,
        }


def look_up(workspace: Workspace, checkpoint_id: str) -> CheckpointInFull:
    return CheckpointInFull(read.get(workspace, checkpoint_id))


@dataclass(frozen=True)
class Asked:
    """A question as it stands. `waiting_on` is its id if time ran out first."""

    checkpoint: Checkpoint
    waiting_on: str | None = None

    def as_json(self) -> Object:
        return kinds.checkpoint_json(self.checkpoint)


def names_to_bind(workspace: Workspace, paths: Iterable[Path]) -> list[str]:
    """Paths as a question names them: from the root, each once, and in order."""
    # Only the folder is resolved, so that a link is bound by its own name.
    names = {workspace.relative(path.parent.resolve() / path.name) for path in paths}
    return sorted(names)


def plan_warning(
    kind: str, make_question: Callable[[], Question], plan_path: Path
) -> str | None:
    """Why a deploy question will not get the deploy screen, if it will not."""
    if kind != kinds.DEPLOY.name:
        return None
    plan = make_question().plan
    try:
        validate(kinds.DEPLOY.plan_model, plan, plan_path)
    except FileError as error:
        return (
            "the operator gets the generic screen, "
            f"because this is no DeployPlan: {error}"
        )
    return None


def ask(
    workspace: Workspace,
    actor: Actor,
    make_question: Callable[[], Question],
    *,
    timeout: float | None = None,
    inform: Inform = ignore,
) -> Asked:
    """Wait for the operator's decision, for at most `timeout` seconds.

    `make_question` is called more than once, and again whenever the question is stale.
    """
    try:
        checkpoint = actions.ask(
            workspace,
            actor,
            lambda: kinds.with_synopsis(workspace, make_question()),
            new_id("ask"),
            timeout=timeout,
            inform=inform,
        )
    except Waiting as waiting:
        checkpoint = read.get(workspace, waiting.checkpoint_id)
        return Asked(checkpoint, waiting_on=checkpoint.id)
    return Asked(checkpoint)


def _why_not_restartable(workspace: Workspace, checkpoint: Checkpoint) -> str | None:
    if checkpoint.receipt:
        return f"This checkpoint is closed ({checkpoint.state}): nothing is left to do."
    if checkpoint.is_foreign:
        return "Another clone asked this. It gets the answer once you commit and push."
    if read.asker_is_alive(workspace, checkpoint.id):
        return "The command that asked is still waiting, and needs no restart."
    if not kinds.was_asked_by_gatedeck(checkpoint):
        return "Another program asked this. It gets the answer when it asks again."
    return None


def restart_arguments(workspace: Workspace, checkpoint: Checkpoint) -> list[str] | None:
    """The gatedeck command that asked and left, if one must be restarted."""
    if _why_not_restartable(workspace, checkpoint):
        return None
    return checkpoint.request.resume


def require_restartable(workspace: Workspace, checkpoint: Checkpoint) -> list[str]:
    """The command that `restart_asker` would start. Refuses if there is none."""
    reason = _why_not_restartable(workspace, checkpoint)
    if reason:
        raise Refused(reason)
    if checkpoint.state == "pending":
        raise Refused("It still waits for your answer.")
    return checkpoint.request.resume


def restart_asker(workspace: Workspace, actor: Actor, checkpoint_id: str) -> Run:
    """Start the command that asked and left, as a detached run.

    It collects its answer, or asks anew if its question has gone stale.
    """
    checkpoint = read.get(workspace, checkpoint_id)
    return runs.launch(workspace, actor, require_restartable(workspace, checkpoint))


@dataclass(frozen=True)
class Decided:
    """A recorded decision, and what became of the command that asked."""

    checkpoint: Checkpoint
    # The command that must run for the decision to take effect, if its asker has left.
    restart_arguments: list[str] | None
    # That command, if it was started.
    run: Run | None

    def as_json(self) -> Object:
        return kinds.checkpoint_json(self.checkpoint)


def decide(
    workspace: Workspace,
    actor: Actor,
    checkpoint_id: str,
    verdict: ApproveOrReject,
    *,
    note: str = "",
    answer: Any = None,
    restart: bool | None = None,
    inform: Inform = ignore,
) -> Decided:
    """Record a decision, and with `restart` start the asker again if it has left.

    When `restart` is None, `continue_after_decision` in the config says which.
    """
    checkpoint = read.get(workspace, checkpoint_id)
    if verdict == "approve" and checkpoint.state == "pending":
        kinds.check_approval(workspace, checkpoint, note, answer)
        spend_plan = kinds.SPEND.plan_of(checkpoint)
        for warning in spend_plan.key_warnings if spend_plan else ():
            inform(f"warning: {warning}")
    # Looked up first: an asker that is waiting now collects the decision and leaves,
    # and would then look like one that needs a restart.
    arguments = restart_arguments(workspace, checkpoint)

    checkpoint = actions.decide(workspace, actor, checkpoint_id, verdict, note, answer)
    # Said at once, because the decision stands even if the restart fails.
    inform(f"{checkpoint.id} {checkpoint.state}")

    if restart is None:
        restart = workspace.config_for_brakes().checkpoints.continue_after_decision
    run = None
    if arguments and restart:
        run = runs.launch(workspace, actor, arguments)
    return Decided(checkpoint, arguments, run)
