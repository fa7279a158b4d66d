"""Whatever an archive, a wheel or a folder holds is either read or unchecked."""

import gzip
import hashlib
import shutil
import struct
import tarfile
import zipapp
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
)

pytestmark = [needs_compiler, needs_llvm]

BOTH_WAYS = pytest.mark.parametrize(
    ("name", "verdict"), [("fused.o", "reject"), ("clean.o", "pass")]
)
INTERMEDIATE = b"define i32 @g() { ret i32 0 }"


@pytest.fixture(autouse=True)
def objects(space):
    """clean.o, other.o and fused.o, and the bitcode g.bc."""
    for name, contraction in (("clean", "off"), ("other", "off"), ("fused", "fast")):
        (space.root / compile_c(space, contraction)).rename(space.root / f"{name}.o")
    run_tool(space, "llvm-as", "-o", "g.bc", stdin=INTERMEDIATE)


def content(space, name):
    return (space.root / name).read_bytes()


def archive(space, *members, name="lib.a", style="gnu"):
    options = ["--thin"] if style == "thin" else [f"--format={style}"]
    run_tool(space, "llvm-ar", *options, "rc", name, *members)
    return name


def wheel(space, *names):
    with zipfile.ZipFile(space.root / "p.whl", "w") as packed:
        for name in names:
            packed.write(space.root / name, name)
    return "p.whl"


def assert_unchecked(space, path, words, *options):
    report = scan(space, path, *options)
    assert report["verdict"] == "unchecked"
    assert any(words in artifact["fault"] for artifact in report["artifacts"]), report


@pytest.mark.parametrize("style", ["gnu", "bsd", "darwin", "thin"])
@pytest.mark.parametrize("objdump", ["objdump", "llvm-objdump"])
def test_a_bitcode_member_is_named(space, style, objdump):
    shutil.copy(space.root / "g.bc", space.root / "a name of some length.o")
    path = archive(space, "clean.o", "a name of some length.o", "other.o", style=style)
    words = "has a name of some length.o, which is only compiled at link time"
    assert_unchecked(space, path, words, "--objdump", objdump)


@BOTH_WAYS
@pytest.mark.parametrize("style", ["gnu", "bsd", "darwin", "thin"])
def test_every_member_is_read_in_every_style(space, style, name, verdict):
    assert verdict_of(space, archive(space, "other.o", name, style=style)) == verdict


def test_a_fused_member_beside_an_unread_one_is_a_rejection(space):
    [artifact] = scan(space, archive(space, "g.bc", "fused.o"))["artifacts"]
    assert artifact["verdict"] == "reject"
    assert len(artifact["unread"]) == 1


@BOTH_WAYS
def test_members_of_several_architectures(space, name, verdict):
    assemble(space, "aarch64-linux-gnu", "ret")
    report = scan(space, archive(space, "f.o", name))
    assert report["verdict"] == verdict
    assert len(report["artifacts"][0]["architectures"]) == 2


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("fused.o", "reject"), ("clean.o", "pass"), ("g.bc", "unchecked")],
)
@pytest.mark.parametrize("flags", ["rc", "rcT"])
def test_an_archive_within_an_archive(space, flags, name, verdict):
    archive(space, "other.o", name, name="inner.a")
    run_tool(space, "ar", flags, "lib.a", "other.o", "inner.a")
    assert verdict_of(space, "lib.a") == verdict
    assert verdict_of(space, wheel(space, "inner.a")) == verdict


@pytest.mark.parametrize("member", [b"notes\n", b"", b"\x7fELF\x02\x01\x01"])
def test_an_unknown_or_damaged_member(space, member):
    space.write("odd", member)
    run_tool(space, "ar", "rcS", "lib.a", "clean.o", "odd")
    assert_unchecked(space, "lib.a", "has odd, which")


@pytest.mark.parametrize("kept", [0, 30, 200])
def test_an_archive_that_is_cut_off_in_its_last_member(space, kept):
    whole = content(space, archive(space, "clean.o", "fused.o"))
    space.write("lib.a", whole[: whole.index(b"fused.o/") + kept])
    assert_unchecked(space, "lib.a", "is cut off")


def test_a_thin_archive_needs_its_files_and_lists_their_digests(space):
    archive(space, "clean.o", "other.o", style="thin")
    [artifact] = scan(space, "lib.a")["artifacts"]
    digest = hashlib.sha256(content(space, "other.o")).hexdigest()
    assert artifact["outside_sha256"]["other.o"] == digest
    assert_unchecked(space, wheel(space, "lib.a"), "only named by this thin archive")
    (space.root / "other.o").unlink()
    assert_unchecked(space, "lib.a", "has other.o, which cannot be read")


def test_gcc_objects_count_only_with_their_machine_code(space):
    compile_c(space, "fast", "-flto")
    run_tool(space, "ar", "rc", "slim.a", "clean.o", "f.o")
    assert_unchecked(space, "slim.a", "has f.o, which is only compiled at link time")
    run_tool(space, "objcopy", "--strip-all", "f.o")
    assert verdict_of(space, "clean.o", "f.o") == "unchecked"
    fat = ("-flto", "-ffat-lto-objects")
    assert verdict_of(space, compile_c(space, "off", *fat)) == "pass"
    assert verdict_of(space, compile_c(space, "fast", *fat)) == "reject"
    only_data = compile_c(space, "fast", *fat, source="const int table[] = {1};")
    assert verdict_of(space, "clean.o", only_data) == "pass"


@pytest.mark.parametrize(
    ("section", "code", "words"),
    [(".llvmbc", "", "link time"), (".nv_fatbin", "ret", "GPU code")],
)
def test_code_in_a_section_that_no_disassembler_lists(space, section, code, words):
    assemble(space, "x86_64-linux-gnu", f'{code}\n.section {section},"a"\n.byte 1')
    assert_unchecked(space, archive(space, "clean.o", "f.o"), words)


def test_an_import_library_hides_nothing(space):
    space.write("x.def", "LIBRARY x.dll\nEXPORTS\nfoo\n")
    run_tool(space, "llvm-dlltool", "-m", "i386:x86-64", "-d", "x.def", "-l", "x.lib")
    assert verdict_of(space, "clean.o", "x.lib") == "pass"


def test_bitcode_in_an_archive_in_a_universal_file(space):
    inner = content(space, archive(space, "clean.o", "g.bc", style="darwin"))
    header = b"\xca\xfe\xba\xbe" + struct.pack(">6I", 1, 0, 0, 28, len(inner), 0)
    space.write("fat.a", header + inner)
    assert_unchecked(space, "fat.a", "has slice 1!g.bc")
    space.write("fat.a", header + inner[:-1])
    assert_unchecked(space, "fat.a", "is cut off in slice 1")


@pytest.mark.parametrize(
    ("name", "start", "words"),
    [
        ("kernel", b"BC\xc0\xde", "link time"),
        ("kernel", b"\x00\x00\xff\xff\x01\x00\x64\x86", "link time"),
        ("kernel", b"\x00asm\x01\x00\x00\x00", "WebAssembly"),
        ("kernel", b"\x28\xb5\x2f\xfd", "packed as zstd"),
        ("kernel", b"\x1f\x8b\x08", "cannot be unpacked"),
        ("kernel", b"MZ".ljust(60, b"\0") + b"\x80\0\0\0", "was not read"),
        ("libkernel.so.1", b"", "unknown format"),
        ("kernel.o", b"\x01\xf7\x00\x03", "unknown format"),
    ],
)
def test_what_cannot_be_read_in_a_folder_or_a_wheel(space, name, start, words):
    space.write(f"build/{name}", start)
    space.write("build/clean.o", content(space, "clean.o"))
    assert_unchecked(space, "build", words)
    assert_unchecked(space, wheel(space, "clean.o", f"build/{name}"), words)


def test_data_and_scripts_beside_the_code_are_no_obstacle(space):
    space.write("build/clean.o", content(space, "clean.o"))
    space.write("build/rows.csv.gz", gzip.compress(b"a,b\n"))
    space.write("build/libc.so", "GROUP ( libc.so.6 )\n")
    space.write("build/weights.bin", bytes(range(256)))
    assert verdict_of(space, "build") == "pass"
    (space.root / "build/libgone").symlink_to("nowhere")
    assert_unchecked(space, "build", "cannot be read")


@BOTH_WAYS
@pytest.mark.parametrize("compression", ["", "gz", "bz2", "xz"])
def test_a_tarball_beside_clean_code_is_opened(space, compression, name, verdict):
    space.write("dist/other.o", content(space, "other.o"))
    with tarfile.open(space.root / "dist/p.tar", f"w:{compression}") as tarball:
        tarball.add(space.root / name, f"../{name}")
    assert verdict_of(space, "dist", "--require", name) == verdict


def test_a_tarball_that_is_cut_off_between_members(space):
    with tarfile.open(space.root / "p.tar", "w") as tarball:
        tarball.add(space.root / "clean.o", "clean.o")
        cut = tarball.offset
        tarball.add(space.root / "fused.o", "fused.o")
    space.write("p.tar", content(space, "p.tar")[:cut])
    assert_unchecked(space, "p.tar", "is cut off")


def test_a_python_application_is_opened(space):
    space.write("app/fused.o", content(space, "fused.o"))
    zipapp.create_archive(space.root / "app", interpreter="python3", main="a:b")
    assert verdict_of(space, "app.pyz") == "reject"


def test_a_damaged_member_of_a_wheel_does_not_hide_the_next(space):
    packed = content(space, wheel(space, "clean.o", "fused.o"))
    space.write("p.whl", packed.replace(b"\x7fELF\x02", b"\x7fELF\x01", 1))
    verdicts = [artifact["verdict"] for artifact in scan(space, "p.whl")["artifacts"]]
    assert verdicts == ["unchecked", "reject"]
