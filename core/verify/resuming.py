"""Telling another tool to carry on with the verification that it drives."""

import json
import shlex

from ..base import clock
from ..base.errors import BadInput, Refused
from ..base.files.source import Source
from ..base.process import fill_placeholders
from ..base.text import one_line
from ..runs import actions as runs
from ..runs import read as run_files
from ..runs.models import Run, RunSpec
from ..workspace.roots import Workspace
from .layout import RESUME_RUN
from .read import VerifyTree
from .stalls import last_change

_RECENT_SECONDS = 600
# The other tool's option for each setting that a report may state.
_RESUME_OPTIONS = {
    "dimensions": "dimensions",
    "threshold": "robustness-threshold",
    "min_variants": "min-variants-for-verdict",
    "max_claims": "max-verify-claims",
}


def recent_change_warning(tree: VerifyTree) -> str:
    """Return a warning against resuming a tree that has only just changed, or ""."""
    changed = last_change(tree)
    if changed and (clock.now() - changed).total_seconds() < _RECENT_SECONDS:
        return f"The tree changed {clock.ago(changed)}; its agent may still be working."
    return ""


def resume_prompt(tree: VerifyTree, claim: str, decision: str = "") -> tuple[str, str]:
    """Return the slash command that continues the run, and its settings alone.

    It repeats the report's settings, so that the run ends under the ones it began with.
    `decision` is the option of a round-end decision that the operator chose.
    """
    reported = tree.shared.report.settings
    options: list[str] = []
    for name, option in _RESUME_OPTIONS.items():
        if name in reported:
            value = reported[name].value.replace(" ", "")
            options.append(f"{option}: {value}")
    settings = ", ".join([*options, "stop-after-stage: none", "resume: true"])
    if decision:
        # Quoted, since its commas and colons would read as further settings.
        settings += f", decision: {json.dumps(one_line(decision), ensure_ascii=False)}"
    if claim:
        return f"/auto-verify {claim} — {settings}", settings
    return f"/auto-verify — {settings}", settings


def resume_command(
    workspace: Workspace, tree: VerifyTree, claim: str, decision: str = ""
) -> list[str] | None:
    """Return the configured `resume_command`, filled in. None if there is none."""
    template = workspace.config().verify.resume_command
    if template is None:
        return None
    if not claim:
        # It would otherwise become an empty argument.
        template = [argument for argument in template if argument != "{claim}"]
    carriers = ("{prompt}", "{settings}")
    if decision and not any(name in word for word in template for name in carriers):
        raise BadInput(
            "resume_command in gatedeck.toml would drop the chosen option; "
            "add {prompt} or {settings} to it"
        )
    prompt, settings = resume_prompt(tree, claim, decision)
    return fill_placeholders(
        template, {"claim": claim, "settings": settings, "prompt": prompt}
    )


def split_command(line: str) -> list[str]:
    """Split a command that the operator typed into arguments, as a shell would."""
    try:
        return shlex.split(line)
    except ValueError as error:
        message = f"the command cannot be split into arguments: {error}"
        raise BadInput(message) from error


def start_resume(workspace: Workspace, command: list[str]) -> Run:
    """Start `command` as a detached run, unless another resume is still running."""
    for run in run_files.load_all(workspace, Source(workspace.root)):
        if run.live and run.id.startswith(RESUME_RUN):
            raise Refused(f"a resume is already running as {run.id}; stop it first")
    run_id = runs.new_id(RESUME_RUN)
    spec = RunSpec(id=run_id, title="resume verification", command=command)
    return runs.start(workspace, spec)
