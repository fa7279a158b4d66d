from terminal import console


async def test_sql_help_palette_and_copy(space):
    async with console(space.root) as terminal:
        await terminal.sees("gatedeck demo")
        await terminal.press("8", then="audit_checks")
        await terminal.press("slash", *"select 0.9979 as x", "enter", then="1 rows")
        await terminal.press("y")
        assert terminal.app.clipboard == "0.9979"
        await terminal.press("question_mark", then="Type a query")
        await terminal.press("escape", "colon", *"go to runs", then="Go to Runs")
        await terminal.press("enter", then="No runs in state/runs/")
