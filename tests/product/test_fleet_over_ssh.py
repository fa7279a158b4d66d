"""A fleet of three, one of which is behind a real sshd."""

import os
import tempfile
from pathlib import Path

import pytest
from fleets import GATEDECK, asking, in_pty
from helpers import wait_for
from sshd import loopback_host

pytestmark = pytest.mark.integration

REMOTE = "gpu:~/it's far"


@pytest.fixture
def host(monkeypatch):
    # Not `tmp_path`, which is too long for the path of a socket.
    with tempfile.TemporaryDirectory() as folder, loopback_host(Path(folder)) as host:
        monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
        monkeypatch.setenv("XDG_CONFIG_HOME", f"{folder}/config")
        yield host


@pytest.fixture
def far(space, host):
    """The remote workspace of a fleet of three. Its checkpoint is the first."""
    far = asking(host.home / "it's far", "Deploy far away?")
    space.run("fleet", "add", REMOTE, "--gatedeck", GATEDECK)
    for name in ("near", "nearer"):
        space.run("fleet", "add", asking(space.root / name, f"Deploy {name}?").root)
    return far


def test_the_remote_gives_its_status(space, far):
    remote, *_local = space.run("fleet", "--json").json["workspaces"]
    assert remote["error"] is None
    assert remote["status"] == far.run("status", "--json").json


def test_a_remote_checkpoint_is_shown_opened_and_approved(far, host):
    with in_pty("fleet") as terminal:
        terminal.sees("Deploy far away?", "Deploy near?", "Deploy nearer?")
        terminal.press("\r", "q Back to fleet", "Covered files", far.pending().id)
        terminal.press("a", "Ctrl+Y")
        terminal.press("\x19", "Approved")
        terminal.press("q", "2 need you")
        terminal.press("q")
        assert terminal.exit_code() == 0
    (checkpoint,) = far.status().checkpoints
    assert checkpoint.state == "approved"
    assert checkpoint.decision.terminal
    assert not (host.folder / "c").exists(), "a shared connection was left open"


def test_the_fleet_stays_usable_while_the_host_hangs(space, far, host):
    with in_pty("fleet", "--timeout", 8) as terminal:
        terminal.sees("Deploy far away?", "Deploy near?", "Deploy nearer?")
        with host.hanging():
            terminal.press("\x0c", "1 slow", "old · Deploy far away?")
            terminal.sees("1 away")
            asking(space.root / "near", "And another?")
            terminal.sees("And another?")
            terminal.press("g\r", "q Back to fleet", "Covered files")
            terminal.press("q", "Workspaces")
            terminal.press("\x0c", "Asking every workspace")
            terminal.until(host.clients)
            terminal.press("q")
            assert terminal.exit_code(timeout=4) == 0
            wait_for(lambda: not host.clients(), timeout=2)


def test_a_gatedeck_that_the_host_cannot_find_is_explained(space, host):
    space.run("fleet", "add", "gpu:.", "--gatedeck", "/no/such/gatedeck")
    (remote,) = space.run("fleet", "--json").json["workspaces"]
    assert "(exit 127); say where it is" in remote["error"]
