from comparisons import compared, shown

RESULT = {
    "ids": list(range(200)),
    "seed": 7,
    "config": {"dropout": 0.1},
    "n_samples": 500,
    "elapsed_seconds": 12.5,
    "other": 0.25,
    "odd": float("nan"),
    "lift": 1.5,
    "main_lift": 2.5,
    "test_acc": 0.75,
    "effect_size": 0.5,
}


def test_named_then_paired_then_flagged_then_the_rest(space):
    space.write("gatedeck.toml", '[verify.claims.C1]\ncriterion = "effect_size > 0.2"')
    files = {"result.json": RESULT, "sanity/result.json": {"trial_gain": 0.5}}
    rows = compared(space, files, "test accuracy 0.8")
    assert shown(rows) == ["effect_size", "test_acc", "lift", "odd", "other"]
    assert rows["trial_gain"]["group"] == "sanity"
    assert rows["n_samples"]["group"] == "size"


def test_a_number_in_two_files_is_shown_once(space):
    files = {"result.json": {"gain": 0.123456}, "verdict.json": {"a": {"gain": 0.1235}}}
    assert shown(compared(space, files)) == ["gain"]
