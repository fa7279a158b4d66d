"""What a verify tree puts under "Needs you"."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ..base import clock
from ..workspace.attention import Attention, Label
from ..workspace.roots import Workspace
from . import layout
from .models import Claim
from .read import VerifyTree
from .stalls import STALL_TARGET, Stall, last_change

if TYPE_CHECKING:
    from .records import VerificationState


def _claim_item(
    workspace: Workspace, claim: Claim, label: Label, title: str, detail: str
) -> Attention:
    if claim.reported:
        path = claim.reported.path
    else:
        path = workspace.relative(claim.evidence.folder or workspace.root)
    return Attention(
        id=f"claim-{label.lower()}:{claim.id}",
        label=label,
        title=f"{claim.id}: {title}",
        detail=detail,
        subject="claims",
        target=claim.id,
        evidence=title + detail,
        path=path,
    )


def _disagreement_item(workspace: Workspace, claim: Claim, reported: str) -> Attention:
    title = f"reported {reported}, but the evidence gives {claim.state}"
    conclusion = claim.assessment.steps[-1].text
    return _claim_item(workspace, claim, "DISAGREES", title, conclusion)


def _unconfirmed_item(workspace: Workspace, claim: Claim, reported: str) -> Attention:
    title = f"reported {reported}, which its files do not confirm"
    detail = f"{claim.assessment.headline}."
    if any(variant.passages for variant in claim.evidence.variants):
        detail += f" To read the prose and confirm it: gatedeck judge {claim.id}"
    item = _claim_item(workspace, claim, "UNCONFIRMED", title, detail)
    # Release 0.1.0 called this a disagreement, and its dismissals still hold.
    as_released = _disagreement_item(workspace, claim, reported)
    return replace(item, evidence=as_released.evidence, former_id=as_released.id)


def _claim_items(
    workspace: Workspace, claim: Claim, stall: Stall | None
) -> list[Attention]:
    items: list[Attention] = []
    reported = claim.reported.value if claim.reported else ""
    if claim.standing == "disagrees":
        items.append(_disagreement_item(workspace, claim, reported))
    elif claim.assessment.contradictions:
        title = "a recorded field contradicts the evidence"
        flags = " ".join(claim.assessment.contradictions)
        items.append(_claim_item(workspace, claim, "DISAGREES", title, flags))
    # The stall's own item already says why its claim has no state.
    if claim.standing == "unconfirmed" and not (stall and stall.claim == claim.id):
        items.append(_unconfirmed_item(workspace, claim, reported))
    if claim.stale:
        title = "its inputs changed after it was checked"
        changes = "; ".join(claim.stale)
        items.append(_claim_item(workspace, claim, "STALE", title, changes))
    return items


def _stall_evidence(stall: Stall) -> str:
    """Stored dismissals hold a digest of exactly this text, so it must not change."""
    return (
        f"TreeHalt(kind={stall.kind!r}, title={stall.title!r}, "
        f"detail={stall.detail!r}, path={stall.path!r}, claim={stall.claim!r})"
    )


def _stall_item(tree: VerifyTree, stall: Stall) -> Attention:
    return Attention(
        id="verify:halt",
        label="HALTED",
        title=stall.title,
        detail=f"The tree last changed {clock.ago(last_change(tree))}. {stall.detail}",
        subject="claims",
        target=STALL_TARGET + stall.claim,
        evidence=_stall_evidence(stall),
        path=stall.path,
    )


def _stopped_item(state: VerificationState) -> Attention:
    cause = state.message or "Its process ended."
    return Attention(
        id="verify:run",
        label="FAILED",
        title=f"Verification stopped in phase {state.phase}",
        detail=f"{cause} Continue with: gatedeck verify --resume",
        subject="claims",
        target=STALL_TARGET,
        evidence=str(state.updated_at),
        path=layout.RUN_STATE,
    )


def verify_items(
    workspace: Workspace, tree: VerifyTree, stall: Stall | None
) -> list[Attention]:
    items: list[Attention] = []
    for claim in tree.claims:
        items += _claim_items(workspace, claim, stall)
    if stall:
        items.append(_stall_item(tree, stall))
    state = tree.shared.run
    # "running" with no live process means that it was killed.
    if state and not tree.live and state.status in ("running", "failed"):
        items.append(_stopped_item(state))
    return items
