"""A tour of every screen, in the sample workspace.

The fixture `widgets_in_threads` watches it, so it also shows that no screen's worker
touches a widget.
"""

import importlib
import inspect
import pkgutil

import gatedeck.screens
import pytest
from gatedeck.screens.live import LiveScreen
from studies import study
from terminal import console

# Each stop is the keys to press, the screen that they lead to, and what it must show.
TOUR = [
    ("1", "OverviewScreen", ["Needs you", "log-loss: stopped itself", "Lately"]),
    ("question_mark", "HelpScreen", ["Approve the checkpoint", "Glossary", "oracle"]),
    ("escape colon", "JumpScreen", ["Jump to", "Evaluation", "log-loss"]),
    (
        "C 5 enter",
        "ClaimsScreen",
        ["Why C5 stands so", "main is against it"],
    ),
    ("2", "InboxScreen", ["Checkpoints", "Audit trail", "Asked by"]),
    ("3", "LoopsScreen", ["accuracy", "higher is better", "Gate rejected"]),
    ("enter", "LoopsScreen", ["tries, newest first", "[Diff]", '"strip_punctuation"']),
    ("]", "LoopsScreen", ["[Checks]", "Rests on"]),
    ("]", "LoopsScreen", ["[Log]", "accuracy.iterations.jsonl:4"]),
    ("]", "LoopsScreen", ["[Numbers]", "Changed recipe.json"]),
    ("enter", "ViewerScreen", ["strip punctuation", '+ "strip_punctuation": true']),
    ("3 i", "SignalsScreen", ["Signals", "Latest of these", "halted itself"]),
    (
        "3 colon v a l space g a i n enter",
        "SearchScreen",
        ["The gain of val_accuracy", "measured again", "overclaimed", "lowercase=True"],
    ),
    ("4 g", "ClaimsScreen", ["ZERO_ELIGIBLE", "Why C1", "Reported the same"]),
    ("", "ClaimsScreen", ["Audits of C1", "gt_provenance", "Verification waiting"]),
    (
        "m",
        "MetricsScreen",
        ["nothing here is judged", "train_size variant", "result.json"],
    ),
    ("enter", "ViewerScreen", ["result.json · line", '"gain": 0.']),
    ("4 o", "ReportsScreen", ["Reports, as written", "Verification Report"]),
    (
        "5",
        "EvaluationScreen",
        ["[Models]", "mean AUPRC", "95% over rows", "AUPRC by run"],
    ),
    ("]", "EvaluationScreen", ["[Pairs]", "Column minus row", "b better"]),
    ("]", "EvaluationScreen", ["[Calibration]", "ECE on test rows", "Reliability"]),
    ("]", "EvaluationScreen", ["[Thresholds]", "FPR ≤", "Of 24 thresholds"]),
    ("]", "EvaluationScreen", ["[Spend]", "Soft limit", "Hard limit"]),
    ("]", "EvaluationScreen", ["[Notes]", "Nothing was noted"]),
    ("6", "NumericScreen", ["First diverges", "the gate compared, and rejected"]),
    ("j", "NumericScreen", ["Matches its golden", "[Difference]", "observed − golden"]),
    ("]", "NumericScreen", ["[Invariants]", "pass"]),
    ("]", "NumericScreen", ["[Golden]", "Last commit", "tolerance rtol"]),
    ("7", "RunsScreen", ["sanity run of C7", "Log of", "without the change"]),
    ("8", "SqlScreen", ["Tables", "audit_checks", "asked: Deploy 3 variants"]),
]
# Each is a list of the Overview, words of a row in it, and what its preview must show.
PREVIEWS = [
    ("attention", "Deploy 3", ["Fewer hash collisions", "Budget", "sgd → perceptron"]),
    ("attention", "Score 240", ["judge", "Worst case", "Soft limit"]),
    ("attention", "HALTED", ["stopped itself", "2 cycles regressed"]),
    ("loops", "accuracy", ["higher is better", "claimed, and untested", "● kept"]),
    ("claims", "C2", ["Longer training", "does not survive the swaps"]),
    ("other", "evaluation", ["pooled_ood", "chance"]),
    ("other", "golden", ["Matches its golden"]),
    ("other", "signals", ["halted itself", "Severity warn"]),
    ("timeline", "done: sanity", ["State done", "without the change"]),
]

SPEND_PLAN = {
    "items": [{"name": "judge", "model": "m", "price": {"call": 0.01}, "estimate": 3}],
    "cap": 2,
}
GOLDEN = """{
    "schema": 2,
    "portable_tolerance": {"rtol": 1e-6, "atol": 0},
    "strict_tolerance": {"rtol": 1e-9, "atol": 0},
    "train": [{"loss": %s}]
}"""
GOLDEN_PLAN = {
    "harness": "h",
    "golden": "golden.json",
    "reason": "a new optimiser",
    "old": GOLDEN % 0.5,
    "new": GOLDEN % 0.25,
    "outputs": {"record": "0"},
    "exclusions": {},
}
# Each is a checkpoint's kind and plan, the screen that it gets, and what that shows.
CHECKPOINTS = [
    ("other", {"step": 7}, "DecisionScreen", ["What is asked", '"step": 7']),
    (
        "deploy",
        {"variants": [{"id": "big", "gpu_hours": 9}], "gpu_hours_remaining": 4},
        "DeployScreen",
        ["[x] big", "9 GPU-hours", "OVER BUDGET: 4 GPU-hours left"],
    ),
    ("spend", SPEND_PLAN, "SpendScreen", ["Estimate $3.00", "below the estimate"]),
    (
        "stage-halt",
        {"stage": 2, "columns": ["Claim", "Value"], "rows": [["C1", "0.75"]]},
        "StageHaltScreen",
        ["Continuing judges these results", "0.75"],
    ),
    (
        "review",
        {"role": "audit", "items": [{"id": "split", "text": "No test row leaks."}]},
        "ReviewOfChecksScreen",
        ["You vouch for 1 of 1.", "No test row leaks."],
    ),
    (
        "review",
        {"role": "pick", "question": {"among": "C1"}, "suggestion": {"a": 1}},
        "RoleQuestionScreen",
        ["The rules suggest one", '"among": "C1"'],
    ),
    (
        "golden-update",
        GOLDEN_PLAN,
        "GoldenUpdateScreen",
        ["Reason: a new optimiser", "0.5 → 0.25"],
    ),
]


def screen_classes():
    """Every class of live screen, by its name."""
    classes = {}
    modules = pkgutil.walk_packages(gatedeck.screens.__path__, "gatedeck.screens.")
    for module in modules:
        members = inspect.getmembers(importlib.import_module(module.name))
        for name, member in members:
            if type(member) is type(LiveScreen) and issubclass(member, LiveScreen):
                classes[name] = member
    return classes


@pytest.mark.slow
async def test_each_screen_shows_its_subject(demo):
    async with console(demo.root, size=(140, 40)) as terminal:
        for keys, screen, phrases in TOUR:
            await terminal.press(*keys.split())
            await terminal.sees(*phrases)
            assert terminal.screen_name == screen


@pytest.mark.slow
async def test_the_overview_previews_each_kind_of_row(demo):
    async with console(demo.root, size=(140, 50)) as terminal:
        await terminal.sees("Lately")
        for list_id, row, phrases in PREVIEWS:
            await terminal.click(row, within=list_id)
            await terminal.sees_in("preview", *phrases)


@pytest.mark.slow
async def test_the_halt_after_stage_2_is_the_raw_metrics_with_a_decision(space):
    study(space).run("verify", "--auto-deploy", "--stop-after-stage", 2, "--no-wait")
    async with console(space.root, size=(140, 40)) as terminal:
        await terminal.press("enter", then="nothing here is judged")
        assert terminal.screen_name == "MetricsHaltScreen"
        await terminal.sees_in("question", "Continuing judges these results")
        await terminal.sees_in("grid", "model-swap-big", "gain 0.0501 0.05123")
        await terminal.sees_in("value", "0.0512345678")
        await terminal.sees_in("keys", "a Continue", "x Stop here")
        await terminal.press("x", then="gatedeck reject")
        await terminal.confirm()
        await terminal.is_told("Rejected.")
    assert space.status().checkpoints[0].state == "rejected"


async def test_a_phone_shows_what_is_asked_above_the_plan(space, ask_to_deploy):
    space.run(*ask_to_deploy, "--timeout", 0)
    async with console(space.root, size=(44, 30)) as terminal:
        await terminal.press("enter", then="[x] small")
        await terminal.sees_in("question", "2 of 2 variants")


@pytest.mark.parametrize(("kind", "plan", "screen", "phrases"), CHECKPOINTS)
async def test_each_kind_of_checkpoint_shows_its_plan(
    space, leave_question, kind, plan, screen, phrases
):
    leave_question("May I?", kind, plan)
    async with console(space.root) as terminal:
        await terminal.press("enter")
        await terminal.until(lambda: terminal.screen_name == screen)
        await terminal.sees("May I?", *phrases)


def test_no_screen_is_left_out_of_the_tour():
    visited = {screen for _keys, screen, _phrases in TOUR}
    visited |= {screen for _kind, _plan, screen, _phrases in CHECKPOINTS}
    visited.add("MetricsHaltScreen")  # it needs a verification, so has its own test
    bases = {"LiveScreen", "DecidingScreen", "LoopControlScreen", "ResumingScreen"}
    assert visited == {*screen_classes(), "JumpScreen"} - bases


@pytest.mark.parametrize("name", sorted(screen_classes()))
def test_fetch_is_not_given_the_screen(name):
    fetch = inspect.getattr_static(screen_classes()[name], "fetch")
    assert isinstance(fetch, staticmethod)
