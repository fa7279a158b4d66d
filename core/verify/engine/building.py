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
from ...base.values import Object
from ...config.verify import Parameters
from ..evidence.aliases import VARIANT_AUDIT_FOLDERS
from ..layout import RESULT_FILE, VARIANT_FILE
from ..phases import Phase
from ..recipes import recipe_of
from ..roles import builtin, table
from ..roles.questions import ClaimBrief, ImplementQuestion, ReviewFinding, Swap
from .artifacts import CONFIG_FILE, RUN_SCRIPT, VariantRecord, set_aside
from .control_settings import control_tag
from .variant_jobs import VariantJob, VariantTask, load_job
from .verification import Verification

_SHORTEST_FENCE = 3
# No argument of a command can hold this.
_ROOT = "\0"


def diff_from_main(brief: ClaimBrief, job: VariantJob) -> str:
    """How the variant differs from the main experiment: its command and new files."""
    implementation = job.record.implementation
    main_command = builtin.main_command(brief)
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


def _parameters_of(brief: ClaimBrief, job: VariantJob) -> Parameters:
    if job.is_control:
        return brief.parameters | job.record.swap.parameters
    return builtin.parameters_of(brief, job.record.swap)


def _config_yaml(brief: ClaimBrief, job: VariantJob) -> str:
    record = job.record
    parameters = _parameters_of(brief, job)
    config = {
        "format": 1,
        "claim": record.claim,
        "swap": record.swap.name,
        "changed": builtin.changed_parameters(brief, parameters),
        "parameters": parameters,
    }
    # A JSON value is valid YAML, and quotes any name safely.
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in config.items())


def _shell_word(text: str) -> str:
    """Quote one argument, in which `_ROOT` stands for the workspace's path."""
    parts = [shlex.quote(part) if part else "" for part in text.split(_ROOT)]
    return '"$PWD"'.join(parts) or "''"


def _shell_line(task: VariantTask, folder: str, gpu_ids: Sequence[str]) -> str:
    variables = {"GATEDECK_RESULT": f"{folder}/{RESULT_FILE}"}
    if task.seed is not None:
        variables["GATEDECK_SEED"] = str(task.seed)
    if gpu_ids:
        variables = {"CUDA_VISIBLE_DEVICES": ",".join(gpu_ids)} | variables
    words = [f"{name}={_shell_word(value)}" for name, value in variables.items()]
    command = task.fill(task.job.record.implementation.command, folder)
    return " ".join([*words, *map(_shell_word, command)])


def write_run_script(
    verification: Verification,
    job: VariantJob,
    gpu_ids: Sequence[str] = (),
    *,
    as_launched: bool = False,
) -> None:
    """Write run.sh, with which a person can repeat the variant.

    Until it has run, the script has the short paths of the plan that is approved.
    """
    to_root = os.path.relpath(verification.root, job.folder)
    lines = [
        "#!/bin/sh",
        "# For running this variant by hand. "
        f"gatedeck runs the command in {VARIANT_FILE}.",
        f'cd "$(dirname "$0")/{to_root}" || exit',
    ]
    for task in job.tasks:
        folder = verification.workspace.relative(task.folder)
        if as_launched:
            folder = f"{_ROOT}/{folder}"
        lines.append(_shell_line(task, folder, gpu_ids))
    write_atomic(job.folder / RUN_SCRIPT, redact_credentials("\n".join(lines) + "\n"))


def write_job(verification: Verification, brief: ClaimBrief, job: VariantJob) -> None:
    """Write the folder of a variant or a control."""
    for name, text in job.record.implementation.files.items():
        write_atomic(job.folder / name, redact_credentials(text))
    write_atomic(job.folder / CONFIG_FILE, redact_credentials(_config_yaml(brief, job)))
    write_prose(job.folder / "DIFF.md", _diff_markdown(brief, job))
    write_run_script(verification, job)
    # Last, because it is what marks the variant as implemented.
    write_json(job.folder / VARIANT_FILE, job.record)


def run_settings(
    verification: Verification, brief: ClaimBrief, parameters: Parameters
) -> Object:
    """The fields of a variant.json that say how the job is run and read."""
    settings = verification.settings.claim(brief.id)
    (read,) = builtin.fill_parameters([settings.read or ""], parameters)
    return {"seeds": brief.seeds, "read": read, "binds_imports": bool(settings.inputs)}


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
    inputs = verification.inputs_with(claim_id, swap)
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
        recipe=recipe_of(swap, verification.settings.claim(claim_id)),
        control=control_tag(brief, swap),
        nonce=previous.nonce if previous else os.urandom(3).hex(),
        **answered.author,
        **run_settings(verification, brief, builtin.parameters_of(brief, swap)),
    )
    job = VariantJob(folder, record)
    write_job(verification, brief, job)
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
    if planned is None:
        return True
    settings = verification.settings.claim(brief.id)
    return recipe_of(planned, settings) != job.record.recipe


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
