"""Phase 4: a critique of a claim's swaps, before any GPU time is spent on them.

If no reviewer answers, the run goes on, and the deploy gate shows that none did.
"""

from ..phases import Phase
from ..roles import table
from ..roles.backends import RoleFailed
from ..roles.questions import Critique, CritiqueQuestion, Objection, Swap, tag_of
from . import planning
from .artifacts import SwapPlan
from .verification import Verification

_MAX_ROUNDS = 2


def _objections(critique: Critique) -> dict[str, Objection]:
    return {objection.tag: objection for objection in critique.rejected}


def _revised(swaps: list[Swap], critique: Critique) -> list[Swap]:
    """The swaps in the reviewer's order, with the replacements that it offered."""

    def rank(swap: Swap) -> int:
        if tag_of(swap) in critique.order:
            return critique.order.index(tag_of(swap))
        return len(critique.order)

    objections = _objections(critique)
    revised: list[Swap] = []
    for swap in sorted(swaps, key=rank):
        objection = objections.get(tag_of(swap))
        if objection and objection.replacement:
            revised.append(objection.replacement)
        else:
            revised.append(swap)
    return planning.without_repeats(revised)


def _choose_again(
    verification: Verification,
    claim_id: str,
    swaps: list[Swap],
    critique: Critique,
    reasons: dict[str, str],
) -> list[Swap]:
    """The swaps, with new ones for those that were rejected and not replaced."""
    objections = _objections(critique)
    kept = [swap for swap in swaps if tag_of(swap) not in objections]
    rejected = [swap for swap in swaps if tag_of(swap) in objections]
    if not rejected:
        return kept
    chosen, _chosen_by = planning.choose_swaps(
        verification, claim_id, [swap.dimension for swap in rejected], reasons
    )
    return planning.without_repeats([*kept, *chosen])


def _critiqued(
    verification: Verification, claim_id: str, plan: SwapPlan, launched: list[Swap]
) -> SwapPlan:
    """The plan after its critique. The `launched` swaps are past changing."""
    swaps = [swap for swap in plan.swaps if swap not in launched]
    reasons: dict[str, str] = {}  # why each tag was last rejected
    history: list[str] = []
    reviewer = None
    rounds = 0
    while rounds < _MAX_ROUNDS:
        question = CritiqueQuestion(
            claim=verification.brief(claim_id),
            swaps={tag_of(swap): swap for swap in swaps},
            catalogue=planning.catalogue(verification, claim_id),
            round=rounds + 1,
        )
        try:
            answered = verification.backends.ask(table.CRITIQUE, question, claim_id)
        except RoleFailed as failure:
            verification.inform(
                f"[verify] {claim_id} {planning.PENDING_REVIEW}: {failure}"
            )
            history.append(str(failure))
            reviewer = None
            break
        reviewer = answered.byline
        rounds += 1

        critique = answered.answer
        objections = _objections(critique)
        for tag in question.swaps:  # this round's word replaces the last one's
            reasons.pop(tag, None)
        for tag, objection in objections.items():
            reasons[tag] = objection.reason
            history.append(f"Round {rounds} rejected {tag}: {objection.reason}")
        swaps = _revised(swaps, critique)

        # Only a plan of which at least half was rejected gets another round.
        if 2 * len(objections) < len(swaps) or rounds == _MAX_ROUNDS:
            break
        swaps = _choose_again(verification, claim_id, swaps, critique, reasons)

    tags = [tag_of(swap) for swap in swaps]
    taken_out = {tag: reason for tag, reason in reasons.items() if tag not in tags}
    update = {
        "swaps": planning.without_repeats([*launched, *swaps]),
        "rejected": plan.rejected | taken_out,
        "reviewed_by": reviewer,
        "rounds": rounds,
        "objections": {tag: reasons[tag] for tag in tags if tag in reasons},
        "history": history,
    }
    return plan.model_copy(update=update)


def critique_plan(verification: Verification, claim_id: str) -> None:
    """Have the claim's plan critiqued and revised, unless that is done or too late."""
    plan = verification.swap_plan(claim_id)
    launched = [
        swap
        for swap in plan.swaps
        if planning.is_launched(verification, claim_id, swap)
    ]
    if plan.reviewed_by or launched == plan.swaps:
        reason = f"{claim_id} has no swap left to critique"
        verification.log_skip(Phase.CRITIQUE, reason)
        return
    plan = _critiqued(verification, claim_id, plan, launched)
    planning.save_plan(verification, claim_id, plan)
