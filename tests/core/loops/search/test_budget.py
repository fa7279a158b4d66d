"""The presets, against stand-ins that print what the vendors document."""

import json
import os
import sys

import pytest
from helpers import wait_for
from searches import make_search, needs_you, outside, reasons, search, verdicts

STAND_IN = """#!{python} -S
import json, os, signal, sys, time
from pathlib import Path
outside = Path({outside!r})
call = {{"arguments": sys.argv[1:], "stdin": sys.stdin.read()}}
with (outside / "calls").open("a") as calls:
    print(json.dumps(call), file=calls)
value = Path("src/value")
value.write_text(str(int(value.read_text()) + 1))
{body}
"""
CLAUDE = {
    "type": "result",
    "subtype": "success",
    "is_error": False,
    "result": "I widened it.\n\n**Summary:** widen the layer\n",
    "total_cost_usd": 0.4,
}
CODEX = [
    {"type": "thread.started", "thread_id": "t"},
    {
        "type": "item.completed",
        "item": {"type": "agent_message", "text": "widen the layer"},
    },
    {
        "type": "turn.completed",
        "usage": {"input_tokens": 100_000, "output_tokens": 20_000},
    },
]
AIDER = """Summary: widen the layer
Tokens: 12k sent, 133 received. Cost: $0.10 message, $0.10 session.
Tokens: 14k sent, 200 received. Cost: $0.30
message, $0.40 session.
Applied edit to src/value"""
CODEX_PRICE = "[spend.prices.codex]\ninput = 2\noutput = 10"


def prints(*documents):
    text = "\n".join(d if isinstance(d, str) else json.dumps(d) for d in documents)
    return f"print({text!r}, flush=True)"


@pytest.fixture
def stand_in(space, monkeypatch):
    """Makes a search whose agent is a script that runs `body`."""

    def make(agent, body, **settings):
        script = STAND_IN.format(
            python=sys.executable, outside=str(space.root.parent), body=body
        )
        space.write(f"../bin/{agent}", script).chmod(0o755)
        monkeypatch.setenv("PATH", f"{outside(space, 'bin')}:{os.environ['PATH']}")
        return make_search(space, agent=agent, **{"max_cycles": 2, **settings})

    return make


@pytest.mark.parametrize(
    ("agent", "body", "arguments"),
    [
        (
            "claude",
            prints(CLAUDE),
            "-p --output-format json --permission-mode acceptEdits --max-budget-usd 5",
        ),
        ("codex", prints(*CODEX), "exec - --json --sandbox workspace-write"),
        (
            "aider",
            f"Path('.aider.chat.history.md').touch(); {prints(AIDER)}",
            "--yes-always --no-auto-commits --no-dirty-commits --no-gitignore",
        ),
    ],
)
def test_a_preset_edits_describes_and_is_booked(
    space, stand_in, agent, body, arguments
):
    stand_in(agent, body, extra=CODEX_PRICE, agent_options=["--model", "m"])
    summary = search(space)
    assert (summary["metric_after"], summary["usd"]) == (3, 0.8)
    assert [row["description"] for row in verdicts(space)] == ["widen the layer"] * 2
    call = space.rows("../calls")[0]
    assert " ".join(call["arguments"]).endswith(f"{arguments} --model m")
    prompt = call["stdin"] or space.read(call["arguments"][1])
    assert "so that score gets higher" in prompt
    assert f"{agent} in score,,0.800000,0,2" in space.read("evals/cost_ledger.csv")
    assert space.status().books.total == 0.8


@pytest.mark.parametrize("workers", [1, 4])
def test_the_cap_is_not_passed(space, stand_in, workers):
    stand_in("claude", prints(CLAUDE), max_usd=1, max_cycles=9, workers=workers)
    summary = search(space)
    assert summary["reason"] == "reached the cap of $1.00: $0.80 spent"
    assert [call["arguments"][-1] for call in space.rows("../calls")] == ["1", "0.6"]


def test_the_workspaces_hard_limit_ends_it_too(space, stand_in):
    stand_in("claude", prints(CLAUDE), extra="[spend]\nhard_limit = 5.2")
    summary = search(space)
    assert summary["cycles_ran"] == 1
    assert "hard limit" in summary["reason"]


def test_an_unknown_cost_is_never_zero(space, stand_in):
    result = stand_in("codex", prints(*CODEX)).run("loop", "run", "score")
    assert "the cost of 2 tries is unknown" in result.out
    assert "$0" not in result.out
    assert space.status().books.rows_of_unknown_cost == 2


def test_an_unknown_cost_counts_against_the_cap(space, stand_in):
    stand_in("aider", prints("no cost line"), max_usd=10, max_cycles=9)
    assert "2 tries of unknown cost" in search(space)["reason"]


def test_a_cap_that_could_not_be_kept_is_refused(space, stand_in):
    result = stand_in("codex", "", max_usd=5).run("loop", "run", "score")
    assert result.code == 2
    assert "[spend.prices.codex]" in result.err


@pytest.mark.parametrize("part", ["", "input = 2", "output = 10"])
def test_a_price_with_a_part_left_out_keeps_no_cap(space, stand_in, part):
    stand_in("codex", prints(*CODEX), max_usd=5)
    config = space.read("gatedeck.toml")
    space.write("gatedeck.toml", f"{config}\n[spend.prices.codex]\n{part}")
    result = space.run("loop", "run", "score")
    assert result.code == 2
    assert "[spend.prices.codex]" in result.err


def test_a_price_with_a_part_left_out_gives_an_unknown_cost(space, stand_in):
    stand_in("codex", prints(*CODEX))
    config = space.read("gatedeck.toml")
    space.write("gatedeck.toml", f"{config}\n[spend.prices.codex]\ninput = 2")
    search(space)
    assert space.status().books.rows_of_unknown_cost == 2


@pytest.mark.parametrize(
    ("agent", "reply", "cause"),
    [
        (
            "claude",
            CLAUDE | {"is_error": True, "result": "Not logged in"},
            "Not logged",
        ),
        ("claude", {"is_error": True, "subtype": "error_max_budget_usd"}, "max_budget"),
        ("claude", "Usage: claude", "no result"),
        ("codex", {"type": "turn.failed", "error": {"message": "limit"}}, "limit"),
    ],
)
def test_an_agent_that_says_it_failed_has_failed(space, stand_in, agent, reply, cause):
    search(stand_in(agent, prints(reply), max_cycles=3))
    assert reasons(space) == ["proposer_failed"] * 3
    assert cause in needs_you(space)["unmeasured:score"].detail


def test_an_agent_that_runs_out_of_time_can_still_say_what_it_cost(space, stand_in):
    body = f"try:\n    time.sleep(600)\nexcept KeyboardInterrupt:\n    {prints(CLAUDE)}"
    # A shell starts its background jobs with SIGINT ignored, which children inherit.
    body = f"signal.signal(signal.SIGINT, signal.default_int_handler)\n{body}"
    stand_in("claude", body, propose_timeout_seconds=3, max_cycles=1)
    assert search(space)["usd"] == 0.4
    assert "timed out" in verdicts(space)[0]["diagnostic"]


@pytest.mark.slow
def test_an_edit_that_a_kill_cut_short_is_booked_once_as_unknown(space, stand_in):
    body = f"(outside / 'go').exists() or time.sleep(600)\n{prints(CLAUDE)}"
    stand_in("claude", body, max_cycles=1)
    with space.spawn("loop", "run", "score"):
        wait_for(outside(space, "calls").exists)
    assert space.status().books.total == 5
    outside(space, "go").touch()
    summary = search(space)
    assert (summary["usd"], summary["tries_of_unknown_cost"]) == (0.4, 1)
    books = space.status().books
    assert (books.total, books.rows_of_unknown_cost) == (0.4, 1)
