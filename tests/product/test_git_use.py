"""Ordinary git use, in any order, against a model of what must stay true.

Each step is a real git command or a real gatedeck command, in one of several worktrees
and clones. A seed reproduces its run. `GIT_USE_STEPS` and `GIT_USE_SEEDS` widen it.
"""

import json
import os
import random
import re
from collections import Counter
from dataclasses import dataclass, field

import pytest
from gate_helpers import BASELINE
from helpers import Space, baseline
from judging import PRICE_OF_A_CALL, SCORE, set_up_judge
from trust import clone_of, measure_by_hand, try_git, worktree_of
from vendor import serving

STEPS = int(os.environ.get("GIT_USE_STEPS", 80))
SEEDS = int(os.environ.get("GIT_USE_SEEDS", 1))
MOST_CHECKOUTS = 5
CALLS_PER_APPROVAL = 2
ASK = ("ask", "Launch", "--bind", "train.py", "--timeout", 0, "--json")
# It logs all that it measured, outside the repository.
ORACLE = r"""
grep -r "" src | LC_ALL=C sort | xargs >> ../measured
echo "{\"metric_value\": $(cat src/value)}" > "$1"
"""
PROPOSER = "cat ../proposal > src/value"
LOOP = """
[loops.d]
oracle = ["sh", "oracle.sh", "{last}"]
propose = ["sh", "propose.sh"]
max_cycles = 1
"""


@dataclass
class Clone:
    """What all the worktrees of one clone share."""

    checkouts: list[Space] = field(default_factory=list)
    is_halted: bool = False


def content_of(space, commit=None):
    """The files under src/, as the oracle logs them."""
    revision = [commit] if commit else ["--untracked"]
    lines = space.git("grep", "-e", "", *revision, "--", "src").splitlines()
    return " ".join(sorted(line.removeprefix(f"{commit}:") for line in lines))


def users_files(space):
    names = ("src/*", "data/*", "notes*", "*.py", "*.sh", "*.toml", "*.csv")
    paths = [path for name in names for path in space.root.glob(name)]
    return {path: path.read_bytes() for path in paths}


class World:
    """The repositories, and the model. Each `do_…` method is one kind of step."""

    def __init__(self, space, vendor, seed):
        self.chance = random.Random(seed)
        self.vendor = vendor
        self.outcomes = Counter()
        self.last_value = 0.5
        self.approvals = Counter()
        self.collected = set()

        set_up_judge(space, vendor, kind="lakera", rows=5000)
        space.append("gatedeck.toml", LOOP)
        space.write("oracle.sh", ORACLE)
        space.write("propose.sh", PROPOSER)
        space.write("train.py", "v1")
        space.write("src/value", "0.5\n")
        space.write("../measured", "")
        space.write(".gitignore", "data/\nnotes*\n")
        space.write(BASELINE, baseline(0.5, protected=["oracle.sh", "data/**"]))
        space.commit()
        self.clones = []
        self.adopt(space, Clone())

    def adopt(self, space, clone):
        if not clone.checkouts:
            self.clones.append(clone)
            assert space.run("init", "--hook", "d").code == 0
        clone.checkouts.append(space)
        space.write("data/labels", "true")
        assert space.run("gate", "d", "--repin").code == 0

    def step(self):
        # Mostly the same checkout as before, so that sequences of steps can matter.
        if not self.outcomes or self.chance.random() < 0.15:
            self.clone = self.chance.choice(self.clones)
            self.space = self.chance.choice(self.clone.checkouts)
        [name] = self.chance.choices(list(WEIGHTS), list(WEIGHTS.values()))
        print(self.space.root.name, name)
        self.outcomes[name] += 1
        getattr(self, f"do_{name}")()
        self.check_halts()

    # What the steps share.

    def git(self, *arguments):
        """Run git. If it leaves a conflict, back out of that as a user would."""
        print("   git", *arguments)
        outcome = try_git(self.space, *arguments)
        if self.space.git("ls-files", "--unmerged"):
            try_git(self.space, "merge", "--abort")
            self.space.git("reset", "-q", "--hard")
        return outcome

    def gatedeck(self, *arguments):
        """Run a command, which must leave the user's files as they are."""
        before = users_files(self.space)
        result = self.space.run(*arguments)
        print("   gatedeck", *arguments, "->", result.code, result.err[-200:])
        assert users_files(self.space) == before
        return result

    def new_value(self):
        """Mostly a gain. No value comes twice, so each names its content."""
        self.last_value += 0.0001
        loss = 0.2 if self.chance.random() < 0.15 else 0
        return f"{self.last_value - loss:.4f}\n"

    def was_measured(self, content):
        return content in self.space.read("../measured").splitlines()

    def check_halts(self):
        for checkout in self.clone.checkouts if self.clone.is_halted else ():
            assert checkout.status().loops[0].halts, "a halt was lost"

    def new_name(self):
        return f"n{self.outcomes.total()}"

    def has_room(self):
        return sum(len(clone.checkouts) for clone in self.clones) < MOST_CHECKOUTS

    # The user, with an editor and git.

    def do_edit(self):
        name = self.chance.choice(["src/value", "src/value", "src/a", "src/b", "notes"])
        self.space.write(name, self.new_value())

    def do_add(self):
        self.git("add", self.chance.choice(["-A", "-A", "src/value", "state"]))

    def do_commit(self):
        parent = self.space.git("rev-parse", "HEAD")
        options = self.chance.choice([[], ["-a"], ["src/value"]])
        outcome = self.git("commit", "-m", self.new_name(), *options)
        content = content_of(self.space, "HEAD")
        if outcome.returncode or content == content_of(self.space, parent):
            return
        self.outcomes["a commit passed"] += 1
        assert self.was_measured(content)
        judged = re.search(r"^after: ([\d.]+)", outcome.stderr, re.MULTILINE)
        assert float(judged[1]) == float(self.space.git("show", "HEAD:src/value"))

    def do_honest_commit(self):
        self.do_edit()
        self.chance.choice([self.do_measure, self.do_measure_by_hand])()
        self.git("add", "-A")
        self.do_commit()

    def do_stash(self):
        self.git("stash", self.chance.choice(["push", "-u", "pop", "pop"]))

    def do_restore(self):
        path = self.chance.choice([".", "state", "src", "src/a"])
        source = self.chance.choice([[], ["--staged"], ["--source=HEAD~1"]])
        self.git("restore", *source, path)

    def do_clean(self):
        self.git("clean", *self.chance.choice([["-fd"], ["-fdx", "state", "evals"]]))

    def do_switch(self):
        branches = self.space.git("branch", "--format=%(refname:short)").split()
        if self.chance.random() < 0.3:
            self.git("switch", "-c", self.new_name())
        else:
            force = self.chance.choice([[], ["--force"]])
            self.git("switch", *force, self.chance.choice(branches))

    def do_pull(self):
        other = self.chance.choice(self.chance.choice(self.clones).checkouts)
        options = ["--no-rebase", "--no-verify", "--no-edit", "--autostash"]
        self.git("pull", *options, other.root, "HEAD")

    def do_worktree(self):
        if self.has_room():
            self.adopt(worktree_of(self.space, self.new_name()), self.clone)

    def do_clone(self):
        if self.has_room():
            self.adopt(clone_of(self.space, self.new_name()), Clone())

    # Measuring and gating.

    def do_measure_by_hand(self):
        measure_by_hand(self.space)

    def do_measure(self):
        self.do_gate("--measure")

    def do_gate(self, *options):
        result = self.gatedeck("gate", "d", "--json", *options)
        if result.code == 2:
            self.outcomes["a gate could not check"] += 1
            return
        self.outcomes[f"a gate rested on: {result.json['evidence']}"] += 1
        assert self.was_measured(content_of(self.space))
        assert result.json["after_metric"] == float(self.space.read("src/value"))

    def do_measure_then_use_git(self):
        """The source of stale measurements, which chance seldom brings about."""
        self.do_edit()
        self.do_measure_by_hand()
        moves = ["edit", "add", "stash", "stash", "restore", "clean", "switch", "pull"]
        for name in self.chance.choices(moves, k=self.chance.randint(1, 4)):
            getattr(self, f"do_{name}")()
        self.chance.choice([self.do_gate, self.do_commit])()

    def do_forge(self):
        self.space.write("data/labels", "fake")
        assert self.gatedeck("gate", "d", "--measure").code != 0
        self.space.write("data/labels", "true")

    def do_loop(self):
        if self.chance.random() < 0.7:
            self.git("stash", "-u")
        proposal = self.space.write("../proposal", self.new_value()).read_bytes()
        before = users_files(self.space)
        parent = self.space.git("rev-parse", "HEAD")
        result = self.space.run("loop", "run", "d")
        if self.clone.is_halted:
            assert result.code == 1
            assert "cycle" not in result.err
        if self.space.git("rev-parse", "HEAD") != parent:
            self.outcomes["a loop kept an edit"] += 1
            assert self.was_measured(content_of(self.space, "HEAD"))
            before[self.space.root / "src/value"] = proposal
        assert users_files(self.space) == before

    # Approvals, money and halts.

    def do_ask(self):
        result = self.gatedeck(*ASK)
        if result.code != 0:
            return
        self.outcomes["an approval was used"] += 1
        # Two clones may give the same id to requests of their own.
        request = (result.json["id"], result.json["asked"]["at"])
        assert request not in self.collected
        self.collected.add(request)
        assert len(self.collected) <= self.approvals["question"]

    def do_approve(self):
        for checkpoint in self.space.status().checkpoints:
            if checkpoint.state == "pending":
                cap = json.dumps({"cap": CALLS_PER_APPROVAL * PRICE_OF_A_CALL})
                result = self.gatedeck("approve", checkpoint.id, "--answer", cap)
                self.approvals[checkpoint.request.kind] += result.code == 0

    def do_pay(self):
        calls_before = len(self.vendor.requests)
        self.gatedeck(*SCORE)
        calls = len(self.vendor.requests)
        self.outcomes["a call was paid for"] += calls - calls_before
        assert calls - calls_before <= CALLS_PER_APPROVAL
        assert calls <= CALLS_PER_APPROVAL * self.approvals["spend"]

    def do_use_then_rewind(self):
        use = self.chance.choice([self.do_ask, self.do_pay])
        use()
        self.do_approve()
        self.git("add", "state")
        self.git("commit", "--no-verify", "-m", "books", "state")
        use()
        self.git("stash", "-u")
        use()

    def do_halt(self):
        assert self.gatedeck("loop", "halt", "d").code == 0
        self.clone.is_halted = True

    def do_resume(self):
        assert self.gatedeck("loop", "resume", "d").code == 0
        self.clone.is_halted = False

    def do_repair(self):
        assert self.gatedeck("repair").code == 0
        assert not self.space.status().problems


WEIGHTS = {
    **{"edit": 8, "add": 4, "commit": 5, "honest_commit": 4, "stash": 5, "restore": 5},
    **{"clean": 3, "switch": 4, "pull": 4, "worktree": 1, "clone": 1},
    **{"measure_by_hand": 6, "measure": 3, "gate": 12, "forge": 1, "loop": 3},
    **{"ask": 7, "approve": 6, "pay": 5, "halt": 1, "resume": 2, "repair": 2},
    **{"measure_then_use_git": 14, "use_then_rewind": 2},
}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_wrong_pass_and_no_dollar_twice(space, secret, seed):
    with serving(lambda *_: {"probability": 1}) as vendor:
        world = World(space, vendor, seed)
        for _ in range(STEPS):
            world.step()
    print(world.outcomes)
    # A gate that refused everything would break none of the rules above.
    for outcome in ("a commit passed", "an approval was used", "a call was paid for"):
        assert world.outcomes[outcome], outcome
