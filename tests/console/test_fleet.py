"""`gatedeck fleet` and `inbox --open`, as commands and on a real terminal."""

import json
import os
import shutil
import signal
import time
from contextlib import ExitStack

import pytest
from fleets import HANGS, REFUSES, StandInSsh, asking, in_pty, status_with
from gatedeck.core.fleet.read import fleet_path
from helpers import baseline, wait_for


@pytest.fixture
def ssh(tmp_path, monkeypatch):
    return StandInSsh(tmp_path / "ssh", monkeypatch)


def workspaces(space, *options):
    return space.run("fleet", "--json", *options).json["workspaces"]


def stored():
    return json.loads(fleet_path().read_text())


# Adding and removing.


def test_the_fleet_is_stored_in_the_config_directory(space, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    space.run("fleet", "add", ".")
    assert json.loads((tmp_path / "gatedeck/fleet.json").read_text()) == {
        "format": 1,
        "workspaces": [{"name": "space", "place": str(space.root)}],
    }


def test_adding_twice_changes_nothing(space):
    space.run("fleet", "add", "gpu:~/a", "--name", "mine", "--gatedeck", "/opt/g")
    before = stored()
    assert space.run("fleet", "add", "gpu:a/").code == 0
    assert stored() == before


def test_equal_folder_names_get_distinct_names(space):
    space.write("x/a/gatedeck.toml", "")
    space.write("y/a/gatedeck.toml", "")
    for place in ("x/a", "y/a", "gpu:a"):
        space.run("fleet", "add", place)
    assert [each["name"] for each in stored()["workspaces"]] == ["a", "y/a", "a@gpu"]


@pytest.mark.parametrize(
    "arguments",
    ["add missing", "add -- -v:a", "add . --gatedeck g", "add gpu:b --name a", "remove b", "--timeout 0"],
)  # fmt: skip
def test_bad_input_is_exit_2(space, arguments):
    space.run("fleet", "add", "gpu:a")
    assert space.run("fleet", *arguments.split()).code == 2


@pytest.mark.parametrize("typed", ["mine", "run:1", "./run:1/"])
def test_a_workspace_that_is_gone_can_be_removed(space, typed):
    space.write("run:1/gatedeck.toml", "")
    space.run("fleet", "add", "run:1", "--name", "mine")
    shutil.rmtree(space.root / "run:1")
    space.run("fleet", "remove", typed)
    assert stored()["workspaces"] == []


@pytest.mark.parametrize("verb", ["add", "remove"])
def test_read_only_refuses(space, verb):
    assert space.run("--read-only", "fleet", verb, ".").code == 1
    assert not fleet_path().parent.exists()


@pytest.mark.parametrize("arguments", ["add .", "remove a", "--json"])
@pytest.mark.parametrize(
    "text",
    ['{"workspaces": [', "{}", '{"format": 2, "workspaces": []}', '{"workspaces": [{"place": "-v:a"}]}'],
)  # fmt: skip
def test_a_damaged_file_is_named_and_left_alone(space, text, arguments):
    fleet_path().parent.mkdir(parents=True)
    fleet_path().write_text(text)
    result = space.run("fleet", *arguments.split())
    assert result.code == 2
    assert str(fleet_path()) in result.err
    assert fleet_path().read_text() == text


def test_a_file_that_was_edited_keeps_its_link_and_its_other_fields(space):
    edited = {"mine": 1, "workspaces": [{"place": "gpu:a", "colour": "red"}]}
    target = space.write("dotfiles/fleet.json", json.dumps(edited).encode("utf-16"))
    fleet_path().parent.mkdir(parents=True)
    fleet_path().symlink_to(target)
    space.run("fleet", "add", "gpu:b")
    saved = json.loads(target.read_text())
    assert saved["mine"] == 1
    assert saved["workspaces"][0]["colour"] == "red"


@pytest.mark.slow
def test_additions_at_the_same_time_are_all_kept(space):
    with ExitStack() as stack:
        for number in range(4):
            process = stack.enter_context(space.spawn("fleet", "add", f"gpu:{number}"))
            stack.callback(process.wait)
    assert len(stored()["workspaces"]) == 4


# Asking once.


def test_each_workspace_gives_its_own_status(space, ssh):
    there = asking(ssh.home / "it's $(a) b", "There?")
    asking(space.root, "Here?")
    space.run("fleet", "add", ".")
    space.run("fleet", "add", "me@gpu:~/it's $(a) b")
    assert [(each["error"], each["status"]) for each in workspaces(space)] == [
        (None, each.run("status", "--json").json) for each in (space, there)
    ]


def test_looking_writes_nothing_into_a_workspace(demo):
    demo.run("fleet", "add", ".")
    before = demo.contents()
    assert workspaces(demo)[0]["status"]
    assert demo.contents() == before


def test_ssh_is_run_in_batch_mode(space, ssh):
    ssh.answers("gpu", status_with())
    space.run("fleet", "add", "gpu:/srv/a")
    workspaces(space)
    (call,) = ssh.calls()
    assert "BatchMode=yes" in call
    assert call[-2:] == ["gpu", "gatedeck -C /srv/a status --json"]


def test_hanging_hosts_cost_one_time_limit_and_leave_nothing(space, ssh):
    ssh.make("stuck", HANGS)
    ssh.answers("gpu", status_with())
    for place in ("stuck:a", "stuck:b", "stuck:c", "gpu:d"):
        space.run("fleet", "add", place)
    began = time.monotonic()
    errors = [each["error"] for each in workspaces(space, "--timeout", 2)]
    assert time.monotonic() - began < 4
    assert errors == ["no answer in 2 s"] * 3 + [None]
    wait_for(lambda: not ssh.survivors(), timeout=5)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (REFUSES, "ssh failed: connect to host gpu port 22: Connection refused"),
        ("exec yes", "over the limit of 16 MiB"),
        (r"printf '\033[31m\377bad'; exit 0", "no status: \ufffdbad"),
        ("", "Directory 'a' does not exist"),
    ],
)
def test_a_failure_gives_its_cause(space, ssh, script, cause):
    ssh.make("gpu", script)
    space.run("fleet", "add", "gpu:a")
    (report,) = workspaces(space)
    assert cause in report["error"]
    assert report["status"] is None


def test_a_host_without_gatedeck_on_its_path_is_told_the_cure(space, ssh):
    ssh.remote_gatedeck.rename(ssh.home / "my gatedeck")
    space.run("fleet", "add", "gpu:.")
    assert "gatedeck fleet add gpu:. --gatedeck" in workspaces(space)[0]["error"]
    space.run("fleet", "add", "gpu:.", "--gatedeck", "~/my gatedeck")
    assert workspaces(space)[0]["error"] is None


def test_a_machine_without_ssh_says_so(space, monkeypatch):
    space.run("fleet", "add", "gpu:a")
    monkeypatch.setenv("PATH", str(space.root))
    assert "ssh could not be started" in workspaces(space)[0]["error"]


def test_the_table_keeps_the_items_of_a_host_that_has_gone(space, ssh):
    ssh.answers("gpu", status_with(("DECIDE", "Deploy?")))
    space.run("fleet", "add", "gpu:a")
    space.run("fleet")
    ssh.make("gpu", REFUSES)
    table = space.run("fleet").out
    assert "DECIDE (old)  Deploy?" in table
    assert "Connection refused (last answer" in table


def test_a_folder_of_workspaces_prints_their_table(space):
    asking(space.root / "a", "First?")
    asking(space.root / "b", "Second?")
    assert "b          DECIDE  Second?" in space.run().out
    assert [each["name"] for each in workspaces(space, "--here")] == ["a", "b"]
    assert space.run("status", "--json").json["checkpoints"] == []


# Opening one checkpoint.


def test_without_a_terminal_a_checkpoint_is_opened_as_text(space):
    checkpoint = asking(space.root, "May I?").pending()
    assert space.run("inbox", checkpoint.id, "--open").out.startswith("May I?")


def test_an_unknown_checkpoint_is_exit_2_even_on_a_terminal(space):
    with in_pty("-C", space.root, "inbox", "nothing", "--open") as terminal:
        assert terminal.exit_code() == 2


@pytest.mark.slow
def test_the_console_opens_at_the_checkpoint(space):
    checkpoint = asking(space.root, "First?").pending()
    asking(space.root, "Second?")
    with in_pty("-C", space.root, "inbox", checkpoint.id, "--open") as terminal:
        terminal.sees("Covered files", checkpoint.id)


# On a terminal.


@pytest.mark.slow
def test_enter_opens_a_local_item_and_one_key_comes_back(space):
    loop = asking(space.root / "a", "May I?")
    loop.run("reject", loop.pending().id)
    loop.write("state/quality/d/baseline.json", baseline())
    loop.run("loop", "halt", "d", "--reason", "look first")
    with in_pty(cwd=space.root) as terminal:
        terminal.sees("Fleet in space", "HALTED")
        # Twice, as from a key that bounces. The second must not open it again.
        terminal.press("\r\r", "q Back to fleet", "Resume")
        terminal.press("q", "Fleet in space")
        terminal.press("q")
        assert terminal.exit_code() == 0


@pytest.mark.slow
def test_a_remote_checkpoint_is_decided_in_its_own_console(space, ssh):
    there = asking(ssh.home / "a", "May I?")
    space.run("fleet", "add", "gpu:a")
    with in_pty("fleet") as terminal:
        terminal.sees("May I?")
        terminal.press("\r", "q Back to fleet", "Covered files")
        terminal.press("a", "Ctrl+Y")
        terminal.press("\x19", "Approved")
        terminal.press("q", "all clear")
    assert there.status().checkpoints[0].state == "approved"


@pytest.mark.slow
def test_an_agent_is_no_operator_on_the_remote(space, ssh, monkeypatch):
    asking(ssh.home / "a", "May I?")
    space.run("fleet", "add", "gpu:a")
    monkeypatch.setenv("GATEDECK_RUN", "agent")
    with in_pty("fleet") as terminal:
        terminal.sees("May I?")
        terminal.press("\r", "Covered files")
        terminal.press("a", "Ctrl+Y")
        terminal.press("\x19", "a process started by gatedeck cannot")


def test_ctrl_c_gives_up_on_a_host_that_hangs_when_opened(space, ssh):
    ssh.answers("gpu", status_with(("DECIDE", "Deploy?")))
    space.run("fleet", "add", "gpu:a")
    with in_pty("fleet") as terminal:
        terminal.sees("Deploy?")
        ssh.make("gpu", "echo connecting; exec sleep 600")
        terminal.press("\r", "Ctrl+C gives up", "connecting")
        terminal.press("\x03", "Workspaces")


@pytest.mark.parametrize("way", ["quit", "hang up", "terminate"])
def test_no_ssh_outlives_the_fleet(space, ssh, way):
    ssh.make("gpu", HANGS)
    space.run("fleet", "add", "gpu:a")
    with in_pty("fleet", "--timeout", 600) as terminal:
        terminal.sees("Workspaces")
        terminal.until(ssh.survivors)
        if way == "quit":
            terminal.press("q")
        elif way == "hang up":
            terminal.hang_up()
        else:
            os.kill(terminal.process.pid, signal.SIGTERM)
        assert terminal.exit_code(timeout=10) == (0 if way == "quit" else 130)
    wait_for(lambda: not ssh.survivors(), timeout=5)
