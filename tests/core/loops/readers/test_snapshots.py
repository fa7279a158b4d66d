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
