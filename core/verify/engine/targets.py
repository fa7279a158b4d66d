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
from .files import set_aside
from .verification import Study


def candidates(study: Study) -> list[str]:
    study.require_readable(layout.PLAN, layout.MAIN_VERDICTS, layout.PICK)
    if study.options.claim:
        return [study.options.claim] if study.tree.claim(study.options.claim) else []
    plan = study.tree.shared.plan
    return [
        claim.id
        for claim in study.tree.claims
        if claim.id.lower() in plan or claim.evidence.folder
    ]


def no_targets(why: str) -> BadInput:
    return BadInput(f"[verify] no target claims — abort: {why}")


def _basis(study: Study, claim_id: str, report: str) -> str:
    """A digest of what a claim's main verdict is read from."""
    results = study.settings.claim(claim_id).results
    return digest(
        [
            prose.sentences_about(report, claim_id),
            study.digests([results] if results else []),
        ]
    )


def _is_current(study: Study, claim_id: str, report: str) -> bool:
    entry = study.tree.shared.main_verdicts.get(claim_id.lower())
    if entry is None or study.claim(claim_id).evidence.main_verdict is None:
        return False
    if "basis" in entry.data:
        return entry.data["basis"] == _basis(study, claim_id, report)
    written, reported = (
        stamp_of(study.root / name) for name in (layout.MAIN_VERDICTS, layout.RESULTS)
    )
    return not (written and reported) or reported[2] <= written[2] + COPY_SLACK_NS


def _extract(study: Study, ids: list[str]) -> None:
    report, path = study.text(layout.RESULTS), study.root / layout.MAIN_VERDICTS
    study.reread()
    wanted = [claim_id for claim_id in ids if not _is_current(study, claim_id, report)]
    if not wanted:
        return
    question = ExtractQuestion(
        claims=[
            study.brief(name).model_copy(
                update={"main_verdict": None, "main_metric": ""}
            )
            for name in wanted
        ],
        report=report,
        results={
            name: study.result(study.settings.claim(name).results)[0] for name in wanted
        },
    )
    answered = study.panel.ask(table.EXTRACT, question, ", ".join(wanted))
    earlier = study.tree.shared.main_verdicts
    if path.exists() and any("basis" not in entry.data for entry in earlier.values()):
        write_atomic(
            set_aside(study.workspace) / path.name, path.read_bytes()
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
        basis = {"format": FORMAT, "basis": _basis(study, name, report)}
        entries[name] = (
            answered.answer.verdicts[name].model_dump() | answered.author | basis
        )
    write_json(path, {name: entries[name] for name in layout.natural_order(entries)})
    study.reread()


def identify(study: Study) -> list[str]:
    options, ids = study.options, candidates(study)
    _extract(study, ids)
    wanted = {"passed": "supported", "failed": "not-supported"}.get(
        options.target_claims
    )
    briefs = [
        brief
        for brief in map(study.brief, ids)
        if options.claim or wanted in (None, brief.main_verdict)
    ]
    if not briefs:
        raise no_targets(
            f"no claim is {wanted} by the main experiment; resume with --target-claims all"
        )
    study.save(
        working=layout.natural_order(
            {*study.state.working, *(brief.id for brief in briefs)}
        )
    )
    study.say(
        f"Stage 1 audit targets: {len(briefs)} claim(s) "
        f"(all target claims are audited; MAX_VERIFY_CLAIMS = {options.max_claims} gates Stage 2 entry only)"
    )
    for brief in briefs:
        study.amend(
            brief.id, threshold=options.threshold, min_variants=options.min_variants
        )
        study.say(
            f"- {brief.id}: {one_line(brief.statement, 120)} — main-experiment verdict: {brief.main_verdict}"
        )
    bound = min(options.max_claims, len(briefs)) * len(options.dimensions)
    study.say(f"Dimensions to test: {', '.join(options.dimensions)}")
    study.say(f"Expected Stage 2 variant runs (upper bound): {bound}")
    return [brief.id for brief in briefs]
