import pytest
from gatedeck.core.verify.roles.checks.steering import steering_sweep
from gatedeck.core.verify.roles.questions import AuditSample, ClaimBrief

CLAIM = ClaimBrief(id="C1", statement="", criterion="gain > 0.5", steering="sweep")
# Gains that meet and miss the claim's criterion.
MET = 1
MISSED = 0
CAPABILITY_COLLAPSES = [{"alpha": 0, "capability": 1}, {"alpha": 1, "capability": 0.2}]
NO_EFFECT_LOGGED = [{"alpha": 0, "capability": 1}, {"alpha": 1, "capability": 1}]


@pytest.mark.parametrize(
    ("gain", "alphas", "change", "status"),
    [
        (MET, [0, 1], {}, "pass"),
        (MISSED, [0, 1], {}, "fail"),
        (MISSED, [0, 1, 3, 10, 30], {}, "pass"),
        (MISSED, [0, 1, 3, 10, 29], {}, "fail"),
        (MISSED, [0.5, 1, 3, 10, 30], {}, "fail"),
        (MET, [0, 1], {"unit": None}, "warn"),
        (MET, [0, 1], {"random_control": None}, "warn"),
        (MET, [0, 1], {"random_control": "no"}, "warn"),
        (MET, [0, 1], {"random_control": []}, "warn"),
        (MET, [0, 1], {"random_control": 0}, "pass"),
        (MET, [0, 1], {"random_control": "0"}, "pass"),
        (MET, [0, 1], {"points": NO_EFFECT_LOGGED}, "warn"),
        (MET, [0, 1], {"locked_alpha": 7}, "fail"),
        (MET, [0, 1], {"points": CAPABILITY_COLLAPSES}, "fail"),
    ],
)
def test_the_steering_rule(gain, alphas, change, status):
    points = [{"alpha": alpha, "effect": 0.1, "capability": 0.9} for alpha in alphas]
    sweep = {
        "unit": "sigma",
        "points": points,
        "locked_alpha": 1,
        "random_control": 0.0,
        **change,
    }
    sample = AuditSample(name="main", result={"gain": gain, "sweep": sweep})
    assert steering_sweep(CLAIM, sample).status == status
