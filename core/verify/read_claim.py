"""Putting one claim together, from its folder and from what the shared files say.

Several files may speak of the same thing. This module settles which of them wins.
"""

from dataclasses import dataclass
from pathlib import Path

from ..base.files.source import Source
from ..base.values import as_number
from . import layout, rules
from .evidence import aliases, markdown
from .evidence.claim_files import ClaimFiles, read_claim_files
from .evidence.documents import Document, first_named, main_verdict_in
from .evidence.reports import prose_state, settings_in
from .evidence.shared_files import markdown_at
from .models import Cited, Claim, ClaimState, Evidence, VerdictSettings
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


@dataclass(frozen=True)
class SharedClaimFacts:
    """What is known of one claim before its folder is read.

    It is compared with the last one, so that a change to a shared file has only those
    claims read again that it touches.
    """

    id: str
    folders: tuple[Path, ...]
    # From the plan, or else the claims ledger.
    statement: str
    # The report often shortens a statement, so this is the last resort.
    report_statement: str
    main_verdict_entry: Document | None
    # None while there is no Stage 2 pick.
    picked: bool | None
    # The path of a file that says that the run was audit-only, or "".
    audit_only: str
    # Its state in the report's summary table, and in its own section of the report.
    table_state: Cited[ClaimState] | None
    section_state: Cited[ClaimState] | None
    report_settings: dict[str, Cited[str]]
    configured_threshold: float | None
    configured_min_variants: int | None
    # Whether an unfinished verification has taken it on, and whether that is running.
    in_progress: bool
    live: bool


@dataclass(frozen=True)
class _RobustnessReport:
    """A claim's own report, ROBUSTNESS.md. It is empty if there is none."""

    text: str = ""
    path: str = ""

    def settings(self) -> dict[str, Cited[str]]:
        if not self.text:
            return {}
        return settings_in(self.text, self.path)

    def state(self) -> Cited[ClaimState] | None:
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


def _reported_state(
    facts: SharedClaimFacts, robustness: _RobustnessReport
) -> Cited[ClaimState] | None:
    if facts.in_progress:
        # The reports are an earlier run's, and are about to be replaced.
        return None
    return facts.table_state or robustness.state() or facts.section_state


def _stale_inputs(facts: SharedClaimFacts, files: ClaimFiles) -> tuple[str, ...]:
    record = files.record
    if record and facts.statement and facts.statement != record.statement:
        reworded = f"{files.record_path} is stale: the plan rewords the claim"
        return (*files.stale, reworded)
    return files.stale


def read_claim(source: Source, facts: SharedClaimFacts) -> Claim:
    """Read a claim's folder and assess it. Call it as a memo of `source`."""
    candidates = [read_claim_files(source, folder) for folder in facts.folders]
    files, ambiguity = _choose_folder(candidates)
    robustness = _read_robustness_report(source, files.folder)
    settings, skipped = _settings_and_skip(facts, files, robustness)

    main_verdict = files.main_verdict
    main_metric = ""
    entry = facts.main_verdict_entry
    if entry:
        main_verdict = main_verdict_in(entry) or main_verdict
        main_metric = entry.text(aliases.MAIN_METRIC)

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
    )
    return Claim(
        evidence=evidence,
        assessment=rules.assess(evidence, live=facts.live),
        statement=facts.statement or files.statement or facts.report_statement,
        main_metric=main_metric,
        reported=_reported_state(facts, robustness),
        stale=_stale_inputs(facts, files),
        audited_ns=files.audited_ns,
        # This covers what the current memo has read so far, so it must come last.
        changed_ns=source.newest_change(),
    )
