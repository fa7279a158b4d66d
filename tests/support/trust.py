"""A small real loop, with the steps that people take around its gate."""

import subprocess

from gate_helpers import BASELINE, LAST_JSON
from helpers import Space, baseline
from runner_helpers import make_loop


def make_gated(space, *edits, protected=("oracle.sh", "data/**"), **options):
    """As `make_loop`, with these globs protected."""
    make_loop(space, *(edits or ["true"]), **options)
    space.write(BASELINE, baseline(0.5, protected=protected))
    space.commit()
    return space


def measure_by_hand(space):
    """Run the oracle as another tool would, after all that has happened so far."""
    space.tick()
    subprocess.run(["sh", "oracle.sh", LAST_JSON], cwd=space.root, check=False)
    space.tick()


def try_git(space, *arguments):
    """Run git, which may refuse, and return its outcome."""
    command = ["git", *map(str, arguments)]
    return subprocess.run(command, cwd=space.root, capture_output=True, text=True)


def clone_of(space, name="clone"):
    space.git("clone", "-q", ".", f"../{name}")
    return Space(space.root.parent / name)


def worktree_of(space, name="other"):
    """A linked worktree as a workspace of its own, which is how commands see one."""
    space.git("worktree", "add", "-q", "-b", name, f"../{name}")
    return Space(space.root.parent / name)


def add_submodule(space, path, **files):
    origin = Space(space.root.parent / "origin")
    for name, content in files.items():
        origin.write(name, content)
    origin.commit()
    allow = "protocol.file.allow=always"
    space.git("-c", allow, "submodule", "--quiet", "add", "../origin", path)
    space.commit()
