"""The verdict on an observation: it must match its golden and obey the invariants."""

from dataclasses import dataclass

from ..base.files.records import FORMAT
from ..base.text import count
from ..base.values import Object, jsonable
from ..config.numeric import HarnessSettings
from . import exclusions, invariants
from .compare import Comparison, compare
from .golden import Golden, Tier
from .invariants import InvariantResult

_MOST_DIFFERENCES_IN_JSON = 1000


@dataclass(frozen=True)
class GoldenVerdict:
    """An observed record, and how it fared against a golden and the invariants."""

    golden: Golden
    observed: Object
    comparison: Comparison
    invariants: list[InvariantResult]

    @property
    def broken(self) -> list[InvariantResult]:
        """The invariants that do not hold."""
        return [result for result in self.invariants if result.fault]

    @property
    def passed(self) -> bool:
        return not self.comparison.differences and not self.broken

    @property
    def headline(self) -> str:
        """The verdict in one line, worded to follow "the observation".

        Stored dismissals hold a digest of this text. If the wording of a mismatch or a
        fault changes, the items that were dismissed with it come back.
        """
        first = self.comparison.first_divergence
        if first:
            return f"first diverges at {first}"
        if self.broken:
            invariant = self.broken[0]
            return f"breaks an invariant ({invariant.rule}): {invariant.fault}"
        text = f"matches its golden in the {self.comparison.tier} tier"
        if self.invariants:
            text += f", and {count(len(self.invariants), 'invariant')} held"
        return text

    def as_json(self) -> Object:
        comparison = self.comparison
        first = comparison.first_divergence
        listed = comparison.differences[:_MOST_DIFFERENCES_IN_JSON]
        invariant_results = [
            {"rule": result.rule, "holds": not result.fault, "fault": result.fault}
            for result in self.invariants
        ]
        return jsonable(
            {
                "format": FORMAT,
                "verdict": "pass" if self.passed else "reject",
                "tier": comparison.tier,
                "first_divergence": first.as_json() if first else None,
                "differences": [difference.as_json() for difference in listed],
                "difference_count": len(comparison.differences),
                "new_fields": comparison.new_fields,
                "invariants": invariant_results,
            }
        )


def judge(
    golden: Golden,
    observed: Object,
    strict: bool,
    settings: HarnessSettings | None = None,
) -> GoldenVerdict:
    """Compare a record with a golden.

    A harness's `settings` add its invariants and its exclusion schedule, and may
    demand the strict tier.
    """
    results: list[InvariantResult] = []
    if settings:
        strict = strict or settings.strict
        results += [invariants.check(rule, observed) for rule in settings.invariants]
        results += exclusions.check(settings.exclusions, observed)
    tier: Tier = "strict" if strict else "portable"
    return GoldenVerdict(golden, observed, compare(golden, observed, tier), results)
