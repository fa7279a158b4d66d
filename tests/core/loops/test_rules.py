from gatedeck.core.loops import rules
from gatedeck.core.loops.models import HIGHER, LOWER
from hypothesis import given
from hypothesis import strategies as st


@given(st.integers(0, 10**4), st.integers(1, 10**3), st.integers(-3, 3))
def test_a_loss_equal_to_the_threshold_never_exceeds_it(start, threshold, extra):
    # Four decimal places, which floats cannot hold exactly.
    low = start / 10**4
    high = (start + threshold + extra) / 10**4
    limit = threshold / 10**4
    assert rules.exceeds(low, high, LOWER, limit) == (extra > 0)
    assert rules.exceeds(high, low, HIGHER, limit) == (extra > 0)
