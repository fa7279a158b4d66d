import asyncio

from terminal import console


async def test_a_redraw_while_the_screen_is_taken_down_does_nothing(space):
    async with console(space.root) as terminal:
        await terminal.sees("Nothing here yet")
        screen = terminal.app.screen
        await screen.remove_children()
        screen.reload()
        assert terminal.app.is_running
        assert not screen.children


async def test_a_thread_that_touches_a_screen_is_caught(space, widgets_in_threads):
    async with console(space.root) as terminal:
        await asyncio.to_thread(terminal.app.screen.gather)
    assert "OverviewScreen.gather" in widgets_in_threads
    widgets_in_threads.clear()
