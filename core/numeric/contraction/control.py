"""The negative control: code that is known to be fused must be rejected, or the scan proves nothing."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from ...base.errors import Unchecked
from ...base.process import run_command
from .disassembly import disassemble

Proof = Literal["proven", "unproven", "missed"]
_SOURCE = "double control(double a, double b, double c) { return a * b + c; }\n"
# The cross compiler's target, and the flags without which the instruction does not exist.
_TARGETS: dict[str, tuple[str, list[str]]] = {
    "x86-64": ("x86_64-linux-gnu", ["-mfma"]),
    "x86": ("i686-linux-gnu", ["-m32", "-mfma", "-mfpmath=sse"]),
    "arm64": ("aarch64-linux-gnu", []),
    "arm": (
        "arm-linux-gnueabihf",
        ["-march=armv7-a", "-mfpu=vfpv4", "-mfloat-abi=hard"],
    ),
}


def _compilers(architecture: str) -> Iterator[list[str]]:
    target, flags = _TARGETS[architecture]
    for compiler in (
        shlex.split(os.environ.get("CC") or "cc"),
        [f"{target}-gcc"],
        ["clang", f"--target={target}"],
    ):
        yield [
            *compiler,
            *flags,
            "-O2",
            "-ffp-contract=fast",
            "-c",
            "control.c",
            "-o",
            "control.o",
        ]


def prove(architecture: str, tools: Sequence[str], scratch: Path) -> Proof:
    """`unproven` when nothing here compiles for the architecture; `missed` when the control was not rejected."""
    (scratch / "control.c").write_text(_SOURCE)
    for command in _compilers(architecture) if architecture in _TARGETS else ():
        if not run_command(command, scratch, 120).failure:
            with suppress(Unchecked):
                listing = disassemble(tools, scratch / "control.o")
                if listing.architectures == {architecture}:
                    return "proven" if listing.fused else "missed"
    return "unproven"
