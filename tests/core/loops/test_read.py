import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from gatedeck.core.loops import rules
from gatedeck.core.loops.models import HIGHER, LOWER
from helpers import baseline, ledger_line
from hypothesis import given
from hypothesis import strategies as st

Q = "state/quality/d"
LEDGER = "state/quality/loops/d.iterations.jsonl"
TSV = 'commit\tval_bpb\tmemory_gb\tstatus\tdescription\n1234567\t1.5\t2.0\tkeep\tfirst\n12e4567\t0.000000\t0.0\tdiscard\tsays "x\n0012345\t1.25\t2.0\tkeep\tbetter, smaller\n'


def loop(space):
    return space.run("status", "--json").json["loops"][0]


@pytest.mark.parametrize(
    "placeholder",
    [
        {"score": 0.9, "degraded": True},
        {"score": 0.9, "carried_forward": "true"},
        {"score": None},
        {"score": float("nan")},
        {"metric_name": "score", "metric_value": 0.9, "oracle_status": "warn"},
        {"metric_name": "another", "metric_value": 0.9},
    ],
)
def test_a_placeholder_never_hides_a_regression(space, placeholder):
    space.write(f"{Q}/baseline.json", baseline())
    space.write(f"{Q}/2026-01-01.json", {"score": 0.5})
    space.write(f"{Q}/2026-01-02.json", placeholder)
    found = loop(space)
    assert (found["measurements"], found["regressed"], found["stale"]) == (
        1,
        True,
        True,
    )
    assert space.run("status", "--check").code == 1


def test_a_day_is_ordered_by_instant_and_a_nested_metric_is_found(space):
    space.write(f"{Q}/baseline.json", baseline(metric="leak_test_accuracy"))
    times = {
        "a": "2026-01-01T22:00:00.000000002-04:00",
        "b": "2026-01-01T23:00:00Z",
        "c": "2026-01-02T02:00:00.000000001Z",
    }
    for value, (name, time) in enumerate(times.items()):
        space.write(
            f"{Q}/2026-01-01-{name}.json",
            {"timestamp": time, "leak_test": {"accuracy": value}},
        )
    assert loop(space)["last_measured"]["value"] == 0


def test_percentages_are_inferred_and_said_to_be(space):
    space.write(f"{Q}/baseline.json", baseline(metric="pass_pct"))
    space.write(f"{Q}/2026-01-01.json", {"pass_pct": 98.08})
    space.write(f"{Q}/2026-01-02.json", {"pass_pct": 0.5})
    found = loop(space)
    assert (found["best"], found["last_measured"]["value"]) == (0.9808, 0.005)
    assert "inferred" in found["notes"][0]


def test_an_unfound_metric_names_the_setting(space):
    space.write(f"{Q}/baseline.json", baseline())
    space.write(f"{Q}/2026-01-01.json", {"a": {"b": 2, "c": 3}})
    assert "[loops.d]" in loop(space)["notes"][0]
    space.write("gatedeck.toml", '[loops.d]\nmetric = ["a.b", "a.c"]\nscale = 0.1')
    assert loop(space)["last_measured"]["value"] == 0.5


def test_a_ledger_verdict_is_checked_against_polarity(space):
    space.write(f"{Q}/baseline.json", baseline(lower=True))
    space.write(
        LEDGER,
        ledger_line(0, loop_id="__seed__")
        + ledger_line(1, 0.9, 0.8)
        + ledger_line(2, 0.8, 0.85),
    )
    assert (loop(space)["cycles"], loop(space)["contradictions"]) == (2, 1)
    assert space.run(
        "sql", "SELECT iteration FROM cycles WHERE contradicted", "--json"
    ).json == [{"iteration": 2}]


def test_a_rejected_edit_is_no_regression(space):
    space.write(f"{Q}/baseline.json", baseline())
    space.write(
        LEDGER, ledger_line(1, 0.9, 0.95) + ledger_line(2, 0.95, 0.1, "regressed")
    )
    assert (loop(space)["regressed"], loop(space)["last_measured"]["value"]) == (
        False,
        0.95,
    )


def test_a_bad_line_is_named_and_the_rest_loads(space):
    space.write(
        LEDGER,
        ledger_line(1)
        + "{oops\n"
        + ledger_line(2, metric_after="0,6")
        + ledger_line(3)
        + '{"half',
    )
    status = space.run("status", "--json").json
    assert status["loops"][0]["cycles"] == 2
    assert [(p["path"], p["line"]) for p in status["problems"]] == [
        (LEDGER, 2),
        (LEDGER, 3),
    ]


SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_people_save_them(space, save):
    files = {
        f"{Q}/baseline.json": json.dumps(baseline(), indent=1),
        f"{Q}/2026-01-01.json": '{\n"score": 0.5}\n',
        LEDGER: ledger_line(1) + ledger_line(2),
        "results.tsv": TSV,
        "gatedeck.toml": "[loops.d]\nthreshold = 0.5\n",
    }
    for name, text in files.items():
        space.write(name, text)
    clean = space.run("status", "--json").json
    for name, text in files.items():
        space.write(name, save(text))
    assert space.run("status", "--json").json == clean
    assert [found["cycles"] for found in clean["loops"]] == [2, 3]


@pytest.mark.parametrize(
    "text",
    [
        TSV,
        "My experiments\n\n" + TSV,
        TSV.replace("\t", ";").replace(".", ","),
        TSV.upper(),
        TSV.replace("\t", ",").replace('says "x', '"says ""x"'),
        "\n".join(f"{n or 'step'}\t{line}" for n, line in enumerate(TSV.splitlines())),
    ],
)
def test_results_tsv_in_other_shapes(space, text):
    space.write("results.tsv", text)
    found = loop(space)
    assert [
        found[key] for key in ("metric", "cycles", "measurements", "best", "polarity")
    ] == [
        "val_bpb",
        3,
        2,
        1.25,
        LOWER,
    ]


def test_an_ambiguous_number_is_not_guessed(space):
    space.write("results.tsv", TSV.replace("1.25", "1,250"))
    (problem,) = space.run("status", "--json").json["problems"]
    assert problem["line"] == 4 and "decimal" in problem["message"]


def test_polarity_may_be_unknown(space):
    space.write("results.tsv", "commit\tzeta\tstatus\nabc\t3\tkeep\n")
    assert (loop(space)["polarity"], loop(space)["best"]) == ("unknown", None)


def test_signals_are_grouped_superseded_expired_and_acknowledged(space):
    now, old = (
        datetime.now(UTC).isoformat(),
        (datetime.now(UTC) - timedelta(days=2)).isoformat(),
    )
    common = {"severity": "fail", "summary": "down", "ttl_hours": 24, "emitted_at": now}
    rows = [
        {"id": "a"},
        {"id": "b"},
        {"id": "c", "summary": "x"},
        {"id": "d", "emitted_at": old, "supersedes": ["c"]},
    ]
    space.write(
        "state/algedonic/inbox.jsonl",
        "".join(json.dumps(common | row) + "\n" for row in rows),
    )
    assert [item.title for item in space.status().attention] == ["fail: down"]
    assert space.run("signals", "ack", "a", "b", "--note", "fixed").code == 0
    assert space.status().attention == []
    assert space.rows("state/algedonic/inbox.jsonl")[-1]["ack"]["resolution"] == "fixed"
    assert [signal["id"] for signal in space.run("signals", "--json").json] == ["d"]


@pytest.mark.parametrize(
    ("marker", "halted"),
    [
        ('{"schema_version": 1, "reason": "x"}', True),
        ('{"schema_version": 1, "expires_at": "2020-01-01T00:00:00Z"}', False),
        ('{"schema_version": 1, "exempt_agents": ["auto-optimize"]}', False),
        ("{broken", True),
    ],
)
def test_the_machine_wide_halt(space, marker, halted):
    space.write(f"{Q}/baseline.json", baseline())
    space.write(Path.home() / ".demerzel/HALT-ALL", marker)
    assert loop(space)["halted"] is halted


def test_a_dismissal_lasts_until_the_evidence_changes(space):
    space.write(f"{Q}/baseline.json", baseline())
    space.write(f"{Q}/2026-01-01.json", {"score": 0.5})
    assert space.run("dismiss", "regressed:d", "--note", "known").code == 0
    assert (space.status().attention, space.run("status", "--check").code) == ([], 1)
    space.write(f"{Q}/2026-01-02.json", {"score": 0.4})
    assert [item.label for item in space.status().attention] == ["REGRESSED"]


@given(st.integers(0, 10**4), st.integers(1, 10**3), st.integers(-3, 3))
def test_a_loss_equal_to_the_threshold_never_exceeds_it(start, threshold, extra):
    low, high, limit = (
        start / 10**4,
        (start + threshold + extra) / 10**4,
        threshold / 10**4,
    )
    assert (
        rules.exceeds(low, high, LOWER, limit)
        == rules.exceeds(high, low, HIGHER, limit)
        == (extra > 0)
    )
