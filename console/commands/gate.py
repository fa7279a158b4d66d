"""`gatedeck gate`. It runs on every commit, so it imports as little as it can."""

from pathlib import Path

import click

from ...core.base.files.read import read_text
from ...core.base.progress import ignore
from ...core.base.text import count
from ...core.base.values import as_text
from ...core.loops.gate.models import CheckResult
from ...core.loops.gate.verdict import GateCheck, GateVerdict
from ...core.operations.gate import (
    GateRequest,
    repin,
    run_gate,
    subject_of,
    workspace_of,
)
from ...core.workspace.roots import Workspace
from ..invocation import (
    FINITE,
    current_actor,
    current_invocation,
    current_workspace,
    exit_pass_or_fail,
    json_option,
)
from ..output import inform, show, show_json

_MAX_OFFENDERS = 20
_MAX_OUTPUT_LINES = 20


def _show_result(check: GateCheck, result: CheckResult) -> None:
    """Print a line for a check that ran, with the evidence for a failure below it."""
    if result.status == "passed":
        show(f"passed  {check.name:<10} {result.diagnostic}")
    elif result.status == "failed":
        show(f"FAILED  {check.name:<10} {result.diagnostic}")
        # The diagnostic has named the first offender already.
        offenders = [as_text(each) for each in result.offenders[1:_MAX_OFFENDERS]]
        end_of_output = result.command_output.splitlines()[-_MAX_OUTPUT_LINES:]
        for line in offenders + end_of_output:
            show(f"        | {line}")


def _show_verdict(verdict: GateVerdict) -> None:
    """Print the checks that did not run, and then the verdict and its grounds."""
    for status in ("not reached", "not configured"):
        names = [check.name for check in verdict.checks_with(status)]
        if names:
            show(f"{status}: {', '.join(names)}")
    for label, ground in verdict.grounds().items():
        show(f"{label}: {ground}")
    if verdict.passed:
        show(f"pass: {verdict.diagnostic}")
    else:
        show(f"reject: {verdict.reason}")


def _what_to_judge(domain: str) -> tuple[Workspace, Path | None]:
    """The workspace, and in a hook the index that is being committed."""
    named = current_workspace()
    commit = current_invocation().commit
    committing = workspace_of(commit, named, domain) if commit else None
    if commit and committing:
        return committing, commit.index
    return named, None


def _repin(
    workspace: Workspace, domain: str, base: str | None, *, as_json: bool
) -> None:
    repinned = repin(workspace, current_actor(), domain, base)
    if as_json:
        show_json(repinned)
        return
    for path in repinned.accepted[:_MAX_OFFENDERS]:
        inform(f"accepted {path}")
    inform(
        f"pinned {count(repinned.pinned_files, 'protected file')} that git cannot see"
    )


@click.command()
@click.argument("domain", metavar="LOOP")
@click.option(
    "--before",
    type=FINITE,
    help="Default: the last kept value in this history, else the baseline.",
)
@click.option(
    "--after",
    type=FINITE,
    help="Default: the newest measurement of this content.",
)
@click.option(
    "--measure",
    is_flag=True,
    help="Run the loop's measurement command first, unless --after is given.",
)
@click.option(
    "--base",
    metavar="REV",
    help="Judge all that has changed since this commit, by its rules. Default: HEAD.",
)
@click.option(
    "--repin",
    "accept_changes",
    is_flag=True,
    help="Accept the protected files that git cannot see. Alone, it judges nothing.",
)
@click.option(
    "--subject", default="", help="The commit's subject, for [allow-protected: PATH]."
)
@click.option(
    "--message-file",
    type=click.Path(path_type=Path),
    help="Read the subject from a commit-msg hook's file.",
)
@click.option("--scope", is_flag=True, help="Also reject paths outside allow_edit.")
@click.option(
    "--all", "run_all", is_flag=True, help="Run the remaining checks after a failure."
)
@click.option(
    "--record", is_flag=True, help="Append the verdict to the loop's history."
)
@json_option
def gate(
    domain: str,
    before: float | None,
    after: float | None,
    measure: bool,
    base: str | None,
    accept_changes: bool,
    subject: str,
    message_file: Path | None,
    scope: bool,
    run_all: bool,
    record: bool,
    as_json: bool,
) -> None:
    """Say whether the working tree's edit may stay: exit 0 pass, 1 reject, 2 could not
    check. In a git hook, it judges what is staged.
    """
    workspace, index = _what_to_judge(domain)
    if accept_changes:
        only_repin = after is None and not measure
        _repin(workspace, domain, base, as_json=as_json and only_repin)
        if only_repin:
            return
    if message_file:
        commit = current_invocation().commit
        if commit and not message_file.exists():
            # Git names it from the repository's top, which -C may have left.
            message_file = commit.checkout.top / message_file
        subject = subject_of(read_text(message_file))
    request = GateRequest(
        domain,
        before=before,
        after=after,
        subject=subject,
        enforce_scope=scope,
        measure_first=measure,
        run_all=run_all,
        record=record,
        base=base,
        index=index,
    )
    on_result = ignore if as_json else _show_result
    verdict = run_gate(workspace, current_actor(), request, on_result)
    if as_json:
        show_json(verdict)
    else:
        _show_verdict(verdict)
    exit_pass_or_fail(verdict.passed)
