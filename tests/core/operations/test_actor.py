"""A read-only actor can look through every operation, and change nothing by any."""

import pytest
from gatedeck.core.base.errors import Refused
from gatedeck.core.checkpoints.models import Question
from gatedeck.core.operations import (
    checkpoints,
    evaluation,
    export,
    goldens,
    init,
    loops,
    runs,
    signals,
    status,
    verify,
    verify_next_step,
)
from helpers import VIEWER


def first_item(workspace):
    return status.collect(workspace).attention[-1]


def pending_id(workspace):
    return checkpoints.inbox(workspace).items[0].id


def score(workspace):
    request = evaluation.ScoreRequest(workspace.root / "messages.jsonl", wait=False)
    evaluation.score(workspace, VIEWER, request)


def resume_other_tool(workspace):
    step = verify_next_step.other_tool_step(workspace, status.collect(workspace))
    verify_next_step.start_other_tool(workspace, VIEWER, step, ["true"], force=True)


ACTIONS = {
    "ask": lambda w: checkpoints.ask(
        w, VIEWER, lambda: Question(kind="question", title="?"), timeout=0
    ),
    "decide": lambda w: checkpoints.decide(w, VIEWER, pending_id(w), "reject"),
    "withdraw": lambda w: checkpoints.withdraw(w, VIEWER, pending_id(w)),
    "dismiss": lambda w: status.dismiss(w, VIEWER, first_item(w), "seen"),
    "init": lambda w: init.write_config(w, VIEWER),
    "hook": lambda w: init.install_hook(w, VIEWER, "accuracy"),
    "loop run": lambda w: loops.run_loop(w, VIEWER, "accuracy"),
    "halt": lambda w: loops.halt(w, VIEWER, None, "why"),
    "resume": lambda w: loops.resume(w, VIEWER, None),
    "unlock": lambda w: loops.unlock(w, VIEWER, "accuracy", force=True),
    "acknowledge": lambda w: signals.acknowledge(w, VIEWER, [], "", everything=True),
    "verify": lambda w: verify.verify(
        w, VIEWER, verify.VerifyRequest(resume=True, wait=False)
    ),
    "resume another tool": resume_other_tool,
    "evaluate": lambda w: evaluation.evaluate(w, VIEWER),
    "score": score,
    "golden check": lambda w: goldens.check_harness(w, VIEWER, None),
    "golden repro": lambda w: goldens.reproduce(w, VIEWER, None),
    "golden update": lambda w: goldens.update(w, VIEWER, None, "why", wait=False),
    "launch": lambda w: runs.launch(w, VIEWER, ["status"]),
    "stop": lambda w: runs.stop(w, VIEWER, runs.list_runs(w, VIEWER).items[0].id),
    "export": lambda w: export.export(VIEWER, w.root / "t.csv", ["a"], [[1]]),
}


@pytest.mark.slow
def test_every_action_is_refused_and_leaves_no_trace(demo):
    before = demo.contents()
    for name, action in ACTIONS.items():
        with pytest.raises(Refused, match="read-only"):
            action(demo.workspace)
        assert demo.contents() == before, name


def test_spending_cannot_be_stopped_by_a_viewer(demo):
    approval = demo.pending("spend").id
    demo.run("approve", approval, "--no-continue")
    before = demo.contents()
    assert demo.run("--read-only", "spend", "stop", approval).code == 1
    assert demo.contents() == before
