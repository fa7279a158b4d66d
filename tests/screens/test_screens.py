import json
import subprocess
import sys

import pytest
from gatedeck.core.runs import actions
from gatedeck.core.runs.models import RunSpec
from gatedeck.screens.widgets.table import Table
from helpers import HOSTILE, baseline, foreign_claim, ledger_line
from terminal import console

LEDGER = "state/quality/loops/d.iterations.jsonl"
PLAN = {
    "variants": [
        {"id": "small", "command": ["train", "a"], "gpu_hours": 1.5},
        {"id": "large", "gpu_hours": 40},
    ]
}
DEPLOY = (
    "ask",
    "Two variants",
    "--kind",
    "deploy",
    "--plan",
    "plan.json",
    "--bind",
    "train.py",
    "--json",
)


@pytest.fixture
def planned(space):
    space.write("plan.json", PLAN)
    space.write("train.py", "v1")
    return space


async def test_keys_release_a_blocked_shell_with_the_ticked_variants_and_note(planned):
    with planned.spawn(*DEPLOY) as asker:
        async with console(planned.root) as terminal:
            await terminal.sees("DECIDE", "Two variants", "1 needs you")
            await terminal.press("enter", then="41.5 GPU-hours")
            await terminal.press("enter", "a", then="gatedeck approve")
            await terminal.press(
                "enter", then="Approve ticked"
            )  # the confirmation defaults to Cancel
            assert planned.pending()
            await terminal.press("j", "space", then="1 of 2 variants · 1.5 GPU-hours")
            await terminal.press("a", "tab", "tab", *"ok", "enter", "y")
            await terminal.until(lambda: asker.poll() is not None)
        result = json.loads(asker.stdout.read())
    assert (asker.returncode, result["answer"], result["note"]) == (
        0,
        {"variants": ["small"]},
        "ok",
    )


async def test_editing_a_bound_file_makes_approval_impossible(planned):
    planned.run(*DEPLOY, "--timeout", 0)
    async with console(planned.root) as terminal:
        await terminal.press("enter", then="Approve ticked")
        await terminal.press("a", then="gatedeck approve")
        planned.write("train.py", "v2")
        await terminal.press("y", then="train.py changed")
        await terminal.is_told("stale")
    assert planned.status().checkpoints[0].decision is None


async def test_read_only_says_why_and_writes_nothing(planned):
    planned.run(*DEPLOY, "--timeout", 0)
    before = planned.contents()
    async with console(planned.root, read_only=True) as terminal:
        await terminal.press("enter", then="Approve ticked")
        await terminal.press("a", "y")
        await terminal.is_told("Read-only")
    assert planned.contents() == before


async def test_an_appended_row_appears_and_the_selection_and_typed_text_stay(space):
    space.write(LEDGER, "".join(map(ledger_line, range(1, 6))))
    async with console(space.root) as terminal:
        await terminal.press("3", then="higher is better")
        await terminal.press("enter", then="edit5.py")
        await terminal.press("j", "j", then="Changed: src/edit3.py")
        space.append(LEDGER, ledger_line(6))
        await terminal.sees("edit6.py", "Changed: src/edit3.py")
        await terminal.press("slash", *"edit")
        space.append(LEDGER, ledger_line(7))
        space.run("ask", "Look", "--timeout", 0)
        await terminal.sees("edit7.py", "need")
        await terminal.press("2", then="Changed: src/edit2.py")
        assert terminal.app.focused.value == "edit2"


async def test_paging_reaches_every_cycle(space):
    space.write(LEDGER, "".join(map(ledger_line, range(1, 451))))
    async with console(space.root) as terminal:
        await terminal.press("3", then="higher is better")
        await terminal.press("enter", then="edit450.py")
        for _ in range(20):
            await terminal.press("pagedown")
        await terminal.until(
            lambda: terminal.app.screen.query_one(Table).current.cells[0] < 251
        )
        await terminal.press("G", then="Changed: src/edit1.py")
        await terminal.press("g", then="Changed: src/edit450.py")
        await terminal.press("E", then="Export this table")
        await terminal.press("ctrl+u", *"~/all.csv", "enter", "enter")
        await terminal.is_told("Wrote 450 rows")


async def test_a_cycle_opens_its_commit(space):
    space.write("src/a.py", "the added line\n")
    space.commit()
    space.write(
        LEDGER, ledger_line(1, commit_sha=space.git("rev-parse", "--short", "HEAD"))
    )
    async with console(space.root) as terminal:
        await terminal.press("3", then="higher is better")
        await terminal.press("enter", then="edit1.py")
        await terminal.press("enter", then="+the added line")


async def test_halt_resume_and_acknowledge(space):
    space.write("state/quality/d/baseline.json", baseline())
    space.write(
        "state/algedonic/inbox.jsonl",
        '{"id": "s", "severity": "fail", "summary": "on fire"}\n',
    )
    async with console(space.root) as terminal:
        await terminal.press("3", then="unmeasured")
        await terminal.press("H", *"why", then="gatedeck loop halt d --reason why")
        await terminal.press("enter", "enter", "enter", then="Halted: why")
        await terminal.press("r", *"ok", "enter", "enter", then="unmeasured")
        await terminal.press("i", then="on fire")
        await terminal.press("a", "y", then="all clear")
    assert [
        (row["action"], row["reason"]) for row in space.rows("state/halts.jsonl")
    ] == [
        ("halt", "why"),
        ("resume", "ok"),
    ]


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
        await terminal.press("tab", "tab", "end", "x", "enter", "y")
        await terminal.until(lambda: space.exists("resumed-C1x"))


async def test_runs_show_log_and_memory_and_stop(space):
    command = [sys.executable, "-c", "import time; print('epoch 1'); time.sleep(600)"]
    actions.start(space.workspace, RunSpec(id="r", title="trainer", command=command))
    async with console(space.root) as terminal:
        await terminal.press("7")
        await terminal.sees("running", "epoch 1", "MiB")
        await terminal.press("s", "y", then="stopped")


async def test_sql_help_palette_and_copy(space):
    async with console(space.root) as terminal:
        await terminal.sees("gatedeck demo")
        await terminal.press("8", then="audit_checks")
        await terminal.press("slash", *"select 0.9979 as x", "enter", then="1 rows")
        await terminal.press("y")
        assert terminal.app.clipboard == "0.9979"
        await terminal.press("question_mark", then="Type a query")
        await terminal.press("escape", "colon", *"go to runs", then="Go to Runs")
        await terminal.press("enter", then="No runs in state/runs/")


@pytest.mark.parametrize(("size", "theme"), [((80, 24), "light"), ((160, 48), "dark")])
async def test_hostile_text_stays_text_on_every_screen(space, secret, size, theme):
    text = f"{HOSTILE} {secret}"
    space.write("state/quality/[red]d/baseline.json", baseline(metric=text))
    space.write("state/quality/[red]d/.STOP", text)
    space.write(
        "state/quality/loops/[red]d.iterations.jsonl",
        ledger_line(1, worst_item=text, commit_sha="--output=x", verdict=text) + "{\n",
    )
    space.write(
        "state/algedonic/inbox.jsonl",
        json.dumps(dict.fromkeys(("id", "severity", "summary", "details"), text))
        + "\n",
    )
    foreign_claim(
        space,
        "C1_[bold]",
        variants=[{"claim_supported": "pass", "claim_statement": text}],
    )
    space.write("verify/C1_[bold]/variants/model-swap-0/result.json", {text: text})
    space.write("verify/VERIFY_REPORT.md", f"# {text}")
    space.write(
        "plan.json",
        {"variants": [dict.fromkeys(("id", "swap", "diff", "command"), text)]},
    )
    space.run(
        "ask",
        text,
        "--kind",
        "deploy",
        "--plan",
        "plan.json",
        "--detail",
        "verify/VERIFY_REPORT.md",
        "--timeout",
        0,
    )
    actions.wait(
        space.workspace,
        actions.start(
            space.workspace, RunSpec(id="r", title=text, command=["echo", HOSTILE])
        ).id,
    )
    tour = (
        "enter a escape ] escape 3 H escape enter enter escape "
        "escape i a escape 4 ] ] m ] escape o 5 ] ] ] ] ] 6 7 enter 8 enter 1 j d"
    )
    async with console(space.root, size, theme=theme) as terminal:
        await terminal.sees("[/a/b] [PASS]")
        for key in tour.split():
            await terminal.press({"]": "right_square_bracket"}.get(key, key))
            await terminal.app.workers.wait_for_complete()
            await terminal.pilot.pause()
            assert "\x1b" not in terminal.text and secret not in terminal.text
    for arguments in (
        ["status"],
        ["status", "--markdown"],
        ["inbox"],
        ["claims"],
        ["signals"],
        ["runs"],
        ["sql", "FROM cycles", "--csv"],
    ):
        out = space.run(*arguments).out
        assert out and "\x1b" not in out and secret not in out
    assert not space.exists("x")


def test_without_a_terminal_the_console_prints_status(space):
    foreign_claim(space, main="fail")
    with space.spawn(stdin=subprocess.DEVNULL) as process:
        assert "INCONCLUSIVE" in process.stdout.read() and process.wait() == 0


async def test_a_redraw_while_the_screen_is_taken_down_does_nothing(space):
    async with console(space.root) as terminal:
        await terminal.sees("Home")
        screen = terminal.app.screen
        await screen.remove_children()
        screen.reload()
        assert terminal.app.is_running and not screen.children
