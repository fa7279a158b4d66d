"""Reading objdump or llvm-objdump. Only mnemonics are judged, so a function's name cannot mislead."""

import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...base.errors import Unchecked

TIMEOUT_SECONDS = 3600
_EXAMPLES = 20
_X86 = re.compile(r"v4?f[nc]?m(add|sub)\w*")  # FMA3 and FMA4
_FUSED = {
    "x86-64": _X86,
    "x86": _X86,
    "arm64": re.compile(
        r"(fn?m(add|sub|ad|sb)|b?fn?m?ml[as]\w*|fcmla|b?fmop[as]|bfmmla)(\..*)?"
    ),
    "arm": re.compile(
        r"v(fn?m[as]|cmla)[a-z]*(\..*)?"
    ),  # vmla and vmls round twice, so they are not fused
}
_ARCHITECTURES = (
    ("x86-64", "x86.64"),
    ("arm64", "aarch64|arm64"),
    ("x86", "i386"),
    ("arm", "arm"),
)
# Older versions decode only the base Arm instruction set unless asked for more.
_LLVM_FEATURES = "--mattr=+v8.6a,+fullfp16,+fp16fml,+bf16,+sve2,+f32mm,+f64mm,+sme"
_FORMAT = re.compile(r"^(.*?):\s+file format (.+)$")
_SYMBOL = re.compile(r"^[0-9a-f]+ <(.*)>:$")
_INSTRUCTION = re.compile(
    r"^\s*[0-9a-f]+:\s+(?:(?:\{\w+\}|[c-gs]s|addr32|data16|rex[.\w]*)\s+)*(\S+)"
)
_UNDECODED = ("<unknown>", ".inst", "(bad)")


@dataclass
class Listing:
    architectures: set[str] = field(default_factory=set[str])
    instructions: int = 0
    undecoded: int = 0
    fused: int = 0
    examples: list[str] = field(default_factory=list[str])

    def read(self, lines: Iterable[str]) -> None:
        fused, symbol, architecture = None, "", ""
        for line in lines:
            if fused and (found := _INSTRUCTION.match(line)):
                self.instructions += 1
                # x86 code often has data among its instructions. On Arm, an unknown word may be a fused one.
                self.undecoded += found[1] in _UNDECODED and architecture.startswith(
                    "arm"
                )
                if fused.fullmatch(found[1]):
                    self.fused += 1
                    self.examples += [f"{found[1]} in {symbol}"] * (
                        len(self.examples) < _EXAMPLES
                    )
            elif found := _SYMBOL.match(line):
                symbol = found[1]
            elif found := _FORMAT.match(line):
                names = (
                    name
                    for name, pattern in _ARCHITECTURES
                    if re.search(pattern, found[2], re.IGNORECASE)
                )
                architecture = next(names, found[2].strip())
                fused = _FUSED.get(architecture)
                self.architectures.add(architecture)


def find_tools(chosen: str | None) -> list[str]:
    names = [chosen] if chosen else ["objdump", "llvm-objdump"]
    if tools := [path for name in names if (path := shutil.which(name))]:
        return tools
    raise Unchecked(
        f"no disassembler: {' and '.join(names)} not found; install binutils or llvm"
    )


def _run(tool: str, path: Path, *options: str) -> Listing:
    """The output is read as it comes, since that of a large library runs to gigabytes."""
    listing, command = (
        Listing(),
        [tool, "-d", "--no-show-raw-insn", *options, str(path.absolute())],
    )
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            command,
            env=os.environ | {"LC_ALL": "C"},
            stdout=subprocess.PIPE,
            stderr=complaints,
            errors="replace",
        ) as child,
    ):
        timer = threading.Timer(TIMEOUT_SECONDS, child.kill)
        timer.daemon = True
        timer.start()
        listing.read(child.stdout or ())
        code = child.wait()
        timer.cancel()
        complaints.seek(0)
        said = complaints.read(2**16).decode(errors="replace").strip()
    if (
        code
        or "can't disassemble" in said
        or "not recognized" in said.replace("not a recognized feature", "")
    ):
        raise Unchecked(
            f"{Path(tool).name} failed: {said.rpartition(': ')[2] or f'exit {code}'}"
        )
    return listing


def _disassemble(tool: str, path: Path) -> Listing:
    listing = _run(tool, path)
    if listing.undecoded and "llvm" in Path(tool).name:
        listing = _run(tool, path, _LLVM_FEATURES)
    if not listing.architectures:
        raise Unchecked(f"{Path(tool).name} reported no architecture")
    if not listing.fused and (unknown := listing.architectures - _FUSED.keys()):
        raise Unchecked(f"there is no list of fused instructions for {min(unknown)}")
    if not listing.fused and listing.undecoded:
        raise Unchecked(
            f"{Path(tool).name} could not decode {listing.undecoded} instructions; use a newer one"
        )
    return listing


def disassemble(tools: Sequence[str], path: Path) -> Listing:
    """By the first tool that can. GNU objdump often knows only its host's architecture."""
    faults: list[str] = []
    for tool in tools:
        try:
            return _disassemble(tool, path)
        except (Unchecked, OSError) as error:
            faults.append(str(error))
    raise Unchecked(
        "; ".join(dict.fromkeys(faults))
        + ("; llvm-objdump reads more formats" if len(tools) == 1 else "")
    )
