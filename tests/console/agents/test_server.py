"""The MCP server, through the official client."""

import asyncio
import json
import os
from contextlib import asynccontextmanager
from dataclasses import replace

import psutil
import pytest
from gatedeck.console.agents import tools as tool_module
from gatedeck.console.agents.server import make_server
from gatedeck.console.agents.tools import AgentTools
from gatedeck.core.base.process import gatedeck_command
from helpers import AGENT, foreign_claim, wait_for
from mcp import Client, StdioServerParameters
from searches import LEDGER, ORACLE, oracle_runs, outside
from stepping import make_stepped
from terminal import console

PAUSING = 'echo $$ > "$OUTSIDE/pid"; while [ -e "$OUTSIDE/pause" ]; do sleep 0.02; done'


def over_stdio(space):
    command, *arguments = gatedeck_command("mcp")
    return Client(
        StdioServerParameters(
            command=command, args=arguments, cwd=space.root, env=dict(os.environ)
        )
    )


@asynccontextmanager
async def in_process(space, actor=AGENT):
    tools = AgentTools(space.workspace, actor)
    try:
        async with Client(make_server(tools)) as client:
            yield client
    finally:
        tools.work.stop()


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return json.loads(result.content[0].text)


async def error_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.mark.slow
async def test_an_agent_takes_three_steps_and_is_answered_in_the_console(space):
    make_stepped(space)
    plan = {"variants": [{"id": "small", "gpu_hours": 2}, {"id": "big"}]}
    question = {"title": "Scale up", "kind": "deploy", "plan": plan, "bind": ["src"]}
    async with over_stdio(space) as client:
        value = (await call(client, "brief", domain="score"))["metric_value"]
        kept = []
        for change in (2, -1, 1):
            space.write("src/value", str(value + change))
            outcome = await call(
                client, "step", domain="score", description=f"{change:+}"
            )
            kept.append(outcome["kept"])
            value = outcome["brief"]["metric_value"]
        assert kept == [True, False, True]
        assert value == 4

        pending = await call(client, "ask", **question, timeout=0)
        assert pending["state"] == "pending"
        waiting = asyncio.create_task(call(client, "ask", **question))
        async with console(space.root, size=(160, 48)) as terminal:
            await terminal.sees("Scale up")
            await terminal.press("enter", then="Approve ticked")
            await terminal.sees_in("variants", "big")
            await terminal.press("j", "space", "a")
            await terminal.confirm()
            decided = await waiting
    assert decided["id"] == pending["id"]
    assert decided["decision"] == "approve"
    assert decided["answer"] == {"variants": ["small"]}
    assert len(space.rows(LEDGER)) == 3


async def test_no_tool_decides_or_overrides(space):
    async with in_process(space) as client:
        listed = (await client.list_tools()).tools
    schemas = {tool.name: tool.input_schema for tool in listed}
    assert set(schemas) == {"status", "gate", "step", "brief", "ask", "claims"}
    assert not {"subject", "repin"} & set(schemas["gate"].get("properties", ()))
    assert all(tool.description for tool in listed)


async def test_it_answers_as_the_commands_do(space):
    make_stepped(space)
    foreign_claim(space, variants=[{"supports": True}])
    space.commit()
    async with in_process(space) as client:
        assert await call(client, "status") == space.run("status", "--json").json
        assert await call(client, "claims") == space.run("claims", "--json").json
        for after in (0, 2):
            verdict = await call(client, "gate", domain="score", after=after)
            assert (
                verdict == space.run("gate", "score", "--after", after, "--json").json
            )


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("gate", {"domain": "score", "after": "NaN"}, "finite"),
        ("gate", {"domain": "../up"}, "not a valid domain"),
        ("brief", {"domain": "other"}, "score"),
        ("step", {"domain": "score", "description": " "}, "description is empty"),
        ("claims", {"claim": "C9"}, "there is no claim C9"),
        ("ask", {"title": "t", "bind": ["gone.sh"]}, "cannot bind gone.sh"),
        ("ask", {"title": "t", "bind": ["a\0/b"]}, "NUL"),
        ("ask", {"title": "t", "detail": "x" * 9 * 2**20}, "8 MiB"),
    ],
)
async def test_bad_input_gets_its_cure(space, tool, arguments, message):
    make_stepped(space)
    async with in_process(space) as client:
        assert message in await error_of(client, tool, **arguments)


async def test_read_only_looks_and_does_nothing(space):
    make_stepped(space)
    async with in_process(space, replace(AGENT, read_only=True)) as client:
        assert (await call(client, "brief", domain="score"))["metric_value"] == 1
        assert "read-only" in await error_of(client, "ask", title="t")


async def test_no_wait_is_longer_than_a_client_allows(space, monkeypatch):
    monkeypatch.setattr(tool_module, "_LONGEST_WAIT", 0)
    async with in_process(space) as client:
        assert (await call(client, "ask", title="t", timeout=1e6))["state"] == "pending"


async def test_a_secret_reaches_no_client_even_from_a_bug(space, secret, monkeypatch):
    def crash(_workspace):
        raise ValueError(secret)

    monkeypatch.setattr(tool_module, "current_status", crash)
    async with in_process(space) as client:
        assert "ValueError('[redacted]')" in await error_of(client, "status")
        assert secret not in str(await call(client, "ask", title=secret, timeout=0))


@pytest.fixture
def slow(space):
    make_stepped(space, oracle=f"{PAUSING}\n{ORACLE}")
    outside(space, "pause").touch()
    space.write("src/value", "2")
    return space


async def test_a_long_step_is_joined_and_not_run_twice(slow):
    step = {"domain": "score", "description": "two"}
    async with in_process(slow) as client:
        assert (await call(client, "step", **step, timeout=0))["state"] == "running"
        assert "still running" in await error_of(client, "gate", domain="score")
        assert (await call(client, "status"))["format"] == 1
        outside(slow, "pause").unlink()
        assert (await call(client, "step", **step))["kept"]
    assert len(oracle_runs(slow)) == 1 + 1  # the base, and the edit


async def test_a_verdict_that_nobody_fetched_is_not_given_for_another_edit(slow):
    gate = {"domain": "score", "measure": True}
    tools = AgentTools(slow.workspace, AGENT)
    async with Client(make_server(tools)) as client:
        await call(client, "gate", **gate, timeout=0)
        outside(slow, "pause").unlink()
        wait_for(tools.work._future.done)
        slow.write("src/value", "0")
        assert (await call(client, "gate", **gate))["verdict"] == "reject"


async def test_a_step_that_nobody_fetched_is_not_given_for_another_edit(slow):
    step = {"domain": "score", "description": "tune"}
    tools = AgentTools(slow.workspace, AGENT)
    async with Client(make_server(tools)) as client:
        await call(client, "step", **step, timeout=0)
        outside(slow, "pause").unlink()
        wait_for(tools.work._future.done)
        slow.write("src/value", "0")
        assert (await call(client, "step", **step))["after_metric"] == 0


@pytest.mark.slow
async def test_hanging_up_ends_the_measurement_and_keeps_the_edit(slow):
    pid = outside(slow, "pid")
    async with over_stdio(slow) as client:
        await call(client, "step", domain="score", description="two", timeout=0)
        oracle = psutil.Process(int(wait_for(lambda: pid.exists() and pid.read_text())))
    wait_for(lambda: not oracle.is_running())
    assert slow.read("src/value") == "2"
    assert slow.rows(LEDGER) == []
