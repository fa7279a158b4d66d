"""Printing a checkpoint's plan, for `gatedeck inbox ID`."""

from ..core.base.files.write import to_json
from ..core.base.process import command_line
from ..core.base.text import dollars, number, one_line
from ..core.checkpoints.models import Checkpoint
from ..core.numeric.models import UpdatePlan
from ..core.operations import kinds, summaries
from ..core.spend.approval import SpendPlan
from ..core.verify.records import DeployPlan, DeployVariant, ReviewPlan, StageHaltPlan
from .output import show, show_table

_INDENT = "  "


def _show_example(checkpoint: Checkpoint, purpose: str, answer: object) -> None:
    """Print an `approve` line with this answer, if the checkpoint still takes one."""
    if checkpoint.state == "pending":
        answer_text = to_json(answer, indent=None).strip()
        line = command_line(["approve", checkpoint.id, "--answer", answer_text])
        show(f"\n{purpose}:\n{_INDENT}{line}")


def _variant_row(variant: DeployVariant) -> tuple[object, ...]:
    return (
        variant.id,
        variant.swap or None,
        summaries.hours_text(variant.gpu_hours),
        None if variant.cost_usd is None else dollars(variant.cost_usd),
        # A plan that says nothing of a review has not had a clean one.
        len(variant.real_findings) if variant.findings else None,
    )


def _show_what_runs(variant: DeployVariant) -> None:
    if not (variant.command or variant.real_findings):
        return
    show(f"\n{one_line(variant.id)}")
    if variant.command:
        show(f"{_INDENT}runs: {summaries.command_text(variant)}")
    for finding in variant.real_findings:
        show(f"{_INDENT}finding: {one_line(finding)}")


def _gpu_hours_if_stated(hours: float | None, suffix: str = "") -> str:
    if hours is None:
        return "none is stated"
    return f"{summaries.hours_text(hours)} GPU-hours{suffix}"


def _show_deploy(checkpoint: Checkpoint, plan: DeployPlan) -> None:
    cap = plan.gpu_hour_cap
    header = ("Variant", "Swap", "GPU-hours", "Cost", "Findings")
    show_table(header, map(_variant_row, plan.variants))
    show("")
    totals = [
        ("Total", summaries.deploy(plan, None)),
        ("Budget", _gpu_hours_if_stated(plan.gpu_hours_remaining, " left")),
        ("Cap", "none is stated" if cap is None else f"{number(cap, 3)} GPU-hours"),
    ]
    show_table((), [*totals, *(("Note", note) for note in plan.notes)])
    for variant in plan.variants:
        _show_what_runs(variant)
    if any(variant.diff for variant in plan.variants):
        show("\nEach variant's diff is in --json, and in the console with --open.")
    if len(plan.variants) > 1:
        answer = {"variants": [plan.variants[0].id]}
        _show_example(checkpoint, "To approve only some variants", answer)


def _show_spend(checkpoint: Checkpoint, plan: SpendPlan) -> None:
    header = ("Name", "Model", "Sent to", "Cached", "Calls", "Estimate", "Worst case")
    rows = [
        (
            item.name,
            item.model,
            "a stand-in" if item.stand_in else item.host,
            item.cached,
            item.calls,
            dollars(item.estimate),
            dollars(item.worst_case),
        )
        for item in plan.items
    ]
    show_table(header, rows)
    show("")
    totals = [("Total", summaries.spend(plan, None)), ("Cap", dollars(plan.cap))]
    show_table((), [*totals, *(("Warning", each) for each in plan.key_warnings)])
    _show_example(checkpoint, "To set the cap yourself, in dollars", {"cap": plan.cap})


def _show_stage_halt(plan: StageHaltPlan) -> None:
    show(summaries.stage_halt(plan, None))
    show_table(plan.columns, plan.well_formed_rows, _INDENT)


def _show_checks(checkpoint: Checkpoint, plan: ReviewPlan) -> None:
    show_table(("Item", "To confirm"), [(item.id, item.text) for item in plan.items])
    if len(plan.items) > 1:
        answer = {"confirmed": [plan.items[0].id]}
        _show_example(checkpoint, "To confirm only some items", answer)


def show_plan(checkpoint: Checkpoint) -> None:
    """Print a plan of a known kind as a summary, and any other as JSON."""
    request = checkpoint.request
    recognised = kinds.recognise(checkpoint)
    plan = recognised[1] if recognised else None
    # The detail of a golden's update is its diff, which says more than two records.
    if request.plan is None or (isinstance(plan, UpdatePlan) and request.detail):
        return
    show("")
    if isinstance(plan, DeployPlan):
        _show_deploy(checkpoint, plan)
    elif isinstance(plan, SpendPlan):
        _show_spend(checkpoint, plan)
    elif isinstance(plan, StageHaltPlan):
        _show_stage_halt(plan)
    elif isinstance(plan, ReviewPlan) and plan.items:
        _show_checks(checkpoint, plan)
    else:
        # A role's question is among these: its plan holds the schema of the answer.
        show(to_json(request.plan).rstrip())
