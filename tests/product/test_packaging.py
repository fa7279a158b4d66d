"""An installed gatedeck, away from the checkout and beside a user's own `core`."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from gatedeck.core.base.process import gatedeck_command
from helpers import PROJECT, Space, baseline, wait_for


def lowest_versions():
    """Constraints that pin each dependency, and each vendor's client, to its bound."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    declared = [*project["dependencies"], *project["optional-dependencies"]["llm"]]
    return "\n".join(each.partition(",")[0].replace(">=", "==") for each in declared)


@pytest.mark.integration
@pytest.mark.parametrize("route", ["wheel", "git, with the lowest versions"])
def test_an_install_runs_the_demo(tmp_path, route):
    def run(*command, **options):
        done = subprocess.run(
            list(map(str, command)),
            cwd=tmp_path,
            capture_output=True,
            text=True,
            **options,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    source = Space(tmp_path / "source")
    shutil.copytree(
        PROJECT,
        source.root,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"),
    )
    source.commit()
    if route == "wheel":
        run(sys.executable, "-m", "build", "--outdir", "dist", source.root)
    run(sys.executable, "-m", "venv", "env")
    package = (
        next(tmp_path.glob("dist/*.whl"))
        if route == "wheel"
        else f"git+file://{source.root}"
    )
    constraints = PROJECT / "constraints.txt"
    packages = [package]
    if route != "wheel":
        constraints = tmp_path / "lowest.txt"
        constraints.write_text(lowest_versions())
        packages += ["anthropic", "openai"]
    run("env/bin/pip", "install", "--quiet", "--constraint", constraints, *packages)
    for name in ("core", "store", "screens", "console"):
        Space(tmp_path / "theirs").write(
            f"{name}/__init__.py", "raise SystemExit('the wrong package')"
        )
    env = os.environ | {"PYTHONPATH": str(tmp_path / "theirs")}
    run("env/bin/gatedeck", "demo", "sample", env=env)
    sample = Space(tmp_path / "sample")

    def installed(*arguments):
        return run("env/bin/gatedeck", "-C", "sample", *arguments, env=env)

    claims = json.loads(installed("sql", "FROM claims", "--json"))
    assert claims[0]["state"] == "PASS"
    run("env/bin/python", "-c", "import gatedeck.console.app")
    installed("approve", sample.pending("deploy").id)
    wait_for(lambda: sample.pending("stage-halt"))
    installed("runs", "stop", sample.status().live_runs[0].id)
    assert list(tmp_path.glob("env/lib/*/site-packages/gatedeck/console/app.tcss"))


def test_the_gate_loads_nothing_heavy(space):
    space.write("state/quality/d/baseline.json", baseline())
    space.commit()
    python, *rest = gatedeck_command(
        "-C", str(space.root), "gate", "d", "--after", "0.9"
    )
    done = subprocess.run(
        [python, "-X", "importtime", *rest], capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pydantic" in loaded
    assert not loaded & {
        "textual",
        "rich",
        "duckdb",
        "numpy",
        "pyarrow",
    }
