"""Disassembling an artifact's parts, and naming each whose code was not all seen."""

import mmap
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...base.errors import FileError, Unchecked
from ...base.files.read import opened
from .disassembly import Disassembly, disassemble
from .formats import AWAITS_LINKING
from .parts import ArtifactPart

# A library may have thousands of members, and a process for each would take minutes.
_FILES_IN_ONE_CALL = 200

# How the names start of sections with a compiler's intermediate code: GCC's and LLVM's.
_INTERMEDIATE_SECTIONS = (
    ".gnu.lto_",
    ".llvmbc",
    ".llvm.lto",
    "__bitcode",
    "__wrapper_",
)
# GCC's symbol for an object that has only that. `ld -r` may add other machine code.
_SLIM_MARKER = b"__gnu_lto_slim\0"
# An object with one of these was compiled, even if its source had no function.
_DATA_SECTIONS = (".rodata", ".rdata", ".data", ".bss", "__const", "__data")
# How they start for code that runs on a GPU, which a disassembler takes for data.
_DEVICE_SECTIONS = (
    ".nv_fatb",  # cut to eight characters on Windows
    "__nv_relfatbin",
    ".hip_fatbin",
    ".llvm.offloading",
    ".gnu.offload_lto_",
    "__CLANG_OFFLOAD_BUNDLE__",
)


@dataclass
class PartsReading:
    """What was seen of an artifact's parts, and what was not."""

    disassemblies: list[Disassembly] = field(default_factory=list[Disassembly])
    # For each part that was not read in full, its name and why.
    faults: list[str] = field(default_factory=list[str])

    def add_fault(self, part: ArtifactPart, fault: str) -> None:
        self.faults.append(f"has {part.name}, which {fault}" if part.name else fault)


def _has_section(disassembly: Disassembly, prefixes: tuple[str, ...]) -> bool:
    return any(name.startswith(prefixes) for name in disassembly.sections)


def _is_slim(path: Path) -> bool:
    with (
        opened(path) as handle,
        mmap.mmap(handle.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        return data.find(_SLIM_MARKER) >= 0


def _why_code_is_hidden(path: Path, disassembly: Disassembly) -> str:
    """Why one file's disassembly leaves out some of its code. Empty if it does not."""
    if _has_section(disassembly, _DEVICE_SECTIONS):
        return "holds GPU code, which the scan cannot read; scan a build without it"
    if not _has_section(disassembly, _INTERMEDIATE_SECTIONS):
        return ""
    # A "fat" object has its machine code too, and is judged by that.
    is_compiled = disassembly.instructions or _has_section(disassembly, _DATA_SECTIONS)
    if not is_compiled or _is_slim(path):
        return AWAITS_LINKING
    return ""


def _read_together(
    parts: Sequence[ArtifactPart], disassemblers: Sequence[str]
) -> Disassembly | None:
    """Disassemble several parts in one call. None if any needs a closer look."""
    try:
        disassembly = disassemble(disassemblers, *(part.path for part in parts))
    except Unchecked:
        return None
    # llvm-objdump decodes every file as it did the first. That is wrong for another
    # architecture, and may be on 32-bit Arm, which has two instruction sets.
    if len(disassembly.architectures) > 1 or "arm" in disassembly.architectures:
        return None
    if _has_section(disassembly, _INTERMEDIATE_SECTIONS + _DEVICE_SECTIONS):
        return None
    return disassembly


def _read_alone(
    part: ArtifactPart, disassemblers: Sequence[str], reading: PartsReading
) -> None:
    try:
        disassembly = disassemble(disassemblers, part.path)
        # Even if some code is hidden, the rest may be fused, which is a rejection.
        reading.disassemblies.append(disassembly)
        fault = _why_code_is_hidden(part.path, disassembly)
    except (Unchecked, FileError) as error:
        fault = f"was not read: {error}"
    if fault:
        reading.add_fault(part, fault)


def read_parts(
    parts: Sequence[ArtifactPart], disassemblers: Sequence[str]
) -> PartsReading:
    reading = PartsReading()
    for part in parts:
        if part.fault:
            reading.add_fault(part, part.fault)
    readable = [part for part in parts if not part.fault]
    for start in range(0, len(readable), _FILES_IN_ONE_CALL):
        batch = readable[start : start + _FILES_IN_ONE_CALL]
        together = _read_together(batch, disassemblers) if len(batch) > 1 else None
        if together:
            reading.disassemblies.append(together)
            continue
        for part in batch:
            _read_alone(part, disassemblers, reading)
    return reading
