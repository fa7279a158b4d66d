"""Text from a workspace stays text: no markup, no escape sequence and no secret."""

import json

import pytest
from gatedeck.core.runs import actions
from gatedeck.core.runs.models import RunSpec
from helpers import HOSTILE, baseline, foreign_claim, ledger_line
from terminal import console

# How the hostile text begins. As markup, it would vanish or raise.
LITERAL = "[/a/b] [PASS]"
# Each stop is some keys, and the phrases that must then be on the screen.
TOUR = [
    ("enter", ["Approve ticked", LITERAL]),
    ("a", ["gatedeck approve", LITERAL]),
    ("escape", ["[What runs]"]),
    ("]", ["[Request]", LITERAL]),
    ("2", ["Audit trail", LITERAL]),
    ("3", ["[red]d", f"Halted {LITERAL}"]),
    ("H", ["gatedeck loop halt", "[red]d"]),
    ("escape", ["Halted"]),
    ("enter", ["newest first", "[Diff]", "No diff for --output=x"]),
    ("]", ["[Checks]", "No verdict"]),
    ("]", ["[Log]", "[red]d.iterations.jsonl:1"]),
    ("] tab G", ["[Numbers]", f"Worst item {LITERAL}"]),
    ("shift+tab enter", ["Back", "No diff for --output=x"]),
    ("escape", ["newest first"]),
    ("escape", ["Halted"]),
    ("i", ["Latest of these", LITERAL]),
    ("d", ["gatedeck signals ack"]),
    ("escape", ["Latest of these"]),
    ("enter", ["inbox.jsonl · line 1", LITERAL]),
    ("4", ["Why C1", LITERAL]),
    ("enter G", ["C1_[bold]"]),
    ("shift+tab shift+tab", ["Audits of C1", "Experiment audit"]),
    ("m", ["nothing here is judged", LITERAL]),
    ("escape o", ["Reports, as written", LITERAL]),
    ("5", ["[Models]", "No results"]),
    ("]", ["[Pairs]", "No pairs"]),
    ("]", ["[Calibration]", "No records"]),
    ("]", ["[Thresholds]", "No operating points"]),
    ("]", ["[Spend]", "Soft limit"]),
    ("]", ["[Notes]", "Nothing was noted"]),
    ("6", ["No goldens"]),
    ("7", ["Log of r", LITERAL]),
    ("enter z", ["Log of r", LITERAL]),
    ("8", ["FROM timeline", LITERAL]),
    ("shift+tab enter", ["SELECT * FROM audit_checks"]),
    ("question_mark", ["Keys", "Run the query"]),
    ("escape colon r u n", ["Jump to", LITERAL]),
    ("escape 1", ["Needs you", LITERAL]),
    ("j", ["Needs you"]),
    ("d", ["Dismiss until the evidence changes"]),
]
COMMANDS = [
    ["status"],
    ["status", "--markdown"],
    ["inbox"],
    ["claims"],
    ["signals"],
    ["runs"],
    ["sql", "FROM cycles", "--csv"],
]


def write_loop_and_signal(space, text):
    space.write("state/quality/[red]d/baseline.json", baseline(metric=text))
    space.write("state/quality/[red]d/.STOP", text)
    cycle = ledger_line(1, worst_item=text, commit_sha="--output=x", verdict=text)
    space.write("state/quality/loops/[red]d.iterations.jsonl", cycle + "{\n")
    signal = dict.fromkeys(("id", "severity", "summary", "details"), text)
    space.write("state/algedonic/inbox.jsonl", json.dumps(signal) + "\n")


def write_claim(space, text):
    judgment = {"claim_supported": "pass", "claim_statement": text}
    foreign_claim(space, "C1_[bold]", variants=[judgment])
    space.write("verify/C1_[bold]/variants/model-swap-0/result.json", {text: text})
    space.write("verify/VERIFY_REPORT.md", f"# {text}")


def leave_deploy_question(space, text):
    variant = dict.fromkeys(("id", "swap", "diff", "command"), text)
    space.write("plan.json", {"variants": [variant]})
    options = "--kind deploy --plan plan.json --detail verify/VERIFY_REPORT.md"
    space.run("ask", text, *options.split(), "--timeout", 0)


def finish_run(space, text):
    spec = RunSpec(id="r", title=text, command=["echo", HOSTILE])
    run = actions.start(space.workspace, spec)
    actions.wait(space.workspace, run.id)


def assert_harmless(terminal, secret):
    assert "\x1b" not in terminal.text
    assert secret not in terminal.text


@pytest.mark.slow
@pytest.mark.parametrize(("size", "theme"), [((80, 24), "light"), ((160, 48), "dark")])
async def test_hostile_text_stays_text_on_every_screen(space, secret, size, theme):
    text = f"{HOSTILE} {secret}"
    write_loop_and_signal(space, text)
    write_claim(space, text)
    leave_deploy_question(space, text)
    finish_run(space, text)
    space.git("init")

    async with console(space.root, size, theme=theme) as terminal:
        await terminal.sees(LITERAL)
        for keys, phrases in TOUR:
            await terminal.press(*keys.split())
            await terminal.settle()
            await terminal.sees(*phrases)
            assert_harmless(terminal, secret)
    for arguments in COMMANDS:
        out = space.run(*arguments).out
        assert out
        assert "\x1b" not in out
        assert secret not in out
    # The commit "--output=x" was not taken for an option of git.
    assert not space.exists("x")


@pytest.mark.slow
async def test_hostile_text_stays_text_in_the_overviews_previews(space, secret):
    text = f"{HOSTILE} {secret}"
    write_loop_and_signal(space, text)
    write_claim(space, text)
    leave_deploy_question(space, text)
    finish_run(space, text)

    async with console(space.root, (160, 48)) as terminal:
        await terminal.sees("Lately")
        for list_id, row, phrase in [
            ("attention", "DECIDE", f"✓ {LITERAL}"),
            ("loops", "[red]d", f"Halted {LITERAL}"),
            ("claims", "C1", f"Claim {LITERAL}"),
            ("other", "signals", LITERAL),
            ("problems", "jsonl:2", "Problem is not valid JSON"),
            ("timeline", "done:", f"Log state/runs/r/log {LITERAL}"),
        ]:
            await terminal.click(row, within=list_id)
            await terminal.sees_in("preview", phrase)
            assert_harmless(terminal, secret)


async def test_hostile_text_stays_text_at_the_halt_after_stage_2(
    space, secret, leave_question
):
    text = f"{HOSTILE} {secret}"
    write_claim(space, text)
    plan = {"stage": 2, "claims": ["C1"], "columns": [text], "rows": [[text]]}
    leave_question(text, "stage-halt", plan)

    async with console(space.root, (160, 48)) as terminal:
        await terminal.press("enter", then="nothing here is judged")
        assert terminal.screen_name == "MetricsHaltScreen"
        await terminal.sees_in("heading", LITERAL)
        await terminal.press("slash", *"pass")
        await terminal.sees_in("grid", LITERAL)
        assert_harmless(terminal, secret)
