"""The files behind an `inputs` or `logs` setting, and the local modules they import."""

import ast
import glob
import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from ...base.errors import BadInput, FileError
from ...base.files.caches import is_cache, is_tool_folder
from ...base.files.read import read_text
from .. import layout
from ..roles.checks.code import UncheckableCode, called_name, parse_sources

_MOST_IMPORTED_FILES = 2000
# gatedeck writes here as it works, so a wide glob must not take these in.
_OWN_FOLDERS = (layout.VERIFY, "state")


def _is_the_users(root: Path, name: str) -> bool:
    path = Path(name)
    # The workspace as a whole, which `./**` matches, holds those folders too.
    if not path.parts or path.parts[0] in _OWN_FOLDERS or is_cache(name):
        return False
    return not any(is_tool_folder(root / each) for each in (path, *path.parents[:-1]))


def expand(root: Path, names: Iterable[str], setting: str = "inputs") -> list[str]:
    """The names, with each glob replaced by what it matches. One must match."""
    expanded: list[str] = []
    for name in names:
        if not glob.has_magic(name) or os.path.lexists(root / name):
            expanded.append(name)
            continue
        matches = glob.glob(name, root_dir=root, recursive=True)  # noqa: PTH207
        own = [os.path.normpath(each) for each in matches if _is_the_users(root, each)]
        if not own:
            raise BadInput(
                f"`{setting}` in gatedeck.toml has {name}, which matches no file; "
                "correct it"
            )
        expanded += sorted(own)
    return expanded


def _added_to_path(tree: ast.Module) -> Iterator[str]:
    """Yield the texts in calls such as `sys.path.append("lib")`."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Attribute(attr="path"))) if (
                called_name(node) in ("append", "insert", "extend")
            ):
                values = [getattr(part, "value", None) for part in ast.walk(node)]
                yield from (value for value in values if isinstance(value, str))
            case _:
                pass


def _modules_imported(tree: ast.Module) -> Iterator[tuple[int, list[str]]]:
    """Yield each import's count of leading dots, and the parts of its name."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield 0, alias.name.split(".")
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            for alias in node.names:
                yield node.level, [*package, alias.name]


def _files_of_module(folder: Path, parts: list[str]) -> Iterator[Path]:
    """Yield the files that importing `a.b.c` from a folder would run."""
    for part in parts:
        for path in (folder / f"{part}.py", folder / part / "__init__.py"):
            # `Path.is_file` raises for a name that is too long.
            if os.path.isfile(path):  # noqa: PTH113
                yield path
        folder /= part
        if not os.path.isdir(folder):  # noqa: PTH112
            return


@lru_cache(maxsize=_MOST_IMPORTED_FILES)
def _imports_in(source: str) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The folders that code adds to its path, and the modules that it imports.

    It is cached, since the files are listed anew before every launch.
    """
    (tree,) = parse_sources({"any.py": source}).values()
    return list(_added_to_path(tree)), list(_modules_imported(tree))


def _imported_by(root: Path, name: str) -> Iterator[str]:
    """Yield the workspace's own files that one Python file imports."""
    try:
        added, modules = _imports_in(read_text(root / name))
    except (FileError, UncheckableCode):
        return  # the audit says so
    enclosing = [root / folder for folder in Path(name).parents]
    further = [folder / more for folder in enclosing for more in ("src", *added)]
    searched = [*enclosing, *filter(os.path.isdir, further)]
    for dots, parts in modules:
        for folder in enclosing[dots - 1 : dots] if dots else searched:
            for path in _files_of_module(folder, parts):
                relative = os.path.relpath(path, root)
                if not relative.startswith(".."):
                    yield relative


def local_imports(root: Path, files: Iterable[str]) -> list[str]:
    """The workspace's files that the Python ones among `files` import, at any depth."""
    given = list(files)
    seen = set(given)
    waiting = [name for name in given if name.endswith(".py")]
    imported: list[str] = []
    while waiting:
        for name in _imported_by(root, waiting.pop()):
            if name not in seen:
                seen.add(name)
                imported.append(name)
                waiting.append(name)
        if len(imported) > _MOST_IMPORTED_FILES:
            raise BadInput(
                f"the `inputs` import over {_MOST_IMPORTED_FILES:,} files of this "
                "workspace; install such a library outside it"
            )
    return sorted(imported)
