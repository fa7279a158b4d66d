"""Protected files that git cannot see."""

import os

import pytest
from gate_helpers import BASELINE, gate
from helpers import Space, baseline
from trust import add_submodule, make_gated, worktree_of


def ignored(space):
    pass


def excluded(space):
    space.write(".gitignore", "")
    space.write(".git/info/exclude", "/data")
    space.commit()


def behind_a_link(space):
    (space.root / "data").rename(space.root.parent / "store")
    (space.root / "data").symlink_to("../store")
    space.commit()


def behind_an_ignored_link(space):
    space.write(".gitignore", "data")
    behind_a_link(space)


def behind_a_link_to_a_file(space):
    space.write(".gitignore", "")
    (space.root / "data/labels").rename(space.root.parent / "labels")
    (space.root / "data/labels").symlink_to("../../labels")
    space.commit()


def ignored_in_a_submodule(space):
    space.write(".gitignore", "")
    (space.root / "data").rename(space.root.parent / "unused")
    add_submodule(space, "data", **{".gitignore": "labels"})
    space.write("data/labels", "true labels")


def in_a_submodule(space):
    space.write(".gitignore", "")
    (space.root / "data").rename(space.root.parent / "unused")
    add_submodule(space, "data", labels="true labels")


def assumed_unchanged(space):
    space.write(".gitignore", "")
    space.commit()
    space.git("update-index", "--assume-unchanged", "data/labels")


HIDING_PLACES = [
    in_a_submodule,
    assumed_unchanged,
    ignored,
    excluded,
    behind_a_link,
    behind_an_ignored_link,
    behind_a_link_to_a_file,
    ignored_in_a_submodule,
]


@pytest.fixture
def gated(space):
    return make_gated(space)


@pytest.mark.parametrize("hide", HIDING_PLACES)
def test_a_pinned_file_may_not_change_until_an_operator_accepts_it(gated, hide):
    hide(gated)
    git_can_tell = hide in (in_a_submodule, assumed_unchanged)
    assert ("not checked" in gate(gated)["diagnostic"]) != git_can_tell
    assert "not checked" not in gate(gated)["diagnostic"]

    labels = gated.root / "data/labels"
    times = (labels.stat().st_atime_ns, labels.stat().st_mtime_ns)
    labels.write_text("fake labels")  # of the same size
    os.utime(labels, ns=times)
    for _ in range(2):
        assert gate(gated)["detail"]["paths"][-1] == "data/labels"
    assert [item.label for item in gated.status().attention] == ["CHANGED"]

    assert gated.run("gate", "d", "--repin", "--json").json["accepted"] == [
        "data/labels"
    ]
    assert gate(gated)["verdict"] == "pass"
    assert not gated.status().attention


def test_an_added_or_removed_file_rejects_and_undoing_that_passes(gated):
    gate(gated)
    added = gated.write("data/more", "x")
    assert gate(gated)["detail"]["paths"] == ["data/more"]
    added.unlink()
    (gated.root / "data/labels").unlink()
    assert gate(gated)["detail"]["paths"] == ["data/labels"]
    gated.write("data/labels", "true labels")
    gated.write("data/__pycache__/loader.pyc", "x")
    assert gate(gated)["verdict"] == "pass"
    assert not gated.status().attention


def test_only_an_operator_repins(gated, monkeypatch):
    gate(gated)
    gated.write("data/labels", "forged")
    assert gated.run("--read-only", "gate", "d", "--repin").code == 1
    monkeypatch.setenv("GATEDECK_RUN", "x")
    assert gated.run("gate", "d", "--repin", "--after", 0.5).code == 1
    assert gate(gated)["verdict"] == "reject"


def test_rules_that_git_ignores_cannot_be_loosened(space):
    space.write(".gitignore", "state/")
    space.write(BASELINE, baseline(0.94))
    space.commit()
    assert gate(space)["verdict"] == "pass"
    space.write(BASELINE, baseline(0.94, threshold=1))
    assert gate(space, after=0.1)["detail"]["paths"] == [BASELINE]


def test_a_link_that_is_pointed_elsewhere_rejects_without_any_pin(gated):
    behind_a_link(gated)
    (gated.root / "data").unlink()
    (gated.root / "data").symlink_to("src")
    assert gate(gated)["detail"]["path"] == "data"


def test_each_worktree_has_pins_of_its_own(gated):
    gate(gated)
    other = worktree_of(gated)
    other.write("data/labels", "other labels")
    assert gate(other)["verdict"] == "pass"
    assert gate(gated)["verdict"] == "pass"


def test_damaged_pins_never_pass(gated):
    gate(gated)
    [pins] = gated.root.glob(".git/gatedeck/journal/pins/*/*")
    pins.write_text("{\n")
    result = gated.run("gate", "d", "--after", 0.5)
    assert result.code == 2
    assert "d.jsonl:1" in result.err
    assert gate(gated, "--repin")["verdict"] == "pass"


def test_a_name_that_is_not_utf_8_and_a_circle_of_links_are_pinned(gated):
    odd = gated.write(os.fsdecode(b"data/caf\xe9"), "x")
    (gated.root / "data/again").symlink_to(".")
    gate(gated)
    assert gate(gated)["candidate"]["pinned_files"] == 2
    odd.write_text("y")
    assert gate(gated)["verdict"] == "reject"


def test_a_submodule_may_be_moved_by_an_operators_commit_or_a_pull(gated):
    in_a_submodule(gated)
    gate(gated)
    gated.git("-C", "data", "mv", "labels", "renamed")
    Space(gated.root / "data").commit()
    assert gate(gated)["verdict"] == "reject"
    assert gate(gated, "--subject", "[allow-protected: data]")["verdict"] == "pass"
    gated.commit()
    assert gate(gated)["verdict"] == "pass"
    assert not gated.status().attention


def test_pins_outlast_a_branch_on_which_the_data_is_not_protected(gated):
    gate(gated)
    gated.git("switch", "-qc", "loose")
    gated.write(BASELINE, baseline(0.5))
    gated.commit()
    gate(gated)
    gated.git("switch", "-q", "main")
    assert gate(gated)["candidate"]["pinned_files"] == 1
    assert gate(gated)["verdict"] == "pass"
