"""What `gatedeck inbox ID` prints of a plan."""

import shlex

VARIANTS = [
    {"id": "a", "swap": "model: small → large", "command": ["python", "train.py"]},
    {"id": "b", "gpu_hours": 2, "findings": ["It reads the test labels."]},
]


def printed(space, kind, plan):
    space.write("plan.json", plan)
    space.run("ask", "May I?", "--kind", kind, "--plan", "plan.json", "--timeout", 0)
    return space.run("inbox", space.pending().id).out


def test_a_deploy_shows_what_runs_and_its_cost(space):
    text = printed(space, "deploy", {"variants": VARIANTS, "gpu_hours_remaining": 9})
    assert "model: small → large  unknown" in text
    assert "at least 2 GPU-hours" in text
    assert "9 GPU-hours left" in text
    assert "runs: python train.py" in text
    assert "finding: It reads the test labels." in text


def test_the_example_narrows_the_deploy(space):
    example = printed(space, "deploy", {"variants": VARIANTS}).splitlines()[-1]
    decided = space.run(*shlex.split(example)[1:], "--json").json
    assert decided["answer"] == {"variants": ["a"]}


def test_a_spend_of_unknown_cost_says_so(space):
    item = {"name": "judge", "model": "m", "price": {"call": 1}}
    text = printed(space, "spend", {"items": [item], "cap": 3})
    assert "Estimate unknown" in text
    assert "$3.00" in text


def test_a_stage_halt_survives_a_row_that_does_not_fit(space):
    plan = {"stage": 1, "columns": ["Claim", "Audit"], "rows": [["C1", "pass"], ["x"]]}
    assert "C1     pass" in printed(space, "stage-halt", plan)


def test_a_plan_that_fits_no_kind_is_json(space):
    assert '"nodes": 4' in printed(space, "deploy", {"nodes": 4})
