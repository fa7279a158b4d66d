"""The manual's three-claim study, on scikit-learn's data sets and with no wrapper.

docs/verification.md approves only some of its jobs. Here they all run.
"""

import shutil
import subprocess
import sys

import pytest
from helpers import PROJECT
from studies import answer, resume, states


@pytest.mark.integration
def test_an_ordinary_script_is_verified_as_it_is(space):
    shutil.copytree(PROJECT / "docs/examples/scaling", space.root, dirs_exist_ok=True)
    for options in ("--out out/wine", "--dataset digits --step pca --out out/digits"):
        command = [sys.executable, "train.py", *options.split()]
        subprocess.run(command, cwd=space.root, check=True)
    assert space.run("verify", "--no-wait").code == 3
    answer(space, "deploy")
    result = resume(space, "--json")

    assert result.code == 0, result.err
    assert states(space) == {"C1": "FAIL", "C2": "PASS", "C3": "PASS"}
    claims = result.json["claims"]
    assert [each["conclusion"] for each in claims] == ["fragile", "holds", "refuted"]
    assert [each["main_integrity"] for each in claims] == ["pass"] * 3
    # A tree does not care about the scale of its features.
    assert [each["agrees"] for each in claims[0]["variants"]] == [True, False]
    # One sanity run, and three seeds of six jobs: C2 shares both of its own with C1.
    assert len(space.status().runs) == 1 + 3 * 6
