"""Phase 3, second half: a swap for each dimension of a picked claim.

The dimensions are what can be swapped: the method, the dataset and the model.
"""

from collections.abc import Iterable

from ...base.files.write import write_json
from ...base.text import markdown_table, markdown_text
from ...base.values import grouped
from ...config.load import CONFIG_NAME
from ...config.verify import Dimension
from ..layout import VARIANT_FILE
from ..phases import Phase
from ..roles import table
from ..roles.questions import ClaimBrief, Swap, SwapsQuestion, tag_of
from . import unused_swaps
from .artifacts import PLAN_FILE, PLAN_MARKDOWN, SwapPlan, set_aside
from .variant_jobs import load_job
from .verification import Verification
from .writeup.common import write_if_changed

# Marks a plan that has had no critique, wherever the plan is shown.
PENDING_REVIEW = "[pending external review]"


def catalogue(verification: Verification, claim_id: str) -> list[Swap]:
    """The swaps in gatedeck.toml that apply to this claim."""
    brief = verification.brief(claim_id)
    return [
        swap
        for swap in verification.settings.swaps
        if unused_swaps.is_meant_for(swap, claim_id) and brief.admits(swap)
    ]


def without_repeats(swaps: Iterable[Swap]) -> list[Swap]:
    """The first swap of each tag, since a tag names one folder."""
    return [alike[0] for alike in grouped(swaps, tag_of).values()]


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


def _not_run_section(not_run: dict[str, str]) -> list[str]:
    if not not_run:
        return []
    return ["### Swaps not run", markdown_table(("Swap", "Why"), not_run.items())]


def _plan_markdown(brief: ClaimBrief, plan: SwapPlan, not_run: dict[str, str]) -> str:
    setup = ", ".join(f"{name}: {value}" for name, value in brief.parameters.items())
    main_experiment = f"{setup} → {brief.main_metric} ({brief.main_verdict})"
    paragraphs = [
        f"## Claim {brief.id}: {markdown_text(brief.statement)}",
        "### Main experiment",
        f"- {markdown_text(main_experiment)}",
        "### Variants",
        _swap_table(brief, plan),
        *_not_run_section(not_run),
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


def _describe_plan(verification: Verification, claim_id: str, plan: SwapPlan) -> None:
    """Write PLAN.md, and record the configured swaps that the plan leaves out."""
    not_run = unused_swaps.reasons(verification, claim_id, plan)
    verification.update_record(claim_id, swaps_not_run=not_run)
    folder = verification.claim_folder(claim_id)
    if (folder / PLAN_FILE).exists():  # or else any PLAN.md is another tool's
        markdown = _plan_markdown(verification.brief(claim_id), plan, not_run)
        write_if_changed(folder / PLAN_MARKDOWN, markdown)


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
    _describe_plan(verification, claim_id, plan)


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


def _with_all_swaps(
    verification: Verification, claim_id: str, plan: SwapPlan, swaps: list[Swap]
) -> list[Swap]:
    """`swaps`, and every other one in the catalogue whose dimension is to be tested."""
    further = [
        swap
        for swap in catalogue(verification, claim_id)
        if swap.dimension in verification.options.dimensions
        and tag_of(swap) not in plan.rejected
    ]
    return without_repeats([*swaps, *further])


def plan_swaps(verification: Verification, claim_id: str) -> None:
    """Bring the claim's plan to one swap for each tested dimension, or to them all."""
    plan = verification.swap_plan(claim_id)
    swaps = _still_planned(verification, claim_id, plan)
    chosen_by = plan.chosen_by
    if verification.settings.all_swaps:
        swaps = _with_all_swaps(verification, claim_id, plan, swaps)
        chosen_by = chosen_by or CONFIG_NAME
    missing = _uncovered_dimensions(verification, claim_id, swaps)
    if not missing and swaps == plan.swaps:
        verification.log_skip(Phase.PICK_AND_PLAN, f"{claim_id} has its plan")
        record = verification.claim_record(claim_id)
        not_run = unused_swaps.reasons(verification, claim_id, plan)
        if record and record.swaps_not_run != not_run:
            _describe_plan(verification, claim_id, plan)
        return
    if missing:
        chosen, chosen_by = choose_swaps(verification, claim_id, missing, rejected={})
        swaps += chosen
    # The old critique is left behind, since it was about other swaps.
    new_plan = SwapPlan(
        swaps=swaps,
        chosen_by=chosen_by,
        from_catalogue=plan.from_catalogue,
        rejected=plan.rejected,
    )
    save_plan(verification, claim_id, new_plan)
