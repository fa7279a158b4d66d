"""Putting one claim together, from its folder and from what the shared files say.

Several files may speak of the same thing. This module settles which of them wins.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..base.files.source import Source
from ..base.values import as_number
from ..config.verify import ClaimSettings
from . import layout, outcomes, recipes, rules
from .confirmations import Confirmation, with_confirmation
from .evidence import aliases, markdown
from .evidence.claim_files import ClaimFiles, read_claim_files
from .evidence.documents import Document, first_named, nested_document
from .evidence.judgments import main_verdict_in
from .evidence.passages import find_passages
from .evidence.plan import PlannedClaim
from .evidence.reports import prose_state, settings_in
from .evidence.shared_files import markdown_at
from .models import Cited, Claim, Evidence, Variant, VerdictSettings
from .statements import choose_statement

if TYPE_CHECKING:
    from .records import SkipReason

_DEFAULT_THRESHOLD = Cited(0.5, "", "the default threshold")
_DEFAULT_MIN_VARIANTS = Cited(1, "", "the default minimum")
# A report may hold any run of digits, and int() refuses a very long one.
_MAX_DIGITS = 9
_SKIP_REASONS: dict[SkipReason, str] = {
    "max_verify_claims_cap": "not picked for Stage 2",
    "swap_variants_false": "the run was audit-only",
    "narrowed_at_deploy_gate": "unticked at the deploy gate",
}


class SharedClaimFacts(NamedTuple):
    """What is known of one claim before its folder is read.

    It is compared with the last one, so that a change to a shared file has only those
    claims read again that it touches.
    """

    id: str
    folders: tuple[Path, ...]
    planned: PlannedClaim | None
    ledger_entry: Document | None
    confirmations: tuple[Confirmation, ...]
    # The report often shortens a statement, so this is the last resort.
    report_statement: str
    main_verdict_entry: Document | None
    # None while there is no Stage 2 pick.
    picked: bool | None
    # The path of a file that says that the run was audit-only, or "".
    audit_only: str
    # Its state in the report's summary table, and in its own section of the report.
    table_state: Cited[str] | None
    section_state: Cited[str] | None
    report_settings: dict[str, Cited[str]]
    configured_threshold: float | None
    configured_min_variants: int | None
    configured: ClaimSettings
    # Whether an unfinished verification has taken it on, and whether that is running.
    in_progress: bool
    live: bool


class _RobustnessReport(NamedTuple):
    """A claim's own report, ROBUSTNESS.md. It is empty if there is none."""

    text: str = ""
    path: str = ""

    def settings(self) -> dict[str, Cited[str]]:
        return settings_in(self.text, self.path)

    def state(self) -> Cited[str] | None:
        if not self.text:
            return None
        return prose_state(markdown.sections(self.text), self.path)


def _read_robustness_report(source: Source, folder: Path | None) -> _RobustnessReport:
    if folder is None:
        return _RobustnessReport()
    path = first_named(source.files(folder), "ROBUSTNESS.md")
    if path is None:
        return _RobustnessReport()
    return _RobustnessReport(markdown_at(source, path), source.relative(path))


def _choose_folder(candidates: list[ClaimFiles]) -> tuple[ClaimFiles, str]:
    """Return the folder with a claim's evidence, and any doubt about that choice."""
    if not candidates:
        return ClaimFiles(), ""
    audited = [files for files in candidates if files.main_audits.present]
    if not audited:
        return candidates[0], ""
    if len(audited) == 1:
        return audited[0], ""
    names = " and ".join(files.folder.name for files in audited if files.folder)
    return audited[0], f"two folders hold audits, {names}; keep one"


def _parse_share(text: str) -> float | None:
    """Read `0.5`, `0,5` or `50%`. None unless it lies between 0 and 1."""
    share = as_number(text.replace(",", ".").rstrip("% "))
    if share is None:
        return None
    if text.endswith("%"):
        share /= 100
    if not 0 <= share <= 1:
        return None
    return share


def _threshold(
    facts: SharedClaimFacts, own_settings: dict[str, Cited[str]]
) -> Cited[float]:
    """Take it from gatedeck.toml, the report, ROBUSTNESS.md or else the default."""
    if facts.configured_threshold is not None:
        return Cited(facts.configured_threshold, "gatedeck.toml", "verify.threshold")
    for settings in (facts.report_settings, own_settings):
        written = settings.get("threshold")
        if written is None:
            continue
        share = _parse_share(written.value)
        if share is not None:
            return Cited(share, written.path, written.field)
    return _DEFAULT_THRESHOLD


def _min_variants(
    facts: SharedClaimFacts, own_settings: dict[str, Cited[str]]
) -> Cited[int]:
    """Take it from gatedeck.toml, the report, ROBUSTNESS.md or else the default."""
    configured = facts.configured_min_variants
    if configured is not None:
        return Cited(configured, "gatedeck.toml", "verify.min_variants")
    for settings in (facts.report_settings, own_settings):
        written = settings.get("min_variants")
        if written:
            return Cited(int(written.value[:_MAX_DIGITS]), written.path, written.field)
    return _DEFAULT_MIN_VARIANTS


def _inferred_skip(
    facts: SharedClaimFacts, own_settings: dict[str, Cited[str]]
) -> Cited[str] | None:
    """Infer from the pick and the reports why Stage 2 left a claim out, if it did."""
    if facts.picked is not None:
        if facts.picked:
            return None
        reason = _SKIP_REASONS["max_verify_claims_cap"]
        return Cited(reason, layout.PICK, "picked_claims")
    path = facts.audit_only
    if not path and "audit_only" in own_settings:
        path = own_settings["audit_only"].path
    if not path:
        return None
    return Cited(_SKIP_REASONS["swap_variants_false"], path, "swap variants")


def _settings_and_skip(
    facts: SharedClaimFacts, files: ClaimFiles, robustness: _RobustnessReport
) -> tuple[VerdictSettings, Cited[str] | None]:
    """Return the settings that a claim was verified under, and why it was skipped.

    gatedeck's own runs record both. For another tool's they have to be inferred.
    """
    record = files.record
    if record is None:
        own_settings = robustness.settings()
        settings = VerdictSettings(
            threshold=_threshold(facts, own_settings),
            min_variants=_min_variants(facts, own_settings),
        )
        return settings, _inferred_skip(facts, own_settings)

    path = files.record_path
    settings = VerdictSettings(
        threshold=Cited(record.threshold, path, "threshold"),
        min_variants=Cited(record.min_variants, path, "min_variants"),
    )
    if record.skip_reason is None:
        return settings, None
    return settings, Cited(_SKIP_REASONS[record.skip_reason], path, "skip_reason")


def _swaps_not_run(files: ClaimFiles) -> Cited[dict[str, str]] | None:
    if files.record is None or not files.record.swaps_not_run:
        return None
    return Cited(files.record.swaps_not_run, files.record_path, "swaps_not_run")


def _reported_state(
    facts: SharedClaimFacts, robustness: _RobustnessReport
) -> Cited[str] | None:
    if facts.in_progress:
        # The reports are an earlier run's, and are about to be replaced.
        return None
    if facts.table_state:
        return facts.table_state
    in_prose = [state for state in (robustness.state(), facts.section_state) if state]
    # One under a known label comes before one that only stands out.
    return min(in_prose, key=lambda state: state.alias, default=None)


def _stale_inputs(facts: SharedClaimFacts, files: ClaimFiles) -> tuple[str, ...]:
    wordings: list[str] = []
    if facts.planned:
        wordings = [facts.planned.statement, facts.planned.heading]
    if facts.ledger_entry:
        wordings.append(facts.ledger_entry.text(("statement",)))
    stale = list(files.stale)
    record = files.record
    if record and any(wordings) and record.statement not in wordings:
        stale.append(f"{files.record_path} is stale: the plan rewords the claim")
    planned_criterion = facts.planned.criterion if facts.planned else ""
    criterion = facts.configured.criterion or planned_criterion
    runs = [*files.variants, *files.controls]
    return (*stale, *recipes.outdated(runs, facts.configured, criterion))


def _main_verdict(facts: SharedClaimFacts, files: ClaimFiles) -> Cited[bool] | None:
    """Take it from its own file, else from a judgment or audit, else from the ledger.

    The ledger comes last, since it follows the claim when that is rewritten.
    """
    entry = facts.main_verdict_entry
    main_verdict = (entry and main_verdict_in(entry)) or files.main_verdict
    if main_verdict or facts.ledger_entry is None:
        return main_verdict
    return main_verdict_in(facts.ledger_entry)


def _main_metric(facts: SharedClaimFacts, files: ClaimFiles) -> str:
    """The main experiment's numbers in prose, from the same places as its verdict."""
    texts = [variant.main_metric for variant in files.variants]
    if facts.main_verdict_entry:
        texts.insert(0, facts.main_verdict_entry.text(aliases.MAIN_METRIC))
    if facts.ledger_entry:
        main = nested_document(facts.ledger_entry.data.get("main_experiment"))
        texts.append(main.text(aliases.MAIN_METRIC))
    return next((text for text in texts if text), "")


def _with_prose(
    source: Source,
    facts: SharedClaimFacts,
    files: ClaimFiles,
    main_verdict: Cited[bool] | None,
) -> ClaimFiles:
    """Add the passages on each variant that JSON leaves open, and any confirmation."""
    if files.folder is None:
        return files
    finished = [variant for variant in files.variants if variant.finished]
    variants: list[Variant] = []
    stale = list(files.stale)
    for variant in files.variants:
        is_open = outcomes.agreement_of(variant, main_verdict) is None
        if is_open and variant.finished and not variant.is_own:
            passages = find_passages(
                source, facts.id, variant, files.folder, is_alone=len(finished) == 1
            )
            with_passages = replace(variant, passages=passages)
            confirmed, change = with_confirmation(
                source, with_passages, facts.confirmations
            )
            variants.append(confirmed)
            if change:
                stale.append(change)
        else:
            variants.append(variant)
    return replace(files, variants=tuple(variants), stale=tuple(stale))


def read_claim(source: Source, facts: SharedClaimFacts) -> Claim:
    """Read a claim's folder and assess it. Call it as a memo of `source`."""
    candidates = [read_claim_files(source, folder) for folder in facts.folders]
    files, ambiguity = _choose_folder(candidates)
    robustness = _read_robustness_report(source, files.folder)
    settings, skipped = _settings_and_skip(facts, files, robustness)
    main_verdict = _main_verdict(facts, files)
    files = _with_prose(source, facts, files, main_verdict)

    evidence = Evidence(
        id=facts.id,
        folder=files.folder,
        settings=settings,
        main_audits=files.main_audits,
        variant_audits=files.variant_audits,
        variants=files.variants,
        main_verdict=main_verdict,
        picked=bool(facts.picked),
        skipped=skipped,
        ambiguity=ambiguity,
        controls=files.controls,
        swaps_not_run=_swaps_not_run(files),
    )
    statement, rewritten = choose_statement(
        files, facts.planned, facts.ledger_entry, facts.report_statement
    )
    return Claim(
        evidence=evidence,
        assessment=rules.assess(evidence, live=facts.live),
        statement=statement,
        rewritten=rewritten,
        main_metric=_main_metric(facts, files),
        criterion=facts.planned.criterion if facts.planned else "",
        milestones=facts.planned.milestones if facts.planned else (),
        reported=_reported_state(facts, robustness),
        has_own_report=bool(robustness.path),
        stale=_stale_inputs(facts, files),
        # This covers what the current memo has read so far, so it must come last.
        changed_ns=source.newest_change(),
    )
