"""On a file system without `flock`, work is refused at its start, and looking goes on."""

import errno
import fcntl
import os
import subprocess
from pathlib import Path

import pytest
from gatedeck.core.base.errors import NoFileLocks
from gatedeck.core.base.files.write import append_rows
from gatedeck.core.operations import runs
from gatedeck.core.runs import actions, read
from gatedeck.core.runs.models import RunSpec
from helpers import OPERATOR, wait_for
from terminal import console

WORK = [
    "gate accuracy --measure",
    "gate accuracy --before 0.5 --after 0.6 --record",
    "loop run accuracy",
    "loop run val_accuracy",
    "loop record accuracy --before 0.5 --after 0.6",
    "loop resume accuracy",
    "loop note val_accuracy hello",
    "confirm val_accuracy",
    "init --loop new --oracle true --lower --edit recipe.json --propose true",
    "verify --resume --no-wait",
    "eval run",
    "eval score rows.csv --no-wait",
    "golden check",
    "golden repro",
    "golden update --reason why --no-wait",
    "ask Go? --timeout 0",
    "repair",
    "demo sample --no-open",
]


def refuse_locks(monkeypatch, code=errno.ENOLCK, under=None):
    """Make `flock` fail: everywhere, or only for the files directly `under` a folder."""
    flock = fcntl.flock

    def refusing(descriptor, operation):
        if (
            under is None
            or Path(f"/proc/self/fd/{descriptor}").readlink().parent == under
        ):
            raise OSError(code, os.strerror(code))
        flock(descriptor, operation)

    monkeypatch.setattr(fcntl, "flock", refusing)


def files_of(space):
    """As `contents`, without folders, whose times the probe may change."""
    return {path: stamp for path, stamp in space.contents().items() if path.is_file()}


@pytest.fixture
def programs(monkeypatch):
    """Every command other than git that this process starts from now on."""
    started = []
    start = subprocess.Popen.__init__

    def noting(self, command, *arguments, **options):
        if command[0] != "git":
            started.append(command)
        start(self, command, *arguments, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", noting)
    return started


@pytest.mark.parametrize("command", WORK)
def test_work_is_refused_before_anything_runs_or_changes(
    demo, programs, monkeypatch, command
):
    refuse_locks(monkeypatch)
    before = files_of(demo)
    result = demo.run(*command.split())
    assert result.code == 2
    assert f"{demo.root}: its file system cannot lock files" in result.err
    assert "move the folder" in result.err
    assert programs == []
    assert files_of(demo) == before


def test_a_gate_that_has_commands_to_run_is_unchecked_and_not_a_rejection(
    demo, programs, monkeypatch
):
    refuse_locks(monkeypatch)
    result = demo.run("gate", "accuracy", "--before", 0.5, "--after", 0.6)
    assert result.code == 2
    assert "cannot lock files" in result.err
    assert programs == []


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.EOPNOTSUPP, errno.EINVAL])
def test_the_refusal_quotes_whatever_the_file_system_said(space, monkeypatch, code):
    refuse_locks(monkeypatch, code)
    assert os.strerror(code) in space.run("ask", "Go?", "--timeout", 0).err


@pytest.mark.skipif(not os.access("/proc/self/fd", os.R_OK), reason="needs /proc")
@pytest.mark.parametrize("name", ["state", "evals", "the journal"])
def test_the_one_folder_that_lies_elsewhere_is_named(
    space, tmp_path, monkeypatch, name
):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    refuse_locks(monkeypatch, under=scratch)
    OPERATOR.require_ready(space.workspace)

    folder = space.root / name
    if name == "the journal":
        monkeypatch.setenv("XDG_STATE_HOME", str(scratch))
        folder = scratch
    else:
        folder.symlink_to(scratch)
    with pytest.raises(NoFileLocks) as refusal:
        OPERATOR.require_ready(space.workspace)
    assert refusal.value.path == folder
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("command", ["approve", "reject", "withdraw"])
def test_a_checkpoint_is_not_half_decided(space, monkeypatch, command):
    asked = space.run("ask", "Go?", "--timeout", 0, "--json").json["id"]
    refuse_locks(monkeypatch)
    result = space.run(command, asked)
    assert result.code == 2
    assert "cannot lock files" in result.err
    assert space.pending().id == asked


def test_no_detached_run_is_recorded(space, monkeypatch):
    refuse_locks(monkeypatch)
    with pytest.raises(NoFileLocks):
        runs.launch(space.workspace, OPERATOR, ["status"])
    assert not space.exists("state")


def test_an_append_does_not_blame_the_disk(space, monkeypatch):
    refuse_locks(monkeypatch)
    with pytest.raises(NoFileLocks):
        append_rows(space.root / "rows.jsonl", {})


async def test_looking_and_halting_still_work(demo, monkeypatch):
    refuse_locks(monkeypatch)
    before = demo.contents()
    for command in ("status", "inbox", "claims", "runs", "spend"):
        assert demo.run(command).code == 0, command
    assert demo.run("golden", "check", "golden.json", "golden.json").code == 0
    assert demo.contents() == before
    async with console(demo.root, (120, 30)) as terminal:
        await terminal.sees("val_accuracy")
    assert demo.run("loop", "halt", "accuracy").code == 0


def test_a_live_run_is_not_taken_for_lost_and_can_be_stopped(space, monkeypatch):
    actions.start(space.workspace, RunSpec(id="r", title="r", command=["sleep", "600"]))
    wait_for(lambda: read.get(space.workspace, "r").started)
    refuse_locks(monkeypatch)
    assert space.run("runs", "--json").json[0]["state"] == "running"
    assert space.run("runs", "stop", "r", "--json").json["state"] == "stopped"
