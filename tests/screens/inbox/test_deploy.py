import json

import pytest
from studies import SCRIPT, THREE, launches, study
from terminal import console

WIDE = (140, 40)
# Goes before a study's script, so that a full run reports its training.
TRAINING = """
import os
if "GATEDECK_SANITY" not in os.environ:
    for epoch in (1, 2, 3):
        print(f"epoch {epoch}/10 loss={1 / 2**epoch}", flush=True)
"""


async def test_keys_release_a_blocked_shell_with_the_ticked_variants_and_note(
    space, ask_to_deploy
):
    with space.spawn(*ask_to_deploy) as asker:
        async with console(space.root) as terminal:
            await terminal.sees("DECIDE", "Two variants", "1 needs you")
            await terminal.press("enter")
            await terminal.sees("Approve ticked", "41.5 GPU-hours")
            await terminal.press("enter", "a", then="gatedeck approve")
            await terminal.press("enter", "enter", then="Enter decides nothing")
            await terminal.press("escape", then="Approve ticked")
            assert space.pending()
            await terminal.press("j", "space", then="1 of 2 variants · 1.5 GPU-hours")
            await terminal.press("a", *"ok", "ctrl+y")
            await terminal.until(lambda: asker.poll() is not None)
        result = json.loads(asker.stdout.read())
    assert asker.returncode == 0
    assert result["answer"] == {"variants": ["small"]}
    assert result["note"] == "ok"


async def test_an_approval_needs_a_ticked_variant(space, ask_to_deploy):
    space.run(*ask_to_deploy, "--timeout", 0)
    async with console(space.root) as terminal:
        await terminal.press("enter", then="Approve ticked")
        await terminal.press("space", "j", "space", then="0 of 2 variants")
        await terminal.press("a")
        await terminal.is_told("No variant is ticked")


async def test_a_cap_that_is_no_number_is_refused(space, leave_question):
    leave_question("One", "deploy", {"variants": [{"id": "a"}], "gpu_hour_cap": 2})
    async with console(space.root) as terminal:
        await terminal.press("enter", then="Approve ticked")
        await terminal.press("a", then="GPU-hour cap")
        await terminal.press("tab", "x", then="# the cap must be a number")
        await terminal.press("ctrl+y")
        await terminal.is_told("the cap must be a number")
    assert space.pending()


@pytest.mark.slow
async def test_the_claim_the_budget_and_a_scripts_uncommitted_change_are_shown(space):
    study(space, verify="gpu_hours_budget = 90").commit()
    space.write("experiment.py", f"SMUGGLED = 1{SCRIPT}")
    space.run("verify", "--no-wait")
    async with console(space.root, WIDE) as terminal:
        await terminal.press("enter", then="Approve ticked")
        await terminal.sees_in("question", "C1 Trick number1 helps", "gain >= 0.02")
        await terminal.sees_in("question", "< 0.01 GPU-hours", "90 GPU-hours left")
        await terminal.sees_in("files", "modified experiment.py")
        await terminal.sees_in("detail", "model: small → big", "+SMUGGLED = 1")


@pytest.mark.slow
async def test_narrowing_leads_straight_to_the_trimmed_plan(space):
    study(space, swaps=THREE).run("verify", "--no-wait")
    async with console(space.root, WIDE) as terminal:
        await terminal.press("enter", then="Approve ticked")
        await terminal.press("space", then="reopen with the trimmed plan")
        await terminal.press("a", then="Trim the plan?")
        await terminal.press("ctrl+y")
        await terminal.is_told("Nothing runs until you approve")
        await terminal.sees("Deploy 2 variants", "2 of 2 variants", "Approve ticked")
        await terminal.sees_in("variants", "dataset-swap-shifted", "model-swap-big")
        assert "method-swap" not in terminal.panels["variants"]
    assert not launches(space)


@pytest.mark.slow
async def test_approving_leads_to_the_running_variant(space):
    study(space).write("experiment.py", TRAINING + SCRIPT)
    space.write("hold", "")
    space.run("verify", "--no-wait")
    async with console(space.root, WIDE) as terminal:
        await terminal.press("enter", then="Approve ticked")
        await terminal.press("a", "ctrl+y", then="Just started")
        await terminal.sees_in("runs", "C1/model-swap-big running", "30%")
        await terminal.sees_in("facts", "epoch 3 of 10", "Ends in")
        await terminal.sees("loss 0.125")
        await terminal.until(lambda: terminal.panels.get("chart"))
        (space.root / "hold").unlink()
        await terminal.sees_in("runs", "C1/model-swap-big done")


async def test_a_closed_checkpoint_offers_no_actions(space, ask_to_deploy):
    space.run(*ask_to_deploy, "--timeout", 0)
    async with console(space.root, WIDE) as terminal:
        await terminal.press("2")
        await terminal.sees_in("keys", "Approve", "Reject", "Withdraw")
        await terminal.press("enter")
        await terminal.sees_in("keys", "Approve", "Abort", "Tick")
        space.run("reject", space.pending().id)
        await terminal.sees_in("question", "rejected")
        for action in ("Approve", "Abort", "Tick"):
            assert action not in terminal.panels["keys"]
        await terminal.press("space")
        await terminal.settle()
        assert "[ ]" not in terminal.panels["variants"]
        await terminal.press("escape", then="Rejected by")
        for action in ("Approve", "Reject", "Withdraw"):
            assert action not in terminal.panels["keys"]


@pytest.mark.slow
@pytest.mark.parametrize("tab", ["1", "2"], ids=["overview", "inbox"])
async def test_a_in_a_list_asks_to_approve_over_the_plan(space, ask_to_deploy, tab):
    space.run(*ask_to_deploy, "--timeout", 0)
    async with console(space.root) as terminal:
        await terminal.press(tab, then="a Approve")
        await terminal.press("a")
        await terminal.sees("gatedeck approve", "41.5 GPU-hours")
        await terminal.press("escape", then="Approve ticked")
        assert space.pending()
        await terminal.press("escape", "a")
        await terminal.confirm()
        await terminal.is_told("Approved.")
    assert space.status().checkpoints[0].answer == {"variants": ["small", "large"]}


async def test_an_unticked_variant_stays_so_after_a_look_elsewhere(
    space, ask_to_deploy
):
    space.run(*ask_to_deploy, "--timeout", 0)
    async with console(space.root) as terminal:
        await terminal.press("enter", then="Approve ticked")
        await terminal.press("space", then="1 of 2 variants")
        await terminal.press("escape", then="Needs you")
        await terminal.press("a", then='{"variants":["large"]}')


@pytest.mark.slow
async def test_a_deploy_that_went_stale_still_needs_you_and_can_be_asked_again(space):
    study(space).run("verify", "--no-wait")
    first = space.pending().id
    (script,) = space.root.glob("verify/*/variants/*/run.sh")
    script.write_text(f"{script.read_text()}# edited\n")
    async with console(space.root, WIDE) as terminal:
        await terminal.sees_in("attention", "HALTED", "must be asked again")
        await terminal.press("enter", then="1 changed since the request")
        assert terminal.selected("files")["File"].endswith("run.sh")
        await terminal.sees_in("keys", "r Ask again")
        await terminal.press("r", then=f"gatedeck inbox {first} --continue")
        await terminal.sees("Starts: gatedeck verify --resume")
        await terminal.confirm(then="waiting for you")
    assert space.pending().id != first
    assert "HALTED" not in [item.label for item in space.status().attention]


def test_a_deploy_that_went_stale_can_be_dismissed(space):
    study(space).run("verify", "--no-wait")
    stale = space.pending().id
    space.write("experiment.py", f"EDITED = 1{SCRIPT}")
    assert stale in [item.id for item in space.status().attention]
    assert space.run("dismiss", stale, "--note", "given up").code == 0
    assert stale not in [item.id for item in space.status().attention]


async def test_the_dialog_gives_one_command_that_also_restarts(space):
    study(space).run("verify", "--no-wait")
    async with console(space.root, WIDE) as terminal:
        await terminal.press("enter", then="Approve ticked")
        await terminal.press("a", then="# which restarts: gatedeck verify --resume")
        await terminal.sees("--continue")
