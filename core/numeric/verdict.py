"""A comparison and the invariants together, as one verdict."""

from dataclasses import dataclass

from ..base.files.records import FORMAT
from ..base.text import count
from ..base.values import Object, jsonable
from ..config.numeric import HarnessSettings
from . import exclusions, invariants
from .compare import Comparison, compare
from .golden import Golden, Tier
from .invariants import Checked

_LISTED = 1000


@dataclass(frozen=True)
class GoldenVerdict:
    golden: Golden
    observed: Object
    comparison: Comparison
    invariants: list[Checked]

    @property
    def broken(self) -> list[Checked]:
        return [checked for checked in self.invariants if checked.fault]

    @property
    def passed(self) -> bool:
        return not (self.comparison.differences or self.broken)

    @property
    def headline(self) -> str:
        if first := self.comparison.first_divergence:
            return f"first diverges at {first}"
        if self.broken:
            return (
                f"breaks an invariant ({self.broken[0].rule}): {self.broken[0].fault}"
            )
        held = (
            f", and {count(len(self.invariants), 'invariant')} held"
            if self.invariants
            else ""
        )
        return f"matches its golden in the {self.comparison.tier} tier{held}"

    def as_json(self) -> Object:
        comparison, first = self.comparison, self.comparison.first_divergence
        return jsonable(
            {
                "format": FORMAT,
                "verdict": "pass" if self.passed else "reject",
                "tier": comparison.tier,
                "first_divergence": first.as_json() if first else None,
                "differences": [
                    difference.as_json()
                    for difference in comparison.differences[:_LISTED]
                ],
                "difference_count": len(comparison.differences),
                "new_fields": comparison.new_fields,
                "invariants": [
                    {"rule": c.rule, "holds": not c.fault, "fault": c.fault}
                    for c in self.invariants
                ],
            }
        )


def check_invariants(settings: HarnessSettings, record: Object) -> list[Checked]:
    declared = [invariants.check(rule, record) for rule in settings.invariants]
    return declared + exclusions.check(settings.exclusions, record)


def judge(
    golden: Golden,
    observed: Object,
    strict: bool,
    settings: HarnessSettings | None = None,
) -> GoldenVerdict:
    tier: Tier = "strict" if strict or (settings and settings.strict) else "portable"
    checked = check_invariants(settings, observed) if settings else []
    return GoldenVerdict(golden, observed, compare(golden, observed, tier), checked)
