"""The swaps in gatedeck.toml that a claim is not tested with, each with the reason."""

from ..roles.questions import Swap, tag_of
from .artifacts import SwapPlan
from .verification import Verification


def is_meant_for(swap: Swap, claim_id: str) -> bool:
    """Whether a swap names this claim, or names none."""
    names = [name.lower() for name in swap.claims]
    return not names or claim_id.lower() in names


def _reason(
    verification: Verification, claim_id: str, plan: SwapPlan, swap: Swap
) -> str:
    """Why a swap that is not in the plan is not. It follows "not run, since"."""
    tag = tag_of(swap)
    brief = verification.brief(claim_id)
    in_its_place = [each for each in plan.swaps if tag_of(each) == tag]
    if in_its_place and in_its_place[0] in verification.settings.swaps:
        return "an earlier swap has the same name; rename one"
    if in_its_place:
        return f"its variant was made from other settings; `--rerun {tag}` takes these"
    if not brief.admits(swap):
        return f"it is not of the claim's family, {brief.family}"
    if tag in plan.rejected:
        return f"the critique rejected it: {plan.rejected[tag]}"
    if swap.dimension not in verification.options.dimensions:
        return f"{swap.dimension} is not among the `dimensions`"
    return (
        f"one {swap.dimension} swap is run for each claim; "
        "`all_swaps = true` runs them all"
    )


def _is_planned(swap: Swap, plan: SwapPlan) -> bool:
    """Whether the plan runs this swap, whatever reason either gives for it."""
    aside = {"justification", "claims"}
    fields = swap.model_dump(exclude=aside)
    return any(each.model_dump(exclude=aside) == fields for each in plan.swaps)


def reasons(
    verification: Verification, claim_id: str, plan: SwapPlan
) -> dict[str, str]:
    """Why each swap that is meant for the claim is not in its plan, by tag."""
    return {
        tag_of(swap): _reason(verification, claim_id, plan, swap)
        for swap in verification.settings.swaps
        if is_meant_for(swap, claim_id) and not _is_planned(swap, plan)
    }
