"""Phases 5 and 6: making each variant runnable, and reviewing it."""

import difflib
import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from ...base.files.records import read_record
from ...base.files.write import remove, write_atomic, write_json
from ...base.text import markdown_text
from ...base.values import digest
from ..evidence.aliases import VARIANT_AUDIT_FOLDERS
from ..roles import builtin, table
from ..roles.backends import RoleFailed
from ..roles.questions import (
    Brief,
    Finding,
    ImplementQuestion,
    ReviewQuestion,
    Swap,
    tag_of,
)
from .files import (
    REVIEW_FILE,
    REVIEW_MARKER,
    VARIANT_FILE,
    CodeReview,
    VariantRecord,
    set_aside,
)
from .jobs import Job, load_job
from .planning import ROUNDS, read_plan
from .verification import Study


def jobs_of(study: Study, claim_id: str) -> list[Job]:
    """In the reviewer's order."""
    folders = [
        study.folder(claim_id) / "variants" / tag_of(swap)
        for swap in read_plan(study, claim_id).swaps
    ]
    return [job for folder in folders if (job := load_job(folder))]


def code_inputs(study: Study, job: Job) -> list[str]:
    """The scripts and configs that decide the variant's result."""
    own = [
        study.workspace.relative(job.folder / name)
        for name in (VARIANT_FILE, *job.record.implementation.files)
    ]
    return [
        *(study.settings.claim(job.record.claim).inputs or ()),
        *job.record.swap.inputs,
        *own,
    ]


def bound_inputs(study: Study, job: Job) -> list[str]:
    shown = [
        job.folder / name
        for name in ("run.sh", "config.yaml")
        if (job.folder / name).exists()
    ]
    return [*code_inputs(study, job), *map(study.workspace.relative, shown)]


def diff_of(brief: Brief, job: Job) -> str:
    implementation = job.record.implementation
    before, after = (
        builtin.filled(brief.command, brief.parameters),
        implementation.command,
    )
    lines = (
        [f"-{shlex.join(before)}", f"+{shlex.join(after)}"]
        if before != after
        else [f" {shlex.join(after)}"]
    )
    for name, text in implementation.files.items():
        lines += difflib.unified_diff(
            [], text.splitlines(), "/dev/null", name, lineterm=""
        )
    return "\n".join(lines)


def write_run_script(study: Study, job: Job, gpu_ids: Sequence[str] = ()) -> None:
    up = os.path.relpath(study.root, job.folder)
    devices = (
        f"CUDA_VISIBLE_DEVICES={shlex.quote(','.join(gpu_ids))} " if gpu_ids else ""
    )
    result = shlex.quote(study.workspace.relative(job.folder / "result.json"))
    lines = [
        "#!/bin/sh",
        f"# For running this variant by hand. gatedeck runs the command in {VARIANT_FILE}.",
        f'cd "$(dirname "$0")/{up}" || exit',
        f"{devices}GATEDECK_RESULT={result} {shlex.join(job.command(study.workspace))}",
    ]
    write_atomic(job.folder / "run.sh", "\n".join(lines) + "\n")


def _write(study: Study, brief: Brief, job: Job) -> None:
    record = job.record
    for name, text in record.implementation.files.items():
        write_atomic(job.folder / name, text)
    parameters = builtin.parameters_of(brief, record.swap)
    changed = {
        name: value
        for name, value in parameters.items()
        if brief.parameters.get(name) != value
    }
    config = {
        "format": 1,
        "claim": record.claim,
        "swap": record.swap.name,
        "changed": changed,
        "parameters": parameters,
    }
    write_atomic(
        job.folder / "config.yaml",
        "".join(f"{key}: {json.dumps(value)}\n" for key, value in config.items()),
    )
    difference = diff_of(brief, job)
    fence = "`" * max([2, *map(len, re.findall("`+", difference))]) + "`"
    author = markdown_text(" ".join(filter(None, [record.backend, record.model])))
    summary = f"{markdown_text(record.implementation.summary)} Implemented by {author}."
    write_atomic(
        job.folder / "DIFF.md", f"{summary}\n\n{fence}diff\n{difference}\n{fence}\n"
    )
    write_run_script(study, job)
    write_json(job.folder / VARIANT_FILE, record)


def _recipe(brief: Brief, swap: Swap) -> str:
    return digest([swap, brief.command, brief.parameters])


def implement(
    study: Study,
    claim_id: str,
    swap: Swap,
    folder: Path,
    previous: Job | None = None,
    findings: Sequence[Finding] = (),
) -> Job:
    brief = study.brief(claim_id)
    question = ImplementQuestion(
        claim=brief,
        swap=swap,
        sources=study.sources(
            [*(study.settings.claim(claim_id).inputs or ()), *swap.inputs]
        ),
        previous=previous and previous.record.implementation,
        findings=list(findings),
    )
    answered = study.panel.ask(table.IMPLEMENT, question, f"{claim_id}/{folder.name}")
    record = VariantRecord(
        claim=claim_id,
        swap=swap,
        implementation=answered.answer,
        recipe=_recipe(brief, swap),
        nonce=previous.record.nonce if previous else os.urandom(3).hex(),
        **answered.author,
    )
    _write(study, brief, job := Job(folder, record))
    return job


def implement_all(study: Study, claim_id: str) -> None:
    brief, claim_folder = study.brief(claim_id), study.folder(claim_id)
    planned = {
        claim_folder / "variants" / tag_of(swap): swap
        for swap in read_plan(study, claim_id).swaps
    }
    for variant in study.claim(claim_id).evidence.variants:
        job, swap = load_job(variant.folder), planned.get(variant.folder)
        outdated = (
            job
            and not job.is_launched(study.workspace)
            and not (swap and _recipe(brief, swap) == job.record.recipe)
        )
        if outdated or (swap and not job):
            set_aside(study.workspace, variant.folder)
    for folder, swap in planned.items():
        if (folder / VARIANT_FILE).exists():
            study.skipped(5, f"{claim_id}/{folder.name} is implemented")
            continue
        # An audit of the other variants says nothing of this one.
        set_aside(
            study.workspace, *(claim_folder / name for name in VARIANT_AUDIT_FOLDERS)
        )
        implement(study, claim_id, swap, folder)
        study.say(f"[verify] implemented {claim_id}/{folder.name}")


def read_review(job: Job) -> CodeReview | None:
    review = read_record(CodeReview, job.folder / REVIEW_FILE)
    return (
        review
        if review and review.digest == digest(job.record.implementation)
        else None
    )


def _review_once(study: Study, job: Job, number: int) -> CodeReview:
    brief, implementation = study.brief(job.record.claim), job.record.implementation
    question = ReviewQuestion(
        claim=brief,
        swap=job.record.swap,
        implementation=implementation,
        diff=diff_of(brief, job),
        sources=study.sources(
            [*(study.settings.claim(brief.id).inputs or ()), *job.record.swap.inputs]
        ),
        round=number,
    )
    of = digest(implementation)
    try:
        answered = study.panel.ask(table.REVIEW, question, job.id)
    except RoleFailed as failure:
        study.say(f"[verify] code review of {job.id} skipped: {failure}")
        return CodeReview(
            digest=of,
            rounds=number,
            failure=str(failure),
            backend=study.panel.backend(table.REVIEW),
        )
    return CodeReview(
        digest=of, rounds=number, findings=answered.answer.findings, **answered.author
    )


def review(study: Study, job: Job) -> Job:
    earlier = read_review(job)
    if job.is_launched(study.workspace) or (earlier and not earlier.failure):
        study.skipped(6, f"{job.id} is past review")
        return job
    for number in range(1, ROUNDS + 1):
        outcome = _review_once(study, job, number)
        critical = [
            finding for finding in outcome.findings if finding.severity == "critical"
        ]
        if critical and number < ROUNDS:
            study.say(f"[verify] {job.id} round {number}: {critical[0]}")
            job = implement(
                study,
                job.record.claim,
                job.record.swap,
                job.folder,
                job,
                outcome.findings,
            )
            continue
        if critical or outcome.failure:
            remove(job.folder / REVIEW_MARKER)
        else:
            write_atomic(job.folder / REVIEW_MARKER, f"{outcome.backend}\n")
        write_json(job.folder / REVIEW_FILE, outcome)
        break
    return job
