"""The chart, the list and the preview of the Loops screen, working together."""

import pytest
from domains import BASELINE, FOLDER, LEDGER
from helpers import baseline, ledger_line
from runner_helpers import make_loop, run_to_end, set_value
from terminal import console

WIDE = (140, 40)
CHART_CURSOR = "◉"


@pytest.fixture
def two_runs(space):
    """Tries 1 to 3 in one run and 4 to 5 in another. Each gains 0.1."""
    space.write(BASELINE, baseline(0.1))
    for number in range(1, 6):
        run = "first" if number <= 3 else "second"
        values = (number / 10, (number + 1) / 10)
        space.append(LEDGER, ledger_line(number, *values, loop_id=run))
    return space


def listed_tries(terminal):
    return [row.values()[0] for row in terminal.widget("tries").rows]


def chart_cursor(terminal):
    return terminal.place_of(CHART_CURSOR, within="chart")


def colours_in_chart(terminal):
    region = terminal.widget("chart").content_region
    return {
        terminal.style_at(x, y).color
        for x in region.column_range
        for y in region.line_range
    }


async def open_tries(terminal):
    await terminal.press("3", then="newest first")
    await terminal.press("enter", then="[Diff]")


async def is_on_try(terminal, number):
    """Wait until both the list and the preview are on a try."""
    await terminal.until(lambda: terminal.selected("tries").get("Try") == number)
    await terminal.sees_in("preview", f"src/edit{number}.py")


async def test_moving_in_the_list_moves_the_chart_and_the_preview(two_runs):
    async with console(two_runs.root, WIDE) as terminal:
        await open_tries(terminal)
        x_of_last, y_of_last = chart_cursor(terminal)
        await terminal.press("j", "j")
        await is_on_try(terminal, 3)
        x, y = chart_cursor(terminal)
        assert x < x_of_last
        assert y > y_of_last


async def test_keys_in_the_chart_move_the_list_and_the_preview(two_runs):
    async with console(two_runs.root, WIDE) as terminal:
        await open_tries(terminal)
        await terminal.press("shift+tab", "h", "h", "h")
        await is_on_try(terminal, 2)
        await terminal.press("l")
        await is_on_try(terminal, 3)


async def test_a_click_on_the_chart_selects_the_try_that_is_drawn_there(two_runs):
    async with console(two_runs.root, WIDE) as terminal:
        await terminal.press("3", then="newest first")
        first_point = terminal.place_of("●", within="chart")
        await terminal.pilot.click(offset=first_point)
        # The topmost point but for the cursor's is that of the last try but one.
        await is_on_try(terminal, 4)
        assert chart_cursor(terminal) == first_point


async def test_the_row_of_a_run_narrows_the_tries_to_that_run(two_runs):
    async with console(two_runs.root, WIDE) as terminal:
        await terminal.press("3", then="5 tries, newest first")
        await terminal.press("j", then="run 2 of 2")
        assert listed_tries(terminal) == [5, 4]
        await terminal.press("j", then="run 1 of 2")
        assert listed_tries(terminal) == [3, 2, 1]
        await terminal.press("g", then="5 tries, newest first")


@pytest.mark.slow
async def test_sorting_finds_the_extremes_beyond_the_listed_page(space):
    extremes = {7: 0.01, 9: 0.99}
    lines = [ledger_line(n, after=extremes.get(n, 0.6)) for n in range(1, 451)]
    space.write(LEDGER, "".join(lines))
    async with console(space.root, WIDE) as terminal:
        await open_tries(terminal)
        assert 9 not in listed_tries(terminal)
        await terminal.press("S", "S", then="Value ▲")
        await is_on_try(terminal, 7)
        assert len(listed_tries(terminal)) == 450
        await terminal.press("I", then="Value ▼")
        await is_on_try(terminal, 9)


@pytest.mark.slow
async def test_two_marked_tries_show_the_diff_between_them(space):
    make_loop(space, *map(set_value, (0.6, 0.7, 0.8)))
    run_to_end(space)
    async with console(space.root, WIDE) as terminal:
        await open_tries(terminal)
        await terminal.sees_in("preview", "-0.7", "+0.8")
        await terminal.press("space", "j", "j", "space", "k")
        await terminal.settle()
        await terminal.sees("From try 1 to try 3")
        await terminal.sees_in("preview", "0.6 → 0.8", "-0.6", "+0.8")
        await terminal.press("escape")
        await terminal.sees_in("preview", "-0.6", "+0.7")


async def test_an_overlay_keeps_one_run_on_the_chart_of_another(two_runs):
    async with console(two_runs.root, WIDE) as terminal:
        await terminal.press("3", then="newest first")
        await terminal.press("j", then="run 2 of 2")
        await terminal.press("O", then="kept as an overlay")
        await terminal.press("j", then="run 1 of 2")
        await terminal.sees("d, run 2 of 2")
        x, y = terminal.place_of("d, run 2 of 2")
        colour_in_legend = terminal.style_at(x - 2, y).color
        assert colour_in_legend in colours_in_chart(terminal)
        await terminal.press("O")
        await terminal.until(lambda: not terminal.shows("run 2 of 2"))
        assert colour_in_legend not in colours_in_chart(terminal)


async def test_each_unmeasured_snapshot_gives_its_reason(space):
    space.write(BASELINE, baseline())
    space.write(f"{FOLDER}/2026-06-01.json", {"score": 0.912345678})
    for day, reason in ((2, "index_absent"), (3, "runner_offline")):
        snapshot = {"degraded": True, "degraded_reason": reason}
        space.write(f"{FOLDER}/2026-06-0{day}.json", snapshot)
    async with console(space.root, WIDE) as terminal:
        await terminal.press("3", then="3 snapshots")
        await terminal.sees_in("tries", "runner_offline", "index_absent", "0.9123")
        await terminal.press("enter", "j", then="Snapshot of 2026-06-02")
        await terminal.sees_in("preview", "Not measured degraded: index_absent")
        await terminal.press("j")
        await terminal.sees_in("preview", "Value 0.912345678")


async def test_a_row_of_the_timeline_opens_its_try(two_runs):
    async with console(two_runs.root, WIDE) as terminal:
        await terminal.click("new best 0.3")
        await terminal.press("enter", then="newest first")
        await is_on_try(terminal, 2)


@pytest.mark.parametrize(
    ("lower", "steps", "title"),
    [
        (False, [(0.1, 0.2), (0.2, 0.3)], "best 0.1 → 0.3"),
        (True, [(0.9, 0.5)], "best 0.9 → 0.5"),
        (False, [(0.5, 0.49), (0.49, 0.6)], "best 0.49 → 0.6"),
    ],
    ids=["two gains", "one gain", "a small loss that was kept"],
)
async def test_the_chart_counts_progress_from_before_the_first_edit(
    space, lower, steps, title
):
    space.write(BASELINE, baseline(steps[0][0], lower=lower))
    for number, step in enumerate(steps, 1):
        space.append(LEDGER, ledger_line(number, *step))
    async with console(space.root, size=WIDE) as terminal:
        await terminal.press("3", then=title)
