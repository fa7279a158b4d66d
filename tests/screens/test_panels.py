"""What works on every screen: clicks, copying, the zoom, and a narrow terminal."""

import string

import pytest
from domains import BASELINE, LEDGER
from helpers import Space, baseline, ledger_line
from terminal import console
from textual import events
from textual.keys import _character_to_key

WIDE = (140, 40)
PHONE = (44, 30)
LONG_NAME = "ranker-ablation-of-the-second-stage-with-seed-17"
LOOP_PANELS = ["loops", "chart", "tries", "preview"]


def write_loop(space):
    space.write(BASELINE, baseline())
    for number, value in enumerate([0.7, 0.9, 0.812345678901], 1):
        space.append(LEDGER, ledger_line(number, after=value))
    return space


@pytest.fixture
def loop(space):
    return write_loop(space)


def visible_panels(terminal):
    return [name for name in LOOP_PANELS if name in terminal.panels]


@pytest.mark.parametrize(
    ("size", "label"), [(WIDE, "Loops"), ((80, 24), "Loops"), (PHONE, "3")]
)
async def test_a_click_on_a_top_tab_opens_its_screen(loop, size, label):
    async with console(loop.root, size) as terminal:
        await terminal.click(label, within="top")
        await terminal.until(lambda: terminal.screen_name == "LoopsScreen")


async def test_a_click_on_a_panels_tab_shows_it(loop):
    async with console(loop.root, WIDE) as terminal:
        await terminal.press("3", then="newest first")
        await terminal.press("enter", then="[Diff]")
        await terminal.click("Numbers")
        await terminal.sees("[Numbers]", "After 0.812345678901")


@pytest.mark.slow
async def test_a_click_on_a_heading_sorts_and_another_reverses(demo):
    async with console(demo.root, WIDE) as terminal:
        await terminal.press("4", then="Why C1")
        await terminal.click("Statement", within="claims")
        await terminal.sees("Statement ▲", "Why C5")  # Doubling the table…
        await terminal.click("Statement", within="claims")
        await terminal.sees("Statement ▼", "Why C3")  # Word pairs…


async def test_a_click_in_the_key_bar_presses_that_key(loop):
    async with console(loop.root, WIDE) as terminal:
        await terminal.press("3", then="newest first")
        await terminal.click("Halt", within="keys")
        await terminal.sees("gatedeck loop halt d")
        await terminal.click("Cancel")
        await terminal.until(lambda: terminal.screen_name == "LoopsScreen")
        await terminal.click("Help", within="keys")
        await terminal.sees("Glossary")


async def test_both_ends_of_a_long_name_are_on_every_narrow_screen(tmp_path):
    space = Space(tmp_path / LONG_NAME)
    space.run("ask", "Look", "--timeout", 0)
    async with console(space.root, PHONE) as terminal:
        for key in [*"12345678", "question_mark"]:
            await terminal.press(key)
            await terminal.sees_in("top", "ranker", "d-17", "1 needs you")


@pytest.mark.slow
async def test_each_dialog_has_the_whole_name_of_the_workspace(tmp_path):
    space = write_loop(Space(tmp_path / LONG_NAME))
    space.run("ask", "Look", "--timeout", 0)
    async with console(space.root, PHONE) as terminal:
        for tab, key in ["2a", "2x", "2w", "2E", "3H", "3c", "4s", "5p"]:
            await terminal.press(tab)
            await terminal.settle()
            await terminal.press(key, then="Cancel")
            # It is wider than the screen, so it is broken somewhere.
            assert LONG_NAME in terminal.panels["workspace"].replace(" ", "")
            await terminal.press("escape")


async def test_y_copies_the_digits_that_the_list_leaves_out(loop):
    async with console(loop.root, WIDE) as terminal:
        await terminal.press("3", then="newest first")
        await terminal.sees_in("tries", "0.8123 ")
        await terminal.press("enter", "y")
        assert "0.812345678901" in terminal.app.clipboard.split("\t")


@pytest.mark.parametrize("undo", ["z", "escape"])
async def test_z_gives_a_panel_the_whole_screen(loop, undo):
    async with console(loop.root, WIDE) as terminal:
        await terminal.press("3", then="newest first")
        await terminal.press("enter", "z")
        await terminal.until(lambda: visible_panels(terminal) == ["tries"])
        assert terminal.widget("tries").region.width == WIDE[0]
        await terminal.press(undo)
        await terminal.until(lambda: visible_panels(terminal) == LOOP_PANELS)


async def test_under_60_columns_tab_shows_one_panel_after_another(loop):
    async with console(loop.root, (59, 50)) as terminal:
        await terminal.press("3")
        for position, name in enumerate(LOOP_PANELS, 1):
            await terminal.sees_in("keys", f"Tab {position}/4")
            await terminal.until(lambda name=name: visible_panels(terminal) == [name])
            await terminal.press("tab")
        await terminal.pilot.resize_terminal(60, 50)
        await terminal.until(lambda: visible_panels(terminal) == LOOP_PANELS)


def type_every_character(terminal):
    typed = f"{string.punctuation} {string.ascii_letters}{string.digits}"
    for character in typed:
        terminal.app.post_message(events.Key(_character_to_key(character), character))
    return typed


@pytest.mark.parametrize(
    ("tab", "panel"), [("1", "attention"), ("3", "loops"), ("8", "queries")]
)
async def test_every_character_reaches_the_filter(loop, tab, panel):
    async with console(loop.root, WIDE) as terminal:
        await terminal.press(tab)
        await terminal.until(lambda: terminal.widget(panel).has_focus)
        await terminal.press("slash")
        typed = type_every_character(terminal)
        await terminal.until(lambda: terminal.widget(panel).filter_text.endswith("9"))
        assert terminal.widget(panel).filter_text == typed


async def test_every_character_reaches_the_query(loop):
    async with console(loop.root, WIDE) as terminal:
        await terminal.press("8", then="Tables")
        await terminal.press("tab")
        editor = terminal.widget("editor")
        editor.clear()
        typed = type_every_character(terminal)
        await terminal.until(lambda: editor.text.endswith("9"))
        assert editor.text == typed
