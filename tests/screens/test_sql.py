import pytest
from gatedeck.store.ready_queries import READY_QUERIES
from terminal import console

WIDE = (140, 40)


async def type_query(terminal, *lines):
    """Go from the list of queries to the editor, and replace what it holds."""
    select_all = "f7"
    await terminal.press("tab", select_all, *lines[0])
    for line in lines[1:]:
        await terminal.press("enter", *line)


@pytest.mark.slow
async def test_sql_help_palette_and_copy(space):
    async with console(space.root) as terminal:
        await terminal.sees("gatedeck demo")
        await terminal.press("8", then="What happened lately")
        await terminal.press("shift+tab", then="audit_checks")
        await terminal.press("tab")
        await type_query(terminal, "select 0.9979 as x")
        await terminal.press("ctrl+r", then="1 row")
        await terminal.press("tab", "y")
        assert terminal.app.clipboard == "0.9979"
        await terminal.press("question_mark", then="Run the query")
        await terminal.press("escape", "colon", *"runs", then="key 7")
        await terminal.press("enter", then="No runs in state/runs/")


async def test_enter_adds_a_line_and_ctrl_r_runs_them_all(space):
    async with console(space.root, WIDE) as terminal:
        await terminal.press("8", then="No rows")
        await type_query(terminal, "select 6", "* 7 as x", "")
        await terminal.settle()
        assert terminal.widget("editor").text == "select 6\n* 7 as x\n"
        assert terminal.selected("result") == {}
        await terminal.press("ctrl+r", then="1 row")
        assert terminal.selected("result") == {"x": 42}


async def test_enter_after_a_semicolon_runs_the_query(space):
    async with console(space.root, WIDE) as terminal:
        await terminal.press("8", then="No rows")
        await type_query(terminal, "select 6", "* 7 as x;")
        await terminal.press("enter", then="1 row")
        assert terminal.selected("result") == {"x": 42}
        assert terminal.widget("editor").text == "select 6\n* 7 as x;"


@pytest.mark.slow
async def test_the_next_console_offers_an_earlier_query(space):
    async with console(space.root, WIDE) as terminal:
        await terminal.press("8", then="No rows")
        await type_query(terminal, "select 6", "* 7 as x")
        await terminal.press("ctrl+r", then="1 row")
    async with console(space.root, WIDE) as terminal:
        await terminal.press("8", then="select 6 * 7 as x")
        await terminal.press("G", "enter", then="1 row")
        assert terminal.selected("result") == {"x": 42}
        assert terminal.widget("editor").text == "select 6\n* 7 as x"


@pytest.mark.slow
async def test_a_ready_query_goes_into_the_editor_and_runs(demo):
    name = "Biggest kept changes"
    async with console(demo.root, WIDE) as terminal:
        await terminal.press("8", then=name)
        await terminal.click(name)
        await terminal.press("enter")
        await terminal.sees_in("result", "metric_delta", "accuracy", "recipe.json")
        assert terminal.widget("editor").text == READY_QUERIES[name]
