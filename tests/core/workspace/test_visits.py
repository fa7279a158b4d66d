"""What is remembered of the last visit, and where."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from gatedeck.core.base.environment import state_directory
from gatedeck.core.base.files.records import FORMAT
from gatedeck.core.workspace.roots import Workspace
from gatedeck.core.workspace.visits import Visit, last_visit, update_visit
from helpers import Space

NOON = datetime(2026, 1, 2, 12, tzinfo=UTC)


def visit_file(state_home):
    (path,) = Path(state_home).glob("gatedeck/visits/*")
    return path


@pytest.fixture
def state_home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state"


def test_every_test_has_a_temporary_state_directory(tmp_path_factory):
    assert state_directory().is_relative_to(tmp_path_factory.getbasetemp())


def test_a_workspace_that_was_never_opened_has_an_empty_visit(space):
    assert last_visit(space.workspace) == Visit()


def test_an_update_keeps_the_other_fields(space):
    update_visit(space.workspace, at=NOON, claim_states={"C1": "PASS"})
    update_visit(space.workspace, queries=["FROM runs"])
    expected = Visit(at=NOON, claim_states={"C1": "PASS"}, queries=["FROM runs"])
    assert last_visit(space.workspace) == expected


def test_a_visit_writes_nothing_into_the_workspace(space):
    update_visit(space.workspace, at=NOON)
    assert space.contents() == {}


def test_the_file_is_in_the_state_directory_and_has_a_format(space, state_home):
    update_visit(space.workspace, at=NOON)
    assert json.loads(visit_file(state_home).read_text())["format"] == FORMAT


def test_the_state_directory_is_under_the_home_by_default(space, monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME")
    update_visit(space.workspace, at=NOON)
    assert visit_file(Path.home() / ".local/state").is_file()


def test_each_workspace_has_its_own_visit(space, tmp_path):
    update_visit(space.workspace, at=NOON)
    assert last_visit(Space(tmp_path / "other").workspace).at is None


def test_a_link_to_a_workspace_shares_its_visit(space, tmp_path):
    update_visit(space.workspace, at=NOON)
    (tmp_path / "link").symlink_to(space.root)
    assert last_visit(Workspace(tmp_path / "link")).at == NOON


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b'{"at": "2026-01',
        b"\x81\x00\xff",
        b"[]",
        b'{"queries": 7}',
        json.dumps({"format": FORMAT + 1, "queries": ["FROM runs"]}).encode(),
    ],
)
def test_a_damaged_or_newer_file_is_no_visit_and_no_error(space, state_home, content):
    update_visit(space.workspace, at=NOON)
    visit_file(state_home).write_bytes(content)
    assert last_visit(space.workspace) == Visit()
    update_visit(space.workspace, at=NOON)
    assert last_visit(space.workspace) == Visit(at=NOON)


def test_a_state_directory_that_cannot_be_written_is_no_error(space, state_home):
    state_home.write_text("a file is in the way")
    update_visit(space.workspace, at=NOON)
    assert last_visit(space.workspace) == Visit()


def test_a_secret_in_a_query_is_not_kept(space, state_home, secret):
    update_visit(space.workspace, queries=[f"SELECT '{secret}'"])
    assert secret not in visit_file(state_home).read_text()
