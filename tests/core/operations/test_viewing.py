"""Opening what a citation points at."""

import os

import pytest
from gatedeck.core.base.errors import FileError
from gatedeck.core.base.files.read import MAX_BYTES
from gatedeck.core.base.git import GitError
from gatedeck.core.operations.viewing import (
    bound_files,
    commit_diff,
    excerpt,
    folder_entries,
)
from helpers import Space

VERDICT = '{\n  "claim": "café",\n  "verdict": "pass"\n}\n'
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"


def cited_text(found):
    return found.lines[found.cited_line - found.first_line]


def numbered_rows(count):
    return "".join(f"row {number}\n" for number in range(1, count + 1))


def states(space, *names):
    return [each.state for each in bound_files(space.workspace, names)]


def commit_file(space, name, content):
    space.write(name, content)
    space.commit(f"write {name}")
    return space.git("rev-parse", "HEAD")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_field_is_found_however_the_file_was_saved(space, encoding, newline):
    space.write("verdict.json", VERDICT.replace("\n", newline).encode(encoding))
    found = excerpt(space.workspace, "verdict.json", field="verdict")
    assert found.lines == VERDICT.splitlines()
    assert found.cited_line == 3
    assert found.remark == ""


def test_json_on_one_line_is_indented_and_says_so(space):
    space.write("a.json", {"first": 1, "second": {"gain": 0.5}})
    found = excerpt(space.workspace, "a.json", field="second.gain")
    assert cited_text(found) == '    "gain": 0.5'
    assert found.remark == "indented for reading"


def test_json_that_is_cited_by_line_stays_as_written(space):
    space.write("a.json", {"gain": 1})
    assert excerpt(space.workspace, "a.json", line=1).lines == ['{"gain": 1}']


def test_damaged_json_stays_as_written(space):
    space.write("a.json", '{"gain": 1, "lo')
    assert excerpt(space.workspace, "a.json").lines == ['{"gain": 1, "lo']


def test_a_field_that_is_not_there_is_remarked_on(space):
    space.write("a.json", VERDICT)
    found = excerpt(space.workspace, "a.json", field="gain")
    assert found.cited_line is None
    assert found.remark == "gain was not located"


def test_the_subject_chooses_among_like_places(space):
    space.write("a.md", "# C1\nState: PASS\n# C2\nState: FAIL\n")
    found = excerpt(space.workspace, "a.md", field="state", subject="C2")
    assert cited_text(found) == "State: FAIL"


def test_a_very_long_line_is_cut(space):
    space.write("a.txt", "x" * 100_000)
    assert excerpt(space.workspace, "a.txt").lines == ["x" * 2000]


def test_a_long_file_says_which_part_is_shown(space):
    space.write("a.txt", numbered_rows(5000))
    assert excerpt(space.workspace, "a.txt").remark == "lines 1 to 3,000 of 5,000"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line", [1, 1501, 1502, 6000, 10_000])
def test_any_line_of_a_long_ledger_comes_with_its_neighbours(space, line, encoding):
    space.write("a.jsonl", numbered_rows(10_000).replace("\n", "\r\n").encode(encoding))
    found = excerpt(space.workspace, "a.jsonl", line=line)
    numbers = range(found.first_line, found.first_line + len(found.lines))
    assert cited_text(found) == f"row {line}"
    assert found.lines == [f"row {number}" for number in numbers]
    assert len(found.lines) <= 3000


@pytest.mark.parametrize("line", [1, 6000])
def test_a_ledger_too_large_to_read_whole_opens_at_any_line(space, line):
    path = space.write("a.jsonl", numbered_rows(10_000))
    os.truncate(path, MAX_BYTES + 1)  # the rest is a hole, which takes no space
    assert cited_text(excerpt(space.workspace, "a.jsonl", line=line)) == f"row {line}"


def test_a_line_past_the_end_of_a_ledger_shows_the_end(space):
    space.write("a.jsonl", numbered_rows(10))
    assert excerpt(space.workspace, "a.jsonl", line=9000).lines[-1] == "row 10"


@pytest.mark.parametrize("line", [None, 2000])
@pytest.mark.parametrize("content", [PNG, b"ab\0\0c\n"], ids=["png", "nul"])
def test_a_binary_file_is_refused(space, content, line):
    space.write("a.bin", content * 3000)
    with pytest.raises(FileError, match="is not text"):
        excerpt(space.workspace, "a.bin", line=line)


@pytest.mark.parametrize("name", ["missing", "folder", "loop", "nul\0"])
def test_a_name_that_is_no_file_is_a_file_error(space, name):
    (space.root / "folder").mkdir()
    (space.root / "loop").symlink_to("loop")
    with pytest.raises(FileError):
        excerpt(space.workspace, name)


@pytest.mark.parametrize(
    "name", [".env", "app/.env.local", "server.PEM", "id_ed25519", "secrets.toml"]
)
def test_a_file_of_credentials_is_refused(space, name):
    space.write(name, "made up")
    with pytest.raises(FileError, match="may hold credentials"):
        excerpt(space.workspace, name)


def test_a_link_to_a_file_of_credentials_is_refused(space):
    (space.root / "notes.txt").symlink_to(space.write(".env", "made up"))
    with pytest.raises(FileError, match="may hold credentials"):
        excerpt(space.workspace, "notes.txt")


@pytest.mark.parametrize("name", ["tokenizer.json", "environment.yml", "keys.py"])
def test_a_name_that_only_resembles_one_is_shown(space, name):
    space.write(name, "plain")
    assert excerpt(space.workspace, name).lines == ["plain"]


def test_a_folder_lists_its_own_entries_in_order(space):
    for name in ("out/b.txt", "out/a/deeper.txt", "out/.hidden"):
        space.write(name, "")
    entries = folder_entries(space.workspace, "out")
    assert entries == ["out/.hidden", "out/a", "out/b.txt"]


def test_an_empty_folder_is_still_a_folder(space):
    (space.root / "out").mkdir()
    assert folder_entries(space.workspace, "out") == []


@pytest.mark.parametrize("name", ["a.txt", "missing", "nul\0"])
def test_what_is_no_folder_has_no_entries(space, name):
    space.write("a.txt", "")
    assert folder_entries(space.workspace, name) is None


def test_each_state_of_a_bound_file(space):
    space.write("large", "x" * (2**20 + 1))
    space.write("edited.py", "rate = 1\n")
    commit_file(space, "same one.py", "rate = 1\n")
    space.write("edited.py", "rate = 2\n")
    space.write("new one.py", "")
    found = states(space, "new one.py", "large", "same one.py", "edited.py")
    assert found == ["uncommitted", "not compared", "committed", "modified"]


def test_a_modified_file_has_its_diff_from_the_last_commit(space):
    commit_file(space, "a.py", "rate = 1\n")
    space.write("a.py", "rate = 2\n")
    space.git("add", "a.py")
    (file,) = bound_files(space.workspace, ["a.py"])
    assert file.diff.splitlines()[-2:] == ["-rate = 1", "+rate = 2"]


def test_changed_credentials_give_no_diff(space):
    commit_file(space, ".env", "KEY=old")
    space.write(".env", "KEY=new")
    (file,) = bound_files(space.workspace, [".env"])
    assert file.state == "not compared"
    assert file.diff == ""


def test_without_a_repository_nothing_is_compared(space):
    space.write("a.py", "")
    assert states(space, "a.py") == ["not compared"]


@pytest.mark.parametrize("name", ["../outside", "two\nlines", "missing"])
def test_a_name_that_cannot_be_compared_spoils_no_other(space, name):
    space.write("../outside", "")
    space.write("two\nlines", "")
    commit_file(space, "a.py", "")
    assert states(space, name, "a.py") == ["not compared", "committed"]


def test_a_workspace_below_the_root_of_its_repository(space):
    space.write("a.py", "outer")
    commit_file(space, "inner/a.py", "inner")
    assert states(Space(space.root / "inner"), "a.py") == ["committed"]


def test_a_commit_comes_with_its_subject_and_only_its_own_diff(space):
    commit_file(space, "a.py", "earlier\n")
    diff = commit_diff(space.workspace, commit_file(space, "b.py", "later\n"))
    assert "write b.py" in diff
    assert "+later" in diff
    assert "earlier" not in diff


def test_a_diff_since_a_commit_spans_those_between(space):
    first = commit_file(space, "src/a.py", "one\n")
    commit_file(space, "src/a.py", "two\n")
    last = commit_file(space, "src/a.py", "three\n")
    diff = commit_diff(space.workspace, last, since=first)
    assert diff.splitlines()[-2:] == ["-one", "+three"]


@pytest.mark.parametrize("argument", ["commit", "since"])
def test_a_commit_that_is_named_like_an_option_is_refused(space, argument):
    head = commit_file(space, "a.py", "one\n")
    commits = {"commit": head, argument: "--output=written"}
    with pytest.raises(GitError, match="is not a commit id"):
        commit_diff(space.workspace, **commits)
    assert not space.exists("written")
