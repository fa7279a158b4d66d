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


def test_counts_and_choices_that_are_results_are_shown(space):
    result = {"num_failures": 41, "best_layer": 7, "epochs": 50, "batch_size": 8}
    rows = compared(space, {"result.json": result}, "converges in 5 epochs")
    assert shown(rows) == ["epochs", "num_failures", "best_layer"]


def test_numbers_in_text_are_shown(space):
    rows = compared(space, {"result.json": {"lift": "71.2%", "gain": "0.12 ± 0.03"}})
    assert shown(rows) == ["lift", "gain"]
    assert rows["gain"]["deviation"] == 0.03
