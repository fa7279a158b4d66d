import operator
from fractions import Fraction

import pytest
from gatedeck.core.verify.criteria.models import CriterionError
from gatedeck.core.verify.criteria.rules import evaluate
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
RESULT = {
    "ours": 0.96,
    "base": 0.94,
    "top-1": 0.5,
    "val/acc": 0.25,
    "recall@10": 0.75,
    "nan": float("nan"),
    "flag": True,
    "comma": "1,234",
    "zero": 0,
    "a": {"twice": 1},
    "b": {"twice": 1},
    "Test Loss": 2,
    "curve": [3, 2, 1.5],
    "log_history": [{"step": 1, "eval_loss": 9}, {"step": 2, "eval_loss": 7}, {"t": 1}],
    "runs": [{"seed": 1, "f1": 0.5}, {"seed": 2, "f1": 0.7}],
}


@given(HUNDREDTHS, HUNDREDTHS, st.sampled_from(list(OPERATORS)))
def test_a_criterion_compares_the_decimals_as_written(value, bound, sign):
    result = {"a": {"gain": value / 100}}
    outcome = evaluate(f"`gain {sign} {bound / 100}`", result)
    assert outcome.met == OPERATORS[sign](value, bound)


@given(HUNDREDTHS, HUNDREDTHS, st.integers(1, 999), st.sampled_from(["", " "]))
def test_arithmetic_is_exact_with_or_without_spaces(a, b, c, space):
    result = {"a": a / 100, "b": b / 100, "c": c / 100}
    text = space.join(["a", "-", "b", "/", "c", "*", "2", ">", "0"])
    expected = Fraction(a, 100) - Fraction(b, c) * 2
    (condition,) = evaluate(text, result).conditions
    assert condition.value == float(expected)


@pytest.mark.parametrize(
    "text",
    [
        "ours - base >= 0.02",
        "ours-base == 0.02",
        "ours − base ≥ 0.02.",
        "(ours - base) / base > 0.021 and (ours - base) / base < 0.022",
        "ours >= 1.02 * base",
        "abs(base - ours) == 0.02",
        "-ours < -base",
        "0.9 < ours <= 0.96",
        "(ours < 0 or base > 0) AND ours > 0",
        "ours > 0 or ours < 0 and base < 0",
        "top-1 == 0.5 and val/acc == 0.25 and recall@10 == 0.75",
        "top-1-val/acc == 0.25",
        "test_loss == 2",
        "curve[-1] == 1.5 and curve.-2 == 2 and curve[0] == 3",
        "log_history[-1].eval_loss == 7",
        "eval_loss == 7",
        "runs[-2].f1 == 0.5",
        "mean(f1) == 0.6 and min(curve) == 1.5 and max(ours, base) == 0.96",
    ],
)
def test_criteria_that_hold(text):
    assert evaluate(text, RESULT).met


@pytest.mark.parametrize("text", ["ours - base > 0.02", "0.9 < ours < 0.95"])
def test_criteria_that_miss(text):
    assert not evaluate(text, RESULT).met


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("__import__('os') > 1", "goes wrong at"),
        ("exit(ours) > 1", "must compare"),
        ("ours ** 9 > 1", "is missing"),
        ("ours", "must compare"),
        ("ours is clearly better", "is missing"),
        ("1 < 2", "names no field"),
        ("", "no criterion"),
        ("ours >= 2%", "such as 0.02"),
        ("ours = 1", "write >=, <= or =="),
        ("min(ours - base) > 0", "must compare"),
        ("-" * 300 + "ours > 0", "200 parts"),
        ("nan >= 0", "no finite number"),
        ("flag > 0", "no finite number"),
        ("comma > 0", "decimal or thousands"),
        ("twice > 0", "could be a.twice, b.twice"),
        ("f1 > 0", r"write mean\(f1\)"),
        ("curve > 0", r"curve\[-1\]"),
        ("curve[-4] > 0", "only 3 values"),
        ("ours > 0 or gian > 0", "has no gian; it has ours, base"),
        ("ours / zero > 0", "divides by zero"),
        ("ours * 1e999 > 0", "too large"),
    ],
)
def test_a_criterion_that_cannot_be_applied_says_why(text, cause):
    with pytest.raises(CriterionError, match=cause):
        evaluate(text, RESULT)


@given(st.text("abs()[]-+*/<>=.,01 ours", max_size=30))
def test_no_text_gives_another_error(text):
    try:
        outcome = evaluate(text, RESULT)
    except CriterionError as error:
        assert str(error)
    else:
        assert outcome.values


def test_two_measured_sides_become_their_difference():
    (condition,) = evaluate("ours > base", RESULT).conditions
    assert (condition.quantity, condition.bound) == ("ours - base", 0)
