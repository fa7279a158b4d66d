"""The Slurm back end, against a real Slurm."""

import os
import shutil
import sys
from collections import Counter

import pytest
from cluster import running_cluster
from gatedeck.core.base.errors import BadInput
from gatedeck.core.runs import actions
from gatedeck.core.runs.models import RunSpec
from helpers import baseline, kill, wait_for
from studies import THREE, answer, folder, launches, resume, states, study
from terminal import console

pytestmark = pytest.mark.integration
SLURM = '[runs]\nbackend = "slurm"\noracles = "slurm"\nscorers = "slurm"\n[runs.slurm]\npoll_seconds = 1\n'


@pytest.fixture(scope="module")
def slurm():
    with running_cluster() as running:
        yield running


@pytest.fixture(autouse=True)
def cluster(slurm, space, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", slurm.env["SLURM_CONF"])
    space.write("gatedeck.toml", SLURM)
    yield slurm
    slurm.drain()


def submit(
    space, name, script="import time; print('working', flush=True); time.sleep(600)"
):
    return actions.start(
        space.workspace,
        RunSpec(
            id=name, title=name, command=[sys.executable, "-c", script], backend="slurm"
        ),
    )


def until(space, name, condition, timeout=60):
    return wait_for(
        lambda: condition(run := actions.poll(space.workspace, [name])[0]) and run,
        timeout,
    )


def working(run):
    return run.log.exists() and "working" in run.log.read_text()


def test_fifteen_variants_reach_the_report_through_a_kill_and_a_cancellation(
    space, cluster
):
    study(
        space,
        5,
        THREE,
        more=f'{SLURM}gpus = 1\npartition = "main"\nmemory = "900M"\noptions = ["--comment=study"]',
    )
    space.write("hold", "")
    assert (
        space.run("verify", "--max-claims", 5, "--gpu-ids", "9", "--no-wait").code == 3
    )
    answer(space, "deploy")
    with space.spawn("verify", "--resume") as engine:
        wait_for(
            lambda: (
                sum(
                    bool(run.live and run.job and run.job.job_id)
                    for run in space.status().runs
                )
                >= 8
            )
        )
        kill(engine)
    wait_for(lambda: len(launches(space)) == 4)
    victim = next(run for run in space.status().runs if run.state == "running")
    assert "Comment=study" in cluster.ask("scontrol", "show", "job", victim.job.job_id)
    cluster.ask("scancel", victim.job.job_id)
    until(space, victim.id, lambda run: not run.live)
    (space.root / "hold").unlink()
    assert resume(space).code == 0
    assert set(states(space).values()) == {"PASS"} and space.exists(
        "verify/VERIFY_REPORT.md"
    )
    assert len(launches(space)) == len(set(launches(space))) == 15
    costs = [
        space.load(path) for path in space.root.glob("verify/*/variants/*/cost.json")
    ]
    assert Counter((cost["status"], cost["gpu_provider"]) for cost in costs) == {
        ("done", "slurm"): 14,
        ("stopped", "slurm"): 1,
    }
    assert len(list(space.root.glob("verify/*/variants/*/verdict.json"))) == 14
    assert {gpus for *_, gpus in space.rows("launches")} <= set("0123") and len(
        set(cluster.job_names())
    ) == len(cluster.job_names())


@pytest.mark.parametrize("submitted", [False, True])
def test_a_crash_around_sbatch_never_submits_twice(space, cluster, submitted):
    study(space, more=SLURM)
    hook = f"""
import os
from gatedeck.core.runs import slurm
call = slurm._call
def dying(workspace, *command, **options):
    if command[0] == "sbatch":
        if {submitted}:
            call(workspace, *command, **options)
        os.kill(os.getpid(), 9)
    return call(workspace, *command, **options)
slurm._call = dying
from gatedeck.console.cli import main
main()
"""
    before = len(cluster.job_names())
    with space.spawn(
        "verify", "--auto-deploy", "--no-sanity-first", hook=hook
    ) as engine:
        assert engine.wait(60) == -9
    assert resume(space).code == 0 and states(space) == {"C1": "PASS"}
    assert len(cluster.job_names()) - before == len(launches(space)) == 1


def test_a_script_edited_while_its_job_waits_is_not_run(space, cluster):
    study(space, more=f'{SLURM}options = ["--hold"]').run(
        "verify", "--no-sanity-first", "--no-wait"
    )
    answer(space, "deploy")
    with space.spawn("verify", "--resume", "--no-wait") as engine:
        job = wait_for(
            lambda: next(
                (run.job.job_id for run in space.status().runs if run.job), None
            )
        )
        space.append("experiment.py", "# edited\n")
        cluster.ask("scontrol", "release", job)
        assert engine.wait(60) == 3
    assert not launches(space) and space.pending("deploy")


async def test_waiting_jobs_show_why_and_are_polled_together_and_stopped(
    space, cluster, monkeypatch
):
    space.write(
        "gatedeck.toml", f'{SLURM.replace("= 1", "= 3600")}options = ["--hold"]'
    )
    space.write(
        "bin/squeue",
        f'#!/bin/sh\necho >> {space.root}/asked\nexec {shutil.which("squeue")} "$@"\n',
    ).chmod(0o755)
    monkeypatch.setenv("PATH", f"{space.root}/bin:{os.environ['PATH']}")
    jobs = [submit(space, f"job{n}").job.job_id for n in range(3)]
    async with console(space.root, (120, 30)) as terminal:
        await terminal.press("7")
        await terminal.sees(*(f"job {job} pending: JobHeldUser" for job in jobs))
        await terminal.press("s", "y", then="stopped")
    assert (
        space.read("asked") == "\n"
        and len(cluster.ask("squeue", "--noheader").splitlines()) == 2
    )


def test_a_preempted_variant_is_tried_again(space, cluster):
    study(space, more=SLURM).write("hold", "")
    with space.spawn("verify", "--auto-deploy", "--no-sanity-first") as engine:
        wait_for(lambda: launches(space))
        cluster.ask("sbatch", "--partition=urgent", "--cpus-per-task=4", "--wrap=true")
        wait_for(lambda: len(launches(space)) == 2)
        (space.root / "hold").unlink()
        assert engine.wait(60) == 0
    assert sorted(run.state for run in space.status().runs) == ["done", "preempted"]
    assert (
        space.load(f"{folder(space)}/variants/model-swap-big/cost.json")["attempts"]
        == 2
    )


def test_time_out_out_of_memory_failure_and_a_refused_job(space, cluster):
    space.write("gatedeck.toml", f'{SLURM}time = "1"\nmemory = "200M"')
    submit(space, "slow")
    submit(space, "greedy", "import time; data = b'x' * 2**29; time.sleep(600)")
    submit(space, "broken", "raise SystemExit(7)")
    ended = {
        name: until(space, name, lambda run: not run.live, 150)
        for name in ("broken", "greedy", "slow")
    }
    assert [run.state for run in ended.values()] == [
        "failed",
        "out-of-memory",
        "timed-out",
    ]
    assert ended["broken"].exit.exit_code == 7 and "node1" in ended["slow"].place
    space.write("gatedeck.toml", f'{SLURM}partition = "none"')
    with pytest.raises(BadInput, match="partition"):
        submit(space, "refused")


def test_a_controller_that_is_away_loses_and_doubles_nothing(space, cluster):
    submit(space, "before")
    until(space, "before", working)
    cluster.stop("slurmctld")
    assert "not answering" in submit(space, "during", "print('once')").place
    assert [
        run.state for run in actions.poll(space.workspace, ["before", "during"])
    ] == ["running", "queued"]
    cluster.start("slurmctld", "-D")
    assert (
        until(space, "during", lambda run: not run.live).log.read_text().count("once")
        == 1
    )
    assert (
        space.run("runs", "stop", "before").code == 0
        and until(space, "before", lambda run: not run.live).state == "stopped"
    )


def test_oracles_and_scorers_can_run_there_too(space):
    space.write("state/quality/d/baseline.json", baseline(0.5))
    oracle = (
        """oracle = ["sh", "-c", 'echo "{\\"metric_value\\": 0.6}" > $0', "{last}"]"""
    )
    space.write("gatedeck.toml", f"{SLURM}[loops.d]\n{oracle}\n")
    space.write("rows.csv", "text,label\nA fine film,1\n")
    space.commit()
    assert space.run("gate", "d", "--measure", "--json").json["after_metric"] == 0.6
    model = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    scored = space.run(
        "eval", "score", "rows.csv", "--model", model, "--positive-label", 1, "--json"
    ).json["scorers"]
    assert space.exists(scored[0]["path"])
    assert [(run.record.backend, run.state) for run in space.status().runs] == [
        ("slurm", "done")
    ] * 2
