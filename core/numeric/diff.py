"""What an update would do to a golden, for the person who must approve it."""

from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from ..base.errors import FileError
from ..base.text import count, markdown_table, markdown_text
from .compare import Comparison, Mismatch, compare, value_text
from .golden import Golden, Tier, Tolerance, parse_golden
from .models import UpdatePlan

COLUMNS = ("Where", "Field", "Old", "New", "Change")
_MOST_MARKDOWN_ROWS = 200
# The wording of a check ("must match exactly") does not suit a change made on purpose.
_CHANGE_WORDS = {"missing": "removed", "new": "added", "exact": "changed"}


@dataclass(frozen=True)
class ToleranceChange:
    """A change to the tolerance of one or more stages."""

    # A sentence with the tier, the old and new values, and the stages.
    text: str
    # Whether it loosens or removes the tolerance, which would hide later changes.
    widens: bool


@dataclass(frozen=True)
class Diff:
    """The differences between a golden and the record that would replace it."""

    changes: list[Mismatch]
    tolerance_changes: list[ToleranceChange]
    summary: str

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """One row of `COLUMNS` for each change."""
        return [_row(change) for change in self.changes]


def _row(change: Mismatch) -> tuple[str, ...]:
    return (
        change.place,
        change.field,
        value_text(change.golden),
        value_text(change.observed),
        _CHANGE_WORDS.get(change.kind, change.description),
    )


def _tolerance_or_none(golden: Golden, stage: str, tier: Tier) -> Tolerance | None:
    try:
        return golden.tolerance(stage, tier)
    except FileError:
        return None


def _widens(before: Tolerance | None, after: Tolerance | None) -> bool:
    if before is None:
        return False
    if after is None:
        return True
    return after.rtol > before.rtol or after.atol > before.atol


def _tolerance_changes(old: Golden, new: Golden) -> list[ToleranceChange]:
    """Compare the tolerance that applies to each stage, before and after.

    Comparing the blocks would not do, since a new block can override an unchanged one.
    """
    stages = [stage for stage in new.stages if stage not in new.conditions]
    # Stages whose change reads the same share one sentence.
    stages_by_change: dict[tuple[str, bool], list[str]] = {}
    for tier in get_args(Tier):
        for stage in stages:
            before = _tolerance_or_none(old, stage, tier)
            after = _tolerance_or_none(new, stage, tier)
            if before == after:
                continue
            widens = _widens(before, after)
            verb = "WIDENS" if widens else "changes"
            values = f"from {before or 'none'} to {after or 'none'}"
            opening = f"The {tier} tolerance {verb} {values}"
            stages_by_change.setdefault((opening, widens), []).append(stage)
    return [
        ToleranceChange(f"{opening}, for {', '.join(affected)}.", widens)
        for (opening, widens), affected in stages_by_change.items()
    ]


def _summary(comparison: Comparison) -> str:
    changes = count(len(comparison.changes), "change")
    text = f"{changes}, {len(comparison.differences)} beyond the old tolerance"
    first = comparison.first_divergence
    if first:
        text += f", first at {first.place}"
    return f"{text}."


def _policy_remark(old: Golden, new: Golden) -> str:
    """A sentence on a change of the contraction policy. Empty if there is none."""
    if old.contraction == new.contraction:
        return ""
    before = old.contraction or "undeclared"
    after = new.contraction or "undeclared"
    remark = f"The contraction policy goes from {before} to {after}"
    if old.contraction == "off":
        remark += ", so no scan will reject a fused instruction"
    return f"{remark}."


def diff_of(plan: UpdatePlan) -> Diff:
    """Work out a plan's diff. Raises FileError if either record is no valid golden."""
    path = Path(plan.golden)
    new = parse_golden(plan.new, path)
    if plan.old is None:
        # Against a golden with no stages, every stage is listed as added.
        old = Golden(path, {}, new.tolerances)
    else:
        old = parse_golden(plan.old, path)
    comparison = compare(old, new.stages, "portable")
    summary = "The first golden." if plan.old is None else _summary(comparison)
    summary = f"{summary} {_policy_remark(old, new)}".rstrip()
    return Diff(comparison.changes, _tolerance_changes(old, new), summary)


def as_markdown(plan: UpdatePlan) -> str:
    """The detail of the update's checkpoint.

    An approval covers a digest of this text, so changing a byte voids stored ones.
    """
    diff = diff_of(plan)
    paragraphs = [
        f"Reason: {plan.reason}",
        "Two fresh runs gave identical bytes.",
        diff.summary,
    ]
    paragraphs += [change.text for change in diff.tolerance_changes]
    if len(diff.changes) > _MOST_MARKDOWN_ROWS:
        paragraphs.append(
            f"Here are {_MOST_MARKDOWN_ROWS}, those beyond tolerance first. "
            "The console shows all."
        )
    failing_first = sorted(diff.changes, key=lambda change: not change.fails)
    rows = [_row(change) for change in failing_first[:_MOST_MARKDOWN_ROWS]]

    blocks = [markdown_text(paragraph) for paragraph in paragraphs]
    blocks.append(markdown_table(COLUMNS, rows))
    return "\n\n".join(blocks)
