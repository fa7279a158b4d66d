"""What carries a verification on, whether gatedeck or another tool drives it."""

from dataclasses import dataclass

from ..base.errors import BadInput, Refused
from ..runs.models import Run
from ..verify import resuming
from ..verify.asking import RESUME_ARGUMENTS
from ..verify.resuming import split_command
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from .claims import find_claim
from .preconditions import RefusedWithRemedy
from .status import Status


@dataclass(frozen=True)
class DecideFirst:
    """The verification waits on a checkpoint."""

    checkpoint_id: str


@dataclass(frozen=True)
class RunGatedeck:
    """A gatedeck command carries on with it."""

    arguments: list[str]


@dataclass(frozen=True)
class ResumeOtherTool:
    """Another tool drives the tree, and must be told to carry on."""

    # What to give to that tool's agent.
    prompt: str
    # The configured command that gives it, if there is one.
    command: list[str] | None
    # Empty unless the tree changed so lately that its agent may still be at work.
    warning: str


NextStep = DecideFirst | RunGatedeck | ResumeOtherTool


def has_begun(status: Status) -> bool:
    """Whether any claim has a folder, which shows that a verification has begun."""
    return any(claim.evidence.folder for claim in status.tree.claims)


def _chosen_option(status: Status, option: int | None) -> str:
    if option is None:
        return ""
    options = status.stall.options if status.stall else ()
    if not options:
        raise BadInput("no round-end decision offers options; leave out --option")
    if not 1 <= option <= len(options):
        raise BadInput(f"the option must be a number from 1 to {len(options)}")
    return options[option - 1]


def other_tool_step(
    workspace: Workspace,
    status: Status,
    claim_id: str | None = None,
    command_line: str | None = None,
    option: int | None = None,
) -> ResumeOtherTool:
    """How to resume another tool's work on a claim; by default, on the stalled one.

    `command_line` takes the place of the configured command. `option` chooses among
    those of a round-end decision, counting from 1.
    """
    decision = _chosen_option(status, option)
    if decision and command_line:
        raise BadInput("--command would drop the chosen option; give only one of them")
    if claim_id:
        claim_id = find_claim(status, claim_id).id
    elif status.stall:
        claim_id = status.stall.claim
    else:
        claim_id = ""
    if command_line:
        command = split_command(command_line)
    else:
        command = resuming.resume_command(workspace, status.tree, claim_id, decision)
    prompt, _settings = resuming.resume_prompt(status.tree, claim_id, decision)
    return ResumeOtherTool(prompt, command, resuming.recent_change_warning(status.tree))


def resume_step(workspace: Workspace, status: Status, selected_claim: str) -> NextStep:
    """What carries the verification on. A stall outranks the `selected_claim`."""
    if not status.tree.claims:
        raise RefusedWithRemedy(
            "There is no verification to resume", "start-verification"
        )
    if status.tree.shared.run is None:
        claim_id = None if status.stall else selected_claim
        return other_tool_step(workspace, status, claim_id)
    for checkpoint in status.checkpoints:
        asked_by_verify = checkpoint.request.resume[:1] == ["verify"]
        if checkpoint.state == "pending" and asked_by_verify:
            return DecideFirst(checkpoint.id)
    if status.tree.live:
        raise Refused("The verification is running already.")
    return RunGatedeck(RESUME_ARGUMENTS)


def swap_test_step(workspace: Workspace, status: Status, claim_id: str) -> NextStep:
    """What takes a claim that was audited and then deferred through its swap test."""
    claim = status.tree.claim(claim_id)
    if claim is None or claim.state != "INTEGRITY_ONLY":
        raise Refused(
            "Only a claim that was audited and then deferred (INTEGRITY_ONLY) "
            "waits for a swap test."
        )
    if status.tree.shared.run or status.config.verify.swaps:
        return RunGatedeck(["verify", claim.id, "--resume", "--swap-variants"])
    return other_tool_step(workspace, status, claim.id)


def rerun_step(status: Status, claim_id: str, tag: str) -> RunGatedeck:
    """What sets one variant aside and runs it again."""
    if not tag or not status.tree.shared.run:
        raise Refused(
            "Only a variant that `gatedeck verify` made can be run again here."
        )
    return RunGatedeck(["verify", claim_id, "--resume", "--rerun", tag])


def start_other_tool(
    workspace: Workspace,
    actor: Actor,
    step: ResumeOtherTool,
    command: list[str],
    *,
    force: bool,
) -> Run:
    """Start `command` detached. Only `force` goes on past the step's warning."""
    if step.warning and not force:
        raise Refused(f"{step.warning} Use --force if it has stopped.")
    actor.require_ready(workspace)
    return resuming.start_resume(workspace, command)
