"""The edit being judged, with all that a check needs to know of it.

A *snapshot* is a dated file of measurements.
"""

from dataclasses import dataclass
from functools import cached_property

from ...base.errors import BadInput, Unchecked
from ...base.files.read import read_object
from ...base.files.source import Source
from ...base.process import CommandResult, fill_placeholders, run_command
from ...base.values import Object
from ...workspace.actor import Actor
from ..cycle_journal import read_cycles
from ..models import Baseline, Cycle, Snapshot
from ..readers.snapshots import read_series
from .before import ValueBefore, find_value_before
from .candidate import Candidate
from .contract import Contract
from .evidence import MetricEvidence, find_evidence, require_on_disk
from .freshness import Freshness

# A value this many times off the baseline is taken for a mix-up of 94 with 0.94.
_SCALE_MISMATCH = 20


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
    """A candidate, seen as a change to the base commit.

    Files are read when a check first asks for them, and then remembered.
    """

    candidate: Candidate
    actor: Actor
    # The metric, where the caller knows it. Checks use `before` and `after`.
    known_before: ValueBefore | None = None
    known_after: MetricEvidence | None = None
    # The commit's subject, in which an operator may write [allow-protected: PATH].
    subject: str = ""
    # Whether to reject paths outside allow_edit, even if the config does not ask to.
    enforce_scope: bool = False
    # The last snapshot before the edit, if the caller read it before the oracle could
    # overwrite it.
    earlier_snapshot: Object | None = None
    # Whether the caller vouches for the values' scale. A search may get far from its
    # baseline, and so compares each value with the best instead.
    is_on_scale: bool = False

    @property
    def contract(self) -> Contract:
        return self.candidate.contract

    @property
    def paths(self) -> list[str]:
        """The changed paths, relative to the work tree."""
        return self.candidate.paths

    @cached_property
    def freshness(self) -> Freshness:
        return Freshness(self.candidate)

    @cached_property
    def value_before(self) -> ValueBefore:
        """The metric before the edit: as given, as last kept, or the baseline's."""
        before = self.known_before or find_value_before(self.contract)
        self._check_scale(before.value, "the value before")
        return before

    @cached_property
    def evidence(self) -> MetricEvidence:
        """The metric after the edit: as given, else the newest that speaks for it."""
        evidence = self.known_after or find_evidence(self.candidate, self.freshness)
        name = f"the value in {evidence.file}" if evidence.file else "the value after"
        self._check_scale(evidence.value, name)
        return evidence

    def _check_scale(self, value: float, description: str) -> None:
        if not self.is_on_scale:
            _require_same_scale(value, self.contract.baseline, description)

    @property
    def before(self) -> float:
        return self.value_before.value

    @property
    def after(self) -> float:
        return self.evidence.value

    @cached_property
    def kept_cycles(self) -> list[Cycle]:
        """The domain's cycles whose edit stayed. Raises at a damaged line."""
        recorded = read_cycles(self.contract.workspace, self.contract.domain)
        return [each.cycle for each in recorded if each.cycle.kept]

    @cached_property
    def _source(self) -> Source:
        return Source(self.contract.workspace.work_tree)

    @cached_property
    def snapshots(self) -> tuple[Snapshot, ...]:
        """The domain's snapshots, oldest first. An unreadable one is a gap."""
        contract = self.contract
        series = read_series(
            self._source, contract.tree_layout, contract.baseline, contract.settings
        )
        return series.snapshots

    def require_readable_snapshots(self) -> None:
        """Raise at an unreadable snapshot, for which an older one would stand in."""
        if self.snapshots:
            self._source.raise_first_problem()

    @cached_property
    def measured_snapshots(self) -> list[Snapshot]:
        """The snapshots that hold a real measurement and not a placeholder."""
        return [snapshot for snapshot in self.snapshots if snapshot.value is not None]

    @cached_property
    def fresh_snapshot(self) -> Snapshot | None:
        """The latest measured snapshot, if it speaks for the edit."""
        if not self.measured_snapshots:
            return None
        latest = self.measured_snapshots[-1]
        return latest if self.freshness.is_fresh(latest.path) else None

    def read_fresh_files(self) -> list[Object]:
        """Read the latest snapshot and last.json, leaving out one that is not fresh."""
        paths = [self.fresh_snapshot.path] if self.fresh_snapshot else []
        last_json = self.contract.tree_layout.last
        if self.freshness.is_fresh(last_json):
            paths.append(last_json)
        return [read_object(path) for path in paths]

    def require_runnable(self) -> None:
        """Raise unless a command may be run, and would see the candidate."""
        if self.actor.read_only:
            raise Unchecked(
                "this gate has commands to run, and read-only mode runs none"
            )
        self.actor.require_ready(self.contract.workspace)
        require_on_disk(self.candidate)

    def run_command(self, command: list[str]) -> CommandResult:
        """Run a check's command on the edited code."""
        self.require_runnable()
        contract = self.contract
        return run_command(
            fill_placeholders(command, {"domain": contract.domain}),
            cwd=contract.workspace.work_tree,
            timeout=contract.settings.command_timeout_seconds,
        )
