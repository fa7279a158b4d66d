"""Phase 1: the claims to verify, and what the main experiment concluded of each."""

from pathlib import Path

from ...base.errors import BadInput
from ...base.files.read import read_json
from ...base.files.records import FORMAT
from ...base.files.write import write_atomic, write_json
from ...base.text import one_line
from ...base.values import Object, as_object, digest
from .. import layout
from ..roles import prose, table
from ..roles.questions import ClaimBrief, ExtractQuestion
from .artifacts import new_set_aside_folder
from .verification import Verification

# The main verdict that each value of --target-claims selects. "all" selects any.
_WANTED_VERDICT = {"passed": "supported", "failed": "not-supported"}

# A clone or a copy writes files in any order, so times this close prove nothing.
_COPY_SLACK_NS = 60 * 10**9


def no_targets(reason: str) -> BadInput:
    """The error for a run that has no claim to verify."""
    return BadInput(f"[verify] no target claims — abort: {reason}")


def _candidates(verification: Verification) -> list[str]:
    """The claim that was named, or else all that are in the plan or have a folder."""
    verification.require_readable(layout.PLAN, layout.MAIN_VERDICTS, layout.PICK)
    tree = verification.tree
    named = verification.options.claim
    if named:
        return [named] if tree.claim(named) else []
    return [
        claim.id
        for claim in tree.claims
        if claim.id.lower() in tree.shared.plan or claim.evidence.folder
    ]


def _basis(verification: Verification, claim_id: str, report: str) -> str:
    """A digest of what a claim's main verdict is read from."""
    results = verification.settings.claim(claim_id).results
    result_digests = verification.digests([results]) if results else {}
    return digest([prose.sentences_about(report, claim_id), result_digests])


def _report_is_newer_than_verdicts(root: Path) -> bool:
    try:
        verdicts_written = (root / layout.MAIN_VERDICTS).stat().st_mtime_ns
        report_written = (root / layout.RESULTS).stat().st_mtime_ns
    except OSError:
        return False
    return report_written > verdicts_written + _COPY_SLACK_NS


def _has_current_verdict(
    verification: Verification, claim_id: str, report: str
) -> bool:
    entry = verification.tree.shared.main_verdicts.get(claim_id.lower())
    if entry is None or verification.claim(claim_id).evidence.main_verdict is None:
        return False
    if "basis" in entry.data:
        return entry.data["basis"] == _basis(verification, claim_id, report)
    # Another tool wrote this entry, so there are only the files' times to go by.
    return not _report_is_newer_than_verdicts(verification.root)


def _extract_question(
    verification: Verification, claim_ids: list[str], report: str
) -> ExtractQuestion:
    briefs: list[ClaimBrief] = []
    results: Object = {}
    for claim_id in claim_ids:
        # The outdated verdict must not sway the new one.
        blank = {"main_verdict": None, "main_metric": ""}
        briefs.append(verification.brief(claim_id).model_copy(update=blank))
        result_path = verification.settings.claim(claim_id).results
        results[claim_id] = verification.load_result(result_path).content
    return ExtractQuestion(claims=briefs, report=report, results=results)


def _back_up_foreign_verdicts(verification: Verification) -> None:
    """Keep a copy of the verdicts file if another tool wrote any of its entries."""
    path = verification.root / layout.MAIN_VERDICTS
    entries = verification.tree.shared.main_verdicts.values()
    if path.exists() and any("basis" not in entry.data for entry in entries):
        copy = new_set_aside_folder(verification.workspace) / path.name
        write_atomic(copy, path.read_bytes())


def _entries_except(verification: Verification, claim_ids: list[str]) -> Object:
    """The other claims' entries in the verdicts file, as written where possible."""
    path = verification.root / layout.MAIN_VERDICTS
    document = as_object(read_json(path)) if path.exists() else {}
    spellings = {key.lower(): key for key in document}
    excluded = {claim_id.lower() for claim_id in claim_ids}
    entries: Object = {}
    for key, entry in verification.tree.shared.main_verdicts.items():
        if key in excluded:
            continue
        if key in spellings:
            entries[spellings[key]] = document[spellings[key]]
        else:  # the file has another shape, which the reader has made sense of
            entries[key.capitalize()] = entry.data
    return entries


def _update_main_verdicts(verification: Verification, claim_ids: list[str]) -> None:
    """Read from the results report each main verdict that is missing or outdated."""
    report = verification.markdown(layout.RESULTS)
    verification.reread()
    outdated = [
        claim_id
        for claim_id in claim_ids
        if not _has_current_verdict(verification, claim_id, report)
    ]
    if not outdated:
        return
    question = _extract_question(verification, outdated, report)
    answered = verification.backends.ask(table.EXTRACT, question, ", ".join(outdated))

    _back_up_foreign_verdicts(verification)
    entries = _entries_except(verification, outdated)
    for claim_id in outdated:
        entries[claim_id] = {
            **answered.answer.verdicts[claim_id].model_dump(),
            **answered.author,
            "format": FORMAT,
            "basis": _basis(verification, claim_id, report),
        }
    in_order = {key: entries[key] for key in layout.natural_order(entries)}
    write_json(verification.root / layout.MAIN_VERDICTS, in_order)
    verification.reread()


def identify(verification: Verification) -> list[str]:
    """Return the target claims' ids, once each has a main verdict and a record."""
    options = verification.options
    candidate_ids = _candidates(verification)
    _update_main_verdicts(verification, candidate_ids)

    briefs = [verification.brief(claim_id) for claim_id in candidate_ids]
    wanted = _WANTED_VERDICT.get(options.target_claims)
    if wanted and not options.claim:
        briefs = [brief for brief in briefs if brief.main_verdict == wanted]
    if not briefs:
        raise no_targets(
            f"no claim is {wanted} by the main experiment; "
            "resume with --target-claims all"
        )
    target_ids = [brief.id for brief in briefs]
    verification.mark_in_progress(target_ids)

    verification.inform(
        f"Stage 1 audit targets: {len(briefs)} claim(s) "
        "(all target claims are audited; "
        f"MAX_VERIFY_CLAIMS = {options.max_claims} gates Stage 2 entry only)"
    )
    for brief in briefs:
        verification.update_record(
            brief.id, threshold=options.threshold, min_variants=options.min_variants
        )
        verification.inform(
            f"- {brief.id}: {one_line(brief.statement, 120)} — "
            f"main-experiment verdict: {brief.main_verdict}"
        )
    most_runs = min(options.max_claims, len(briefs)) * len(options.dimensions)
    verification.inform(f"Dimensions to test: {', '.join(options.dimensions)}")
    verification.inform(f"Expected Stage 2 variant runs (upper bound): {most_runs}")
    return target_ids
