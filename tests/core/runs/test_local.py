import os
import signal
import sys

import psutil
import pytest
from gatedeck.core.base.errors import BadInput
from gatedeck.core.runs import actions, read
from gatedeck.core.runs.models import RunSpec
from helpers import wait_for


def start(space, code, **more):
    return actions.start(
        space.workspace,
        RunSpec(id="r", title="a run", command=[sys.executable, "-c", code], **more),
    )


def gone(pid):
    return (
        not psutil.pid_exists(pid)
        or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    )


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
    run = actions.wait(space.workspace, "r")
    assert (run.state, run.exit.exit_code) == (state, exit_code)
    assert bool(space.status().attention) == run.broke


def test_starting_twice_runs_once_and_git_sees_nothing(space):
    space.commit()
    for _ in range(3):
        start(space, "import os; print(os.environ['GATEDECK_RUN'])")
    actions.wait(space.workspace, "r")
    assert (space.run("runs", "logs", "r").out, space.git("status", "--porcelain")) == (
        "r\n",
        "",
    )


def test_a_time_limit(space):
    start(space, "import time; time.sleep(600)", timeout_seconds=0.2)
    assert actions.wait(space.workspace, "r").state == "timed-out"


def test_stop_ends_the_whole_group_even_if_it_ignores_term(space):
    run = start(
        space,
        "import os, signal, time; signal.signal(15, signal.SIG_IGN); print(os.fork() or ''); time.sleep(600)",
    )
    child = int(wait_for(lambda: run.log.exists() and run.log.read_text().strip()))
    assert wait_for(lambda: read.usage(read.get(space.workspace, "r"))).memory_bytes > 0
    assert space.run("runs", "stop", "r", "--json").json["state"] == "stopped"
    wait_for(lambda: gone(child))


def test_a_run_lives_while_its_command_does_and_is_lost_after(space):
    run = start(space, "import os, time; print(os.getpid()); time.sleep(600)")
    child = int(wait_for(lambda: run.log.exists() and run.log.read_text().strip()))
    supervisor = read.get(space.workspace, "r").started.supervisor.pid
    os.kill(supervisor, signal.SIGKILL)
    wait_for(lambda: gone(supervisor))
    assert read.get(space.workspace, "r").state == "running"
    os.kill(child, signal.SIGKILL)
    assert actions.wait(space.workspace, "r").state == "lost"


def test_a_secret_split_across_writes_stays_out_of_the_log(space, secret):
    code = "import os, time\nfor c in os.environ['LLM_API_KEY']: os.write(1, c.encode()); time.sleep(0.002)"
    start(space, code)
    assert actions.wait(space.workspace, "r").log.read_text() == "[redacted]"
    with pytest.raises(BadInput, match="secret"):
        start(space, f"print('{secret}')")


def test_a_quiet_run_is_marked(space):
    run = start(space, "import time; print('x'); time.sleep(600)")
    wait_for(lambda: run.log.exists() and run.log.read_text())
    os.utime(run.log, (0, 0))
    assert [item.label for item in space.status().attention] == ["QUIET"]


def test_an_id_cannot_leave_the_runs_folder(space):
    assert space.run("runs", "logs", "../x").code == 2


def test_a_run_recorded_long_before_a_crash_can_still_be_launched(space):
    spec = RunSpec(id="old", title="old", command=["true"])
    space.write(
        "state/runs/old/run.json",
        spec.model_dump() | {"created_at": "2020-01-01T00:00:00Z"},
    )
    assert (
        actions.wait(space.workspace, actions.start(space.workspace, spec).id).state
        == "done"
    )
