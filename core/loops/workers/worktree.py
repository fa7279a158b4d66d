"""A git worktree of gatedeck's own, which can be put into any state and thrown away."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...base.checkout import follow_pointer
from ...base.files.read import read_text
from ...base.files.write import failing_as, write_once, writing
from ...base.git import Git
from ...base.git_changes import SUBMODULE_MODE
from ..gate.contract import Contract
from ..layout import WORKTREES, DomainLayout
from .links import checked_folders

# By this standard mark, the gate and backup tools know that the folder is disposable.
_CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"
_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


def _delete(path: Path) -> None:
    with failing_as(path):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


class Worktree:
    """One worktree, at .gatedeck/<domain>/<name> in the workspace.

    It lies inside the operator's checkout. So each git command here names its
    repository outright: if the worktree lost its .git, git would find theirs.
    """

    def __init__(self, rules: Contract, name: str, links: Sequence[str]) -> None:
        self._rules = rules
        self._links = tuple(links)
        git = rules.git
        self._checkout = Git(git.at_top().root, git.inert_settings(also_filters=False))
        self.top = rules.workspace.root.resolve() / WORKTREES / rules.domain / name
        # Where the workspace is within it.
        self.folder = self.top / git.prefix
        self._git_folder = Path()

    @property
    def git(self) -> Git:
        """Git at the worktree's top, which runs no hook."""
        places = {"GIT_DIR": str(self._git_folder), "GIT_WORK_TREE": str(self.top)}
        return Git(self.top, [*self._checkout.settings, "rerere.enabled=false"], places)

    def create(self, commit: str) -> None:
        """Make it afresh, with no files yet. A kill may have left one in any state."""
        self._hide_from_checkout()
        _delete(self.top)
        # Twice, to take the place of one that git still lists, even as locked.
        options = ["--force", "--force", "--detach", "--no-checkout"]
        self._checkout.run("worktree", "add", *options, str(self.top), commit)
        git_folder = follow_pointer(self.top / ".git")
        assert git_folder is not None
        self._git_folder = git_folder

    def _hide_from_checkout(self) -> None:
        """Have git ignore the worktrees and the logs. `git clean -x` undoes that."""
        self._rules.workspace.hide_runs_from_git()
        for name, text in {".gitignore": "*\n", "CACHEDIR.TAG": _CACHE_TAG}.items():
            path = self.top.parents[1] / name
            if not path.exists():
                write_once(path, text)

    def remove(self) -> None:
        shutil.rmtree(self.top, ignore_errors=True)
        # Not `git worktree prune`, which would forget the operator's absent ones too.
        self._checkout.try_run("worktree", "remove", "-ff", str(self.top))

    def contract_at(self, commit: str) -> Contract:
        """The rules, for judging this worktree against `commit`, which is its HEAD."""
        return replace(
            self._rules,
            workspace=self._rules.workspace.judging(self.folder),
            commit=commit,
            tree_layout=DomainLayout(self.folder, self._rules.domain),
            links=self._links,
        )

    def reclaim(self, commit: str) -> None:
        """Put HEAD and the index at `commit`, whatever a command has done with git."""
        self._detach_at(commit)
        self.git.run("reset", "--quiet")

    def _detach_at(self, commit: str) -> None:
        pointer = self.top / ".git"
        if follow_pointer(pointer) != self._git_folder:
            _delete(pointer)
            with writing(pointer):
                pointer.write_bytes(b"gitdir: " + os.fsencode(self._git_folder) + b"\n")
        # Nothing else is at work here, so a lock is that of a command which was ended.
        for lock in self._git_folder.glob("*.lock"):
            _delete(lock)
        # It is there already for most tries, and looking is quicker than asking git.
        if read_text(self._git_folder / "HEAD").strip() != commit:
            self.git.run("update-ref", "--no-deref", "HEAD", commit)

    def show(self, commit: str, edit: str = "") -> None:
        """Hold exactly `commit`; or on top of it, uncommitted, the tree of `edit`.

        Ignored files go too, so that no checkpoint or cache passes to another try.
        """
        self._hide_from_checkout()
        self._detach_at(commit)
        self.git.run("read-tree", "--reset", "-u", edit or commit)
        self.git.run("clean", "-ffdxq")
        if (self.top / ".gitmodules").exists():
            self._fill_submodules(self.git, self._checkout.root)
        for link in self._links:
            path = self.folder / link
            if not os.path.lexists(path):
                with writing(path):
                    path.symlink_to(self._rules.workspace.root.resolve() / link)
        for name in checked_folders(self._rules):
            with failing_as(self.folder / name):
                (self.folder / name).mkdir(parents=True, exist_ok=True)

    def forget_index(self) -> None:
        """Drop any mark by which git would overlook a file's changes."""
        _delete(self._git_folder / "index")

    def _fill_submodules(self, git: Git, original: Path) -> None:
        """Copy each submodule from the checkout, which needs no network."""
        for line in git.run_for_names("ls-files", "-z", "--stage"):
            details, _, path = line.partition("\t")
            mode, commit, _stage = details.split()
            if mode != SUBMODULE_MODE or not (original / path / ".git").exists():
                continue
            copy = git.root / path
            if not (copy / ".git").exists():
                clone = ["clone", "--quiet", "--shared", "--no-checkout"]
                self._checkout.run(*clone, str(original / path), str(copy))
            places = {"GIT_DIR": str(copy / ".git"), "GIT_WORK_TREE": str(copy)}
            inner = Git(copy, git.settings, places)
            inner.run("checkout", "--quiet", "--force", "--detach", commit)
            inner.run("clean", "-ffdxq")
            self._fill_submodules(inner, original / path)

    def discard(self, paths: Sequence[str]) -> None:
        """Put some paths of the workspace back as HEAD has them."""
        git = Git(self.folder, self.git.settings)
        objects = git.read_objects([f"HEAD:./{path}" for path in paths])
        for path in paths:
            _delete(self.folder / path)
        tracked = [path for path, held in zip(paths, objects, strict=True) if held]
        git.feed(["checkout", "HEAD", *_FROM_STDIN], tracked)

    def environment(self) -> dict[str, str]:
        """The variables that keep a command here from reaching the checkout."""
        # An editable install would import the checkout's code, and no edit would count.
        folders = [self.folder]
        if (self.folder / "src").is_dir():
            folders.append(self.folder / "src")
        inherited = [*filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
        for entry in map(Path, inherited):
            if entry.is_relative_to(self._checkout.root):
                folders.append(self.top / entry.relative_to(self._checkout.root))
        return {
            "PYTHONPATH": os.pathsep.join([*map(str, folders), *inherited]),
            "PYTHONUNBUFFERED": "1",
            "PWD": str(self.folder),
            "GIT_CEILING_DIRECTORIES": str(self.top.parent),
        }
