"""Phase 5, second half: the controls, which run the main experiment itself again.

`main-control` is the unchanged experiment. It shows whether the main result comes out
again at all. A swap that forces another setting to change, such as a smaller batch,
gets a control with that setting too, so that the two differ by the swap alone.
"""

import os

from ...config.verify import Parameters
from .. import layout
from ..recipes import recipe_of
from ..roles import builtin
from ..roles.questions import ClaimBrief, Implementation, Swap
from . import building
from .artifacts import VariantRecord, set_aside
from .control_settings import settings_for, settings_text, tag_with
from .variant_jobs import VariantJob, control_jobs, variant_jobs
from .verification import Verification


def _wanted(verification: Verification, brief: ClaimBrief) -> dict[str, Parameters]:
    """The settings of each control that the claim needs, by its tag."""
    if not brief.command:
        return {}
    wanted: dict[str, Parameters] = {}
    if verification.settings.rerun_main or brief.seeds:
        wanted[layout.MAIN_CONTROL] = {}
    for job in variant_jobs(verification, brief.id):
        settings = settings_for(brief, job.record.swap)
        if job.record.control == tag_with(settings):
            wanted[job.record.control] = settings
    return wanted


def _record(
    verification: Verification, brief: ClaimBrief, settings: Parameters
) -> VariantRecord:
    why = "It shows whether the main result comes out again."
    summary = "Changes nothing."
    if settings:
        why = "A swap forces this change, so it is tried without the swap too."
        summary = f"Changes only {settings_text(settings)}."
    # A control swaps nothing, so its dimension means nothing.
    swap = Swap(dimension="model", name="main", justification=why, parameters=settings)
    parameters = brief.parameters | settings
    return VariantRecord(
        claim=brief.id,
        swap=swap,
        implementation=Implementation(
            command=builtin.main_command(brief, settings), summary=summary
        ),
        recipe=recipe_of(swap, verification.settings.claim(brief.id)),
        nonce=os.urandom(3).hex(),
        backend="rules",
        **building.run_settings(verification, brief, parameters),
    )


def describe(job: VariantJob) -> str:
    """What a control runs, in place of a variant's swap."""
    settings = job.record.swap.parameters
    if settings:
        return f"control: main with {settings_text(settings)}"
    return "control: main"


def plan_controls(verification: Verification, claim_id: str) -> None:
    """Make the claim's control folders match its variants and the settings."""
    workspace = verification.workspace
    brief = verification.brief(claim_id)
    if not brief.command and (verification.settings.rerun_main or brief.seeds):
        verification.inform(
            f"[verify] {claim_id} gets no control run, since [verify] has no `command`"
        )
    missing = {
        tag: _record(verification, brief, settings)
        for tag, settings in _wanted(verification, brief).items()
    }
    for job in control_jobs(verification, claim_id):
        wanted = missing.get(job.tag)
        if job.is_launched(workspace):
            # It stays, as a variant does, and is marked stale if the settings change.
            missing.pop(job.tag, None)
        elif wanted is None or wanted.recipe != job.record.recipe:
            set_aside(workspace, job.folder)
        else:
            missing.pop(job.tag, None)

    parent = verification.claim_folder(claim_id) / layout.CONTROLS_FOLDER
    for tag, record in missing.items():
        building.write_job(verification, brief, VariantJob(parent / tag, record))
        verification.inform(f"[verify] prepared {claim_id}/{tag}")
