"""Loading a ledger of a million rows, and recording, deciding and stepping on one."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

import workspaces
from measure import (
    Figure,
    alternating,
    gatedeck,
    memory,
    peak_megabytes,
    python,
    ratio,
    reported,
    seconds,
    terminal,
    timed,
    untargeted,
)

_ROWS = 1_000_000
_OPTIONAL_KEYS = ("loop_id", "oracle_status", "metric_delta", "worst_item")
_READ_JSON = """
import sys, time, duckdb
began = time.perf_counter()
duckdb.connect().execute("CREATE TABLE rows AS FROM read_json(?)", [sys.argv[1]])
print(time.perf_counter() - began)
"""
_LOAD = """
import pathlib, sys, time
from gatedeck.core.workspace.roots import Workspace
from gatedeck.store.index import Index
began = time.perf_counter()
status = Index(Workspace(pathlib.Path(sys.argv[1]))).load()
print(time.perf_counter() - began)
assert status.loops[0].domain.ledger.cycles == 1_000_000
"""
_SEARCH = """
[loops.search]
strategy = "search"
oracle = ["cat", "src/score"]
read = "stdout"
"""


def load(folder: Path) -> Iterator[Figure]:
    root = workspaces.with_ledger(folder / "whole", _ROWS)
    sparse = workspaces.with_ledger(folder / "sparse", _ROWS, left_out=_OPTIONAL_KEYS)
    ours, read_json, without_keys = alternating(
        7,
        partial(reported, python(_LOAD, root)),
        partial(reported, python(_READ_JSON, root / workspaces.LEDGER)),
        partial(reported, python(_LOAD, sparse)),
    )
    yield ratio("load 1,000,000 rows", ours, read_json, 2)
    yield ratio("the same without optional keys, against all", without_keys, ours, 1.5)
    with terminal(gatedeck(root)) as console:
        console.shows("loading")
        answered = console.press("7").shows("No runs")
        console.press("1").shows("1000000")
        yield Figure(
            "a key during that load",
            seconds(answered),
            "",
            "",
            "progress, and a live screen",
            answered < 1,
        )
        yield memory(
            "the console's peak memory in that load", peak_megabytes(console.pid), 600
        )


def _with_search(root: Path, rows: int) -> Path:
    """A committed search for an agent to step, after `rows` earlier cycles."""
    workspaces.with_ledger(root, rows)
    baseline = {
        "metric": "score",
        "primary_baseline": 0.5,
        "scope_boundary": {"allow_edit": ["src/*"]},
    }
    workspaces.write(root / "state/quality/search/baseline.json", baseline)
    (root / "gatedeck.toml").write_text(_SEARCH)
    (root / "src").mkdir()
    (root / "src/score").write_text("score: 0.5\n")
    workspaces.git(root, "init")
    workspaces.git(root, "add", "gatedeck.toml", "src", "state/quality/search")
    workspaces.git(root, "commit", "-m", "start")
    return root


def _record(root: Path) -> float:
    values = ("--before", "0.5", "--after", "0.6")
    return timed(gatedeck(root, "loop", "record", "search", *values))


def _decide(root: Path) -> float:
    return timed(gatedeck(root, "loop", "decide", "search"))


def _decide_after_another_writer(root: Path) -> float:
    with (root / workspaces.LEDGER).open("a") as ledger:
        ledger.write(workspaces.ledger_line(2 * _ROWS, 0.6, "src/score"))
    return _decide(root)


def _stepper() -> Callable[[Path], float]:
    gains = count(1)

    def step(root: Path) -> float:
        (root / "src/score").write_text(f"score: {0.5 + next(gains) / 100}\n")
        return timed(gatedeck(root, "loop", "step", "search", "--description", "edit"))

    return step


def loop_commands(folder: Path) -> Iterator[Figure]:
    large = _with_search(folder / "large", _ROWS)
    small = _with_search(folder / "small", 1000)
    first = _record(large)
    commands = {
        "`loop record`": _record,
        "`loop decide`": _decide,
        "`loop decide` after another tool's row": _decide_after_another_writer,
        "`loop step`": _stepper(),
    }
    for name, command in commands.items():
        times = alternating(9, partial(command, large), partial(command, small))
        yield ratio(f"{name} at 1,000,000 rows against 1,000", *times, 1.5)
    usual = _record(small)
    yield untargeted("the first of them on that ledger, which indexes it", first, usual)
