import pytest
from domains import jsonl, loop_status
from gatedeck.core.loops.models import HIGHER, LOWER


def config(metric, **more):
    return {"type": "config", "name": "speed", "metricName": metric, **more}


def run(number, value, status):
    return {
        "run": number,
        "commit": "a1b2c3d",
        "metric": value,
        "metrics": {"peak_mb": 80 + number},
        "status": status,
        "description": f"try {number}",
        "timestamp": 1780000000000 + number,
    }


LOG = jsonl(
    config("build_ms"),
    run(1, 900, "keep"),
    config("hits", bestDirection="higher"),
    run(2, 5, "keep"),
    {"type": "hook", "metric": 99, "status": "keep"},
    run(3, 0, "crash"),
    run(4, 9, "checks_failed"),
    run(5, 6, "keep"),
)


@pytest.mark.parametrize("name", ["autoresearch.jsonl", ".auto/log.jsonl"])
def test_the_last_segment_is_the_current_one(space, name):
    space.write(name, LOG)
    loop = loop_status(space)
    assert loop["file"] == name
    assert loop["metric"] == "hits"
    assert loop["polarity"] == HIGHER
    assert loop["cycles"] == 4
    assert loop["measurements"] == 3
    assert loop["best"] == 6
    assert loop["last_measured"]["date"] == "2026-05-28"
    assert loop["earlier_segments"] == [
        {"name": "speed", "metric": "build_ms", "tries": 1}
    ]
    assert not loop["guessed"]


def test_a_search_that_ended_long_ago_is_not_stale(space):
    space.write("autoresearch.jsonl", LOG)
    assert space.status().attention == []


def test_the_direction_is_lower_by_default(space):
    space.write("autoresearch.jsonl", jsonl(config("accuracy")))
    loop = loop_status(space)
    assert loop["metric"] == "accuracy"
    assert loop["polarity"] == LOWER


def test_another_metric_does_not_inherit_the_stated_direction(space):
    rows = [config("hits", bestDirection="higher"), run(1, 5, "keep")]
    space.write("autoresearch.jsonl", jsonl(*rows))
    space.write("gatedeck.toml", '[loops.autoresearch]\nmetric = "peak_mb"')
    assert loop_status(space)["polarity"] == LOWER


def test_a_line_that_names_a_metric_opens_a_segment_whatever_it_is_called(space):
    opening = {"event": "init", "metric_name": "size", "direction": "max"}
    tries = [{"metric": value, "decision": "keep"} for value in (3, 4)]
    space.write("experiments.jsonl", jsonl(opening, *tries))
    loop = loop_status(space)
    assert loop["metric"] == "size"
    assert loop["cycles"] == 2
    assert loop["best"] == 4


def test_a_bad_line_is_reported_and_one_being_written_is_not(space):
    space.write("autoresearch.jsonl", LOG + 'oops\n{"run": 6, "met')
    status = space.run("status", "--json").json
    assert [problem["line"] for problem in status["problems"]] == [9]
    assert status["loops"][0]["cycles"] == 4


def test_a_default_that_the_verdicts_oppose_is_a_guess(space):
    runs = [run(number, number, "keep") for number in range(1, 6)]
    space.write("autoresearch.jsonl", jsonl(config("zeta"), *runs))
    loop = loop_status(space)
    assert loop["polarity_from"] == "default"
    assert loop["guessed"]
    assert not loop["regressed"]
