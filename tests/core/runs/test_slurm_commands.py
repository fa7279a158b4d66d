"""What the Slurm back end makes of its commands' answers, with scripts in their place.

test_slurm.py has the tests against a real Slurm.
"""

import shutil

import pytest
from gatedeck.core.base.errors import BadInput, Unchecked
from gatedeck.core.runs import actions, read, slurm
from gatedeck.core.runs.models import RunSpec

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
