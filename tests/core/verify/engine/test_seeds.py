"""Main and variants on the same seeds, with the mean and its interval."""

import random

import pytest
from gatedeck.core.verify.criteria.rules import evaluate
from gatedeck.core.verify.engine import seeds
from helpers import kill, wait_for
from scipy import stats
from studies import (
    WRITE_JSON,
    configure,
    first_claim,
    launches,
    own_script,
    resume,
    states,
    verify,
)
from terminal import console


def seeded(space, step=0.001, before=""):
    """Seeds 1, 2 and 3 give a gain one `step` below, at and above the usual one."""
    ending = f"{before}\ngain += {step} * (int(rest[0]) - 2)\n{WRITE_JSON}"
    return own_script(space, ending, ["{result}", "{seed}"], verify="seeds = [1, 2, 3]")


@pytest.mark.slow
def test_main_and_variant_run_on_each_seed(space):
    seeded(space, before='assert os.environ["GATEDECK_SEED"] == rest[0]')
    configure(space, 'model = "small"', 'model = "small", seed = 42')
    assert verify(space).code == 0
    assert launches(space) == [
        f"run/{m} {n}" for m in ("big", "small") for n in (1, 2, 3)
    ]
    claim = first_claim(space)
    (interval,) = claim["variants"][0]["intervals"]
    low, high = stats.t.interval(0.95, 2, 0.07, stats.sem([0.069, 0.07, 0.071]))
    assert interval["mean"] == pytest.approx(0.07)
    assert (interval["low"], interval["high"]) == pytest.approx((low, high))
    assert claim["flags"] == []
    assert "gain = 0.05 over 3 seeds" in space.read("verify/VERIFY_REPORT.md")


@pytest.mark.slow
async def test_an_interval_that_straddles_the_criterion_is_flagged(space):
    verify(seeded(space, step=0.015))
    claim = first_claim(space)
    assert claim["state"] == "PASS"
    assert "1 run within seed noise" in claim["summary"]
    assert [flag.partition(":")[0] for flag in claim["flags"]] == ["main-control"]
    async with console(space.root) as terminal:
        await terminal.press("4", then="Why C1")
        await terminal.press("enter", "z", then="could overturn main-control")


@pytest.mark.slow
def test_a_script_that_ignores_its_seed_is_flagged(space):
    verify(seeded(space, step=0))
    assert "does the script use its seed?" in first_claim(space)["flags"][0]


@pytest.mark.slow
def test_one_failed_seed_fails_the_variant(space):
    result = verify(seeded(space, before='assert (model, rest) != ("big", ["2"])'))
    assert "C1/model-swap-big did not finish: seed 2: failed" in result.err
    assert states(space) == {"C1": "PENDING"}


@pytest.mark.slow
def test_a_resume_repeats_no_seed(space):
    holding = (
        'import time\nwhile rest == ["2"] and os.path.exists("hold"): time.sleep(0.05)'
    )
    seeded(space, before=holding).write("hold", "")
    with space.spawn("verify", "--auto-deploy", "--parallel", 1) as engine:
        wait_for(lambda: len(launches(space)) == 2)
        kill(engine)
    (space.root / "hold").unlink()
    assert resume(space).code == 0
    assert len(launches(space)) == len(set(launches(space))) == 6


def test_a_seed_given_twice_is_refused(space):
    result = verify(own_script(space, verify="seeds = [1, 1]"))
    assert result.code == 2
    assert "names a seed twice" in result.err


def test_each_seed_gives_its_own_last_value():
    results = [{"loss": [9, 1]}, {"loss": [9, 8, 3]}]
    criterion = "loss[-1] < 5 and min(loss) < 5"
    mean = seeds.mean_result(criterion, results, [1, 2])
    assert evaluate(criterion, mean).values == {"loss[-1]": 2, "min(loss)": 2}


def test_the_interval_covers_the_true_difference_of_paired_arms():
    generator = random.Random(0)

    def one_seed():
        luck = generator.gauss(0, 0.1)
        return {"ours": 0.75 + luck + generator.gauss(0, 0.01), "base": 0.7 + luck}

    trials = [
        seeds.intervals("ours - base > 0", [one_seed() for _ in range(3)])
        for _ in range(600)
    ]
    covered = sum(each.low <= 0.05 <= each.high for (each,) in trials)
    assert 0.92 < covered / len(trials) < 0.98
