"""Phases 3 and 4: which claims enter Stage 2, with which swaps, and the critique of that plan."""

from collections.abc import Sequence

from ...base import clock
from ...base.files.read import read_object
from ...base.files.records import FORMAT, read_record
from ...base.files.write import write_atomic, write_json
from ...base.text import markdown_table, markdown_text
from ...config.verify import Dimension
from .. import layout
from ..roles import table
from ..roles.backends import RoleFailed
from ..roles.questions import (
    CritiqueQuestion,
    PickQuestion,
    Swap,
    SwapsQuestion,
    tag_of,
)
from .artifacts import PLAN_FILE, VARIANT_FILE, SwapPlan, set_aside
from .variant_jobs import load_job
from .verification import Verification

ROUNDS = 2
PENDING_REVIEW = "[pending external review]"


def admitted(verification: Verification, ids: Sequence[str]) -> list[str]:
    return [
        name
        for name in ids
        if verification.claim(name).assessment.main_integrity in ("pass", "warn")
    ]


def _choose_claims(
    verification: Verification, pool: list[str]
) -> tuple[list[str], str]:
    """The picks among `pool`, and why any new ones were made."""
    if verification.options.claim:
        return pool, f"{verification.options.claim} was named on the command line."
    kept = [
        name
        for name in pool
        if verification.claim(name).evidence.picked
        or verification.claim(name).evidence.variants
    ]
    rest, room = (
        [name for name in pool if name not in kept],
        verification.options.max_claims - len(kept),
    )
    if room <= 0 or not rest:
        return kept, ""
    if len(rest) <= room:
        return pool, "Every admitted claim fits under the cap."
    question = PickQuestion(
        claims=[verification.brief(name) for name in rest],
        limit=room,
        context=verification.context(),
    )
    answered = verification.backends.ask(table.PICK, question, "Stage 2")
    chosen = list(dict.fromkeys(answered.answer.picked))
    return [
        *kept,
        *chosen,
    ], f"{', '.join(chosen)}, by {answered.byline}: {answered.answer.rationale}"


def pick(verification: Verification, targets: list[str]) -> list[str]:
    pool, path = admitted(verification, targets), verification.root / layout.PICK
    picked, rationale = _choose_claims(verification, pool)
    if not rationale:
        verification.skipped(3, f"{layout.PICK} holds the pick")
    earlier = read_object(path) if path.exists() else {}
    if earlier and "format" not in earlier:
        write_json(set_aside(verification.workspace) / path.name, earlier)
    everyone = [claim.id for claim in verification.tree.claims]
    all_picked = [
        name
        for name in everyone
        if name in picked or verification.claim(name).evidence.picked
    ]
    document = {
        "format": FORMAT,
        "date": clock.now().date(),
        "picked_claims": all_picked,
        "picked_rationale": rationale or earlier.get("picked_rationale", ""),
        "admitted_pool": admitted(verification, everyone),
        "stage2_deferred": [
            name for name in admitted(verification, everyone) if name not in all_picked
        ],
        "rejected_pool": [
            name
            for name in everyone
            if verification.claim(name).assessment.main_integrity == "fail"
        ],
        "cap_source": "command line"
        if verification.state.given.keys() & {"claim", "max_claims"}
        else "configuration",
        "backend": verification.backends.backend(table.PICK),
    }
    if document | {"date": None} != earlier | {"date": None}:
        write_json(path, document)
    for name in pool:
        record = verification.record(name)
        if name not in picked:
            verification.amend(name, skip_reason="max_verify_claims_cap")
        elif record and record.skip_reason != "narrowed_at_deploy_gate":
            verification.amend(name, skip_reason=None)
    verification.inform(
        f"[verify] Stage 2 picked {', '.join(picked)} of {len(pool)} admitted"
    )
    return picked


def _catalogue(verification: Verification, claim_id: str) -> list[Swap]:
    brief = verification.brief(claim_id)
    applies = [
        s
        for s in verification.settings.swaps
        if not s.claims or claim_id.lower() in map(str.lower, s.claims)
    ]
    return [swap for swap in applies if brief.admits(swap)]


def _choose_swaps(
    verification: Verification,
    claim_id: str,
    dimensions: list[Dimension],
    rejected: dict[str, str],
) -> tuple[list[Swap], str]:
    question = SwapsQuestion(
        claim=verification.brief(claim_id),
        dimensions=dimensions,
        catalogue=[
            swap
            for swap in _catalogue(verification, claim_id)
            if swap.dimension in dimensions
        ],
        rejected=rejected,
        context=verification.context(),
    )
    answered = verification.backends.ask(table.SWAPS, question, claim_id)
    return sorted(
        answered.answer.swaps, key=lambda swap: dimensions.index(swap.dimension)
    ), answered.byline


def _plan_markdown(verification: Verification, claim_id: str, plan: SwapPlan) -> str:
    brief = verification.brief(claim_id)
    rows = [
        (
            n,
            s.dimension,
            s.name,
            brief.parameters.get(s.dimension, "–"),
            s.justification,
            plan.chosen_by,
        )
        for n, s in enumerate(plan.swaps, 1)
    ]
    setup = ", ".join(f"{name}: {value}" for name, value in brief.parameters.items())
    review = (
        f"Reviewed by {markdown_text(plan.reviewed_by)} in {plan.rounds} round(s)."
        if plan.reviewed_by
        else PENDING_REVIEW
    )
    parts = [
        f"## Claim {claim_id}: {markdown_text(brief.statement)}",
        f"### Main experiment\n\n- {markdown_text(f'{setup} → {brief.main_metric} ({brief.main_verdict})')}",
        "### Variants\n\n"
        + markdown_table(
            ("#", "Dimension", "Swap", "Replaces", "Justification", "Source"), rows
        ),
        f"### Success Criterion (per variant)\n\n{markdown_text(brief.criterion or 'None is stated.')}",
        "\n\n".join(
            [
                "### Critique",
                review,
                *(f"- {markdown_text(line)}" for line in plan.history),
            ]
        ),
    ]
    return "\n\n".join(parts) + "\n"


def read_plan(verification: Verification, claim_id: str) -> SwapPlan:
    return read_record(SwapPlan, verification.folder(claim_id) / PLAN_FILE) or SwapPlan(
        swaps=[], chosen_by=""
    )


def _save(verification: Verification, claim_id: str, plan: SwapPlan) -> None:
    folder, catalogue = (
        verification.folder(claim_id),
        _catalogue(verification, claim_id),
    )
    if not (folder / PLAN_FILE).exists():
        set_aside(verification.workspace, folder / "PLAN.md")
    listed = {
        *plan.from_catalogue,
        *(tag_of(swap) for swap in plan.swaps if swap in catalogue),
    }
    write_json(
        folder / PLAN_FILE, plan.model_copy(update={"from_catalogue": sorted(listed)})
    )
    write_atomic(folder / "PLAN.md", _plan_markdown(verification, claim_id, plan))


def _is_launched(verification: Verification, claim_id: str, swap: Swap) -> bool:
    job = load_job(verification.folder(claim_id) / "variants" / tag_of(swap))
    return job is not None and job.is_launched(verification.workspace)


def _still_planned(
    verification: Verification, claim_id: str, plan: SwapPlan
) -> list[Swap]:
    """A swap from the catalogue follows edits to gatedeck.toml until it has been launched."""
    current, kept = (
        {tag_of(swap): swap for swap in _catalogue(verification, claim_id)},
        list[Swap](),
    )
    for swap in plan.swaps:
        tag = tag_of(swap)
        if tag not in plan.from_catalogue or _is_launched(verification, claim_id, swap):
            kept.append(swap)
        elif tag in current:
            kept.append(current[tag])
    return kept


def plan_swaps(verification: Verification, claim_id: str) -> None:
    plan = read_plan(verification, claim_id)
    kept, variants = (
        _still_planned(verification, claim_id, plan),
        verification.claim(claim_id).evidence.variants,
    )
    others = [
        v.dimension
        for v in variants
        if (v.results or v.support) and not (v.folder / VARIANT_FILE).exists()
    ]
    covered = {*(swap.dimension for swap in kept), *others}
    missing: list[Dimension] = [
        name for name in verification.options.dimensions if name not in covered
    ]
    if not missing and kept == plan.swaps:
        verification.skipped(3, f"{claim_id} has its plan")
        return
    chosen, author = (
        _choose_swaps(verification, claim_id, missing, {})
        if missing
        else ([], plan.chosen_by)
    )
    _save(
        verification,
        claim_id,
        SwapPlan(
            swaps=[*kept, *chosen], chosen_by=author, from_catalogue=plan.from_catalogue
        ),
    )


def _critiqued(
    verification: Verification, claim_id: str, plan: SwapPlan, fixed: list[Swap]
) -> SwapPlan:
    swaps = [swap for swap in plan.swaps if swap not in fixed]
    reasons, history, reviewer, rounds = dict[str, str](), list[str](), None, 0
    while rounds < ROUNDS:
        question = CritiqueQuestion(
            claim=verification.brief(claim_id),
            swaps={tag_of(swap): swap for swap in swaps},
            catalogue=_catalogue(verification, claim_id),
            round=rounds + 1,
        )
        try:
            answered = verification.backends.ask(table.CRITIQUE, question, claim_id)
        except RoleFailed as failure:
            verification.inform(f"[verify] {claim_id} {PENDING_REVIEW}: {failure}")
            history, reviewer = [*history, str(failure)], None
            break
        objections, order = (
            {found.tag: found for found in answered.answer.rejected},
            answered.answer.order,
        )
        reviewer, rounds = answered.byline, rounds + 1
        reasons = {
            tag: why for tag, why in reasons.items() if tag not in question.swaps
        }
        reasons |= {tag: found.reason for tag, found in objections.items()}
        history += [
            f"Round {rounds} rejected {tag}: {found.reason}"
            for tag, found in objections.items()
        ]
        swaps.sort(
            key=lambda swap: (
                order.index(tag_of(swap)) if tag_of(swap) in order else len(order)
            )
        )
        swaps = [
            (found.replacement if (found := objections.get(tag_of(s))) else None) or s
            for s in swaps
        ]
        if 2 * len(objections) < len(swaps) or rounds == ROUNDS:
            break
        if again := [swap for swap in swaps if tag_of(swap) in objections]:
            chosen = _choose_swaps(
                verification, claim_id, [swap.dimension for swap in again], reasons
            )[0]
            swaps = [*(swap for swap in swaps if swap not in again), *chosen]
    standing = {
        tag_of(swap): reasons[tag_of(swap)] for swap in swaps if tag_of(swap) in reasons
    }
    changes = {
        "swaps": [*fixed, *swaps],
        "reviewed_by": reviewer,
        "rounds": rounds,
        "objections": standing,
    }
    return plan.model_copy(update={**changes, "history": history})


def critique(verification: Verification, claim_id: str) -> None:
    plan = read_plan(verification, claim_id)
    launched = [
        swap for swap in plan.swaps if _is_launched(verification, claim_id, swap)
    ]
    if plan.reviewed_by or launched == plan.swaps:
        verification.skipped(4, f"{claim_id} has no swap left to critique")
    else:
        _save(
            verification, claim_id, _critiqued(verification, claim_id, plan, launched)
        )
