"""Running checks on an edit, and the verdict that their results add up to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...base.files.records import FORMAT
from ...base.progress import ignore
from ...base.text import number
from ...base.values import Object, exact
from .edit import Edit
from .models import METRIC_DIGITS, NOT_REACHED, CheckResult, GateCheckStatus

_SHORT_ID = 12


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
        if self.edit.candidate.is_staged and not self._metric_was_checked:
            return "the commit changes nothing but bookkeeping"
        names = [check.name for check in self.checks_with("passed")]
        diagnostic = f"checked {', '.join(names)}"
        if len(names) < len(self.results):
            diagnostic += "; no more is configured"
        if self.edit.candidate.pins.first_seen:
            diagnostic += "; protected files that git cannot see were not checked"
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
            "evidence": self.edit.evidence.kind if self._metric_was_checked else None,
            "candidate": self.edit.candidate.as_json(),
            "grounds": self.grounds(),
        }

    @property
    def _metric_was_checked(self) -> bool:
        """If not, as when a loop rejects an edit unmeasured, `edit.after` may raise."""
        return any(
            check.name == "metric" and result.status != "not reached"
            for check, result in self.results.items()
        )

    def grounds(self) -> dict[str, str]:
        """What the verdict rested on, in words, under a label for each part."""
        edit = self.edit
        candidate = edit.candidate
        what = "the index" if candidate.is_staged else "the working tree"
        base = edit.contract.commit[:_SHORT_ID] or "no commit"
        grounds = {
            "judged": f"{what}, tree {candidate.tree[:_SHORT_ID]}, against {base}"
        }
        if self._metric_was_checked:
            before = number(edit.before, METRIC_DIGITS)
            after = number(edit.after, METRIC_DIGITS)
            grounds["before"] = f"{before}, {edit.value_before.origin}"
            grounds["after"] = f"{after}, {edit.evidence.description}"
        return grounds

    def _metric_fields(self) -> Object:
        """The metric before and after the edit, as far as it is known."""
        edit = self.edit
        if not self._metric_was_checked:
            return {
                "before_metric": edit.known_before.value if edit.known_before else None,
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
