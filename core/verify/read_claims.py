"""Giving each claim its share of what the tree's shared files say, and reading it."""

from functools import partial
from pathlib import Path

from ..base.files.source import Source
from ..base.values import grouped
from ..config.verify import VerifySettings
from . import layout
from .confirmations import read_confirmations
from .evidence.shared_files import SharedFiles, ledger_entries
from .models import Claim
from .read_claim import SharedClaimFacts, read_claim


def _claims_in_progress(shared: SharedFiles) -> set[str]:
    """Return the lower-case ids that our own unfinished verification has taken on."""
    if shared.run is None or shared.run.finished:
        return set()
    return {claim_id.lower() for claim_id in shared.run.working}


def read_claims(
    source: Source,
    shared: SharedFiles,
    settings: VerifySettings,
    ids: dict[str, str],
    folders: dict[str, list[Path]],
    *,
    live: bool,
) -> tuple[Claim, ...]:
    """Read and assess the claims in `ids`. Both maps go by the lower-case id."""
    in_ledger = ledger_entries(shared.ledger)
    confirmations = grouped(read_confirmations(source), lambda each: each.claim.lower())
    in_progress = _claims_in_progress(shared)

    claims: list[Claim] = []
    for key in layout.natural_order(ids):
        picked = None if shared.picked is None else key in shared.picked
        # Without RUN.json, the pick is the only sign of which claims are being run.
        worked_on = key in in_progress if shared.run else bool(picked)
        facts = SharedClaimFacts(
            id=ids[key],
            folders=tuple(folders.get(key, ())),
            planned=shared.plan.get(key),
            ledger_entry=in_ledger.get(key),
            confirmations=tuple(confirmations.get(key, ())),
            report_statement=shared.report.statements.get(key, ""),
            main_verdict_entry=shared.main_verdicts.get(key),
            picked=picked,
            audit_only=shared.audit_only,
            table_state=shared.report.table_states.get(key),
            section_state=shared.report.section_states.get(key),
            report_settings=shared.report.settings,
            configured_threshold=settings.threshold,
            configured_min_variants=settings.min_variants,
            configured=settings.claim(key),
            in_progress=key in in_progress,
            live=live and worked_on,
        )
        read = partial(read_claim, source, facts)
        claims.append(source.memo(("claim", facts.id), read, facts))
    return tuple(claims)
