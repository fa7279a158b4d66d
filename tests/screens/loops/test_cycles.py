import pytest
from helpers import ledger_line
from terminal import console

LEDGER = "state/quality/loops/d.iterations.jsonl"


def write_ledger(space, cycles):
    space.write(LEDGER, "".join(ledger_line(n) for n in range(1, cycles + 1)))


def selected_cycle(terminal):
    return terminal.selected("tries").get("Try")


async def test_an_appended_row_appears_and_the_selection_and_typed_text_stay(space):
    write_ledger(space, cycles=5)
    async with console(space.root) as terminal:
        await terminal.press("3", then="higher is better")
        await terminal.press("enter", then="edit5.py")
        await terminal.press("j", "j")
        await terminal.sees_in("preview", "src/edit3.py")
        space.append(LEDGER, ledger_line(6))
        await terminal.sees_in("tries", "edit6.py")
        await terminal.sees_in("preview", "src/edit3.py")
        await terminal.press("slash", *"edit")
        space.append(LEDGER, ledger_line(7))
        space.run("ask", "Look", "--timeout", 0)
        await terminal.sees("edit7.py", "need")
        await terminal.press("2")
        await terminal.sees_in("preview", "src/edit2.py")
        assert terminal.app.focused.value == "edit2"


@pytest.mark.slow
async def test_paging_reaches_every_cycle(space):
    write_ledger(space, cycles=450)
    async with console(space.root) as terminal:
        await terminal.press("3", then="higher is better")
        await terminal.press("enter", then="edit450.py")
        await terminal.press("z", *["pagedown"] * 14, "z")
        # The first page ends at cycle 251.
        await terminal.until(lambda: selected_cycle(terminal) < 251)
        await terminal.press("G")
        await terminal.sees_in("preview", "src/edit1.py")
        await terminal.press("g")
        await terminal.sees_in("preview", "src/edit450.py")
        await terminal.press("E", then="Export this table")
        await terminal.press("ctrl+u", *"~/all.csv", "ctrl+y")
        await terminal.is_told("Wrote 450 rows")


async def test_new_cycles_do_not_push_the_selected_one_off_the_page(space):
    write_ledger(space, cycles=5)
    async with console(space.root) as terminal:
        await terminal.press("3", then="higher is better")
        await terminal.press("enter", then="edit5.py")
        await terminal.press("j")
        await terminal.sees_in("preview", "src/edit4.py")
        space.append(LEDGER, "".join(ledger_line(n) for n in range(6, 301)))
        await terminal.sees("300 tries")
        await terminal.sees_in("preview", "src/edit4.py")
        assert selected_cycle(terminal) == 4


async def test_a_cycle_opens_its_commit(space):
    space.write("src/a.py", "the added line\n")
    space.commit()
    commit = space.git("rev-parse", "--short", "HEAD")
    space.write(LEDGER, ledger_line(1, commit_sha=commit))
    async with console(space.root) as terminal:
        await terminal.press("3", then="higher is better")
        await terminal.press("enter", then="edit1.py")
        await terminal.press("enter")
        await terminal.sees_in("text", "+the added line")
        assert terminal.screen_name == "ViewerScreen"
