"""`gatedeck gate`. It runs on every commit, so it imports as little as it can."""

from pathlib import Path

import click

from ...core.base.files.read import read_text
from ...core.base.progress import ignore
from ...core.base.values import as_list, as_text
from ...core.loops.gate.edit import CheckResult
from ...core.loops.gate.verdict import GateCheck
from ...core.operations.gate import GateRequest, run_gate, subject_of
from ..invocation import FINITE, current_actor, current_workspace, finish, json_option
from ..output import show, show_json

_SHOWN_LINES = 20


def _show_finding(check: GateCheck, finding: CheckResult) -> None:
    if finding.status in ("passed", "failed"):
        show(
            f"{finding.status.upper() if finding.status == 'failed' else finding.status} "
            f" {check.name:<10} {finding.diagnostic}"
        )
    more = [
        *map(
            as_text,
            as_list(finding.detail.get("regressions") or finding.detail.get("paths")),
        )
    ][1:_SHOWN_LINES]
    for line in (
        more + as_text(finding.detail.get("output")).splitlines()[-_SHOWN_LINES:]
    ):
        show(f"        | {line}")


@click.command()
@click.argument("domain")
@click.option(
    "--before",
    type=FINITE,
    help="Default: the last committed cycle's value, else the baseline.",
)
@click.option(
    "--after",
    type=FINITE,
    help="Default: the newest measurement, if newer than the edit.",
)
@click.option("--measure", is_flag=True, help="Run the configured oracle first.")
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
    "--record", is_flag=True, help="Append the verdict to the domain's history."
)
@json_option
def gate(
    domain: str,
    before: float | None,
    after: float | None,
    measure: bool,
    subject: str,
    message_file: Path | None,
    scope: bool,
    run_all: bool,
    record: bool,
    as_json: bool,
) -> None:
    """Say whether the working tree's edit may stay: exit 0 pass, 1 reject, 2 could not check."""
    if message_file:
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
    )
    on_result = ignore if as_json else _show_finding
    verdict = run_gate(current_workspace(), current_actor(), request, on_result)
    if as_json:
        show_json(verdict)
    else:
        for status in ("not reached", "not configured"):
            if names := [
                check.name
                for check, finding in verdict.findings
                if finding.status == status
            ]:
                show(f"{status}: {', '.join(names)}")
        show(
            f"reject: {verdict.failure[0].reason}"
            if verdict.failure
            else f"pass: {verdict.diagnostic}"
        )
    finish(verdict.failure is None)
