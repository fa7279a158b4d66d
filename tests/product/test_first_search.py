"""The manual's longer search, on real scikit-learn, while its owner goes on working."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from helpers import PROJECT, wait_for

pytestmark = pytest.mark.integration
LEDGER = "state/quality/loops/val_loss.iterations.jsonl"


def test_two_commands_give_sixty_tries_and_a_confirmation(space, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    shutil.copytree(PROJECT / "docs/examples/digits", space.root, dirs_exist_ok=True)
    space.commit()
    page = (PROJECT / "docs/search.md").read_text()
    # The page's quick example, which test_docs.py runs, has another metric.
    commands = re.findall(r"^\$ gatedeck (.* val_loss .*)", page, re.MULTILINE)
    init, run = map(shlex.split, commands)
    assert space.run(*init).code == 0

    with space.spawn(*run) as process:
        wait_for(lambda: space.exists(LEDGER))
        space.append("train.py", "raise SystemExit('half a thought')\n")
        space.git("commit", "-qam", "mine")
        space.write("prepare.py", "staged")
        space.git("add", "prepare.py")
        space.write("train.py", "unsaved")
        mine = (space.git("rev-parse", "HEAD"), space.git("diff", "HEAD"))
        output, _progress = process.communicate(timeout=900)

    assert process.returncode == 0
    assert (space.git("rev-parse", "HEAD"), space.git("diff", "HEAD")) == mine
    assert space.git("branch", "--show-current") == "main"
    rows = space.rows(LEDGER)
    assert len(rows) == 60
    assert sum(row["oracle_status"] == "couldnt_run" for row in rows) >= 5
    assert "confirmed: val_loss" in output.splitlines()[2][:20]
    [loop] = space.status().loops
    assert 0 < loop.confirmation.gain < loop.claim.gain
