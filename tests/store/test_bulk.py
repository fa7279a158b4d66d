import json
import random

import pytest
from domains import LEDGER
from gatedeck.core.base.files import lines
from gatedeck.store import bulk
from gatedeck.store.index import Index
from helpers import ledger_line

LINES = 1500
# Changes to a row that the fast path takes in its stride.
REGULAR = [
    {},
    {"roundtrip_passed": None},
    {"oracle_status": "error"},
    {"metric_before": None},
    {"loop_id": "__seed__"},
    {"ts": "2026-01-01T05:00:00.25+02:00"},
    {"worst_item": None},
    {"worst_item": "é"},
    {"loop_id": None},
    {"oracle_status": None},
    {"oracle_status": "timed_out"},
    {"verdict": None},
    {"verdict": "no-change"},
]
# Changes that it must either read as core does, or leave to core.
ODD = [
    {"verdict": "Improved"},
    {"metric_after": "0.5"},
    {"ts": "soon"},
    {"commit_sha": 123},
    {"iteration": 1.5},
    {"metric_after": float("nan")},
    {"oracle_status": ""},
    {"verdict": None, "oracle_status": None, "metric_after": None},
]
BROKEN_LINES = ["\n", "{bad\n", "[1]\n", '{"loop_id": "d-1"}\n']


def random_ledger(seed):
    rng = random.Random(seed)
    rows = []
    for number in range(LINES):
        after = rng.choice([0.4, 0.5, rng.random()])
        verdict = rng.choice(["improved", "regressed", "plateau"])
        rows.append(ledger_line(number, before=0.5, after=after, verdict=verdict))
    for number in rng.sample(range(LINES), 500):
        changes = ODD if rng.random() < 0.01 else REGULAR
        rows[number] = ledger_line(number, **rng.choice(changes))
    places = rng.sample(range(LINES), len(BROKEN_LINES))
    for number, broken in zip(places, BROKEN_LINES, strict=True):
        rows[number] = broken
    return "".join(rows)


def record_bulk_loads(monkeypatch):
    """A list that gains the result of each call to `bulk.load`."""
    results = []
    real_load = bulk.load

    def load(*arguments):
        result = real_load(*arguments)
        results.append(result)
        return result

    monkeypatch.setattr(bulk, "load", load)
    return results


@pytest.mark.parametrize("seed", range(3))
def test_the_bulk_path_agrees_with_the_core_reader(space, monkeypatch, seed):
    space.write(LEDGER, random_ledger(seed))
    slow = Index(space.workspace)
    slow.load()

    loads = record_bulk_loads(monkeypatch)
    # Many small chunks, each of which is offered to the fast path.
    monkeypatch.setattr(bulk, "MIN_BYTES", 1)
    monkeypatch.setattr(lines, "MAX_LINE", 20_000)
    fast = Index(space.workspace)
    status = fast.load()
    assert any(load.first_line for load in loads)
    assert any(load.left_over for load in loads)

    query = "SELECT * FROM ledger_rows ORDER BY line"
    assert fast.database.rows(query) == slow.database.rows(query)
    from_core = space.status()
    assert status.loops[0].domain.ledger == from_core.loops[0].domain.ledger
    assert status.problems == from_core.problems


def test_rows_that_leave_keys_out_take_the_fast_path(space, monkeypatch):
    rng = random.Random(0)
    lines = []
    for number in range(300):
        row = json.loads(ledger_line(number, verdict=rng.choice(["improved", "error"])))
        keys = {rng.choice(["verdict", "metric_after", "oracle_status"])}
        keys.update(rng.sample(sorted(row), rng.randrange(len(row))))
        lines.append(json.dumps({key: row[key] for key in sorted(keys)}) + "\n")
    space.write(LEDGER, "".join(lines))
    slow = Index(space.workspace)
    slow.load()

    loads = record_bulk_loads(monkeypatch)
    monkeypatch.setattr(bulk, "MIN_BYTES", 1)
    fast = Index(space.workspace)
    status = fast.load()

    assert loads[0] == (1, [])
    query = "SELECT * FROM ledger_rows ORDER BY line"
    assert fast.database.rows(query) == slow.database.rows(query)
    assert status.loops[0].domain.ledger == space.status().loops[0].domain.ledger


@pytest.mark.parametrize(
    "ts", ["0001-01-01T00:00:00+02:00", "9999-12-31T23:00:00-02:00"]
)
def test_a_time_beyond_the_calendar_is_no_time(space, monkeypatch, ts):
    space.write(LEDGER, ledger_line(1, ts=ts))
    monkeypatch.setattr(bulk, "MIN_BYTES", 1)
    status = Index(space.workspace).load()
    assert status.loops[0].domain.ledger == space.status().loops[0].domain.ledger


def test_the_recent_cycles_reach_back_past_lines_that_hold_none(space, monkeypatch):
    seed_rows = ledger_line(0, loop_id="__seed__") * 3 * bulk.RECENT_CYCLES
    space.write(LEDGER, ledger_line(1) + seed_rows + ledger_line(2))
    monkeypatch.setattr(bulk, "MIN_BYTES", 1)
    recent = Index(space.workspace).load().loops[0].domain.ledger.recent
    assert [cycle.iteration for cycle in recent] == [1, 2]
