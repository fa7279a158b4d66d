"""What status shows of a verify tree."""

from ..base import clock
from ..base.values import Object, jsonable
from ..workspace.attention import Attention
from ..workspace.roots import Workspace
from . import layout
from .halts import HALT_TARGET, TreeHalt, last_change
from .models import Claim
from .read import Tree
from .rules import support_text


def claim_json(claim: Claim) -> Object:
    assessment, evidence = claim.assessment, claim.evidence
    return jsonable(
        {
            "id": claim.id,
            "state": claim.state,
            "reported": claim.reported.value if claim.reported else None,
            "agrees": claim.agrees,
            "robustness": assessment.robustness,
            "main_integrity": assessment.main_integrity,
            "main_verdict": support_text(
                evidence.main_verdict.value if evidence.main_verdict else None
            ),
            "statement": claim.statement,
            "phase": assessment.phase,
            "threshold": evidence.settings.threshold.value,
            "summary": assessment.headline,
            "why": assessment.steps,
            "reported_in": claim.reported.source if claim.reported else None,
            "variants": [
                {
                    "tag": o.variant.tag,
                    "agrees": o.agrees,
                    "integrity": o.integrity,
                    "left_out": o.left_out or None,
                }
                for o in assessment.outcomes
            ],
            "flags": assessment.flags,
            "stale": claim.stale,
        }
    )


def _claim_findings(claim: Claim) -> list[tuple[str, str, str]]:
    found: list[tuple[str, str, str]] = []
    if claim.reported and not claim.agrees:
        title = f"reported {claim.reported.value}, but the evidence gives {claim.state}"
        found.append(("DISAGREES", title, claim.assessment.steps[-1].text))
    elif claim.assessment.flags:
        found.append(
            (
                "DISAGREES",
                "a recorded field contradicts the evidence",
                " ".join(claim.assessment.flags),
            )
        )
    if claim.stale:
        found.append(
            ("STALE", "its inputs changed after it was checked", "; ".join(claim.stale))
        )
    return found


def attention(
    workspace: Workspace, tree: Tree, halt: TreeHalt | None
) -> list[Attention]:
    items: list[Attention] = []
    for claim in tree.claims:
        for label, title, detail in _claim_findings(claim):
            path = (
                claim.reported.path
                if claim.reported
                else workspace.relative(claim.evidence.folder or workspace.root)
            )
            item_id = f"claim-{label.lower()}:{claim.id}"
            items.append(
                Attention(
                    item_id,
                    label,
                    f"{claim.id}: {title}",
                    detail,
                    "claims",
                    claim.id,
                    title + detail,
                    path,
                )
            )
    if halt:
        detail = f"The tree last changed {clock.ago(last_change(tree))}. {halt.detail}"
        items.append(
            Attention(
                "verify:halt",
                "HALTED",
                halt.title,
                detail,
                "claims",
                HALT_TARGET + halt.claim,
                str(halt),
                halt.path,
            )
        )
    run = tree.shared.run
    if run and not tree.live and run.status in ("running", "failed"):
        title = f"Verification stopped in phase {run.phase}"
        detail = f"{run.message or 'Its process ended.'} Continue with: gatedeck verify --resume"
        items.append(
            Attention(
                "verify:run",
                "FAILED",
                title,
                detail,
                "claims",
                HALT_TARGET,
                str(run.updated_at),
                layout.RUN_STATE,
            )
        )
    return items
