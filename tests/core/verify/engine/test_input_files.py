"""`inputs` as globs and folders, and the local modules that they import."""

import pytest
from gatedeck.core.verify.engine.input_files import expand, local_imports
from studies import answer, configure, launches, resume, study, verify


def bound(space):
    names = space.pending("deploy").request.inputs
    return sorted(name for name in names if not name.startswith("verify/"))


def test_globs_and_folders_are_bound_without_tools_folders(space):
    study(space)
    for name in ("lib/a.py", "conf/x/y.yaml", "env/pyvenv.cfg", "env/lib/site.py"):
        space.write(name, "")
    configure(space, 'inputs = ["experiment.py"]', 'inputs = ["**/*.py", "conf"]')
    assert space.run("verify", "--no-wait").code == 3
    assert bound(space) == ["conf/x/y.yaml", "experiment.py", "lib/a.py"]


def test_a_glob_that_matches_nothing_is_refused(space):
    configure(study(space), 'inputs = ["experiment.py"]', 'inputs = ["src/*.py"]')
    result = verify(space)
    assert result.code == 2
    assert "src/*.py, which matches no file" in result.err


@pytest.mark.parametrize("change", ["an imported module", "a new match"])
def test_an_approval_does_not_outlive(space, change):
    study(space).append("experiment.py", "import helper\n")
    space.write("helper.py", "")
    configure(space, 'inputs = ["experiment.py"]', 'inputs = ["exp*.py"]')
    space.run("verify", "--no-wait")
    answer(space, "deploy")
    space.write("helper.py" if change == "an imported module" else "exp2.py", "x = 1")
    assert resume(space).code == 3
    assert not launches(space)


def test_every_way_of_importing_is_followed(space):
    script = "import os, sys, near\nsys.path.append('extra')\nimport far\nfrom pkg.sub import leaf"
    space.write("scripts/run.py", script)
    space.write("src/pkg/sub/leaf.py", "from ..util import x\nimport near")
    for name in (
        "scripts/near.py",
        "extra/far.py",
        "src/pkg/__init__.py",
        "src/pkg/util.py",
        "other.py",
    ):
        space.write(name, "")
    assert local_imports(space.root, ["scripts/run.py"]) == [
        "extra/far.py",
        "scripts/near.py",
        "src/pkg/__init__.py",
        "src/pkg/sub/leaf.py",
        "src/pkg/util.py",
    ]


def test_a_glob_may_match_the_workspace_itself(space):
    space.write("train.py", "")
    space.write("state/spend.jsonl", "")
    assert expand(space.root, ["./**"]) == ["train.py"]
