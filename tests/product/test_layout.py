"""Rules for the source that ruff and import-linter cannot state."""

import ast
import re
import tomllib
from collections import defaultdict

from helpers import PROJECT

SOURCE = [
    path
    for folder in ("console", "core", "screens", "store")
    for path in sorted((PROJECT / folder).rglob("*.py"))
    if "sample" not in path.parts  # the demo's own project
]


def name_of(path):
    return path.relative_to(PROJECT).as_posix()


def type_names(path):
    """The classes and type aliases that a module defines, without its TypeVars."""
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign) and not isinstance(node.value, ast.Call):
            name = ast.unparse(node.targets[0])
            if re.fullmatch(r"_?[A-Z][a-z]\w*", name):
                yield name


def test_core_holds_only_folders():
    assert [path.name for path in (PROJECT / "core").glob("*.py")] == ["__init__.py"]


def test_a_name_of_a_type_means_one_thing():
    modules = defaultdict(list)
    for path in SOURCE:
        for name in type_names(path):
            modules[name.lstrip("_")].append(name_of(path))
    assert {name: paths for name, paths in modules.items() if len(paths) > 1} == {}


def test_core_never_asks_the_environment_who_is_acting():
    asking = r"isatty|getpass|RUN_VARIABLE (not )?in |environ\S*\(RUN_VARIABLE"
    in_core = [path for path in SOURCE if name_of(path).startswith("core/")]
    assert [name_of(p) for p in in_core if re.search(asking, p.read_text())] == []


def test_sql_is_written_only_in_the_store():
    outside = [path for path in SOURCE if not name_of(path).startswith("store/")]
    query = re.compile(r"\bSELECT\b[^.]*\bFROM\b")
    assert [name_of(path) for path in outside if query.search(path.read_text())] == []


def test_the_manual_gives_the_floors_that_are_enforced():
    settings = tomllib.loads((PROJECT / "pyproject.toml").read_text())
    contracts = settings["tool"]["importlinter"]["contracts"]
    (floors,) = [each for each in contracts if each["name"] == "The floors of core"]
    enforced = [layer.split(" | ") for layer in floors["layers"]]

    page = (PROJECT / "docs/architecture.md").read_text()
    table = re.search(r"\| floor \|.*?\n\n", page, re.DOTALL)[0]
    first_cells = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    assert [re.findall(r"\w+", cell) for cell in first_cells] == enforced
