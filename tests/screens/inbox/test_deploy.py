import json

from terminal import console


async def test_keys_release_a_blocked_shell_with_the_ticked_variants_and_note(
    space, ask_to_deploy
):
    with space.spawn(*ask_to_deploy) as asker:
        async with console(space.root) as terminal:
            await terminal.sees("DECIDE", "Two variants", "1 needs you")
            await terminal.press("enter", then="41.5 GPU-hours")
            await terminal.press("enter", "a", then="gatedeck approve")
            # The confirmation defaults to Cancel.
            await terminal.press("enter", then="Approve ticked")
            assert space.pending()
            await terminal.press("j", "space", then="1 of 2 variants · 1.5 GPU-hours")
            await terminal.press("a", "tab", "tab", *"ok", "enter", "y")
            await terminal.until(lambda: asker.poll() is not None)
        result = json.loads(asker.stdout.read())
    assert asker.returncode == 0
    assert result["answer"] == {"variants": ["small"]}
    assert result["note"] == "ok"


async def test_an_approval_needs_a_ticked_variant(space, ask_to_deploy):
    space.run(*ask_to_deploy, "--timeout", 0)
    async with console(space.root) as terminal:
        await terminal.press("enter", then="2 of 2 variants")
        await terminal.press("space", "j", "space", then="0 of 2 variants")
        await terminal.press("a")
        await terminal.is_told("No variant is ticked")


async def test_a_cap_that_is_no_number_is_refused(space, leave_question):
    leave_question("One", "deploy", {"variants": [{"id": "a"}], "gpu_hour_cap": 2})
    async with console(space.root) as terminal:
        await terminal.press("enter", then="Approve ticked")
        await terminal.press("a", then="GPU-hour cap")
        await terminal.press("shift+tab", "x", then="# the cap must be a number")
        await terminal.press("enter", "y")
        await terminal.is_told("the cap must be a number")
    assert space.pending()
