"""Looking at claims: the state of each, and its variants' raw numbers."""

from dataclasses import dataclass

from ..base.errors import BadInput
from ..base.files.source import Source
from ..base.values import Object
from ..verify.actions import confirm_judgment, variant_to_confirm
from ..verify.comparison.models import MetricComparison, RawMetric
from ..verify.models import Claim
from ..verify.summary import claim_json
from ..workspace.roots import Workspace
from .status import Status

__all__ = [
    "ChosenClaims",
    "MetricComparisons",
    "choose_claims",
    "compare_claim",
    "confirm_judgment",
    "find_claim",
    "raw_metrics",
    "variant_to_confirm",
]


def find_claim(status: Status, claim_id: str) -> Claim:
    claim = status.tree.claim(claim_id)
    if claim is None:
        known = ", ".join(each.id for each in status.tree.claims) or "none"
        raise BadInput(f"there is no claim {claim_id}; known: {known}")
    return claim


@dataclass(frozen=True)
class ChosenClaims:
    """The claims that were asked about, each with its state and the reasons."""

    claims: list[Claim]

    def as_json(self) -> list[Object]:
        return [claim_json(claim) for claim in self.claims]


def choose_claims(status: Status, claim_id: str | None) -> ChosenClaims:
    """The named claim, or with no name all of them."""
    if claim_id:
        return ChosenClaims([find_claim(status, claim_id)])
    return ChosenClaims(list(status.tree.claims))


def compare_claim(source: Source, status: Status, claim: Claim) -> MetricComparison:
    """A claim's raw numbers. Given the same `source`, it reads them only if it must."""
    # Few commands show them, and the others need not load this.
    from ..verify.comparison.build import compare

    settings = status.config.verify
    is_only_claim = len(status.tree.claims) == 1
    return source.memo(
        ("comparison", claim.id),
        lambda: compare(source, settings, claim, is_only_claim=is_only_claim),
        (settings, claim, is_only_claim),
    )


def _metric_json(metric: RawMetric) -> Object:
    return {
        "file": metric.file,
        "name": metric.name,
        "value": metric.value,
        "main": metric.main,
        "main_source": metric.main_source or None,
        "difference": metric.difference,
        "group": metric.group,
        "shown": metric.is_shown,
        "deviation": metric.deviation,
        "interval": metric.interval,
        "place": metric.place,
        "flags": metric.flags,
    }


@dataclass(frozen=True)
class MetricComparisons:
    """The comparison of each claim that was asked about, and has variants."""

    comparisons: list[MetricComparison]

    def as_json(self) -> list[Object]:
        """A row for each value, in the order of its variant's ranking."""
        rows: list[Object] = []
        for comparison in self.comparisons:
            for numbers in comparison.variants:
                owner = {"claim": comparison.claim_id, "variant": numbers.variant.tag}
                for rank, metric in enumerate(numbers.metrics, start=1):
                    rows.append(owner | _metric_json(metric) | {"rank": rank})
        return rows


def raw_metrics(
    workspace: Workspace, status: Status, claim_id: str | None
) -> MetricComparisons:
    """Compare the variants of a claim with its main experiment, or those of each."""
    source = Source(workspace.root)
    claims = choose_claims(status, claim_id).claims
    return MetricComparisons(
        [
            compare_claim(source, status, each)
            for each in claims
            if each.evidence.variants
        ]
    )
