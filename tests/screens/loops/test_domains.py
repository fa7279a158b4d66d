import pytest
from domains import tsv
from helpers import baseline
from terminal import console


@pytest.mark.slow
async def test_halt_resume_and_acknowledge(space):
    space.write("state/quality/d/baseline.json", baseline())
    space.write(
        "state/algedonic/inbox.jsonl",
        '{"id": "s", "severity": "fail", "summary": "on fire"}\n',
    )
    async with console(space.root) as terminal:
        await terminal.press("3", then="unmeasured")
        await terminal.press("H", *"why", then="gatedeck loop halt d --reason why")
        await terminal.press("ctrl+y", then="Halted why")
        await terminal.press("r", *"ok", "ctrl+y", then="unmeasured")
        await terminal.press("i", then="on fire")
        await terminal.press("d", "ctrl+y", then="all clear")
    log = [(row["action"], row["reason"]) for row in space.rows("state/halts.jsonl")]
    assert log == [("halt", "why"), ("resume", "ok")]


async def test_a_loop_without_its_commands_says_what_to_set(space):
    space.write("state/quality/d/baseline.json", baseline())
    async with console(space.root) as terminal:
        await terminal.press("3", then="unmeasured")
        await terminal.press("s")
        await terminal.is_told("set oracle and propose under [loops.d]")


async def test_charting_another_column_and_making_it_the_metric(space):
    space.write("results.tsv", tsv("precision recall status\n7 7 keep\n8 9 keep"))
    async with console(space.root) as terminal:
        await terminal.press("3", then="precision (guessed)")
        await terminal.press("f", then="recall · not the metric")
        await terminal.press("M", then="gatedeck loop metric results recall --higher")
        await terminal.press("ctrl+y")
        await terminal.until(lambda: "not the metric" not in terminal.text)
        await terminal.sees("recall, higher is better")
        assert "guess" not in terminal.text
    assert space.workspace.config().loop("results").metric == "recall"
