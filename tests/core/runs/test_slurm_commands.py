"""What the Slurm back end makes of its commands' answers, with scripts in their place.

test_slurm.py has the tests against a real Slurm.
"""

import errno
import fcntl
import os
import shutil

import pytest
from gatedeck.core.base import clock
from gatedeck.core.base.errors import BadInput, Unchecked
from gatedeck.core.base.files.locks import hold
from gatedeck.core.base.files.write import write_json
from gatedeck.core.base.identity import ProcessIdentity
from gatedeck.core.runs import actions, read, slurm
from gatedeck.core.runs.models import (
    JOB_FILE,
    LOCK_FILE,
    STARTED_FILE,
    RunSpec,
    Started,
)
from helpers import wait_for

SPEC = RunSpec(id="job", title="a job", command=["true"], backend="slurm")
SLEEP = shutil.which("sleep")


@pytest.fixture
def install(space, monkeypatch):
    """Gives a function that installs a shell script. Nothing else is on PATH."""
    monkeypatch.setenv("PATH", str(space.root / "bin"))
    space.write("gatedeck.toml", "[runs.slurm]\npoll_seconds = 1e-9\n")

    def install(name, script):
        space.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    return install


def poll(space, owner=True):
    [run] = actions.poll(space.workspace, [SPEC.id], owner=owner)
    return run


def test_a_host_without_slurm_says_so(space, install):
    with pytest.raises(Unchecked, match="run this on a Slurm host"):
        actions.start(space.workspace, SPEC)


def test_a_refused_job_leaves_no_run(space, install):
    install("sbatch", "echo invalid partition >&2; exit 1")
    with pytest.raises(BadInput, match="sbatch exited 1: invalid partition"):
        actions.start(space.workspace, SPEC)
    assert read.find(space.workspace, SPEC.id) is None


@pytest.mark.parametrize(
    "outage", ["echo Unable to contact slurm controller >&2; exit 1", f"{SLEEP} 600"]
)
def test_after_an_outage_only_the_owner_submits_again(
    space, install, monkeypatch, outage
):
    install("sbatch", outage)
    with monkeypatch.context() as patch:
        patch.setattr(slurm, "_COMMAND_TIMEOUT_SECONDS", 0.5)
        run = actions.start(space.workspace, SPEC)
    assert run.job.reason == "the controller is not answering"
    install("squeue", "true")
    install("sbatch", "echo '42;cluster'")
    assert poll(space, owner=False).job.job_id is None
    assert poll(space).job.job_id == "42"


@pytest.mark.parametrize(
    ("job_state", "log", "state"),
    [
        ("PENDING", "", "queued"),
        ("TIMEOUT", "out of memory", "timed-out"),
        ("CANCELLED", "", "stopped"),
        ("CANCELLED", "Exceeded job memory limit", "out-of-memory"),
        (None, "JOB 42 CANCELLED AT noon DUE TO PREEMPTION", "preempted"),
    ],
)
def test_the_state_follows_from_the_queue_and_the_log(
    space, install, job_state, log, state
):
    install("sbatch", "echo 42")
    run = actions.start(space.workspace, SPEC)
    run.log.write_text(log)
    if job_state:
        name = slurm._job_name(space.workspace, run)
        install("squeue", f"echo '42|{job_state}|node1|None|{name}'")
    else:
        install("squeue", "true")
    assert poll(space).state == state


def test_a_job_that_has_vanished_is_lost_only_after_a_wait(space, install):
    install("sbatch", "echo 42")
    install("squeue", "true")
    actions.start(space.workspace, SPEC)
    space.write("gatedeck.toml", "[runs.slurm]\npoll_seconds = 0.5\n")
    assert poll(space).state == "queued"
    assert actions.wait(space.workspace, SPEC.id).state == "lost"


def noting(name, then="true"):
    """A script that adds its name and arguments to the file `calls`."""
    return f'echo "{name} $*" >> calls\n{then}'


def calls_of(space, name):
    lines = space.read("calls").splitlines() if space.exists("calls") else []
    return [line for line in lines if line.startswith(name)]


def queue_line(space, state, job_id=42):
    name = slurm._job_name(space.workspace, read.get(space.workspace, SPEC.id))
    return f"echo '{job_id}|{state}|node1|None|{name}'"


def poll_often(space, owner=True):
    """Poll more often than it takes to give a job up, and return the run."""
    return [poll(space, owner) for _ in range(5)][-1]


@pytest.fixture
def missing(space, install):
    """A run that has started, and whose job the queue does not list."""
    install("sbatch", "echo 42")
    install("squeue", "true")
    install("scancel", noting("scancel"))
    run = actions.start(space.workspace, SPEC)
    started = Started(at=clock.now(), supervisor=ProcessIdentity.of(os.getpid()))
    write_json(run.folder / STARTED_FILE, started)
    yield run
    install("squeue", "true")  # or stopping it afterwards would never end


@pytest.mark.parametrize(
    ("program", "variable"),
    [
        ("squeue", "SQUEUE_PARTITION"),
        ("squeue", "SQUEUE_OF_A_LATER_VERSION"),
        ("squeue", "SLURM_CLUSTERS"),
        ("scancel", "SCANCEL_STATE"),
        ("scancel", "SLURM_CLUSTERS"),
        ("sbatch", "SBATCH_WAIT"),
        ("sbatch", "SBATCH_ARRAY_INX"),
        ("sbatch", "SBATCH_ERROR"),
        ("sbatch", "SLURM_EXIT_ERROR"),
    ],
)
def test_a_misleading_variable_does_not_reach_slurm(
    space, install, monkeypatch, program, variable
):
    for name in ("sbatch", "squeue", "scancel"):
        install(name, f'echo "${{{variable}-unset}} $SBATCH_QOS" > {name}.saw; echo 42')
    monkeypatch.setenv(variable, "1")
    monkeypatch.setenv("SBATCH_QOS", "kept")
    actions.start(space.workspace, SPEC)
    poll(space)
    actions.stop(space.workspace, SPEC.id)
    assert space.read(f"{program}.saw") == "unset kept\n"


def test_polls_and_cancels_go_to_the_cluster_that_took_the_job(
    space, install, monkeypatch
):
    install("sbatch", "echo '42;east'; echo 'Thank you for using this site'")
    actions.start(space.workspace, SPEC)
    listing = f"echo 'CLUSTER: east'; {queue_line(space, 'RUNNING')}"
    install("squeue", noting("squeue", listing))
    install("scancel", noting("scancel"))
    monkeypatch.setenv("SLURM_CLUSTERS", "west")

    assert poll_often(space).place == "job 42 on east node1"
    assert space.run("runs", "--json").json[0]["cluster"] == "east"
    assert space.run("runs", "stop", SPEC.id).code == 0
    assert {call.split()[1] for call in calls_of(space, "s")} == {"--clusters=east"}
    assert len(calls_of(space, "scancel")) == 1


def test_a_job_of_the_hosts_own_cluster_is_looked_for_there(
    space, install, missing, monkeypatch
):
    install("squeue", noting("squeue"))
    monkeypatch.setenv("SLURM_CLUSTERS", "west")
    poll(space)
    [call] = calls_of(space, "squeue")
    assert "--clusters" not in call


def test_a_job_of_the_last_release_is_looked_for_where_sbatch_would_send_it(
    space, install, missing, monkeypatch
):
    write_json(missing.folder / JOB_FILE, {"format": 1, "job_id": "42"})
    install("squeue", noting("squeue"))
    monkeypatch.setenv("SLURM_CLUSTERS", "west")
    poll(space)
    assert "--clusters=west" in calls_of(space, "squeue")[0]


@pytest.mark.parametrize(
    "options",
    [["-M", "a,b"], ["-Ma,b"], ["--clusters=a,b"], ["--cluster", "a,b", "--hold"], []],
)
def test_a_job_whose_answer_was_lost_is_found_on_the_requested_clusters(
    space, install, monkeypatch, options
):
    config = space.read("gatedeck.toml")
    space.append("gatedeck.toml", f"options = {options}\n")
    install("sbatch", noting("sbatch", "echo Socket timed out >&2; exit 1"))
    with monkeypatch.context() as patch:
        patch.setenv("SBATCH_CLUSTERS", "overridden" if options else "a,b")
        actions.start(space.workspace, SPEC)
    space.write("gatedeck.toml", config)
    listing = queue_line(space, "PENDING")
    install("squeue", f'if [ "$1" = --clusters=a,b ]; then {listing}; fi')
    assert poll(space).job.job_id == "42"
    assert len(calls_of(space, "sbatch")) == 1


def test_a_cluster_that_is_away_does_not_hold_up_another(space, install):
    install("sbatch", "echo '42;east'")
    actions.start(space.workspace, SPEC)
    install("sbatch", "echo '42;west'")
    actions.start(space.workspace, SPEC.model_copy(update={"id": "other"}))
    install("squeue", f'[ "$1" = --clusters=east ] && {queue_line(space, "TIMEOUT")}')
    assert poll(space).state == "timed-out"
    assert read.get(space.workspace, "other").job.state == "PENDING"


@pytest.mark.parametrize("states", [("RUNNING", "COMPLETED"), ("COMPLETED", "RUNNING")])
def test_a_run_lives_while_any_job_of_its_name_does(space, install, missing, states):
    install("squeue", "\n".join(queue_line(space, state) for state in states))
    assert poll_often(space).state == "running"


@pytest.mark.parametrize(
    ("log", "ending"), [("", "lost"), ("out of memory; halving", "out-of-memory")]
)
def test_a_missing_job_is_cancelled_before_its_run_ends(
    space, install, missing, log, ending
):
    missing.log.write_text(log)
    install("scancel", noting("scancel", f"[ ! -e {missing.folder}/exit.json ]"))
    assert poll_often(space).state == ending
    name = slurm._job_name(space.workspace, missing)
    assert calls_of(space, "scancel") == [f"scancel --name={name}"]


def test_a_missing_job_is_not_lost_until_the_cancel_gets_through(
    space, install, missing
):
    install("scancel", "echo Unable to contact slurm controller >&2; exit 1")
    run = poll_often(space)
    assert run.state == "running"
    assert "scancel exited 1: Unable to contact" in run.place
    install("scancel", "true")
    assert poll_often(space).state == "lost"


def test_a_missing_job_is_not_lost_while_its_processes_live(space, missing):
    missing.log.write_text("STEP 42.0 CANCELLED AT noon DUE TO PREEMPTION")
    with hold(missing.folder / LOCK_FILE, wait=True):
        run = poll_often(space)
    assert run.state == "running"
    assert run.place.endswith("missing: not in the queue, but at work")
    assert poll(space).state == "lost"


def test_a_job_that_shows_up_as_it_is_cancelled_is_awaited_and_still_lost(
    space, install, missing
):
    wait_for(lambda: poll(space).job.cancelled_as)
    install("squeue", queue_line(space, "COMPLETING"))
    assert poll_often(space).state == "running"
    install("squeue", queue_line(space, "CANCELLED"))
    assert poll(space).state == "lost"


def test_a_job_that_is_listed_again_in_time_is_left_alone(space, install, missing):
    poll_often(space, owner=False)
    install("squeue", queue_line(space, "RUNNING"))
    assert poll_often(space).job.state == "RUNNING"
    assert not calls_of(space, "scancel")


def test_a_viewer_shows_a_missing_job_and_neither_cancels_nor_ends_it(space, missing):
    poll_often(space, owner=False)
    assert "missing: not in the queue" in space.run("runs").out
    assert read.get(space.workspace, SPEC.id).state == "running"
    assert not calls_of(space, "scancel")


def test_a_missing_job_that_nobody_waits_for_can_be_stopped(space, missing):
    assert space.run("runs", "stop", SPEC.id).code == 0
    assert poll_often(space, owner=False).state == "stopped"


def test_a_viewer_that_takes_the_turn_does_not_keep_the_owner_from_polling(
    space, install, missing
):
    space.write("gatedeck.toml", "[runs.slurm]\npoll_seconds = 3600\n")
    install("squeue", noting("squeue"))
    poll(space, owner=False)
    poll_often(space)
    space.write("gatedeck.toml", "[runs.slurm]\npoll_seconds = 1e-9\n")
    assert len(calls_of(space, "squeue")) == 2


def test_without_file_locks_a_viewer_shows_the_job_as_it_was_saved(
    space, missing, monkeypatch
):
    def refuse(*_arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    with monkeypatch.context() as patch:
        patch.setattr(fcntl, "flock", refuse)
        assert space.run("runs", "--json").json[0]["job_state"] == "PENDING"
