"""What happens in the moments while a question is being asked."""

import pytest
from gatedeck.core.base.errors import Refused, Waiting
from gatedeck.core.checkpoints import actions
from gatedeck.core.checkpoints.models import Question
from helpers import OPERATOR


def ask_to_run_the_script(space):
    def make_question():
        plan = {"script": space.read("run.sh")}
        return Question(kind="generic", title="Run?", plan=plan, bind=["run.sh"])

    return actions.ask(space.workspace, OPERATOR, make_question, "run-1", timeout=0)


def interrupt(monkeypatch, step, *, before=None, after=None):
    """Do something around a step of asking, the first time that it is taken."""
    take_step = getattr(actions, step)
    times = []

    def interrupted(*arguments, **options):
        times.append(step)
        assert len(times) < 10, "the asker goes round in circles"
        if before and len(times) == 1:
            before()
        result = take_step(*arguments, **options)
        if after and len(times) == 1:
            after()
        return result

    monkeypatch.setattr(actions, step, interrupted)


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize("step", ["hash_inputs", "_write_request", "_close_superseded"])
def test_whenever_a_bound_file_changes_the_question_shows_it(
    space, monkeypatch, step, moment
):
    space.write("run.sh", "v1")
    interrupt(monkeypatch, "_write_request")
    interrupt(monkeypatch, step, **{moment: lambda: space.write("run.sh", "v2")})
    with pytest.raises(Waiting):
        ask_to_run_the_script(space)

    waiting, *closed = space.status().checkpoints
    assert waiting.state == "pending"
    assert waiting.request.plan == {"script": "v2"}
    assert [checkpoint.state for checkpoint in closed] in ([], ["stale"])


def test_a_question_found_stale_during_its_notification_is_asked_anew_once(
    space, monkeypatch
):
    def edit_and_try_to_approve():
        asked = space.pending()
        space.write("run.sh", "v2")
        assert "is stale" in space.run("approve", asked.id).err

    space.write("run.sh", "v1")
    interrupt(monkeypatch, "notify", after=edit_and_try_to_approve)
    with pytest.raises(Waiting):
        ask_to_run_the_script(space)

    states = [checkpoint.state for checkpoint in space.status().checkpoints]
    assert states == ["pending", "stale"]
    assert space.pending().request.plan == {"script": "v2"}


def test_a_question_withdrawn_during_its_notification_stays_withdrawn(
    space, monkeypatch
):
    def withdraw():
        actions.withdraw(space.workspace, OPERATOR, space.pending().id)

    space.write("run.sh", "v1")
    interrupt(monkeypatch, "notify", after=withdraw)
    with pytest.raises(Refused, match="was withdrawn"):
        ask_to_run_the_script(space)
    assert not space.pending()
