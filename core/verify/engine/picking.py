"""Phase 3, first half: which claims enter Stage 2, where the GPU time is spent."""

from collections.abc import Sequence

from ...base import clock
from ...base.files.read import read_object
from ...base.files.records import FORMAT
from ...base.files.write import write_json
from ...base.values import Object
from .. import layout
from ..phases import Phase
from ..roles import table
from ..roles.questions import PickQuestion
from .artifacts import new_set_aside_folder
from .verification import Verification


def admitted(verification: Verification, claim_ids: Sequence[str]) -> list[str]:
    """Those of the claims whose main experiment passed its audits, or only warned."""
    return [
        claim_id
        for claim_id in claim_ids
        if verification.claim(claim_id).assessment.main_integrity in ("pass", "warn")
    ]


def _choose_claims(
    verification: Verification, pool: list[str]
) -> tuple[list[str], str]:
    """The picks among `pool`, and the reason. It is empty if no pick is new."""
    named = verification.options.claim
    if named:
        return pool, f"{named} was named on the command line."

    # An earlier pick stands, and counts against the cap.
    kept: list[str] = []
    others: list[str] = []
    for claim_id in pool:
        evidence = verification.claim(claim_id).evidence
        if evidence.picked or evidence.variants:
            kept.append(claim_id)
        else:
            others.append(claim_id)
    room = verification.options.max_claims - len(kept)
    if room <= 0 or not others:
        return kept, ""
    if len(others) <= room:
        return pool, "Every admitted claim fits under the cap."

    question = PickQuestion(
        claims=[verification.brief(claim_id) for claim_id in others],
        limit=room,
        context=verification.background(),
    )
    answered = verification.backends.ask(table.PICK, question, "Stage 2")
    chosen = list(dict.fromkeys(answered.answer.picked))
    reason = f"{', '.join(chosen)}, by {answered.byline}: {answered.answer.rationale}"
    return [*kept, *chosen], reason


def _pick_document(
    verification: Verification, picked: list[str], rationale: object
) -> Object:
    """STAGE2_PICK.json. It covers every claim, whichever this run is about."""
    claims = verification.tree.claims
    all_admitted = admitted(verification, [claim.id for claim in claims])
    all_picked = [
        claim.id for claim in claims if claim.id in picked or claim.evidence.picked
    ]
    deferred = [claim_id for claim_id in all_admitted if claim_id not in all_picked]
    rejected = [
        claim.id for claim in claims if claim.assessment.main_integrity == "fail"
    ]
    given = verification.state.given
    cap_was_given = "claim" in given or "max_claims" in given
    return {
        "format": FORMAT,
        "date": clock.now().date(),
        "picked_claims": all_picked,
        "picked_rationale": rationale,
        "admitted_pool": all_admitted,
        "stage2_deferred": deferred,
        "rejected_pool": rejected,
        "cap_source": "command line" if cap_was_given else "configuration",
        "backend": verification.backends.backend(table.PICK),
    }


def _undated(document: Object) -> Object:
    return {key: value for key, value in document.items() if key != "date"}


def _write_pick(verification: Verification, picked: list[str], reason: str) -> None:
    path = verification.root / layout.PICK
    earlier = read_object(path) if path.exists() else {}
    if earlier and "format" not in earlier:  # another tool's file: keep a copy
        write_json(new_set_aside_folder(verification.workspace) / path.name, earlier)
    rationale = reason or earlier.get("picked_rationale", "")
    document = _pick_document(verification, picked, rationale)
    if _undated(document) != _undated(earlier):
        write_json(path, document)


def pick(verification: Verification, target_ids: list[str]) -> list[str]:
    """Pick among the admitted targets, and record why the others are left out."""
    pool = admitted(verification, target_ids)
    picked, reason = _choose_claims(verification, pool)
    if not reason:
        verification.log_skip(Phase.PICK_AND_PLAN, f"{layout.PICK} holds the pick")
    _write_pick(verification, picked, reason)
    for claim_id in pool:
        record = verification.claim_record(claim_id)
        if claim_id not in picked:
            verification.update_record(claim_id, skip_reason="max_verify_claims_cap")
        elif record and record.skip_reason != "narrowed_at_deploy_gate":
            # What the operator unticked stays out until the claim is named.
            verification.update_record(claim_id, skip_reason=None)
    verification.inform(
        f"[verify] Stage 2 picked {', '.join(picked)} of {len(pool)} admitted"
    )
    return picked
