"""Really compiled code, and the command that scans it."""

import platform
import shutil
import struct
import subprocess

import pytest

needs_compiler = pytest.mark.skipif(
    not (shutil.which("cc") and shutil.which("objdump")), reason="needs cc and objdump"
)
needs_llvm = pytest.mark.skipif(
    not (shutil.which("llvm-mc") and shutil.which("llvm-objdump")), reason="needs LLVM"
)

SOURCE = "double f(double a, double b, double c) { return a * b + c; }"
EXIT_CODES = {"pass": 0, "reject": 1, "unchecked": 2}


def run_tool(space, *command, stdin=None):
    subprocess.run(command, input=stdin, cwd=space.root, check=True)


def compile_c(space, contraction, *flags, source=SOURCE):
    """Compile for this machine, with contraction "fast" or "off". Returns the name."""
    space.write("f.c", source)
    if platform.machine() == "x86_64":
        flags = ("-mfma", *flags)
    run_tool(space, "cc", "-O2", *flags, f"-ffp-contract={contraction}", "-c", "f.c")
    return "f.o"


def assemble(space, triple, assembly):
    """Assemble f.o for any target, and return its bytes."""
    if "86" in triple:
        feature = "+fma4"
    elif "armv7" in triple:
        feature = "+vfp4"
    else:
        feature = "+sve"
    options = [f"-triple={triple}", f"-mattr={feature}", "-filetype=obj"]
    run_tool(space, "llvm-mc", *options, "-o", "f.o", stdin=assembly.encode())
    return (space.root / "f.o").read_bytes()


def write_universal_binary(space, name, arm_assembly):
    """Write a Mach-O file with a harmless x86 slice and the given Arm one."""
    slices = [
        assemble(space, "x86_64-apple-macos", "ret"),
        assemble(space, "arm64-apple-macos", arm_assembly),
    ]
    # The header and each slice take one page.
    page_bits = 12
    page_bytes = 2**page_bits
    header = b"\xca\xfe\xba\xbe" + struct.pack(">I", len(slices))
    for page, content in enumerate(slices, 1):
        # The CPU type and subtype, which the scan ignores; offset, size and alignment.
        header += struct.pack(">5I", 0, 0, page * page_bytes, len(content), page_bits)
    pages = [content.ljust(page_bytes, b"\0") for content in (header, *slices)]
    space.write(name, b"".join(pages))


def scan(space, *arguments):
    result = space.run("golden", "fma", *arguments, "--json")
    assert result.code == EXIT_CODES[result.json["verdict"]]
    return result.json


def verdict_of(space, *arguments):
    return scan(space, *arguments)["verdict"]
