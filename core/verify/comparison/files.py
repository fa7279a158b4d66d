"""Every value in a variant's files, and in the main experiment's."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ...base.errors import FileError
from ...base.files.read import parse_json, read_text
from ...base.files.source import Source
from ...base.files.table import parse_table
from ...base.nested import outline
from ...base.values import Object, as_list, as_object
from ...runs.results.models import cell_value
from ..layout import SEED_FOLDER_PREFIX
from ..models import Variant
from .models import RawMetric, ValuePath

# The most values of one variant, and the most rows of a table or of JSON Lines.
MAX_VALUES = 20_000
_MAX_RECORDS = 2_000
UNREADABLE = "(unreadable)"
CUT = "(cut)"

_NOT_NUMBERS = re.compile(r"cost|manifest|^(variant|review)\.json$", re.IGNORECASE)
# An audit's checks are about the experiment, and seldom hold its results.
_NOT_NUMBERS_IN_AUDIT = ("checks", "findings", "input_digests")


def _records(text: str, path: Path) -> list[object]:
    """The rows of a delimited file as objects, with numbers where they have any."""
    if not re.search(r"[\t,;|]", text):
        name, *cells = [row[0] for row in csv.reader(io.StringIO(text)) if row]
        return [{name: cell_value(cell)} for cell in cells]
    table = parse_table(text, path, known=())
    return [
        dict(zip(table.columns, map(cell_value, cells), strict=False))
        for _line, cells in table.rows
    ]


def shown_part(content: object) -> object:
    """All of a JSON file's data, or an outline of too much that says so."""
    part = outline(content, MAX_VALUES - 1)
    if part is content:
        return content
    notice = {CUT: "long lists are cut"}
    fields = as_object(part)
    if fields:
        return fields | notice
    return [*as_list(part), notice]


def _read_content(path: Path) -> object:
    """The data in a JSON, JSON Lines or delimited file. Raises FileError."""
    text = read_text(path)
    if path.suffix.lower() == ".json":
        return shown_part(parse_json(text, path))
    # One record too many shows that there are more.
    lines = text.split("\n", _MAX_RECORDS + 2)[: _MAX_RECORDS + 2]
    if not text.strip():
        return []
    if path.suffix.lower() == ".jsonl":
        numbered = enumerate(lines, start=1)
        records = [
            parse_json(each, path, line) for line, each in numbered if each.strip()
        ]
    else:
        records = _records("\n".join(lines), path)
    if len(records) > _MAX_RECORDS:
        notice = f"only the first {_MAX_RECORDS:,} rows were read"
        return [*records[:_MAX_RECORDS], {CUT: notice}]
    return records[0] if len(records) == 1 else records


def values_in(content: object, path: ValuePath = ()) -> Iterator[tuple[ValuePath, Any]]:
    """Yield the path and the value of every scalar."""
    fields = as_object(content)
    items = as_list(content)
    if type(content) not in (dict, list):
        yield path, content
    for key, child in fields.items():
        yield from values_in(child, (*path, key))
    for index, child in enumerate(items):
        yield from values_in(child, (*path, str(index)))


def _content_or_cause(source: Source, path: Path) -> object:
    source.stamp(path)
    try:
        return _read_content(path)
    except FileError as error:
        where = f"line {error.line}: " if error.line else ""
        return {UNREADABLE: where + error.message}


def content_of(source: Source, path: Path) -> object:
    """A file's data, or else an object whose one value says why it has none."""
    return source.memo(("content", path), partial(_content_or_cause, source, path))


def remember_content(source: Source, path: Path, content: object) -> None:
    """Spare `content_of` the parsing of a JSON file that has just been read."""

    def part_as_of_now() -> object:
        source.stamp(path)
        return shown_part(content)

    source.memo(("content", path), part_as_of_now)


def _is_of_one_seed(variant: Variant, path: Path) -> bool:
    first_step = path.relative_to(variant.folder).parts[0]
    return re.fullmatch(rf"{SEED_FOLDER_PREFIX}-?\d+", first_step) is not None


def files_of(source: Source, variant: Variant) -> list[Path]:
    """A variant's files of numbers: its main result, and then the smallest first.

    A large file is raw output, which must not crowd out the summaries.
    """

    def rank(path: Path) -> tuple[bool, bool, int]:
        stamp = source.stamp(path)
        is_large = stamp is not None and stamp.size > 2**18
        return is_large, path != variant.main_result, len(path.parts)

    paths = [path for path in variant.data_files if not _NOT_NUMBERS.search(path.name)]
    if variant.is_own:  # its result.json sums up the folders of its seeds
        paths = [path for path in paths if not _is_of_one_seed(variant, path)]
    return sorted(paths, key=rank)


def _quoted_metrics(content: object) -> Object:
    """The objects within an audit's checks that quote the variant's metrics."""
    quoted: Object = {}
    for key, child in as_object(content).items():
        inner = as_object(child) if "metric" in key.lower() else _quoted_metrics(child)
        if inner:
            quoted[key] = inner
    return quoted


def audit_content(content: object) -> Object:
    """What an audit says of the results, as opposed to how they were made."""
    return {
        key: _quoted_metrics(value) if key.lower() in _NOT_NUMBERS_IN_AUDIT else value
        for key, value in as_object(content).items()
    }


def metrics_in(
    file: str, content: object, room: int, *, is_in_judgment: bool = False
) -> list[RawMetric]:
    """A metric for each value, and after `room` of them a notice of the cut."""
    metrics: list[RawMetric] = []
    for path, value in values_in(content):
        if len(metrics) >= room:
            notice = f"only the first {MAX_VALUES:,} values are shown"
            return [*metrics, RawMetric(file, (CUT,), notice)]
        metrics.append(RawMetric(file, path, value, is_in_judgment))
    return metrics
