"""Running a harness's producer: once for a check, or twice to see if it reproduces.

The producer and the golden belong to the workspace's work tree. Observations are state,
so they are saved under its root.
"""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ...base import clock
from ...base.errors import BadInput, FileError, Unchecked
from ...base.files.read import parse_object, read_text, sha256_of
from ...base.files.write import write_json, write_once
from ...base.git import Git
from ...base.process import fill_placeholders, run_command
from ...base.values import Object
from ...config.load import Config
from ...config.numeric import HarnessSettings
from ...workspace.actor import Actor
from ...workspace.roots import Workspace, safe_name
from .. import exclusions, policy
from ..golden import Golden, read_golden
from ..models import (
    BinaryScan,
    Observation,
    Origin,
    observation_path,
    observations_folder,
)
from ..verdict import GoldenVerdict, judge

# What the record is called among a run's outputs, in messages and in stored plans.
_RECORD_OUTPUT = "the record"


@dataclass(frozen=True)
class Harness:
    """A golden and the producer of its records, as `[numeric.NAME]` sets them up."""

    workspace: Workspace
    name: str
    settings: HarnessSettings

    @property
    def golden_path(self) -> Path:
        return self.workspace.work_tree / self.settings.golden


def find_harness(workspace: Workspace, config: Config, name: str | None) -> Harness:
    """Look up a harness by name. The name may be left out if there is only one."""
    names = list(config.numeric)
    if not name:
        name = names[0] if len(names) == 1 else ""
    if name in config.numeric:
        return Harness(workspace, safe_name(name, "harness name"), config.numeric[name])

    if names:
        advice = f"use {', '.join(names)}"
    else:
        advice = "add [numeric.NAME] to gatedeck.toml"
    if name:
        raise BadInput(f"there is no harness {name}; {advice}")
    raise BadInput(f"name a harness; {advice}")


@dataclass(frozen=True)
class ProducerOutput:
    """What one run of a producer wrote."""

    # The record as it was written, and parsed.
    text: str
    record: Object
    # The SHA-256 of the record, and of each output that the settings name.
    hashes: dict[str, str]


def _run_producer(harness: Harness, record_path: Path, folder: Path) -> None:
    settings = harness.settings
    # A producer may take the two paths from its arguments or from its environment.
    command = fill_placeholders(
        settings.producer, {"record": str(record_path), "out": str(folder)}
    )
    env = {
        "GATEDECK_RECORD": str(record_path),
        "GATEDECK_OUT": str(folder),
        exclusions.ENVIRONMENT_VARIABLE: json.dumps(settings.exclusions),
    }
    work_tree = harness.workspace.work_tree
    result = run_command(command, work_tree, settings.timeout_seconds, env=env)
    if result.failure:
        raise Unchecked(f"the producer of {harness.name} {result.summary}")


def _read_output(harness: Harness, record_path: Path, folder: Path) -> ProducerOutput:
    producer = f"the producer of {harness.name}"
    paths = {_RECORD_OUTPUT: record_path}
    for name in harness.settings.outputs:
        paths[name] = folder / name
    for name, path in paths.items():
        if not path.exists():
            advice = "see {record} and {out}"
            raise Unchecked(f"{producer} did not write {name}; {advice}")

    try:
        text = read_text(record_path)
        record = parse_object(text, record_path)
        hashes = {name: sha256_of(path) for name, path in paths.items()}
    except FileError as error:
        # The folder is temporary, so the file's full path would help nobody.
        raise Unchecked(f"{error.path.name} from {producer} {error.message}") from error
    return ProducerOutput(text, record, hashes)


def produce(harness: Harness, actor: Actor) -> ProducerOutput:
    """Run the producer once. Raises Unchecked if it fails or leaves an output out."""
    actor.require_ready(harness.workspace)
    # The folder is fresh, so that an earlier run's files cannot pass for this one's.
    scratch = tempfile.TemporaryDirectory(
        prefix="gatedeck-", ignore_cleanup_errors=True
    )
    with scratch:
        folder = Path(scratch.name)
        record_path = folder / "record.json"
        _run_producer(harness, record_path, folder)
        return _read_output(harness, record_path, folder)


def save_observation(
    harness: Harness,
    origin: Origin,
    *,
    strict: bool,
    record: str = "",
    failure: str = "",
    scan: BinaryScan | None = None,
) -> None:
    """Store the text of a run's record, or its failure, in place of the last one."""
    workspace = harness.workspace
    # The folder ignores itself, so that a check does not make the tree look edited.
    write_once(observations_folder(workspace) / ".gitignore", "*\n")
    observation = Observation(
        at=clock.now(),
        commit=Git(workspace.work_tree).head(),
        strict=strict,
        exclusions=harness.settings.exclusions,
        record=record,
        failure=failure,
        scan=scan,
    )
    write_json(observation_path(workspace, harness.name, origin), observation)


def _current_golden(harness: Harness) -> Golden:
    if not harness.golden_path.exists():
        raise Unchecked(
            f"{harness.settings.golden} does not exist; "
            f"make it with gatedeck golden update {harness.name}"
        )
    return read_golden(harness.golden_path)


def judge_output(
    harness: Harness, golden: Golden, output: ProducerOutput, *, strict: bool
) -> GoldenVerdict:
    """Judge a run's record, and the binaries, which that run may have built."""
    settings = harness.settings
    scan = policy.scan_binaries(golden, settings, harness.workspace.work_tree)
    return judge(golden, output.record, strict, settings, scan)


def require_evidence(harness: Harness, verdict: GoldenVerdict) -> None:
    """Raise if a pass would rest on binaries that were not all scanned."""
    missing = policy.missing_evidence(verdict, harness.settings)
    if missing:
        raise Unchecked(f"{harness.name}: {missing}")


def check(
    harness: Harness,
    actor: Actor,
    strict: bool = False,
    golden: Golden | None = None,
    origin: Origin = "check",
) -> GoldenVerdict:
    """Run the producer, judge its record, and save the observation.

    `golden` defaults to the one in the work tree.
    """
    # The golden is read first, so that a producer that rewrites it gains nothing.
    if golden is None:
        golden = _current_golden(harness)
    try:
        output = produce(harness, actor)
    except Unchecked as error:
        # Otherwise `status` would go on showing the last run that worked.
        save_observation(harness, origin, strict=strict, failure=str(error))
        raise
    verdict = judge_output(harness, golden, output, strict=strict)
    save_observation(
        harness, origin, strict=strict, record=output.text, scan=verdict.scan
    )
    require_evidence(harness, verdict)
    return verdict


@dataclass(frozen=True)
class Reproduction:
    """Two fresh runs of one producer."""

    first: ProducerOutput
    second: ProducerOutput

    @property
    def differing(self) -> list[str]:
        """The names of the outputs whose bytes differ between the runs."""
        return [
            name
            for name, sha256 in self.first.hashes.items()
            if self.second.hashes[name] != sha256
        ]


def reproduce(harness: Harness, actor: Actor) -> Reproduction:
    """Run the producer twice."""
    return Reproduction(produce(harness, actor), produce(harness, actor))
