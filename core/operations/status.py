"""Everything at a glance: the one Status behind `gatedeck status` and every screen."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from ..base import clock
from ..base.errors import BadInput, Problem, Unchecked
from ..base.files.records import FORMAT
from ..base.files.source import Source
from ..base.values import Object, jsonable
from ..checkpoints import read as checkpoint_files
from ..checkpoints.attention import checkpoint_items
from ..checkpoints.models import Checkpoint
from ..config.load import CONFIG_NAME, Config, load_config
from ..evaluation import summary as evaluation_summary
from ..evaluation.attention import evaluation_items
from ..evaluation.read import EvaluationResults, read_results
from ..fleet.folders import counts_as_workspace
from ..loops.attention import loop_items, signal_items
from ..loops.health import LoopHealth, assess
from ..loops.models import LoadedLedger
from ..loops.read import read_domains
from ..loops.search.attention import gain_items
from ..loops.signals import SEVERITIES, Signal, read_signals
from ..loops.summary import loop_json
from ..numeric import summary as numeric_summary
from ..numeric.attention import harness_items
from ..numeric.read import HarnessState, read_harnesses
from ..runs import read as run_files
from ..runs.attention import run_items
from ..runs.models import Run
from ..spend.attention import spend_items
from ..spend.books import Books, read_books
from ..verify.attention import verify_items
from ..verify.layout import RESUME_RUN
from ..verify.read import VerifyTree, engine_is_live, read_tree
from ..verify.stalls import Stall, find_stall
from ..verify.summary import claim_json
from ..workspace import attention, notify
from ..workspace.attention import Attention
from ..workspace.attention import dismiss as dismiss
from ..workspace.journal import PrivateJournal
from ..workspace.roots import Workspace
from . import recent, repair


@dataclass(frozen=True)
class Status:
    """A workspace at one moment, with every verdict recomputed from its evidence."""

    config: Config
    loops: list[LoopHealth]
    signals: tuple[Signal, ...]
    tree: VerifyTree
    # Where a verification that another tool drives seems to have stopped, if it has.
    stall: Stall | None
    evaluation: EvaluationResults
    books: Books
    harnesses: list[HarnessState]
    checkpoints: list[Checkpoint]
    runs: list[Run]
    # What needs the operator and is not dismissed, the most urgent first.
    attention: list[Attention]
    # The files and lines that could not be read and were left out, or were rewound.
    problems: list[Problem]
    # Those of them that a loop's health, a claim's state or a golden depends on.
    problems_in_evidence: list[Problem]
    # False for a folder with nothing of gatedeck's, or with only workspaces in it.
    is_workspace: bool

    def require_checkable(self) -> None:
        """Refuse to say that all is well while some of the evidence is unreadable."""
        if self.passes_check and self.problems_in_evidence:
            problem = self.problems_in_evidence[0]
            raise Unchecked(f"could not check: {problem.place}: {problem.message}")

    @property
    def passes_check(self) -> bool:
        """False if anything is contradicted, or a reported state is unconfirmed."""
        unconfirmed = any(each.standing == "unconfirmed" for each in self.tree.claims)
        return not (self.is_contradicted or unconfirmed)

    @property
    def is_contradicted(self) -> bool:
        """Whether there is any disagreement or regression, dismissed or not."""
        bad_loop = any(
            loop.regressed or loop.contradictions or loop.gain_is_refuted
            for loop in self.loops
        )
        bad_claim = any(claim.standing == "disagrees" for claim in self.tree.claims)
        bad_golden = any(
            harness.check.state == "diverged" or harness.changed_without_approval
            for harness in self.harnesses
        )
        return bad_loop or bad_claim or bad_golden

    @property
    def live_runs(self) -> list[Run]:
        return [run for run in self.runs if run.live]

    def evaluation_lines(self) -> list[str]:
        """A line on the evaluation and a line on spend, for each that there is."""
        lines: list[str] = []
        evaluated = evaluation_summary.describe(self.evaluation)
        if evaluated:
            lines.append(evaluated)
        if self.books.entries:
            lines.append(self.books.describe(self.config.spend))
        return lines

    def last_day(self) -> list[str]:
        return recent.last_day(
            self.loops, self.tree.claims, self.checkpoints, self.runs
        )

    def signal_counts(self) -> dict[str, int]:
        """How many signals are unacknowledged: in all, expired, and by severity."""
        now = clock.now()
        waiting = [
            signal
            for signal in self.signals
            if signal.state(now) in ("open", "expired")
        ]
        counts = {
            "unacknowledged": len(waiting),
            "expired": sum(signal.state(now) == "expired" for signal in waiting),
        }
        for severity in SEVERITIES:
            counts[severity] = sum(signal.severity == severity for signal in waiting)
        return counts

    def as_json(self) -> Object:
        from . import kinds  # it loads every kind of plan, which no first screen needs

        return jsonable(
            {
                "format": FORMAT,
                "is_workspace": self.is_workspace,
                "attention": [item.as_json() for item in self.attention],
                "loops": [loop_json(loop) for loop in self.loops],
                "signals": self.signal_counts(),
                "claims": [claim_json(claim) for claim in self.tree.claims],
                "verify_halt": self.stall,
                "evaluation": evaluation_summary.as_json(self.evaluation),
                "spend": self.books.as_json(self.config.spend),
                "goldens": [numeric_summary.as_json(each) for each in self.harnesses],
                "checkpoints": list(map(kinds.checkpoint_json, self.checkpoints)),
                "runs": [run.as_json() for run in self.live_runs],
                "problems": self.problems,
                "last_day": self.last_day(),
            }
        )


def _config_for_viewing(source: Source) -> Config:
    """The settings without their mistakes, which must not hide the workspace."""
    config = source.load(
        source.root / CONFIG_NAME, lambda _path: load_config(source.root, source.report)
    )
    return config or Config.model_construct()


def _same_if_equal(source: Source, loop: LoopHealth) -> LoopHealth:
    """The last pass's object if it is equal, which spares screens a long comparison."""
    return source.memo(("health", loop.domain.name), lambda: loop, loop)


def _is_being_verified(workspace: Workspace, runs: list[Run]) -> bool:
    if engine_is_live(workspace):
        return True
    return any(run.live and run.id.startswith(RESUME_RUN) for run in runs)


def collect(
    workspace: Workspace,
    source: Source | None = None,
    ledgers: Mapping[str, LoadedLedger] | None = None,
) -> Status:
    """Read a workspace. Nothing is written, and none of its commands is run.

    Given the same `source` again, it reads only the files that have changed.
    `ledgers` holds, by domain, any that the caller has read already.
    """
    source = source or Source(workspace.root)
    source.begin()
    journal = PrivateJournal.for_reading(workspace)
    signals = source.memo("signals", partial(read_signals, workspace, source))
    checkpoints = checkpoint_files.load_all(workspace, source)
    runs = run_files.load_all(workspace, source)
    with source.noting_problems() as problems_in_evidence:
        config = source.memo("config", partial(_config_for_viewing, source))
        domains = read_domains(source, config, ledgers)
        is_live = _is_being_verified(workspace, runs)
        tree = read_tree(source, config.verify, live=is_live)
        harnesses = read_harnesses(workspace, source, config, checkpoints)
    now = clock.now()
    loops = [_same_if_equal(source, assess(each, now, journal)) for each in domains]
    stall = find_stall(workspace.root, tree)
    evaluation = read_results(workspace, source)
    books = source.memo("books", partial(read_books, source), journal)
    source.memo("notifications", partial(notify.report_failures, workspace, source))

    rewound = repair.rewound_files(workspace, domains, checkpoints, books)

    items = [
        *repair.rewound_items(rewound),
        *checkpoint_items(workspace, checkpoints),
        *verify_items(workspace, tree, stall),
        *loop_items(workspace, loops),
        *gain_items(workspace, loops),
        *run_items(workspace, runs, config.runs.quiet_minutes),
        *evaluation_items(evaluation),
        *spend_items(books, config.spend),
        *harness_items(harnesses),
        *signal_items(signals, loops),
    ]
    not_dismissed = attention.still_open(workspace, source, items)
    return Status(
        config=config,
        loops=loops,
        signals=signals,
        tree=tree,
        stall=stall,
        evaluation=evaluation,
        books=books,
        harnesses=harnesses,
        checkpoints=checkpoints,
        runs=runs,
        attention=not_dismissed,
        problems=[*source.problems, *map(repair.as_problem, rewound)],
        problems_in_evidence=problems_in_evidence,
        is_workspace=counts_as_workspace(workspace.root, has_loops=bool(loops)),
    )


def find_item(status: Status, item_id: str) -> Attention:
    """The item under "Needs you" that has this id."""
    for item in status.attention:
        if item.id == item_id:
            return item
    raise BadInput(
        f"nothing called {item_id} needs you; `gatedeck status` lists the ids"
    )
