"""Running checks on an edit, and the verdict that their results add up to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...base.files.records import FORMAT
from ...base.progress import ignore
from ...base.values import Object, exact
from .edit import Edit
from .models import NOT_REACHED, CheckResult, GateCheckStatus


@dataclass(frozen=True)
class GateCheck:
    """One test that an edit must pass."""

    name: str
    # The verdict's `reason` if this check is the first to fail. Scripts branch on it.
    reason: str
    run: Callable[[Edit], CheckResult]
    # Whether it may run the edited code, which could change more files as it runs.
    runs_commands: bool = False


# Gets each check's result as soon as it is known.
OnCheckResult = Callable[[GateCheck, CheckResult], None]


@dataclass(frozen=True)
class GateVerdict:
    """Whether an edit may stay. The first check that failed is the reason why not."""

    edit: Edit
    # In the order in which the checks ran.
    results: dict[GateCheck, CheckResult]

    @property
    def failed_check(self) -> GateCheck | None:
        """The first check that failed."""
        return next(iter(self.checks_with("failed")), None)

    @property
    def passed(self) -> bool:
        return self.failed_check is None

    @property
    def reason(self) -> str | None:
        """A fixed word for why the edit was rejected, or None if it passed."""
        return self.failed_check.reason if self.failed_check else None

    @property
    def diagnostic(self) -> str:
        """One line that says what failed, or else how much was checked."""
        if self.failed_check:
            return self.results[self.failed_check].diagnostic
        names = [check.name for check in self.checks_with("passed")]
        diagnostic = f"checked {', '.join(names)}"
        if len(names) < len(self.results):
            diagnostic += "; no more is configured"
        return diagnostic

    @property
    def detail(self) -> Object:
        """Facts about the first failure, for scripts. Empty if the edit passed."""
        return self.results[self.failed_check].detail if self.failed_check else {}

    @property
    def ran_commands(self) -> bool:
        """Whether a check that passed may have run the edited code."""
        return any(check.runs_commands for check in self.checks_with("passed"))

    def checks_with(self, status: GateCheckStatus) -> list[GateCheck]:
        """The checks whose result has this status, in order."""
        return [
            check for check, result in self.results.items() if result.status == status
        ]

    def as_json(self) -> Object:
        return {
            "format": FORMAT,
            "domain": self.edit.contract.domain,
            "verdict": "pass" if self.passed else "reject",
            "reason": self.reason,
            **self._metric_fields(),
            "metric_polarity": self.edit.contract.baseline.polarity,
            "diagnostic": self.diagnostic,
            "detail": self.detail,
            "checks": [
                {
                    "name": check.name,
                    "status": result.status,
                    "diagnostic": result.diagnostic,
                }
                for check, result in self.results.items()
            ],
        }

    def _metric_fields(self) -> Object:
        """The metric before and after the edit, as far as it is known."""
        edit = self.edit
        metric_was_checked = any(
            check.name == "metric" and result.status != "not reached"
            for check, result in self.results.items()
        )
        # A loop may reject an edit before measuring it, and `edit.after` would raise.
        if not metric_was_checked:
            return {
                "before_metric": edit.known_before,
                "after_metric": None,
                "delta": None,
            }
        return {
            "before_metric": edit.before,
            "after_metric": edit.after,
            "delta": float(exact(edit.after) - exact(edit.before)),
        }


def run_checks(
    edit: Edit,
    checks: Sequence[GateCheck],
    *,
    run_all: bool = False,
    on_result: OnCheckResult = ignore,
) -> GateVerdict:
    """Run `checks` in order. Those after a failure are skipped, unless `run_all`."""
    results: dict[GateCheck, CheckResult] = {}
    skip_the_rest = False
    for check in checks:
        result = NOT_REACHED if skip_the_rest else check.run(edit)
        results[check] = result
        on_result(check, result)
        if result.status == "failed" and not run_all:
            skip_the_rest = True
    return GateVerdict(edit, results)
