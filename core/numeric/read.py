"""Each harness as it stands. The verdict is worked out again from the stored observation and today's golden."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from ..base.files.read import parse_object
from ..base.files.source import Source
from ..base.values import as_object
from ..checkpoints.models import Checkpoint
from ..config.load import Config
from ..config.numeric import HarnessSettings
from ..workspace.roots import Workspace
from .golden import read_golden
from .models import UPDATE_KIND, Observation, Origin, observation_path
from .verdict import GoldenVerdict, judge

GoldenState = Literal["matches", "diverged", "unchecked"]


@dataclass(frozen=True)
class HarnessResult:
    origin: Origin
    observation: Observation | None
    verdict: GoldenVerdict | None
    headline: str

    @property
    def state(self) -> GoldenState:
        return (
            "unchecked"
            if self.verdict is None
            else "matches"
            if self.verdict.passed
            else "diverged"
        )


@dataclass(frozen=True)
class HarnessState:
    """`update` is the last approved one. `unapproved` is whether the golden has changed in another way since."""

    name: str
    settings: HarnessSettings
    check: HarnessResult
    gate: HarnessResult | None
    update: Checkpoint | None
    unapproved: bool


def last_update(checkpoints: Sequence[Checkpoint], golden: str) -> Checkpoint | None:
    used = [
        c for c in checkpoints if c.request.kind == UPDATE_KIND and c.state == "used"
    ]
    own = [
        checkpoint
        for checkpoint in used
        if as_object(checkpoint.request.plan).get("golden") == golden
    ]
    return max(
        own,
        key=lambda c: c.receipt.closed.at if c.receipt else c.request.asked.at,
        default=None,
    )


def approved_text(update: Checkpoint | None) -> str | None:
    return as_object(update.request.plan).get("new") if update else None


def _result(
    workspace: Workspace,
    source: Source,
    name: str,
    settings: HarnessSettings,
    origin: Origin,
) -> HarnessResult:
    path, golden = (
        observation_path(workspace, name, origin),
        source.load(source.root / settings.golden, read_golden),
    )
    seen = source.record(Observation, path)
    if golden is None:
        return HarnessResult(
            origin,
            seen,
            None,
            f"no readable golden at {settings.golden}; `golden update` makes one",
        )
    if seen is None or seen.failure:
        return HarnessResult(
            origin,
            seen,
            None,
            seen.failure if seen else f"never run: gatedeck golden check {name}",
        )

    def verdict(path: Path) -> GoldenVerdict:
        return judge(golden, parse_object(seen.record, path), seen.strict, settings)

    found = source.load(path, verdict)
    return HarnessResult(
        origin,
        seen,
        found,
        found.headline if found else "see the problem with its files",
    )


def _state(
    workspace: Workspace,
    source: Source,
    name: str,
    settings: HarnessSettings,
    update: Checkpoint | None,
) -> HarnessState:
    check, gate = (
        _result(workspace, source, name, settings, origin)
        for origin in get_args(Origin)
    )
    unapproved = update is not None and source.text(
        source.root / settings.golden
    ) != approved_text(update)
    return HarnessState(
        name, settings, check, gate if gate.observation else None, update, unapproved
    )


def read_harnesses(
    workspace: Workspace,
    source: Source,
    config: Config,
    checkpoints: Sequence[Checkpoint],
) -> list[HarnessState]:
    states: list[HarnessState] = []
    for name, settings in config.numeric.items():
        update = last_update(checkpoints, settings.golden)
        read = partial(_state, workspace, source, name, settings, update)
        states.append(source.memo(("harness", name), read, (settings, update)))
    return states
