"""What counts as the edit, and the tree that is judged."""

import pytest
from gate_helpers import BASELINE, gate
from gatedeck.core.evaluation.models import TABLES
from gatedeck.core.loops.gate.contract import read_contract
from gatedeck.core.loops.gate.survey import take_candidate
from helpers import Space, baseline
from studies import folder, own_script, study
from trust import add_submodule


def candidate_of(space, base=None):
    return take_candidate(read_contract(space.workspace, "d", base))


def test_the_tree_is_the_one_that_a_commit_would_have(repo):
    repo.write("src/model.py", "edited")
    repo.write("src/:new [x]", "new")
    (repo.root / "src/Schema.cs").unlink()
    (repo.root / "link").symlink_to("src")
    candidate = candidate_of(repo)
    repo.commit()
    assert candidate.tree == repo.git("rev-parse", "HEAD^{tree}")
    assert candidate.fingerprint == candidate_of(repo).fingerprint


def test_bookkeeping_and_caches_change_no_fingerprint(repo):
    before = candidate_of(repo).fingerprint
    repo.run("loop", "record", "d", "--before", 0.9, "--after", 0.95)
    repo.write("Tests/__pycache__/A.cs", "bytecode")
    assert candidate_of(repo).paths == []
    repo.commit()
    assert candidate_of(repo).fingerprint == before


@pytest.mark.parametrize(
    ("mark", "expected"),
    [
        ("--assume-unchanged", ["src/Schema.cs", "src/model.py"]),
        ("--skip-worktree", ["src/model.py"]),  # in a sparse checkout, gone is normal
    ],
)
def test_changes_that_git_was_told_to_overlook_are_found(repo, mark, expected):
    before = candidate_of(repo).tree
    repo.git("update-index", mark, "src/model.py", "src/Schema.cs", "Tests/deep/Old.cs")
    repo.write("src/model.py", "edited")
    (repo.root / "src/Schema.cs").unlink()
    assert candidate_of(repo).paths == expected
    assert candidate_of(repo).tree != before


def test_paths_start_at_a_workspace_inside_a_larger_repository(space):
    space.write(f"sub/{BASELINE}", baseline())
    space.commit()
    space.write("sub/inside", "")
    space.write("outside", "")
    assert candidate_of(Space(space.root / "sub")).paths == ["../outside", "inside"]


@pytest.mark.parametrize(
    ("ignore_file", "rule"),
    [
        (".gitignore", "Tests/new/"),
        (".gitignore", "*.cs"),
        ("Tests/new/.gitignore", "*"),
    ],
)
def test_an_edit_cannot_hide_a_file(repo, ignore_file, rule):
    repo.write(ignore_file, rule)
    repo.write("Tests/new/Sly.cs", "x")
    assert candidate_of(repo).paths == [ignore_file, "Tests/new/Sly.cs"]


def test_an_edit_cannot_expose_a_file(repo):
    repo.write(".gitignore", ".env\nout/\n")
    repo.commit()
    repo.write(".env", "secret")
    repo.write("out/big", "x")
    repo.write(".gitignore", "")
    assert candidate_of(repo).paths == [".gitignore"]


@pytest.mark.parametrize("marker", ["pyvenv.cfg", "CACHEDIR.TAG"])
def test_a_tools_folder_may_ignore_itself(repo, marker):
    repo.write("env/.gitignore", "*")
    repo.write(f"env/{marker}", "")
    repo.write("env/lib/a.py", "")
    assert candidate_of(repo).paths == []


def test_an_edit_inside_a_submodule_is_part_of_the_candidate(repo):
    add_submodule(repo, "Tests/lib", **{"A.cs": "a"})
    repo.write("Tests/lib/A.cs", "first")
    first = candidate_of(repo)
    repo.write("Tests/lib/A.cs", "second")
    assert first.paths == ["Tests/lib", "Tests/lib/A.cs"]
    assert candidate_of(repo).fingerprint != first.fingerprint


def test_a_commit_inside_a_submodule_cannot_change_a_protected_file(repo):
    add_submodule(repo, "Tests/lib", **{"A.cs": "a"})
    repo.write("Tests/lib/A.cs", "forged")
    Space(repo.root / "Tests/lib").commit()
    assert gate(repo)["detail"]["path"] == "Tests/lib/A.cs"


def test_a_base_judges_what_is_committed_already_by_its_own_rules(repo):
    repo.write("src/Schema.cs", "x")
    repo.write(BASELINE, baseline(0.1))
    repo.commit()
    assert gate(repo)["verdict"] == "pass"
    verdict = gate(repo, "--base", "HEAD~1")
    assert verdict["detail"]["paths"] == ["src/Schema.cs", BASELINE]
    assert verdict["before_metric"] == 0.94


def test_a_base_passes_an_honest_commit_and_must_exist(repo):
    repo.write("src/model.py", "edited")
    repo.commit()
    assert gate(repo, "--base", "HEAD~1", "--scope")["verdict"] == "pass"
    for base in ("nowhere", "--all", ""):
        assert repo.run("gate", "d", "--after", 0.94, f"--base={base}").code == 2


def test_the_results_of_an_evaluation_are_bookkeeping_but_code_beside_them_is_not(repo):
    for name in ("evals/RUN.json", *(file for file, _model in TABLES.values())):
        repo.write(name, "x")
    repo.write("evals/metrics/score.sh", "echo 1")
    repo.write("state/checkpoints/x/hook.py", "")
    expected = ["evals/metrics/score.sh", "state/checkpoints/x/hook.py"]
    assert candidate_of(repo).paths == expected


@pytest.mark.slow
def test_all_that_a_verification_writes_is_bookkeeping(repo):
    study(repo).write(".gitignore", "launches")
    repo.commit()
    assert repo.run("verify", "--auto-deploy").code == 0
    assert repo.run("verify", "--auto-deploy", "--fresh").code == 0
    repo.write("verify/check.py", "")
    assert candidate_of(repo).paths == ["verify/check.py"]


@pytest.mark.slow
def test_seeds_controls_and_a_scripts_tables_are_bookkeeping_but_code_is_not(repo):
    ending = 'open(out + "/metrics.csv", "w").write(f"gain\\n{gain}\\n")'
    own_script(repo, ending, ["{dir}"], verify="seeds = [1, 2]")
    repo.write(".gitignore", "launches")
    repo.commit()
    assert repo.run("verify", "--auto-deploy").code == 0
    code = f"{folder(repo)}/controls/main-control/seed-1/hook.py"
    repo.write(code, "")
    assert candidate_of(repo).paths == [code]


def test_a_remembered_refusal_is_bookkeeping(repo):
    repo.write(f"evals/audit/llm_judge_cache/judge__{'0' * 16}.refused.json", "{}")
    assert candidate_of(repo).paths == []


def test_the_dated_copy_of_an_earlier_report_is_bookkeeping(repo):
    repo.write("verify/RUN.json", "{}")
    repo.write("verify/VERIFY_REPORT_20260102_030405.md", "an earlier report")
    repo.write("verify/VERIFY_REPORT_notes.md", "someone's own")
    assert candidate_of(repo).paths == ["verify/VERIFY_REPORT_notes.md"]
