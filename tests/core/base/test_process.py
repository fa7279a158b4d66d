"""A command's result says in its fields how it ended."""

import os
import subprocess
import sys

import pytest
from gatedeck.core.base.environment import child_environment
from gatedeck.core.base.identity import ProcessIdentity
from gatedeck.core.base.process import fill_placeholders, run_command


def run_python(code, folder, timeout=60):
    return run_command([sys.executable, "-c", code], folder, timeout)


def test_a_command_that_succeeds(tmp_path):
    result = run_python("print('hello')", tmp_path)
    assert result.started
    assert result.exit_code == 0
    assert result.failure == ""
    assert result.stdout == "hello\n"


def test_a_failure_is_summed_up_with_the_last_line_of_output(tmp_path):
    result = run_python("print('loading'); raise SystemExit('no data')", tmp_path)
    assert result.started
    assert result.summary == "exited 1: no data"


def test_a_command_that_runs_out_of_time(tmp_path):
    result = run_python("import time; time.sleep(600)", tmp_path, timeout=0.2)
    assert result.started
    assert result.exit_code is None
    assert result.failure == "timed out after 0.2 s"


def test_a_program_that_does_not_exist(tmp_path):
    result = run_command([str(tmp_path / "missing")], tmp_path, timeout=60)
    assert not result.started
    assert result.exit_code is None
    assert result.failure == "could not be started (No such file or directory)"


def test_only_known_placeholders_are_filled_and_only_once():
    command = fill_placeholders(
        ["{python}", "--out={a}", "{unknown}"], {"a": "{b} c", "b": "x"}
    )
    assert command == [sys.executable, "--out={b} c", "{unknown}"]


def test_a_child_in_its_own_session_does_not_outlive_the_command(tmp_path):
    result = run_command(["sh", "-c", "setsid sleep 600 & echo $!"], tmp_path, 60)
    assert not ProcessIdentity.of(int(result.stdout)).is_alive_here()


def test_a_process_is_recognised_after_the_clock_was_set():
    me = ProcessIdentity.of(os.getpid())
    assert me.model_copy(update={"created": me.created - 3600}).is_alive_here()
    assert not me.model_copy(update={"birth": "another boot/1"}).is_alive_here()


def test_a_child_gets_none_of_gits_hook_variables(monkeypatch):
    listed = subprocess.check_output(
        ["git", "rev-parse", "--local-env-vars"], text=True
    )
    names = set(listed.split()) - {"GIT_CONFIG_COUNT"}
    for name in names:
        monkeypatch.setenv(name, "x")
    assert not names & child_environment().keys()


@pytest.mark.parametrize(
    ("virtual", "path"),
    [
        ("/cache/py_env-python3", "/usr/bin"),
        ("/mine/.venv", "/mine/.venv/bin:/usr/bin"),
    ],
)
def test_under_pre_commit_a_child_gets_the_users_path(monkeypatch, virtual, path):
    monkeypatch.setenv("PRE_COMMIT", "1")
    monkeypatch.setenv("VIRTUAL_ENV", virtual)
    monkeypatch.setenv("PATH", f"{virtual}/bin:/usr/bin")
    assert child_environment()["PATH"] == path
