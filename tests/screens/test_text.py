"""Text from a workspace stays text: no markup, no escape sequence and no secret."""

import json

import pytest
from gatedeck.core.runs import actions
from gatedeck.core.runs.models import RunSpec
from helpers import HOSTILE, baseline, foreign_claim, ledger_line
from terminal import console

# How the hostile text begins. As markup, it would vanish or raise.
LITERAL = "[/a/b] [PASS]"
# Each stop is a key, and the phrases that must then be on the screen.
TOUR = [
    ("enter", ["Approve ticked", LITERAL]),
    ("a", ["gatedeck approve", LITERAL]),
    ("escape", ["[Variant]"]),
    ("]", ["[Request]", LITERAL]),
    ("escape", ["Audit trail", LITERAL]),
    ("3", ["[red]d", f"Halted: {LITERAL}"]),
    ("H", ["gatedeck loop halt", "[red]d"]),
    ("escape", ["Halted:"]),
    ("enter", ["newest first", f"Worst item: {LITERAL}"]),
    ("enter", ["No diff for --output=x"]),
    ("escape", ["newest first"]),
    ("escape", ["Halted:"]),
    ("i", ["Latest of these", LITERAL]),
    ("a", ["gatedeck signals ack"]),
    ("escape", ["Latest of these"]),
    ("4", ["[Why]", "C1_[bold]"]),
    ("]", ["[Audits]", "Main experiment"]),
    ("]", ["[Halt]"]),
    ("m", ["[Numbers]", LITERAL]),
    ("]", ["[Log]", "There is no *.log"]),
    ("escape", ["[Halt]"]),
    ("o", ["Reports, as written", LITERAL]),
    ("5", ["[Rungs]", "No results"]),
    ("]", ["[Pairs]", "No pairs"]),
    ("]", ["[Calibration]", "No records"]),
    ("]", ["[Thresholds]", "No operating points"]),
    ("]", ["[Spend]", "Soft limit"]),
    ("]", ["[Notes]", "Nothing was noted"]),
    ("6", ["No harness"]),
    ("7", ["Log of r", LITERAL]),
    ("enter", ["Back", LITERAL]),
    ("8", ["Tables"]),
    ("enter", ["SELECT * FROM audit_checks"]),
    ("1", ["Needs you", LITERAL]),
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


@pytest.mark.parametrize(("size", "theme"), [((80, 24), "light"), ((160, 48), "dark")])
async def test_hostile_text_stays_text_on_every_screen(space, secret, size, theme):
    text = f"{HOSTILE} {secret}"
    write_loop_and_signal(space, text)
    write_claim(space, text)
    leave_deploy_question(space, text)
    finish_run(space, text)

    async with console(space.root, size, theme=theme) as terminal:
        await terminal.sees(LITERAL)
        for key, phrases in TOUR:
            await terminal.press(key)
            await terminal.settle()
            await terminal.sees(*phrases)
            assert "\x1b" not in terminal.text
            assert secret not in terminal.text
    for arguments in COMMANDS:
        out = space.run(*arguments).out
        assert out
        assert "\x1b" not in out
        assert secret not in out
    # The commit "--output=x" was not taken for an option of git.
    assert not space.exists("x")
