import json
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context

import pytest
from gatedeck.core.base.errors import Refused
from gatedeck.core.checkpoints import actions
from gatedeck.core.checkpoints.models import Question
from helpers import OPERATOR, wait_for

ASK = ("ask", "Deploy?", "--bind", "run.sh", "--json")


@pytest.fixture
def asked(space):
    space.write("run.sh", "v1")
    result = space.run(*ASK, "--timeout", 0)
    assert result.code == 3
    assert result.json["state"] == "pending"
    return result.json["id"]


def test_the_same_ask_joins_then_collects_and_then_asks_anew(space, asked):
    assert space.run(*ASK, "--timeout", 0).json["id"] == asked
    assert space.run("approve", asked, "--note", "go", "--answer", '{"n": 1}').code == 0
    result = space.run(*ASK, "--timeout", 0)
    assert result.code == 0
    assert result.json["note"] == "go"
    assert result.json["answer"] == {"n": 1}
    assert result.json["state"] == "used"
    again = space.run(*ASK, "--timeout", 0)
    assert again.code == 3
    assert again.json["id"] != asked
    assert (
        space.run("inbox", "--json").json
        == space.run("status", "--json").json["checkpoints"]
    )


def test_a_rejection_exits_1(space, asked):
    assert space.run("reject", asked).code == 0
    assert space.run("approve", asked).code == 1
    assert space.run(*ASK).code == 1


def test_an_edit_makes_it_stale_for_good(space, asked):
    space.write("run.sh", "v2")
    result = space.run("approve", asked)
    assert result.code == 1
    assert "run.sh changed" in result.err
    space.write("run.sh", "v1")
    assert space.run("approve", asked).code == 1


def test_an_edit_after_the_approval_voids_it(space, asked):
    space.run("approve", asked)
    space.write("run.sh", "v2")
    assert space.run(*ASK, "--timeout", 0).code == 3
    space.write("run.sh", "v1")
    assert space.run(*ASK, "--timeout", 0).code == 3


def test_an_edited_request_cannot_be_approved(space, asked):
    path = f"state/checkpoints/{asked}/request.json"
    space.write(path, space.load(path) | {"title": "Something harmless"})
    assert "request itself was edited" in space.run("approve", asked).err


def test_a_child_of_gatedeck_cannot_decide(space, asked, monkeypatch):
    monkeypatch.setenv("GATEDECK_RUN", "x")
    assert space.run("approve", asked).code == 1
    assert space.pending().id == asked


def test_require_terminal_and_read_only(space, asked):
    assert space.run("--read-only", "approve", asked).code == 1
    space.write("gatedeck.toml", "[checkpoints]\nrequire_terminal = true")
    with space.spawn("approve", asked) as process:
        assert process.wait() == 1
        assert "terminal" in process.stderr.read()


def test_an_answer_must_fit_a_deploy_plan(space):
    space.write("plan.json", {"variants": [{"id": "a"}]})
    checkpoint = space.run(
        "ask", "x", "--kind", "deploy", "--plan", "plan.json", "--timeout", 0, "--json"
    ).json["id"]
    assert (
        space.run("approve", checkpoint, "--answer", '{"variants": ["typo"]}').code == 2
    )
    assert space.pending()


@pytest.mark.parametrize(
    ("kind", "plan", "warned"),
    [
        ("deploy", {"variants": "all of them"}, True),
        ("deploy", {"variants": [{"id": "a"}]}, False),
        ("migration", {"variants": "all of them"}, False),
    ],
)
def test_only_a_deploy_with_no_deploy_plan_is_warned_of(space, kind, plan, warned):
    space.write("plan.json", plan)
    result = space.run(
        "ask", "x", "--kind", kind, "--plan", "plan.json", "--timeout", 0
    )
    assert result.code == 3
    assert ("generic screen" in result.out + result.err) == warned


def test_of_twenty_racing_deciders_exactly_one_wins(space, asked):
    with ProcessPoolExecutor(20, mp_context=get_context("fork")) as pool:
        races = [
            pool.submit(
                actions.decide,
                space.workspace,
                OPERATOR,
                asked,
                ("approve", "reject")[n % 2],
                str(n),
            )
            for n in range(20)
        ]
    (winner,) = [
        race.result() for race in races if not isinstance(race.exception(), Refused)
    ]
    assert space.load(f"state/checkpoints/{asked}/decision.json")["note"] == winner.note


def test_of_two_waiting_askers_one_collects(space, asked):
    with ExitStack() as stack:
        askers = [stack.enter_context(space.spawn(*ASK)) for _ in range(2)]
        assert all(asked in asker.stderr.readline() for asker in askers)
        space.run("approve", asked)
        wait_for(lambda: space.pending() and any(asker.poll() == 0 for asker in askers))
        assert sorted(str(asker.poll()) for asker in askers) == ["0", "None"]


def test_work_killed_after_its_receipt_gets_the_same_approval(space):
    def question():
        return Question(kind="deploy", title="x")

    first = actions.join_or_create(space.workspace, OPERATOR, question, "run-1")
    space.run("approve", first.id)
    assert [
        actions.ask(space.workspace, OPERATOR, question, "run-1", timeout=0).id
        for _ in range(2)
    ] == [first.id] * 2
    assert (
        actions.join_or_create(space.workspace, OPERATOR, question, "run-2").state
        == "pending"
    )


def test_a_secret_never_reaches_a_checkpoint(space, secret):
    space.write("plan.json", {"key": secret})
    result = space.run(
        "ask", f"use {secret}", "--plan", "plan.json", "--timeout", 0, "--json"
    )
    assert space.run("approve", result.json["id"], "--note", secret).code == 0
    stored = [
        path.read_text() for path in (space.root / "state/checkpoints").rglob("*.json")
    ]
    assert len(stored) == 2
    assert secret not in json.dumps([stored, result.out, result.err])


def test_a_newer_format_is_refused_by_name(space, asked):
    path = f"state/checkpoints/{asked}/request.json"
    space.write(path, space.load(path) | {"format": 2})
    assert "upgrade gatedeck" in space.status().problems[0].message
