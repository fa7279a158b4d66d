"""The negative control: a scan of code that is known to be fused.

If the scan does not reject that code, then its finding nothing elsewhere means nothing.
"""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ...base.errors import Unchecked
from ...base.process import run_command
from .disassembly import disassemble

# "proven": the control was rejected, as it must be. "missed": it was not.
# "unproven": no control for the architecture could be built and read on this machine.
ControlOutcome = Literal["proven", "unproven", "missed"]


class _CompilerTarget(NamedTuple):
    """How to compile for one architecture."""

    triple: str
    # The flags without which the compiler has no fused instruction to use.
    flags: list[str]


_TARGETS = {
    "x86-64": _CompilerTarget("x86_64-linux-gnu", ["-mfma"]),
    "x86": _CompilerTarget("i686-linux-gnu", ["-m32", "-mfma", "-mfpmath=sse"]),
    "arm64": _CompilerTarget("aarch64-linux-gnu", []),
    "arm": _CompilerTarget(
        "arm-linux-gnueabihf", ["-march=armv7-a", "-mfpu=vfpv4", "-mfloat-abi=hard"]
    ),
}
_SOURCE = "double control(double a, double b, double c) { return a * b + c; }\n"
_SOURCE_NAME = "control.c"
_OBJECT_NAME = "control.o"
_COMPILE_SECONDS = 120


def _compile_commands(target: _CompilerTarget) -> list[list[str]]:
    """The commands to try: the host's compiler, and then two cross compilers."""
    compilers = [
        shlex.split(os.environ.get("CC") or "cc"),
        [f"{target.triple}-gcc"],
        ["clang", f"--target={target.triple}"],
    ]
    arguments = ["-O2", "-ffp-contract=fast", "-c", _SOURCE_NAME, "-o", _OBJECT_NAME]
    return [[*compiler, *target.flags, *arguments] for compiler in compilers]


def run_control(
    architecture: str, disassemblers: Sequence[str], scratch: Path
) -> ControlOutcome:
    """Compile `a * b + c` with contraction on, and see whether the scan notices."""
    if architecture not in _TARGETS:
        return "unproven"
    (scratch / _SOURCE_NAME).write_text(_SOURCE)
    for command in _compile_commands(_TARGETS[architecture]):
        if run_command(command, scratch, _COMPILE_SECONDS).failure:
            continue
        try:
            disassembly = disassemble(disassemblers, scratch / _OBJECT_NAME)
        except Unchecked:
            continue
        # The host's compiler may accept the flags and still build for the host.
        if disassembly.architectures == {architecture}:
            return "proven" if disassembly.fused else "missed"
    return "unproven"
