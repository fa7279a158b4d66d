"""The edit being judged, and the metric before and after it.

A measurement speaks for an edit only if it was written after the edit's last change.
Such a measurement is called *fresh*. A *snapshot* is a dated file of measurements.
"""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...base.errors import BadInput, FileError, Unchecked
from ...base.files.read import read_object
from ...base.files.source import Source, modified_ns_of
from ...base.process import CommandResult, fill_placeholders, run_command
from ...base.values import Object
from ...workspace.actor import Actor
from ..models import Baseline, LedgerSummary, Snapshot
from ..readers.ledger import read_ledger
from ..readers.snapshots import parse_reading, read_series
from .contract import Contract

# A value this many times off the baseline is taken for a mix-up of 94 with 0.94.
_SCALE_MISMATCH = 20


class _PathChange(NamedTuple):
    """When a path of the edit last changed. The latest sorts last."""

    changed_ns: int
    path: str


class _ValueOnDisk(NamedTuple):
    """A value of the metric, and the file that holds it. The newest sorts last."""

    modified_ns: int
    value: float
    path: Path


def _changed_ns_of(path: Path) -> int:
    """When a path was last changed, created or deleted.

    This is the change time, because a rename or `cp -p` keeps the modification time.
    A deleted file left its mark on the nearest folder that still exists.
    """
    for candidate in (path, *path.parents):
        if os.path.lexists(candidate):
            return candidate.lstat().st_ctime_ns
    return 0


def _require_same_scale(value: float, baseline: Baseline, description: str) -> None:
    """Refuse a percentage where the baseline is a fraction, and the reverse."""
    reference = baseline.value
    if reference is None or reference <= 0 or value <= 0:
        return
    is_percentage = (baseline.metric or "").lower().endswith("_pct")
    if reference <= 1 < value:
        mismatched = is_percentage or value >= _SCALE_MISMATCH * reference
    elif value <= 1 < reference:
        mismatched = is_percentage and reference >= _SCALE_MISMATCH * value
    else:
        mismatched = False
    if mismatched:
        raise BadInput(
            f"{description} is {value:g} against a baseline of {reference:g}; "
            "give it on the baseline's scale"
        )


@dataclass(frozen=True)
class Edit:
    """The uncommitted changes in the work tree, with all that a check needs to know.

    Files are read when a check first asks for them, and then remembered.
    """

    contract: Contract
    actor: Actor
    # The changed paths, relative to the work tree.
    paths: list[str]
    # The metric, where the caller knows it. Checks use `before` and `after`.
    known_before: float | None = None
    known_after: float | None = None
    # The commit's subject, in which an operator may write [allow-protected: PATH].
    subject: str = ""
    # Whether to reject paths outside allow_edit, even if the config does not ask to.
    enforce_scope: bool = False
    # The last snapshot before the edit, if the caller read it before the oracle could
    # overwrite it.
    earlier_snapshot: Object | None = None

    @cached_property
    def before(self) -> float:
        """The metric before the edit: as given, as last kept, or the baseline's."""
        baseline = self.contract.baseline
        value = self.known_before
        if value is None:
            cycle = self.ledger.last_kept
            value = cycle.metric_after if cycle else baseline.value
        if value is None:
            raise Unchecked(
                "there is no committed cycle and no primary_baseline to compare with; "
                "give --before"
            )
        _require_same_scale(value, baseline, "the value before")
        return value

    @cached_property
    def after(self) -> float:
        """The metric after the edit: as given, else the newest measurement if fresh."""
        baseline = self.contract.baseline
        if self.known_after is not None:
            _require_same_scale(self.known_after, baseline, "the value after")
            return self.known_after
        cure = "run the oracle (--measure), or give --after"
        newest = self._newest_value_on_disk()
        if newest is None:
            raise Unchecked(
                f"the edit is unmeasured: {self.contract.domain} has no real "
                f"measurement; {cure}"
            )
        if not self.is_fresh(newest.modified_ns):
            raise Unchecked(
                f"the edit is unmeasured: {self._last_change.path} changed after "
                f"{newest.path.name}; {cure}"
            )
        _require_same_scale(newest.value, baseline, f"the value in {newest.path.name}")
        return newest.value

    def is_fresh(self, modified_ns: int) -> bool:
        """Whether a file of this modification time was written after the whole edit."""
        return self._last_change.changed_ns < modified_ns

    @cached_property
    def ledger(self) -> LedgerSummary:
        """The domain's earlier cycles."""
        source = Source(self.contract.workspace.root)
        return read_ledger(source, self.contract.state_layout.ledger)

    @cached_property
    def snapshots(self) -> tuple[Snapshot, ...]:
        """The domain's snapshots, oldest first."""
        contract = self.contract
        source = Source(contract.workspace.work_tree)
        series = read_series(
            source, contract.tree_layout, contract.baseline, contract.settings
        )
        return series.snapshots

    @cached_property
    def measured_snapshots(self) -> list[Snapshot]:
        """The snapshots that hold a real measurement and not a placeholder."""
        return [snapshot for snapshot in self.snapshots if snapshot.value is not None]

    @property
    def fresh_snapshot(self) -> Snapshot | None:
        """The latest measured snapshot, if it was written after the edit."""
        if not self.measured_snapshots:
            return None
        latest = self.measured_snapshots[-1]
        return latest if self.is_fresh(latest.modified_ns) else None

    def read_fresh_files(self) -> list[Object]:
        """Read the latest snapshot and last.json, leaving out one that is not fresh."""
        paths: list[Path] = []
        if self.fresh_snapshot:
            paths.append(self.fresh_snapshot.path)
        last_json = self.contract.tree_layout.last
        modified_ns = modified_ns_of(last_json)
        if modified_ns is not None and self.is_fresh(modified_ns):
            paths.append(last_json)
        return [read_object(path) for path in paths]

    def run_command(self, command: list[str]) -> CommandResult:
        """Run a check's command on the edited code."""
        contract = self.contract
        if self.actor.read_only:
            raise Unchecked(f"read-only mode runs no command, such as {command[0]}")
        return run_command(
            fill_placeholders(command, {"domain": contract.domain}),
            cwd=contract.workspace.work_tree,
            timeout=contract.settings.command_timeout_seconds,
        )

    @cached_property
    def _last_change(self) -> _PathChange:
        work_tree = self.contract.workspace.work_tree
        changes = [
            _PathChange(_changed_ns_of(work_tree / path), path) for path in self.paths
        ]
        return max(changes, default=_PathChange(changed_ns=0, path=""))

    def _newest_value_on_disk(self) -> _ValueOnDisk | None:
        """The latest snapshot's value or that of last.json, whichever is newer."""
        candidates = [self._value_in_latest_snapshot(), self._value_in_last_json()]
        return max((each for each in candidates if each is not None), default=None)

    def _value_in_latest_snapshot(self) -> _ValueOnDisk | None:
        for snapshot in reversed(self.snapshots):
            if snapshot.value is not None:
                return _ValueOnDisk(snapshot.modified_ns, snapshot.value, snapshot.path)
        return None

    def _value_in_last_json(self) -> _ValueOnDisk | None:
        contract = self.contract
        path = contract.tree_layout.last
        modified_ns = modified_ns_of(path)
        if modified_ns is None:
            return None
        try:
            fields = read_object(path)
        except FileError:
            return None
        reading = parse_reading(fields, contract.baseline, contract.settings)
        if reading.value is None:
            return None
        return _ValueOnDisk(modified_ns, reading.value, path)
