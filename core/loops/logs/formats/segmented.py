"""autoresearch.jsonl and .auto/log.jsonl, in which a config line opens each segment.

{"type": "config", "name": "…", "metricName": "recall", "bestDirection": "higher"}
{"run": 1, "metric": 0.5, "metrics": {"peak_mb": 80}, "status": "keep"}
"""

import re
from pathlib import Path

from ....base.files.lines import NumberedRow, OnError
from ....base.files.table import column_name
from ....base.values import Object, as_number, as_text, lower_keys
from ...models import LOWER
from ..models import LogSegment
from ..names import stated_direction
from . import json_lines
from .json_lines import add_row, cells_of, objects_in

_CONFIG_LINE = re.compile(r'"type"\s*:\s*"config"|direction"\s*:', re.IGNORECASE)
_KEYS_OF_A_TRY = re.compile(r"value|status|decision|verdict|kept|score|result")
_METRIC = "metric"
_OTHER_METRICS = "metrics."


def recognises(path: Path, start: str) -> bool:
    return json_lines.recognises(path, start) and _CONFIG_LINE.search(start) is not None


def _statements(fields: Object) -> dict[str, str]:
    """A line's plain values, by keys such as `metricname` in place of `metric_name`."""
    return {
        column_name(key).replace("_", ""): as_text(value)
        for key, value in fields.items()
        if not isinstance(value, dict | list)
    }


def _metric_name(stated: dict[str, str]) -> str:
    return stated.get("metricname") or stated.get(_METRIC, "")


def _direction_words(stated: dict[str, str]) -> list[str]:
    return [word for key, word in stated.items() if "direction" in key]


def _is_config(fields: Object) -> bool:
    """Whether a line is called a config, or names a metric without measuring it."""
    if as_text(lower_keys(fields).get("type")).lower() == "config":
        return True
    stated = _statements(fields)
    name = _metric_name(stated)
    if not name or as_number(name) is not None or not _direction_words(stated):
        return False
    keys = " ".join(stated)
    return not _KEYS_OF_A_TRY.search(keys)


def _has_run(fields: Object) -> bool:
    return as_number(lower_keys(fields).get("run")) is not None


def _opened_by(config: Object) -> LogSegment:
    stated = _statements(config)
    segment = LogSegment(name=stated.get("name", ""))
    segment.metric = _metric_name(stated) or None
    directions = _direction_words(stated)
    if directions:
        segment.polarity = stated_direction(directions[0])
    elif "metricname" in stated:
        segment.default_polarity = LOWER
    return segment


def _named_cells(segment: LogSegment, fields: Object) -> dict[str, str]:
    """A try's cells, with `metric` under its stated name, and `metrics` spread out."""
    written = cells_of(fields)
    cells: dict[str, str] = {}
    for key, text in written.items():
        name = key.removeprefix(_OTHER_METRICS)
        if key.lower() == _METRIC and segment.metric:
            cells[segment.metric] = text
        else:
            cells.setdefault(name, text)
    return cells


def _fill(segment: LogSegment, rows: list[NumberedRow]) -> None:
    runs = [(line, fields) for line, fields in rows if _has_run(fields)]
    # Some loops keep the config line, and give their tries keys of their own.
    segment.has_other_events = not runs
    for line, fields in runs or rows:
        add_row(segment, line, _named_cells(segment, fields))


def parse(text: str, path: Path, on_error: OnError) -> list[LogSegment]:
    parts: list[tuple[LogSegment, list[NumberedRow]]] = []
    for line, fields in objects_in(text, path, on_error):
        if _is_config(fields):
            parts.append((_opened_by(fields), []))
            continue
        if not parts:
            parts.append((LogSegment(), []))
        _segment, rows = parts[-1]
        rows.append((line, fields))
    for segment, rows in parts:
        _fill(segment, rows)
    return [segment for segment, _rows in parts] or [LogSegment()]
