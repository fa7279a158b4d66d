from unittest.mock import Mock

from domains import BASELINE, FOLDER, LEDGER
from gatedeck.core.base.files import source
from gatedeck.core.loops.models import Cycle
from gatedeck.store import ledgers, tables
from helpers import baseline, foreign_claim, ledger_line


def spy_on(monkeypatch, module, name):
    """Record the calls to a function, which goes on working."""
    spy = Mock(wraps=getattr(module, name))
    monkeypatch.setattr(module, name, spy)
    return spy


def first_arguments(spy):
    return [call.args[0] for call in spy.call_args_list]


def test_only_what_changed_is_read_again(space, index, monkeypatch):
    space.write(BASELINE, baseline())
    space.write(f"{FOLDER}/2026-01-01.json", {"score": 0.9})
    space.write(LEDGER, ledger_line(1))
    foreign_claim(space, "C1_a")
    foreign_claim(space, "C2_b")
    # Otherwise a file that was only just written is always read again.
    monkeypatch.setattr(source, "_CLOCK_TICK_NS", 0)
    index.load()
    read_object = spy_on(monkeypatch, source, "read_object")
    parse_chunk = spy_on(monkeypatch, ledgers, "parse_chunk")
    assert not index.refresh()
    read_object.assert_not_called()

    space.tick()
    space.append(LEDGER, ledger_line(2))
    foreign_claim(space, "C2_b", main="fail")
    assert index.refresh()
    parsed = [chunk.data for chunk in first_arguments(parse_chunk)]
    assert parsed == [ledger_line(2).encode()]
    assert all("C2_b" in str(path) for path in first_arguments(read_object))
    states = index.database.rows("SELECT state FROM claims ORDER BY claim")
    assert states == [("PENDING",), ("INCONCLUSIVE",)]


def write_reachability(space, rung):
    record = {
        "target_reachable": True,
        "target_recall": 0.99,
        "achieved_val_recall": 1.0,
        "fallback_threshold": 0.5,
        "fallback_test_fpr": 0.1,
    }
    by_rung = {rung: {"fold-0": {"seed-1": record}}}
    space.write("evals/audit/verification_reachability.json", by_rung)


def test_an_evaluation_is_grouped_again_only_when_it_changes(space, index, monkeypatch):
    query = "SELECT rung FROM eval_reachability"
    write_reachability(space, "first")
    monkeypatch.setattr(source, "_CLOCK_TICK_NS", 0)
    index.load()
    evaluation_feeds = spy_on(monkeypatch, tables, "_evaluation_feeds")

    space.write(LEDGER, ledger_line(1))
    assert index.refresh()
    evaluation_feeds.assert_not_called()
    assert index.database.rows(query) == [("first",)]

    write_reachability(space, "second")
    assert index.refresh()
    assert index.database.rows(query) == [("second",)]


def test_the_columns_of_ledger_rows_follow_the_fields_of_a_cycle(index):
    columns = index.database.select("FROM ledger_rows").columns
    assert columns == ["domain", *Cycle._fields, "wrong_if_higher", "wrong_if_lower"]


def test_the_timeline_is_a_table_with_times_in_utc(space, index):
    space.write(BASELINE, baseline(0.5))
    space.write(LEDGER, ledger_line(1, ts="2026-01-01T09:00:00-04:00"))
    index.load()
    (event,) = index.select("SELECT * REPLACE (hour(ts) AS ts) FROM Timeline").as_json()
    assert event == {
        "subject": "loops",
        "ts": 13,
        "name": "d",
        "event": "new best 0.6, src/edit1.py",
        "tone": "good",
        "target": "d",
    }


def test_the_timeline_follows_the_files(space, index):
    def events():
        index.load()
        return index.select("SELECT count(*) FROM timeline").rows[0][0]

    space.write(BASELINE, baseline(0.5))
    space.write(LEDGER, ledger_line(1))
    assert events() == 1
    space.append(LEDGER, ledger_line(2, before=0.6, after=0.7))
    assert events() == 2
    (space.root / LEDGER).unlink()
    assert events() == 0
