from helpers import claim_judged_in_prose, foreign_claim
from terminal import console


async def test_claims_metrics_and_resume(space):
    foreign_claim(space, variants=[None], audit=None)
    space.write(
        "gatedeck.toml", '[verify]\nresume_command = ["touch", "resumed-{claim}"]'
    )
    async with console(space.root) as terminal:
        await terminal.sees("halted after Stage 2")
        await terminal.press("4", then="not judged")
        await terminal.press("m", then="0.123456789012")
        await terminal.press("escape", "r", then="touch resumed-C1")
        await terminal.sees("may still be working")
        await terminal.press("tab", "tab", "end", "x", "enter", "y")
        await terminal.until(lambda: space.exists("resumed-C1x"))


async def test_confirming_a_judgment_in_prose(space):
    claim_judged_in_prose(space)
    async with console(space.root, size=(100, 30)) as terminal:
        await terminal.press("4", then="PASS?")
        await terminal.press("J", then="What did model-swap-0 find?")
        await terminal.sees("the gain is still there")
        await terminal.press(
            "shift+tab", "shift+tab", *"agrees", then="--finding agrees"
        )
        await terminal.press("enter", "enter", "y", then="holds")
    assert space.status().tree.claims[0].standing == "agrees"
