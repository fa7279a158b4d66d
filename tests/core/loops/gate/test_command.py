"""`gatedeck gate` as a whole: what it prints, loads and writes, and its commit hook."""

import os
import subprocess

import pytest
from gate_helpers import configure_and_edit, gate, snapshot_path


def imported_modules(import_profile):
    """The modules named in what PYTHONPROFILEIMPORTTIME prints."""
    return {line.split("|")[-1].strip() for line in import_profile.splitlines()}


def test_the_gate_changes_nothing_and_imports_nothing_heavy(repo):
    repo.write("src/model.py", "edited")
    # A plain `git status` would now rewrite the index.
    os.utime(repo.root / "src/Schema.cs")
    contents_before = repo.contents()
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    with repo.spawn("gate", "d", "--after", 0.94, env=env) as process:
        _, stderr = process.communicate()
    assert process.returncode == 0
    imported = imported_modules(stderr)
    assert "pydantic" in imported
    assert not imported & {"textual", "duckdb", "numpy", "rich", "pyarrow"}
    assert repo.contents() == contents_before


def test_a_failure_is_printed_with_its_evidence(repo):
    configure_and_edit(repo, 'build = [["sh", "-c", "echo one; echo two; exit 3"]]')
    repo.write("Tests/A.cs", "x")
    repo.write("Tests/B.cs", "x")
    result = repo.run("gate", "d", "--after", 0.94, "--all")
    assert result.out.splitlines()[:6] == [
        "passed  metric     0.94 → 0.94 (higher-is-better) is no worse",
        "FAILED  paths      Tests/A.cs is protected by Tests/**/*.cs, "
        "and so are 1 more",
        "        | Tests/B.cs",
        "FAILED  build      `sh -c echo one; echo two; exit 3` exited 3: two",
        "        | one",
        "        | two",
    ]
    assert result.out.endswith("reject: protected_path_modified\n")


def test_a_command_of_the_gate_may_not_change_a_protected_path(repo):
    configure_and_edit(repo, 'build = [["touch", "Tests/New.cs"]]')
    verdict = gate(repo)
    assert verdict["reason"] == "protected_path_modified"
    assert verdict["diagnostic"].endswith("a command of the gate changed it")


def test_init_then_gate_and_the_hook(repo):
    assert "git commit" in repo.run("init").err
    assert gate(repo)["verdict"] == "pass"
    assert repo.run("init").code == 1
    repo.commit()
    assert repo.run("init", "--hook", "d").code == 0

    repo.write("src/Schema.cs", "x")
    repo.tick()
    repo.write(snapshot_path(), {"score": 0.95})
    with pytest.raises(subprocess.CalledProcessError):
        repo.commit("Sneak")
    repo.commit("Widen [allow-protected: src/Schema.cs]")
    assert repo.git("log", "-1", "--format=%s").startswith("Widen")


def test_a_config_mistake_names_the_key_and_suggests_one(repo):
    configure_and_edit(repo, "", "requierd_fields = []")
    result = repo.run("gate", "d", "--after", 0.94)
    assert result.code == 2
    assert (
        "gatedeck.toml:3: unknown key loops.d.requierd_fields; "
        "did you mean required_fields?"
    ) in result.err
    status = repo.status()
    assert len(status.loops) == 1
    assert len(status.problems) == 1
