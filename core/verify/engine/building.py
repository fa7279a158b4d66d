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
from .artifacts import (
    REVIEW_FILE,
    REVIEW_MARKER,
    VARIANT_FILE,
    CodeReview,
    VariantRecord,
    set_aside,
)
from .planning import ROUNDS, read_plan
from .variant_jobs import VariantJob, load_job
from .verification import Verification


def jobs_of(verification: Verification, claim_id: str) -> list[VariantJob]:
    """In the reviewer's order."""
    folders = [
        verification.folder(claim_id) / "variants" / tag_of(swap)
        for swap in read_plan(verification, claim_id).swaps
    ]
    return [job for folder in folders if (job := load_job(folder))]


def code_inputs(verification: Verification, job: VariantJob) -> list[str]:
    """The scripts and configs that decide the variant's result."""
    own = [
        verification.workspace.relative(job.folder / name)
        for name in (VARIANT_FILE, *job.record.implementation.files)
    ]
    return [
        *(verification.settings.claim(job.record.claim).inputs or ()),
        *job.record.swap.inputs,
        *own,
    ]


def bound_inputs(verification: Verification, job: VariantJob) -> list[str]:
    shown = [
        job.folder / name
        for name in ("run.sh", "config.yaml")
        if (job.folder / name).exists()
    ]
    return [
        *code_inputs(verification, job),
        *map(verification.workspace.relative, shown),
    ]


def diff_of(brief: Brief, job: VariantJob) -> str:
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


def write_run_script(
    verification: Verification, job: VariantJob, gpu_ids: Sequence[str] = ()
) -> None:
    up = os.path.relpath(verification.root, job.folder)
    devices = (
        f"CUDA_VISIBLE_DEVICES={shlex.quote(','.join(gpu_ids))} " if gpu_ids else ""
    )
    result = shlex.quote(verification.workspace.relative(job.folder / "result.json"))
    lines = [
        "#!/bin/sh",
        f"# For running this variant by hand. gatedeck runs the command in {VARIANT_FILE}.",
        f'cd "$(dirname "$0")/{up}" || exit',
        f"{devices}GATEDECK_RESULT={result} {shlex.join(job.command(verification.workspace))}",
    ]
    write_atomic(job.folder / "run.sh", "\n".join(lines) + "\n")


def _write(verification: Verification, brief: Brief, job: VariantJob) -> None:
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
    write_run_script(verification, job)
    write_json(job.folder / VARIANT_FILE, record)


def _recipe(brief: Brief, swap: Swap) -> str:
    return digest([swap, brief.command, brief.parameters])


def implement(
    verification: Verification,
    claim_id: str,
    swap: Swap,
    folder: Path,
    previous: VariantJob | None = None,
    findings: Sequence[Finding] = (),
) -> VariantJob:
    brief = verification.brief(claim_id)
    question = ImplementQuestion(
        claim=brief,
        swap=swap,
        sources=verification.sources(
            [*(verification.settings.claim(claim_id).inputs or ()), *swap.inputs]
        ),
        previous=previous and previous.record.implementation,
        findings=list(findings),
    )
    answered = verification.backends.ask(
        table.IMPLEMENT, question, f"{claim_id}/{folder.name}"
    )
    record = VariantRecord(
        claim=claim_id,
        swap=swap,
        implementation=answered.answer,
        recipe=_recipe(brief, swap),
        nonce=previous.record.nonce if previous else os.urandom(3).hex(),
        **answered.author,
    )
    _write(verification, brief, job := VariantJob(folder, record))
    return job


def implement_all(verification: Verification, claim_id: str) -> None:
    brief, claim_folder = verification.brief(claim_id), verification.folder(claim_id)
    planned = {
        claim_folder / "variants" / tag_of(swap): swap
        for swap in read_plan(verification, claim_id).swaps
    }
    for variant in verification.claim(claim_id).evidence.variants:
        job, swap = load_job(variant.folder), planned.get(variant.folder)
        outdated = (
            job
            and not job.is_launched(verification.workspace)
            and not (swap and _recipe(brief, swap) == job.record.recipe)
        )
        if outdated or (swap and not job):
            set_aside(verification.workspace, variant.folder)
    for folder, swap in planned.items():
        if (folder / VARIANT_FILE).exists():
            verification.skipped(5, f"{claim_id}/{folder.name} is implemented")
            continue
        # An audit of the other variants says nothing of this one.
        set_aside(
            verification.workspace,
            *(claim_folder / name for name in VARIANT_AUDIT_FOLDERS),
        )
        implement(verification, claim_id, swap, folder)
        verification.inform(f"[verify] implemented {claim_id}/{folder.name}")


def read_review(job: VariantJob) -> CodeReview | None:
    review = read_record(CodeReview, job.folder / REVIEW_FILE)
    return (
        review
        if review and review.digest == digest(job.record.implementation)
        else None
    )


def _review_once(
    verification: Verification, job: VariantJob, number: int
) -> CodeReview:
    brief, implementation = (
        verification.brief(job.record.claim),
        job.record.implementation,
    )
    question = ReviewQuestion(
        claim=brief,
        swap=job.record.swap,
        implementation=implementation,
        diff=diff_of(brief, job),
        sources=verification.sources(
            [
                *(verification.settings.claim(brief.id).inputs or ()),
                *job.record.swap.inputs,
            ]
        ),
        round=number,
    )
    of = digest(implementation)
    try:
        answered = verification.backends.ask(table.REVIEW, question, job.id)
    except RoleFailed as failure:
        verification.inform(f"[verify] code review of {job.id} skipped: {failure}")
        return CodeReview(
            digest=of,
            rounds=number,
            failure=str(failure),
            backend=verification.backends.backend(table.REVIEW),
        )
    return CodeReview(
        digest=of, rounds=number, findings=answered.answer.findings, **answered.author
    )


def review(verification: Verification, job: VariantJob) -> VariantJob:
    earlier = read_review(job)
    if job.is_launched(verification.workspace) or (earlier and not earlier.failure):
        verification.skipped(6, f"{job.id} is past review")
        return job
    for number in range(1, ROUNDS + 1):
        outcome = _review_once(verification, job, number)
        critical = [
            finding for finding in outcome.findings if finding.severity == "critical"
        ]
        if critical and number < ROUNDS:
            verification.inform(f"[verify] {job.id} round {number}: {critical[0]}")
            job = implement(
                verification,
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
