"""Phase 3, second half: a swap for each dimension of a picked claim.

The dimensions are what can be swapped: the method, the dataset and the model.
"""

from ...base.files.write import write_json, write_prose
from ...base.text import markdown_table, markdown_text
from ...config.verify import Dimension
from ..phases import Phase
from ..roles import table
from ..roles.questions import ClaimBrief, Swap, SwapsQuestion, tag_of
from .artifacts import PLAN_FILE, PLAN_MARKDOWN, VARIANT_FILE, SwapPlan, set_aside
from .variant_jobs import load_job
from .verification import Verification

# Marks a plan that has had no critique, wherever the plan is shown.
PENDING_REVIEW = "[pending external review]"


def catalogue(verification: Verification, claim_id: str) -> list[Swap]:
    """The swaps in gatedeck.toml that apply to this claim."""
    brief = verification.brief(claim_id)
    swaps: list[Swap] = []
    for swap in verification.settings.swaps:
        only_for = [name.lower() for name in swap.claims]
        if only_for and claim_id.lower() not in only_for:
            continue
        if brief.admits(swap):
            swaps.append(swap)
    return swaps


def choose_swaps(
    verification: Verification,
    claim_id: str,
    dimensions: list[Dimension],
    rejected: dict[str, str],
) -> tuple[list[Swap], str]:
    """One swap for each of `dimensions`, in that order, and who chose them."""
    offered = catalogue(verification, claim_id)
    question = SwapsQuestion(
        claim=verification.brief(claim_id),
        dimensions=dimensions,
        catalogue=[swap for swap in offered if swap.dimension in dimensions],
        rejected=rejected,
        context=verification.background(),
    )
    answered = verification.backends.ask(table.SWAPS, question, claim_id)
    swaps = list(answered.answer.swaps)
    swaps.sort(key=lambda swap: dimensions.index(swap.dimension))
    return swaps, answered.byline


def is_launched(verification: Verification, claim_id: str, swap: Swap) -> bool:
    """Whether the swap's variant has been started, after which it cannot change."""
    job = load_job(verification.variant_folder(claim_id, swap))
    return job is not None and job.is_launched(verification.workspace)


def _swap_table(brief: ClaimBrief, plan: SwapPlan) -> str:
    header = ("#", "Dimension", "Swap", "Replaces", "Justification", "Source")
    rows: list[list[object]] = []
    for position, swap in enumerate(plan.swaps, start=1):
        replaces = brief.parameters.get(swap.dimension, "–")
        change = [swap.dimension, swap.name, replaces]
        rows.append([position, *change, swap.justification, plan.chosen_by])
    return markdown_table(header, rows)


def _plan_markdown(claim_id: str, brief: ClaimBrief, plan: SwapPlan) -> str:
    setup = ", ".join(f"{name}: {value}" for name, value in brief.parameters.items())
    main_experiment = f"{setup} → {brief.main_metric} ({brief.main_verdict})"
    paragraphs = [
        f"## Claim {claim_id}: {markdown_text(brief.statement)}",
        "### Main experiment",
        f"- {markdown_text(main_experiment)}",
        "### Variants",
        _swap_table(brief, plan),
        "### Success Criterion (per variant)",
        markdown_text(brief.criterion or "None is stated."),
        "### Critique",
    ]
    if plan.reviewed_by:
        reviewer = markdown_text(plan.reviewed_by)
        paragraphs.append(f"Reviewed by {reviewer} in {plan.rounds} round(s).")
    else:
        paragraphs.append(PENDING_REVIEW)
    paragraphs += [f"- {markdown_text(line)}" for line in plan.history]
    return "\n\n".join(paragraphs) + "\n"


def save_plan(verification: Verification, claim_id: str, plan: SwapPlan) -> None:
    """Write plan.json and PLAN.md, noting which swaps come from the catalogue."""
    folder = verification.claim_folder(claim_id)
    offered = catalogue(verification, claim_id)
    if not (folder / PLAN_FILE).exists():
        # A PLAN.md without a plan.json is another tool's.
        set_aside(verification.workspace, folder / PLAN_MARKDOWN)
    tags = set(plan.from_catalogue)
    tags.update(tag_of(swap) for swap in plan.swaps if swap in offered)
    plan = plan.model_copy(update={"from_catalogue": sorted(tags)})
    write_json(folder / PLAN_FILE, plan)
    markdown = _plan_markdown(claim_id, verification.brief(claim_id), plan)
    write_prose(folder / PLAN_MARKDOWN, markdown)


def _still_planned(
    verification: Verification, claim_id: str, plan: SwapPlan
) -> list[Swap]:
    """The plan's swaps, after any edits to the catalogue.

    Until it is launched, a swap from gatedeck.toml changes or goes with its entry.
    """
    current = {tag_of(swap): swap for swap in catalogue(verification, claim_id)}
    kept: list[Swap] = []
    for swap in plan.swaps:
        tag = tag_of(swap)
        if tag not in plan.from_catalogue or is_launched(verification, claim_id, swap):
            kept.append(swap)
        elif tag in current:
            kept.append(current[tag])
    return kept


def _uncovered_dimensions(
    verification: Verification, claim_id: str, swaps: list[Swap]
) -> list[Dimension]:
    """The dimensions to test that neither `swaps` nor another tool's variants cover."""
    covered: set[str] = {swap.dimension for swap in swaps}
    for variant in verification.claim(claim_id).evidence.variants:
        has_outcome = variant.results or variant.support
        if has_outcome and not (variant.folder / VARIANT_FILE).exists():
            covered.add(variant.dimension)
    return [name for name in verification.options.dimensions if name not in covered]


def plan_swaps(verification: Verification, claim_id: str) -> None:
    """Bring the claim's plan to one swap for each dimension that is to be tested."""
    plan = verification.swap_plan(claim_id)
    swaps = _still_planned(verification, claim_id, plan)
    missing = _uncovered_dimensions(verification, claim_id, swaps)
    if not missing and swaps == plan.swaps:
        verification.log_skip(Phase.PICK_AND_PLAN, f"{claim_id} has its plan")
        return
    chosen_by = plan.chosen_by
    if missing:
        chosen, chosen_by = choose_swaps(verification, claim_id, missing, rejected={})
        swaps += chosen
    # The old critique is left behind, since it was about other swaps.
    new_plan = SwapPlan(
        swaps=swaps, chosen_by=chosen_by, from_catalogue=plan.from_catalogue
    )
    save_plan(verification, claim_id, new_plan)
