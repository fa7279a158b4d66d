"""An approval says where each key would go."""

import pytest
from gatedeck.core.spend.approval import SpendItem
from judging import SCORE, ask_and_approve, set_up_judge
from terminal import console
from vendor import serving

WARNING = "LLM_API_KEY would go to 127.0.0.1 over plain HTTP, not to OpenAI"


@pytest.fixture
def server():
    with serving(lambda *_: {"probability": 0.5}) as served:
        yield served


def test_every_command_that_shows_the_approval_warns(space, server, secret):
    set_up_judge(space, server)
    assert WARNING in space.run(*SCORE, "--dry-run").err
    assert WARNING in space.run(*SCORE).err
    checkpoint_id = space.pending().id
    assert WARNING in space.run("inbox").out
    assert WARNING in space.run("inbox", checkpoint_id).out
    assert WARNING in space.run("approve", checkpoint_id).err


async def test_the_approval_screen_warns(space, server, secret):
    set_up_judge(space, server)
    space.run(*SCORE)
    async with console(space.root) as terminal:
        await terminal.press("enter", then="Scorers")
        await terminal.sees(f"⚠ {WARNING}")


def test_a_free_server_needs_no_approval_but_warns(space, server, secret):
    set_up_judge(space, server, rows=1, price="call = 0")
    assert WARNING in space.run(*SCORE).err


def test_an_approval_without_the_warning_lets_no_key_out(space, server, monkeypatch):
    set_up_judge(space, server)
    assert "warning" not in ask_and_approve(space).err
    monkeypatch.setenv("LLM_API_KEY", "sk-set-afterwards")
    assert space.run(*SCORE).code == 3
    assert not server.requests


def test_nor_does_one_that_is_half_used(space, server, monkeypatch):
    set_up_judge(space, server, more="concurrency = 1")
    ask_and_approve(space)
    server.faults = [None, 401]
    assert space.run(*SCORE).code == 2
    monkeypatch.setenv("LLM_API_KEY", "sk-set-afterwards")
    assert space.run(*SCORE).code == 3
    assert len(server.requests) == 2


def test_an_approval_of_a_release_that_recorded_no_host_holds(
    space, server, secret, monkeypatch
):
    def as_released(vendor, name):
        return SpendItem(name=name, model=vendor.model, price=vendor.price)

    set_up_judge(space, server, rows=2)
    with monkeypatch.context() as older:
        older.setattr("gatedeck.core.llm.vendors.Vendor.spend_item", as_released)
        ask_and_approve(space)
    assert space.run(*SCORE).code == 0
