import pytest
from domains import BASELINE, FOLDER, loop_status
from helpers import baseline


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
    space.write(BASELINE, baseline())
    space.write(f"{FOLDER}/2026-01-01.json", {"score": 0.5})
    space.write(f"{FOLDER}/2026-01-02.json", placeholder)
    loop = loop_status(space)
    assert loop["measurements"] == 1
    assert loop["regressed"] is True
    assert loop["stale"] is True
    assert space.run("status", "--check").code == 1


def test_a_day_is_ordered_by_instant_and_a_nested_metric_is_found(space):
    space.write(BASELINE, baseline(metric="leak_test_accuracy"))
    # "a" is the latest, by one nanosecond, though it is first by name and as text.
    times = {
        "a": "2026-01-01T22:00:00.000000002-04:00",
        "b": "2026-01-01T23:00:00Z",
        "c": "2026-01-02T02:00:00.000000001Z",
    }
    for value, (name, time) in enumerate(times.items()):
        snapshot = {"timestamp": time, "leak_test": {"accuracy": value}}
        space.write(f"{FOLDER}/2026-01-01-{name}.json", snapshot)
    assert loop_status(space)["last_measured"]["value"] == 0


def test_percentages_are_inferred_and_said_to_be(space):
    space.write(BASELINE, baseline(metric="pass_pct"))
    space.write(f"{FOLDER}/2026-01-01.json", {"pass_pct": 98.08})
    space.write(f"{FOLDER}/2026-01-02.json", {"pass_pct": 0.5})
    loop = loop_status(space)
    assert loop["best"] == 0.9808
    assert loop["last_measured"]["value"] == 0.005
    assert "inferred" in loop["notes"][0]


def test_an_unfound_metric_names_the_setting(space):
    space.write(BASELINE, baseline())
    space.write(f"{FOLDER}/2026-01-01.json", {"a": {"b": 2, "c": 3}})
    assert "[loops.d]" in loop_status(space)["notes"][0]

    space.write("gatedeck.toml", '[loops.d]\nmetric = ["a.b", "a.c"]\nscale = 0.1')
    assert loop_status(space)["last_measured"]["value"] == 0.5


def test_true_and_false_are_1_and_0(space):
    space.write("gatedeck.toml", '[loops.d]\nmetric = "all_ok"')
    space.write(f"{FOLDER}/2026-03-01.json", {"all_ok": True})
    space.write(f"{FOLDER}/2026-03-02.json", {"all_ok": False})
    loop = loop_status(space)
    assert loop["best"] == 1
    assert loop["last_measured"]["value"] == 0


def test_gaps_are_grouped_by_the_reason_that_they_give(space):
    for day, reason in enumerate(["no index", "no GPU", "no index"], start=1):
        snapshot = {"degraded": True, "degraded_reason": reason}
        space.write(f"{FOLDER}/2026-03-0{day}.json", snapshot)
    assert loop_status(space)["gap_reasons"] == [
        {"gap": "degraded", "reason": "no index", "snapshots": 2},
        {"gap": "degraded", "reason": "no GPU", "snapshots": 1},
    ]
    assert '2 degraded ("no index")' in space.run("status").out


def test_a_lone_last_json_is_the_measurement(space):
    space.write(f"{FOLDER}/last.json", {"metric_value": 0.5})
    assert loop_status(space)["last_measured"]["value"] == 0.5
    space.write(f"{FOLDER}/2026-03-01.json", {"metric_value": 0.25})
    assert loop_status(space)["measurements"] == 1


def test_the_numeric_paths_are_offered_for_a_metric_that_is_not_found(space):
    space.write(BASELINE, baseline(metric="drift"))
    space.write(f"{FOLDER}/2026-03-01.json", {"summary": {"stale": 4}, "note": "x"})
    assert "numbers at summary.stale" in space.run("status").out
    assert space.run("loop", "metric", "d", "summary.stale", "--lower").code == 0
    assert loop_status(space)["last_measured"]["value"] == 4
