import random

import pytest
from gatedeck.core.loops.confirm import rules
from gatedeck.core.loops.confirm.models import GainInterval
from gatedeck.core.loops.models import HIGHER, LOWER
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

VALUES = st.floats(-1e6, 1e6).map(lambda value: round(value, 4))


def between(low, high):
    return GainInterval(gain=(low + high) / 2, ci_lo=low, ci_hi=high)


def simulated(true_gain, trials=10_000):
    """The intervals of five paired seeds, each of which moves both commits too."""
    chance = random.Random(15)
    for _ in range(trials):
        of_seeds = [chance.gauss(0, 3) for _ in range(5)]
        before = [each + chance.gauss(0, 1) for each in of_seeds]
        after = [each + chance.gauss(true_gain, 1) for each in of_seeds]
        yield rules.interval_of(rules.paired_gains(before, after, HIGHER))


@pytest.mark.slow
def test_one_null_gain_in_forty_is_confirmed():
    verdicts = [rules.verdict_of(interval, None) for interval in simulated(0)]
    assert 0.02 < verdicts.count("confirmed") / len(verdicts) < 0.03


@pytest.mark.slow
def test_nineteen_intervals_in_twenty_cover_the_true_gain():
    covers = [each.ci_lo <= 2 <= each.ci_hi for each in simulated(2)]
    assert 0.94 < sum(covers) / len(covers) < 0.96


def test_the_interval_is_scipys():
    before = [0.71, 0.69, 0.74, 0.70, 0.73]
    after = [0.75, 0.70, 0.79, 0.71, 0.78]
    ours = rules.interval_of(rules.paired_gains(before, after, HIGHER))
    theirs = stats.ttest_rel(after, before).confidence_interval()
    assert (ours.ci_lo, ours.ci_hi) == pytest.approx(theirs)


@given(st.lists(st.tuples(VALUES, VALUES), min_size=2, max_size=8))
def test_the_other_polarity_mirrors_the_interval(pairs):
    before, after = zip(*pairs, strict=True)
    up = rules.interval_of(rules.paired_gains(before, after, HIGHER))
    down = rules.interval_of(rules.paired_gains(before, after, LOWER))
    assert (down.ci_lo, down.gain, down.ci_hi) == (-up.ci_hi, -up.gain, -up.ci_lo)


@pytest.mark.parametrize(
    ("metric", "holdout", "verdict"),
    [
        ((1, 3), None, "confirmed"),
        ((1, 3), (0.5, 3), "confirmed"),
        ((1, 3), (-1, 0.9), "overfit"),
        ((1, 3), (0.1, 0.9), "overfit"),
        ((1, 3), (-1, 1), "unconfirmed"),
        ((0, 3), (1, 3), "unconfirmed"),
        ((0, 0), None, "unconfirmed"),
        ((-3, -1), (1, 3), "worse"),
    ],
)
def test_verdicts(metric, holdout, verdict):
    assert rules.verdict_of(between(*metric), holdout and between(*holdout)) == verdict


def test_more_seeds_settle_a_small_gain_and_none_settle_no_gain():
    # With a mean of 0.5 and a deviation of 1, t × 1 / √n falls under 0.5 at 18.
    assert rules.seeds_to_settle([-0.5, 0.5, 1.5], []) == 18
    assert rules.seeds_to_settle([2, 2, 2], [-0.5, 0.5, 1.5]) == 18
    assert rules.seeds_to_settle([-1, 0, 1], []) is None
