import json

import pytest
from helpers import HOSTILE, foreign_claim, kill, wait_for
from studies import THREE, answer, folder, launches, resume, states, study
from terminal import console


def test_all_five_states_for_real_reasons(space):
    swaps = [
        {"dimension": "model", "name": "big", "claims": ["C1"]},
        {"dimension": "model", "name": "weak", "claims": ["C2", "C6"]},
        {
            "dimension": "model",
            "name": "teacher",
            "claims": ["C4"],
            "ground_truth": "model",
        },
    ]
    verdicts = {
        "C3": "is supported: the gain is 0.31",
        "C6": "is only partially supported",
    }
    study(space, 6, swaps, verdicts=verdicts, more="[verify.claims.C5]\npriority = -1")
    result = space.run("verify", "--max-claims", 4, "--auto-deploy")
    assert result.code == 0, result.err
    expected = [
        "PASS",
        "FAIL",
        "INCONCLUSIVE",
        "ZERO_ELIGIBLE_VARIANTS",
        "INTEGRITY_ONLY",
        "PASS",
    ]
    assert list(states(space).values()) == expected
    assert all(claim.agrees for claim in space.status().tree.claims)
    assert "[main-experiment-audit] claim=C3 action=skip-to-inconclusive" in result.err
    assert (
        "[variant-audit] claim=C4 variant=model-swap-teacher integrity_status=fail action=exclude"
        in result.err
    )
    assert "robustly negative" in space.read("verify/VERIFY_REPORT.md")
    assert "stage2_skip_reason: max_verify_claims_cap" in space.read(
        f"{folder(space, 'C5')}/ROBUSTNESS.md"
    )
    assert "0/1 survived — breakdown: 1 experiment-FAIL" in space.read(
        f"{folder(space, 'C4')}/ROBUSTNESS.md"
    )
    pick = space.load("verify/STAGE2_PICK.json")
    assert (pick["stage2_deferred"], pick["rejected_pool"]) == (["C5"], ["C3"])
    variant = f"{folder(space, 'C6')}/variants/model-swap-weak"
    verdict = space.load(f"{variant}/verdict.json")
    assert (
        verdict["claim_supported"],
        verdict["consistent_with_main_experiment"],
        verdict["backend"],
    ) == (
        "fail",
        "pass",
        "rules",
    )
    assert all(
        space.exists(f"{variant}/{name}")
        for name in ("config.yaml", "run.sh", "DIFF.md", "run.log", "cost.json")
    )


def test_only_the_sanity_run_precedes_approval_and_an_edit_voids_it(space):
    study(space, verify="gpu_hours_budget = 10")
    assert space.run("verify", "--no-wait").code == 3
    assert [run.id[:6] for run in space.status().runs] == ["sanity"] and not launches(
        space
    )
    first = answer(space, "deploy")
    assert (
        first.request.plan["variants"][0]["gpu_hours"] > 0
        and 9.9 < first.request.plan["gpu_hours_remaining"] < 10
    )
    space.append("experiment.py", "# edited\n")
    assert resume(space).code == 3 and not launches(space)
    assert answer(space, "deploy").id != first.id
    assert resume(space).code == 0 and states(space) == {"C1": "PASS"}


def test_an_edited_command_is_what_the_gate_shows(space):
    study(space).run("verify", "--no-wait")
    path = f"{folder(space)}/variants/model-swap-big/variant.json"
    space.write(path, space.read(path).replace('"d0"', '"weak"'))
    resume(space)
    assert "weak" in answer(space, "deploy").request.plan["variants"][0]["command"]
    assert resume(space).code == 0 and states(space) == {"C1": "FAIL"}


def test_abort_leaves_a_partial_report_and_resume_asks_again(space):
    study(space).run("verify", "--no-wait")
    answer(space, "deploy", "reject")
    assert resume(space).code == 1 and not launches(space)
    assert "partial" in space.read("verify/VERIFY_REPORT.md") and states(space) == {
        "C1": "PENDING"
    }
    assert resume(space).code == 3 and space.pending("deploy")


def test_narrowing_away_a_claim_defers_it_until_it_is_named(space):
    study(space, 2).run("verify", "--max-claims", 2, "--no-wait")
    answer(space, "deploy", variants=["C2/model-swap-big"])
    assert resume(space).code == 3 and not launches(space)
    assert len(answer(space, "deploy").request.plan["variants"]) == 1
    assert resume(space).code == 0 and states(space) == {
        "C1": "INTEGRITY_ONLY",
        "C2": "PASS",
    }
    assert resume(space, "trick number1", "--auto-deploy").code == 0
    assert states(space) == {"C1": "PASS", "C2": "PASS"} and len(launches(space)) == 2


async def test_from_stage_1_to_the_report_by_keys(space):
    study(space, swaps={"method": "weak", "dataset": "shifted", "model": "big"})
    assert (
        space.run(
            "verify", "--stop-after-stage", "1,2", "--threshold", 1, "--no-wait"
        ).code
        == 3
    )
    async with console(space.root) as terminal:

        async def approve():
            await terminal.press("a", then="Approve?")
            await terminal.press("y", then="Checkpoints")

        await terminal.press("enter")
        await terminal.sees("who is admitted", "gt_provenance")
        await approve()
        await terminal.press("1", then="Deploy 3 variants")
        await terminal.press("enter", then="method: m0 → weak")
        await terminal.press("space", then="2 of 3 variants")
        await approve()
        await terminal.press("1", then="Deploy 2 variants")
        assert not launches(space)
        await terminal.press("enter", then="2 of 2 variants")
        await approve()
        await terminal.press("1", then="Stage 2 is complete")
        await terminal.press("enter", then="0.0512345678")
        assert not list(space.root.rglob("verdict.json")) and not space.exists(
            "verify/VERIFY_REPORT.md"
        )
        await approve()
        await terminal.press("4", then="2/2 agree")
        await terminal.press("o", then="Verification Report")
    assert states(space) == {"C1": "PASS"} and len(launches(space)) == 2


@pytest.mark.parametrize("phase", range(1, 12))
def test_a_kill_in_any_phase_changes_nothing_in_the_end(space, phase):
    study(
        space,
        3,
        {"dataset": "weak", "model": "big"},
        verdicts={"C3": "is supported, at 0.9"},
    )
    # The engine is killed right after its first write in this phase.
    hook = f"""
import os
from gatedeck.core.base.files import write
staged, seen = write._staged, []
def counted(path, content):
    if len(seen) > 1:
        os.kill(os.getpid(), 9)
    if seen or (path.name == "RUN.json" and '"phase": {phase},' in content):
        seen.append(path)
    return staged(path, content)
write._staged = counted
from gatedeck.console.cli import main
main()
"""
    with space.spawn(
        "verify", "--max-claims", 2, "--threshold", 0.6, "--auto-deploy", hook=hook
    ) as engine:
        assert engine.wait(60) == -9
    states(space)
    assert resume(space).code == 0
    assert states(space) == {"C1": "FAIL", "C2": "FAIL", "C3": "INCONCLUSIVE"}
    assert len(launches(space)) == len(set(launches(space))) == 4


def test_a_resume_picks_up_running_variants_and_only_one_engine_runs(space):
    study(space, swaps=THREE).write("hold", "")
    with space.spawn(
        "verify", "--auto-deploy", "--parallel", 2, "--gpu-ids", "4,5,6,7"
    ) as engine:
        wait_for(lambda: len(launches(space)) == 2)
        assert "another verification" in resume(space).err
        kill(engine)
    assert sorted(gpus for *_, gpus in space.rows("launches")) == ["4,5", "6,7"]
    (space.root / "hold").unlink()
    assert "picked up" in resume(space).err
    assert (
        states(space) == {"C1": "PASS"}
        and len(launches(space)) == len(set(launches(space))) == 3
    )
    cost = space.load(f"{folder(space)}/variants/method-swap-other/cost.json")
    assert cost["gpu_ids"] == [4, 5] and cost["gpu_seconds"] == pytest.approx(
        2 * cost["wall_clock_seconds"]
    )


def test_work_pauses_at_the_cap_and_asks_again(space):
    study(space, swaps=THREE).write("hold", "")
    space.run("verify", "--parallel", 1, "--no-wait")
    answer(space, "deploy", gpu_hour_cap=1 / 3600)
    assert resume(space).code == 3
    assert (
        "Paused at the GPU-hour cap" in space.pending("deploy").request.plan["notes"][0]
    )
    wait_for(lambda: space.status().runs[0].paused)
    assert len(launches(space)) <= 1
    (space.root / "hold").unlink()
    answer(space, "deploy")
    assert resume(space).code == 0
    assert len(launches(space)) == 3 and states(space) == {"C1": "PASS"}


def test_a_crash_is_no_disagreement_and_out_of_memory_is_retried(space):
    study(space, swaps={"method": "crash", "dataset": "oom", "model": "always-oom"})
    assert space.run("verify", "--auto-deploy", "--threshold", 1).code == 0
    assert states(space) == {"C1": "PASS"}
    assert [
        launches(space).count(f"C1/{tag}")
        for tag in ("method-swap-crash", "dataset-swap-oom", "model-swap-always-oom")
    ] == [1, 2, 3]
    assert not space.exists(f"{folder(space)}/variants/method-swap-crash/verdict.json")
    assert "boom" in space.read(f"{folder(space)}/variants/method-swap-crash/run.log")


def test_a_broken_variant_runs_again_and_its_folder_is_kept(space):
    study(space).write("broken", "")
    failed = space.run("verify", "--auto-deploy")
    assert (failed.code, "sanity run" in failed.err, launches(space)) == (1, True, [])
    assert resume(space, "--no-sanity-first").code == 1 and states(space) == {
        "C1": "PENDING"
    }
    (space.root / "broken").unlink()
    assert resume(space, "C1", "--rerun", "model-swap-big", "--auto-deploy").code == 0
    assert states(space) == {"C1": "PASS"}
    assert (
        "boom" in next((space.root / "verify/.set-aside").rglob("run.log")).read_text()
    )


def test_a_variant_over_its_time_limit_is_ended(space):
    study(space, verify="timeout_seconds = 0.5").write("hold", "")
    assert "timed-out" in space.run("verify", "--auto-deploy").err and states(
        space
    ) == {"C1": "PENDING"}


def test_resume_fresh_and_staleness(space):
    study(space, 2).run("verify", "--auto-deploy")
    assert "--resume" in space.run("verify").err
    audit = space.root / folder(space) / "main_experiment_audit"
    before = (audit / "EXPERIMENT_AUDIT.json").stat().st_mtime_ns
    (audit / "MECHANISM_AUDIT.json").unlink()
    assert "[resume] phase 2 skipped — C1 has its experiment audit" in resume(space).err
    assert (audit / "MECHANISM_AUDIT.json").exists() and (
        audit / "EXPERIMENT_AUDIT.json"
    ).stat().st_mtime_ns == before
    assert len(launches(space)) == 1 and not space.status().tree.claims[0].stale
    space.append("experiment.py", "# edited\n")
    assert "experiment.py has changed" in space.status().tree.claims[0].stale[0]
    assert space.run("verify", "C1", "--fresh", "--auto-deploy").code == 0
    assert (
        states(space) == {"C1": "PASS", "C2": "INTEGRITY_ONLY"}
        and not space.status().tree.claims[0].stale
    )
    assert list(
        (space.root / "verify/.set-aside").glob("*/C1_*/variants/*/verdict.json")
    )


def test_a_changed_main_verdict_is_carried_into_the_agreement(space):
    study(space).run("verify", "--auto-deploy")
    space.write("refine-logs/EXPERIMENT_RESULTS.md", "C1 is not supported.")
    assert resume(space).code == 0 and states(space) == {"C1": "FAIL"}


def test_audit_only_then_upgrade_in_compact_mode(space):
    result = study(space).run(
        "verify", "--no-swap-variants", "--compact", "--stop-after-stage", 1
    )
    assert "[audit-only] claim=C1" in result.err and states(space) == {
        "C1": "INTEGRITY_ONLY"
    }
    assert "swap_variants_false" in space.read(f"{folder(space)}/ROBUSTNESS.md")
    assert not space.exists(
        "verify/INTEGRITY_AUDIT.md"
    ) and "SWAP_VARIANTS=false" in space.read("verify/VERIFY_REPORT.md")
    assert resume(space, "--swap-variants", "--auto-deploy").code == 0 and states(
        space
    ) == {"C1": "PASS"}


def test_an_agent_cannot_lift_a_halt_but_the_operator_can(space, monkeypatch):
    study(space).run("verify", "--stop-after-stage", 1, "--auto-deploy", "--no-wait")
    assert resume(space).code == 3
    monkeypatch.setenv("GATEDECK_RUN", "agent")
    assert resume(space, "--stop-after-stage", "none").code == 1
    monkeypatch.delenv("GATEDECK_RUN")
    assert resume(space, "--stop-after-stage", "none").code == 0 and not space.pending()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trick"], "several claims match"),
        (["C10"], "no claim matches"),
        (["--target-claims", "failed"], "no target claims"),
        (["--dimensions", "seed"], "no dimension"),
        (["--stop-after-stage", "4"], "expected 1, 2, 3, or none"),
        (["--fresh", "--resume"], "give one of them"),
    ],
)
def test_bad_requests(space, arguments, message):
    result = study(space, 2).run("verify", *arguments)
    assert (result.code, message in result.err) == (2, True), result.err


def test_another_tools_tree_is_carried_on(space):
    study(space, 2)
    foreign_claim(space, "C1_theirs", variants=[{"claim_supported": "pass"}])
    space.write(
        "verify/VERIFY_REPORT.md", "| Claim | State |\n|---|---|\n| C1 | FAIL |\n"
    )
    assert resume(space, "C2", "--auto-deploy").code == 0
    assert states(space) == {"C1": "PASS", "C2": "PASS"}
    assert (
        "| C1 | FAIL |"
        in next((space.root / "verify").glob("VERIFY_REPORT_2*")).read_text()
    )


def test_hostile_names_stay_text(space):
    study(
        space, swaps=[{"dimension": "model", "name": HOSTILE, "justification": HOSTILE}]
    )
    plan = "refine-logs/EXPERIMENT_PLAN.md"
    space.write(
        plan, space.read(plan).replace("Trick", HOSTILE.replace("|", "\\|") + " → FAIL")
    )
    assert (
        space.run("verify", "--auto-deploy", "--json").json["claims"][0]["agrees"]
        is not False
    )
    assert states(space) == {"C1": "PASS"} and "\x1b" not in space.read(
        "verify/VERIFY_REPORT.md"
    )
    assert HOSTILE in space.status().runs[0].record.command
    assert sorted(path.name for path in space.root.parent.iterdir()) == ["space"]
    assert json.loads(
        next(space.root.rglob("config.yaml"))
        .read_text()
        .split("changed: ")[1]
        .split("\n")[0]
    ) == {"model": HOSTILE}
