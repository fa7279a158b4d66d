import random
import shutil

import pytest
from gatedeck.core.base.errors import BadInput
from gatedeck.core.base.files import lines, source
from gatedeck.store import bulk, ledgers, loop_queries
from gatedeck.store.index import Index
from gatedeck.store.watcher import Watcher
from helpers import baseline, foreign_claim, ledger_line, wait_for

LEDGER = "state/quality/loops/d.iterations.jsonl"


def iterations(index):
    return [
        number
        for (number,) in index.database.rows(
            "SELECT iteration FROM cycles ORDER BY line"
        )
    ]


def test_a_ledger_that_grows_tears_shrinks_and_vanishes(space):
    index, path, third = Index(space.workspace), space.root / LEDGER, ledger_line(3)
    steps = [
        (lambda: space.write(LEDGER, ledger_line(1) + ledger_line(2)), [1, 2]),
        (lambda: space.append(LEDGER, third[:30]), [1, 2]),
        (lambda: space.append(LEDGER, third[30:-1]), [1, 2, 3]),
        (lambda: space.append(LEDGER, "\n" + ledger_line(4)), [1, 2, 3, 4]),
        (lambda: space.write(LEDGER, ledger_line(5)), [5]),
        (lambda: space.write(LEDGER, ledger_line(6) + ledger_line(7)), [6, 7]),
        (lambda: space.write("new", ledger_line(8)).replace(path), [8]),
        (lambda: shutil.rmtree(space.root / "state"), []),
        (lambda: space.write(LEDGER, ledger_line(9)), [9]),
    ]
    for change, expected in steps:
        change()
        assert index.load().problems == []
        assert iterations(index) == expected


def test_only_what_changed_is_read_again(space, monkeypatch):
    space.write("state/quality/d/baseline.json", baseline())
    space.write("state/quality/d/2026-01-01.json", {"score": 0.9})
    space.write(LEDGER, ledger_line(1))
    foreign_claim(space, "C1_a"), foreign_claim(space, "C2_b")
    monkeypatch.setattr(source, "_CLOCK_TICK_NS", 0)
    index = Index(space.workspace)
    index.load()
    opened, parsed, read_object, parse_chunk = (
        [],
        [],
        source.read_object,
        ledgers.parse_chunk,
    )
    monkeypatch.setattr(
        source, "read_object", lambda path: opened.append(path) or read_object(path)
    )
    monkeypatch.setattr(
        ledgers,
        "parse_chunk",
        lambda chunk, *rest: parsed.append(chunk.data) or parse_chunk(chunk, *rest),
    )
    assert not index.refresh() and not opened
    space.tick()
    space.append(LEDGER, ledger_line(2))
    foreign_claim(space, "C2_b", main="fail")
    assert index.refresh()
    assert parsed == [ledger_line(2).encode()] and all(
        "C2_b" in str(path) for path in opened
    )
    assert index.database.rows("SELECT state FROM claims ORDER BY claim") == [
        ("PENDING",),
        ("INCONCLUSIVE",),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_bulk_path_agrees_with_the_core_reader(space, monkeypatch, seed):
    rng = random.Random(seed)
    regular = [
        {},
        {"roundtrip_passed": None},
        {"oracle_status": "error"},
        {"metric_before": None},
        {"loop_id": "__seed__"},
        {"ts": "2026-01-01T05:00:00.25+02:00"},
        {"worst_item": None},
        {"worst_item": "é"},
    ]
    odd = [
        {"verdict": "Improved"},
        {"metric_after": "0.5"},
        {"ts": "soon"},
        {"commit_sha": 123},
        {"iteration": 1.5},
    ]
    odd.append({"metric_after": float("nan")})
    verdicts = ["improved", "regressed", "plateau"]
    rows = [
        ledger_line(n, 0.5, rng.choice([0.4, 0.5, rng.random()]), rng.choice(verdicts))
        for n in range(1500)
    ]
    for n in rng.sample(range(1500), 500):
        rows[n] = ledger_line(n, **rng.choice(odd if rng.random() < 0.01 else regular))
    for n, broken in zip(
        rng.sample(range(1500), 3), ["\n", "{bad\n", "[1]\n"], strict=True
    ):
        rows[n] = broken
    space.write(LEDGER, "".join(rows))
    query = "SELECT * FROM ledger_rows ORDER BY line"
    slow = Index(space.workspace)
    slow.load()
    taken, load = [], bulk.load
    monkeypatch.setattr(
        bulk, "load", lambda *arguments: taken.append(load(*arguments)) or taken[-1]
    )
    monkeypatch.setattr(bulk, "MIN_BYTES", 1)
    monkeypatch.setattr(lines, "MAX_LINE", 20_000)
    fast = Index(space.workspace)
    status = fast.load()
    assert any(first_line for first_line, _ in taken) and any(left for _, left in taken)
    assert fast.database.rows(query) == slow.database.rows(query)
    assert status.loops[0].domain.ledger == space.status().loops[0].domain.ledger
    assert status.problems == space.status().problems


def test_a_thinned_chart_keeps_its_spikes(space):
    space.write(
        LEDGER,
        "".join(
            ledger_line(n, after={777: 9.0, 1234: -9.0}.get(n, 0.6))
            for n in range(2000)
        ),
    )
    index = Index(space.workspace)
    index.load()
    buckets = loop_queries.cycle_buckets(index.database, "d", 1, 2000, 20)
    assert (
        len(buckets),
        min(b.low for b in buckets),
        max(b.high for b in buckets),
    ) == (20, -9, 9)


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM claims",
        "SELECT 1; SELECT 2",
        "COPY claims TO 'out.csv'",
        "SELECT * FROM read_text('own.txt')",
        "SET enable_external_access = true",
        "EXPLAIN ANALYZE DELETE FROM claims",
        "",
    ],
)
def test_sql_is_one_select_over_the_index(space, query):
    space.write("own.txt", "x")
    assert (space.run("sql", query).code, space.exists("out.csv")) == (2, False)


def test_sql_limits(space):
    database = Index(space.workspace).database
    assert database.select("SELECT * FROM range(10)", 3).cut
    with pytest.raises(BadInput, match="nowhere"):
        database.select("SELECT * FROM nowhere")


@pytest.mark.parametrize("events", [True, False], ids=["events", "timer alone"])
def test_the_watcher_follows_folders_that_come_and_go(space, events):
    index, errors = Index(space.workspace), []
    watcher = Watcher(index, lambda: None, errors.append, events=events)
    watcher.start()
    try:
        for number in (1, 2):
            space.write(LEDGER, ledger_line(number))
            wait_for(lambda: iterations(index) == [number])  # noqa: B023
            shutil.rmtree(space.root / "state")
    finally:
        watcher.stop()
    assert errors == []
