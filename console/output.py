"""Data to stdout and messages to stderr, with no control characters and no secrets in either."""

import json
from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager, suppress

import click

from ..core.base.errors import Waiting
from ..core.base.text import number, one_line, printable, redact
from ..core.base.values import jsonable


def inform(message: str) -> None:
    with suppress(OSError):  # work goes on when its terminal has closed
        click.echo(printable(message), err=True)


def show(text: str) -> None:
    click.echo(printable(text))


def show_json(value: object) -> None:
    click.echo(redact(json.dumps(jsonable(value), indent=2)))


@contextmanager
def reporting_wait(as_json: bool, **fields: object) -> Generator[None]:
    """With --json, a command that stops at a checkpoint still prints an object, which names it."""
    from ..core.base.files.records import FORMAT

    try:
        yield
    except Waiting as waiting:
        if as_json:
            show_json(
                {
                    "format": FORMAT,
                    "status": "waiting",
                    "checkpoint": waiting.checkpoint_id,
                    **fields,
                }
            )
        raise


def cell_text(value: object) -> str:
    return (
        number(value)
        if value is None or isinstance(value, float)
        else one_line(str(value))
    )


def show_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], indent: str = ""
) -> None:
    lines = [
        [cell_text(cell) for cell in row]
        for row in ([header] if header else []) + list(rows)
    ]
    widths = [min(90, max(map(len, column))) for column in zip(*lines, strict=True)]
    for line in lines:
        show(
            indent
            + "  ".join(
                cell.ljust(width) for cell, width in zip(line, widths, strict=True)
            ).rstrip()
        )
