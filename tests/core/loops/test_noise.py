"""A threshold from noise, which only repeats of the same code may give."""

import random
import statistics

import pytest
from gate_helpers import gate, snapshot_path
from gatedeck.core.config.loops import NoiseSettings
from gatedeck.core.loops.noise import noise_threshold
from trust import make_gated

NOISE = "noise = {sigmas = 2, min_measurements = 4}"


def metric_diagnostic(space, *arguments, after):
    return gate(space, *arguments, after=after)["checks"][0]["diagnostic"]


@pytest.mark.parametrize("seed", range(5))
def test_gains_between_repeats_do_not_widen_it(seed):
    chance = random.Random(seed)
    repeats = [[chance.gauss(0, 0.01) for _ in range(4)] for _ in range(7)]
    improving = [
        [value + step for value in values] for step, values in enumerate(repeats)
    ]
    threshold = noise_threshold(improving, NoiseSettings())
    assert threshold == pytest.approx(noise_threshold(repeats, NoiseSettings()))
    assert 0.01 < threshold < 0.03


@pytest.mark.parametrize("written_as", ["cycles", "snapshots"])
def test_steady_progress_is_no_noise(space, written_as):
    make_gated(space, settings=NOISE)
    for step in range(9):
        value = 0.5 + step / 20
        if written_as == "cycles":
            space.run("loop", "record", "d", "--before", value - 0.05, "--after", value)
        else:
            space.write(snapshot_path(step - 20), {"score": value})
    assert "over the threshold 0.02" in metric_diagnostic(
        space, "--before", 0.9, after=0.7
    )
    assert space.status().loops[0].noise is None


def test_repeated_measurements_of_the_base_give_it(space):
    oracle = 'echo "{\\"metric_value\\": $(cat ../reading)}" > "$1"'
    make_gated(space, oracle=oracle, settings=NOISE)
    values = [0.5, 0.54, 0.46, 0.52]
    for value in values:
        space.write("../reading", str(value))
        space.run("gate", "d", "--measure")
    space.write("src/value", "edited")
    expected = f"within the noise threshold {2 * statistics.stdev(values):.4g}"
    assert expected in metric_diagnostic(space, after=0.45)
    assert gate(space, after=0.4)["reason"] == "metric_regression"


def test_progress_in_an_ignored_file_is_no_noise(space):
    oracle = 'echo "{\\"metric_value\\": $(cat src/m.pkl)}" > "$1"'
    make_gated(space, oracle=oracle, settings=NOISE)
    space.append(".git/info/exclude", "*.pkl")
    for value in (0.5, 0.6, 0.7, 0.8, 0.9):
        space.write("src/m.pkl", str(value))
        space.run("gate", "d", "--measure")
    assert gate(space, "--before", 0.9, after=0.7)["reason"] == "metric_regression"
