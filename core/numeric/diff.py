"""What an update would do to a golden, for the person who must approve it."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from ..base.errors import FileError
from ..base.files.read import parse_object
from ..base.text import count, markdown_table, markdown_text
from .compare import Mismatch, compare, value_text
from .golden import Golden, Tier, Tolerance, parse_golden
from .models import UpdatePlan

COLUMNS = ("Where", "Field", "Old", "New", "Change")
_LISTED = 200


@dataclass(frozen=True)
class Diff:
    """`tolerances` are the blocks that changed. A wider one would hide later changes."""

    changes: list[Mismatch]
    tolerances: list[str]
    summary: str

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return [
            (c.place, c.field, value_text(c.golden), value_text(c.observed), _change(c))
            for c in self.changes
        ]


def _change(change: Mismatch) -> str:
    return {"missing": "removed", "new": "added", "exact": "changed"}.get(
        change.kind, change.how
    )


def _in_effect(golden: Golden, stage: str, tier: Tier) -> Tolerance | None:
    try:
        return golden.tolerance(stage, tier)
    except FileError:
        return None


def _tolerance_changes(old: Golden, new: Golden) -> list[str]:
    """By what applies to each stage, since a new block can override an unchanged one."""
    found: dict[str, list[str]] = {}
    for tier, stage in itertools.product(
        get_args(Tier), (stage for stage in new.stages if stage != "seed")
    ):
        before, after = _in_effect(old, stage, tier), _in_effect(new, stage, tier)
        if before != after:
            wider = (
                not (before and after)
                or after.rtol > before.rtol
                or after.atol > before.atol
            )
            change = f"{'WIDENS' if before and wider else 'changes'} from {before or 'none'} to {after or 'none'}"
            found.setdefault(f"The {tier} tolerance {change}", []).append(stage)
    return [f"{change}, for {', '.join(stages)}." for change, stages in found.items()]


def diff_of(plan: UpdatePlan) -> Diff:
    path = Path(plan.golden)
    new = parse_golden(plan.new, path)
    old = (
        Golden(path, {}, new.tolerances)
        if plan.old is None
        else parse_golden(plan.old, path)
    )
    comparison = compare(old, parse_object(plan.new, path), "portable")
    beyond, first = len(comparison.differences), comparison.first_divergence
    summary = (
        f"{count(len(comparison.changes), 'change')}, {beyond} beyond the old tolerance"
    )
    summary += f", first at {first.place}." if first else "."
    return Diff(
        comparison.changes,
        _tolerance_changes(old, new),
        "The first golden." if plan.old is None else summary,
    )


def as_markdown(plan: UpdatePlan) -> str:
    diff = diff_of(plan)
    lines = [
        f"Reason: {plan.reason}",
        "Two fresh runs gave identical bytes.",
        diff.summary,
        *diff.tolerances,
    ]
    rows = [
        row
        for _, row in sorted(
            zip(diff.changes, diff.rows, strict=True),
            key=lambda pair: not pair[0].fails,
        )
    ]
    lines += [
        f"Here are {_LISTED}, those beyond tolerance first. The console shows all."
    ] * (len(rows) > _LISTED)
    return "\n\n".join(
        [*map(markdown_text, lines), markdown_table(COLUMNS, rows[:_LISTED])]
    )
