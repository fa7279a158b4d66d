"""Phase 5: turning each planned swap into a variant that can be run."""

import difflib
import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from ...base.files.write import write_atomic, write_json, write_prose
from ...base.masking import redact_credentials
from ...base.text import markdown_text
from ...base.values import digest
from ..evidence.aliases import VARIANT_AUDIT_FOLDERS
from ..phases import Phase
from ..roles import builtin, table
from ..roles.questions import ClaimBrief, ImplementQuestion, ReviewFinding, Swap
from .artifacts import (
    CONFIG_FILE,
    RESULT_FILE,
    RUN_SCRIPT,
    VARIANT_FILE,
    VariantRecord,
    set_aside,
)
from .variant_jobs import VariantJob, load_job
from .verification import Verification

_SHORTEST_FENCE = 3


def diff_from_main(brief: ClaimBrief, job: VariantJob) -> str:
    """How the variant differs from the main experiment: its command and new files."""
    implementation = job.record.implementation
    main_command = builtin.fill_parameters(brief.command, brief.parameters)
    command = implementation.command
    if command == main_command:
        lines = [f" {shlex.join(command)}"]
    else:
        lines = [f"-{shlex.join(main_command)}", f"+{shlex.join(command)}"]
    for name, text in implementation.files.items():
        lines += difflib.unified_diff(
            [], text.splitlines(), "/dev/null", name, lineterm=""
        )
    return "\n".join(lines)


def _diff_markdown(brief: ClaimBrief, job: VariantJob) -> str:
    record = job.record
    author = record.backend
    if record.model:
        author += f" {record.model}"
    summary = markdown_text(record.implementation.summary)
    diff = diff_from_main(brief, job)
    # A run of backticks in the diff must not be able to close the fence.
    longest_run = max((len(run) for run in re.findall("`+", diff)), default=0)
    fence = "`" * max(_SHORTEST_FENCE, longest_run + 1)
    return (
        f"{summary} Implemented by {markdown_text(author)}.\n\n"
        f"{fence}diff\n{diff}\n{fence}\n"
    )


def _config_yaml(brief: ClaimBrief, record: VariantRecord) -> str:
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
    # A JSON value is valid YAML, and quotes any name safely.
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in config.items())


def write_run_script(
    verification: Verification, job: VariantJob, gpu_ids: Sequence[str] = ()
) -> None:
    """Write run.sh, with which a person can repeat the variant."""
    workspace = verification.workspace
    to_root = os.path.relpath(verification.root, job.folder)
    result = workspace.relative(job.folder / RESULT_FILE)
    variables = f"GATEDECK_RESULT={shlex.quote(result)}"
    if gpu_ids:
        devices = shlex.quote(",".join(gpu_ids))
        variables = f"CUDA_VISIBLE_DEVICES={devices} {variables}"
    script = (
        "#!/bin/sh\n"
        "# For running this variant by hand. "
        f"gatedeck runs the command in {VARIANT_FILE}.\n"
        f'cd "$(dirname "$0")/{to_root}" || exit\n'
        f"{variables} {shlex.join(job.command(workspace))}\n"
    )
    write_atomic(job.folder / RUN_SCRIPT, redact_credentials(script))


def _write_variant(
    verification: Verification, brief: ClaimBrief, job: VariantJob
) -> None:
    for name, text in job.record.implementation.files.items():
        write_atomic(job.folder / name, redact_credentials(text))
    config = _config_yaml(brief, job.record)
    write_atomic(job.folder / CONFIG_FILE, redact_credentials(config))
    write_prose(job.folder / "DIFF.md", _diff_markdown(brief, job))
    write_run_script(verification, job)
    # Last, because it is what marks the variant as implemented.
    write_json(job.folder / VARIANT_FILE, job.record)


def _recipe(brief: ClaimBrief, swap: Swap) -> str:
    """A digest of the settings from which a variant is made."""
    return digest([swap, brief.command, brief.parameters])


def _implement(
    verification: Verification,
    claim_id: str,
    swap: Swap,
    folder: Path,
    previous: VariantRecord | None = None,
    findings: Sequence[ReviewFinding] = (),
) -> VariantJob:
    """Ask the implement role for a variant's command and files, and write them."""
    brief = verification.brief(claim_id)
    inputs = [*verification.main_inputs(claim_id), *swap.inputs]
    question = ImplementQuestion(
        claim=brief,
        swap=swap,
        sources=verification.source_texts(inputs),
        previous=previous.implementation if previous else None,
        findings=list(findings),
    )
    variant_id = f"{claim_id}/{folder.name}"
    answered = verification.backends.ask(table.IMPLEMENT, question, variant_id)
    record = VariantRecord(
        claim=claim_id,
        swap=swap,
        implementation=answered.answer,
        recipe=_recipe(brief, swap),
        nonce=previous.nonce if previous else os.urandom(3).hex(),
        **answered.author,
    )
    job = VariantJob(folder, record)
    _write_variant(verification, brief, job)
    return job


def reimplement(
    verification: Verification, job: VariantJob, findings: Sequence[ReviewFinding]
) -> VariantJob:
    """Have a variant implemented again, so as to mend these findings."""
    record = job.record
    return _implement(
        verification, record.claim, record.swap, job.folder, record, findings
    )


def _is_obsolete(
    verification: Verification, brief: ClaimBrief, folder: Path, planned: Swap | None
) -> bool:
    """Whether a variant's folder must go, given the swap that is planned for it."""
    job = load_job(folder)
    if job is None:
        # Another tool's variant, or a half-written one. It goes only if in the way.
        return planned is not None
    if job.is_launched(verification.workspace):
        return False
    return planned is None or _recipe(brief, planned) != job.record.recipe


def implement_plan(verification: Verification, claim_id: str) -> None:
    """Make the claim's variant folders match its plan."""
    workspace = verification.workspace
    brief = verification.brief(claim_id)
    planned = {
        verification.variant_folder(claim_id, swap): swap
        for swap in verification.swap_plan(claim_id).swaps
    }
    for variant in verification.claim(claim_id).evidence.variants:
        folder = variant.folder
        if _is_obsolete(verification, brief, folder, planned.get(folder)):
            set_aside(workspace, folder)

    claim_folder = verification.claim_folder(claim_id)
    audit_folders = [claim_folder / name for name in VARIANT_AUDIT_FOLDERS]
    for folder, swap in planned.items():
        variant_id = f"{claim_id}/{folder.name}"
        if (folder / VARIANT_FILE).exists():
            verification.log_skip(Phase.IMPLEMENT, f"{variant_id} is implemented")
            continue
        # An audit of the other variants says nothing of this one.
        set_aside(workspace, *audit_folders)
        _implement(verification, claim_id, swap, folder)
        verification.inform(f"[verify] implemented {variant_id}")
