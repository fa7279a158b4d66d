"""The verdict on an observation: it must match its golden and obey the invariants."""

from dataclasses import dataclass

from ..base.files.records import FORMAT
from ..base.text import count
from ..base.values import Object, jsonable
from ..config.numeric import HarnessSettings
from . import exclusions, invariants
from .compare import Comparison, compare
from .golden import Golden, Tier, declared_contraction
from .invariants import InvariantResult
from .models import BinaryScan

_MOST_DIFFERENCES_IN_JSON = 1000


@dataclass(frozen=True)
class GoldenVerdict:
    """An observed record, and how it fared against a golden and the invariants."""

    golden: Golden
    observed: Object
    comparison: Comparison
    invariants: list[InvariantResult]
    # The evidence for the golden's contraction policy, if any was taken.
    scan: BinaryScan | None = None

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

    @property
    def contraction_text(self) -> str:
        """The declared policies, and what supports them. Empty if there are none."""
        declared = self.golden.contraction
        observed = declared_contraction(self.observed)
        if declared != observed:
            return (
                f"{declared or 'undeclared'} in the golden, "
                f"but {observed or 'undeclared'} in the observation"
            )
        if declared is None:
            return ""
        if self.scan is None:
            return f"{declared}, as declared; no binary was scanned"
        if self.scan.verdict != "pass":
            return f"declared {declared}, but {self.scan.finding}"
        scanned = count(len(self.scan.sha256), "scanned file")
        return f"{declared}, with no fused instruction in {scanned}"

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
                "contraction": {
                    "golden": self.golden.contraction,
                    "observed": declared_contraction(self.observed),
                    "scan": self.scan,
                },
            }
        )


def judge(
    golden: Golden,
    observed: Object,
    strict: bool,
    settings: HarnessSettings | None = None,
    scan: BinaryScan | None = None,
) -> GoldenVerdict:
    """Compare a record with a golden.

    A harness's `settings` add its invariants and its exclusion schedule, and may
    demand the strict tier. A `scan` that reached a verdict is one more invariant.
    """
    results: list[InvariantResult] = []
    if settings:
        strict = strict or settings.strict
        results += [invariants.check(rule, observed) for rule in settings.invariants]
        results += exclusions.check(settings.exclusions, observed)
    if scan and scan.verdict != "unchecked":
        results.append(InvariantResult("contraction is off", scan.finding))
    tier: Tier = "strict" if strict else "portable"
    comparison = compare(golden, observed, tier)
    return GoldenVerdict(golden, observed, comparison, results, scan)
