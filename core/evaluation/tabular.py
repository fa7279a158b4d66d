"""Reading a model's rows from Parquet, CSV or JSON Lines, and writing them to Parquet.

Arrow is slow to load, so only the functions that need it import it.
"""

import importlib
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ..base.errors import FileError
from ..base.files.lines import NumberedRow, OnError, raise_error
from ..base.files.read import opened, parse_object, read_text
from ..base.files.records import FORMAT, M, Model, describe_error, validate
from ..base.files.table import column_name, parse_table
from ..base.files.write import to_json
from ..base.masking import redact_field
from ..base.values import Object, as_list

_PARQUET_SUFFIXES = (".parquet", ".pq")
_DELIMITED_SUFFIXES = (".csv", ".tsv")
_JSON_SUFFIXES = (".jsonl", ".ndjson")
SUFFIXES = _PARQUET_SUFFIXES + _DELIMITED_SUFFIXES + _JSON_SUFFIXES

_MAX_TEXT_BYTES = 2**30
_MAX_PARQUET_ROWS = 20_000_000
_BATCH_ROWS = 8192
# The keys of a Parquet file's metadata.
_FORMAT_KEY = b"gatedeck.format"
_ABOUT_KEY = b"gatedeck.about"
# Arrow's name for each type of JSON Schema.
_ARROW_TYPES = {
    "string": "string",
    "integer": "int64",
    "number": "float64",
    "boolean": "bool",
}


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in _PARQUET_SUFFIXES


def row_error(path: Path, place: int, message: str) -> FileError:
    """Make the error for the row that `read_table` gave with `place`."""
    if is_parquet(path):
        message = f"row {place}: {message}"
    return FileError(path, message, place)


def _missing_columns(model: type[Model], columns: Sequence[str]) -> list[str]:
    return [
        name
        for name, field in model.model_fields.items()
        if field.is_required() and name not in columns
    ]


def _require_columns(
    model: type[Model], columns: Sequence[str], path: Path, line: int | None
) -> None:
    """Refuse a header that lacks a required field, or has any field twice."""
    missing = _missing_columns(model, columns)
    if missing:
        cure = f"add it, or rename one of {columns[:12]}"
        raise FileError(path, f"has no column {', '.join(missing)}; {cure}", line)
    for name in model.model_fields:
        if columns.count(name) > 1:
            raise FileError(path, f"has two columns called {name}; rename one", line)


def _rows_of_parquet_file(
    file: Any, path: Path, model: type[Model]
) -> Iterator[Object]:
    metadata: Any = file.schema_arrow.metadata or {}
    if int(metadata.get(_FORMAT_KEY, FORMAT)) > FORMAT:
        raise FileError(path, "was written by a newer release; upgrade gatedeck")
    if file.metadata.num_rows > _MAX_PARQUET_ROWS:
        limit = f"{_MAX_PARQUET_ROWS:,} rows"
        raise FileError(path, f"is over the limit of {limit}; split it")

    # A column's name may be spelled otherwise than the field's, as in `Label`.
    written: list[str] = file.schema_arrow.names
    _require_columns(model, [column_name(name) for name in written], path, None)
    wanted = [name for name in written if column_name(name) in model.model_fields]
    field_names = [column_name(name) for name in wanted]
    for batch in file.iter_batches(_BATCH_ROWS, columns=wanted, use_threads=False):
        yield from batch.rename_columns(field_names).to_pylist()


@contextmanager
def _parquet_file(path: Path) -> Generator[Any]:
    arrow: Any = importlib.import_module("pyarrow")
    parquet: Any = importlib.import_module("pyarrow.parquet")
    with opened(path) as handle:
        try:
            yield parquet.ParquetFile(handle)
        except (arrow.ArrowException, ValueError, OverflowError, OSError) as error:
            message = f"is not readable Parquet ({str(error)[:120]}); write it again"
            raise FileError(path, message) from error


def _parquet_rows(path: Path, model: type[Model]) -> Iterator[NumberedRow]:
    with _parquet_file(path) as file:
        yield from enumerate(_rows_of_parquet_file(file, path, model), 1)


def read_about(path: Path, model: type[M]) -> M | None:
    """Read the record that `to_parquet` kept beside a file's rows, if there is one."""
    if not is_parquet(path):
        return None
    with _parquet_file(path) as file:
        metadata: Any = file.schema_arrow.metadata or {}
        if _ABOUT_KEY not in metadata:
            return None
        return validate(model, parse_object(metadata[_ABOUT_KEY].decode(), path), path)


def _delimited_rows(path: Path, text: str, model: type[Model]) -> Iterator[NumberedRow]:
    table = parse_table(text, path, model.model_fields, prose=True)
    _require_columns(model, table.columns, path, table.header_line)
    width = len(table.columns)
    # A separator at the end of the header makes a nameless column, which needs no cell.
    needed = max(number for number, name in enumerate(table.columns, 1) if name)

    def misfit(cells: Sequence[str], line: int, cure: str) -> FileError:
        message = f"the row has {len(cells)} cells for {width} columns; {cure}"
        return FileError(path, message, line)

    for line, cells in table.rows:
        if len(cells) < needed:
            raise misfit(cells, line, "complete it")
        if len(cells) > width and any(cell.strip() for cell in cells[needed:]):
            raise misfit(cells, line, f"quote a text that holds {table.separator!r}")
        yield line, dict(zip(table.columns, cells, strict=False))


def _json_rows(path: Path, text: str, model: type[Model]) -> Iterator[NumberedRow]:
    field_names = model.model_fields.keys()
    # Not `splitlines`, which also splits at characters that a JSON string may hold.
    for number, line in enumerate(text.split("\n"), 1):
        # Files that were joined end to end may each bring a byte order mark.
        content = line.strip().lstrip("\ufeff")
        if not content:
            continue
        row = parse_object(content, path, number)
        if not row.keys() <= field_names:  # most rows need no respelling, which is slow
            row = {column_name(key): value for key, value in row.items()}
        yield number, row


def _raw_rows(path: Path, model: type[Model]) -> Iterator[NumberedRow]:
    suffix = path.suffix.lower()
    if suffix in _PARQUET_SUFFIXES:
        return _parquet_rows(path, model)
    if suffix in _DELIMITED_SUFFIXES:
        return _delimited_rows(path, read_text(path, _MAX_TEXT_BYTES), model)
    if suffix in _JSON_SUFFIXES:
        return _json_rows(path, read_text(path, _MAX_TEXT_BYTES), model)
    raise FileError(
        path,
        "is not named as Parquet, CSV or JSON Lines; use .parquet, .csv, .tsv or "
        ".jsonl",
    )


def has_columns_of(path: Path, model: type[Model]) -> bool:
    """Whether a table has every column that `model` needs. A damaged one raises."""
    if is_parquet(path):
        with _parquet_file(path) as file:
            columns = [column_name(name) for name in file.schema_arrow.names]
    elif path.suffix.lower() in _DELIMITED_SUFFIXES:
        text = read_text(path, _MAX_TEXT_BYTES)
        columns = parse_table(text, path, model.model_fields, prose=True).columns
    else:
        first_rows = islice(_raw_rows(path, model), 1)
        columns = [name for _line, row in first_rows for name in row]
    return not _missing_columns(model, columns)


def read_table(
    path: Path, model: type[M], on_error: OnError = raise_error
) -> Iterator[tuple[int, M]]:
    """Yield each valid row after its *place*: its line, or in Parquet its number.

    An invalid row goes to `on_error`. A file that is damaged always raises.
    """
    for place, row in _raw_rows(path, model):  # pyright: ignore[reportArgumentType]
        try:
            yield place, model.model_validate(row)
        except ValueError as error:
            on_error(row_error(path, place, describe_error(error)))


def _arrow_type(field: Object) -> str:
    """The type of the column for a field, given the field's JSON Schema."""
    if "type" in field:
        return _ARROW_TYPES[field["type"]]
    # An optional field is a choice between its type and null, in that order.
    return _arrow_type(as_list(field["anyOf"])[0])


def to_parquet(
    model: type[Model], records: Sequence[Model], about: Model | None = None
) -> bytes:
    """Encode records, without secrets. It has the model's columns even if empty.

    `about` goes into the file's metadata, so that it can never be parted from the rows.
    """
    arrow: Any = importlib.import_module("pyarrow")
    parquet: Any = importlib.import_module("pyarrow.parquet")
    fields = model.model_json_schema()["properties"]
    types = {name: _arrow_type(field) for name, field in fields.items()}
    columns: dict[str, list[Any]] = {}
    for name, arrow_type in types.items():
        values = [getattr(record, name) for record in records]
        if arrow_type == "string":
            values = redact_field(name, values)
        columns[name] = values
    metadata = {_FORMAT_KEY: str(FORMAT)}
    if about:
        metadata[_ABOUT_KEY] = to_json(about, indent=None)
    schema = arrow.schema(types, metadata)
    sink = arrow.BufferOutputStream()
    parquet.write_table(arrow.table(columns, schema=schema), sink)
    return sink.getvalue().to_pybytes()
