"""Properties of a long log's reading. Each seed makes another log."""

import random
from pathlib import Path

import pytest
from gatedeck.core.base.files.lines import raise_error
from gatedeck.core.config.loops import LoopSettings
from gatedeck.core.loops.logs.formats import delimited
from gatedeck.core.loops.logs.interpret import interpret
from gatedeck.core.loops.logs.models import LogRequest
from gatedeck.core.loops.models import HIGHER, LOWER

SEEDS = range(40)
TRIES = 120
VOCABULARIES = [
    ("keep", "discard", "crash"),
    ("ACCEPTED", "reverted", "error"),
    ("pass", "fail", "timeout"),
    ("true", "false", "false"),
    ("1", "0", "0"),
]
TEMPTING_NAMES = ["score", "val_loss", "accuracy", "tok_per_sec", "cache_hit", "reward"]


def long_log(rng):
    """The columns of a search that follows its rule, with some lapses and crashes."""
    polarity = rng.choice([HIGHER, LOWER])
    sign = 1 if polarity == HIGHER else -1
    keep, discard, crash = rng.choice(VOCABULARIES)
    last_kept = 50.0
    rows = [(last_kept, keep)]
    while len(rows) < TRIES:
        value = round(last_kept + sign * rng.gauss(-0.3, 0.6), 5)
        is_gain = sign * (value - last_kept) > 0
        if rng.random() < 0.08:
            rows.append((0.0, crash))
        elif is_gain != (rng.random() < 0.03):
            rows.append((value, keep))
            last_kept = value
        else:
            rows.append((value, discard))
    columns = {
        "commit": [f"a{rng.getrandbits(24):06x}" for _ in rows],
        "zeta": [value for value, _ in rows],
        "status": [word for _, word in rows],
        "description": [f"try number {index}" for index in range(TRIES)],
    }
    return columns, polarity


def noise(rng):
    kind = rng.choice(["random", "constant", "counter", "drift", "flag", "few"])
    makers = {
        "random": lambda _index: round(rng.uniform(1, 9), 4),
        "constant": lambda _index: 12.5,
        "counter": lambda index: index,
        "drift": lambda index: round(1 + index * 0.37 + rng.random(), 3),
        "flag": lambda _index: rng.choice(["true", "false"]),
        "few": lambda _index: rng.choice([4, 8, 16]),
    }
    return [makers[kind](index) for index in range(TRIES)]


def with_noise(columns, rng):
    added = {name: noise(rng) for name in rng.sample(TEMPTING_NAMES, 4)}
    return added | columns


def reading_of(columns):
    lines = [list(columns), *zip(*columns.values(), strict=True)]
    text = "".join("\t".join(map(str, cells)) + "\n" for cells in lines)
    path = Path("results.tsv")
    (segment,) = delimited.parse(text, path, raise_error)
    log = interpret(segment, LogRequest(path, "results", LoopSettings()), raise_error)
    tries = [(cycle.metric_after, cycle.kept) for cycle in log.tries]
    return log.metric, log.polarity, log.guessed, tries


@pytest.mark.parametrize("seed", SEEDS)
def test_the_verdicts_alone_give_the_direction(seed):
    columns, polarity = long_log(random.Random(seed))
    assert reading_of(columns)[:3] == ("zeta", polarity, False)


@pytest.mark.parametrize("seed", SEEDS)
def test_noise_columns_change_nothing(seed):
    rng = random.Random(seed)
    columns, _ = long_log(rng)
    assert reading_of(with_noise(columns, rng)) == reading_of(columns)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_the_columns_changes_nothing(seed):
    rng = random.Random(seed)
    columns = with_noise(long_log(rng)[0], rng)
    shuffled = dict(rng.sample(list(columns.items()), len(columns)))
    assert reading_of(shuffled) == reading_of(columns)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_name_of_the_status_column_changes_nothing(seed):
    rng = random.Random(seed)
    columns = with_noise(long_log(rng)[0], rng)
    new_name = rng.choice(["x", "correctness", "ergebnis", "score_ok", "note", "state"])
    renamed = {
        new_name if name == "status" else name: cells for name, cells in columns.items()
    }
    assert reading_of(renamed) == reading_of(columns)
