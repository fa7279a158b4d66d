"""Finding the main experiment's number for each of a variant's.

It may be in the main results file, or in the variant's own files: under a sibling
object such as `main_experiment_metrics`, or under a twin key such as `main_mrr`.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from ...base.values import as_number, grouped
from ...base.vocabulary import spaced, words_of
from .kinds import is_no_number
from .models import RawMetric, ValuePath

# A baseline is the main experiment only where the two sides are being compared.
_Side = Literal["main", "baseline", "variant"]
_SIDES: dict[str, _Side] = {
    "main": "main",
    "baseline": "baseline",
    "original": "baseline",
    "variant": "variant",
    "swap": "variant",
    "swapped": "variant",
}
# A key with one of these holds a difference or both sides, whatever else it says.
_COMPARES = {"vs", "versus", "delta", "diff", "comparison", "minus"}
# These only hold numbers, and say nothing of which.
_CONTAINERS = {"metrics", "metric", "results", "result", "numbers", "stats", "key"}
# Such a key needs the one above it to say what it measures.
_GENERIC = {"mean", "avg", "value", "score", "median", "min", "max", "std", "n"}
_SPLITS = {"train", "val", "dev", "test"}
_CONTROLS = {"control", "ctrl", "random", "null", "baseline", "shuffled", "ablation"}


@dataclass(frozen=True)
class MainNumber:
    """One of the main experiment's numbers."""

    # Its path, as `_plain_path` gives it.
    key: ValuePath
    value: Any
    source: str
    # The name of its record, if it is in a table.
    row: str | None = None


@lru_cache(maxsize=4096)
def _side_of_key(key: str) -> _Side | None:
    words = words_of(key)
    if _COMPARES.intersection(words) or "effect" in words[1:2]:
        return None
    return next((_SIDES[word] for word in words if word in _SIDES), None)


def _side_of(path: ValuePath) -> _Side | None:
    sides: list[_Side | None] = [_side_of_key(key) for key in reversed(path)]
    return next((side for side in sides if side), None)


@lru_cache(maxsize=4096)
def _plain_key(key: str, is_twin: bool) -> str:
    """A key's words, without those that say whose number it is."""
    if not any(map(str.isalpha, key)):
        return str(as_number(key) if as_number(key) is not None else key)
    side = _side_of_key(key)
    if side != "variant" and not (side and is_twin):
        return spaced(key)
    marks = (*_SIDES, "experiment", "exp")
    return " ".join(word for word in words_of(key) if word not in marks)


def _plain_path(metric: RawMetric, *, is_twin: bool = False) -> ValuePath:
    """A value's path, without the words for its side or the keys of mere containers."""
    path = metric.named_path or metric.path
    keys = [_plain_key(key, is_twin) for key in path]
    plain = tuple(key for key in keys if not set(key.split()) <= _CONTAINERS)
    return plain or path[-1:]


def _leaf(plain: ValuePath) -> ValuePath:
    for index in reversed(range(len(plain))):
        if plain[index] not in _GENERIC and any(map(str.isalpha, plain[index])):
            return plain[index:]
    return plain


def leaf_of(metric: RawMetric) -> ValuePath:
    """The end of a value's path that says what is measured: `mrr`, or `mrr.mean`."""
    return _leaf(_plain_path(metric))


def _row_of(metric: RawMetric) -> str | None:
    return _plain_key(metric.place.row, False) if metric.place else None


def _as_main(twin: RawMetric, source: str) -> MainNumber:
    return MainNumber(
        _plain_path(twin, is_twin=True), twin.value, source, _row_of(twin)
    )


def _has_value(metric: RawMetric) -> bool:
    return metric.number is not None or is_no_number(metric.value)


def main_numbers(metrics: Sequence[RawMetric]) -> list[MainNumber]:
    """The numbers in the main experiment's result files."""
    return [
        MainNumber(_plain_path(each), each.value, each.file, _row_of(each))
        for each in metrics
        if _has_value(each)
    ]


def _twins_among(metrics: Sequence[RawMetric]) -> list[RawMetric]:
    """The main experiment's numbers among a variant's."""
    with_variant_side = {
        each.file for each in metrics if _side_of(each.path) == "variant"
    }
    twins: list[RawMetric] = []
    for metric in metrics:
        side = _side_of(metric.path)
        # Among results, a baseline is more often the variant's own control.
        compares = metric.is_in_judgment or metric.file in with_variant_side
        is_main = side == "main" or (side == "baseline" and compares)
        if is_main and _has_value(metric) and metric.group != "sanity":
            twins.append(metric)
    return twins


def _pair(metric: RawMetric, candidates: Sequence[MainNumber]) -> None:
    """Pair a value with the candidates, if they all have one value."""
    if metric.main_source or len({str(each.value) for each in candidates}) != 1:
        return
    metric.main = candidates[0].value
    metric.main_source = candidates[0].source


def _pair_by_name(metrics: Sequence[RawMetric], mains: Sequence[MainNumber]) -> None:
    """Pair by path, and then by a leaf name that has one value on each side."""
    if not mains:
        return
    by_path = grouped(mains, lambda main: main.key)
    for metric in metrics:
        candidates = by_path.get(_plain_path(metric), [])
        file_name = metric.file.rpartition("/")[2]
        namesakes = [each for each in candidates if each.source.endswith(file_name)]
        _pair(metric, namesakes or candidates)

    by_leaf = grouped(mains, lambda main: _leaf(main.key))
    for leaf, namesakes in grouped(metrics, leaf_of).items():
        is_unique = len({str(each.value) for each in namesakes}) == 1
        in_tables = grouped(by_leaf.get(leaf, []), lambda main: main.row)
        rows = Counter(map(_row_of, namesakes))
        for metric in namesakes:
            row = _row_of(metric)
            if row is not None and any(in_tables.keys() - {None}):
                # In two tables, the name of the record has to match as well.
                candidates = in_tables.get(row, []) if rows[row] == 1 else []
            else:
                candidates = by_leaf.get(leaf, []) if is_unique else []
            if not any(
                _are_at_odds(_plain_path(metric), each.key) for each in candidates
            ):
                _pair(metric, candidates)


def _are_at_odds(own: ValuePath, main: ValuePath) -> bool:
    """Whether two paths are for other splits or points, or only one is for a control.

    `test.accuracy` is not `train.accuracy`, though each may be the only accuracy.
    """
    own_words = set(" ".join(own[:-1]).split())
    main_words = set(" ".join(main[:-1]).split())
    if own_words & _CONTROLS != main_words & _CONTROLS:
        return True
    own_marks, main_marks = (
        {word for word in words if word in _SPLITS or as_number(word) is not None}
        for words in (own_words, main_words)
    )
    return bool(own_marks and main_marks and own_marks != main_marks)


def _pair_neighbours(metrics: Sequence[RawMetric], twins: Sequence[RawMetric]) -> None:
    """Pair `variant_x_mean` with a `main_mean` beside it, though the names differ."""
    by_parent = grouped(twins, lambda twin: (twin.file, twin.path[:-1]))
    for metric in metrics:
        neighbours = by_parent.get((metric.file, metric.path[:-1]), [])
        if not neighbours or _side_of(metric.path[-1:]) != "variant":
            continue
        own_words = set(_plain_key(metric.path[-1], False).split()) - _GENERIC
        alike: list[MainNumber] = []
        for twin in neighbours:
            words = set(_plain_key(twin.path[-1], True).split()) - _GENERIC
            if words and len(words & own_words) >= len(words) / 2:
                alike.append(_as_main(twin, twin.name))
        _pair(metric, alike)


def mark_pairs(metrics: Sequence[RawMetric], from_files: Sequence[MainNumber]) -> None:
    """Give each of a variant's values the main experiment's, where that is clear."""
    # What the main results file has under the very same path is no copy of main's.
    main_paths = {number.key for number in from_files}
    twins = [
        each for each in _twins_among(metrics) if _plain_path(each) not in main_paths
    ]
    twin_ids = set(map(id, twins))
    own = [
        each
        for each in metrics
        if id(each) not in twin_ids
        and each.group != "sanity"
        and (_has_value(each) or each.is_result)
    ]
    # The main experiment's own file is a better witness than a variant's copy of it.
    _pair_by_name(own, from_files)
    for file, in_file in grouped(twins, lambda twin: twin.file).items():
        copies = [_as_main(twin, twin.name) for twin in in_file]
        _pair_by_name([each for each in own if each.file == file], copies)
    _pair_neighbours(own, twins)
    _pair_by_name(own, [_as_main(twin, f"{twin.file} · {twin.name}") for twin in twins])

    used = {metric.main_source.rpartition(" · ")[2] for metric in own}
    for twin in twins:
        # One that nothing is paired with is still worth seeing, under its own name.
        if twin.name in used:
            twin.group = "main"
    for metric in own:
        if metric.group == "summary" and metric.main_source:
            metric.group = "paired"
