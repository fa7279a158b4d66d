"""Which files have changed, including those that `git status` would not show."""

import pytest
from gatedeck.core.base.git import Git


@pytest.mark.parametrize(
    ("mark", "expected"),
    [
        ("--assume-unchanged", ["deleted", "edited"]),
        ("--skip-worktree", ["edited"]),  # as in a sparse checkout, missing is normal
    ],
)
def test_changes_that_git_was_told_to_overlook_are_found(space, mark, expected):
    names = ["deleted", "edited", "untouched"]
    for name in names:
        space.write(name, "before")
    space.commit()
    space.git("update-index", mark, *names)
    space.write("edited", "after")
    (space.root / "deleted").unlink()
    assert Git(space.root).changed_paths() == expected


def test_paths_start_at_a_workspace_inside_a_larger_repository(space):
    space.commit()
    space.write("workspace/inside", "")
    space.write("outside", "")
    assert Git(space.root / "workspace").changed_paths() == ["../outside", "inside"]
