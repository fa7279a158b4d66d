"""Checking, reproducing and updating goldens, and scanning for fused instructions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import Unchecked, Waiting
from ..base.files.read import read_object
from ..base.files.records import FORMAT
from ..base.git import Git
from ..base.progress import Inform, ignore
from ..base.values import JsonFields, Object
from ..numeric.actions import harness as harnesses
from ..numeric.actions import update as updates
from ..numeric.contraction.scan import ScanReport
from ..numeric.contraction.scan import scan as scan
from ..numeric.golden import read_golden
from ..numeric.pinning import Pinning, pinning
from ..numeric.verdict import GoldenVerdict, judge
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from .results import waiting_json


def _harness(workspace: Workspace, name: str | None) -> harnesses.Harness:
    return harnesses.find_harness(workspace, workspace.config(), name)


@dataclass(frozen=True)
class GoldenChecked:
    """A verdict, and for each field whether an effect of the asked size would show."""

    verdict: GoldenVerdict
    pinnings: Sequence[Pinning]

    def as_json(self) -> Object:
        return {**self.verdict.as_json(), "effect": self.pinnings}


def _checked(verdict: GoldenVerdict, effect: float | None) -> GoldenChecked:
    if effect is None:
        return GoldenChecked(verdict, [])
    pinnings = pinning(verdict.golden, effect, verdict.comparison.tier)
    return GoldenChecked(verdict, pinnings)


def check_files(
    workspace: Workspace,
    golden: Path,
    observed: Path,
    *,
    strict: bool = False,
    invariants_of: str | None = None,
    effect: float | None = None,
) -> GoldenChecked:
    """Compare two records, and check the invariants of a harness if one is named."""
    settings = _harness(workspace, invariants_of).settings if invariants_of else None
    verdict = judge(read_golden(golden), read_object(observed), strict, settings)
    return _checked(verdict, effect)


def check_harness(
    workspace: Workspace,
    actor: Actor,
    name: str | None,
    *,
    strict: bool = False,
    effect: float | None = None,
) -> GoldenChecked:
    """Run a harness's producer, and compare its record with the golden."""
    return _checked(harnesses.check(_harness(workspace, name), actor, strict), effect)


@dataclass(frozen=True)
class OutputHashes(JsonFields):
    """The SHA-256 of one output, in each of two runs."""

    name: str
    first: str
    second: str


@dataclass(frozen=True)
class Reproduced:
    """Two fresh runs of a producer. `differing` names the outputs that differ."""

    outputs: Sequence[OutputHashes]
    differing: Sequence[str]

    @property
    def passed(self) -> bool:
        return not self.differing

    def as_json(self) -> Object:
        return {
            "format": FORMAT,
            "verdict": "pass" if self.passed else "reject",
            "differing": self.differing,
            "outputs": [output.as_json() for output in self.outputs],
        }


def reproduce(workspace: Workspace, actor: Actor, name: str | None) -> Reproduced:
    """Run a harness's producer twice, and compare its outputs byte for byte."""
    runs = harnesses.reproduce(_harness(workspace, name), actor)
    outputs = [
        OutputHashes(output, sha256, runs.second.hashes[output])
        for output, sha256 in runs.first.hashes.items()
    ]
    return Reproduced(outputs, runs.differing)


@dataclass(frozen=True)
class GoldenUpdated:
    """What became of an update. With neither checkpoint, nothing needed changing."""

    golden: str
    approved_by: str | None = None
    waiting_on: str | None = None

    def as_json(self) -> Object:
        if self.waiting_on:
            return waiting_json(self.waiting_on)
        return {
            "format": FORMAT,
            "status": "updated" if self.approved_by else "unchanged",
            "checkpoint": self.approved_by,
        }


def update(
    workspace: Workspace,
    actor: Actor,
    name: str | None,
    reason: str,
    *,
    wait: bool,
    inform: Inform = ignore,
) -> GoldenUpdated:
    """Replace a golden, after two identical runs and the operator's approval."""
    harness = _harness(workspace, name)
    golden = harness.settings.golden
    try:
        checkpoint_id = updates.update(harness, actor, reason, wait=wait, inform=inform)
    except Waiting as waiting:
        return GoldenUpdated(golden, waiting_on=waiting.checkpoint_id)
    return GoldenUpdated(golden, approved_by=checkpoint_id)


def require_checked(report: ScanReport) -> None:
    """Raise if a scan reached no verdict, which is neither a pass nor a rejection."""
    if report.verdict == "unchecked":
        raise Unchecked(f"unchecked: {'; '.join(report.all_faults[:5])}")


def last_commit(workspace: Workspace, golden: str) -> str | None:
    """The commit that last changed a golden, in one line."""
    return Git(workspace.work_tree).last_change(golden)
