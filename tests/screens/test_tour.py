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
from terminal import console

# Each stop is the keys to press, the screen that they lead to, and what it must show.
TOUR = [
    ("1", "OverviewScreen", ["Needs you", "log-loss: stopped itself", "Last day"]),
    ("2", "InboxScreen", ["Checkpoints", "Audit trail", "Asked by"]),
    ("3", "LoopsScreen", ["accuracy", "higher is better", "Rejected for"]),
    ("c", "CyclesScreen", ["cycles, newest first", "Metric:", "Changed:"]),
    ("enter", "CycleDiffScreen", ["accuracy · cycle", "diff --git"]),
    ("3 i", "SignalsScreen", ["Signals", "Latest of these"]),
    ("4", "ClaimsScreen", ["ZERO_ELIGIBLE_VARIANTS", "[Why]", "the report agrees"]),
    ("]", "ClaimsScreen", ["[Audits]", "Main experiment, experiment audit:"]),
    ("]", "ClaimsScreen", ["[Halt]", "Verification waiting"]),
    ("m", "MetricsScreen", ["nothing here is judged", "[Numbers]", "result.json"]),
    ("escape o", "ReportsScreen", ["Reports, as written", "VERIFY_REPORT.md"]),
    ("5", "EvaluationScreen", ["[Rungs]", "mean AUPRC", "95% over rows"]),
    ("]", "EvaluationScreen", ["[Pairs]", "Column minus row", "b better"]),
    ("]", "EvaluationScreen", ["[Calibration]", "ECE on test rows", "Reliability"]),
    ("]", "EvaluationScreen", ["[Thresholds]", "FPR ≤", "policy flags"]),
    ("]", "EvaluationScreen", ["[Spend]", "Soft limit", "Hard limit"]),
    ("]", "EvaluationScreen", ["[Notes]"]),
    ("6", "NumericScreen", ["the tree", "[Differences]", "observed − golden"]),
    ("j", "NumericScreen", ["First diverges", "the gate compared, and rejected"]),
    ("] ]", "NumericScreen", ["[Golden]", "Last commit:", "tolerance:"]),
    ("7", "RunsScreen", ["Memory", "Log of"]),
    ("enter", "RunScreen", ["Log of", "Back"]),
    ("8", "SqlScreen", ["Tables", "audit_checks"]),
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
        ["[x]  big", "9 GPU-hours of 4 left · OVER BUDGET"],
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


def screen_name(terminal):
    return type(terminal.app.screen).__name__


async def test_each_screen_shows_its_subject(demo):
    async with console(demo.root, size=(140, 40)) as terminal:
        for keys, screen, phrases in TOUR:
            await terminal.press(*keys.split())
            await terminal.sees(*phrases)
            assert screen_name(terminal) == screen


@pytest.mark.parametrize(("kind", "plan", "screen", "phrases"), CHECKPOINTS)
async def test_each_kind_of_checkpoint_shows_its_plan(
    space, leave_question, kind, plan, screen, phrases
):
    leave_question("May I?", kind, plan)
    async with console(space.root) as terminal:
        await terminal.press("enter")
        await terminal.sees("May I?", *phrases)
        assert screen_name(terminal) == screen


def test_no_screen_is_left_out_of_the_tour():
    visited = {screen for _keys, screen, _phrases in TOUR}
    visited |= {screen for _kind, _plan, screen, _phrases in CHECKPOINTS}
    bases = {"LiveScreen", "ChecklistScreen"}
    assert visited == set(screen_classes()) - bases


@pytest.mark.parametrize("name", sorted(screen_classes()))
def test_fetch_is_not_given_the_screen(name):
    fetch = inspect.getattr_static(screen_classes()[name], "fetch")
    assert isinstance(fetch, staticmethod)
