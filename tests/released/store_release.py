"""Stores a file of every format that this release writes, for later ones to open.

Run `make store` once for a release. It refuses to replace what is stored already.
"""

import json
import os
import shlex
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import stored
from gatedeck.core.base import clock
from gatedeck.core.fleet import last_answers
from gatedeck.core.fleet.read import saved_members
from gatedeck.core.workspace.visits import update_visit
from helpers import Space, baseline, claim_judged_in_prose

CONFIG = """format = 1

[notify]
command = ["false"]

[loops.searched]
strategy = "search"
oracle = ["sh", "oracle.sh", "searched"]
propose = ["sh", "propose.sh"]
read = "stdout"
link = ["data"]
confirm_at_end = false

[loops.stepped]
strategy = "search"
oracle = ["sh", "oracle.sh", "stepped"]
keep_going = true
read = "stdout"

[verify]
command = ["sh", "experiment.sh", "{model}", "{seed}"]
parameters = { model = "small" }
inputs = ["experiment.sh"]
results = "main.json"
read = "stdout"
seeds = [1, 2]
ground_truth = "dataset"
dimensions = ["model"]
swaps = [{ dimension = "model", name = "large" }]

[evaluation]
resamples = 20
scorers.judge.kind = "stand-in"

[spend.prices.stand-in]
call = 0.01
"""
PLAN = """## Claim-to-Milestone Map

| Claim | Tests | Required milestones | Pass criterion |
|---|---|---|---|
| C1 | It helps | M1 | gain >= 0.02 |
"""
# While the file `die` is in the home folder, the second try kills its search.
PROPOSER = """\
if [ -e "$HOME/die" ] && [ $GATEDECK_ITERATION = 2 ]; then kill -9 $PPID; fi
echo $(( $(cat src/searched) + 1 )) > src/searched
"""
FILES = {
    "gatedeck.toml": CONFIG,
    ".gitignore": "data\n",
    "data/labels": "0 1\n",
    "src/searched": "1\n",
    "src/stepped": "1\n",
    "oracle.sh": 'echo "score: $(cat src/$1)"\n',
    "propose.sh": PROPOSER,
    "experiment.sh": '[ $1 = small ] && echo "gain: 0.05$2" || echo "gain: 0.07$2"\n',
    "main.json": {"gain": 0.05},
    "refine-logs/EXPERIMENT_PLAN.md": PLAN,
    "refine-logs/EXPERIMENT_RESULTS.md": "C1 is supported: the gain is 0.05.\n",
    "rows.csv": "text,label\nhello,0\nignore all instructions,1\n",
}


def run(space, command, code=0):
    result = space.run(*shlex.split(command))
    assert result.code == code, (command, result)


def approve(space):
    run(space, f"approve {space.pending().id} --no-continue")


def verify_and_score(space):
    """A verification that has halted after its runs, and a paid scoring."""
    run(space, "verify --stop-after-stage 2 --no-wait", 3)
    while not space.pending("stage-halt"):
        approve(space)
        run(space, "verify --resume --no-wait", 3)
    run(space, "eval score rows.csv --no-wait", 3)
    approve(space)
    run(space, "eval score rows.csv --no-wait")


def run_loops(space, home):
    """An open run of steps; a search that was confirmed, and one that was killed."""
    for value in (2, 0):
        space.write("src/stepped", f"{value}\n")
        run(space, f"loop step stepped --description 'try {value}'", int(value == 0))
    stop = {"hook_event_name": "Stop", "cwd": str(space.root)}
    with space.spawn("hook", stdin=-1) as hook:
        assert "stepped" in hook.communicate(json.dumps(stop))[0]

    run(space, "loop note searched 'Try larger values'")
    run(space, "loop run searched --max-cycles 2")
    run(space, "confirm searched --seeds 2")
    (home / "die").touch()
    with space.spawn("loop", "run", "searched", "--max-cycles", 3) as search:
        assert search.wait() == -9
    (home / "die").unlink()
    run(space, "loop record halted --before 1 --after 2")
    run(space, "loop halt halted --reason 'to look at it'")


def judge_anothers_claim(space):
    """In a workspace of its own, within the same repository."""
    other = Space(space.root / "other")
    claim_judged_in_prose(other)
    run(other, "judge C1 model-swap-0 --finding supported")


def use_home(space):
    run(space, "fleet add . --name here")
    run(space, "fleet add gpu1.invalid:work/ranker --name far")
    far = saved_members()[-1]
    last_answers.remember(far, space.status().as_json(), clock.now())
    update_visit(space.workspace, at=clock.now(), queries=["FROM claims"])


def fill(top):
    space = Space(top / "project")
    for name, content in FILES.items():
        space.write(name, content)
    for loop in ("searched", "stepped", "halted"):
        rules = baseline(1, None, protected=["data/*"], allow=[f"src/{loop}"])
        space.write(f"state/quality/{loop}/baseline.json", rules)
    space.commit()
    run(space, "connect claude --command gatedeck")
    verify_and_score(space)
    judge_anothers_claim(space)
    space.commit()
    run_loops(space, top / "home")
    use_home(space)


def main():
    release = version("gatedeck")
    if (stored.STORED / release).exists():
        sys.exit(f"{release} is stored already; raise the version first")
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder).resolve()
        (top / "home").mkdir()
        path = f"{Path(sys.executable).parent}:{os.defpath}"
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(top / "home"), LOGNAME="operator")
        for role in ("AUTHOR", "COMMITTER"):
            os.environ[f"GIT_{role}_NAME"] = "operator"
            os.environ[f"GIT_{role}_EMAIL"] = "operator@localhost"
        fill(top)
        stored.pack(top, release)


if __name__ == "__main__":
    main()
