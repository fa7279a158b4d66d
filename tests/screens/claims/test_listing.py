import json

import pytest
from helpers import claim_judged_in_prose, foreign_claim
from studies import study
from terminal import console

WIDE = (140, 40)
MAIN_AUDIT = "verify/C1_first/main_experiment_audit/EXPERIMENT_AUDIT.json"


def colour_in_row(terminal, claim_id, word):
    _x, y = terminal.place_of(claim_id, within="claims")
    return terminal.style_at(terminal.text.splitlines()[y].index(word), y).color


@pytest.mark.slow
async def test_claims_metrics_and_resume(space):
    foreign_claim(space, variants=[None], audit=None)
    space.write(
        "gatedeck.toml", '[verify]\nresume_command = ["touch", "resumed-{claim}"]'
    )
    async with console(space.root) as terminal:
        await terminal.sees("halted after Stage 2")
        await terminal.press("4", then="not judged")
        await terminal.press("m", then="0.123456789012")
        await terminal.press("escape", "r", then="touch resumed-C1")
        await terminal.sees("may still be working")
        await terminal.press("end", "x", "ctrl+y")
        await terminal.until(lambda: space.exists("resumed-C1x"))


async def test_confirming_a_judgment_in_prose(space):
    claim_judged_in_prose(space)
    async with console(space.root, size=(100, 30)) as terminal:
        await terminal.press("4", then="PASS?")
        await terminal.press("J", then="What did model-swap-0 find?")
        await terminal.sees("the gain is still there")
        await terminal.press(*"agrees", then="--finding agrees")
        await terminal.press("ctrl+y", then="holds")
    assert space.status().tree.claims[0].standing == "agrees"


@pytest.mark.slow
async def test_pass_is_green_only_beside_a_claim_that_holds(demo):
    async with console(demo.root, WIDE) as terminal:
        await terminal.press("4", then="Why C1")
        # The cursor would tint the row of C1.
        await terminal.press("j", then="Why C2")
        green = colour_in_row(terminal, "C1", "holds")
        assert green.triplet.green > max(green.triplet.red, green.triplet.blue)
        assert colour_in_row(terminal, "C1", "PASS") == green
        assert colour_in_row(terminal, "C5", "refuted") != green
        assert colour_in_row(terminal, "C5", "PASS") != green


async def test_a_warning_under_a_pass_is_in_the_row(space):
    agrees = [{"claim_supported": "pass"}]
    foreign_claim(space, "C1_warned", variants=agrees, audit="warn")
    foreign_claim(space, "C2_clean", variants=agrees)
    async with console(space.root, WIDE) as terminal:
        await terminal.press("4", then="Why C1")
        warned, _, clean = terminal.panels["claims"].partition("C2")
        assert "PASS ⚠" in warned
        assert "PASS" in clean
        assert "⚠" not in clean
        await terminal.sees_in("why", "⚠")


async def test_a_check_unfolds_to_what_it_found_and_folds_again(space):
    foreign_claim(space)
    checks = {"scope": {"status": "warn", "details": "only one seed was run"}}
    space.write(MAIN_AUDIT, {"overall_verdict": "warn", "checks": checks})
    async with console(space.root, WIDE) as terminal:
        await terminal.press("4", then="▸ scope warn")
        assert "only one seed" not in terminal.panels["audits"]
        await terminal.press("shift+tab", "j", "enter")
        await terminal.sees_in("audits", "▾ scope", "only one seed was run")
        await terminal.click("▾ scope")
        await terminal.sees_in("audits", "▸ scope")
        assert "only one seed" not in terminal.panels["audits"]


async def test_a_citation_opens_the_viewer_at_the_cited_line(space):
    foreign_claim(space)
    before = {f"before_{number}": number for number in range(200)}
    after = {f"after_{number}": number for number in range(200)}
    audit = {**before, "overall_verdict": "fail", **after}
    space.write(MAIN_AUDIT, json.dumps(audit, indent=1))
    async with console(space.root, WIDE) as terminal:
        await terminal.press("4", then="EXPERIMENT_AUDIT.json · overall_verdict")
        await terminal.click("EXPERIMENT_AUDIT.json · overall_verdict")
        await terminal.sees("EXPERIMENT_AUDIT.json · line 202")
        await terminal.sees_in("text", '"overall_verdict": "fail"')
        cited = terminal.style_at(*terminal.place_of("overall_verdict", within="text"))
        other = terminal.style_at(*terminal.place_of("before_199"))
        assert cited.bgcolor != other.bgcolor
        await terminal.press("escape", then="Why C1")
        await terminal.press("enter")
        await terminal.until(lambda: terminal.screen_name == "ViewerScreen")


@pytest.mark.slow
async def test_the_chosen_option_of_a_round_end_goes_into_the_resume(space):
    foreign_claim(space, variants=[None], audit=None)
    ledger = {
        "pipeline_status": "ended-needs-decision",
        "round_end": {"next_round_options": ["Grow the budget", "Accept the result"]},
    }
    space.write("claims_ledger.json", ledger)
    command = ["sh", "-c", 'echo "$0" > part; mv part given', "{settings}"]
    space.write("gatedeck.toml", f"[verify]\nresume_command = {json.dumps(command)}")
    async with console(space.root, WIDE) as terminal:
        await terminal.sees("Round-end decision")
        await terminal.press("enter")
        await terminal.sees_in("options", "Grow the budget", "Accept the result")
        await terminal.press("j", "enter", then="Decision Accept the result")
        await terminal.confirm()
        await terminal.sees("Just started", "resume verification")
        await terminal.until(lambda: space.exists("given"))
    assert space.read("given").endswith('decision: "Accept the result"\n')


@pytest.mark.slow
async def test_a_claim_whose_inputs_have_changed_says_so_in_its_row(space):
    study(space).run("verify", "--auto-deploy")
    space.write("experiment.py", "print('another experiment')")
    async with console(space.root, WIDE) as terminal:
        await terminal.press("4")
        await terminal.sees_in("claims", "PASS, stale")
        await terminal.sees_in("why", "Stale", "experiment.py")


async def test_a_table_says_how_many_of_its_cells_are_odd(space):
    foreign_claim(space, variants=[None])
    (folder,) = space.root.glob("verify/*/variants/*")
    rates = [{"dose": dose, "hit_rate": dose / 10} for dose in range(4)]
    space.write(f"{folder.relative_to(space.root)}/result.json", {"by_dose": rates})
    async with console(space.root, WIDE) as terminal:
        await terminal.press("4", then="m Metrics")
        await terminal.press("m")
        await terminal.sees_in("grid", "⚑ 1 of 4 exactly 0")
