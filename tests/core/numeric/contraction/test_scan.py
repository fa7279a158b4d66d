"""`gatedeck golden fma`, on code that is really compiled."""

import hashlib
import platform
import shutil
import struct
import subprocess
import zipfile

import pytest

pytestmark = pytest.mark.skipif(
    not (shutil.which("cc") and shutil.which("objdump")), reason="needs cc and objdump"
)
needs_llvm = pytest.mark.skipif(
    not (shutil.which("llvm-mc") and shutil.which("llvm-objdump")), reason="needs LLVM"
)
SOURCE = "double f(double a, double b, double c) { return a * b + c; }"


def compiled(space, contraction, source=SOURCE, *flags):
    space.write("f.c", source)
    target = ["-mfma"] if platform.machine() == "x86_64" else []
    subprocess.run(
        ["cc", "-O2", *target, *flags, f"-ffp-contract={contraction}", "-c", "f.c"],
        cwd=space.root,
        check=True,
    )
    return "f.o"


def assembled(space, triple, text, name="f.o"):
    features = "+fma4" if "86" in triple else "+vfp4" if "armv7" in triple else "+sve"
    command = [
        "llvm-mc",
        f"-triple={triple}",
        f"-mattr={features}",
        "-filetype=obj",
        "-o",
        name,
    ]
    subprocess.run(command, input=text.encode(), cwd=space.root, check=True)
    return (space.root / name).read_bytes()


def scan(space, *arguments):
    result = space.run("golden", "fma", *arguments, "--json")
    assert result.code == ["pass", "reject", "unchecked"].index(result.json["verdict"])
    return result.json


@pytest.mark.parametrize(
    ("contraction", "verdict"), [("fast", "reject"), ("off", "pass")]
)
def test_an_object_an_archive_a_wheel_and_a_folder(space, contraction, verdict):
    data = (space.root / compiled(space, contraction)).read_bytes()
    subprocess.run(["ar", "rc", "lib.a", "f.o"], cwd=space.root, check=True)
    with zipfile.ZipFile(space.root / "p.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr("../../p/misnamed.txt", data)
        wheel.writestr("p/fake.so", "text")
    space.write("build/deep/tool", data)
    (space.root / "build/loop").symlink_to(".")
    for path in ("f.o", "lib.a", "p.whl", "build"):
        report = scan(space, path)
        assert (
            report["verdict"],
            len(report["artifacts"]),
            list(report["controls"].values()),
        ) == (
            verdict,
            1,
            ["proven"],
        )
    assert (
        scan(space, "p.whl")["artifacts"][0]["sha256"]
        == hashlib.sha256(data).hexdigest()
    )
    assert verdict in space.run("golden", "fma", "build").out


def test_a_function_named_like_a_fused_instruction_passes(space):
    source = "__attribute__((noinline)) int vfmadd231sd(int a) { return a * 3; } int fmadd(int a) { return vfmadd231sd(a) + 1; }"
    assert scan(space, compiled(space, "fast", source))["verdict"] == "pass"


def test_whatever_was_not_scanned_is_unchecked(space, monkeypatch):
    (space.root / "empty").mkdir()
    space.write("cut.so", b"\x7fELF\x02\x01\x01")
    space.write("cut.whl", b"PK\x03\x04")
    clean = compiled(space, "off")
    for arguments in (
        ["empty"],
        ["absent"],
        ["f.c"],
        [clean, "cut.so"],
        [clean, "cut.whl"],
        [clean, "--require", "lib*"],
    ):
        assert scan(space, *arguments)["verdict"] == "unchecked", arguments
    assert scan(space, clean, "--require", "f.o")["verdict"] == "pass"
    assert scan(space, clean, "--objdump", "true")["verdict"] == "unchecked"
    assert (
        scan(space, compiled(space, "fast", SOURCE, "-flto"))["verdict"] == "unchecked"
    )
    monkeypatch.setenv("PATH", str(space.root / "empty"))
    assert "no disassembler" in scan(space, clean)["faults"][0]


def test_a_scanner_that_misses_its_control_proves_nothing(space):
    space.write("blind", '#!/bin/sh\nobjdump "$@" | grep -v fmadd\n').chmod(0o755)
    report = scan(space, compiled(space, "fast"), "--objdump", "./blind")
    assert (report["verdict"], list(report["controls"].values())) == (
        "unchecked",
        ["missed"],
    )


@needs_llvm
@pytest.mark.parametrize(
    ("triple", "fused", "plain"),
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
def test_other_formats_and_architectures(space, triple, fused, plain):
    for text, verdict in ((fused, "reject"), (plain, "pass")):
        assembled(space, triple, text)
        assert scan(space, "f.o")["verdict"] == verdict


@needs_llvm
def test_every_slice_of_a_universal_binary_is_scanned_and_may_be_unproven(
    space, monkeypatch
):
    def universal(arm):
        parts = [
            assembled(space, "x86_64-apple-macos", "ret"),
            assembled(space, "arm64-apple-macos", arm),
        ]
        entries = b"".join(
            struct.pack(">5I", 0, 0, 4096 * n, len(part), 12)
            for n, part in enumerate(parts, 1)
        )
        space.write(
            "fat",
            b"".join(
                part.ljust(4096, b"\0")
                for part in (b"\xca\xfe\xba\xbe\0\0\0\2" + entries, *parts)
            ),
        )

    universal("fmadd d0, d0, d1, d2")
    assert scan(space, "fat")["verdict"] == "reject"
    universal("ret")
    tool = shutil.which("llvm-objdump")
    monkeypatch.setenv("PATH", "")
    assert scan(space, "fat", "--objdump", tool)["controls"] == {
        "arm64": "unproven",
        "x86-64": "unproven",
    }
    assert (
        scan(space, "fat", "--objdump", tool, "--require-control")["verdict"]
        == "unchecked"
    )


@needs_llvm
def test_a_library_without_sections_is_not_passed_unread(space):
    compiled(space, "fast")
    subprocess.run(
        "cc -shared f.o -o lib.so && llvm-objcopy --strip-sections lib.so",
        shell=True,
        cwd=space.root,
        check=True,
    )
    assert scan(space, "lib.so", compiled(space, "off"))["verdict"] == "unchecked"
