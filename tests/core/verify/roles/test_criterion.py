import operator

import pytest
from gatedeck.core.verify.roles import criterion
from gatedeck.core.verify.roles.questions import Undecided
from hypothesis import given
from hypothesis import strategies as st

OPERATORS = {
    ">=": operator.ge,
    ">": operator.gt,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
}
HUNDREDTHS = st.integers(-999, 999)


@given(HUNDREDTHS, HUNDREDTHS, st.sampled_from(list(OPERATORS)))
def test_a_criterion_compares_the_decimals_as_written(value, bound, sign):
    result = {"a": {"gain": value / 100}}
    outcome = criterion.evaluate(f"`gain {sign} {bound / 100}`", result)
    assert outcome.met == OPERATORS[sign](value, bound)


@pytest.mark.parametrize(
    "text",
    ["__import__('os') > 1", "gain", "1 < 2", "nan >= 0", "twice > 0", "flag > 0", ""],
)
def test_a_criterion_that_cannot_be_applied_is_undecided(text):
    result = {
        "gain": 1,
        "nan": float("nan"),
        "a": {"twice": 1},
        "b": {"twice": 1},
        "flag": True,
    }
    with pytest.raises(Undecided):
        criterion.evaluate(text, result)
