"""Deciding and resuming through the operations, as any front does."""

from dataclasses import replace

import pytest
from gatedeck.core.base.errors import BadInput, Refused
from gatedeck.core.base.files.locks import hold
from gatedeck.core.checkpoints import read
from gatedeck.core.checkpoints.models import Question
from gatedeck.core.operations import checkpoints
from gatedeck.core.runs.actions import wait
from gatedeck.core.workspace.roots import Workspace
from helpers import AGENT, OPERATOR, VIEWER, Space

# It finds no claims and exits at once, which is enough to show that it was started.
RESUME = ["verify", "--resume"]


def ask(space, kind="stage-halt", resume=RESUME, plan=None):
    question = Question(kind=kind, title="Go on?", plan=plan, resume=resume)
    return checkpoints.ask(space.workspace, AGENT, lambda: question, timeout=0)


def approve(space, asked, actor=OPERATOR, **options):
    checkpoint_id = asked.checkpoint.id
    return checkpoints.decide(
        space.workspace, actor, checkpoint_id, "approve", **options
    )


def test_a_question_with_no_answer_yet_is_a_result_and_no_error(space):
    asked = ask(space)
    assert asked.waiting_on == asked.checkpoint.id
    assert asked.as_json()["state"] == "pending"


def test_the_actor_signs_whatever_the_environment_says(space, monkeypatch):
    monkeypatch.setenv("GATEDECK_RUN", "some-run")
    monkeypatch.setenv("LOGNAME", "someone-else")
    actor = replace(OPERATOR, at_terminal=True)
    decision = approve(space, ask(space), actor).checkpoint.decision
    assert decision.decided.by == OPERATOR.user
    assert decision.decided.host == OPERATOR.host
    assert decision.terminal


@pytest.mark.parametrize(
    ("actor", "reason"), [(AGENT, "the operator must"), (VIEWER, "read-only")]
)
def test_only_an_operator_who_may_write_decides(space, actor, reason):
    with pytest.raises(Refused, match=reason):
        approve(space, ask(space), actor, restart=True)
    assert space.pending()
    assert not space.status().runs


def test_require_terminal_asks_the_actor(space):
    space.write("gatedeck.toml", "[checkpoints]\nrequire_terminal = true")
    asked = ask(space)
    with pytest.raises(Refused, match="require_terminal"):
        approve(space, asked)
    at_terminal = replace(OPERATOR, at_terminal=True)
    assert approve(space, asked, at_terminal).checkpoint.approved


@pytest.mark.parametrize(
    ("configured", "restart", "started"),
    [
        ("false", None, False),
        ("false", True, True),
        ("true", None, True),
        ("true", False, False),
    ],
)
def test_a_decision_restarts_an_asker_that_left(space, configured, restart, started):
    config = f"[checkpoints]\ncontinue_after_decision = {configured}"
    space.write("gatedeck.toml", config)
    decided = approve(space, ask(space), restart=restart)
    assert decided.restart_arguments == RESUME
    assert (decided.run is not None) == started
    if started:
        assert "[verify]" in wait(space.workspace, decided.run.id).log.read_text()


def test_an_asker_that_still_waits_is_not_started_a_second_time(space):
    asked = ask(space)
    with hold(read.waiting_lock(space.workspace, asked.checkpoint.id), wait=False):
        with pytest.raises(Refused, match="still waiting"):
            checkpoints.require_restartable(space.workspace, asked.checkpoint)
        assert approve(space, asked, restart=True).run is None


@pytest.mark.parametrize(
    ("kind", "resume"),
    [
        ("stage-halt", []),
        ("stage-halt", ["loop", "resume", "--all"]),
        ("stage-halt", ["golden", "update"]),
        ("question", RESUME),
    ],
)
def test_a_request_restarts_only_a_command_that_asks_its_kind(space, kind, resume):
    asked = ask(space, kind, resume)
    with pytest.raises(Refused, match="Another program asked"):
        checkpoints.require_restartable(space.workspace, asked.checkpoint)
    assert approve(space, asked, restart=True).run is None


def test_a_closed_checkpoint_says_that_it_is(space):
    checkpoint_id = ask(space).checkpoint.id
    checkpoints.withdraw(space.workspace, OPERATOR, checkpoint_id)
    withdrawn = checkpoints.look_up(space.workspace, checkpoint_id).checkpoint
    with pytest.raises(Refused, match=r"closed \(withdrawn\)"):
        checkpoints.require_restartable(space.workspace, withdrawn)


def test_an_answer_that_does_not_fit_decides_and_starts_nothing(space):
    asked = ask(space, "deploy", plan={"variants": [{"id": "a"}]})
    with pytest.raises(BadInput, match="one or more of a"):
        approve(space, asked, answer={"variants": ["b"]}, restart=True)
    assert space.pending()
    assert not space.status().runs


def test_two_workspaces_can_be_open_in_one_process(space, tmp_path):
    other = Space(tmp_path / "other")
    ask(other)
    approve(space, ask(space))
    assert not space.pending()
    assert other.pending()


def test_a_signature_names_the_commit_of_the_work_tree(space, tmp_path):
    space.commit()
    linked = tmp_path / "linked"
    space.git("worktree", "add", "-q", "-b", "try", str(linked))
    Space(linked).commit("an edit")
    workspace = Workspace(space.root).judging(linked)
    question = Question(kind="question", title="Go on?")
    asked = checkpoints.ask(workspace, AGENT, lambda: question, timeout=0)
    assert asked.checkpoint.request.asked.commit == space.git("rev-parse", "try")
    assert space.pending().id == asked.checkpoint.id
    assert not (linked / "state").exists()


def test_continue_restarts_an_answered_checkpoint_and_no_pending_one(space):
    asked = ask(space)
    early = space.run("inbox", asked.checkpoint.id, "--continue")
    assert early.code == 1
    assert "still waits for your answer" in early.err

    approve(space, asked, restart=False)
    assert space.run("--read-only", "inbox", asked.checkpoint.id, "--continue").code
    assert not space.status().runs

    run = space.run("inbox", asked.checkpoint.id, "--continue", "--json").json
    assert "[verify]" in wait(space.workspace, run["id"]).log.read_text()
