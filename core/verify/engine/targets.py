"""Phase 1: the claims to verify, and what the main experiment concluded of each."""

from ...base.errors import BadInput
from ...base.files.read import read_json
from ...base.files.records import FORMAT
from ...base.files.source import stamp_of
from ...base.files.write import write_atomic, write_json
from ...base.text import one_line
from ...base.values import as_object, digest
from .. import layout
from ..halts import COPY_SLACK_NS
from ..roles import prose, table
from ..roles.questions import ExtractQuestion
from .artifacts import set_aside
from .verification import Verification


def candidates(verification: Verification) -> list[str]:
    verification.require_readable(layout.PLAN, layout.MAIN_VERDICTS, layout.PICK)
    if verification.options.claim:
        return (
            [verification.options.claim]
            if verification.tree.claim(verification.options.claim)
            else []
        )
    plan = verification.tree.shared.plan
    return [
        claim.id
        for claim in verification.tree.claims
        if claim.id.lower() in plan or claim.evidence.folder
    ]


def no_targets(why: str) -> BadInput:
    return BadInput(f"[verify] no target claims — abort: {why}")


def _basis(verification: Verification, claim_id: str, report: str) -> str:
    """A digest of what a claim's main verdict is read from."""
    results = verification.settings.claim(claim_id).results
    return digest(
        [
            prose.sentences_about(report, claim_id),
            verification.digests([results] if results else []),
        ]
    )


def _is_current(verification: Verification, claim_id: str, report: str) -> bool:
    entry = verification.tree.shared.main_verdicts.get(claim_id.lower())
    if entry is None or verification.claim(claim_id).evidence.main_verdict is None:
        return False
    if "basis" in entry.data:
        return entry.data["basis"] == _basis(verification, claim_id, report)
    written, reported = (
        stamp_of(verification.root / name)
        for name in (layout.MAIN_VERDICTS, layout.RESULTS)
    )
    return not (written and reported) or reported[2] <= written[2] + COPY_SLACK_NS


def _extract(verification: Verification, ids: list[str]) -> None:
    report, path = (
        verification.text(layout.RESULTS),
        verification.root / layout.MAIN_VERDICTS,
    )
    verification.reread()
    wanted = [
        claim_id for claim_id in ids if not _is_current(verification, claim_id, report)
    ]
    if not wanted:
        return
    question = ExtractQuestion(
        claims=[
            verification.brief(name).model_copy(
                update={"main_verdict": None, "main_metric": ""}
            )
            for name in wanted
        ],
        report=report,
        results={
            name: verification.result(verification.settings.claim(name).results)[0]
            for name in wanted
        },
    )
    answered = verification.backends.ask(table.EXTRACT, question, ", ".join(wanted))
    earlier = verification.tree.shared.main_verdicts
    if path.exists() and any("basis" not in entry.data for entry in earlier.values()):
        write_atomic(
            set_aside(verification.workspace) / path.name, path.read_bytes()
        )  # another tool's file keeps a copy
    as_written = {
        key.lower(): (key, entry)
        for key, entry in as_object(path.exists() and read_json(path)).items()
    }
    entries = dict(
        as_written.get(key, (key.capitalize(), entry.data))
        for key, entry in earlier.items()
        if key not in map(str.lower, wanted)
    )
    for name in wanted:
        basis = {"format": FORMAT, "basis": _basis(verification, name, report)}
        entries[name] = (
            answered.answer.verdicts[name].model_dump() | answered.author | basis
        )
    write_json(path, {name: entries[name] for name in layout.natural_order(entries)})
    verification.reread()


def identify(verification: Verification) -> list[str]:
    options, ids = verification.options, candidates(verification)
    _extract(verification, ids)
    wanted = {"passed": "supported", "failed": "not-supported"}.get(
        options.target_claims
    )
    briefs = [
        brief
        for brief in map(verification.brief, ids)
        if options.claim or wanted in (None, brief.main_verdict)
    ]
    if not briefs:
        raise no_targets(
            f"no claim is {wanted} by the main experiment; resume with --target-claims all"
        )
    verification.save(
        working=layout.natural_order(
            {*verification.state.working, *(brief.id for brief in briefs)}
        )
    )
    verification.inform(
        f"Stage 1 audit targets: {len(briefs)} claim(s) "
        f"(all target claims are audited; MAX_VERIFY_CLAIMS = {options.max_claims} gates Stage 2 entry only)"
    )
    for brief in briefs:
        verification.amend(
            brief.id, threshold=options.threshold, min_variants=options.min_variants
        )
        verification.inform(
            f"- {brief.id}: {one_line(brief.statement, 120)} — main-experiment verdict: {brief.main_verdict}"
        )
    bound = min(options.max_claims, len(briefs)) * len(options.dimensions)
    verification.inform(f"Dimensions to test: {', '.join(options.dimensions)}")
    verification.inform(f"Expected Stage 2 variant runs (upper bound): {bound}")
    return [brief.id for brief in briefs]
