"""`golden fma`: scanning every artifact under some paths, for one verdict.

Whatever could not be scanned is "unchecked", never a pass.
"""

import fnmatch
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...base.errors import FileError, Unchecked
from ...base.files.read import sha256_of
from ...base.files.records import FORMAT
from ...base.text import count
from ...base.values import Object, jsonable
from .artifacts import Artifact, ArtifactFinder
from .control import ControlOutcome, run_control
from .disassembly import MOST_EXAMPLES, Disassembly, find_disassemblers
from .parts import PartFinder
from .reading import PartsReading, read_parts
from .scratch import ScanScratch

ScanVerdict = Literal["pass", "reject", "unchecked"]


@dataclass(frozen=True)
class ScannedArtifact:
    """The result for one artifact. Its fields are those of the JSON output."""

    path: str
    kind: str
    # None if it could not be read.
    sha256: str | None
    verdict: ScanVerdict
    architectures: list[str]
    instructions: int
    fused: int
    examples: list[str]
    # Why it could not be scanned in full. Empty if it was.
    fault: str
    # As `fault`, for every member or slice that was not read.
    unread: list[str]
    # The SHA-256 of each file that a thin archive names but does not hold.
    outside_sha256: dict[str, str]


@dataclass(frozen=True)
class ScanReport:
    """The result of a whole scan. Its fields are those of the JSON output."""

    artifacts: list[ScannedArtifact]
    # The outcome of the negative control for each architecture that was found.
    controls: dict[str, ControlOutcome]
    # What is wrong with the scan as a whole, as opposed to one artifact.
    faults: list[str]

    @property
    def verdict(self) -> ScanVerdict:
        verdicts = {artifact.verdict for artifact in self.artifacts}
        if "reject" in verdicts:
            return "reject"
        if self.faults or "unchecked" in verdicts:
            return "unchecked"
        return "pass"

    @property
    def all_faults(self) -> list[str]:
        """The scan's own faults, and then those of each artifact."""
        of_artifacts = [
            f"{artifact.path} {artifact.fault}"
            for artifact in self.artifacts
            if artifact.fault
        ]
        return self.faults + of_artifacts

    def as_json(self) -> Object:
        return {"format": FORMAT, "verdict": self.verdict, **jsonable(self)}


def _all_architectures(parts: Iterable[Disassembly | ScannedArtifact]) -> list[str]:
    return sorted({name for part in parts for name in part.architectures})


def _artifact_verdict(fused: int, fault: str) -> ScanVerdict:
    if fused:
        return "reject"
    if fault:
        return "unchecked"
    return "pass"


def _first_fault(faults: Sequence[str]) -> str:
    if len(faults) > 1:
        return f"{faults[0]} (and {count(len(faults) - 1, 'more unread part')})"
    return "".join(faults)


def _scan_artifact(
    artifact: Artifact, scratch: ScanScratch, disassemblers: Sequence[str]
) -> ScannedArtifact:
    sha256 = None
    finder = PartFinder(artifact, scratch)
    reading = PartsReading(faults=[artifact.fault])
    if not artifact.fault:
        try:
            sha256 = sha256_of(artifact.path)
            reading = read_parts(finder.find(), disassemblers)
        except FileError as error:
            reading = PartsReading(faults=[error.message])

    seen = reading.disassemblies
    faults = reading.faults
    if not seen and not faults:
        faults = ["holds no object file; leave it out"]
    fused = sum(part.fused for part in seen)
    examples = [example for part in seen for example in part.examples]
    fault = _first_fault(faults)
    return ScannedArtifact(
        path=artifact.name,
        kind=artifact.kind,
        sha256=sha256,
        verdict=_artifact_verdict(fused, fault),
        architectures=_all_architectures(seen),
        instructions=sum(part.instructions for part in seen),
        fused=fused,
        examples=examples[:MOST_EXAMPLES],
        fault=fault,
        unread=faults,
        outside_sha256=finder.outside_sha256,
    )


def _was_read(pattern: str, scanned: Sequence[ScannedArtifact]) -> bool:
    """Whether the path of an artifact that could be read ends in this glob."""
    for artifact in scanned:
        # To a pattern, a wheel is one more folder.
        path = artifact.path.replace("!", "/")
        if artifact.sha256 and fnmatch.fnmatchcase(f"/{path}", f"*/{pattern}"):
            return True
    return False


def _faults_of_scan(
    scanned: Sequence[ScannedArtifact],
    controls: dict[str, ControlOutcome],
    required: Sequence[str],
    require_control: bool,
) -> list[str]:
    faults: list[str] = []
    for pattern in required:
        if not _was_read(pattern, scanned):
            faults.append(f"the required artifact {pattern} was not found")
    for architecture, outcome in controls.items():
        control = f"the negative control for {architecture}"
        if outcome == "missed":
            faults.append(f"{control} was not rejected, so this scan proves nothing")
        elif outcome == "unproven" and require_control:
            faults.append(f"no compiler here could build {control}")
    # An artifact's own fault already says why nothing was scanned.
    if not any(artifact.instructions or artifact.fault for artifact in scanned):
        faults.append("there was no instruction to scan")
    return faults


def scan(
    paths: Sequence[Path],
    required: Sequence[str],
    objdump: str | None,
    require_control: bool,
) -> ScanReport:
    """Scan the compiled code under `paths` for fused multiply-add instructions.

    Each glob in `required` must match an artifact. `objdump` replaces the usual
    disassemblers. With `require_control`, each architecture needs a negative control.
    """
    try:
        disassemblers = find_disassemblers(objdump)
    except Unchecked as error:
        return ScanReport(artifacts=[], controls={}, faults=[str(error)])

    scanned: list[ScannedArtifact] = []
    controls: dict[str, ControlOutcome] = {}
    with tempfile.TemporaryDirectory(prefix="gatedeck-") as folder:
        scratch = ScanScratch(Path(folder))
        finder = ArtifactFinder(scratch)
        for path in paths:
            for artifact in finder.find(path):
                scanned.append(_scan_artifact(artifact, scratch, disassemblers))
        for architecture in _all_architectures(scanned):
            outcome = run_control(architecture, disassemblers, Path(folder))
            controls[architecture] = outcome
    faults = _faults_of_scan(scanned, controls, required, require_control)
    return ScanReport(scanned, controls, faults)
