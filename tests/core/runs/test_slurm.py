"""The Slurm back end, against a real Slurm."""

import os
import shutil
import signal
import sys
from collections import Counter

import pytest
import searches
from cluster import running_cluster
from gatedeck.core.base.errors import BadInput
from gatedeck.core.runs import actions
from gatedeck.core.runs.models import RunSpec
from helpers import baseline, kill, wait_for
from studies import THREE, answer, folder, launches, resume, states, study
from terminal import console

pytestmark = pytest.mark.integration

WORK_FOR_EVER = "import time; print('working', flush=True); time.sleep(600)"
# Takes the place of gatedeck's main, and dies just before or just after `sbatch`.
CRASH_AROUND_SBATCH = """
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


def slurm_config(*settings, poll_seconds=1):
    """A config that runs everything on Slurm. `settings` go under [runs.slurm]."""
    lines = [
        "[runs]",
        'backend = "slurm"',
        'oracles = "slurm"',
        'scorers = "slurm"',
        "[runs.slurm]",
        f"poll_seconds = {poll_seconds}",
        *settings,
    ]
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="module")
def slurm():
    with running_cluster() as running:
        yield running


@pytest.fixture(autouse=True)
def cluster(slurm, space, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", slurm.env["SLURM_CONF"])
    space.write("gatedeck.toml", slurm_config())
    yield slurm
    slurm.drain()


def submit(space, name, script=WORK_FOR_EVER):
    command = [sys.executable, "-c", script]
    spec = RunSpec(id=name, title=name, command=command, backend="slurm")
    return actions.start(space.workspace, spec)


def poll_until(space, name, condition, timeout=60):
    """Poll a run until it meets `condition`, and return it."""

    def run_if_ready():
        [run] = actions.poll(space.workspace, [name])
        return run if condition(run) else None

    return wait_for(run_if_ready, timeout)


def is_working(run):
    return run.log.exists() and "working" in run.log.read_text()


def has_ended(run):
    return not run.live


def live_jobs(space):
    """The live runs that Slurm has accepted."""
    runs = space.status().runs
    return [run for run in runs if run.live and run.job and run.job.job_id]


def first_job_id(space):
    return next((run.job.job_id for run in space.status().runs if run.job), None)


def test_fifteen_variants_reach_the_report_through_a_kill_and_a_cancellation(
    space, cluster
):
    config = slurm_config(
        "gpus = 1",
        'partition = "main"',
        'memory = "900M"',
        'options = ["--comment=study"]',
    )
    # Each claim differs in every setting, since identical variants would run once.
    for n in range(1, 6):
        parameters = f'{{method = "m{n}", dataset = "d{n}", model = "small{n}"}}'
        config += f"[verify.claims.C{n}]\nparameters = {parameters}\n"
    study(space, 5, THREE, more=config)
    space.write("hold", "")
    asked = space.run("verify", "--max-claims", 5, "--gpu-ids", "9", "--no-wait")
    assert asked.code == 3
    answer(space, "deploy")
    with space.spawn("verify", "--resume") as engine:
        wait_for(lambda: len(live_jobs(space)) >= 8)
        kill(engine)

    wait_for(lambda: len(launches(space)) == 4)  # the node has four GPUs
    victim = next(run for run in space.status().runs if run.state == "running")
    assert "Comment=study" in cluster.ask("scontrol", "show", "job", victim.job.job_id)
    cluster.ask("scancel", victim.job.job_id)
    poll_until(space, victim.id, has_ended)

    (space.root / "hold").unlink()
    assert resume(space).code == 0
    assert set(states(space).values()) == {"PASS"}
    assert space.exists("verify/VERIFY_REPORT.md")
    assert len(launches(space)) == 15
    assert len(set(launches(space))) == 15
    cost_files = space.root.glob("verify/*/variants/*/cost.json")
    costs = [space.load(path) for path in cost_files]
    outcomes = Counter((cost["status"], cost["gpu_provider"]) for cost in costs)
    assert outcomes == {("done", "slurm"): 14, ("stopped", "slurm"): 1}
    assert len(list(space.root.glob("verify/*/variants/*/verdict.json"))) == 14
    # Slurm chose the GPUs, and --gpu-ids was ignored.
    assert {gpus for *_, gpus in space.rows("launches")} <= set("0123")
    job_names = cluster.job_names()
    assert len(set(job_names)) == len(job_names)


@pytest.mark.parametrize("submitted", [False, True])
def test_a_crash_around_sbatch_never_submits_twice(space, cluster, submitted):
    study(space, more=slurm_config())
    jobs_before = len(cluster.job_names())
    arguments = ["verify", "--auto-deploy", "--no-sanity-first"]
    hook = CRASH_AROUND_SBATCH.format(submitted=submitted)
    with space.spawn(*arguments, hook=hook) as engine:
        assert engine.wait(60) == -signal.SIGKILL
    assert resume(space).code == 0
    assert states(space) == {"C1": "PASS"}
    assert len(cluster.job_names()) == jobs_before + 1
    assert len(launches(space)) == 1


def test_a_script_edited_while_its_job_waits_is_not_run(space, cluster):
    study(space, more=slurm_config('options = ["--hold"]'))
    space.run("verify", "--no-sanity-first", "--no-wait")
    answer(space, "deploy")
    with space.spawn("verify", "--resume", "--no-wait") as engine:
        job_id = wait_for(lambda: first_job_id(space))
        space.append("experiment.py", "# edited\n")
        cluster.ask("scontrol", "release", job_id)
        assert engine.wait(60) == 3
    assert not launches(space)
    assert space.pending("deploy")


async def test_waiting_jobs_show_why_and_are_polled_together_and_stopped(
    space, cluster, monkeypatch
):
    config = slurm_config('options = ["--hold"]', poll_seconds=3600)
    space.write("gatedeck.toml", config)
    # This squeue adds a line to the file "asked" each time that it is called.
    real_squeue = shutil.which("squeue")
    script = f'#!/bin/sh\necho >> {space.root}/asked\nexec {real_squeue} "$@"\n'
    space.write("bin/squeue", script).chmod(0o755)
    monkeypatch.setenv("PATH", f"{space.root}/bin:{os.environ['PATH']}")

    jobs = [submit(space, f"job{number}").job.job_id for number in range(3)]
    async with console(space.root, (120, 30)) as terminal:
        await terminal.press("7", then="job2")
        for number, job in enumerate(jobs):
            await terminal.click(f"job{number}", within="runs")
            await terminal.sees(f"job {job} pending: JobHeldUser")
        await terminal.press("H", "ctrl+y", then="stopped")
    assert space.read("asked") == "\n"
    assert len(cluster.ask("squeue", "--noheader").splitlines()) == 2


def test_a_preempted_variant_is_tried_again(space, cluster):
    study(space, more=slurm_config())
    space.write("hold", "")
    with space.spawn("verify", "--auto-deploy", "--no-sanity-first") as engine:
        wait_for(lambda: launches(space))
        cluster.ask("sbatch", "--partition=urgent", "--cpus-per-task=4", "--wrap=true")
        wait_for(lambda: len(launches(space)) == 2)
        (space.root / "hold").unlink()
        assert engine.wait(60) == 0
    assert sorted(run.state for run in space.status().runs) == ["done", "preempted"]
    cost = space.load(f"{folder(space)}/variants/model-swap-big/cost.json")
    assert cost["attempts"] == 2


def test_time_out_out_of_memory_failure_and_a_refused_job(space, cluster):
    space.write("gatedeck.toml", slurm_config('time = "1"', 'memory = "200M"'))
    submit(space, "slow")
    submit(space, "greedy", "import time; data = b'x' * 2**29; time.sleep(600)")
    submit(space, "broken", "raise SystemExit(7)")
    broken = poll_until(space, "broken", has_ended, timeout=150)
    greedy = poll_until(space, "greedy", has_ended, timeout=150)
    slow = poll_until(space, "slow", has_ended, timeout=150)
    assert broken.state == "failed"
    assert broken.exit.exit_code == 7
    assert greedy.state == "out-of-memory"
    assert slow.state == "timed-out"
    assert "node1" in slow.place

    space.write("gatedeck.toml", slurm_config('partition = "none"'))
    with pytest.raises(BadInput, match="partition"):
        submit(space, "refused")


def test_a_controller_that_is_away_loses_and_doubles_nothing(space, cluster):
    submit(space, "before")
    poll_until(space, "before", is_working)

    cluster.stop("slurmctld")
    assert "not answering" in submit(space, "during", "print('once')").place
    before, during = actions.poll(space.workspace, ["before", "during"])
    assert before.state == "running"
    assert during.state == "queued"

    cluster.start("slurmctld", "-D")
    during = poll_until(space, "during", has_ended)
    assert during.log.read_text().count("once") == 1
    assert space.run("runs", "stop", "before").code == 0
    assert poll_until(space, "before", has_ended).state == "stopped"


def test_oracles_and_scorers_can_run_there_too(space):
    space.write("state/quality/d/baseline.json", baseline(0.5))
    command = """["sh", "-c", 'echo "{\\"metric_value\\": 0.6}" > $0', "{last}"]"""
    space.write("gatedeck.toml", f"{slurm_config()}[loops.d]\noracle = {command}\n")
    space.write("rows.csv", "text,label\nA fine film,1\n")
    space.commit()
    assert space.run("gate", "d", "--measure", "--json").json["after_metric"] == 0.6

    model = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    options = ["--model", model, "--positive-label", 1, "--json"]
    scorers = space.run("eval", "score", "rows.csv", *options).json["scorers"]
    assert space.exists(scorers[0]["path"])
    runs = [(run.record.backend, run.state) for run in space.status().runs]
    assert runs == [("slurm", "done"), ("slurm", "done")]


def test_a_search_and_its_confirmation_run_there(space, slurm):
    oracle = 'echo $SLURM_JOB_ID >> "$OUTSIDE/jobs"' + searches.ORACLE
    edits = [searches.CRASH, "echo 2 > src/a", searches.set_value(0)]
    searches.make_search(space, *edits, oracle=oracle, workers=3, extra=slurm_config())
    summary = searches.search(space)
    assert searches.reasons(space) == ["oracle_misfire", None, "metric_regression"]
    assert "Traceback: boom" in searches.verdicts(space)[0]["output"]
    assert summary["metric_after"] == 3

    found = space.run("confirm", "score", "--seeds", 2, "--json").json
    assert (found["verdict"], found["gain"]) == ("confirmed", 2)
    assert len(set(space.read("../jobs").split())) == 8
    seeds = {int(line.split()[0]) for line in searches.oracle_runs(space)}
    assert seeds == {0, *found["seeds"]}
    assert space.status().attention == []


def test_a_killed_search_cancels_its_job_before_it_measures_again(space, slurm):
    waits = f"{searches.signal('waiting')}; {searches.wait_until('go')}; score=2"
    searches.make_search(space, f"echo '{waits}' > src/code", extra=slurm_config())
    with space.spawn("loop", "run", "score"):
        wait_for(searches.outside(space, "waiting").exists)
    [left] = space.status().live_runs
    with space.spawn("loop", "run", "score") as process:
        assert poll_until(space, left.id, has_ended).state == "stopped"
        searches.outside(space, "go").touch()
        assert process.wait(120) == 0
    assert searches.reasons(space) == [None]


def test_filters_in_the_environment_neither_hide_a_job_nor_shield_it(
    space, cluster, monkeypatch
):
    space.write("gatedeck.toml", slurm_config('options = ["--hold"]'))
    for name in ("SQUEUE_PARTITION", "SCANCEL_PARTITION"):
        monkeypatch.setenv(name, "urgent")
    monkeypatch.setenv("SQUEUE_NAMES", "another")
    monkeypatch.setenv("SCANCEL_STATE", "RUNNING")
    monkeypatch.setenv("SBATCH_ARRAY_INX", "0-2")
    submit(space, "held")
    monkeypatch.setenv("SLURM_CLUSTERS", "elsewhere")

    [run] = actions.poll(space.workspace, ["held"])
    assert run.job.reason == "JobHeldUser"
    assert len(cluster.ask("squeue", "--noheader", "--array").splitlines()) == 1
    assert space.run("runs", "stop", "held").code == 0
    assert not cluster.ask("squeue", "--noheader")


def test_a_variant_that_drops_out_of_sight_is_cancelled_before_its_retry(
    space, cluster, monkeypatch
):
    # This squeue leaves out the jobs that the file "hidden" names.
    listing = f'{shutil.which("squeue")} "$@" | grep -v -F -f hidden'
    space.write("bin/squeue", f"#!/bin/sh\n{listing}\nexit 0\n").chmod(0o755)
    space.write("hidden", "")
    monkeypatch.setenv("PATH", f"{space.root}/bin:{os.environ['PATH']}")
    study(space, more=slurm_config())
    space.write("hold", "")
    with space.spawn("verify", "--auto-deploy", "--no-sanity-first") as engine:
        wait_for(lambda: launches(space))
        first = f"--job={wait_for(lambda: first_job_id(space))}"
        space.write("hidden", cluster.ask("squeue", first, "-h", "--format=%j"))
        wait_for(lambda: len(launches(space)) == 2)
        state = cluster.ask("squeue", first, "-h", "--states=all", "--format=%T")
        assert state.strip() == "CANCELLED"
        (space.root / "hold").unlink()
        assert engine.wait(60) == 0
    assert sorted(run.state for run in space.status().runs) == ["done", "lost"]


def test_a_job_that_slurm_has_forgotten_is_lost(space, cluster):
    space.write("gatedeck.toml", slurm_config('options = ["--hold"]'))
    job_id = submit(space, "gone").job.job_id
    # Under another name, neither squeue nor scancel finds it.
    cluster.ask("scontrol", "update", f"JobId={job_id}", "JobName=renamed")
    assert poll_until(space, "gone", has_ended).state == "lost"

    cluster.ask("scontrol", "release", job_id)
    wait_for(lambda: not cluster.ask("squeue", "--noheader"))
    assert space.status().runs[0].started is None
