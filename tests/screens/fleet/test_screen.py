"""The fleet's screen, and the console as a fleet opens it."""

import shutil
from contextlib import asynccontextmanager, nullcontext

import pytest
from fleets import HANGS, REFUSES, StandInSsh, asking, status_with
from gatedeck.console.app import GatedeckApp
from gatedeck.console.fleet_app import FleetApp
from gatedeck.core.fleet.read import fleet_path
from gatedeck.core.operations import fleet
from helpers import HOSTILE, OPERATOR, VIEWER, baseline
from terminal import Terminal


@pytest.fixture
def ssh(tmp_path, monkeypatch):
    return StandInSsh(tmp_path / "ssh", monkeypatch)


@asynccontextmanager
async def fleet_of(*places, size=(160, 48), actor=OPERATOR, time_limit=60):
    for place in places:
        fleet.add(OPERATOR, str(place))
    app = FleetApp(fleet.watch(None, time_limit), None, actor)
    app.rings = []
    app.bell = lambda: app.rings.append(1)
    app.suspend = nullcontext  # a test has no terminal to hand over
    async with app.run_test(size=size) as pilot:
        yield Terminal(app, pilot)


def titles(terminal):
    return [row.values()[2] for row in terminal.widget("attention").rows]


@pytest.fixture
def two_hosts(ssh):
    ssh.answers(
        "cpu", status_with(("STALE", "Unmeasured"), ("NOVEL", "Of a later kind"))
    )
    ssh.answers("gpu", status_with(("DECIDE", "Deploy?"), ("HALTED", "Stopped")))
    return "cpu:left", "gpu:right"


async def test_the_most_urgent_of_all_is_first_and_selected(two_hosts):
    async with fleet_of(*two_hosts) as terminal:
        await terminal.sees("4 need you", "right DECIDE Deploy?")
        assert titles(terminal) == [
            "Deploy?",
            "Stopped",
            "Unmeasured",
            "Of a later kind",
        ]
        assert terminal.selected("attention")["Title"] == "Deploy?"


async def test_the_preview_has_a_checkpoints_cost_and_its_workspace(demo):
    async with fleet_of(demo.root) as terminal:
        await terminal.click("Deploy 3 variants")
        await terminal.sees_in("preview", "3 of 3 variants", "GPU-hours", "model.py")
        await terminal.sees_in("glance", "1 holds", "log-loss", "oscillating")


async def test_a_new_checkpoint_rings_and_leaves_the_cursor(space, tmp_path):
    other = asking(tmp_path / "other", "First?")
    async with fleet_of(space.root, other.root) as terminal:
        await terminal.until(
            lambda: "First?" in terminal.text and "asking" not in terminal.text
        )
        assert terminal.app.rings == []
        asking(space.root, "Second?")
        await terminal.sees("Second?")
        assert terminal.app.rings == [1]
        assert terminal.app.title == "(2) gatedeck · Fleet"
        assert terminal.selected("attention")["Title"] == "First?"


async def test_a_change_that_gives_no_hint_is_found_by_a_rescan(space):
    space.write("train.py", "v1")
    space.run("ask", "Train?", "--bind", "train.py", "--timeout", 0)
    async with fleet_of(space.root) as terminal:
        await terminal.sees("Train?")
        space.write("train.py", "v2")
        await terminal.sees("all clear")


async def test_a_hanging_host_turns_slow_then_away_and_keeps_its_items(ssh, two_hosts):
    async with fleet_of(*two_hosts, time_limit=4) as terminal:
        await terminal.sees("4 need you")
        ssh.make("gpu", HANGS)
        await terminal.press("ctrl+l", then="1 slow")
        await terminal.sees(
            "1 away", "no answer in 4 s", "old · Deploy?", "away, answered"
        )
        ssh.answers("gpu", status_with())
        await terminal.press("ctrl+l", then="2 need you")


async def test_an_unanswered_fleet_is_not_all_clear(ssh):
    ssh.make("gpu", REFUSES)
    async with fleet_of("gpu:a") as terminal:
        await terminal.sees("Connection refused", "No workspace has answered")
        assert not terminal.shows("all clear")


async def test_a_local_folder_that_vanishes_is_away(space):
    there = asking(space.root / "a", "May I?")
    async with fleet_of(there.root) as terminal:
        await terminal.sees("May I?")
        shutil.rmtree(there.root)
        await terminal.sees("there is no folder")


async def test_what_a_remote_says_stays_text(ssh):
    loops = [{"domain": HOSTILE}]
    status = status_with((HOSTILE, HOSTILE), loops=loops, last_day=[HOSTILE])
    ssh.answers("gpu", status)
    async with fleet_of("gpu:[red]") as terminal:
        await terminal.sees("[/a/b] [PASS]", "[red]")
        await terminal.press("colon", then="Jump to")
        assert "\x1b" not in terminal.text


async def test_the_filter_takes_a_workspaces_name(two_hosts):
    async with fleet_of(*two_hosts) as terminal:
        await terminal.sees("4 need you")
        await terminal.press("slash", *"right", then="2 of 4 match")


async def test_jump_selects_a_workspace(two_hosts):
    async with fleet_of(*two_hosts) as terminal:
        await terminal.sees("4 need you")
        await terminal.press("colon", *"left", "enter")
        await terminal.sees_in("glance", "cpu:left")
        await terminal.sees_in("preview", "STALE Unmeasured")


@pytest.mark.parametrize("size", [(160, 48), (80, 24), (44, 20)])
async def test_every_panel_and_the_help_can_be_reached(two_hosts, size):
    async with fleet_of(*two_hosts, size=size) as terminal:
        await terminal.sees("4 need you", "Enter Open")
        await terminal.press("tab", then="Id Deploy?")
        await terminal.press("tab", then="Workspace State")
        await terminal.press("tab", then="Place cpu:left")
        await terminal.press("question_mark", then="Ask every workspace now")


@pytest.mark.slow
async def test_the_screen_follows_the_fleets_file(two_hosts):
    async with fleet_of() as terminal:
        await terminal.sees("No workspaces yet")
        fleet.add(OPERATOR, "gpu:right")
        await terminal.sees("Deploy?")
        fleet_path().write_text("{")
        await terminal.sees("the list cannot be read", "Deploy?")


async def test_the_item_the_theme_and_read_only_carry_over(ssh, two_hosts):
    async with fleet_of(*two_hosts, actor=VIEWER) as terminal:
        await terminal.sees("4 need you", "read-only")
        await terminal.press("T", "j", "enter")
        (call,) = await terminal.until(lambda: [c for c in ssh.calls() if "-t" in c])
    assert "GATEDECK_FLEET_ITEM=Stopped " in call[-1]
    assert call[-1].endswith("gatedeck -C right --theme light --read-only")


async def test_a_failure_to_open_is_told(ssh, two_hosts):
    async with fleet_of(*two_hosts) as terminal:
        await terminal.sees("4 need you")
        ssh.make("gpu", REFUSES)
        await terminal.press("enter")
        await terminal.is_told("or was cut off: ssh failed: connect to host")


async def test_a_host_that_is_away_gets_the_terminal_only_on_a_second_enter(ssh):
    ssh.make("gpu", REFUSES)
    async with fleet_of("gpu:a") as terminal:
        await terminal.sees("1 away")
        await terminal.press("tab", "enter")
        await terminal.is_told("Enter again")
        assert not [call for call in ssh.calls() if "-t" in call]
        await terminal.press("enter")
        await terminal.is_told("could not be opened")


# The console that a fleet opens.


@asynccontextmanager
async def opened_at(space, item_id, size=(80, 24)):
    app = GatedeckApp(space.workspace, OPERATOR, start_at=item_id, is_in_fleet=True)
    async with app.run_test(size=size) as pilot:
        yield Terminal(app, pilot)


async def test_the_console_opens_at_an_item_that_is_no_checkpoint(space):
    for name in ("a", "b"):
        space.write(f"state/quality/{name}/baseline.json", baseline())
    space.run("loop", "halt", "b", "--reason", "look first")
    (item,) = [each for each in space.status().attention if each.label == "HALTED"]
    async with opened_at(space, item.id, size=(160, 48)) as terminal:
        await terminal.until(lambda: terminal.screen_name == "LoopsScreen")
        await terminal.sees("look first")


async def test_escape_from_the_item_leads_back_to_the_fleet(space):
    checkpoint = asking(space.root, "May I?").pending()
    async with opened_at(space, checkpoint.id, size=(40, 20)) as terminal:
        await terminal.until(lambda: terminal.screen_name == "DecisionScreen")
        await terminal.sees("q Fleet", "a Approve")
        await terminal.press("escape")
        assert terminal.app.return_code == 0


async def test_an_item_that_is_settled_by_now_leaves_the_overview(space):
    async with opened_at(space, "gone") as terminal:
        await terminal.is_told("no longer needs you")


async def test_a_damaged_question_is_not_all_clear(tmp_path):
    space = asking(tmp_path / "one", "Launch?")
    next(space.root.glob("state/checkpoints/*/request.json")).write_text('{"cut')
    async with fleet_of(space.root) as terminal:
        await terminal.sees("1 to check", "1 problem with its files")
        assert not terminal.shows("all clear")


async def test_a_folder_that_only_holds_workspaces_is_not_all_clear(tmp_path):
    (tmp_path / "all").mkdir()
    asking(tmp_path / "all/one", "Launch?")
    async with fleet_of(tmp_path / "all") as terminal:
        await terminal.sees("1 to check", "no workspace; if it holds some")
        assert not terminal.shows("all clear")


async def test_a_phone_shows_the_kind_of_each_item(two_hosts):
    async with fleet_of(*two_hosts, size=(50, 20)) as terminal:
        await terminal.sees("right DECIDE Deploy?")
