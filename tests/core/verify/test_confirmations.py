"""The operator's confirmation of a judgment that exists only in prose."""

import pytest
from gatedeck.core.base.errors import Refused
from gatedeck.core.verify.actions import confirm_judgment
from helpers import AGENT, OPERATOR, VIEWER, claim_judged_in_prose

VARIANT = "verify/C1_first/variants/model-swap-0"


@pytest.fixture(autouse=True)
def _claim(space):
    claim_judged_in_prose(space)


def claim_of(space):
    return space.status().tree.claims[0]


def test_it_is_unconfirmed_and_its_passages_are_shown(space):
    before = space.contents()
    (item,) = space.status().attention
    assert item.label == "UNCONFIRMED"
    for command in (["claims"], ["judge", "C1"]):
        shown = space.run(*command).out
        assert "the gain is still there" in shown
        assert "ROBUSTNESS.md · line 3" in shown
    assert space.contents() == before


@pytest.mark.parametrize(
    ("finding", "state"),
    [
        ("supported", "PASS"),
        ("agrees", "PASS"),
        ("not-supported", "FAIL"),
        ("disagrees", "FAIL"),
    ],
)
def test_a_confirmation_gives_a_state_and_can_be_withdrawn(space, finding, state):
    (claim,) = space.run("judge", "c1", "--finding", finding, "--json").json
    assert claim["state"] == state
    assert "confirmed by" in claim["variants"][0]["judged_in"]
    assert space.rows("state/judgments.jsonl")[0]["format"] == 1
    space.run("judge", "C1", "--withdraw")
    assert claim_of(space).state == "PENDING"


@pytest.mark.parametrize(
    "name",
    [f"{VARIANT}/result.json", f"{VARIANT}/more.json", "verify/C1_first/ROBUSTNESS.md"],
)
def test_it_lapses_when_a_file_changes(space, name):
    space.run("judge", "C1", "--finding", "supported")
    space.append(name, "\n")
    claim = claim_of(space)
    assert claim.state == "PENDING"
    assert name in claim.stale[0]


def test_it_never_overrides_a_judgment_in_json(space):
    space.run("judge", "C1", "--finding", "supported")
    space.write(f"{VARIANT}/verdict.json", {"claim_supported": False})
    assert claim_of(space).state == "FAIL"
    assert space.run("judge", "C1", "--finding", "supported").code == 1


def confirm(space, actor, seen):
    confirm_judgment(space.workspace, actor, "C1", "model-swap-0", "agrees", seen=seen)


@pytest.mark.parametrize("actor", [AGENT, VIEWER])
def test_only_the_operator_confirms(space, actor):
    with pytest.raises(Refused):
        confirm(space, actor, claim_of(space).evidence.variants[0].passages)


def test_prose_that_changed_after_it_was_read_is_refused(space):
    seen = claim_of(space).evidence.variants[0].passages
    space.write(f"{VARIANT}/verdict.json", {"finding": "the gain has gone"})
    with pytest.raises(Refused, match="read them again"):
        confirm(space, OPERATOR, seen)


def test_a_damaged_confirmation_is_a_problem_and_no_pass(space):
    space.write("state/judgments.jsonl", '{"claim": "C1", "finding": "supported"}\n')
    status = space.status()
    assert status.tree.claims[0].state == "PENDING"
    assert status.problems[0].place == "state/judgments.jsonl:1"
