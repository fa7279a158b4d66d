"""A Source redoes only the work whose files have changed."""

import os

import pytest
from gatedeck.core.base.files import source as source_module
from gatedeck.core.base.files.source import Source, stamp_of


@pytest.fixture
def source(space, monkeypatch):
    """A Source that trusts the stamp of a file, however recently that was written."""
    monkeypatch.setattr(source_module, "_CLOCK_TICK_NS", 0)
    return Source(space.root)


def test_a_stamp_has_named_fields(space):
    path = space.write("file", "four")
    os.utime(path, ns=(1, 2_000_000_000))
    stamp = stamp_of(path)
    assert stamp.inode == path.stat().st_ino
    assert stamp.size == 4
    assert stamp.modified_ns == 2_000_000_000
    assert stamp.changed_ns == path.stat().st_ctime_ns


def test_a_missing_file_has_no_stamp(space):
    assert stamp_of(space.root / "missing") is None


def test_a_memo_is_reused_until_a_file_of_an_inner_memo_changes(space, source):
    path = space.root / "a.json"

    def inner():
        return source.object(path)

    def outer():
        return [source.memo("inner", inner)]

    first = source.memo("outer", outer)
    assert source.memo("outer", outer) is first
    space.write("a.json", {"n": 1})
    assert source.memo("outer", outer) == [{"n": 1}]


def test_a_memo_that_reads_no_file_lasts_until_its_inputs_change(source):
    first = source.memo("key", list, inputs=1)
    source.begin()
    assert source.memo("key", list, inputs=1) is first
    assert source.memo("key", list, inputs=2) is not first


def test_a_reused_memo_reports_its_problems_again(space, source):
    path = space.write("a.json", "{broken")
    for _ in range(2):
        source.begin()
        source.memo("key", lambda: source.object(path))
        assert [problem.place for problem in source.problems] == ["a.json:1"]


def test_rows_are_read_on_and_an_unfinished_line_is_held_back(space, source):
    path = space.write("rows.jsonl", '{"n": 1}\n{"n"')
    earlier = source.rows(path)
    space.append("rows.jsonl", ": 2}\n")
    later = source.rows(path)
    assert earlier == [(1, {"n": 1})]
    assert later == [(1, {"n": 1}), (2, {"n": 2})]
    assert later[0] is earlier[0]


def test_a_name_too_long_for_any_file_is_a_missing_file(source):
    assert source.sha256(source.root / ("9" * 5000)) is None
