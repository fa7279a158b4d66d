"""Kills, a full disk, a read-only workspace, a closed terminal and crowds.

Nothing is lost, doubled or wrongly passed.
"""

import json
import os
import pty
import random
import shutil
import subprocess
from contextlib import ExitStack

import pytest
from faults import run_with_fault
from gatedeck.core.base.process import gatedeck_command
from helpers import baseline, wait_for
from predictions import encoded, ladder
from studies import folder, launches, resume, states, study
from terminal import console
from vendor import serving

pytestmark = pytest.mark.slow

OWN_THE_TERMINAL = """
import fcntl, termios
fcntl.ioctl(0, termios.TIOCSCTTY)
from gatedeck.console.cli import main
main()
"""
faults = pytest.mark.parametrize(
    ("fault", "seed"),
    [
        (f, s)
        for f in ("kill", "full disk")
        for s in range(int(os.environ.get("FAULT_SEEDS", 2)))
    ],
)


@faults
def test_a_verification(space, fault, seed):
    study(
        space,
        2,
        {"dataset": "weak", "model": "big"},
        verify="max_claims = 2\nthreshold = 0.6",
    )
    chance = random.Random(seed)
    for _ in range(7):
        run_with_fault(
            space, fault, chance.randint(1, 90), "verify", "--resume", "--no-wait"
        )
        assert "PASS" not in states(space).values()
        if waiting := space.pending():
            assert not launches(space)
            space.run("approve", waiting.id)
    while (code := resume(space).code) == 3:
        space.run("approve", space.pending().id)
    assert code == 0
    assert states(space) == {"C1": "FAIL", "C2": "FAIL"}
    # C2 shares the runs of C1.
    assert launches(space) == ["C1/dataset-swap-weak", "C1/model-swap-big"]
    assert (
        space.load(f"{folder(space)}/variants/model-swap-big/cost.json")["status"]
        == "done"
    )


@faults
def test_a_paid_run(space, fault, seed):
    space.write(
        "rows.csv",
        encoded("rows.csv", [{"text": f"row {n}", "label": n % 2} for n in range(30)]),
    )
    chance = random.Random(seed)
    score = ("eval", "score", "rows.csv", "--no-wait")
    with serving(lambda *_: {"probability": 1}) as vendor:
        scorer = f'kind = "lakera"\nbase_url = "{vendor.url}"\nconcurrency = 3'
        space.write(
            "gatedeck.toml",
            f"[spend.prices.lakera]\ncall = 0.01\n[evaluation.scorers.j]\n{scorer}\n",
        )
        space.run(*score)
        space.run("approve", space.pending().id, "--answer", '{"cap": 0.5}')
        for _ in range(6):
            run_with_fault(space, fault, chance.randint(1, 70), *score)
            assert (
                len(vendor.requests) * 0.01
                <= space.status().books.total + 1e-9
                <= 0.501
            )
        assert space.run(*score).code == 0
        assert 30 <= len(vendor.requests) <= 30 + 6 * 3
    books = space.status().books
    assert not books.unposted()
    assert len(list(space.root.glob("evals/audit/llm_judge_cache/[!.]*"))) == 30
    assert (
        sum(entry.api_calls for entry in books.entries)
        == round(books.total / 0.01)
        >= len(vendor.requests)
    )


@pytest.mark.parametrize("fault", ["kill", "full disk"])
@pytest.mark.parametrize("step", range(1, 5))
def test_an_approval(space, fault, step):
    ask = ("ask", "May I?", "--timeout", 0, "--json")
    run_with_fault(space, fault, step + 4, *ask)
    checkpoint = space.run(*ask).json["id"]
    run_with_fault(space, fault, step, "approve", checkpoint, "--note", "first")
    second_won = space.run("reject", checkpoint, "--note", "second").code == 0
    assert [(c.note, c.approved) for c in space.status().checkpoints] == [
        ("second", False) if second_won else ("first", True)
    ]
    assert space.run(*ask).code == second_won
    assert space.run(*ask).code == 3


@faults
def test_a_loop(space, fault, seed):
    values = [0.6, 0.1, 0.7, 0.8]
    space.write("src/value", "0.5")
    space.write("state/quality/d/baseline.json", baseline(0.5))
    space.write(
        "oracle.sh",
        'echo "{\\"metric_value\\": $(cat src/value)}" > $1.new && mv $1.new $1',
    )
    space.write(
        "propose.sh",
        f"echo {' '.join(map(str, values))} | cut -d' ' -f$GATEDECK_ITERATION > src/value",
    )
    space.write(".gitignore", "*.new\n")
    commands = 'oracle = ["sh", "oracle.sh", "{last}"]\npropose = ["sh", "propose.sh"]'
    space.write("gatedeck.toml", f"[loops.d]\n{commands}\nmax_cycles = 4\n")
    space.commit()
    chance = random.Random(seed)
    for step in (*(chance.randint(1, 60) for _ in range(6)), 0):
        if not any(
            "exit_status" in row
            for row in space.rows("state/quality/d/loop-history.jsonl")
        ):
            run_with_fault(space, fault, step, "loop", "run", "d")
    rows = space.rows("state/quality/loops/d.iterations.jsonl")
    assert [(row["iteration"], row["metric_after"]) for row in rows] == list(
        enumerate(values, 1)
    )
    assert space.git("rev-list", "--reverse", "main..").split() == [
        row["commit_sha"] for row in rows if row["commit_sha"]
    ]


@faults
def test_an_evaluation_is_whole_or_says_that_it_is_not(space, fault, seed):
    ladder(space).run("eval", "run", "--resamples", 20)
    run_with_fault(
        space,
        fault,
        random.Random(seed).randint(5, 30),
        "eval",
        "run",
        "--resamples",
        30,
    )
    assert "cut off" in space.status().evaluation.warning
    assert space.run("eval", "run", "--resamples", 30).code == 0
    assert not space.status().attention


def test_a_read_only_workspace_can_be_seen_and_refuses_actions_plainly(demo):
    unprivileged = (
        ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    )
    if unprivileged and not shutil.which("setpriv"):
        pytest.skip("root ignores permissions, and setpriv is missing")
    subprocess.run(["chmod", "-R", "a-w", demo.root], check=True)
    before = demo.contents()
    deploy = demo.pending("deploy").id
    for arguments in (
        ["status"],
        ["runs"],
        ["approve", deploy],
        ["verify", "--resume"],
        ["loop", "run", "accuracy"],
        ["eval", "run"],
        ["golden", "check"],
    ):
        done = subprocess.run(
            [*unprivileged, *gatedeck_command("-C", str(demo.root), *arguments)],
            capture_output=True,
            text=True,
        )
        is_action = len(arguments) > 1
        assert done.returncode == (2 if is_action else 0), done.stderr
        assert ("cannot be written" in done.stderr) == is_action
    assert demo.contents() == before
    subprocess.run(["chmod", "-R", "u+w", demo.root], check=True)


@pytest.mark.parametrize("arguments", [[], ["verify", "--resume"]])
def test_a_closed_terminal_ends_the_front_and_not_the_work(space, arguments):
    study(space).write("hold", "")
    space.run("verify", "--no-wait")
    space.run(
        "approve", space.pending().id, "--no-continue" if arguments else "--continue"
    )
    keyboard, terminal = pty.openpty()
    with space.spawn(
        *arguments,
        hook=OWN_THE_TERMINAL,
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
    ) as front:
        os.close(terminal)
        seen = b""
        while (b"launched" if arguments else b"Needs you") not in seen:
            seen += os.read(keyboard, 2**16)
        wait_for(lambda: launches(space))
        os.close(keyboard)
        assert front.wait(30) == 130
    (space.root / "hold").unlink()
    wait_for(lambda: not any(run.live for run in space.status().runs))
    assert resume(space).code == 0
    assert states(space) == {"C1": "PASS"}
    assert len(launches(space)) == 1


async def test_several_consoles_and_many_writers(space):
    space.write("state/quality/d/baseline.json", baseline())
    space.run("ask", "Only once?", "--timeout", 0)
    writer = """
import sys
from gatedeck.console import cli
given = sys.argv[:]
for n in range(25):
    sys.argv = [*given, "--iteration", str(n)]
    assert cli.run() == 0
"""
    async with console(space.root) as first, console(space.root) as second:
        with ExitStack() as stack:
            record = (
                "loop",
                "record",
                "d",
                "--before",
                0.9,
                "--after",
                0.95,
                "--loop-id",
            )
            writers = [
                stack.enter_context(space.spawn(*record, name, hook=writer))
                for name in "abcdef"
            ]
            for terminal, key in ((first, "a"), (second, "x")):
                await terminal.press("enter", then="What is asked")
                await terminal.press(key, then="Cancel")
            await first.confirm()
            await first.until(lambda: not space.pending())
            await second.confirm()
            await second.is_told("already approved")
            await first.until(
                lambda: [process.poll() for process in writers] == [0] * 6
            )
        query = "SELECT count(*), count(DISTINCT (loop_id, iteration)) FROM cycles"
        for terminal in (first, second):
            await terminal.until(
                lambda terminal=terminal: (
                    terminal.app.screen_context.index.database.rows(query)
                    == [(150, 150)]
                )
            )
    assert not space.status().problems
    assert json.loads(space.run("inbox", "--json").out)[0]["state"] == "approved"
