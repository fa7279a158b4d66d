"""A criterion that the rules cannot apply is raised before anything is spent."""

import pytest
from studies import answer, configure, resume, states, study, verify


def with_criterion(space, criterion, **settings):
    return study(
        space, more=f'[verify.claims.C1]\ncriterion = "{criterion}"', **settings
    )


@pytest.mark.parametrize(
    ("criterion", "cause"),
    [("clearly better", "is not of the form"), ("gian >= 0.02", "has no gian")],
)
def test_it_is_raised_before_any_role_or_run(space, criterion, cause):
    roles = 'roles = {extract = "command"}\nagent = ["touch", "asked"]'
    result = verify(with_criterion(space, criterion, verify=roles))
    assert result.code == 3
    assert cause in result.err
    assert not space.exists("asked")
    assert not space.status().runs


@pytest.mark.slow
def test_once_mended_the_question_is_withdrawn(space):
    verify(with_criterion(space, "gian >= 0.02"))
    assert space.pending("review").request.title.startswith("Mend a criterion")
    configure(space, "gian", "gain")
    assert resume(space).code == 0
    assert not space.pending()


@pytest.mark.slow
def test_the_operator_may_judge_instead(space):
    verify(with_criterion(space, "clearly better"))
    answer(space, "review")
    assert resume(space).code == 3
    answer(space, "review", claim_supported="pass")
    assert resume(space).code == 0
    assert states(space) == {"C1": "PASS"}


def test_left_unticked_it_stops_the_run(space):
    verify(with_criterion(space, "clearly better"))
    answer(space, "review", confirmed=[])
    result = resume(space)
    assert result.code == 1
    assert "Mend it in" in result.err


@pytest.mark.slow
def test_an_agent_may_judge_by_prose(space):
    roles = 'roles = {judge = "command"}\nagent = ["cat", "answer.json"]'
    with_criterion(space, "clearly better", verify=roles)
    space.write("answer.json", {"claim_supported": "pass"})
    assert verify(space).code == 0
