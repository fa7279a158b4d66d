"""Looking at claims: the state of each, and its variants' raw numbers."""

from dataclasses import dataclass

from ..base.errors import BadInput
from ..base.values import Object
from ..verify.evidence.metrics import RawMetric, claim_metrics
from ..verify.models import Claim
from ..verify.summary import claim_json
from ..workspace.roots import Workspace
from .results import Listing
from .status import Status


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


@dataclass(frozen=True)
class VariantMetric:
    """One raw number, with the claim and the variant that it belongs to."""

    claim: str
    variant: str
    metric: RawMetric

    def as_json(self) -> Object:
        return {
            "claim": self.claim,
            "variant": self.variant,
            "file": self.metric.file,
            "name": self.metric.name,
            "value": self.metric.value,
            "main": self.metric.main,
        }


def raw_metrics(
    workspace: Workspace, status: Status, claim_id: str | None
) -> Listing[VariantMetric]:
    """Every number in the results of a claim's variants, or of all claims'."""
    settings = status.config.verify
    rows: list[VariantMetric] = []
    for claim in choose_claims(status, claim_id).claims:
        for variant in claim.evidence.variants:
            metrics = claim_metrics(workspace.root, settings, claim.id, variant)
            rows += [VariantMetric(claim.id, variant.tag, each) for each in metrics]
    return Listing(rows)
