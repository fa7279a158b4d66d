"""The operator's word on a variant that was judged only in prose.

It stands in for the missing JSON for as long as the files that the operator could have
read stay as they were.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal

from ..base.files.records import Record
from ..base.files.source import Source
from ..checkpoints.inputs import hash_inputs
from . import layout
from .models import Cited, Variant

# The first two are about the claim, and the others about the main experiment.
ConfirmedFinding = Literal["supported", "not-supported", "agrees", "disagrees"]


class Confirmation(Record):
    """A row of state/judgments.jsonl. For each variant, the last one counts."""

    claim: str
    variant: str
    # None takes an earlier confirmation back.
    finding: ConfirmedFinding | None
    # The SHA-256 of the variant's data files, and of those that hold the passages.
    digests: dict[str, str]
    passages: list[str]
    note: str
    by: str
    at: datetime


def read_confirmations(source: Source) -> list[Confirmation]:
    return source.records(Confirmation, source.root / layout.CONFIRMATIONS)


def digests_of(source: Source, variant: Variant) -> dict[str, str]:
    """The digests that a confirmation of a variant is bound to."""
    paths = [source.relative(path) for path in variant.data_files]
    paths += [passage.path for passage in variant.passages]
    return hash_inputs(source, sorted(set(paths)))


def with_confirmation(
    source: Source, variant: Variant, confirmations: Sequence[Confirmation]
) -> tuple[Variant, str]:
    """Apply the last confirmation of a variant, or say why it no longer holds."""
    own = [each for each in confirmations if each.variant == variant.tag]
    if not own or own[-1].finding is None:
        return variant, ""
    confirmation = own[-1]
    digests = digests_of(source, variant)
    for path in sorted({*digests, *confirmation.digests}):
        if digests.get(path) != confirmation.digests.get(path):
            change = f"{path} has changed since"
            return variant, f"the confirmation of {variant.tag} is stale: {change}"

    who = f"confirmed by {confirmation.by} on {confirmation.at:%Y-%m-%d}"
    says_yes = confirmation.finding in ("supported", "agrees")
    cited = Cited(says_yes, layout.CONFIRMATIONS, who)
    variant = replace(variant, doubt="", confirmed_by=confirmation.by)
    if confirmation.finding in ("agrees", "disagrees"):
        return replace(variant, recorded_agreement=cited), ""
    return replace(variant, support=cited), ""
