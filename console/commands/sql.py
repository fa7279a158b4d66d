"""`gatedeck sql`."""

import click

from ...core.operations.export import as_csv, as_records
from ..invocation import current_workspace, json_option
from ..output import inform, show, show_json, show_table


@click.command()
@click.argument("query")
@click.option("--csv", "csv", is_flag=True, help="Print CSV.")
@json_option
def sql(query: str, csv: bool, as_json: bool) -> None:
    """Run one SELECT over the index. `SHOW TABLES` lists what there is."""
    from ...store.index import Index

    index = Index(current_workspace())
    if problems := index.load().problems:
        inform(
            f"note: {len(problems)} unreadable files or lines were left out; see the problems table"
        )
    result = index.database.select(query)
    if as_json:
        show_json(as_records(result.columns, result.rows))
    elif csv:
        show(as_csv(result.columns, result.rows).removesuffix("\n"))
    else:
        show_table(
            result.columns,
            [
                ["NULL" if cell is None else str(cell) for cell in row]
                for row in result.rows
            ],
        )
