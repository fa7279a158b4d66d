"""`gatedeck golden fma`, on code that is really compiled."""

import hashlib
import shutil
import zipfile

import pytest
from compiling import (
    assemble,
    compile_c,
    needs_compiler,
    needs_llvm,
    run_tool,
    scan,
    verdict_of,
    write_universal_binary,
)

pytestmark = needs_compiler


@pytest.mark.parametrize(
    ("contraction", "verdict"), [("fast", "reject"), ("off", "pass")]
)
def test_an_object_an_archive_a_wheel_and_a_folder(space, contraction, verdict):
    code = (space.root / compile_c(space, contraction)).read_bytes()
    run_tool(space, "ar", "rc", "lib.a", "f.o")
    with zipfile.ZipFile(space.root / "p.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("../../p/misnamed.txt", code)
        wheel.writestr("p/fake.so", "text")
    space.write("build/deep/tool", code)
    (space.root / "build/loop").symlink_to(".")

    for path in ("f.o", "lib.a", "p.whl", "build"):
        report = scan(space, path)
        assert report["verdict"] == verdict, path
        assert len(report["artifacts"]) == 1, path
        assert list(report["controls"].values()) == ["proven"], path
    [member] = scan(space, "p.whl")["artifacts"]
    assert member["sha256"] == hashlib.sha256(code).hexdigest()
    assert verdict in space.run("golden", "fma", "build").out


def test_a_function_named_like_a_fused_instruction_passes(space):
    source = """
    __attribute__((noinline)) int vfmadd231sd(int a) { return a * 3; }
    int fmadd(int a) { return vfmadd231sd(a) + 1; }
    """
    assert verdict_of(space, compile_c(space, "fast", source=source)) == "pass"


def test_whatever_was_not_scanned_is_unchecked(space, monkeypatch):
    (space.root / "empty").mkdir()
    space.write("cut.so", b"\x7fELF\x02\x01\x01")
    space.write("cut.whl", b"PK\x03\x04")
    clean = compile_c(space, "off")
    assert verdict_of(space, "empty") == "unchecked"
    assert verdict_of(space, "absent") == "unchecked"
    assert verdict_of(space, "f.c") == "unchecked"
    assert verdict_of(space, clean, "cut.so") == "unchecked"
    assert verdict_of(space, clean, "cut.whl") == "unchecked"
    assert verdict_of(space, clean, "--require", "lib*") == "unchecked"
    assert verdict_of(space, clean, "--require", "f.o") == "pass"
    assert verdict_of(space, clean, "--objdump", "true") == "unchecked"
    assert verdict_of(space, compile_c(space, "fast", "-flto")) == "unchecked"

    monkeypatch.setenv("PATH", str(space.root / "empty"))
    assert "no disassembler" in scan(space, clean)["faults"][0]


def test_a_scanner_that_misses_its_control_proves_nothing(space):
    space.write("blind", '#!/bin/sh\nobjdump "$@" | grep -v fmadd\n').chmod(0o755)
    report = scan(space, compile_c(space, "fast"), "--objdump", "./blind")
    assert report["verdict"] == "unchecked"
    assert list(report["controls"].values()) == ["missed"]


@needs_llvm
@pytest.mark.parametrize(
    ("triple", "fused", "lookalike"),
    [
        ("aarch64-linux-gnu", "fmadd d0, d0, d1, d2", "madd x0, x1, x2, x3"),
        ("aarch64-linux-gnu", "fmla z0.d, p0/m, z1.d, z2.d", "fmax d0, d0, d1"),
        ("arm64-apple-macos", "fmls v0.4s, v1.4s, v2.4s", "fmul d0, d0, d1"),
        (
            "armv7-linux-gnueabihf",
            ".arch armv7-a\n.fpu vfpv4\nvfma.f64 d0, d1, d2",
            ".arch armv7-a\n.fpu vfpv4\nvmla.f64 d0, d1, d2",
        ),
        (
            "x86_64-windows-msvc",
            "vfmaddsd %xmm0, %xmm1, %xmm2, %xmm3",
            "vpmaddwd %xmm0, %xmm1, %xmm2",
        ),
    ],
)
def test_other_formats_and_architectures(space, triple, fused, lookalike):
    assemble(space, triple, fused)
    assert verdict_of(space, "f.o") == "reject"
    assemble(space, triple, lookalike)
    assert verdict_of(space, "f.o") == "pass"


@needs_llvm
def test_every_slice_of_a_universal_binary_is_scanned(space):
    write_universal_binary(space, "fat", "fmadd d0, d0, d1, d2")
    assert verdict_of(space, "fat") == "reject"


@needs_llvm
def test_without_a_compiler_each_architecture_is_unproven(space, monkeypatch):
    write_universal_binary(space, "fat", "ret")
    arguments = ["fat", "--objdump", shutil.which("llvm-objdump")]
    monkeypatch.setenv("PATH", "")
    controls = scan(space, *arguments)["controls"]
    assert controls == {"arm64": "unproven", "x86-64": "unproven"}
    assert verdict_of(space, *arguments, "--require-control") == "unchecked"


@needs_llvm
def test_a_library_without_sections_is_not_passed_unread(space):
    run_tool(space, "cc", "-shared", compile_c(space, "fast"), "-o", "lib.so")
    run_tool(space, "llvm-objcopy", "--strip-sections", "lib.so")
    assert verdict_of(space, "lib.so", compile_c(space, "off")) == "unchecked"
