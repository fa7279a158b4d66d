import json
import time
import uuid
from datetime import UTC, datetime, timedelta

from gatedeck.core.loops import signals
from gatedeck.core.loops.actions.signalling import raise_once

INBOX = "state/algedonic/inbox.jsonl"


def write_inbox(space, rows):
    space.write(INBOX, "".join(json.dumps(row) + "\n" for row in rows))


def test_signals_are_grouped_superseded_expired_and_acknowledged(space):
    now = datetime.now(UTC)
    two_days_ago = now - timedelta(days=2)
    common = {
        "severity": "fail",
        "summary": "down",
        "ttl_hours": 24,
        "emitted_at": now.isoformat(),
    }
    rows = [
        {"id": "a"},
        {"id": "b"},
        {"id": "c", "summary": "x"},
        {"id": "d", "emitted_at": two_days_ago.isoformat(), "supersedes": ["c"]},
    ]
    write_inbox(space, [common | row for row in rows])
    assert [item.title for item in space.status().attention] == ["fail: down"]

    assert space.run("signals", "ack", "a", "b", "--note", "fixed").code == 0
    assert space.status().attention == []
    assert space.rows(INBOX)[-1]["ack"]["resolution"] == "fixed"
    assert [signal["id"] for signal in space.run("signals", "--json").json] == ["d"]


def test_expired_signals_are_acknowledged_alone_or_with_all_the_others(space):
    now = datetime.now(UTC)
    ages = {"old": timedelta(days=2), "new": timedelta()}
    rows = [
        {"id": name, "ttl_hours": 24, "emitted_at": (now - age).isoformat()}
        for name, age in ages.items()
    ]
    write_inbox(space, rows)

    assert space.run("signals", "ack", "--expired").code == 0
    assert [signal["id"] for signal in space.run("signals", "--json").json] == ["new"]

    write_inbox(space, rows)
    assert space.run("signals", "ack", "--all").code == 0
    assert space.run("signals", "--json").json == []


def test_the_loop_id_is_read_back_from_a_halt_signal(space):
    details = signals.halt_details("d-1", "the oracle said: no")
    raise_once(space.workspace, "halted", details, "ledger")
    (signal,) = space.status().signals
    assert signal.details == "d-1: the oracle said: no"
    assert signal.halted_loop_id == "d-1"


def test_the_signal_of_another_tool_names_no_halted_loop(space):
    write_inbox(space, [{"id": "a", "source": "poller", "details": "d-1: down"}])
    (signal,) = space.status().signals
    assert signal.halted_loop_id is None


def test_a_new_signal_has_a_version_7_uuid(space):
    before_ms = time.time_ns() // 10**6
    raise_once(space.workspace, "halted", "details", "ledger")
    after_ms = time.time_ns() // 10**6
    signal_id = uuid.UUID(space.rows(INBOX)[0]["id"])
    assert signal_id.version == 7
    assert signal_id.variant == uuid.RFC_4122
    assert before_ms <= int.from_bytes(signal_id.bytes[:6]) <= after_ms
