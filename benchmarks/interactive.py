"""The console, in a 160×48 pseudo-terminal."""

import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import histories
import workspaces
from measure import (
    Figure,
    Terminal,
    alternating,
    gatedeck,
    python,
    ratio,
    seconds,
    terminal,
    timed,
    untargeted,
)

_EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("0.6049")
Empty().run()
"""
_WATCHER = """
import sys, watchfiles
for changes in watchfiles.watch(sys.argv[1], yield_on_timeout=True, rust_timeout=500):
    print("changed" if changes else "ready", flush=True)
"""
_APPENDS = 60
_PAGE_DOWN = "\x1b[6~"
_ENTER = "\r"
_ESCAPE = "\x1b"


def _until_data(command: list[str], text: str = "0.6049") -> float:
    with terminal(command) as screen:
        return screen.shows(text)


def launch(folder: Path) -> Iterator[Figure]:
    commands = [gatedeck(workspaces.with_snapshots(folder)), python(_EMPTY_APP)]
    times = alternating(21, *(partial(_until_data, command) for command in commands))
    yield ratio("launch to data, 250 snapshots", *times, 2)


def old_work(folder: Path) -> Iterator[Figure]:
    roots = [histories.with_old_work(folder / str(n), n) for n in (5000, 0)]
    times = alternating(9, *(partial(_until_data, gatedeck(root)) for root in roots))
    yield ratio("opening with 5,000 old checkpoints and 5,000 old runs", *times, 2)
    timers = [partial(_until_data, gatedeck(root), "all clear") for root in roots]
    yield untargeted("until the console has read them all", *alternating(5, *timers))
    commands = [gatedeck(root, "status") for root in roots]
    times = alternating(9, *(partial(timed, command) for command in commands))
    yield untargeted("`status`, which reads them all first", *times)


@contextmanager
def _loops_screen(root: Path, rows: int) -> Iterator[Terminal]:
    with terminal(gatedeck(workspaces.with_ledger(root, rows))) as console:
        console.shows(f" {rows} ")
        console.press("3").shows(f"{rows:,} tries")
        console.settles()
        yield console


def _append_delay(screen: Terminal, root: Path, expected: str, rows: int = 0) -> float:
    delays: list[float] = []
    for number in range(_APPENDS):
        screen.settles(0.25)
        screen.mark()
        with (root / workspaces.LEDGER).open("a") as ledger:
            ledger.write(workspaces.ledger_line(number, 0.6, f"new{number}.py"))
        delays.append(screen.shows(expected.format(rows + number + 1)))
    return statistics.quantiles(delays, n=20)[-1]


def append(folder: Path) -> Iterator[Figure]:
    with terminal(
        python(_WATCHER, workspaces.with_ledger(folder / "watched", 1000))
    ) as watcher:
        watcher.shows("ready")
        baseline = _append_delay(watcher, folder / "watched", "changed")
    for rows in (1000, 1_000_000):
        with _loops_screen(folder / str(rows), rows) as console:
            console.press(_ENTER).shows("Checks")
            ours = _append_delay(console, folder / str(rows), "{:,} tries", rows)
        more = f"{(ours - baseline) * 1000:+.0f} ms"
        work = f"an appended row on screen at {rows:,} rows, p95"
        yield Figure(
            work,
            seconds(ours),
            seconds(baseline),
            more,
            "≤ +100 ms",
            ours - baseline <= 0.1,
        )


def _key_times(root: Path, rows: int) -> dict[str, float]:
    def median(*keys: str) -> float:
        return statistics.median(console.press(key).settles() for key in keys)

    def filtering(text: str) -> float:
        console.press("/" + text[:-1]).settles(1)
        took = console.press(text[-1]).settles(1)
        console.press(_ESCAPE).settles()
        return took

    with _loops_screen(root, rows) as console:
        times = {"zoom": median(*"+-" * 8)}
        console.press(_ENTER).shows("Checks")
        console.settles()
        times |= {"move": median(*"j" * 15), "page": median(*[_PAGE_DOWN] * 15)}
        times["filter"] = statistics.median(
            filtering(f"query-{number}") for number in range(20, 27)
        )
        return times | {
            "filter with no match": statistics.median(
                filtering("part1x") for _ in range(5)
            )
        }


def keys(folder: Path) -> Iterator[Figure]:
    small = _key_times(folder / "small", 1000)
    large = _key_times(folder / "large", 1_000_000)
    for action in small:
        yield ratio(
            f"{action} at 1,000,000 rows against 1,000", large[action], small[action], 2
        )


def _moving(root: Path, tries: int) -> float:
    """The median time from a key until the next try's diff is on screen."""
    with terminal(gatedeck(root)) as console:
        console.shows(f" {tries} ")
        console.press("3").shows(f"{tries:,} tries")
        console.settles(1)
        console.press(_ENTER).shows("RATE")
        times = []
        for _ in range(25):
            console.settles(0.3)
            times.append(console.press("j").shows("RATE"))
    return statistics.median(times)


def preview(folder: Path) -> Iterator[Figure]:
    makers = {
        "a ledger": histories.with_tries_in_ledger,
        "a results.tsv": histories.with_tries_in_log,
    }
    for name, make in makers.items():
        times = [
            _moving(make(folder / f"{name} {tries}", tries), tries)
            for tries in (100_000, 100)
        ]
        work = f"a move with its preview at 100,000 tries against 100, in {name}"
        yield ratio(work, *times, 1.5)
