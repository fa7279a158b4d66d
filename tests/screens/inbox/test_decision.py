from terminal import console


async def test_editing_a_bound_file_makes_approval_impossible(space, ask_to_deploy):
    space.run(*ask_to_deploy, "--timeout", 0)
    async with console(space.root) as terminal:
        await terminal.press("enter", then="Approve ticked")
        await terminal.press("a", then="gatedeck approve")
        space.write("train.py", "v2")
        await terminal.press("ctrl+y", then="train.py changed")
        await terminal.is_told("stale")
        await terminal.press("a")
        await terminal.is_told("Stale, so it cannot be approved or used")
    assert space.status().checkpoints[0].decision is None


async def test_read_only_says_why_and_writes_nothing(space, ask_to_deploy):
    space.run(*ask_to_deploy, "--timeout", 0)
    before = space.contents()
    async with console(space.root, read_only=True) as terminal:
        await terminal.press("enter", then="2 of 2 variants")
        assert "Approve" not in terminal.panels["keys"]
        await terminal.press("a", "ctrl+y")
        await terminal.is_told("Read-only")
    assert space.contents() == before


async def test_a_rejection_has_no_answer_and_is_final(space, ask_to_deploy):
    space.run(*ask_to_deploy, "--timeout", 0)
    async with console(space.root) as terminal:
        await terminal.press("enter", then="Approve ticked")
        await terminal.press("x", then="gatedeck reject")
        await terminal.press("ctrl+y", then="all clear")
        await terminal.press("2", then="Rejected by")
        await terminal.press("enter", then="rejected · deploy")
        await terminal.press("a")
        await terminal.is_told("This checkpoint is already rejected.")
    assert space.status().checkpoints[0].answer is None
