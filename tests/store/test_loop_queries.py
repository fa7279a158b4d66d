import json

from domains import FOLDER, LEDGER
from gatedeck.store import loop_queries
from helpers import ledger_line


def write_history(space, rows):
    text = "".join(json.dumps(row) + "\n" for row in rows)
    space.write(f"{FOLDER}/loop-history.jsonl", text)


def test_a_thinned_chart_keeps_its_spikes(space, index):
    values = [0.6] * 2000
    values[777] = 9.0
    values[1234] = -9.0
    lines = [ledger_line(number, after=value) for number, value in enumerate(values)]
    space.write(LEDGER, "".join(lines))
    index.load()
    buckets = loop_queries.cycle_buckets(index.database, "d", 1, 2000, 20)
    assert len(buckets) == 20
    assert min(bucket.low for bucket in buckets) == -9
    assert max(bucket.high for bucket in buckets) == 9


def test_a_search_covers_every_line_once_in_either_direction(space, index, monkeypatch):
    monkeypatch.setattr(loop_queries, "_FIRST_WINDOW_LINES", 2)
    space.write(LEDGER, "".join(ledger_line(number) for number in range(50)))
    index.load()

    def lines(start, stop, limit):
        page = loop_queries.cycle_page(index.database, "d", "", start, stop, limit)
        return [cycle.line for cycle in page]

    newest_first = list(range(50, 0, -1))
    assert lines(50, 1, limit=100) == newest_first
    assert lines(1, 50, limit=100) == newest_first
    assert lines(20, 1, limit=4) == [20, 19, 18, 17]
    assert lines(20, 50, limit=4) == [23, 22, 21, 20]


def test_the_verdict_of_the_gate_on_a_cycle(space, index):
    space.write(LEDGER, ledger_line(1) + ledger_line(2))
    rejection = {
        "loop_id": "d-1",
        "iteration": 1,
        "verdict": "reject",
        "reason": "out_of_scope",
        "diagnostic": "it edited the tests",
        "stash": "abc123",
    }
    write_history(space, [rejection])
    index.load()
    second, first = loop_queries.cycle_page(index.database, "d", "", 2, 1)
    verdict = loop_queries.gate_verdict(index.database, "d", first)
    assert verdict.reason == "out_of_scope"
    assert verdict.diagnostic == "it edited the tests"
    assert verdict.stash == "abc123"
    assert loop_queries.gate_verdict(index.database, "d", second) is None


def test_rejection_reasons_come_commonest_first(space, index):
    space.write(LEDGER, ledger_line(1))
    reasons = ["build", "scope", "scope", None]
    write_history(space, [{"verdict": "reject", "reason": each} for each in reasons])
    index.load()
    frequencies = loop_queries.rejection_reasons(index.database, "d")
    assert frequencies == [("scope", 2), ("build", 1), ("no reason given", 1)]


def test_only_a_worst_item_that_recurs_is_listed(space, index):
    items = ["once", "twice", "twice", "none", "none"]
    space.write(LEDGER, "".join(ledger_line(1, worst_item=item) for item in items))
    index.load()
    (frequency,) = loop_queries.recurring_worst_items(index.database, "d", len(items))
    assert frequency.name == "twice"
    assert frequency.times == 2
