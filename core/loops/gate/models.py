"""What the gate is asked to do, and what each of its checks answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ...base.process import CommandResult
from ...base.values import Object

# Enough digits to show why a value just over a threshold was rejected.
METRIC_DIGITS = 7


@dataclass(frozen=True)
class GateRequest:
    """Which domain's gate to run, and how."""

    domain: str
    # The metric before and after the edit. Either is looked up when it is None.
    before: float | None = None
    after: float | None = None
    # The commit's subject, in which an operator may write [allow-protected: PATH].
    subject: str = ""
    # Whether to reject paths outside allow_edit, even if the config does not ask to.
    enforce_scope: bool = False
    # Whether to get `after` by running the oracle, unless it is given.
    measure_first: bool = False
    # Whether to run the remaining checks after one has failed.
    run_all: bool = False
    # Whether to append the verdict to the domain's history.
    record: bool = False
    # The commit to compare with and to read the rules from, if not HEAD.
    base: str | None = None
    # An index to judge in place of the work tree, as a commit hook must.
    index: Path | None = None


# A check is "not reached" when an earlier one has failed.
GateCheckStatus = Literal["passed", "failed", "not reached", "not configured"]


@dataclass(frozen=True)
class CheckResult:
    """How one check of the gate ended."""

    status: GateCheckStatus
    # One line that tells a person why.
    diagnostic: str = ""
    # Facts about a failure, for scripts. They become the verdict's `detail` in JSON.
    detail: Object = field(default_factory=Object)
    # Every path or regression at fault. The diagnostic names only the first.
    offenders: Sequence[str | Object] = ()
    # What a command printed, if its failure is the reason.
    command_output: str = ""


NOT_CONFIGURED = CheckResult("not configured")
NOT_REACHED = CheckResult("not reached")


def passed(diagnostic: str) -> CheckResult:
    return CheckResult("passed", diagnostic)


def failed(
    diagnostic: str,
    detail: Object | None = None,
    offenders: Sequence[str | Object] = (),
) -> CheckResult:
    return CheckResult("failed", diagnostic, detail or {}, offenders)


def command_failed(command: list[str], outcome: CommandResult) -> CheckResult:
    """The result of a check whose command failed, timed out or could not start."""
    return CheckResult(
        "failed",
        diagnostic=f"`{' '.join(command)}` {outcome.summary}",
        detail={"exit_code": outcome.exit_code, "output": outcome.output},
        command_output=outcome.output,
    )
