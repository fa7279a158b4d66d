"""The agent presets as back ends of the roles, played by stand-ins."""

import json
import os
import sys
from pathlib import Path

import pytest
import role_agent
from studies import folder, states, study, verify

# Answers as `role_agent` does, in the output format of the program that it is called.
STAND_IN = f"""#!{sys.executable}
import json, os, re, sys
sys.path.insert(0, {str(Path(role_agent.__file__).parent)!r})
from role_agent import reply

name = os.path.basename(sys.argv[0])
prompt = open(sys.argv[2]).read() if name == "aider" else sys.stdin.read()
open("asked", "a").write(json.dumps([sys.argv[1:], prompt]) + "\\n")
role = re.search(r"Role: (\\w+)", prompt)[1]
text = json.dumps(reply(role, json.loads(prompt.splitlines()[-1]), {{}}))
if name == "claude":
    failed = os.path.exists("down")
    result = "Overloaded" if failed else f"Here it is: {{text}}"
    print(json.dumps({{"is_error": failed, "result": result, "total_cost_usd": 0.25}}))
elif name == "codex":
    print(json.dumps({{"item": {{"type": "agent_message", "text": text}}}}))
    usage = {{"input_tokens": 250_000, "output_tokens": 0}}
    print(json.dumps({{"type": "turn.completed", "usage": usage}}))
else:
    print(text, "Tokens: 1k sent. Cost: $0.25 message, $0.25 session.", sep="\\n")
"""
READ_ONLY = {"claude": "Read,Glob,Grep", "codex": "read-only", "aider": "--dry-run"}


@pytest.fixture(autouse=True)
def stand_ins(tmp_path_factory, monkeypatch):
    programs = tmp_path_factory.mktemp("bin")
    for name in READ_ONLY:
        (programs / name).write_text(STAND_IN)
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{programs}:{os.environ['PATH']}")


@pytest.mark.slow
@pytest.mark.parametrize("agent", READ_ONLY)
def test_an_agent_plays_every_role_and_is_booked(space, agent):
    settings = f'backend = "{agent}"\nagent_options = ["--model", "m"]'
    study(space, verify=settings, more="[spend.prices.codex]\ninput = 1\noutput = 1")
    result = verify(space)
    assert result.code == 0, result.err
    assert states(space) == {"C1": "PASS"}
    verdict = space.load(f"{folder(space)}/variants/model-swap-idea0/verdict.json")
    assert verdict["backend"] == agent

    asked = space.rows("asked")
    assert all(READ_ONLY[agent] in options for options, _ in asked)
    assert all(options[-2:] == ["--model", "m"] for options, _ in asked)
    assert "a seventh, leakage" in json.dumps(asked)
    total = space.run("status", "--json").json["spend"]["total_usd"]
    assert total == pytest.approx(0.25 * len(asked))


def test_it_stops_at_max_usd(space):
    result = verify(study(space, verify='backend = "claude"\nmax_usd = 0.5'))
    assert result.code == 1
    assert "reached the cap of $0.50" in result.err
    assert len(space.rows("asked")) == 2


def test_an_agents_own_error_is_shown(space):
    study(space, verify='roles = {audit = "claude"}').write("down", "")
    result = verify(space)
    assert result.code == 2
    assert "claude failed: Overloaded" in result.err
