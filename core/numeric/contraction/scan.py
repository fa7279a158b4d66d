"""`golden fma`: every artifact under some paths, and the verdict that they add up to."""

import fnmatch
import mmap
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...base.errors import FileError, Unchecked
from ...base.files.read import opened, sha256_of
from ...base.files.records import FORMAT
from ...base.values import Object, jsonable
from .artifacts import Artifact, Finder
from .control import Proof, prove
from .disassembly import disassemble, find_tools

ScanVerdict = Literal["pass", "reject", "unchecked"]


@dataclass(frozen=True)
class Scanned:
    path: str
    kind: str
    sha256: str | None
    verdict: ScanVerdict
    architectures: list[str]
    instructions: int
    fused: int
    examples: list[str]
    fault: str


@dataclass(frozen=True)
class ScanReport:
    """`faults` are about the scan as a whole."""

    artifacts: list[Scanned]
    controls: dict[str, Proof]
    faults: list[str]

    @property
    def verdict(self) -> ScanVerdict:
        verdicts = {artifact.verdict for artifact in self.artifacts}
        return (
            "reject"
            if "reject" in verdicts
            else "unchecked"
            if self.faults or "unchecked" in verdicts
            else "pass"
        )

    @property
    def all_faults(self) -> list[str]:
        """The scan's own faults, and then those of each artifact."""
        faulty = [artifact for artifact in self.artifacts if artifact.fault]
        return self.faults + [f"{each.path} {each.fault}" for each in faulty]

    def as_json(self) -> Object:
        return {"format": FORMAT, "verdict": self.verdict, **jsonable(self)}


def _hidden_code(artifact: Artifact) -> str:
    """Why a disassembler would see no instructions in it, so that it would pass for nothing."""
    with (
        opened(artifact.path) as handle,
        mmap.mmap(handle.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        if (
            artifact.kind == "bitcode"
            or min(data.find(b"__gnu_lto_slim\0"), data.find(b".gnu.lto_.")) >= 0
        ):
            return "its code is only generated at link time; scan the linked file"
        section_table = data[40:48] if data[4:5] == b"\x02" else data[32:36]
        return "has no section table; scan it before stripping" * (
            artifact.kind == "ELF" and not any(section_table)
        )


def _scan_one(finder: Finder, tools: Sequence[str], artifact: Artifact) -> Scanned:
    sha256, listings, faults = None, [], [artifact.fault] if artifact.fault else []
    try:
        if not faults:
            sha256 = sha256_of(artifact.path)
            faults += filter(None, [_hidden_code(artifact)])
            listings = [disassemble(tools, path) for path in finder.slices(artifact)]
    except (Unchecked, FileError) as error:
        faults.append(str(error))
    fused = sum(listing.fused for listing in listings)
    return Scanned(
        path=artifact.name,
        kind=artifact.kind,
        sha256=sha256,
        verdict="reject" if fused else "unchecked" if faults else "pass",
        architectures=sorted(
            {name for listing in listings for name in listing.architectures}
        ),
        instructions=sum(listing.instructions for listing in listings),
        fused=fused,
        examples=[example for listing in listings for example in listing.examples],
        fault=next(iter(faults), ""),
    )


def _is_among(pattern: str, scanned: Sequence[Scanned]) -> bool:
    return any(
        fnmatch.fnmatchcase(f"/{found.path.replace('!', '/')}", f"*/{pattern}")
        for found in scanned
        if found.sha256
    )


def scan(
    paths: Sequence[Path],
    required: Sequence[str],
    objdump: str | None,
    require_control: bool,
) -> ScanReport:
    try:
        tools = find_tools(objdump)
    except Unchecked as error:
        return ScanReport([], {}, [str(error)])
    with tempfile.TemporaryDirectory(prefix="gatedeck-") as scratch:
        finder = Finder(Path(scratch))
        scanned = [
            _scan_one(finder, tools, artifact)
            for path in paths
            for artifact in finder.find(path)
        ]
        architectures = sorted(
            {name for found in scanned for name in found.architectures}
        )
        controls: dict[str, Proof] = {
            name: prove(name, tools, Path(scratch)) for name in architectures
        }
    faults = [
        f"the required artifact {pattern} was not found"
        for pattern in required
        if not _is_among(pattern, scanned)
    ]
    for name, proof in controls.items():
        if proof == "missed":
            faults.append(
                f"the negative control for {name} was not rejected, so this scan proves nothing"
            )
        elif proof == "unproven" and require_control:
            faults.append(
                f"no compiler here could build the negative control for {name}"
            )
    if not any(found.instructions or found.fault for found in scanned):
        faults.append("there was no instruction to scan")
    return ScanReport(scanned, controls, faults)
