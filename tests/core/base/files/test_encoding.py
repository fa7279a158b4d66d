"""Text reads the same in every encoding that people save it in."""

from pathlib import Path

import pytest
from gatedeck.core.base.errors import ReadError
from gatedeck.core.base.files.encoding import decode
from gatedeck.core.base.files.lines import read_rows
from gatedeck.core.base.files.read import read_end
from gatedeck.core.base.files.write import append_rows
from hypothesis import given
from hypothesis import strategies as st

PATH = Path("saved.txt")
WITH_A_MARK = ["utf-8-sig", "utf-16", "utf-32"]
WITHOUT_A_MARK = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
UNICODE = WITH_A_MARK + WITHOUT_A_MARK
TEXTS = [
    "{}",
    "# Δ≥0.5 ×2\n",
    "    {\n",
    '{"diagnostic": "0.5 → 0.6 (±0.01)"}\n',
    '{"x":"日本語のテキスト"}',
    "commit\tval_bpb\tstatus\na1\t0.99\tkeep\tlr×2→4\n",
    "# -*- coding: cp1252 -*-\ncafé\n",
]


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("text", TEXTS)
def test_unicode_text_reads_back_as_it_was(text, encoding):
    assert decode(text.encode(encoding), PATH) == text


@pytest.mark.parametrize("encoding", ["utf-8", *WITH_A_MARK])
@pytest.mark.parametrize("text", ["", "停止", "α∈{0,4,8,16,32}×seed∈{42,200}\n"])
def test_text_need_not_open_with_ascii(text, encoding):
    assert decode(text.encode(encoding), PATH) == text


@pytest.mark.parametrize("text", ["café;µs\n1;2\n", "naïve “quoted” – €5,1\n"])
def test_windows_1252_reads_back_as_it_was(text):
    assert decode(text.encode("cp1252"), PATH) == text


@given(
    st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])),
    st.sampled_from(["utf-8", *WITH_A_MARK]),
)
def test_utf_8_and_marked_text_are_never_taken_for_another_encoding(text, encoding):
    assert decode(text.encode(encoding), PATH) == text


def test_unmarked_utf_16_is_read_past_the_size_where_the_library_ranks_otherwise():
    text = "a,é,1\n" * 1_000_000
    assert set(decode(text.encode("utf-16-le"), PATH).splitlines()) == {"a,é,1"}


def test_bytes_in_no_known_encoding_are_refused():
    with pytest.raises(ReadError, match=r"is not text in .*; save it as UTF-8"):
        decode(b"a\x81b", PATH)


def test_a_line_in_no_known_encoding_is_named_and_spoils_no_other(space):
    path = space.write("rows.jsonl", b'{"n": 1}\n{"n": "\x81!"}\n{"n": 3}\n')
    errors = []
    assert read_rows(path, errors.append) == [(1, {"n": 1}), (3, {"n": 3})]
    assert [error.line for error in errors] == [2]


def test_every_line_ending_becomes_a_newline():
    assert decode(b"a\r\nb\rc\n\x1a", PATH) == "a\nb\nc\n"


@pytest.mark.parametrize("encoding", UNICODE)
def test_a_row_is_appended_in_the_encoding_that_the_file_has(space, encoding):
    path = space.write("rows.jsonl", '{"n": "é"}\n'.encode(encoding))
    append_rows(path, {"n": "→"})
    assert read_rows(path) == [(1, {"n": "é"}), (2, {"n": "→"})]


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-32-be"])
def test_a_big_endian_mark_is_followed_when_appending(space, encoding):
    path = space.write("rows.jsonl", '\ufeff{"n": 1}\n'.encode(encoding))
    append_rows(path, {"n": 2})
    assert read_rows(path) == [(1, {"n": 1}), (2, {"n": 2})]


def test_zeros_at_the_start_do_not_make_a_ledger_utf_32(space):
    path = space.write("rows.jsonl", bytes(40) + '\n{"n": "é"}\n'.encode())
    append_rows(path, {"n": "→"})
    errors = []
    assert read_rows(path, errors.append) == [(2, {"n": "é"}), (3, {"n": "→"})]
    assert [error.line for error in errors] == [1]


def test_a_line_in_windows_1252_spoils_no_other(space):
    lines = '{"n": "café"}\n'.encode("cp1252") + '{"n": "”→”"}\n'.encode()
    path = space.write("rows.jsonl", lines)
    assert read_rows(path) == [(1, {"n": "café"}), (2, {"n": "”→”"})]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("size", range(40, 44))
def test_the_end_of_a_log_is_whole_lines_wherever_it_is_cut(space, encoding, size):
    path = space.write("log", ("50% █████\n" * 100).encode(encoding))
    assert set(read_end(path, size).splitlines()) == {"50% █████"}
