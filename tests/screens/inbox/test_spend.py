from terminal import console

PLAN = {"items": [{"name": "judge", "model": "m", "price": {"call": 0.01}}], "cap": 2}


async def test_an_edited_cap_is_approved_and_can_then_be_stopped(space, leave_question):
    leave_question("Score", "spend", PLAN)
    async with console(space.root) as terminal:
        await terminal.press("enter", then="of a cap of $2.00")
        await terminal.press("H")
        await terminal.is_told("Nothing is being sent under this checkpoint.")
        await terminal.press("C", then="Edit the cap")
        await terminal.press("3", "ctrl+y", then="of a cap of $3.00")
        await terminal.press("a", then="gatedeck approve")
        await terminal.press("ctrl+y", then="Not started yet.")
        await terminal.press("H", then="gatedeck spend stop")
        await terminal.press("ctrl+y")
        await terminal.is_told("Stopped.")
    assert space.status().checkpoints[0].answer == {"cap": 3}
