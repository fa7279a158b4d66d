"""Whole verifications whose roles a command or the operator plays."""

import json
from pathlib import Path

import pytest
import role_agent
from role_agent import ROLE_NAMES
from studies import THREE, answer, folder, launches, resume, states, study
from terminal import console


def with_agent(space, behave=None, verify='backend = "command"', **more):
    study(space, verify=f'{verify}\nagent = ["{{python}}", "agent.py"]', **more)
    space.write("agent.py", Path(role_agent.__file__).read_text())
    space.write("behave.json", behave or {})


def asked(space, role):
    """Return the questions that the agent was asked in one role."""
    return [question for name, question in space.rows("asked") if name == role]


@pytest.mark.slow
def test_every_role_by_command_and_none_twice(space):
    with_agent(space, claims=2)
    assert space.run("verify", "--auto-deploy").code == 0
    assert states(space) == {"C1": "INTEGRITY_ONLY", "C2": "PASS"}
    assert {role for role, _ in space.rows("asked")} == ROLE_NAMES
    assert "supported" not in json.dumps(asked(space, "judge"))

    before = space.read("asked")
    assert resume(space).code == 0
    assert space.read("asked") == before


@pytest.mark.slow
def test_two_rounds_of_critique_and_review_and_then_a_person(space):
    critical = {"findings": [{"severity": "CRITICAL", "text": "leaks"}]}
    with_agent(space, {"strict": True, "review": critical})
    assert space.run("verify", "--auto-deploy", "--no-wait").code == 3

    for role in ("swaps", "critique", "implement", "review"):
        assert len(asked(space, role)) == 2, role
    assert asked(space, "swaps")[1]["rejected"] == {"model-swap-idea0": "too easy"}
    assert asked(space, "implement")[1]["findings"][0]["text"] == "leaks"

    variant = space.pending("deploy").request.plan["variants"][0]
    assert variant["findings"] == [
        "CRITICAL: the critique rejects this swap: too easy",
        "CRITICAL: leaks",
    ]
    assert "+exec(" in variant["diff"]
    assert not launches(space)


@pytest.mark.slow
def test_only_the_critique_and_the_review_degrade(space):
    with_agent(space, {"critique": "fail", "review": "fail", "judge": "fail"})
    space.run("verify", "--no-wait")
    assert "[pending external review]" in space.read(f"{folder(space)}/PLAN.md")
    variant = answer(space, "deploy").request.plan["variants"][0]
    assert "was not reviewed" in variant["findings"][1]

    stopped = resume(space)
    assert stopped.code == 2
    assert "the judge role (command) failed" in stopped.err
    assert space.status().attention[0].title == "Verification stopped in phase 8"

    space.write("behave.json", {})
    assert resume(space).code == 0
    assert states(space) == {"C1": "PASS"}
    assert len(launches(space)) == 1


@pytest.mark.slow
def test_a_claim_level_audit_failure_excludes_every_variant(space):
    roles = 'roles = {audit = "command"}'
    with_agent(space, {"fail_audit": "variants"}, roles, swaps=THREE)
    space.run("verify", "--auto-deploy")
    assert states(space) == {"C1": "ZERO_ELIGIBLE_VARIANTS"}
    statuses = [
        json.loads(path.read_text())["integrity_status"]
        for path in space.root.rglob("verdict.json")
    ]
    assert statuses == ["fail", "fail", "fail"]


@pytest.mark.slow
def test_a_method_swap_stays_in_its_family(space):
    outside = {"dimension": "method", "name": "patching", "family": "causal"}
    inside = {"dimension": "method", "name": "sae", "family": "probing/sae"}
    swaps = [outside, inside]
    family = '[verify.claims.C1]\nfamily = "probing/residual"'
    study(space, swaps=swaps, more=family)
    space.run("verify", "--auto-deploy")
    assert launches(space) == ["C1/method-swap-sae"]

    with_agent(space, {"swaps": {"swaps": [outside]}}, swaps=swaps, more=family)
    result = space.run("verify", "--fresh")
    assert result.code == 2
    assert "must have the family probing/residual" in result.err


def test_an_implementation_cannot_write_outside_its_folder(space):
    escaping = {"command": ["true"], "files": {"../../../experiment.py": ""}}
    with_agent(space, {"implement": escaping})
    assert "cannot be written" in space.run("verify").err
    assert space.read("experiment.py")


@pytest.mark.slow
async def test_what_the_rules_cannot_check_goes_to_one_review(space):
    def verification_ended():
        is_done = space.load("verify/RUN.json")["status"] == "done"
        return is_done and not space.status().tree.live

    study(space, 2, truth="")
    space.run("verify", "--auto-deploy", "--no-wait")
    assert states(space) == {"C1": "PENDING", "C2": "PENDING"}
    unknown_item = '{"confirmed": ["C9"]}'
    assert space.run("approve", space.pending().id, "--answer", unknown_item).code == 2

    async with console(space.root) as terminal:
        await terminal.press("enter", then="C2/gt_provenance")
        await terminal.press("space", then="1 unticked will fail")
        await terminal.press("a", then="Approve?")
        await terminal.confirm()
        await terminal.until(verification_ended)
    assert states(space) == {"C1": "INCONCLUSIVE", "C2": "PASS"}
    assert len(space.status().checkpoints) == 1


@pytest.mark.slow
def test_every_role_by_the_operator(space):
    study(space, 2, verify='backend = "operator"')
    result = space.run("verify", "--auto-deploy", "--no-wait")
    roles_played = set()
    while result.code == 3:
        checkpoint = space.pending("review")
        role = checkpoint.request.plan["role"]
        roles_played.add(role)
        assert space.run("approve", checkpoint.id, "--answer", '{"wrong": 1}').code == 2
        if role == "judge":
            answer(space, "review", claim_supported="fail")
        else:
            answer(space, "review")
        result = resume(space)
    assert roles_played == ROLE_NAMES
    assert states(space) == {"C1": "FAIL", "C2": "INTEGRITY_ONLY"}
