"""`gatedeck sql`."""

import click

from ...core.operations.export import as_csv
from ..invocation import current_workspace, json_option
from ..output import inform, show_json, show_table


def _sql_text(cell: object) -> str:
    return "NULL" if cell is None else str(cell)


@click.command()
@click.argument("query")
@click.option("--csv", "csv", is_flag=True, help="Print CSV.")
@json_option
def sql(query: str, csv: bool, as_json: bool) -> None:
    """Run one SELECT over the index. `SHOW TABLES` lists what there is."""
    from ...store.index import Index

    index = Index(current_workspace())
    problems = index.load().problems
    if problems:
        inform(
            f"note: {len(problems)} unreadable files or lines were left out; "
            "see the problems table"
        )
    result = index.select(query)
    if as_json:
        show_json(result)
    elif csv:
        click.echo(as_csv(result.columns, result.rows), nl=False)
    else:
        rows = [[_sql_text(cell) for cell in row] for row in result.rows]
        show_table(result.columns, rows)
