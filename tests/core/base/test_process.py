"""A command's result says in its fields how it ended."""

import sys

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
