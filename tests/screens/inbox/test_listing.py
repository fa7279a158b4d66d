from gatedeck.core.operations import kinds
from gatedeck.screens.inbox.kinds import SCREEN_OF_KIND
from terminal import console


def test_every_kind_of_checkpoint_has_a_screen():
    assert set(SCREEN_OF_KIND) == set(kinds.KINDS)


async def test_continue_gives_the_one_reason_why_nothing_restarts(space):
    async with console(space.root) as terminal:
        await terminal.press("2", then="No checkpoints")
        await terminal.press("r")
        await terminal.is_told("There is no checkpoint to continue.")

        space.run("ask", "Look", "--timeout", 0)
        await terminal.sees("Asked by")
        await terminal.press("r")
        await terminal.is_told("Another program asked this.")

        await terminal.press("w", then="gatedeck withdraw")
        await terminal.press("ctrl+y", then="withdrawn")
        await terminal.press("r")
        await terminal.is_told("This checkpoint is closed (withdrawn)")
