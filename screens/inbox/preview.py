"""A checkpoint in brief: what it asks, and at what cost."""

from collections.abc import Collection

from rich.text import Text

from ...core.base.files.write import to_json
from ...core.base.text import count, dollars, number, one_line
from ...core.base.values import as_number, grouped
from ...core.checkpoints.models import Checkpoint
from ...core.operations import kinds, summaries
from ...core.operations.status import Status
from ...core.spend.approval import SpendPlan
from ...core.verify.records import (
    DeployAnswer,
    DeployPlan,
    DeployVariant,
    ReviewPlan,
    StageHaltPlan,
)
from .. import theme
from ..gauges import limit_meters, meter
from ..highlight import highlighted
from ..links import SubjectLink, linked
from ..text import facts, grid, joined, muted, paragraphs, plain, strong
from . import describe

_LONGEST_STATEMENT = 240
_LONGEST_DETAIL = 1500
_MOST_ROWS = 30
_FIRST_NUMBERS = 3
_LONGEST_CELL = 28
_LONGEST_SWAP = 40


def _claim_facts(status: Status, plan: DeployPlan) -> list[tuple[str, Text | str]]:
    pairs: list[tuple[str, Text | str]] = []
    for claim_id in dict.fromkeys(each.claim for each in plan.variants if each.claim):
        claim = status.tree.claim(claim_id)
        if claim is None:
            pairs.append(("Claim", claim_id))
            continue
        name = linked(claim.id, SubjectLink("claims", claim.id))
        statement = one_line(claim.statement, _LONGEST_STATEMENT)
        pairs.append(("Claim", joined(name, statement, separator=" ")))
        pairs.append(("Criterion", one_line(claim.criterion, _LONGEST_STATEMENT)))
    return pairs


def budget_text(plan: DeployPlan, ticked: Collection[str]) -> Text:
    """The ticked variants' GPU-hours as a meter, unless that would understate them."""
    left = plan.gpu_hours_remaining
    if left is None:
        return plain("none is set")
    variants = [variant for variant in plan.variants if variant.id in ticked]
    hours = summaries.known_hours(variants)
    remaining = f"{summaries.hours_text(left)} GPU-hours left"
    if summaries.is_over_budget(plan, DeployAnswer(variants=list(ticked))):
        return meter(hours, left, plain(f"OVER BUDGET: {remaining}", theme.ALARM))
    unknown = sum(variant.gpu_hours is None for variant in variants)
    if unknown:
        doubt = f"no estimate for {count(unknown, 'variant')}"
        return plain(f"{remaining}, but {doubt}", theme.NEEDS_YOU)
    return meter(hours, left, f"of the {remaining}")


def deploy_facts(status: Status, plan: DeployPlan, ticked: Collection[str]) -> Text:
    """The claims that are tested, and the ticked variants' cost against the budget."""
    answer = DeployAnswer(variants=list(ticked))
    cost = summaries.deploy(
        plan.model_copy(update={"gpu_hours_remaining": None}), answer
    )
    budget = budget_text(plan, ticked)
    cap = None
    if plan.gpu_hour_cap is not None:
        cap = f"{number(plan.gpu_hour_cap, 3)} GPU-hours"
    return facts(
        *_claim_facts(status, plan), ("Cost", cost), ("Budget", budget), ("Cap", cap)
    )


def findings_cell(variant: DeployVariant) -> Text:
    findings = variant.real_findings
    return plain(f"⚠ {len(findings)}" if findings else "", theme.NEEDS_YOU)


def _variant_name(variant: DeployVariant) -> str:
    """What it swaps, which says more than its id."""
    if not variant.swap:
        return variant.id
    return one_line(f"{variant.claim} {variant.swap}", _LONGEST_SWAP)


def _deploy_preview(status: Status, checkpoint: Checkpoint, plan: DeployPlan) -> Text:
    offered = [variant.id for variant in plan.variants]
    ticked = describe.ticked_in_answer(checkpoint, "variants", offered)
    rows = [
        (
            f"{'✓' if variant.id in ticked else '✗'} {_variant_name(variant)}",
            summaries.hours_text(variant.gpu_hours),
            findings_cell(variant),
        )
        for variant in plan.variants[:_MOST_ROWS]
    ]
    table = grid(("Variant", "GPU-hours", ""), rows)
    return paragraphs(deploy_facts(status, plan, ticked), table)


def _spend_preview(status: Status, plan: SpendPlan) -> Text:
    rows = [
        (item.name, item.calls, dollars(item.estimate), dollars(item.worst_case))
        for item in plan.items[:_MOST_ROWS]
    ]
    money = facts(
        ("Cost", summaries.spend(plan, None)),
        ("Cap", dollars(plan.cap)),
        *limit_meters(status.books.total, status.config.spend),
    )
    table = grid(("Scorer", "Calls", "Estimate", "Worst case"), rows)
    return paragraphs(joined(describe.key_warnings(plan), money), table)


def _brief(cell: str) -> float | str:
    value = as_number(cell)
    return one_line(cell, _LONGEST_CELL) if value is None else value


def _halt_preview(plan: StageHaltPlan) -> Text:
    """The plan's table. Raw numbers come as the first few of each variant."""
    rows = plan.well_formed_rows
    if plan.columns[:2] != ["Claim", "Variant"]:
        return grid(plan.columns, rows[:_MOST_ROWS])
    parts: list[Text] = []
    for name, of_variant in grouped(rows, lambda cells: " ".join(cells[:2])).items():
        first = [[_brief(cell) for cell in cells[2:]] for cells in of_variant]
        parts.append(
            joined(strong(name), grid(plan.columns[2:], first[:_FIRST_NUMBERS]))
        )
    return paragraphs(*parts[:_MOST_ROWS])


def _json_preview(value: object) -> Text | None:
    if value is None:
        return None
    lines = to_json(value).splitlines()
    more = len(lines) - _MOST_ROWS
    start = highlighted("\n".join(lines[:_MOST_ROWS]), "value.json")
    return joined(
        *start, muted(f"and {count(more, 'line')} more") if more > 0 else None
    )


def _plan_preview(status: Status, checkpoint: Checkpoint) -> Text:
    detail = checkpoint.request.detail[:_LONGEST_DETAIL].strip()
    recognised = kinds.recognise(checkpoint)
    if recognised is None:
        return paragraphs(detail, _json_preview(checkpoint.request.plan))
    kind, plan = recognised
    if isinstance(plan, DeployPlan):
        return _deploy_preview(status, checkpoint, plan)
    if isinstance(plan, SpendPlan):
        return _spend_preview(status, plan)
    summary = kind.summarise(plan, None)
    if isinstance(plan, StageHaltPlan):
        return paragraphs(summary, _halt_preview(plan))
    if isinstance(plan, ReviewPlan):
        items = facts(*((item.id, item.text) for item in plan.items[:_MOST_ROWS]))
        return paragraphs(summary, items or detail, _json_preview(plan.question))
    return paragraphs(summary, detail)


def checkpoint_preview(status: Status, checkpoint: Checkpoint) -> Text:
    return joined(describe.state_line(checkpoint), _plan_preview(status, checkpoint))
