import subprocess

from helpers import foreign_claim
from terminal import console


def test_without_a_terminal_the_console_prints_status(space):
    foreign_claim(space, main="fail")
    with space.spawn(stdin=subprocess.DEVNULL) as process:
        assert "INCONCLUSIVE" in process.stdout.read()
        assert process.wait() == 0


async def test_an_item_is_dismissed_with_a_note(space):
    foreign_claim(space, variants=[None], audit=None)
    async with console(space.root) as terminal:
        await terminal.sees("halted after Stage 2")
        await terminal.press("d", then="gatedeck dismiss")
        await terminal.press("enter", "enter", then="Note is needed")
        await terminal.press(*"later", "enter", "enter", then="all clear")


async def test_a_checkpoint_cannot_be_dismissed(space):
    space.run("ask", "Look", "--timeout", 0)
    async with console(space.root) as terminal:
        await terminal.press("d")
        await terminal.is_told("A checkpoint blocks work")
