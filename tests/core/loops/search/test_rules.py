import random
from functools import partial

import pytest
from gatedeck.core.loops.models import HIGHER, LOWER
from gatedeck.core.loops.noise import pooled_deviation
from gatedeck.core.loops.search import paired_test
from gatedeck.core.loops.search.rules import too_good
from helpers import baseline, ledger_line


def decision(space, outcomes, strategy="search", *options):
    """`loop decide` on a run: + is a new best, - a worse try, = a tie and x a crash."""
    best = 0.5
    lines = []
    for number, outcome in enumerate(outcomes, 1):
        after, verdict = {
            "+": (best + 0.0001, "improved"),
            "-": (best - 0.1, "regressed"),
            "=": (best, "plateau"),
            "x": (None, "couldnt_run"),
        }[outcome]
        status = "couldnt_run" if after is None else "ok"
        lines.append(ledger_line(number, best, after, verdict, oracle_status=status))
        best = max(best, after or 0)
    space.write("state/quality/d/baseline.json", baseline(0.5))
    space.write("state/quality/loops/d.iterations.jsonl", "".join(lines))
    space.write("gatedeck.toml", f'[loops.d]\nstrategy = "{strategy}"')
    return space.run("loop", "decide", "d", *options).out.strip()


@pytest.mark.parametrize(
    ("outcomes", "of_search", "of_repair"),
    [
        ("+--", "continue", "halt-oscillating"),
        ("+x", "continue", "halt-misfire"),
        ("+++++", "continue", "stop-plateau"),
        ("x" * 7 + "-" + "x" * 7, "continue", "halt-misfire"),
        ("+" + "x" * 8, "halt-misfire", "halt-misfire"),
        ("-" * 39 + "+" + "=" * 39, "continue", "halt-oscillating"),
        ("+" + "-=" * 20, "stop-plateau", "halt-oscillating"),
    ],
)
def test_decide_follows_the_strategy(space, outcomes, of_search, of_repair):
    assert decision(space, outcomes) == of_search
    assert decision(space, outcomes, "repair") == of_repair


def test_a_window_is_a_searchs_patience(space):
    assert decision(space, "+--", "search", "--window", 2) == "stop-plateau"


def test_a_search_with_losses_is_not_called_oscillating(space):
    decision(space, "+--x-")
    assert space.status().loops[0].shape == "improving"


@pytest.mark.parametrize(
    ("before", "after", "earlier", "polarity", "is_suspect"),
    [
        (0.5, 0.9, [], HIGHER, False),
        (0.8, 1.0, [], HIGHER, True),
        (0.99, 1.0, [0.1], HIGHER, False),
        (0.3, 0.0, [], LOWER, True),
        (0.5, 0.58, [0.01], HIGHER, False),
        (0.5, 0.58, [0.01, 0.002], HIGHER, True),
        (0.5, 0.42, [0.01, 0.002], LOWER, True),
        (0.5, 0.54, [0.01, 0.002], HIGHER, False),
    ],
)
def test_too_good_to_be_true(before, after, earlier, polarity, is_suspect):
    assert bool(too_good(before, after, earlier, polarity)) == is_suspect


def wins_paired_test(chance, true_gain):
    gains = []
    while True:
        gains.append(chance.gauss(true_gain, 1) - chance.gauss(0, 1))
        outcome = paired_test.paired_outcome(gains)
        if outcome != "undecided":
            assert len(gains) <= paired_test.MOST_PAIRS
            return outcome == "wins"


def is_kept(chance, true_gain):
    """The whole rule, on a metric whose noise is 1 and must first be estimated."""
    of_best = [chance.gauss(0, 1) for _ in range(1 + paired_test.NOISE_SEEDS)]
    apparent_gain = chance.gauss(true_gain, 1) - of_best[0]
    noise = pooled_deviation([of_best])
    if not paired_test.passes_screen(apparent_gain, noise):
        return False
    return wins_paired_test(chance, true_gain)


def share(rule, true_gain, trials):
    once = partial(rule, random.Random(15), true_gain)
    return sum(once() for _ in range(trials)) / trials


@pytest.mark.slow
def test_the_paired_test_has_a_level_of_five_per_cent():
    assert 0.04 < share(wins_paired_test, 0, 20_000) <= 0.05


@pytest.mark.slow
def test_keep_confirmed_keeps_under_one_per_cent_of_edits_that_do_nothing():
    assert share(is_kept, 0, 20_000) < 0.01


def test_keep_confirmed_keeps_nine_in_ten_gains_of_five_deviations():
    assert share(is_kept, 5, 4000) >= 0.9


@pytest.mark.parametrize(("gain", "outcome"), [(0.2, "wins"), (0.1, "loses")])
def test_a_gain_with_no_scatter_must_still_pass_min_gain(gain, outcome):
    assert paired_test.paired_outcome([gain] * 3, min_gain=0.125) == outcome
