"""A search from the console: starting, watching and steering it, and the morning after."""

import pytest
from helpers import HOSTILE
from searches import (
    CRASH,
    ORACLE,
    brief,
    make_search,
    outside,
    search,
    set_value,
    wait_until,
)
from terminal import console

pytestmark = pytest.mark.slow


async def test_start_watch_steer_and_halt(space):
    slow = f"echo 'echo epoch one of many; {wait_until('go')}' > src/code"
    edits = [slow, f"echo thinking hard; {wait_until('next')}"]
    edits += [wait_until("halted"), "true"]
    make_search(space, *edits, workers=2)
    async with console(space.root, size=(120, 36)) as terminal:
        await terminal.press("3", then="s Start")
        await terminal.press("s", then="2 worktrees of its own")
        await terminal.confirm()
        await terminal.sees_in("workers", "measuring", "proposing", "edit 1")
        logs = {"1": "epoch one of many", "2": "thinking hard"}
        for key in ("g", "G"):
            await terminal.press(key)
            await terminal.sees_in(
                "log", logs[str(terminal.selected("workers")["Try"])]
            )

        await terminal.press("A", then="A note for the proposer")
        await terminal.press(*"wider")
        await terminal.confirm()
        await terminal.sees_in("gain", "Your notes wider")
        outside(space, "go").touch()
        await terminal.until(outside(space, "brief-3.json").exists)
        await terminal.press("H", then="finishes its cycle")
        await terminal.press(*"bed")
        await terminal.confirm()
        await terminal.sees_in("gain", "halting")
        outside(space, "next").touch()
        outside(space, "halted").touch()
        await terminal.sees_in("gain", "kept 0 of 3 tries", "halted: bed")
    assert brief(space, 3)["notes"] == ["wider"]


async def test_the_morning_after_confirm_review_and_merge(space):
    search(make_search(space, set_value(2), "echo 3 > src/a"))
    async with console(space.root, size=(120, 36)) as terminal:
        await terminal.sees("UNCONFIRMED", "It claims +4, 1 → 5")
        await terminal.press("enter", then="2 edits in all")
        await terminal.sees_in("diff", "src/a", "+3", "src/value", "+2")
        await terminal.press("B", then="has not been measured again")
        await terminal.press("escape", "c", then="gatedeck confirm score --seeds 5")
        await terminal.press("tab", "y", then="--seeds 5 --each")
        await terminal.confirm(then="The gain is reproducible")
        await terminal.press("escape")
        await terminal.sees_in("gain", "confirmed", "claimed", "measured again")
        await terminal.sees_in("edits", "edit 2 +3 +3")
        await terminal.press("B", then="Its gain is confirmed")
        await terminal.confirm()
        await terminal.is_told("Merged 2 commits into main.")
        await terminal.sees_in("gain", ", merged")
        await terminal.sees_in("top", "all clear")
    assert space.read("src/a") == "3\n"


@pytest.mark.parametrize("size", [(44, 30), (80, 24), (160, 48)])
async def test_an_overfitted_gain_is_one_key_away_at_any_size(space, size):
    edit = f'{set_value(2)}; cat "$OUTSIDE/hostile"'
    outside(space, "hostile").write_text(HOSTILE)
    holdout = ["echo", "score: 1"]
    search(make_search(space, edit, holdout=holdout, confirm_at_end=True))
    async with console(space.root, size=size, read_only=True) as terminal:
        await terminal.sees("OVERFIT")
        await terminal.press("enter")
        await terminal.sees_in("gain", "overfit", "claimed", "on the hold-out")
        await terminal.sees_in("edits", "[/a/b] [PASS]")
        assert "Merge" not in terminal.panels["keys"]


async def test_a_crashed_try_shows_its_diff_and_its_own_log(space):
    search(make_search(space, CRASH, oracle="echo loading the data" + ORACLE))
    async with console(space.root, size=(120, 36)) as terminal:
        await terminal.press("3", then="newest first")
        await terminal.press("enter")
        await terminal.sees_in("tries", "crash")
        await terminal.sees_in("preview", "src/code", "+echo Traceback")
        await terminal.press("]", "]")
        await terminal.sees_in("preview", "loading the data", "Traceback: boom")
