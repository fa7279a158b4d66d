"""Running variants: GPUs, retries, crashes and time limits."""

import pytest
from helpers import kill, wait_for
from studies import THREE, folder, launches, resume, states, study

pytestmark = pytest.mark.slow


def test_a_resume_picks_up_running_variants_and_only_one_engine_runs(space):
    study(space, swaps=THREE).write("hold", "")
    options = ["--auto-deploy", "--parallel", 2, "--gpu-ids", "4,5,6,7"]
    with space.spawn("verify", *options) as engine:
        wait_for(lambda: len(launches(space)) == 2)
        assert "another verification" in resume(space).err
        kill(engine)
    assert sorted(gpus for *_, gpus in space.rows("launches")) == ["4,5", "6,7"]

    (space.root / "hold").unlink()
    assert "picked up" in resume(space).err
    assert states(space) == {"C1": "PASS"}
    assert len(launches(space)) == 3
    assert len(set(launches(space))) == 3
    cost = space.load(f"{folder(space)}/variants/method-swap-other/cost.json")
    assert cost["gpu_ids"] == [4, 5]
    assert cost["gpu_seconds"] == pytest.approx(2 * cost["wall_clock_seconds"])


def test_a_crash_is_no_disagreement_and_out_of_memory_is_retried(space):
    study(space, swaps={"method": "crash", "dataset": "oom", "model": "always-oom"})
    assert space.run("verify", "--auto-deploy", "--threshold", 1).code == 0
    assert states(space) == {"C1": "PASS"}
    assert launches(space).count("C1/method-swap-crash") == 1
    assert launches(space).count("C1/dataset-swap-oom") == 2
    assert launches(space).count("C1/model-swap-always-oom") == 3
    crashed = f"{folder(space)}/variants/method-swap-crash"
    assert not space.exists(f"{crashed}/verdict.json")
    assert "boom" in space.read(f"{crashed}/run.log")


def test_a_broken_variant_runs_again_and_its_folder_is_kept(space):
    study(space).write("broken", "")
    failed = space.run("verify", "--auto-deploy")
    assert failed.code == 1
    assert "sanity run" in failed.err
    assert launches(space) == []

    assert resume(space, "--no-sanity-first").code == 1
    assert states(space) == {"C1": "PENDING"}

    (space.root / "broken").unlink()
    assert resume(space, "C1", "--rerun", "model-swap-big", "--auto-deploy").code == 0
    assert states(space) == {"C1": "PASS"}
    old_log = next((space.root / "verify/.set-aside").rglob("run.log"))
    assert "boom" in old_log.read_text()


def test_a_variant_over_its_time_limit_is_ended(space):
    study(space, verify="timeout_seconds = 0.5").write("hold", "")
    assert "timed-out" in space.run("verify", "--auto-deploy").err
    assert states(space) == {"C1": "PENDING"}
