import pytest
from comparisons import compared

PAIRS = {
    "twins": ({"gain": 3.5, "main_gain": 4.5}, "gain"),
    "a suffix": ({"gain": 3.5, "gain_main_experiment": 4.5}, "gain"),
    "both marked": ({"variant_gain": 3.5, "baseline_gain": 4.5}, "variant_gain"),
    "a unique leaf": ({"part": {"gain": 3.5}, "main_gain": 4.5}, "part.gain"),
    "siblings": (
        {"main_experiment_metrics": {"gain": 4.5}, "variant_metrics": {"gain": 3.5}},
        "variant_metrics.gain",
    ),
    "neighbours with other words": (
        {"main_gain_hgi": 4.5, "variant_new_gain": 3.5},
        "variant_new_gain",
    ),
}


@pytest.mark.parametrize(("result", "name"), PAIRS.values(), ids=PAIRS)
def test_the_main_number_is_in_the_same_file(space, result, name):
    first, *_ = compared(space, {"result.json": result}).values()
    assert (first["name"], first["value"], first["main"]) == (name, 3.5, 4.5)


UNPAIRED = {
    "two leaves of that name": {
        "a": {"gain": 1.5, "x": 1},
        "gain2": {"y": {"gain": 2.5}},
        "main_gain": 4.5,
    },
    "a difference": {"gain": 3.5, "gain_vs_main": 4.5},
    "the variant's own control": {"gain": 3.5, "baseline_gain": 4.5},
    "a control": {"random_control": {"gain": 3.5}, "main": {"steered": {"gain": 4.5}}},
    "another split": {"test": {"gain": 3.5}, "main": {"train": {"gain": 4.5}}},
    "another dose": {"0.5": {"gain": 3.5}, "main": {"-0.5": {"gain": 4.5}}},
    "only a word such as mean": {"a": {"mean": 3.5}, "main": {"b": {"mean": 4.5}}},
}


@pytest.mark.parametrize("result", UNPAIRED.values(), ids=UNPAIRED)
def test_what_is_not_paired(space, result):
    rows = compared(space, {"result.json": result})
    assert {row["main"] for row in rows.values()} == {None}


def test_a_twin_in_the_judgment_serves_the_result_file(space):
    files = {
        "result.json": {"gain": 3.5},
        "verdict.json": {"main_experiment_metrics": {"gain": 4.5}},
    }
    assert compared(space, files)["gain"]["main"] == 4.5


NAMED_IN = {
    "the config": ("gatedeck.toml", '[verify]\nresults = "out/m1.json"'),
    "the plan": (
        "refine-logs/EXPERIMENT_PLAN.md",
        "## C1: x\n\nIt writes `out/m1.json`.",
    ),
    "the tracker": (
        "refine-logs/EXPERIMENT_TRACKER.md",
        "| C1 | done | ./out/m1.json |",
    ),
    "an audit": (
        "verify/C1_first/main_experiment_audit/MECHANISM_AUDIT.json",
        {"overall_verdict": "pass", "note": "Read out/m1.json."},
    ),
}


@pytest.mark.parametrize(("name", "content"), NAMED_IN.values(), ids=NAMED_IN)
def test_the_main_results_file(space, name, content):
    space.write("out/m1.json", {"test": {"gain": 4.5}, "train": {"gain": 9.5}})
    compared(space, {})
    space.write(name, content)
    space.write("verify/C1_first/variants/v/result.json", {"test": {"gain": 3.5}})
    (row,) = [
        row
        for row in space.run("claims", "--metrics", "--json").json
        if row["name"] == "test.gain"
    ]
    assert row["main"] == 4.5
    assert row["main_source"] == "out/m1.json"


@pytest.mark.parametrize("line", ["| C2 | out/m1.json |", "| C1 | ../outside.json |"])
def test_a_file_of_another_claim_or_outside_the_workspace_is_not_read(space, line):
    space.write("out/m1.json", {"gain": 4.5})
    space.write("../outside.json", {"gain": 4.5})
    space.write("refine-logs/EXPERIMENT_TRACKER.md", line)
    assert compared(space, {"result.json": {"gain": 3.5}})["gain"]["main"] is None


def mains_beside(space, main, result):
    space.write("gatedeck.toml", '[verify]\nresults = "main.json"')
    space.write("main.json", main)
    rows = compared(space, {"result.json": result})
    return [row["main"] for row in rows.values() if row["shown"]]


@pytest.mark.parametrize("holder", ["by", "per_layer"])
def test_records_are_paired_by_their_names_and_not_their_order(space, holder):
    main = {"by": [{"layer": 4, "gain": 0.25}, {"layer": 12, "gain": 0.75}]}
    result = {holder: [{"layer": 12, "gain": 0.5}, {"layer": 16, "gain": 0.125}]}
    assert mains_beside(space, main, result) == [0.75, None]


def test_a_baseline_is_paired_with_mains_baseline(space):
    main = {"gain": 0.75, "baseline_gain": 0.25}
    result = {"gain": 0.5, "baseline_gain": 0.125}
    assert mains_beside(space, main, result) == [0.75, 0.25]


def test_a_main_file_may_be_divided_by_claim(space):
    main = {"C1": {"gain": 0.75}, "C2": {"gain": 0.25}}
    assert mains_beside(space, main, {"gain": 0.5}) == [0.75]
