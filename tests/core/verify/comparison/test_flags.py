import pytest
from comparisons import VARIANT, compared

FLAGGED = {
    "NaN": {"gain": "nan"},
    "infinite": {"gain": float("inf")},
    "null": {"gain": None},
    "perfect score": {"test_auroc": 1.0},
    "exactly 0": {"coherence_rate": 0.0},
    "zero spread": {"gain_mean": 0.5, "gain_std": 0},
    "zero spread across seeds": {"gain_per_seed": [0.5, 0.5, 0.5]},
    "sign opposite to main's": {"gain": -0.5, "main_gain": 0.5},
    "identical to main's": {"gain": 0.5, "main_gain": 0.5},
    "much smaller sample than main's 900": {"n_items": 30, "main_n_items": 900},
    "says it did not run": {"causal_arm_tested": False},
}


def flags_of(space, result, sentence=""):
    rows = compared(space, {"result.json": result}, sentence)
    return [flag for row in rows.values() if row["shown"] for flag in row["flags"]]


@pytest.mark.parametrize("flag", FLAGGED)
def test_what_is_flagged(space, flag):
    assert flags_of(space, FLAGGED[flag]) == [flag]
    assert flag in space.run("claims", "--metrics").out


def test_an_ordinary_result_has_no_flag(space):
    result = {
        "accuracy": 0.75,
        "accuracy_std": 0.01,
        "main_accuracy": 0.8,
        "errors": 0,
        "main_errors": 0,
        "n_items": 500,
        "main_n_items": 900,
        "note": None,
        "tested": True,
        "config": {"clip": None, "score_weight": 1},
    }
    assert flags_of(space, result) == []


def test_the_main_sample_may_be_in_its_sentence(space):
    assert len(flags_of(space, {"n": 20}, "gain 0.5 (n=1,000)")) == 1


def test_a_copy_of_another_variant(space):
    space.write(f"{VARIANT}-copy/result.json", {"gain": 0.5, "seed": 1})
    space.write(f"{VARIANT}-other/result.json", {"gain": 0.25})
    assert flags_of(space, {"gain": 0.5, "seed": 2}) == [
        "identical to model-swap-0-copy"
    ]
