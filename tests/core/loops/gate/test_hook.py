"""The gate as git's commit-msg hook, which judges what is being committed."""

import shlex

import pytest
from gate_helpers import BASELINE
from gatedeck.core.base.process import gatedeck_command
from helpers import Space, baseline
from trust import make_gated, measure_by_hand, try_git, worktree_of


def install_hook(space):
    assert space.run("init", "--hook", "d").code == 0


def install_released_hook(space):
    """As release 0.1.0 wrote it, with the path of the first worktree."""
    gate = shlex.join(gatedeck_command("-C", str(space.root), "gate", "d"))
    message = '"$(cd "$(dirname "$1")" && pwd)/$(basename "$1")"'
    script = f"#!/bin/sh\nexec {gate} --message-file {message}\n"
    space.write(".git/hooks/commit-msg", script).chmod(0o755)


@pytest.fixture
def hooked(space):
    install_hook(make_gated(space))
    return space


def commits(space, *options):
    return try_git(space, "commit", "-m", "try", *options).returncode == 0


@pytest.mark.slow
def test_what_is_staged_must_be_what_was_measured(hooked):
    hooked.write("src/value", "0.1")
    hooked.git("add", "src/value")
    hooked.write("src/value", "0.6")
    measure_by_hand(hooked)
    refusal = try_git(hooked, "commit", "-m", "try").stderr
    assert "src/value is not as it is staged" in refusal

    hooked.write("src/helper", "measured, and forgotten")
    assert hooked.run("gate", "d", "--measure").code == 0
    assert not commits(hooked, "-a")
    hooked.git("add", "src/helper")
    assert commits(hooked, "src/value", "src/helper")
    assert hooked.git("show", "HEAD:src/value") == "0.6"


@pytest.mark.slow
def test_content_that_gatedeck_measured_commits_though_the_files_have_moved_on(hooked):
    hooked.write("src/value", "0.6")
    hooked.git("add", "src/value")
    hooked.run("gate", "d", "--measure")
    hooked.write("src/value", "0.1")
    assert commits(hooked)
    assert not commits(hooked, "-a")


def test_the_books_can_be_committed_beside_an_unmeasured_edit(hooked):
    hooked.write("src/value", "0.1")
    hooked.run("loop", "halt", "d")
    hooked.git("add", "state")
    assert commits(hooked)


@pytest.mark.slow
@pytest.mark.parametrize("install", [install_hook, install_released_hook])
@pytest.mark.parametrize("state_is_ignored", [False, True])
def test_the_committing_worktree_is_judged(space, install, state_is_ignored):
    make_gated(space)
    if state_is_ignored:
        space.git("rm", "-rq", "--cached", "state")
        space.append(".gitignore", "state/\n")
        space.commit()
    install(space)
    other = worktree_of(space)
    (other.root / BASELINE).parent.mkdir(parents=True, exist_ok=True)
    for value, is_good in (("0.1", False), ("0.6", True)):
        other.write("src/value", value)
        measure_by_hand(other)
        measure_by_hand(space)
        assert commits(other, "-a") == is_good


@pytest.mark.slow
def test_a_workspace_in_a_subfolder(space):
    sub = make_gated(Space(space.root / "sub"))
    (sub.root / ".git").rename(space.root / ".git")
    space.write(".gitignore", "/tick")
    space.commit()
    install_hook(sub)
    for value, is_good in (("0.1", False), ("0.6", True)):
        sub.write("src/value", value)
        measure_by_hand(sub)
        assert commits(space, "-a") == is_good


def test_a_build_that_uses_git_leaves_the_commit_alone(space):
    script = "mkdir ../fixture; cd ../fixture; git init -q; touch x; git add -A"
    install_hook(make_gated(space, settings=f'build = [["sh", "-c", "{script}"]]'))
    space.write("src/value", "0.6")
    measure_by_hand(space)
    assert commits(space, "-a")
    assert space.git("diff", "--name-only", "HEAD~1") == "src/value"


def test_the_first_commit_of_a_repository(space):
    space.git("init", "-q")
    space.write(BASELINE, baseline(0.5))
    install_hook(space)
    space.git("add", "-A")
    space.tick()
    space.write("state/quality/d/last.json", {"metric_value": 0.5})
    assert not commits(space)
    allowed = f"Begin [allow-protected: {BASELINE}]"
    assert try_git(space, "commit", "-m", allowed).returncode == 0
