"""Reading the state of each harness, without running anything.

No verdict is stored. It is worked out again from the stored observation and today's
golden, so that it follows a change to the golden or to the invariants.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ..base.files.read import parse_object
from ..base.files.source import Source
from ..base.values import as_object
from ..checkpoints.models import Checkpoint
from ..config.load import Config
from ..config.numeric import HarnessSettings
from ..workspace.roots import Workspace
from .models import UPDATE_KIND, Observation, Origin, observation_path

# Every `status` loads this module, and few workspaces have a golden to read or judge.
if TYPE_CHECKING:
    from .golden import ContractionPolicy, Golden
    from .verdict import GoldenVerdict

GoldenState = Literal["matches", "diverged", "unchecked"]


@dataclass(frozen=True)
class HarnessResult:
    """The latest observation from one origin, and the verdict on it."""

    origin: Origin
    observation: Observation | None
    verdict: GoldenVerdict | None
    # The verdict in one line, or why there is none.
    headline: str

    @property
    def state(self) -> GoldenState:
        if self.verdict is None:
            return "unchecked"
        return "matches" if self.verdict.passed else "diverged"


@dataclass(frozen=True)
class HarnessState:
    """Everything that `status` and the console show about one harness."""

    name: str
    settings: HarnessSettings
    # The policy that its golden declares, if it has a golden that does.
    contraction: ContractionPolicy | None
    check: HarnessResult
    # None until the gate has run this harness.
    gate: HarnessResult | None
    # The last update of the golden that was approved and applied.
    update: Checkpoint | None
    # Whether the golden is no longer what that update wrote.
    changed_without_approval: bool


def _closed_at(checkpoint: Checkpoint) -> datetime:
    if checkpoint.receipt:
        return checkpoint.receipt.closed.at
    return checkpoint.request.asked.at


def last_update(checkpoints: Sequence[Checkpoint], golden: str) -> Checkpoint | None:
    """The latest update of the golden at this path that was approved and applied."""
    updates = [
        checkpoint
        for checkpoint in checkpoints
        if checkpoint.request.kind == UPDATE_KIND
        and checkpoint.state == "used"
        and as_object(checkpoint.request.plan).get("golden") == golden
    ]
    return max(updates, key=_closed_at, default=None)


def approved_text(update: Checkpoint | None) -> str | None:
    """The text of the golden that an update approved."""
    if update is None:
        return None
    return as_object(update.request.plan).get("new")


@dataclass(frozen=True)
class _HarnessReader:
    """Reads one harness's files, and reports the unreadable ones to `source`."""

    workspace: Workspace
    source: Source
    name: str
    settings: HarnessSettings
    update: Checkpoint | None

    @property
    def golden_path(self) -> Path:
        return self.workspace.work_tree / self.settings.golden

    def state(self) -> HarnessState:
        from .golden import read_golden

        golden = self.source.load(self.golden_path, read_golden)
        check = self._result("check", golden)
        gate = self._result("gate", golden)
        return HarnessState(
            name=self.name,
            settings=self.settings,
            contraction=golden.contraction if golden else None,
            check=check,
            gate=gate if gate.observation else None,
            update=self.update,
            changed_without_approval=self._changed_without_approval(),
        )

    def _changed_without_approval(self) -> bool:
        # A golden that no update ever wrote has no approval to depart from.
        if self.update is None:
            return False
        return self.source.text(self.golden_path) != approved_text(self.update)

    def _result(self, origin: Origin, golden: Golden | None) -> HarnessResult:
        path = observation_path(self.workspace, self.name, origin)
        observation = self.source.record(Observation, path)
        verdict = None
        if golden is None:
            headline = (
                f"no readable golden at {self.settings.golden}; "
                "`golden update` makes one"
            )
        elif observation is None:
            headline = f"never run: gatedeck golden check {self.name}"
        elif observation.failure:
            headline = observation.failure
        else:
            verdict, headline = self._judged(golden, observation, path)
        return HarnessResult(origin, observation, verdict, headline)

    def _judged(
        self, golden: Golden, observation: Observation, path: Path
    ) -> tuple[GoldenVerdict | None, str]:
        """The verdict and its headline, or None and why there is no verdict."""
        from .policy import current_scan, missing_evidence
        from .verdict import judge

        scan = current_scan(golden, self.settings, observation.scan)

        def judge_record(path: Path) -> GoldenVerdict:
            record = parse_object(observation.record, path)
            return judge(golden, record, observation.strict, self.settings, scan)

        # `load` turns a FileError into a problem. The record may not parse, or the
        # golden may have no tolerance for the strict tier.
        verdict = self.source.load(path, judge_record)
        if verdict is None:
            return None, "see the problem with its files"
        missing = missing_evidence(verdict, self.settings)
        if missing:
            return None, missing
        return verdict, verdict.headline


def read_harnesses(
    workspace: Workspace,
    source: Source,
    config: Config,
    checkpoints: Sequence[Checkpoint],
) -> list[HarnessState]:
    """The state of every configured harness. An unchanged one is not read again."""
    states: list[HarnessState] = []
    for name, settings in config.numeric.items():
        update = last_update(checkpoints, settings.golden)
        reader = _HarnessReader(workspace, source, name, settings, update)
        inputs = (settings, update, reader.golden_path)
        states.append(source.memo(("harness", name), reader.state, inputs))
    return states
