"""Where real runs stand for their operator."""

import os
import sys

import pytest
from gatedeck.core.operations import runs
from gatedeck.core.operations.run_standing import (
    awaited_checkpoint,
    gpu_cap_use,
    standing_of,
)
from gatedeck.core.runs import actions, read
from gatedeck.core.runs.models import RunSpec
from helpers import OPERATOR, wait_for
from judging import SCORE, ask_and_approve, set_up_judge
from studies import answer, resume, study
from vendor import serving

WORK_FOR_EVER = "import signal; print('working', flush=True); signal.pause()"


@pytest.fixture
def judge(space):
    """A paid judge on a loopback vendor, set up in the test's workspace."""
    with serving(lambda _system, _user: {"probability": 0.5}) as vendor:
        set_up_judge(space, vendor)
        yield


def standing(space, run):
    return standing_of(space.status(), read.get(space.workspace, run.id))


def run_gatedeck(space, *arguments):
    run = runs.launch(space.workspace, OPERATOR, arguments)
    return actions.wait(space.workspace, run.id)


def start_script(space, code, title="a run", **options):
    spec = RunSpec(id="r", title=title, command=[sys.executable, "-c", code], **options)
    return actions.start(space.workspace, spec)


def start_working(space, title="a run"):
    run = start_script(space, WORK_FOR_EVER, title)
    wait_for(lambda: run.log.exists() and run.log.read_text())
    return run


def variant_runs(space):
    return [run for run in space.status().runs if run.record.title.startswith("C1/")]


def verify_under_a_cap(space, *options, cap):
    space.run("verify", "--no-wait", *options)
    answer(space, "deploy", gpu_hour_cap=cap)
    assert resume(space).code == 0


@pytest.mark.slow
def test_a_command_that_waits_at_a_checkpoint_waits_for_you(space):
    run = runs.launch(study(space).workspace, OPERATOR, ["verify"])
    checkpoint = wait_for(lambda: space.pending("deploy"))
    assert standing(space, run) == "waiting for you"
    running = read.get(space.workspace, run.id)
    assert awaited_checkpoint(space.status(), running).id == checkpoint.id


@pytest.mark.slow
def test_a_command_that_left_a_question_waits_until_it_is_answered(space):
    run = run_gatedeck(study(space), "verify", "--no-wait")
    assert standing(space, run) == "waiting for you"
    answer(space, "deploy")
    assert standing(space, run) == "handed over"


@pytest.mark.slow
def test_a_command_whose_question_was_rejected_said_no(space):
    study(space).run("verify", "--no-wait")
    answer(space, "deploy", "reject")
    run = run_gatedeck(space, "verify", "--resume", "--no-wait")
    assert standing(space, run) == "said no"


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("gatedeck eval score rows.csv", "waiting for you"),
        ("gatedeck eval run", "running"),
        ("gatedeck verify", "running"),
    ],
)
def test_only_the_command_that_asked_waits_for_you(space, judge, title, expected):
    assert space.run(*SCORE).code == 3
    assert standing(space, start_working(space, title)) == expected


@pytest.mark.slow
def test_a_command_that_spent_its_cap_stopped_at_it(space, judge):
    ask_and_approve(space, cap=0.05)
    assert standing(space, run_gatedeck(space, *SCORE)) == "stopped at its cap"


def test_a_command_that_ended_well_is_done(space):
    assert standing(space, run_gatedeck(space, "status")) == "done"


def test_a_run_that_timed_out_stopped_at_its_cap(space):
    run = start_script(space, WORK_FOR_EVER, timeout_seconds=0.1)
    actions.wait(space.workspace, run.id)
    assert standing(space, run) == "stopped at its cap"


@pytest.mark.parametrize("code", [1, 3])
def test_the_exit_codes_of_another_program_have_no_such_meaning(space, code):
    run = start_script(space, f"exit({code})", normal_exits=[code])
    actions.wait(space.workspace, run.id)
    assert standing(space, run) == "done"


def test_a_suspended_run_is_paused_at_its_cap(space):
    run = start_working(space)
    actions.set_paused(run, True)
    actions.wait_until_paused(space.workspace, [run.id])
    assert standing(space, run) == "paused at its cap"


def test_a_run_that_has_long_printed_nothing_is_quiet(space):
    run = start_working(space)
    assert standing(space, run) == "running"
    os.utime(run.log, (0, 0))
    assert standing(space, run) == "quiet"


@pytest.mark.slow
def test_the_variants_of_an_approval_share_its_cap(space):
    verify_under_a_cap(study(space, swaps={"model": "big", "method": "other"}), cap=2)
    first, second = variant_runs(space)
    use = gpu_cap_use(space.status(), first)
    assert use.cap == 2
    assert use.used > 0
    assert use.used == pytest.approx((first.seconds + second.seconds) / 3600)


@pytest.mark.slow
def test_a_variant_counts_against_its_cap_while_it_runs(space):
    study(space).write("hold", "")
    space.run("verify", "--no-wait")
    answer(space, "deploy", gpu_hour_cap=2)
    with space.spawn("verify", "--resume"):
        wait_for(lambda: space.exists("launches"))
        (run,) = variant_runs(space)
        assert gpu_cap_use(space.status(), run).used > 0


@pytest.mark.slow
def test_a_sanity_run_is_under_no_cap(space):
    verify_under_a_cap(study(space), cap=2)
    status = space.status()
    (sanity,) = [run for run in status.runs if run.id.startswith("sanity")]
    assert gpu_cap_use(status, sanity) is None


@pytest.mark.slow
def test_an_approval_without_a_cap_has_no_use_of_one(space):
    study(space).run("verify", "--auto-deploy")
    (run,) = variant_runs(space)
    assert gpu_cap_use(space.status(), run) is None


@pytest.mark.slow
def test_the_runs_of_an_earlier_verification_do_not_count_against_a_cap(space):
    verify_under_a_cap(study(space), cap=2)
    (earlier,) = variant_runs(space)
    space.append("experiment.py", "# edited\n")
    verify_under_a_cap(space, "--fresh", cap=1)
    (later,) = [run for run in variant_runs(space) if run.id != earlier.id]
    status = space.status()
    assert gpu_cap_use(status, later).used == pytest.approx(later.seconds / 3600)
    assert gpu_cap_use(status, earlier) is None
