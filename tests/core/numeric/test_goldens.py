"""Comparing records, invariants, updating a golden, and the gate that guards it."""

import copy
import json
import math
import shutil

import numpy as np
import pytest
from gatedeck.core.config.numeric import Invariant
from gatedeck.core.numeric import api, exclusions, invariants
from helpers import PROJECT, REAL, baseline, needs_real
from hypothesis import given
from hypothesis import strategies as st
from terminal import console

GOLDEN = {
    "schema": 2,
    "seed": 7,
    "portable_tolerance": {"rtol": 1e-6, "atol": 1e-4},
    "strict_tolerance": {"rtol": 1e-12, "atol": 1e-8},
    "feature_tolerance": {"rtol": 1e-4, "atol": 1e-3},
    "feature": {"frames": 2, "values": 6, "mean": 5.0, "sha256": "aa"},
    "trajectory": [
        {"total": -167937.0, "delta": None, "items": 3},
        {"total": -160000.0, "delta": 4.0, "items": 3},
    ],
    "export": {"norm": 1.0},
}


def changed(**changes):
    record = copy.deepcopy(GOLDEN)
    for path, value in changes.items():
        *parents, last = (
            int(part) if part.isdigit() else part for part in path.split("__")
        )
        target = record
        for part in parents:
            target = target[part]
        if value is ...:
            del target[last]
        else:
            target[last] = value
    return record


def check(space, observed, *options, golden=GOLDEN):
    space.write("golden.json", golden)
    space.write("observed.json", observed)
    return space.run("golden", "check", "golden.json", "observed.json", *options)


def test_a_shift_is_reported_as_a_multiple_of_its_allowance_where_it_first_appears(
    space,
):
    observed = changed(
        trajectory__0__total=-167837.0, trajectory__1__total=0.0, export__norm=2.0
    )
    result = check(space, dict(reversed(observed.items())), "--json")
    first = result.json["first_divergence"]
    assert (result.code, first["stage"], first["pass"], round(first["multiple"])) == (
        1,
        "trajectory",
        1,
        595,
    )
    assert len(result.json["differences"]) == 3 and "595×" in check(space, observed).out


@pytest.mark.parametrize(
    ("changes", "portable", "strict"),
    [
        ({}, 0, 0),
        ({"trajectory__0__total": -167937.1}, 0, 1),
        ({"trajectory__0__total": -167937}, 0, 0),
        ({"feature__sha256": "bb"}, 0, 1),
        ({"feature__mean": 5.001}, 0, 0),
        ({"feature__mean": 5.002}, 1, 1),
        ({"trajectory__1__extra": 1.0, "schema": 1, "strict_tolerance": ...}, 0, 0),
        ({"trajectory__1__extra": math.inf}, 1, 1),
        ({"trajectory__1__total": math.nan}, 1, 1),
        ({"trajectory__1__total": "-160000.0"}, 1, 1),
        ({"trajectory__1__total": 10**400}, 1, 1),
        ({"trajectory__1__items": 3.0000001}, 1, 1),
        ({"trajectory__0__delta": 0.0}, 1, 1),
        ({"trajectory__0__delta": ...}, 1, 1),
        ({"trajectory__1": ...}, 1, 1),
        ({"export__norm": True}, 1, 1),
        ({"export": ...}, 1, 1),
        ({"seed": 8}, 1, 1),
        (
            {
                "trajectory__0__total": -167837.0,
                "portable_tolerance__rtol": 1.0,
                "trajectory_tolerance": {"atol": 1e9},
            },
            1,
            1,
        ),
    ],
)
def test_each_rule_of_comparison(space, changes, portable, strict):
    assert [
        check(space, changed(**changes), *tier, "--json").code
        for tier in ([], ["--strict"])
    ] == [portable, strict]


@given(
    st.floats(-1e9, 1e9),
    st.floats(0, 3).filter(lambda share: abs(share - 1) > 1e-3),
    st.sampled_from([-1, 1]),
)
def test_the_allowance_is_the_goldens_formula(tmp_path_factory, value, share, sign):
    folder = tmp_path_factory.mktemp("records")
    for name, total in (
        ("a", value),
        ("b", value + sign * share * (1e-4 + 1e-6 * abs(value))),
    ):
        api.write_record(
            folder / name, {"trajectory": [{"total": np.float64(total)}]}, seed=1
        )
    assert api.check(folder / "a", folder / "b")["verdict"] == (
        "pass" if share < 1 else "reject"
    )


def test_an_effect_is_pinned_only_beyond_the_allowance(space):
    found = {
        pin["field"]: pin["pinned"]
        for pin in check(space, GOLDEN, "--effect", 0.01, "--json").json["effect"]
    }
    assert (found["trajectory.total"], found["trajectory.delta"]) == (False, True)


@pytest.mark.parametrize(
    "golden",
    [
        {"seed": 1, "float_tolerance": {}},
        changed(schema=3),
        changed(portable_tolerance=...),
        changed(portable_tolerance__rtol=math.inf),
    ],
)
def test_a_golden_that_cannot_judge_is_bad_input(space, golden):
    result = check(space, golden, golden=golden)
    assert result.code == 2 and "golden.json" in result.err


@needs_real
def test_six_versions_of_a_real_golden():
    files = sorted((REAL / "numeric").glob("*.json"))
    for index, expected in {1: "pass", 2: "reject", 3: "pass", 4: "pass"}.items():
        portable, strict = (
            api.check(files[index], files[index + 1], strict=flag)
            for flag in (False, True)
        )
        assert (portable["verdict"], strict["verdict"]) == (expected, "reject")
    assert api.check(files[2], files[3])["first_divergence"]["stage"] == "feature"
    assert api.check(files[0], files[0], strict=True)["verdict"] == "pass"


COUNTS = {"field": "given", "parts": ["done", "skipped"], "retries": "retried"}


@pytest.mark.parametrize(
    ("rule", "good", "bad", "fault"),
    [
        ({"kind": "finite", "width": 2}, [[1, 2.5]], [[1, 2], [3]], "1 wide"),
        ({"kind": "finite"}, [1], [], "empty"),
        ({"kind": "finite"}, [[1]], [[math.nan]], "NaN"),
        ({"kind": "finite", "width": 3}, api.envelope(np.ones((2, 3))), api.envelope(np.ones((3, 2))), "2 wide"),
        ({"kind": "sum", "field": "x.all", "parts": ["x.each"]}, {"all": 0.3, "each": [0.1, 0.2]}, {"all": 0.31, "each": [0.1, 0.2]}, "whole"),
        ({"kind": "accounting", "stage": "x", **COUNTS}, [{"given": 3, "done": 2, "skipped": 1, "retried": 1}], [{"given": 3, "done": 3, "skipped": 1, "retried": 1}], "twice"),
        ({"kind": "accounting", "stage": "x", **COUNTS}, {"given": 0, "done": 0, "skipped": 0, "retried": 0}, {"given": 3, "done": 3, "retried": 0}, "missing"),
        ({"kind": "normalised"}, [[0.3, 0.7], [1, 0]], [[0.3, 0.7], [0.5, 0.6]], "row 2"),
        ({"kind": "normalised"}, [0.5, 0.5], [1.5, -0.5], "-0.5"),
        ({"kind": "schedule", "stage": "x", "field": "n", "values": [1, 2, 4]}, [{"n": 1}, {"n": 2}, {"n": 4}], [{"n": 1}, {"n": 2}], "goes 1, 2"),
        ({"kind": "constant", "stage": "x", "field": "n"}, [{"n": 5}, {"n": 5}], [{"n": 5}, {"n": 6}], "goes 5, 6"),
        ({"kind": "constant", "stage": "x", "field": "n", "values": [0]}, [{"n": 0}], [], "no passes"),
        ({"kind": "contrast", "field": "x.off", "positive": "x.on"}, {"off": 0, "on": 0.1}, {"off": 1e-30, "on": 0.1}, "not zero"),
        ({"kind": "contrast", "field": "x.off", "positive": "x.on"}, {"off": [0, 0], "on": [1]}, {"off": 0, "on": 0}, "not positive"),
    ],
)  # fmt: skip
def test_each_invariant_holds_and_breaks(rule, good, bad, fault):
    rule = Invariant.model_validate({"field": "x"} | rule)
    assert (
        not invariants.check(rule, {"x": good}).fault
        and fault in invariants.check(rule, {"x": bad}).fault
    )


def test_the_exclusion_schedule_is_validated_resolved_and_checked():
    schedule = {"fit": {"*": ["a"], "2": ["a", "b"]}}
    assert [api.excluded("fit", n, schedule) for n in (1, 2)] == [
        ["a"],
        ["a", "b"],
    ] and not api.excluded("x", 1, schedule)
    with pytest.raises(ValueError):
        api.excluded("fit", 1, {"fit": {0: ["a"]}})

    def faults(*reported, schedule=schedule):
        return [
            c.fault
            for c in exclusions.check(
                schedule, {"fit": [{"excluded_by_schedule": n} for n in reported]}
            )
        ]

    assert (
        faults(1, ["b", "a"]) == [""]
        and "pass 2" in faults(1, 1)[0]
        and faults(None, 2)[0]
        and faults(["c"], 2)[0]
    )
    assert faults(1, schedule={})[0] and faults()[0]


PRODUCER = """
import json, os, sys
record = json.load(open("src/model.json"))
json.dump(record, open(sys.argv[1], "w"))
open(sys.argv[2] + "/weights", "w").write(sys.argv[2] if os.path.exists("unstable") else "same")
"""
UPDATE = ("golden", "update", "--reason", "new front end", "--no-wait")
GATE = ("gate", "d", "--before", 0.9, "--after", 0.9, "--json")


@pytest.fixture
def trainer(space):
    space.write("produce.py", PRODUCER)
    space.write("src/model.json", GOLDEN)
    space.write("golden.json", GOLDEN)
    space.write("state/quality/d/baseline.json", baseline())
    rule = 'invariants = [{kind = "constant", stage = "trajectory", field = "items"}]'
    command = 'producer = ["{python}", "produce.py", "{record}", "{out}"]'
    space.write(
        "gatedeck.toml",
        f'[numeric.t]\ngolden = "./golden.json"\n{command}\noutputs = ["weights"]\n{rule}\n',
    )
    space.commit()
    return space


def test_a_harness_runs_its_producer_and_status_follows(trainer):
    assert (
        trainer.run("golden", "check", "t").code
        == trainer.run("golden", "repro").code
        == 0
    )
    assert not trainer.git("status", "--porcelain")
    trainer.write("src/model.json", changed(trajectory__1__total=math.nan))
    assert (
        trainer.run("golden", "check").code
        == trainer.run("status", "--check").code
        == 1
    )
    assert (
        trainer.run("status", "--json").json["goldens"][0]["first_divergence"][
            "observed"
        ]
        == "nan"
    )
    trainer.write("produce.py", "")
    assert (
        trainer.run("golden", "check").code == 2
        and trainer.status().attention[0].label == "FAILED"
    )


def test_an_update_is_refused_without_a_reason_identical_runs_or_its_invariants(
    trainer,
):
    trainer.write("src/model.json", changed(trajectory__1__items=4))
    assert trainer.run("golden", "update", "--reason", " ").code == 2
    assert "breaks an invariant" in trainer.run(*UPDATE).err
    trainer.write("unstable", "")
    assert trainer.run("golden", "repro", "--json").json["differing"] == ["weights"]
    assert "differ in weights" in trainer.run(*UPDATE).err and not trainer.pending()


def test_the_gate_rejects_a_change_until_its_golden_is_approved(trainer):
    assert trainer.run(*GATE).code == 0
    edit = changed(trajectory__1__total=-1.0)
    trainer.write("src/model.json", edit)
    verdict = trainer.run(*GATE).json
    assert (verdict["reason"], verdict["detail"]["first_divergence"]["pass"]) == (
        "numeric_regression",
        2,
    )
    trainer.write("golden.json", edit)
    assert trainer.run(*GATE).json["reason"] == "protected_path_modified"
    assert (
        trainer.run(*GATE, "--subject", "[allow-protected: golden.json]").json["reason"]
        == "numeric_regression"
    )
    trainer.git("checkout", "golden.json")
    assert trainer.run(*UPDATE).code == 3
    trainer.run("reject", trainer.pending().id)
    assert (
        trainer.run(*UPDATE).code == 1
        and trainer.load("golden.json") == GOLDEN
        and trainer.run(*UPDATE).code == 3
    )
    trainer.run("approve", trainer.pending().id)
    assert (
        trainer.run(*UPDATE).code == 0
        and trainer.load("golden.json") == edit
        and trainer.run(*GATE).code == 0
    )
    trainer.git("checkout", "golden.json")
    assert (
        "without approval" in str(trainer.status().attention)
        and trainer.run(*UPDATE).code == 3
    )


def test_a_producer_that_fails_does_not_pass_the_gate(trainer):
    trainer.write("src/model.json", "{")
    assert trainer.run(*GATE).json["reason"] == "numeric_regression"


async def test_the_console_shows_the_divergence_and_the_diff_to_approve(trainer):
    trainer.write(
        "src/model.json",
        changed(trajectory__0__total=-167837.0, portable_tolerance__rtol=0.5),
    )
    trainer.run("golden", "check")
    async with console(trainer.root) as terminal:
        await terminal.press("enter", then="595×")
        await terminal.press("d", "]", then="items stays constant")
        await terminal.sees("observed − golden", "tolerance")
        await terminal.press("u", *"why", "enter", "enter")
        await terminal.until(trainer.pending)
        await terminal.press("2", then="golden-update")
        await terminal.press("enter", then="WIDENS")
        await terminal.sees("-167837.0", "595×")
        await terminal.press("a", "y")
        await terminal.press("6", then="matches")
        await terminal.press("]", then="Last changed because: why")


def test_gatedecks_own_statistics_match_their_golden(space):
    shutil.copytree(
        PROJECT / "tests/golden",
        space.root,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("state"),
    )
    result = space.run("golden", "check", "--json")
    assert result.code == 0, json.dumps(result.json["first_divergence"])


def test_a_producer_cannot_swap_its_golden_and_an_ignored_one_needs_approval(trainer):
    trainer.append("produce.py", "open('golden.json', 'a').write(' ')")
    assert trainer.run(*GATE).json["reason"] == "protected_path_modified"
    trainer.git("checkout", ".")
    trainer.git("rm", "--cached", "golden.json")
    trainer.write(".gitignore", "golden.json")
    trainer.commit()
    assert "neither committed nor approved" in trainer.run(*GATE).json["diagnostic"]


def test_a_tolerance_that_widens_by_falling_back_is_shown(trainer):
    trainer.write(
        "src/model.json", changed(strict_tolerance=..., float_tolerance={"atol": 100})
    )
    trainer.run(*UPDATE)
    assert "strict tolerance WIDENS" in trainer.pending().request.detail
