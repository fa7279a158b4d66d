"""Reading results.tsv, the log of the autoresearch convention, with a row for each try.

The usual columns are commit, val_bpb, memory_gb, status and description. People rename,
add and reorder them, so the metric and its polarity have to be worked out.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import FileError
from ...base.files.read import read_text
from ...base.files.source import ErrorList, Source
from ...base.files.table import DelimitedTable, cell_number, column_name, parse_table
from ...config.loops import LoopSettings, Polarity
from ..models import HIGHER, LOWER, Cycle
from ..rules import DELTA_DECIMALS, best_of, infer_polarity

# The names that each column goes by. Where a file has several, the earliest here wins.
_COMMIT_COLUMNS = (
    "commit",
    "commit_hash",
    "commit_sha",
    "git_commit",
    "sha",
    "hash",
    "git_hash",
    "rev",
)
_STATUS_COLUMNS = ("status", "decision", "outcome", "verdict", "kept", "keep", "action")
_DESCRIPTION_COLUMNS = (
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
_KNOWN_COLUMNS = _COMMIT_COLUMNS + _STATUS_COLUMNS + _DESCRIPTION_COLUMNS

# Words in the name of a column that may hold numbers, but is not what is optimised.
_NOT_A_METRIC = re.compile(
    r"""(^|_)(
        commit|sha|hash|id|idx|index|seed|unnamed
        |iter|iteration|step|steps|epoch|epochs|run|exp|experiment|trial|round|cycle
        |n|no|num
        |time|timestamp|date|duration|elapsed|wall
        |s|sec|secs|seconds|min|mins|minutes|hours
        |mem|memory|vram|ram|gb|mb|cost|usd|price|params
    )(_|$)""",
    re.VERBOSE,
)
_LOWER_IS_BETTER = re.compile(
    r"loss|bpb|bpc|ppl|perplex|err|mse|mae|mape|wer|cer|fid|nll|latency|brier|regret"
)
_HIGHER_IS_BETTER = re.compile(
    r"acc|auc|f1|score|recall|precision|bleu|rouge|reward|map|ndcg|mrr|r2|sharpe"
    r"|pass|win|iou"
)
_KEPT_STATUS = re.compile(r"keep|kept|accept|baseline|best|improve|yes|true")
_CRASHED_STATUS = re.compile(r"crash|error|fail|oom|timeout")
_TWO_LETTERS = re.compile(r"[a-z]{2}", re.IGNORECASE)


@dataclass(frozen=True)
class ResultsLog:
    """The tries in a results.tsv, and what they are taken to measure."""

    metric: str | None = None
    polarity: Polarity | None = None
    cycles: tuple[Cycle, ...] = ()
    # Sentences for the operator about how the polarity was arrived at.
    notes: tuple[str, ...] = ()


def _cell(table: DelimitedTable, cells: list[str], *names: str) -> str:
    """A row's text in the first of the columns `names` that the table has, if any."""
    for name in names:
        if name not in table.columns:
            continue
        index = table.columns.index(name)
        if index >= len(cells):
            return ""
        if index == len(table.columns) - 1:
            # Nothing is quoted, so the last column may hold separators.
            return table.separator.join(cells[index:]).strip()
        return cells[index].strip()
    return ""


def _status(table: DelimitedTable, cells: list[str]) -> str:
    return _cell(table, cells, *_STATUS_COLUMNS).lower()


def _has_status_column(table: DelimitedTable) -> bool:
    return any(name in table.columns for name in _STATUS_COLUMNS)


def _looks_numeric(cell: str) -> bool:
    """Whether a cell is meant as a number, even one that cannot be read safely."""
    try:
        return cell_number(cell) is not None
    except ValueError:
        # It starts like a number. "1,250" and "5%" are one, but "2nd try" is not.
        return not _TWO_LETTERS.search(cell)


def _could_name_a_metric(column: str) -> bool:
    if not column or column in _STATUS_COLUMNS or column in _DESCRIPTION_COLUMNS:
        return False
    return not _NOT_A_METRIC.search(re.sub(r"\W", "_", column))


def _is_mostly_numeric(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    if not filled:
        return False
    numeric = sum(_looks_numeric(cell) for cell in filled)
    return numeric >= len(filled) / 2


def _guess_metric_column(table: DelimitedTable) -> str | None:
    """The first column that has a metric's kind of name, and mostly holds numbers."""
    # A crash may have anything in place of its numbers.
    finished = [
        cells
        for _line, cells in table.rows
        if not _CRASHED_STATUS.search(_status(table, cells))
    ]
    for column in table.columns:
        if not _could_name_a_metric(column):
            continue
        # Until a try has finished, the name is all that there is to go by.
        if not finished:
            return column
        if _is_mostly_numeric([_cell(table, cells, column) for cells in finished]):
            return column
    return None


def _metric_column(table: DelimitedTable, path: Path, settings: LoopSettings) -> str:
    """The column that the settings name, or else a guess. Raises FileError."""
    if isinstance(settings.metric, str):
        column = column_name(settings.metric)
        if column not in table.columns:
            problem = f"has no column {settings.metric}; correct [loops.results] metric"
            raise FileError(path, problem, 1)
        return column
    column = _guess_metric_column(table)
    if column is None:
        problem = 'has no metric column; set metric = "…" under [loops.results]'
        raise FileError(path, problem, table.header_line)
    return column


def _require_aligned(table: DelimitedTable, metric: str, cells: list[str]) -> None:
    """Raise ValueError for a row whose cells do not line up with the header."""
    # A row may stop short, as long as it reaches the metric and the status.
    last_needed = max(
        table.columns.index(column)
        for column in (metric, *_STATUS_COLUMNS)
        if column in table.columns
    )
    if len(cells) <= last_needed:
        raise ValueError(
            f"has {len(cells)} of {len(table.columns)} cells; "
            "separate them like the header"
        )
    # Only free text in the last column can explain more cells than there are columns.
    extra_cells = cells[len(table.columns) :]
    ends_in_text = table.columns[-1] in _DESCRIPTION_COLUMNS
    if any(cell.strip() for cell in extra_cells) and not ends_in_text:
        raise ValueError(
            f"has {len(cells)} cells for {len(table.columns)} columns; "
            "check for an extra separator"
        )
    # Under another name, such as "kept", the column may rightly hold 0 and 1.
    if "status" in table.columns:
        status = _status(table, cells)
        if _looks_numeric(status):
            raise ValueError(
                f"has {status} as its status; check for an extra separator"
            )


def _parse_try(
    table: DelimitedTable, metric: str, line: int, cells: list[str]
) -> Cycle:
    """Make a cycle of a row. Raises ValueError for one that could be misread."""
    _require_aligned(table, metric, cells)
    status = _status(table, cells)
    says_kept = bool(_KEPT_STATUS.match(status))
    value = cell_number(_cell(table, cells, metric))
    # The convention logs a crash as 0.000000, and sometimes calls it a discard.
    zero_for_crash = value == 0 and not says_kept
    if value is None or zero_for_crash or _CRASHED_STATUS.search(status):
        value = None
        oracle_status = "error"
        verdict = "crash"
        kept = False
    else:
        oracle_status = "ok"
        verdict = status
        kept = says_kept or not _has_status_column(table)
    return Cycle(
        line=line,
        loop_id="results",
        iteration=None,
        ts=None,
        oracle_status=oracle_status,
        metric_name=metric,
        metric_before=None,
        metric_after=value,
        metric_delta=None,
        verdict=verdict,
        worst_item="",
        artifact_edited=_cell(table, cells, *_DESCRIPTION_COLUMNS),
        commit_sha=_cell(table, cells, *_COMMIT_COLUMNS),
        kept=kept,
    )


def _guess_polarity(
    table: DelimitedTable, metric: str, cycles: Sequence[Cycle]
) -> tuple[Polarity | None, str]:
    """A guess at the polarity, and a note that says what it rests on."""
    # Without a status every try counts as kept, and their order says nothing.
    if _has_status_column(table):
        kept_values = [
            cycle.metric_after
            for cycle in cycles
            if cycle.kept and cycle.metric_after is not None
        ]
        polarity = infer_polarity(kept_values)
        if polarity:
            return polarity, "Polarity was inferred from the way the kept rows move."
    from_name = "Polarity was inferred from the metric's name."
    if _LOWER_IS_BETTER.search(metric):
        return LOWER, from_name
    if _HIGHER_IS_BETTER.search(metric):
        return HIGHER, from_name
    note = "Polarity is unknown; set polarity under [loops.results] in gatedeck.toml."
    return None, note


def _against_best(
    cycles: Sequence[Cycle], polarity: Polarity | None
) -> tuple[Cycle, ...]:
    """Number the tries, and compare each with the best that was kept before it."""
    best: float | None = None
    compared: list[Cycle] = []
    for number, cycle in enumerate(cycles, start=1):
        delta = None
        if best is not None and cycle.metric_after is not None:
            delta = round(cycle.metric_after - best, DELTA_DECIMALS)
        compared.append(
            cycle._replace(iteration=number, metric_before=best, metric_delta=delta)
        )
        if not cycle.kept:
            continue
        if polarity:
            best = best_of([best, cycle.metric_after], polarity)
        else:
            # With no way to tell better from worse, the latest kept stands in.
            best = cycle.metric_after
    return tuple(compared)


def _read_log(source: Source, path: Path, settings: LoopSettings) -> ResultsLog:
    text = read_text(path)
    if not text.strip():
        return ResultsLog()
    table = parse_table(text, path, _KNOWN_COLUMNS, quoted=False)
    metric = _metric_column(table, path, settings)
    cycles: list[Cycle] = []
    errors = ErrorList()
    for line, cells in table.rows:
        try:
            cycles.append(_parse_try(table, metric, line, cells))
        except ValueError as error:
            errors.add(FileError(path, str(error), line))
    for error in errors:
        source.report(error)
    polarity = settings.polarity
    notes: tuple[str, ...] = ()
    if polarity is None:
        polarity, note = _guess_polarity(table, metric, cycles)
        notes = (note,)
    return ResultsLog(metric, polarity, _against_best(cycles, polarity), notes)


def read_results(source: Source, path: Path, settings: LoopSettings) -> ResultsLog:
    """Read a results.tsv. One that is absent or unreadable counts as empty."""
    log = source.load(path, lambda path: _read_log(source, path, settings))
    return log or ResultsLog()
