from helpers import foreign_claim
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
