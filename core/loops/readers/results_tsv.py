"""results.tsv, the autoresearch convention: one row per try, with columns that people rename."""

import re
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import read_text
from ...base.files.source import ErrorList, Source
from ...base.files.table import DelimitedTable, cell_number, column_name, parse_table
from ...config.loops import LoopSettings, Polarity
from ..models import HIGHER, LOWER, Cycle
from ..rules import best_of, infer_polarity

_COMMIT = (
    "commit",
    "commit_hash",
    "commit_sha",
    "git_commit",
    "sha",
    "hash",
    "git_hash",
    "rev",
)
_STATUS = ("status", "decision", "outcome", "verdict", "kept", "keep", "action")
_DESCRIPTION = (
    "description",
    "desc",
    "notes",
    "note",
    "change",
    "changes",
    "idea",
    "summary",
    "comment",
)
_NOT_A_METRIC = re.compile(
    r"(^|_)(commit|sha|hash|id|idx|index|iter|iteration|step|steps|epoch|epochs|run|exp|experiment|trial|round"
    r"|cycle|n|no|num|seed|time|timestamp|date|duration|elapsed|wall|s|sec|secs|seconds|min|mins|minutes|hours"
    r"|mem|memory|vram|ram|gb|mb|cost|usd|price|params|unnamed)(_|$)"
)
_LOWER_NAMES = re.compile(
    r"loss|bpb|bpc|ppl|perplex|err|mse|mae|mape|wer|cer|fid|nll|latency|brier|regret"
)
_HIGHER_NAMES = re.compile(
    r"acc|auc|f1|score|recall|precision|bleu|rouge|reward|map|ndcg|mrr|r2|sharpe|pass|win|iou"
)
_KEPT = re.compile(r"keep|kept|accept|baseline|best|improve|yes|true")
_CRASHED = re.compile(r"crash|error|fail|oom|timeout")


@dataclass(frozen=True)
class ResultsLog:
    metric: str | None
    polarity: Polarity | None
    cycles: tuple[Cycle, ...] = ()
    note: str = ""


def _cell(table: DelimitedTable, cells: list[str], names: tuple[str, ...]) -> str:
    index = next(
        (table.columns.index(name) for name in names if name in table.columns),
        len(cells),
    )
    if (
        index == len(table.columns) - 1
    ):  # nothing is quoted, so the last column may hold separators
        return table.separator.join(cells[index:]).strip()
    return cells[index].strip() if index < len(cells) else ""


def _looks_numeric(cell: str) -> bool:
    try:
        return cell_number(cell) is not None
    except ValueError:
        return not re.search(r"[a-z]{2}", cell, re.IGNORECASE)


def _metric_column(table: DelimitedTable, path: Path, settings: LoopSettings) -> str:
    if isinstance(settings.metric, str):
        if column_name(settings.metric) not in table.columns:
            raise FileError(
                path,
                f"has no column {settings.metric}; correct [loops.results] metric",
                1,
            )
        return column_name(settings.metric)
    tries = [
        cells
        for _, cells in table.rows
        if not _CRASHED.search(_cell(table, cells, _STATUS).lower())
    ]
    for name in table.columns:
        if (
            not name
            or name in _STATUS + _DESCRIPTION
            or _NOT_A_METRIC.search(re.sub(r"\W", "_", name))
        ):
            continue
        filled = [cell for cells in tries if (cell := _cell(table, cells, (name,)))]
        if not tries or (
            filled and 2 * sum(map(_looks_numeric, filled)) >= len(filled)
        ):
            return name
    raise FileError(
        path,
        'has no metric column; set metric = "…" under [loops.results]',
        table.header_line,
    )


def _cycle(table: DelimitedTable, metric: str, line: int, cells: list[str]) -> Cycle:
    """Raises ValueError for a row that could be misread."""
    needed = max(
        table.columns.index(name)
        for name in table.columns
        if name == metric or name in _STATUS
    )
    if len(cells) <= needed:
        raise ValueError(
            f"has {len(cells)} of {len(table.columns)} cells; separate them like the header"
        )
    status = _cell(table, cells, _STATUS).lower()
    if _looks_numeric(status) and "status" in table.columns:
        raise ValueError(f"has {status} as its status; check for an extra separator")
    value = cell_number(_cell(table, cells, (metric,)))
    kept = bool(_KEPT.match(status)) or not any(
        name in table.columns for name in _STATUS
    )
    if _CRASHED.search(status) or (value == 0 and not _KEPT.match(status)):
        value = None
    verdict = "crash" if value is None else status
    return Cycle(
        line=line,
        loop_id="results",
        iteration=None,
        ts=None,
        oracle_status="ok" if value is not None else "error",
        metric_name=metric,
        metric_before=None,
        metric_after=value,
        metric_delta=None,
        verdict=verdict,
        worst_item="",
        artifact_edited=_cell(table, cells, _DESCRIPTION),
        commit_sha=_cell(table, cells, _COMMIT),
        kept=kept and value is not None,
    )


def _polarity(
    metric: str, cycles: list[Cycle], has_status: bool
) -> tuple[Polarity | None, str]:
    kept = [c.metric_after for c in cycles if c.kept and c.metric_after is not None]
    if has_status and (moved := infer_polarity(kept)):
        return moved, "Polarity was inferred from the way the kept rows move."
    if _LOWER_NAMES.search(metric) or _HIGHER_NAMES.search(metric):
        return LOWER if _LOWER_NAMES.search(
            metric
        ) else HIGHER, "Polarity was inferred from the metric's name."
    return (
        None,
        "Polarity is unknown; set polarity under [loops.results] in gatedeck.toml.",
    )


def _numbered(cycles: list[Cycle], polarity: Polarity | None) -> tuple[Cycle, ...]:
    """Give each try its number, and as its `before` the best that had been kept until then."""
    best, result = None, list[Cycle]()
    for number, cycle in enumerate(cycles, 1):
        delta = (
            None
            if best is None or cycle.metric_after is None
            else round(cycle.metric_after - best, 6)
        )
        result.append(
            cycle._replace(iteration=number, metric_before=best, metric_delta=delta)
        )
        if cycle.kept:
            best = (
                best_of([best, cycle.metric_after], polarity)
                if polarity
                else cycle.metric_after
            )
    return tuple(result)


def read_results(source: Source, path: Path, settings: LoopSettings) -> ResultsLog:
    def read(path: Path) -> ResultsLog:
        text = read_text(path)
        if not text.strip():
            return ResultsLog(None, None)
        table = parse_table(text, path, _COMMIT + _STATUS + _DESCRIPTION, quoted=False)
        metric, cycles, errors = (
            _metric_column(table, path, settings),
            list[Cycle](),
            ErrorList(),
        )
        for line, cells in table.rows:
            try:
                cycles.append(_cycle(table, metric, line, cells))
            except ValueError as error:
                errors.add(FileError(path, str(error), line))
        for error in errors:
            source.report(error)
        has_status = any(name in table.columns for name in _STATUS)
        polarity, note = (
            (settings.polarity, "")
            if settings.polarity
            else _polarity(metric, cycles, has_status)
        )
        return ResultsLog(metric, polarity, _numbered(cycles, polarity), note)

    return source.load(path, read) or ResultsLog(None, None)
