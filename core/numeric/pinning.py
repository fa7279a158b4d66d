"""Whether a golden's tolerance is tight enough to catch a change of a given size."""

from dataclasses import dataclass

from ..base.values import (
    as_list,
    leaves,
)
from .golden import Golden, Tier


@dataclass(frozen=True)
class Pinning:
    """Whether a golden would catch a change of a given size in one field."""

    field: str
    # The widest that the field has on any pass.
    allowance: float
    # The change as a multiple of the allowance, unless that is zero.
    multiple: float | None
    pinned: bool


def _widest_allowances(golden: Golden, tier: Tier) -> dict[str, float]:
    """For the path of each float, its largest allowance on any pass."""
    widest: dict[str, float] = {}
    for stage, content in golden.stages.items():
        passes = as_list(content) or [content]
        for one_pass in passes:
            for path, value in leaves(one_pass, stage):
                if isinstance(value, float):
                    allowance = golden.tolerance(stage, tier).allowance(value)
                    widest[path] = max(widest.get(path, 0), allowance)
    return widest


def pinning(golden: Golden, effect: float, tier: Tier) -> list[Pinning]:
    """For each float field, say whether a change the size of `effect` would fail."""
    size = abs(effect)
    pinnings: list[Pinning] = []
    for path, allowance in _widest_allowances(golden, tier).items():
        multiple = size / allowance if allowance else None
        pinnings.append(Pinning(path, allowance, multiple, pinned=size > allowance))
    return pinnings
