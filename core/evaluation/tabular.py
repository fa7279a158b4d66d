"""Rows of a model, from Parquet, CSV or JSON Lines, and to Parquet."""

import importlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..base.errors import FileError
from ..base.files.lines import NumberedRow, OnError, raise_error
from ..base.files.read import opened, parse_object, read_text
from ..base.files.records import FORMAT, M, Model, explain
from ..base.files.table import column_name, parse_table
from ..base.text import redact
from ..base.values import Object, as_list

SUFFIXES = (".parquet", ".pq", ".csv", ".tsv", ".jsonl", ".ndjson")
MAX_TEXT_BYTES = 2**30
MAX_ROWS = 20_000_000
_FORMAT_KEY = b"gatedeck.format"
_ARROW_TYPES = {
    "string": "string",
    "integer": "int64",
    "number": "float64",
    "boolean": "bool",
}


def _require_columns(
    model: type[Model], columns: Sequence[str], path: Path, line: int | None
) -> None:
    if missing := [
        name
        for name, field in model.model_fields.items()
        if field.is_required() and name not in columns
    ]:
        raise FileError(
            path,
            f"has no column {', '.join(missing)}; add it, or rename one of {columns[:12]}",
            line,
        )
    if repeated := [name for name in model.model_fields if columns.count(name) > 1]:
        raise FileError(path, f"has two columns called {repeated[0]}; rename one", line)


def _parquet_rows(path: Path, model: type[Model]) -> Iterator[NumberedRow]:
    arrow: Any = importlib.import_module("pyarrow")
    parquet: Any = importlib.import_module("pyarrow.parquet")
    with opened(path) as handle:
        try:
            file = parquet.ParquetFile(handle)
            metadata: Any = file.schema_arrow.metadata or {}
            if int(metadata.get(_FORMAT_KEY, FORMAT)) > FORMAT:
                raise FileError(
                    path, "was written by a newer release; upgrade gatedeck"
                )
            if file.metadata.num_rows > MAX_ROWS:
                raise FileError(
                    path, f"is over the limit of {MAX_ROWS:,} rows; split it"
                )
            written: list[str] = file.schema_arrow.names
            _require_columns(model, [column_name(name) for name in written], path, None)
            wanted, row = (
                [name for name in written if column_name(name) in model.model_fields],
                1,
            )
            for batch in file.iter_batches(8192, columns=wanted, use_threads=False):
                yield from enumerate(
                    batch.rename_columns(
                        [column_name(name) for name in wanted]
                    ).to_pylist(),
                    row,
                )
                row += batch.num_rows
        except (arrow.ArrowException, ValueError, OverflowError, OSError) as error:
            raise FileError(
                path, f"is not readable Parquet ({str(error)[:120]}); write it again"
            ) from error


def _delimited_rows(path: Path, text: str, model: type[Model]) -> Iterator[NumberedRow]:
    table = parse_table(text, path, model.model_fields, prose=True)
    _require_columns(model, table.columns, path, table.header_line)
    width, needed = (
        len(table.columns),
        max(i for i, name in enumerate(table.columns, 1) if name),
    )
    for line, cells in table.rows:
        if len(cells) < needed or any(
            cell.strip() for cell in cells[needed:] if len(cells) > width
        ):
            cure = f"complete it, or quote a text that holds {table.separator!r}"
            raise FileError(
                path,
                f"the row has {len(cells)} cells for {width} columns; {cure}",
                line,
            )
        yield line, dict(zip(table.columns, cells, strict=False))


def _json_rows(path: Path, text: str, model: type[Model]) -> Iterator[NumberedRow]:
    known = model.model_fields
    for line, raw in enumerate(text.split("\n"), 1):
        if raw := raw.strip().lstrip("\ufeff"):
            row = parse_object(raw, path, line)
            yield (
                line,
                row
                if row.keys() <= known.keys()
                else {column_name(key): value for key, value in row.items()},
            )


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES[:2]


def row_error(path: Path, place: int, message: str) -> FileError:
    return FileError(
        path, f"row {place}: {message}" if is_parquet(path) else message, place
    )


def _raw_rows(path: Path, model: type[Model]) -> Iterator[NumberedRow]:
    if path.suffix.lower() not in SUFFIXES:
        raise FileError(
            path,
            "is not named as Parquet, CSV or JSON Lines; use .parquet, .csv, .tsv or .jsonl",
        )
    if is_parquet(path):
        return _parquet_rows(path, model)
    reader = _delimited_rows if path.suffix.lower() in (".csv", ".tsv") else _json_rows
    return reader(path, read_text(path, MAX_TEXT_BYTES), model)


def read_table(
    path: Path, model: type[M], on_error: OnError = raise_error
) -> Iterator[tuple[int, M]]:
    """Each valid row with its place: a line, or for Parquet a row counted from 1."""
    for place, row in _raw_rows(path, model):  # pyright: ignore[reportArgumentType]
        try:
            yield place, model.model_validate(row)
        except ValueError as error:
            on_error(row_error(path, place, explain(error)))


def column_types(model: type[Model]) -> dict[str, str]:
    """Each field's JSON Schema type."""

    def kind(field: Object) -> str:
        return field.get("type") or kind(as_list(field["anyOf"])[0])

    return {
        name: kind(field)
        for name, field in model.model_json_schema()["properties"].items()
    }


def to_parquet(model: type[Model], records: Sequence[Model]) -> bytes:
    """The columns are the model's even when there are no rows."""
    arrow: Any = importlib.import_module("pyarrow")
    types = column_types(model)
    schema = arrow.schema(
        {name: _ARROW_TYPES[kind] for name, kind in types.items()},
        {_FORMAT_KEY: str(FORMAT)},
    )
    columns = {name: [getattr(record, name) for record in records] for name in types}
    for name in (name for name, kind in types.items() if kind == "string"):
        columns[name] = [text and redact(text) for text in columns[name]]
    sink = arrow.BufferOutputStream()
    importlib.import_module("pyarrow.parquet").write_table(
        arrow.table(columns, schema=schema), sink
    )
    return sink.getvalue().to_pybytes()
