"""Running objdump or llvm-objdump, and counting the fused instructions that it lists.

Only mnemonics are judged, so a function that is named like one does not count.
"""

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

_TIMEOUT_SECONDS = 3600
MOST_EXAMPLES = 20
_MOST_STDERR_BYTES = 2**16

_FUSED_ON_X86 = re.compile(r"v4?f[nc]?m(add|sub)\w*")  # FMA3 and FMA4
_FUSED_MNEMONICS = {
    "x86-64": _FUSED_ON_X86,
    "x86": _FUSED_ON_X86,
    "arm64": re.compile(
        r"(fn?m(add|sub|ad|sb)|b?fn?m?ml[as]\w*|fcmla|b?fmop[as]|bfmmla)(\..*)?"
    ),
    # vmla and vmls are left out: they round twice, so they are not fused.
    "arm": re.compile(r"v(fn?m[as]|cmla)[a-z]*(\..*)?"),
}
# Searched for in the name of the file format, in this order: "arm" also fits "arm64".
_ARCHITECTURE_PATTERNS = {
    "x86-64": "x86.64",
    "arm64": "aarch64|arm64",
    "x86": "i386",
    "arm": "arm",
}
# Older versions of LLVM decode only the base Arm instruction set unless asked for more.
_LLVM_FEATURES = "--mattr=+v8.6a,+fullfp16,+fp16fml,+bf16,+sve2,+f32mm,+f64mm,+sme"

# f.o:     file format elf64-x86-64
_FORMAT_LINE = re.compile(r"^.*?:\s+file format (?P<format>.+)$")
# 0000000000000000 <f>:
_SYMBOL_LINE = re.compile(r"^[0-9a-f]+ <(?P<symbol>.*)>:$")
#    4:   vfmadd132sd %xmm1,%xmm2,%xmm0
_INSTRUCTION_LINE = re.compile(
    r"^\s*[0-9a-f]+:\s+"
    r"(?:(?:\{\w+\}|[c-gs]s|addr32|data16|rex[.\w]*)\s+)*"  # x86 prefixes
    r"(?P<mnemonic>\S+)"
)
#   1 .text   00000009 0000000000000000 TEXT   (unless its size is zero)
_SECTION_LINE = re.compile(r"^\s*\d+ (?P<section>\S+)\s+(?!0+ )[0-9a-f]{8,} ")
# What the disassemblers print in place of a mnemonic that they do not know.
_UNDECODED = ("<unknown>", ".inst", "(bad)")
# What they say, at times with exit 0, of code that they left out.
_COMPLAINTS = ("can't disassemble", "not recognized", "truncated", "past end of file")


@dataclass
class Disassembly:
    """The counts from the disassembly of one or more object files."""

    # How many files the disassembler said that it had opened.
    files: int = 0
    architectures: set[str] = field(default_factory=set[str])
    # The names of those that are not empty.
    sections: set[str] = field(default_factory=set[str])
    instructions: int = 0
    # Arm instructions that the disassembler did not know. Any of them may be fused.
    undecoded: int = 0
    fused: int = 0
    # The first few fused instructions, each with the function that it is in.
    examples: list[str] = field(default_factory=list[str])


def _architecture_of(file_format: str) -> str:
    """Our name for a file format's architecture, or else the format's own name."""
    for architecture, pattern in _ARCHITECTURE_PATTERNS.items():
        if re.search(pattern, file_format, re.IGNORECASE):
            return architecture
    return file_format.strip()


def _parse(lines: Iterable[str]) -> Disassembly:
    disassembly = Disassembly()
    architecture = ""
    fused_mnemonics = None
    symbol = ""
    for line in lines:
        # Nearly every line is an instruction, so that is tried first.
        instruction = _INSTRUCTION_LINE.match(line)
        if instruction and fused_mnemonics:
            mnemonic = instruction["mnemonic"]
            disassembly.instructions += 1
            # x86 code often has data among its instructions, which never decodes.
            if mnemonic in _UNDECODED and architecture.startswith("arm"):
                disassembly.undecoded += 1
            if fused_mnemonics.fullmatch(mnemonic):
                disassembly.fused += 1
                if len(disassembly.examples) < MOST_EXAMPLES:
                    disassembly.examples.append(f"{mnemonic} in {symbol}")
        elif symbol_line := _SYMBOL_LINE.match(line):
            symbol = symbol_line["symbol"]
        elif format_line := _FORMAT_LINE.match(line):
            architecture = _architecture_of(format_line["format"])
            fused_mnemonics = _FUSED_MNEMONICS.get(architecture)
            disassembly.architectures.add(architecture)
            disassembly.files += 1
        elif section_line := _SECTION_LINE.match(line):
            disassembly.sections.add(section_line["section"])
    return disassembly


def find_disassemblers(chosen: str | None) -> list[str]:
    """The paths of the programs to try: the chosen one, or else the usual two."""
    names = [chosen] if chosen else ["objdump", "llvm-objdump"]
    paths = [shutil.which(name) for name in names]
    installed = [path for path in paths if path]
    if not installed:
        raise Unchecked(
            f"no disassembler: {' and '.join(names)} not found; "
            "install binutils or llvm"
        )
    return installed


def _skipped_some_code(stderr: str) -> bool:
    """Whether a disassembler said that it passed over code, whatever its exit code."""
    # LLVM's warning about a name in `_LLVM_FEATURES` that it lacks is harmless.
    stderr = stderr.replace("not a recognized feature", "")
    return any(complaint in stderr for complaint in _COMPLAINTS)


def _run(program: str, paths: Sequence[Path], *options: str) -> Disassembly:
    # They are absolute, so that a name with a leading dash is not taken for a flag.
    files = [str(path.absolute()) for path in paths]
    command = [program, "-d", "-h", "--no-show-raw-insn", *options, *files]
    with (
        # Not a pipe, which could fill up and block the child while stdout is read.
        tempfile.TemporaryFile() as stderr_file,
        subprocess.Popen(
            command,
            env=os.environ | {"LC_ALL": "C"},  # its messages are matched in English
            stdout=subprocess.PIPE,
            stderr=stderr_file,
            errors="replace",
        ) as child,
    ):
        timer = threading.Timer(_TIMEOUT_SECONDS, child.kill)
        timer.daemon = True
        timer.start()
        # The output is parsed as it comes: that of a large library runs to gigabytes.
        disassembly = _parse(child.stdout or ())
        exit_code = child.wait()
        timer.cancel()
        stderr_file.seek(0)
        stderr = stderr_file.read(_MOST_STDERR_BYTES).decode(errors="replace").strip()

    if exit_code or _skipped_some_code(stderr):
        # A complaint reads "program: file: cause".
        _, _, cause = stderr.rpartition(": ")
        cause = cause or f"exit {exit_code}"
        raise Unchecked(f"{Path(program).name} failed: {cause}")
    return disassembly


def _disassemble_with(program: str, paths: Sequence[Path]) -> Disassembly:
    name = Path(program).name
    disassembly = _run(program, paths)
    if disassembly.undecoded and "llvm" in name:
        disassembly = _run(program, paths, _LLVM_FEATURES)
    if disassembly.files < len(paths):
        raise Unchecked(f"{name} reported no architecture")

    # One fused instruction settles it. Finding none counts only if all were understood.
    if disassembly.fused:
        return disassembly
    unknown = disassembly.architectures - _FUSED_MNEMONICS.keys()
    if unknown:
        raise Unchecked(f"there is no list of fused instructions for {min(unknown)}")
    if disassembly.undecoded:
        raise Unchecked(
            f"{name} could not decode {disassembly.undecoded} instructions; "
            "use a newer one"
        )
    return disassembly


def disassemble(disassemblers: Sequence[str], *paths: Path) -> Disassembly:
    """Disassemble object files with the first program that can, or raise Unchecked.

    There are several because GNU objdump often knows only its host's architecture.
    """
    faults: list[str] = []
    for program in disassemblers:
        try:
            return _disassemble_with(program, paths)
        except (Unchecked, OSError) as error:
            if str(error) not in faults:
                faults.append(str(error))
    if len(disassemblers) == 1:
        faults.append("llvm-objdump reads more formats")
    raise Unchecked("; ".join(faults))
