"""Whole verifications: the states they reach, and resuming them after a kill."""

import pytest
from gatedeck.core.verify.phases import Phase
from helpers import foreign_claim
from studies import folder, launches, resume, states, study
from terminal import console

# Runs gatedeck, and kills it right after its first write in the given phase.
KILL_IN_PHASE = """
import os
from gatedeck.core.base.files import write

staged = write._staged
seen = []

def counted(path, content, *mode):
    if len(seen) > 1:
        os.kill(os.getpid(), 9)
    if seen or (path.name == "RUN.json" and '"phase": {phase},' in content):
        seen.append(path)
    return staged(path, content, *mode)

write._staged = counted
from gatedeck.console.cli import main
main()
"""


def test_the_phases_keep_the_numbers_that_are_stored():
    assert [phase.value for phase in Phase] == list(range(1, 12))
    assert Phase.AUDIT_MAIN == 2
    assert Phase.DEPLOY == 7
    assert Phase.AUDIT_VARIANTS == 9


def test_all_five_states_for_real_reasons(space):
    model = {"dimension": "model"}
    swaps = [
        model | {"name": "big", "claims": ["C1"]},
        model | {"name": "weak", "claims": ["C2", "C6"]},
        model | {"name": "teacher", "claims": ["C4"], "ground_truth": "model"},
    ]
    verdicts = {
        "C3": "is supported: the gain is 0.31",
        "C6": "is only partially supported",
    }
    more = '[verify.claims]\nC5.priority = -1\nC6.criterion = "gain >= 0.06"'
    study(space, 6, swaps, verdicts=verdicts, more=more)
    result = space.run("verify", "--max-claims", 4, "--auto-deploy")
    assert result.code == 0, result.err
    assert list(states(space).items()) == [
        ("C1", "PASS"),
        ("C2", "FAIL"),
        ("C3", "INCONCLUSIVE"),
        ("C4", "ZERO_ELIGIBLE_VARIANTS"),
        ("C5", "INTEGRITY_ONLY"),
        ("C6", "PASS"),
    ]
    assert all(claim.agrees for claim in space.status().tree.claims)

    assert "[main-experiment-audit] claim=C3 action=skip-to-inconclusive" in result.err
    teacher = "[variant-audit] claim=C4 variant=model-swap-teacher"
    assert f"{teacher} integrity_status=fail action=exclude" in result.err

    assert "robustly negative" in space.read("verify/VERIFY_REPORT.md")
    deferred = space.read(f"{folder(space, 'C5')}/ROBUSTNESS.md")
    assert "stage2_skip_reason: max_verify_claims_cap" in deferred
    none_eligible = space.read(f"{folder(space, 'C4')}/ROBUSTNESS.md")
    assert "0/1 survived — breakdown: 1 experiment-FAIL" in none_eligible
    pick = space.load("verify/STAGE2_PICK.json")
    assert pick["stage2_deferred"] == ["C5"]
    assert pick["rejected_pool"] == ["C3"]

    variant = f"{folder(space, 'C6')}/variants/model-swap-weak"
    verdict = space.load(f"{variant}/verdict.json")
    assert verdict["claim_supported"] == "fail"
    assert verdict["consistent_with_main_experiment"] == "pass"
    assert verdict["backend"] == "rules"
    for name in ("config.yaml", "run.sh", "DIFF.md", "run.log", "cost.json"):
        assert space.exists(f"{variant}/{name}"), name


@pytest.mark.slow
async def test_from_stage_1_to_the_report_by_keys(space):
    study(space, swaps={"method": "weak", "dataset": "shifted", "model": "big"})
    options = ["--stop-after-stage", "1,2", "--threshold", 1, "--no-wait"]
    assert space.run("verify", *options).code == 3
    async with console(space.root) as terminal:

        async def approve(then):
            await terminal.press("a", then="Approve?")
            await terminal.confirm(then=then)

        await terminal.press("enter")
        await terminal.sees("who is admitted", "gt_provenance")
        await approve(then="Deploy 3 variants")

        await terminal.press("enter", then="method: m0 → weak")
        await terminal.press("space", then="2 of 3 variants")
        await terminal.press("a", then="Trim the plan?")
        await terminal.confirm(then="Deploy 2 variants")

        await terminal.sees("Approve ticked", "2 of 2 variants")
        assert not launches(space)
        await approve(then="Just started")

        await terminal.press("1", then="Stage 2 is complete")
        await terminal.press("enter")
        await terminal.sees("nothing here is judged", "0.0512345678")
        assert not list(space.root.rglob("verdict.json"))
        assert not space.exists("verify/VERIFY_REPORT.md")
        await approve(then="Needs you")

        await terminal.press("4", then="Why C1")
        await terminal.press("enter", "z", then="Robustness 2/2")
        await terminal.press("o", then="Verification Report")
    assert states(space) == {"C1": "PASS"}
    assert len(launches(space)) == 2


@pytest.mark.slow
@pytest.mark.parametrize("phase", Phase, ids=lambda phase: phase.name)
def test_a_kill_in_any_phase_changes_nothing_in_the_end(space, phase):
    swaps = {"dataset": "weak", "model": "big"}
    study(space, 3, swaps, verdicts={"C3": "is supported, at 0.9"})
    hook = KILL_IN_PHASE.format(phase=phase.value)
    options = ["--max-claims", 2, "--threshold", 0.6, "--auto-deploy"]
    with space.spawn("verify", *options, hook=hook) as engine:
        assert engine.wait(60) == -9
    states(space)  # what it left must be readable, and contradict nothing
    assert resume(space).code == 0
    assert states(space) == {"C1": "FAIL", "C2": "FAIL", "C3": "INCONCLUSIVE"}
    # C2's variants are those of C1 again.
    assert launches(space) == ["C1/dataset-swap-weak", "C1/model-swap-big"]


@pytest.mark.slow
def test_a_changed_main_verdict_is_carried_into_the_agreement(space):
    study(space).run("verify", "--auto-deploy")
    space.write("refine-logs/EXPERIMENT_RESULTS.md", "C1 is not supported.")
    space.write("main.json", {"gain": 0.01})
    assert resume(space).code == 0
    assert states(space) == {"C1": "FAIL"}


@pytest.mark.slow
def test_audit_only_then_upgrade_in_compact_mode(space):
    options = ["--no-swap-variants", "--compact", "--stop-after-stage", 1]
    result = study(space).run("verify", *options)
    assert "[audit-only] claim=C1" in result.err
    assert states(space) == {"C1": "INTEGRITY_ONLY"}
    assert "swap_variants_false" in space.read(f"{folder(space)}/ROBUSTNESS.md")
    assert not space.exists("verify/INTEGRITY_AUDIT.md")
    assert "SWAP_VARIANTS=false" in space.read("verify/VERIFY_REPORT.md")

    assert resume(space, "--swap-variants", "--auto-deploy").code == 0
    assert states(space) == {"C1": "PASS"}


@pytest.mark.slow
def test_another_tools_tree_is_carried_on(space):
    study(space, 2)
    foreign_claim(space, "C1_theirs", variants=[{"claim_supported": "pass"}])
    their_report = "| Claim | State |\n|---|---|\n| C1 | FAIL |\n"
    space.write("verify/VERIFY_REPORT.md", their_report)
    assert resume(space, "C2", "--auto-deploy").code == 0
    assert states(space) == {"C1": "PASS", "C2": "PASS"}
    dated_copy = next((space.root / "verify").glob("VERIFY_REPORT_2*"))
    assert "| C1 | FAIL |" in dated_copy.read_text()


def test_the_report_gives_each_runs_numbers_without_their_tails(space):
    study(space).run("verify", "--auto-deploy")
    report = space.read("verify/VERIFY_REPORT.md")
    assert "| C1 | main | gain = 0.0501 | supported |" in report
    assert "| C1 | model-swap-big | gain = 0.0512346 | supported |" in report
