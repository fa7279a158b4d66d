"""Telling a file's format from its first bytes, and whether the scan can read it."""

import re
import struct

# Enough to tell any of the formats.
HEAD_BYTES = 4096

UNIVERSAL = "universal Mach-O"
ARCHIVE = "archive"
# A member of a Windows import library. It names a function in a DLL, and has no code.
IMPORT_STUB = "import stub"
# The formats that hold machine code which a disassembler can list.
OBJECT_KINDS = ("ELF", "Mach-O", "PE", "COFF")

THIN_SIGNATURE = b"!<thin>\n"
_SIGNATURES = {
    "ELF": (b"\x7fELF",),
    # 32 and 64 bits, in either byte order.
    "Mach-O": (
        b"\xfe\xed\xfa\xce",
        b"\xfe\xed\xfa\xcf",
        b"\xce\xfa\xed\xfe",
        b"\xcf\xfa\xed\xfe",
    ),
    ARCHIVE: (b"!<arch>\n", THIN_SIGNATURE),
    # Only the "big object" form of COFF has a signature.
    "COFF": (b"\x00\x00\xff\xff\x02\x00",),
    # LLVM's, bare and wrapped, and then what MSVC writes under /GL.
    "bitcode": (b"BC\xc0\xde", b"\xde\xc0\x17\x0b", b"\x00\x00\xff\xff\x01\x00"),
    "zip": (b"PK\x03\x04",),
    "gzip": (b"\x1f\x8b\x08",),
    "bzip2": tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)),
    "xz": (b"\xfd7zXZ\x00",),
}
# Code for which there is no list of fused instructions.
_FOREIGN_CODE = {
    "WebAssembly": (b"\x00asm",),
    "CUDA fat binary": (b"\x50\xed\x55\xba",),
    "offload bundle": (b"__CLANG_OFFLOAD_BUNDLE__",),
    "SPIR-V": (b"\x03\x02\x23\x07",),
}
# Containers that Python cannot open.
_SEALED = {
    "zstd": (b"\x28\xb5\x2f\xfd",),
    "lz4": (b"\x04\x22\x4d\x18",),
    "7z": (b"7z\xbc\xaf\x27\x1c",),
    "rar": (b"Rar!\x1a\x07",),
    "rpm": (b"\xed\xab\xee\xdb",),
    "cab": (b"MSCF\0\0\0\0",),
    "AIX archive": (b"<bigaf>\n",),
}
_IMPORT_STUB_SIGNATURE = b"\x00\x00\xff\xff\x00\x00"
# x86-64, x86, arm64, arm64ec and arm.
_COFF_MACHINES = (b"\x64\x86", b"\x4c\x01", b"\x64\xaa", b"\x41\xa6", b"\xc4\x01")

# A universal Mach-O file holds one *slice* for each architecture. Its header is a
# signature and the number of slices, and then comes a table of their offsets and sizes.
_UNIVERSAL_HEADER_BYTES = 8
_SLICE_ENTRY_BY_SIGNATURE = {
    b"\xca\xfe\xba\xbe": struct.Struct(">8xII4x"),
    b"\xca\xfe\xba\xbf": struct.Struct(">8xQQ8x"),
}
# A Java class has the same signature, followed by a version number above this.
_MAX_SLICES = 20

# The leading "._" marks what macOS stores beside a file.
_NAME_OF_CODE = re.compile(r"(?!\._).*\.(o|a|so(\.\d+)*|dylib|obj|lib|dll|pyd|exe|whl)")

AWAITS_LINKING = "is only compiled at link time; scan the linked file"


def _slice_count(head: bytes) -> int:
    return int.from_bytes(head[4:_UNIVERSAL_HEADER_BYTES], "big")


def slice_ranges(head: bytes) -> list[tuple[int, int]]:
    """The offset and size of each slice of a universal file."""
    entry = _SLICE_ENTRY_BY_SIGNATURE[head[:4]]
    # With the padding, a table that is cut off gives slices that are not there.
    table = head.ljust(HEAD_BYTES)[_UNIVERSAL_HEADER_BYTES:]
    return list(entry.iter_unpack(table[: _slice_count(head) * entry.size]))


def _is_universal(head: bytes) -> bool:
    has_signature = head[:4] in _SLICE_ENTRY_BY_SIGNATURE
    return has_signature and 0 < _slice_count(head) <= _MAX_SLICES


def _is_pe(head: bytes) -> bool:
    """Whether it starts with a DOS header that points to a PE header, or may."""
    if not head.startswith(b"MZ") or b"\0" not in head[:64]:
        return False
    pe_offset = int.from_bytes(head[60:64], "little")
    is_out_of_sight = pe_offset + 4 > len(head)
    return is_out_of_sight or head[pe_offset:].startswith(b"PE\0\0")


def _is_plain_coff(head: bytes) -> bool:
    """Whether it starts like a COFF object's header, which has no signature."""
    machine = head[:2]
    section_count_high_byte = head[3:4]
    optional_header_size = head[16:18]
    return (
        machine in _COFF_MACHINES
        and section_count_high_byte != b"\xff"
        and optional_header_size == b"\0\0"
    )


def kind_of(head: bytes) -> str | None:
    """The format of the file that starts with `head`, if it can hold compiled code."""
    for kind, signatures in (_SIGNATURES | _FOREIGN_CODE | _SEALED).items():
        if head.startswith(signatures):
            return kind
    if _is_universal(head):
        return UNIVERSAL
    if head[257:263] in (b"ustar\0", b"ustar "):
        return "tar"
    if _is_pe(head):
        return "PE"
    if _is_plain_coff(head):
        return "COFF"
    return None


def kind_of_member(head: bytes) -> str | None:
    """As `kind_of`, inside an archive. Elsewhere, any data may start like a stub."""
    return IMPORT_STUB if head.startswith(_IMPORT_STUB_SIGNATURE) else kind_of(head)


def poses_as_code(name: str, head: bytes) -> bool:
    """Whether a file is named like compiled code, and is not text, as a script is."""
    is_text = head and b"\0" not in head and head[:4].isascii() and head[0] != 0x7F
    _folder, _, file_name = name.rpartition("/")
    return bool(_NAME_OF_CODE.fullmatch(file_name)) and not is_text


def why_unreadable(kind: str | None) -> str:
    """What to say of a file, of a format that is neither an object nor an archive."""
    if kind is None:
        return "is damaged, or in an unknown format; rebuild it, or leave it out"
    if kind == "bitcode":
        return AWAITS_LINKING
    if kind in _FOREIGN_CODE:
        return f"is {kind} code, which the scan cannot read; leave it out"
    return f"is packed as {kind}; unpack it, and scan what it holds"
