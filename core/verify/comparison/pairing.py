"""Finding the main experiment's number for each of a variant's.

It may be in the main results file, or in the variant's own files: under a sibling
object such as `main_experiment_metrics`, or under a twin key such as `main_mrr`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from ...base.values import grouped
from ...base.vocabulary import words_of
from .kinds import is_no_number
from .models import RawMetric, ValuePath

_Side = Literal["main", "baseline", "variant"]
_SIDES: dict[str, _Side] = {
    "main": "main",
    "baseline": "baseline",
    "variant": "variant",
    "swap": "variant",
}
# A key with one of these holds a difference or both sides, whatever else it says.
_COMPARES = {"vs", "versus", "delta", "diff", "comparison", "minus"}
# These only hold numbers, and say nothing of which.
_CONTAINERS = {"metrics", "metric", "results", "result", "numbers", "stats", "key"}
# Such a key needs the one above it to say what it measures.
_GENERIC = {"mean", "avg", "value", "score", "median", "min", "max", "std", "n"}


@dataclass(frozen=True)
class MainNumber:
    """One of the main experiment's numbers."""

    # Its path, as `_plain_path` gives it.
    key: ValuePath
    value: Any
    source: str


@lru_cache(maxsize=4096)
def _split_key(key: str) -> tuple[_Side | None, str]:
    """The side that a key names, if any, and the rest of its words."""
    words = words_of(key)
    sides: list[_Side] = [_SIDES[word] for word in words if word in _SIDES]
    if not sides or _COMPARES & set(words) or "effect" in words[1:2]:
        # A number keeps its sign and its point.
        return None, " ".join(words) if any(map(str.isalpha, key)) else key
    rest = [word for word in words if word not in (*_SIDES, "experiment", "exp")]
    return sides[0], " ".join(rest)


def _side_of(path: ValuePath) -> _Side | None:
    sides: list[_Side | None] = [_split_key(key)[0] for key in reversed(path)]
    return next((side for side in sides if side), None)


def _plain_path(path: ValuePath) -> ValuePath:
    """A path without the words for a side, or the keys that are mere containers."""
    keys = [_split_key(key)[1] for key in path]
    plain = tuple(key for key in keys if not set(key.split()) <= _CONTAINERS)
    return plain or path[-1:]


def leaf_of(path: ValuePath) -> ValuePath:
    """The end of a path that says what is measured: `mrr`, or `mrr.mean`."""
    plain = _plain_path(path)
    for index in reversed(range(len(plain))):
        if plain[index] not in _GENERIC and any(map(str.isalpha, plain[index])):
            return plain[index:]
    return plain


def _has_value(metric: RawMetric) -> bool:
    return metric.number is not None or is_no_number(metric.value)


def main_numbers(metrics: Sequence[RawMetric]) -> list[MainNumber]:
    """The numbers in the main experiment's result files."""
    return [
        MainNumber(_plain_path(each.path), each.value, each.file)
        for each in metrics
        if _has_value(each) and _side_of(each.path) is None
    ]


def _mark_twins(metrics: Sequence[RawMetric]) -> list[RawMetric]:
    """Mark the main experiment's numbers among a variant's, and return them."""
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
    by_path = grouped(mains, lambda main: main.key)
    for metric in metrics:
        candidates = by_path.get(_plain_path(metric.path), [])
        file_name = metric.file.rpartition("/")[2]
        namesakes = [each for each in candidates if each.source.endswith(file_name)]
        _pair(metric, namesakes or candidates)

    by_leaf = grouped(mains, lambda main: leaf_of(main.key))
    for leaf, namesakes in grouped(metrics, lambda each: leaf_of(each.path)).items():
        if len({str(each.value) for each in namesakes}) > 1:
            continue
        for metric in namesakes:
            candidates = by_leaf.get(leaf, [])
            # `test.accuracy` is not `train.accuracy`, though each is the only one.
            if not any(_are_at_odds(metric.path, each.key) for each in candidates):
                _pair(metric, candidates)


def _are_at_odds(path: ValuePath, main_key: ValuePath) -> bool:
    """Whether two paths are for different splits, or different points of a sweep."""

    def qualifiers(keys: ValuePath) -> set[str]:
        words = {word for key in keys[:-1] for word in key.split()}
        splits = words & {"train", "val", "dev", "test"}
        return splits | {key for key in keys[:-1] if not any(map(str.isalpha, key))}

    own = qualifiers(_plain_path(path))
    other = qualifiers(main_key)
    return bool(own and other and own != other)


def _pair_neighbours(metrics: Sequence[RawMetric], twins: Sequence[RawMetric]) -> None:
    """Pair `variant_x_mean` with a `main_mean` beside it, though the names differ."""
    by_parent = grouped(twins, lambda twin: (twin.file, twin.path[:-1]))
    for metric in metrics:
        side, name = _split_key(metric.path[-1]) if metric.path else (None, "")
        neighbours = by_parent.get((metric.file, metric.path[:-1]), [])
        if side != "variant":
            continue
        own_words = set(name.split()) - _GENERIC
        alike: list[MainNumber] = []
        for twin in neighbours:
            words = set(_split_key(twin.path[-1])[1].split()) - _GENERIC
            if words and len(words & own_words) >= len(words) / 2:
                alike.append(MainNumber(twin.path, twin.value, twin.name))
        _pair(metric, alike)


def mark_pairs(metrics: Sequence[RawMetric], from_files: Sequence[MainNumber]) -> None:
    """Give each of a variant's values the main experiment's, where that is clear."""
    twins = _mark_twins(metrics)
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
        copies = [MainNumber(_plain_path(t.path), t.value, t.name) for t in in_file]
        _pair_by_name([each for each in own if each.file == file], copies)
    _pair_neighbours(own, twins)
    _pair_by_name(
        own,
        [
            MainNumber(_plain_path(t.path), t.value, f"{t.file} · {t.name}")
            for t in twins
        ],
    )

    used = {metric.main_source.rpartition(" · ")[2] for metric in own}
    for twin in twins:
        # One that nothing is paired with is still worth seeing, under its own name.
        if twin.name in used:
            twin.group = "main"
    for metric in own:
        if metric.group == "summary" and metric.main_source:
            metric.group = "paired"
