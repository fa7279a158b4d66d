"""The table of checkpoint kinds: which row a checkpoint gets, and what it then says."""

import pytest
from gatedeck.core.base.errors import BadInput
from gatedeck.core.checkpoints import actions
from gatedeck.core.checkpoints.models import Question
from gatedeck.core.operations import kinds
from helpers import AGENT

DEPLOY = {
    "variants": [
        {"id": "a", "gpu_hours": 2, "cost_usd": 3},
        {"id": "b", "gpu_hours": 4, "cost_usd": 5},
        {"id": "c"},
    ],
    "gpu_hours_remaining": 5,
}
SCORER = {"name": "j", "model": "m", "price": {"call": 1}, "estimate": 2}
SPEND = {"items": [SCORER], "cap": 3}
CHECKS = {"role": "audit", "items": [{"id": "x", "text": ""}, {"id": "y", "text": ""}]}
UPDATE = {
    "harness": "t",
    "golden": "g.json",
    "reason": "a new\noptimiser",
    "old": None,
    "new": "{}",
    "outputs": {},
    "exclusions": {},
}


def checkpoint_with(space, kind, plan):
    question = Question(kind=kind, title="Go on?", plan=plan)
    return actions.join_or_create(space.workspace, AGENT, lambda: question, "run")


@pytest.mark.parametrize(
    ("name", "plan", "answer", "summary"),
    [
        (
            "deploy",
            DEPLOY,
            None,
            "3 of 3 variants · at least 6 GPU-hours of 5 left · unknown · OVER BUDGET",
        ),
        (
            "deploy",
            DEPLOY,
            {"variants": ["a"]},
            "1 of 3 variants · 2 GPU-hours of 5 left · $3.00",
        ),
        ("spend", SPEND, None, "Estimate $2.00 · worst case unknown before retries"),
        (
            "stage-halt",
            {"stage": 1},
            None,
            "Continuing picks claims and prepares variants, up to the deploy gate.",
        ),
        ("review", CHECKS, None, "You vouch for 2 of 2."),
        (
            "review",
            CHECKS,
            {"confirmed": ["x"]},
            "You vouch for 1 of 2; 1 unticked will fail their audit.",
        ),
        ("review", {"role": "judge"}, None, "The answer is JSON."),
        ("golden-update", UPDATE, None, "Reason: a new optimiser"),
    ],
)
def test_each_kind_says_what_approving_would_do(space, name, plan, answer, summary):
    kind, typed_plan = kinds.recognise(checkpoint_with(space, name, plan))
    assert kind.summarise(typed_plan, kind.read_answer(answer)) == summary


@pytest.mark.parametrize(
    ("name", "plan"), [("question", DEPLOY), ("deploy", {"steps": 3}), ("spend", None)]
)
def test_any_other_checkpoint_is_plain_json_and_takes_any_answer(space, name, plan):
    checkpoint = checkpoint_with(space, name, plan)
    assert kinds.recognise(checkpoint) is None
    assert space.run("approve", checkpoint.id, "--answer", "[1]").code == 0


@pytest.mark.parametrize(
    ("name", "plan", "answer", "complaint"),
    [
        ("deploy", DEPLOY, {"variants": []}, "to run none, reject"),
        ("deploy", DEPLOY, {"variant": ["a"]}, "variant: Extra inputs"),
        ("spend", SPEND, {"cap": 0}, "cap: Input should be greater than 0"),
        ("spend", SPEND, {"cap": 150}, "pass the soft limit"),
        ("review", CHECKS, {"confirmed": ["z"]}, "may hold only x, y"),
        ("review", {"role": "judge"}, None, "needs --answer"),
    ],
)
def test_an_answer_that_does_not_fit_is_refused(space, name, plan, answer, complaint):
    checkpoint = checkpoint_with(space, name, plan)
    with pytest.raises(BadInput, match=complaint):
        kinds.check_approval(space.workspace, checkpoint, "", answer)
