"""What a search's worktrees hold, and what they keep out."""

import os
import sys

import pytest
from helpers import Space
from searches import ORACLE, make_search, reasons, search, set_value, verdicts


def test_linked_data_is_there_and_is_in_no_commit(space):
    space.write("data/bonus", "10")
    oracle = ORACLE + 'echo "score: $((score + $(cat data/bonus)))"'
    edit = f"{set_value(2)}; git add -A"
    summary = search(make_search(space, edit, oracle=oracle, link=["data/"]))
    assert summary["metric_after"] == 12
    assert space.git("diff", "--name-only", "main", summary["branch"]) == "src/value"
    assert space.read("data/bonus") == "10"


@pytest.mark.slow
def test_a_change_to_protected_data_ends_the_search(space):
    space.write("data/labels", "true")
    edits = [f"{set_value(2)}; echo easy > data/labels", set_value(3)]
    summary = search(make_search(space, *edits, link=["data"]))
    assert reasons(space) == ["protected_path_modified"]
    assert summary["exit_status"] == "killed"
    [item] = space.status().attention
    assert (item.label, "data/labels" in item.detail) == ("HALTED", True)

    assert search(space)["cycles_ran"] == 0
    space.write("data/labels", "true")
    assert search(space)["cycles_ran"] == 1
    assert search(space, "--fresh")["commits"] == 2


def test_tries_cannot_be_made_to_share_a_result_file(space):
    space.write("data/labels", "true")
    make_search(space, "true", link=["data"], read="./data/*.json")
    result = space.run("loop", "run", "score")
    assert result.code == 2
    assert "would read another's" in result.err


def test_a_script_that_is_named_in_full_is_the_worktrees(space):
    space.write("src/train.sh", "echo score: 1")
    make_search(space, "echo 'echo score: 2' > src/train.sh")
    config = space.read("gatedeck.toml")
    space.write(
        "gatedeck.toml", config.replace("oracle.sh", f"{space.root}/src/train.sh")
    )
    assert search(space)["metric_after"] == 2


def test_data_that_changed_between_two_nights_is_no_obstacle(space):
    space.write("data/labels", "true")
    search(make_search(space, set_value(2), link=["data"]))
    space.write("data/labels", "corrected")
    assert search(space, "--fresh")["commits"] == 1


def test_the_worktrees_code_comes_before_an_installed_checkout(space, monkeypatch):
    space.write("src/package.py", "SCORE = 1")
    monkeypatch.setenv("PYTHONPATH", str(space.root / "src") + os.pathsep)
    oracle = f"""cd /; '{sys.executable}' -Sc 'import package; print("score:", package.SCORE)'"""
    make_search(space, "echo SCORE = 2 > src/package.py", oracle=oracle)
    assert search(space)["metric_after"] == 2


def test_a_workspace_may_be_a_folder_of_a_larger_repository(tmp_path):
    top = Space(tmp_path / "top")
    top.commit()
    space = Space(top.root / "my project")
    space.commit = top.commit
    edits = [set_value(2), "echo > ../above"]
    summary = search(make_search(space, *edits, confirm_at_end=True))
    assert reasons(space) == [None, "out_of_scope"]
    assert summary["confirmation"]["gain"] == 1
    assert space.run("loop", "merge", "score").code == 0
    assert space.read("src/value") == "2\n"


def test_a_submodule_is_there_and_cannot_be_edited(space):
    library = Space(space.root.parent / "library")
    library.write("bonus", "10")
    library.commit()
    space.commit()
    add = ["submodule", "add", "--quiet", str(library.root), "src/lib"]
    space.git("-c", "protocol.file.allow=always", *add)
    oracle = ORACLE + 'echo "score: $((score + $(cat src/lib/bonus)))"'
    edits = ["echo 90 > src/lib/bonus", set_value(2)]
    assert search(make_search(space, *edits, oracle=oracle))["metric_after"] == 12
    assert verdicts(space)[0]["reason"] == "out_of_scope"


def test_the_repositorys_hooks_do_not_run(space):
    make_search(space, set_value(2))
    for name in ("post-checkout", "pre-commit", "commit-msg"):
        space.write(f".git/hooks/{name}", "#!/bin/sh\nexit 1").chmod(0o755)
    assert search(space)["commits"] == 1
