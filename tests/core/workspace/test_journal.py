"""What was spent, used, halted or recorded stays so, whatever git does to state/."""

import shutil

import pytest
from gate_helpers import BASELINE, DOMAIN, LEDGER, gate
from helpers import Space, baseline
from judging import SCORE, ask_and_approve, set_up_judge, total_spent
from studies import answer, launches, resume, study
from trust import clone_of, worktree_of
from vendor import serving

ASK = ("ask", "Launch", "--bind", "train.py", "--timeout", 0)


def restore(space):
    space.git("restore", ".")
    space.git("clean", "-fdxq")
    return space


def stash(space):
    space.git("stash", "-uq")
    return space


def switch(space):
    space.git("switch", "-qc", "side")
    space.commit()
    space.git("switch", "-q", "main")
    return space


REWINDS = [restore, stash, switch]


@pytest.fixture
def repo(space):
    space.write("train.py", "v1")
    space.write(BASELINE, baseline(0.5))
    space.commit()
    return space


@pytest.fixture
def vendor(secret):
    with serving(lambda *_: {"probability": 1}) as vendor:
        yield vendor


def approve(space):
    space.run(*ASK)
    assert space.run("approve", space.pending().id).code == 0


def labels(space):
    return [item.label for item in space.status().attention]


@pytest.mark.parametrize("go_back", [*REWINDS, worktree_of, clone_of])
@pytest.mark.parametrize("is_committed", [True, False])
def test_an_approval_is_used_once(repo, go_back, is_committed):
    approve(repo)
    if is_committed:
        repo.commit()
    assert repo.run(*ASK).code == 0
    assert go_back(repo).run(*ASK).code == 3


@pytest.mark.parametrize("go_back", REWINDS)
def test_a_decision_is_not_lost(repo, go_back):
    repo.run(*ASK)
    repo.commit()
    repo.run("reject", repo.pending().id)
    assert go_back(repo).run(*ASK).code == 1


def test_any_clone_may_decide_but_only_the_asker_collects(repo):
    repo.run(*ASK)
    repo.commit()
    clone = clone_of(repo)
    assert clone.run("approve", clone.pending().id).code == 0
    clone.commit()
    assert clone.run(*ASK).code == 3
    repo.git("pull", "-q", "../clone", "main")
    assert repo.run(*ASK).code == 0


def test_a_decision_on_another_clones_identical_request_is_not_used(repo):
    clone = clone_of(repo)
    approve(repo)
    clone.run(*ASK)
    name = f"state/checkpoints/{clone.pending().id}/decision.json"
    clone.write(name, repo.read(name))
    assert clone.run(*ASK).code == 3


def test_one_worktree_leaves_anothers_question_alone(repo):
    other = worktree_of(repo)
    other.write("train.py", "v2")
    approve(other)
    repo.run(*ASK)
    assert len(repo.status().checkpoints) == 1
    assert other.run(*ASK).code == 0


def test_without_git_the_books_hold_and_follow_into_a_new_repository(space):
    space.write("train.py", "v1")
    approve(space)
    assert space.run(*ASK).code == 0
    next(space.root.glob("state/checkpoints/*/receipt.json")).unlink()
    approve(space)
    space.commit()
    assert space.run(*ASK).code == 0
    assert worktree_of(space).run(*ASK).code == 3


def test_a_new_workspace_in_an_old_ones_place_starts_afresh(space):
    space.run("loop", "record", "d", "--before", 0.5, "--after", 0.6)
    shutil.rmtree(space.root)
    assert not Space(space.root).status().loops


def test_two_workspaces_in_one_repository_keep_their_own_books(repo):
    sub = Space(repo.root / "sub")
    sub.write(BASELINE, baseline())
    sub.run("loop", "halt", "d")
    assert sub.status().loops[0].halts
    assert not repo.status().loops[0].halts


def test_where_the_journal_cannot_be_written_state_alone_keeps_the_books(repo):
    repo.write(".git/gatedeck", "not a folder")
    approve(repo)
    assert [repo.run(*ASK).code for _ in range(2)] == [0, 3]
    assert repo.run("loop", "halt", "d").code == 0
    assert repo.status().loops[0].halts


@pytest.mark.parametrize("go_back", [*REWINDS, worktree_of])
def test_a_cap_is_paid_out_once(repo, vendor, go_back):
    set_up_judge(repo, vendor, kind="lakera")
    ask_and_approve(repo, cap=0.05)
    repo.commit()
    assert repo.run(*SCORE).code == 1
    rewound = go_back(repo)
    assert rewound.run(*SCORE).code == 3
    assert len(vendor.requests) == 5
    assert total_spent(rewound) == 0.05


@pytest.mark.parametrize("go_back", [*REWINDS, worktree_of])
@pytest.mark.parametrize("scope", ["d", "--all"])
def test_a_halt_holds_until_it_is_lifted(repo, go_back, scope):
    repo.run("loop", "halt", scope, "--reason", "wait")
    rewound = go_back(repo)
    assert [halt.reason for halt in rewound.status().loops[0].halts] == ["wait"]
    assert rewound.run("loop", "resume", scope).code == 0
    assert not rewound.status().attention


@pytest.mark.parametrize("go_back", REWINDS)
def test_cycles_still_count_and_the_next_one_brings_them_back(repo, go_back):
    record = ("loop", "record", "d")
    repo.run(*record, "--before", 0.5, "--after", 0.9)
    repo.run(*record, "--before", 0.9, "--after", 0.1, "--rejected")
    go_back(repo)
    assert gate(repo, after=0.6)["before_metric"] == 0.9
    assert (
        repo.run("sql", "--csv", "SELECT count(*) FROM cycles").out.split()[-1] == "2"
    )
    repo.run(*record, "--before", 0.9, "--after", 0.2, "--rejected")
    assert [row["iteration"] for row in repo.rows(LEDGER)] == [1, 2, 3]
    assert repo.run("loop", "decide", "d").out == "halt-oscillating\n"


def test_one_repair_puts_everything_back(repo, vendor):
    set_up_judge(repo, vendor, kind="lakera", rows=4)
    repo.commit()
    ask_and_approve(repo)
    repo.run(*SCORE)
    repo.run("loop", "record", "d", "--before", 0.5, "--after", 0.6)
    repo.run("loop", "halt", "d")
    names = [LEDGER, "state/spend.jsonl", f"{DOMAIN}/.STOP"]
    names += map(repo.workspace.relative, repo.root.glob("state/checkpoints/*/*"))
    contents = {name: repo.read(name) for name in names}

    restore(repo)
    assert labels(repo) == ["HALTED", "REWOUND"]
    assert len(repo.status().problems) == 4
    assert repo.run("status", "--check").code == 0
    assert repo.run("--read-only", "repair").code == 1
    assert repo.run("repair").code == 0
    assert {name: repo.read(name) for name in names} == contents
    assert not repo.status().problems
    assert not repo.status().books.unposted()


def test_only_an_operator_discards_and_a_used_approval_stays_used(repo, monkeypatch):
    repo.run("loop", "record", "d", "--before", 0.5, "--after", 0.9)
    approve(repo)
    repo.run(*ASK)
    restore(repo)
    with monkeypatch.context() as as_agent:
        as_agent.setenv("GATEDECK_RUN", "x")
        assert repo.run("repair", "--discard").code == 1
    assert repo.run("repair", "--discard").code == 0
    assert not labels(repo)
    assert gate(repo, after=0.6)["before_metric"] == 0.5
    assert repo.run(*ASK).code == 3


def test_a_row_that_was_corrected_by_hand_is_not_lost(repo):
    repo.run("loop", "record", "d", "--before", 0.5, "--after", 0.9)
    repo.write(LEDGER, repo.read(LEDGER).replace("0.9", "0.6"))
    assert not labels(repo)
    assert gate(repo, after=0.6)["before_metric"] == 0.6


@pytest.mark.slow
@pytest.mark.parametrize("elsewhere", [restore, worktree_of, clone_of])
def test_a_deploy_approval_launches_each_variant_once(space, elsewhere):
    study(space).write(".gitignore", "launches")
    space.run("verify", "--no-wait")
    answer(space, "deploy")
    space.write("hold", "")
    with space.spawn("verify", "--resume") as engine:
        while "launched" not in engine.stderr.readline():
            assert engine.poll() is None
    space.run("runs", "stop", space.status().live_runs[0].id)
    (space.root / "hold").unlink()
    space.commit()

    other = elsewhere(space)
    assert resume(other).code == 3
    assert other.pending().request.kind == "deploy"
    assert not launches(other)
