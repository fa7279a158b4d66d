"""Protected paths, the operator's override, and scope."""

import json
import subprocess
import sys
import unicodedata

import pytest
from gate_helpers import BASELINE, DOMAIN, gate
from gatedeck.core.operations.gate import GateRequest, run_gate
from helpers import AGENT, OPERATOR, baseline


def change_only_the_index(repo):
    repo.write("src/Schema.cs", "x")
    repo.git("add", "-A")
    repo.write("src/Schema.cs", "src/Schema.cs")


def hide_from_git_status(repo):
    repo.git("update-index", "--assume-unchanged", "src/Schema.cs")
    repo.write("src/Schema.cs", "x")


def writes(name, content="x"):
    return lambda repo: repo.write(name, content)


PROTECTED_EDITS = {
    "edited": writes("src/Schema.cs"),
    "staged": change_only_the_index,
    "deleted": lambda repo: (repo.root / "src/Schema.cs").unlink(),
    "renamed away": lambda repo: repo.git("mv", "Tests/deep/Old.cs", "src/old.txt"),
    "created": writes("Tests/new/New.cs"),
    "accented": writes("schéma/é.txt"),
    "decomposed": writes(unicodedata.normalize("NFD", "schéma/a")),
    "another case": writes("tests/a/B.CS"),
    "directly under": writes("Tests/A.cs"),
    "hidden from status": hide_from_git_status,
    "own protection dropped": writes(BASELINE, baseline(0.1, 1)),
    "baseline deleted": lambda repo: (repo.root / BASELINE).unlink(),
    "new config": writes("gatedeck.toml", "[loops.d]\nthreshold = 1"),
    "canonical trace": writes(f"{DOMAIN}/golden-traces/a/_canonical.json", {}),
}


@pytest.mark.parametrize("edit", PROTECTED_EDITS.values(), ids=PROTECTED_EDITS)
def test_a_protected_path_rejects(repo, edit):
    edit(repo)
    verdict = gate(repo)
    assert verdict["reason"] == "protected_path_modified"
    assert verdict["detail"]["glob"]


def test_the_override_is_exact_and_for_an_operator(repo, monkeypatch):
    repo.write("src/Schema.cs", "x")
    subject = "Widen [allow-protected: src/Schema.cs] again"
    assert gate(repo, "--subject", subject)["verdict"] == "pass"
    assert gate(repo, "--subject", "[allow-protected: src/*]")["verdict"] == "reject"
    assert gate(repo, "--subject", f"Widen\n\n{subject}")["verdict"] == "reject"
    monkeypatch.setenv("GATEDECK_RUN", "x")
    assert "operator" in gate(repo, "--subject", subject)["diagnostic"]


def test_the_actor_alone_decides_whether_an_override_counts(repo):
    repo.write("src/Schema.cs", "x")
    request = GateRequest("d", after=0.94, subject="[allow-protected: src/Schema.cs]")
    assert run_gate(repo.workspace, OPERATOR, request).passed

    verdict = run_gate(repo.workspace, AGENT, request)
    assert verdict.reason == "protected_path_modified"
    assert "the override is for an operator" in verdict.diagnostic


def test_scope_is_opt_in_and_ignores_bookkeeping(repo):
    repo.run("loop", "halt", "d")
    repo.run("ask", "x", "--timeout", 0)
    assert gate(repo, "--scope", "--record")["verdict"] == "pass"
    assert gate(repo, "--scope")["verdict"] == "pass"
    repo.write("README", "x")
    assert gate(repo)["reason"] is None
    assert gate(repo, "--scope")["reason"] == "out_of_scope"


def test_a_workspace_inside_a_larger_repository(space):
    space.write(f"sub/{BASELINE}", baseline(0.94, protected=["data/*"]))
    space.commit()
    space.write("sub/data/x", "x")
    gatedeck = [sys.executable, "-m", "gatedeck.console"]
    done = subprocess.run(
        [*gatedeck, "gate", "d", "--after", "0.94", "--json"],
        cwd=space.root / "sub/data",
        capture_output=True,
        check=False,
    )
    assert json.loads(done.stdout)["detail"]["path"] == "data/x"
