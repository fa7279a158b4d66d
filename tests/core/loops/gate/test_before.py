"""Which kept value an edit is compared with."""

import pytest
from gate_helpers import LEDGER, gate
from helpers import ledger_line
from trust import worktree_of


def keep(space, value, *, name_commit=True):
    """Commit an edit and record it, leaving the ledger uncommitted."""
    space.write("src/model.py", str(value))
    space.git("commit", "-qm", "try", "src/model.py")
    commit = space.git("rev-parse", "HEAD") if name_commit else ""
    space.run(
        "loop", "record", "d", "--before", 0.94, "--after", value, "--commit", commit
    )


def before(space, *arguments):
    return gate(space, *arguments, after=0.99)["before_metric"]


def test_a_value_from_another_branch_does_not_count(repo):
    keep(repo, 0.97)
    repo.git("switch", "-qc", "side")
    keep(repo, 0.95)
    assert before(repo) == 0.95
    assert before(repo, "--base", "HEAD~1") == 0.97
    repo.git("switch", "-q", "main")
    assert before(repo) == 0.97
    repo.git("reset", "-q", "--hard", "HEAD~1")
    assert before(repo) == 0.94


def test_a_gain_survives_an_amended_commit(repo):
    keep(repo, 0.97)
    repo.git("commit", "-q", "--amend", "-m", "better words")
    assert before(repo) == 0.97


@pytest.mark.parametrize(("doubtful", "expected"), [(0.95, 0.97), (0.98, 0.98)])
def test_in_doubt_the_better_value_counts(repo, doubtful, expected):
    keep(repo, 0.97)
    repo.append(LEDGER, ledger_line(2, 0.97, doubtful, commit_sha="abc1234"))
    assert before(repo) == expected


@pytest.mark.parametrize("name_commit", [True, False])
def test_a_worktrees_gain_counts_once_it_is_merged(repo, name_commit):
    keep(worktree_of(repo), 0.97, name_commit=name_commit)
    assert before(repo) == 0.94
    repo.git("merge", "-q", "other")
    assert before(repo) == 0.97


@pytest.mark.parametrize("earlier_rows", [1, 2000])
def test_a_damaged_line_is_named_and_an_unfinished_one_is_not(repo, earlier_rows):
    repo.write(LEDGER, ledger_line(1, 0.9, 0.94) * earlier_rows)
    last_row = ledger_line(2, 0.94, 0.99)
    repo.append(LEDGER, last_row[:-2])
    assert before(repo) == 0.94

    repo.append(LEDGER, ",}\n")
    for command in (("gate", "d", "--after", 0.95), ("loop", "decide", "d")):
        result = repo.run(*command)
        assert result.code == 2
        assert f"{LEDGER}:{earlier_rows + 1}:" in result.err


def test_a_kept_value_far_from_the_end_is_found(repo):
    rejected = ledger_line(2, 0.97, 0.5, "regressed")
    repo.write(LEDGER, ledger_line(1, 0.94, 0.97) + rejected * 2000)
    assert before(repo) == 0.97
