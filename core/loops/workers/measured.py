"""What a search or a confirmation has measured, so that nothing is measured twice."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

from ...base.files.lines import ignore_error, read_rows
from ...base.files.records import Record, validate
from ...base.files.write import append_rows
from ...base.values import digest
from ..readers.snapshots import OracleReading

_FIRST_FRESH_SEED = 1_000_000
_FRESH_SEEDS = 9_000_000


def fresh_seeds(amount: int, *purpose: object, used: set[int]) -> list[int]:
    """Seeds that are not `used`, and that no person or script would have picked.

    They follow from `purpose`, so that work which resumes gets the same ones.
    """
    seeds: list[int] = []
    draws = 0
    while len(seeds) < amount:
        draws += 1
        seed = _FIRST_FRESH_SEED + int(digest([*purpose, draws]), 16) % _FRESH_SEEDS
        if seed not in used and seed not in seeds:
            seeds.append(seed)
    return seeds


class TreeMeasurement(Record):
    """One run of a measurement command on one git tree."""

    tree: str
    seed: int
    reading: OracleReading
    seconds: float


class MeasuredTrees:
    """The measurements of one command so far, kept in a file. Threads may share it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._turns: dict[tuple[str, int], threading.Lock] = {}
        self._all = [
            validate(TreeMeasurement, row, path, line)
            for line, row in read_rows(path, ignore_error)
        ]

    def all(self) -> list[TreeMeasurement]:
        with self._lock:
            return list(self._all)

    def find(self, tree: str, seed: int) -> TreeMeasurement | None:
        """The latest measurement of a tree on a seed."""
        for each in reversed(self.all()):
            if (each.tree, each.seed) == (tree, seed):
                return each
        return None

    def measure(
        self, tree: str, seed: int, run: Callable[[], OracleReading]
    ) -> TreeMeasurement:
        """Call `run`, and keep what it reads."""
        began = time.monotonic()
        reading = run()
        seconds = round(time.monotonic() - began, 3)
        made = TreeMeasurement(tree=tree, seed=seed, reading=reading, seconds=seconds)
        with self._lock:
            append_rows(self._path, made)
            self._all.append(made)
        return made

    def measure_once(
        self, tree: str, seed: int, run: Callable[[], OracleReading]
    ) -> TreeMeasurement:
        """As `measure`, unless that has been done or another worker is doing it."""
        with self._lock:
            turn = self._turns.setdefault((tree, seed), threading.Lock())
        with turn:
            return self.find(tree, seed) or self.measure(tree, seed, run)
