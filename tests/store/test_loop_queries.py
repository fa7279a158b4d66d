import json
from datetime import datetime

import pytest
from domains import BASELINE, FOLDER, LEDGER, RESULTS_TSV
from gatedeck.store import loop_queries
from gatedeck.store.loop_queries import CycleFilter, CycleRow
from helpers import baseline, ledger_line


@pytest.fixture
def database(space, index):
    """The database of five tries in two runs."""
    tries = [
        ledger_line(1, before=0.5, after=0.6, worst_item="50% off"),
        ledger_line(2, before=0.6, after=0.2, verdict="regressed"),
        ledger_line(3, before=0.6, after=None, verdict="couldnt_run"),
        ledger_line(1, before=0.6, after=0.9, loop_id="d-2"),
        ledger_line(2, before=0.9, after=0.6, loop_id="d-2"),
    ]
    space.write(BASELINE, baseline(0.5))
    space.write(LEDGER, "".join(tries))
    index.load()
    return index.database


def matching_lines(database, wanted):
    return [each.line for each in loop_queries.cycle_page(database, "d", wanted, 5, 1)]


def sorted_lines(database, column, text="", lines=(1, 5), descending=False, limit=9):
    cycles = loop_queries.sorted_cycles(
        database,
        "d",
        CycleFilter(text),
        lines,
        column,
        descending=descending,
        limit=limit,
    )
    return [cycle.line for cycle in cycles]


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
        everything = CycleFilter()
        page = loop_queries.cycle_page(
            index.database, "d", everything, start, stop, limit
        )
        return [cycle.line for cycle in page]

    newest_first = list(range(50, 0, -1))
    assert lines(50, 1, limit=100) == newest_first
    assert lines(1, 50, limit=100) == newest_first
    assert lines(20, 1, limit=4) == [20, 19, 18, 17]
    assert lines(20, 50, limit=4) == [23, 22, 21, 20]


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


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("kept", [5, 4, 1]),
        ("rejected", [3, 2]),
        ("unmeasured", [3]),
        ("contradicted", [5]),
        ("EDIT2", [5, 2]),
        ("edit2 kept", [5]),
        ("%", [1]),
        ("_", [3]),
        ("!", []),
        ("';", []),
    ],
)
def test_a_cycle_must_match_every_word_of_a_filter(database, text, lines):
    assert matching_lines(database, CycleFilter(text)) == lines


@pytest.mark.parametrize(
    ("text", "lines"),
    [("wider", [4, 2]), ("wider layers", [4]), ("wider rejected", [2]), ("edit3", [3])],
)
def test_a_filter_matches_descriptions_too(database, text, lines):
    described = {"d-1 2": "a wider margin", "d-2 1": "Wider layers"}
    assert matching_lines(database, CycleFilter(text, described)) == lines


def test_sorting_puts_the_unmeasured_last_and_ties_in_order_either_way(database):
    assert sorted_lines(database, "metric_after") == [2, 1, 5, 4, 3]
    assert sorted_lines(database, "metric_after", descending=True) == [4, 1, 5, 2, 3]


def test_sorting_comes_before_the_limit(database):
    assert sorted_lines(database, "metric_after", descending=True, limit=1) == [4]


def test_sorting_keeps_to_its_lines_and_its_filter(database):
    assert sorted_lines(database, "metric_after", "kept", lines=(2, 5)) == [5, 4]


def test_every_field_of_a_row_can_be_sorted_by(database):
    for column in CycleRow._fields:
        assert sorted(sorted_lines(database, column)) == [1, 2, 3, 4, 5], column


def test_a_run_that_is_taken_up_again_is_a_new_stretch(space, index):
    lines = [
        ledger_line(1, loop_id=run, ts=f"2026-01-0{day}T00:00:00Z")
        for day, run in enumerate("aabaaa", 1)
    ]
    space.write(LEDGER, "".join(lines))
    index.load()
    assert loop_queries.latest_runs(index.database, "d", 6) == (
        (1, 2, 2, datetime(2026, 1, 1)),
        (3, 3, 1, datetime(2026, 1, 3)),
        (4, 6, 3, datetime(2026, 1, 4)),
    )


def test_a_damaged_line_does_not_split_a_run(space, index):
    space.write(LEDGER, ledger_line(1) + "{damaged\n" + ledger_line(2))
    index.load()
    (run,) = loop_queries.latest_runs(index.database, "d", 3)
    assert run.last_line == 3
    assert run.tries == 2


def test_a_log_is_one_run_without_a_start(space, index):
    space.write("results.tsv", RESULTS_TSV)
    index.load()
    (loop,) = index.status.loops
    (run,) = loop_queries.latest_runs(index.database, loop.domain.name, 4)
    assert run.tries == 3
    assert run.started is None
