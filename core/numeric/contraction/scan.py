"""`golden fma`: scanning every artifact under some paths, for one verdict.

Whatever could not be scanned is "unchecked", never a pass.
"""

import fnmatch
import mmap
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...base.errors import FileError, Unchecked
from ...base.files.read import opened, sha256_of
from ...base.files.records import FORMAT
from ...base.values import Object, jsonable
from .artifacts import Artifact, ArtifactFinder
from .control import ControlOutcome, run_control
from .disassembly import Disassembly, disassemble, find_disassemblers

ScanVerdict = Literal["pass", "reject", "unchecked"]

# GCC's link-time optimisation leaves both in an object that has no machine code yet.
_LTO_MARKERS = (b"__gnu_lto_slim\0", b".gnu.lto_.")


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


def _has_section_table(elf: mmap.mmap) -> bool:
    is_64_bit = elf[4:5] == b"\x02"
    # The header's `e_shoff`, which is zero if there is no table.
    table_offset = elf[40:48] if is_64_bit else elf[32:36]
    return any(table_offset)


def _why_code_is_hidden(artifact: Artifact) -> str:
    """Why a disassembler would not see an artifact's code. Empty if it would.

    Such a file lists no instructions, fused or not, so it would otherwise pass.
    """
    with (
        opened(artifact.path) as handle,
        mmap.mmap(handle.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        awaits_linking = all(data.find(marker) >= 0 for marker in _LTO_MARKERS)
        if artifact.kind == "bitcode" or awaits_linking:
            return "its code is only generated at link time; scan the linked file"
        if artifact.kind == "ELF" and not _has_section_table(data):
            return "has no section table; scan it before stripping"
    return ""


def _all_architectures(parts: Iterable[Disassembly | ScannedArtifact]) -> list[str]:
    return sorted({name for part in parts for name in part.architectures})


def _artifact_verdict(fused: int, fault: str) -> ScanVerdict:
    if fused:
        return "reject"
    if fault:
        return "unchecked"
    return "pass"


def _scan_artifact(
    artifact: Artifact, finder: ArtifactFinder, disassemblers: Sequence[str]
) -> ScannedArtifact:
    sha256 = None
    slices: list[Disassembly] = []
    fault = artifact.fault
    if not fault:
        try:
            sha256 = sha256_of(artifact.path)
            fault = _why_code_is_hidden(artifact)
            # Even so, the code that can be seen may be fused, which is a rejection.
            paths = finder.slices(artifact)
            slices = [disassemble(disassemblers, path) for path in paths]
        except (Unchecked, FileError) as error:
            # Hidden code explains more than the disassembler's complaint about it.
            fault = fault or str(error)

    fused = sum(part.fused for part in slices)
    return ScannedArtifact(
        path=artifact.name,
        kind=artifact.kind,
        sha256=sha256,
        verdict=_artifact_verdict(fused, fault),
        architectures=_all_architectures(slices),
        instructions=sum(part.instructions for part in slices),
        fused=fused,
        examples=[example for part in slices for example in part.examples],
        fault=fault,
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
        scratch = Path(folder)
        finder = ArtifactFinder(scratch)
        for path in paths:
            for artifact in finder.find(path):
                scanned.append(_scan_artifact(artifact, finder, disassemblers))
        for architecture in _all_architectures(scanned):
            controls[architecture] = run_control(architecture, disassemblers, scratch)
    faults = _faults_of_scan(scanned, controls, required, require_control)
    return ScanReport(scanned, controls, faults)
