"""Phase 6: a review of each variant's code, with one chance to mend what is critical.

Neither a finding nor a reviewer that fails stops the run. The deploy gate shows both.
"""

from ...base.files.records import read_record
from ...base.files.write import remove, write_atomic, write_json
from ...base.values import digest
from ..phases import Phase
from ..roles import table
from ..roles.backends import RoleFailed
from ..roles.questions import ReviewFinding, ReviewQuestion
from . import building
from .artifacts import REVIEW_FILE, REVIEW_MARKER, CodeReview
from .variant_jobs import VariantJob
from .verification import Verification

_MAX_ROUNDS = 2


def read_review(job: VariantJob) -> CodeReview | None:
    """The variant's review, unless its implementation has changed since."""
    stored = read_record(CodeReview, job.folder / REVIEW_FILE)
    if stored and stored.digest == digest(job.record.implementation):
        return stored
    return None


def critical_findings(findings: list[ReviewFinding]) -> list[ReviewFinding]:
    """Those that would make the comparison with the main experiment meaningless."""
    return [finding for finding in findings if finding.severity == "critical"]


def _review_once(
    verification: Verification, job: VariantJob, round_number: int
) -> CodeReview:
    record = job.record
    brief = verification.brief(job.claim_id)
    inputs = verification.inputs_with(job.claim_id, record.swap)
    question = ReviewQuestion(
        claim=brief,
        swap=record.swap,
        implementation=record.implementation,
        diff=building.diff_from_main(brief, job),
        sources=verification.source_texts(inputs),
        round=round_number,
    )
    try:
        answered = verification.backends.ask(table.REVIEW, question, job.id)
    except RoleFailed as failure:
        verification.inform(f"[verify] code review of {job.id} skipped: {failure}")
        return CodeReview(
            digest=digest(record.implementation),
            rounds=round_number,
            failure=str(failure),
            backend=verification.backends.backend(table.REVIEW),
        )
    return CodeReview(
        digest=digest(record.implementation),
        rounds=round_number,
        findings=answered.answer.findings,
        **answered.author,
    )


def _write_review(job: VariantJob, outcome: CodeReview) -> None:
    marker = job.folder / REVIEW_MARKER
    if outcome.failure or critical_findings(outcome.findings):
        remove(marker)
    else:
        write_atomic(marker, f"{outcome.backend}\n")
    # Last, because it is what marks the review as done.
    write_json(job.folder / REVIEW_FILE, outcome)


def review(verification: Verification, job: VariantJob) -> VariantJob:
    """Review a variant and return it, implemented anew if a finding was critical."""
    earlier = read_review(job)
    is_reviewed = earlier is not None and not earlier.failure
    if is_reviewed or job.is_launched(verification.workspace):
        verification.log_skip(Phase.REVIEW_CODE, f"{job.id} is past review")
        return job
    for round_number in range(1, _MAX_ROUNDS + 1):
        outcome = _review_once(verification, job, round_number)
        critical = critical_findings(outcome.findings)
        if not critical or round_number == _MAX_ROUNDS:
            _write_review(job, outcome)
            break
        verification.inform(f"[verify] {job.id} round {round_number}: {critical[0]}")
        job = building.reimplement(verification, job, outcome.findings)
    return job
