"""Running gatedeck's own verification of claims."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base.errors import Waiting
from ..base.files.records import FORMAT
from ..base.progress import Inform, ignore
from ..base.values import Object
from ..verify import layout
from ..verify.engine import pipeline
from ..verify.engine.startup import VerifyRequest
from ..verify.models import Claim
from ..verify.summary import claim_json
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from .results import waiting_json


@dataclass(frozen=True)
class Verified:
    """How far a verification got: to its report, or to the checkpoint `waiting_on`."""

    claims: Sequence[Claim] = ()
    # Whether every claim has a final state, which may well be FAIL.
    complete: bool = False
    report: str | None = None
    waiting_on: str | None = None

    def as_json(self) -> Object:
        if self.waiting_on:
            return {**waiting_json(self.waiting_on), "claims": []}
        return {
            "format": FORMAT,
            "status": "done",
            "checkpoint": None,
            "report": self.report,
            "claims": [claim_json(claim) for claim in self.claims],
        }


def verify(
    workspace: Workspace, actor: Actor, request: VerifyRequest, inform: Inform = ignore
) -> Verified:
    """Audit claims and stress-test them. Refuses when the operator says no."""
    actor.require_ready(workspace)
    try:
        result = pipeline.verify(workspace, actor, request, inform)
    except Waiting as waiting:
        return Verified(waiting_on=waiting.checkpoint_id)
    return Verified(result.targets, result.complete, layout.REPORT)
