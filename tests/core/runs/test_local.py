"""Runs on this machine, with real supervisors."""

import os
import signal
import sys

import psutil
import pytest
from gatedeck.core.base.errors import BadInput
from gatedeck.core.runs import actions, read
from gatedeck.core.runs.models import RunSpec
from helpers import wait_for

RUN_ID = "r"
IGNORE_SIGTERM_AND_FORK = """
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
print(os.fork() or "")
time.sleep(600)
"""
PRINT_SECRET_SLOWLY = """
import os, time
for character in os.environ["LLM_API_KEY"]:
    os.write(1, character.encode())
    time.sleep(0.002)
"""
PRINT_FOLDER = "import os; print(os.getcwd())"


def start(space, code, **options):
    command = [sys.executable, "-c", code]
    spec = RunSpec(id=RUN_ID, title="a run", command=command, **options)
    return actions.start(space.workspace, spec)


def current(space):
    return read.get(space.workspace, RUN_ID)


def finished(space):
    return actions.wait(space.workspace, RUN_ID)


def first_output(run):
    return wait_for(lambda: run.log.exists() and run.log.read_text().strip())


def is_gone(pid):
    if not psutil.pid_exists(pid):
        return True
    return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("code", "state", "exit_code"),
    [
        ("print('hi')", "done", 0),
        ("exit(7)", "failed", 7),
        ("raise MemoryError", "out-of-memory", 1),
    ],
)
def test_the_outcome_is_recorded(space, code, state, exit_code):
    start(space, code)
    run = finished(space)
    assert run.state == state
    assert run.exit.exit_code == exit_code
    assert bool(space.status().attention) == run.broke


@pytest.mark.slow
def test_starting_twice_runs_once_and_git_sees_nothing(space):
    space.commit()
    for _ in range(3):
        start(space, "import os; print(os.environ['GATEDECK_RUN'])")
    finished(space)
    assert space.run("runs", "logs", RUN_ID).out == f"{RUN_ID}\n"
    assert space.git("status", "--porcelain") == ""


def test_a_command_runs_in_the_root(space):
    start(space, PRINT_FOLDER)
    assert finished(space).log.read_text() == f"{space.root.resolve()}\n"


def test_a_command_runs_in_its_cwd_and_the_run_is_kept_in_the_root(space, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    start(space, PRINT_FOLDER, cwd=str(elsewhere))
    run = finished(space)
    assert run.log.read_text() == f"{elsewhere.resolve()}\n"
    assert run.folder == space.workspace.runs / RUN_ID
    assert not list(elsewhere.iterdir())


def test_a_cwd_that_does_not_exist_fails_the_run(space, tmp_path):
    start(space, PRINT_FOLDER, cwd=str(tmp_path / "missing"))
    run = finished(space)
    assert run.state == "failed"
    assert "could not be started" in run.exit.reason


def test_a_time_limit(space):
    start(space, "import time; time.sleep(600)", timeout_seconds=0.2)
    assert finished(space).state == "timed-out"


def test_a_paused_command_is_suspended_until_it_is_let_go_on(space):
    run = start(space, "import os, time; print(os.getpid()); time.sleep(600)")
    command = psutil.Process(int(first_output(run)))
    actions.set_paused(run, True)
    wait_for(lambda: current(space).paused)
    wait_for(lambda: command.status() == psutil.STATUS_STOPPED)
    actions.set_paused(run, False)
    wait_for(lambda: not current(space).paused)
    assert command.status() != psutil.STATUS_STOPPED
    assert current(space).pause.seconds > 0


def test_stop_ends_the_whole_group_even_if_it_ignores_term(space):
    run = start(space, IGNORE_SIGTERM_AND_FORK)
    forked_pid = int(first_output(run))
    usage = wait_for(lambda: read.usage(current(space)))
    assert usage.memory_bytes > 0
    assert space.run("runs", "stop", RUN_ID, "--json").json["state"] == "stopped"
    wait_for(lambda: is_gone(forked_pid))


def test_a_run_lives_while_its_command_does_and_is_lost_after(space):
    run = start(space, "import os, time; print(os.getpid()); time.sleep(600)")
    command_pid = int(first_output(run))
    supervisor_pid = current(space).started.supervisor.pid
    os.kill(supervisor_pid, signal.SIGKILL)
    wait_for(lambda: is_gone(supervisor_pid))
    assert current(space).state == "running"
    os.kill(command_pid, signal.SIGKILL)
    assert finished(space).state == "lost"


def test_a_secret_split_across_writes_stays_out_of_the_log(space, secret):
    start(space, PRINT_SECRET_SLOWLY)
    assert finished(space).log.read_text() == "[redacted]"
    with pytest.raises(BadInput, match="secret"):
        start(space, f"print('{secret}')")


def test_output_that_only_starts_like_a_secret_reaches_the_log(space, secret):
    start(space, f"print('{secret[:5]}', end='')")
    assert finished(space).log.read_text() == secret[:5]


def test_a_quiet_run_is_marked(space):
    run = start(space, "import time; print('x'); time.sleep(600)")
    first_output(run)
    os.utime(run.log, (0, 0))
    assert [item.label for item in space.status().attention] == ["QUIET"]


def test_an_id_cannot_leave_the_runs_folder(space):
    assert space.run("runs", "logs", "../x").code == 2


def test_a_run_recorded_long_before_a_crash_can_still_be_launched(space):
    spec = RunSpec(id="old", title="old", command=["true"])
    record = spec.model_dump() | {"created_at": "2020-01-01T00:00:00Z"}
    space.write("state/runs/old/run.json", record)
    run = actions.start(space.workspace, spec)
    assert actions.wait(space.workspace, run.id).state == "done"


# The worker has a session of its own, and the shell that started it is gone.
START_A_STRAY_WORKER = """
import subprocess, time
subprocess.run("setsid sleep 600 >/dev/null 2>&1 & echo $!", shell=True)
time.sleep(600)
"""


def kill_supervisor(space):
    supervisor = current(space).started.supervisor
    os.kill(supervisor.pid, signal.SIGKILL)
    wait_for(lambda: not supervisor.is_alive_here())


@pytest.mark.parametrize("supervised", [True, False])
def test_a_stray_worker_is_counted_suspended_and_stopped(space, supervised):
    worker = psutil.Process(int(first_output(start(space, START_A_STRAY_WORKER))))
    assert worker in read.family_of(current(space)).members()
    if not supervised:
        kill_supervisor(space)

    actions.set_paused(current(space), True)
    assert not actions.wait_until_paused(space.workspace, [RUN_ID])
    assert worker.status() == psutil.STATUS_STOPPED

    actions.set_paused(current(space), False)
    wait_for(lambda: worker.status() != psutil.STATUS_STOPPED)
    assert space.run("runs", "stop", RUN_ID).code == 0
    assert is_gone(worker.pid)


def test_the_worker_of_a_lost_run_can_still_be_stopped(space):
    worker = int(first_output(start(space, START_A_STRAY_WORKER)))
    kill_supervisor(space)
    os.kill(read.family_of(current(space)).leader, signal.SIGKILL)
    wait_for(lambda: current(space).state == "lost")
    assert space.run("runs", "stop", RUN_ID).code == 0
    assert is_gone(worker)
