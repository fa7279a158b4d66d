"""The edit being judged, and the measurements that were taken after it."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ...base.errors import BadInput, FileError, Unchecked
from ...base.files.read import read_object
from ...base.files.source import Source, stamp_of
from ...base.process import CommandResult, fill, run_command
from ...base.values import Object
from ...workspace.actor import Actor
from ..models import LedgerSummary, Snapshot
from ..readers.ledger import last_kept, read_ledger
from ..readers.snapshots import SnapshotSeries, parse_reading, read_series
from .contract import Contract

GateCheckStatus = Literal["passed", "failed", "not reached", "not configured"]
_SCALE_MISMATCH = 20


@dataclass(frozen=True)
class CheckResult:
    status: GateCheckStatus
    diagnostic: str = ""
    detail: Object = field(default_factory=Object)


NOT_CONFIGURED = CheckResult("not configured")


def passed(diagnostic: str) -> CheckResult:
    return CheckResult("passed", diagnostic)


def failed(diagnostic: str, **detail: Any) -> CheckResult:
    return CheckResult("failed", diagnostic, detail)


def command_failed(command: list[str], outcome: CommandResult) -> CheckResult:
    return failed(
        f"`{' '.join(command)}` {outcome.summary}",
        exit_code=outcome.exit_code,
        output=outcome.output,
    )


def _changed_ns(path: Path) -> int:
    """A rename or `cp -p` keeps the modification time but not the change time. A deletion marks its folder."""
    for candidate in (path, *path.parents):
        if os.path.lexists(candidate):
            return candidate.lstat().st_ctime_ns
    return 0


@dataclass(frozen=True)
class Edit:
    """`earlier_snapshot` is given by a caller that saw it before the oracle overwrote it."""

    contract: Contract
    actor: Actor
    paths: list[str]
    given_before: float | None = None
    given_after: float | None = None
    subject: str = ""
    enforce_scope: bool = False
    earlier_snapshot: Object | None = None

    @cached_property
    def newest(self) -> tuple[int, str]:
        """When the last changed path changed, and which it is."""
        return max(
            (
                (_changed_ns(self.contract.workspace.root / path), path)
                for path in self.paths
            ),
            default=(0, ""),
        )

    def predates(self, modified_ns: int) -> bool:
        return self.newest[0] < modified_ns

    @cached_property
    def series(self) -> SnapshotSeries:
        contract = self.contract
        return read_series(
            Source(contract.workspace.root),
            contract.layout,
            contract.baseline,
            contract.settings,
        )

    @cached_property
    def ledger(self) -> LedgerSummary:
        return read_ledger(
            Source(self.contract.workspace.root), self.contract.layout.ledger
        )

    @cached_property
    def measured(self) -> list[Snapshot]:
        return [
            snapshot for snapshot in self.series.snapshots if snapshot.value is not None
        ]

    @property
    def fresh_snapshot(self) -> Snapshot | None:
        return (
            self.measured[-1]
            if self.measured and self.predates(self.measured[-1].modified_ns)
            else None
        )

    def fresh_documents(self) -> list[Object]:
        """The snapshot and last.json, where they were written after the edit."""
        last, stamp = self.contract.layout.last, stamp_of(self.contract.layout.last)
        paths = [
            self.fresh_snapshot.path if self.fresh_snapshot else None,
            last if stamp and self.predates(stamp[2]) else None,
        ]
        return [read_object(path) for path in paths if path]

    def _plausible(self, value: float, name: str) -> float:
        baseline = self.contract.baseline
        reference, is_percent = (
            baseline.value,
            (baseline.metric or "").lower().endswith("_pct"),
        )
        if reference and reference > 0 and value > 0:
            too_large = reference <= 1 < value and (
                is_percent or value >= _SCALE_MISMATCH * reference
            )
            too_small = (
                is_percent
                and value <= 1 < reference
                and reference >= _SCALE_MISMATCH * value
            )
            if too_large or too_small:
                raise BadInput(
                    f"{name} is {value:g} against a baseline of {reference:g}; give it on the baseline's scale"
                )
        return value

    @cached_property
    def before(self) -> float:
        value = self.given_before
        if value is None:
            cycle = last_kept(self.contract.layout.ledger)
            value = cycle.metric_after if cycle else self.contract.baseline.value
        if value is None:
            raise Unchecked(
                "there is no committed cycle and no primary_baseline to compare with; give --before"
            )
        return self._plausible(value, "the value before")

    def _newest_measurement(self) -> tuple[int, float, Path] | None:
        contract = self.contract
        found = [
            (s.modified_ns, s.value, s.path)
            for s in self.measured[-1:]
            if s.value is not None
        ]
        if stamp := stamp_of(contract.layout.last):
            try:
                value = parse_reading(
                    read_object(contract.layout.last),
                    contract.baseline,
                    contract.settings,
                ).value
            except FileError:
                value = None
            found += [] if value is None else [(stamp[2], value, contract.layout.last)]
        return max(found, default=None)

    @cached_property
    def after(self) -> float:
        if self.given_after is not None:
            return self._plausible(self.given_after, "the value after")
        measurement, cure = (
            self._newest_measurement(),
            "run the oracle (--measure), or give --after",
        )
        if measurement is None:
            raise Unchecked(
                f"the edit is unmeasured: {self.contract.layout.domain} has no real measurement; {cure}"
            )
        if not self.predates(measurement[0]):
            raise Unchecked(
                f"the edit is unmeasured: {self.newest[1]} changed after {measurement[2].name}; {cure}"
            )
        return self._plausible(measurement[1], f"the value in {measurement[2].name}")

    def run(self, command: list[str]) -> CommandResult:
        contract = self.contract
        filled = fill(command, {"domain": contract.layout.domain})
        return run_command(
            filled, contract.workspace.root, contract.settings.command_timeout_seconds
        )
