"""Planning a confirmation: its commits, what each is said to measure, and its cost."""

import math
import statistics
from dataclasses import dataclass, replace
from itertools import pairwise

from ...base import clock
from ...base.errors import BadInput
from ...base.files.records import FORMAT
from ...base.files.source import Source
from ...base.git import Git
from ...base.text import short_id
from ...base.values import Object, as_number
from ...workspace.roots import Workspace
from ..domain import Domain
from ..gate.contract import Contract, operators_contract
from ..read import current_baseline, read_domains, unknown_loop
from ..workers.pool import gpu_slots
from .claim import ClaimedGain, claimed_gain
from .models import MOST_SEEDS, ConfirmRequest
from .rules import gain_of

_MOST_COMMITS = 200
# A cluster does its own queueing, but each job needs a worktree meanwhile.
_JOBS_ON_A_CLUSTER = 10


@dataclass(frozen=True)
class PlannedCommit:
    """A commit to measure."""

    id: str
    description: str = ""
    # What the loop says that it measures, if it says.
    claimed_value: float | None = None


@dataclass(frozen=True)
class ConfirmPlan:
    """All that one confirmation will run."""

    rules: Contract
    # The first, any kept ones between, and the last.
    commits: tuple[PlannedCommit, ...]
    seeds: int
    is_of_each: bool
    workers: int
    # The time of one commit on one seed, if anything recorded shows it.
    run_seconds: float | None
    # Why the log's metric or its direction may have been misread.
    doubts: tuple[str, ...]

    @property
    def runs(self) -> int:
        """How many times the oracle runs."""
        return len(self.commits) * self.seeds

    @property
    def holdout_runs(self) -> int:
        return 2 * self.seeds if self.rules.settings.holdout else 0

    @property
    def seconds(self) -> float | None:
        """The time for all of it, taking the hold-out to be as slow as the oracle."""
        if self.run_seconds is None:
            return None
        rounds = math.ceil((self.runs + self.holdout_runs) / self.workers)
        return rounds * self.run_seconds

    def claimed(self, earlier: PlannedCommit, later: PlannedCommit) -> float | None:
        if earlier.claimed_value is None or later.claimed_value is None:
            return None
        polarity = self.rules.baseline.polarity
        return gain_of(earlier.claimed_value, later.claimed_value, polarity)

    def describe(self) -> str:
        """The commits, the number of runs and their time, on one line."""
        ends = f"{short_id(self.commits[0].id)} → {short_id(self.commits[-1].id)}"
        runs = f"{self.runs} runs ({len(self.commits)} commits on {self.seeds} seeds)"
        if self.holdout_runs:
            runs += f" and {self.holdout_runs} of the hold-out"
        time = "nothing recorded shows how long one takes"
        if self.seconds is not None:
            time = f"about {clock.duration(math.ceil(self.seconds))}"
        return f"{ends}: {runs}, {self.workers} at a time; {time}"

    def as_json(self) -> Object:
        return {
            "format": FORMAT,
            "domain": self.rules.domain,
            "from": self.commits[0].id,
            "to": self.commits[-1].id,
            "claimed_gain": self.claimed(self.commits[0], self.commits[-1]),
            "dry_run": True,
            "runs": self.runs,
            "holdout_runs": self.holdout_runs,
            "workers": self.workers,
            "seconds": self.seconds,
        }


def _read_rules(workspace: Workspace, name: str) -> tuple[Contract, Domain | None]:
    """The operator's rules, with the metric and direction that the domain's log has."""
    config = workspace.config()
    _layout, baseline = current_baseline(workspace, name)
    source = Source(workspace.root)
    domains = read_domains(source, config)
    domain = next((each for each in domains if each.name == name), None)
    settings = config.loop(name)
    if domain is None and name not in config.loops:
        raise unknown_loop(name, domains)
    if settings.oracle is None:
        raise BadInput(
            f"{name} has no command that measures it; add to gatedeck.toml, under "
            f'[loops.{name}]: oracle = ["python", "train.py"]'
        )
    polarity = domain.polarity if domain else settings.polarity
    if polarity is None:
        raise BadInput(
            f"nothing shows which way {name} improves; set polarity under "
            f"[loops.{name}] in gatedeck.toml"
        )
    if domain:
        # The line that cannot be read may be the best try.
        source.raise_first_problem(source.relative(domain.ledger_path))
    metric = domain.metric if domain else baseline.metric
    baseline = replace(baseline, metric=metric, polarity=polarity)
    return operators_contract(workspace, config, baseline, name), domain


def _resolve(git: Git, revision: str, cure: str) -> str:
    if not revision:
        raise BadInput(f"the loop's records name no commit; {cure}")
    commit = git.resolve(revision)
    if commit is None:
        raise BadInput(
            f"the commit {revision} is not in this repository; fetch it, or {cure}"
        )
    return commit


def _recorded_commits(
    git: Git, domain: Domain | None, claim: ClaimedGain | None
) -> dict[str, PlannedCommit]:
    """What the loop's records say of each commit that git still has, by its id."""
    recorded: list[tuple[str, str, float | None]] = []
    if domain:
        cycles = domain.log.tries if domain.log else domain.ledger.recent
        recorded += [(c.commit_sha, c.artifact_edited, c.metric_after) for c in cycles]
    if claim:
        recorded += [(e.commit, e.description, e.after) for e in claim.edits]
        recorded.append((claim.start, "", claim.start_value))
    # Anything else in a cell is no commit, and a line break would confuse git.
    usable = [each for each in recorded if each[0].removesuffix("^").isalnum()]
    ids = git.resolve_all([revision for revision, _text, _value in usable])
    return {
        ids[revision]: PlannedCommit(ids[revision], description, value)
        for revision, description, value in usable
        if revision in ids
    }


def _between(git: Git, claim: ClaimedGain | None, first: str, last: str) -> list[str]:
    """The kept commits between two; or where the loop kept neither, all of git's."""
    kept = [claim.start, *(edit.commit for edit in claim.edits)] if claim else []
    ids = [git.resolve(revision) if revision else None for revision in kept]
    if first in ids and last in ids[ids.index(first) :]:
        inner = kept[ids.index(first) + 1 : ids.index(last)]
        commits = [
            _resolve(git, revision, "leave out --each")
            for revision in inner
            if revision
        ]
    else:
        options = ["--first-parent", "--reverse"]
        commits = git.run("rev-list", *options, f"{first}..{last}").split()
    return [each for each in dict.fromkeys(commits) if each not in (first, last)]


def _run_seconds(domain: Domain | None) -> float | None:
    """How long the oracle takes, as gatedeck timed it or as the tries' times show."""
    if domain is None:
        return None
    timed = [as_number(entry.row.get("oracle_seconds")) for entry in domain.history]
    durations = [each for each in timed if each is not None]
    if not durations and domain.confirmations:
        return domain.confirmations[-1].run_seconds
    if not durations:
        times = [cycle.ts for cycle in domain.ledger.recent if cycle.ts]
        gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(times)]
        durations = [gap for gap in gaps if gap > 0]
    return statistics.median(durations) if durations else None


def _workers(rules: Contract, request: ConfirmRequest, jobs: int) -> int:
    usual = rules.settings.workers
    if rules.config.runs.oracles != "local":
        usual = max(usual, _JOBS_ON_A_CLUSTER)
    return len(gpu_slots(rules, min(request.workers or usual, jobs)))


def plan_confirmation(
    workspace: Workspace, request: ConfirmRequest, rules: Contract | None = None
) -> ConfirmPlan:
    """Work out what a confirmation would run. Nothing is written."""
    if not 2 <= request.seeds <= MOST_SEEDS:
        raise BadInput(f"an interval takes from 2 to {MOST_SEEDS:,} seeds")
    if rules is None:
        rules, domain = _read_rules(workspace, request.domain)
    else:
        domains = read_domains(Source(workspace.root), rules.config)
        domain = next((each for each in domains if each.name == request.domain), None)
        # The checkout may be on a branch that has no baseline to give the direction.
        domain = domain and replace(domain, polarity=rules.baseline.polarity)
    git = rules.git
    if git.head() is None:
        raise BadInput("this is no git repository, so there is no commit to measure")
    claim = claimed_gain(domain) if domain else None
    if claim is None and not (request.from_revision and request.to_revision):
        raise BadInput(
            f"{request.domain} has kept no edit, so it claims no gain; "
            "to compare two commits, give --from and --to"
        )
    start, best = (claim.start, claim.best.commit) if claim else ("", "")
    first = _resolve(git, request.from_revision or start, "name one with --from")
    last = _resolve(git, request.to_revision or best, "name one with --to")
    if first == last:
        raise BadInput(
            f"both ends are {short_id(first)}, so there is no gain to measure; "
            "give two commits with --from and --to"
        )
    between = _between(git, claim, first, last) if request.each else []
    if len(between) > _MOST_COMMITS:
        raise BadInput(
            f"--each would measure over {_MOST_COMMITS} commits; "
            "narrow it with --from and --to"
        )
    recorded = _recorded_commits(git, domain, claim)
    commits = tuple(
        recorded.get(commit, PlannedCommit(commit))
        for commit in (first, *between, last)
    )
    return ConfirmPlan(
        rules=rules,
        commits=commits,
        seeds=request.seeds,
        is_of_each=request.each,
        workers=_workers(rules, request, len(commits) * request.seeds),
        run_seconds=_run_seconds(domain),
        doubts=domain.log.doubts if domain and domain.log else (),
    )
