"""Everything at a glance: the one Status behind both `gatedeck status` and the Overview."""

from dataclasses import dataclass
from functools import partial

from ..base import clock
from ..base.errors import Problem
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
from ..loops import health, signals
from ..loops.attention import loop_items, signal_items
from ..loops.health import LoopHealth
from ..loops.read import LedgerReader, read_domains
from ..loops.readers.ledger import read_ledger
from ..loops.signals import Signal
from ..numeric import summary as numeric_summary
from ..numeric.attention import harness_items
from ..numeric.read import HarnessState, read_harnesses
from ..runs import read as run_files
from ..runs.attention import run_items
from ..runs.models import Run
from ..spend import books as spend
from ..spend.attention import spend_items
from ..spend.books import Books
from ..verify import summary as verify_summary
from ..verify.attention import verify_items
from ..verify.halts import RESUME_RUN, Stall, find_stall
from ..verify.read import VerifyTree, engine_is_live, read_tree
from ..workspace import notify
from ..workspace.attention import Attention, still_open
from ..workspace.roots import Workspace


@dataclass(frozen=True)
class Status:
    config: Config
    loops: list[LoopHealth]
    signals: tuple[Signal, ...]
    tree: VerifyTree
    stall: Stall | None
    evaluation: EvaluationResults
    books: Books
    harnesses: list[HarnessState]
    checkpoints: list[Checkpoint]
    runs: list[Run]
    attention: list[Attention]
    problems: list[Problem]

    @property
    def passes_check(self) -> bool:
        """False on any disagreement or regression, dismissed or not."""
        return not (
            any(loop.regressed or loop.contradictions for loop in self.loops)
            or any(claim.agrees is False for claim in self.tree.claims)
            or any(
                harness.check.state == "diverged" or harness.unapproved
                for harness in self.harnesses
            )
        )

    def evaluation_lines(self) -> list[str]:
        spent = self.books.describe(self.config.spend) if self.books.entries else ""
        return list(filter(None, [evaluation_summary.describe(self.evaluation), spent]))

    def signal_counts(self) -> Object:
        now = clock.now()
        waiting = [
            signal
            for signal in self.signals
            if signal.state(now) in ("open", "expired")
        ]
        return {
            "unacknowledged": len(waiting),
            "expired": sum(signal.state(now) == "expired" for signal in waiting),
            **{
                name: sum(signal.severity == name for signal in waiting)
                for name in signals.SEVERITIES
            },
        }

    def as_json(self) -> Object:
        shown = ("id", "label", "title", "detail", "path")
        return jsonable(
            {
                "format": FORMAT,
                "attention": [
                    {name: getattr(item, name) for name in shown}
                    for item in self.attention
                ],
                "loops": [loop.as_json() for loop in self.loops],
                "signals": self.signal_counts(),
                "claims": [
                    verify_summary.claim_json(claim) for claim in self.tree.claims
                ],
                "verify_halt": self.stall,
                "evaluation": evaluation_summary.as_json(self.evaluation),
                "spend": self.books.as_json(self.config.spend),
                "goldens": [
                    numeric_summary.as_json(harness) for harness in self.harnesses
                ],
                "checkpoints": [
                    checkpoint.as_json() for checkpoint in self.checkpoints
                ],
                "runs": [run.as_json() for run in self.runs if run.live],
                "problems": self.problems,
            }
        )


def _viewing_config(source: Source) -> Config:
    """A mistake in the settings is a problem like any other: it must not hide the workspace."""
    return (
        source.load(
            source.root / CONFIG_NAME, lambda _: load_config(source.root, source.report)
        )
        or Config.model_construct()
    )


def collect(
    workspace: Workspace,
    source: Source | None = None,
    ledgers: LedgerReader = read_ledger,
) -> Status:
    """Reads only. With the same `source` again, only what changed is read again."""
    source = source or Source(workspace.root)
    source.begin()
    config = source.memo("config", partial(_viewing_config, source))
    now = clock.now()
    loops = [
        health.assess(domain, now) for domain in read_domains(source, config, ledgers)
    ]
    inbox = source.memo("signals", partial(signals.read_signals, workspace, source))
    checkpoints = checkpoint_files.load_all(workspace, source)
    runs = run_files.load_all(workspace, source)
    live = engine_is_live(workspace) or any(
        run.live and run.id.startswith(RESUME_RUN) for run in runs
    )
    tree = read_tree(source, config.verify, live=live)
    halt = find_stall(workspace.root, tree)
    results = read_results(workspace, source)
    books = source.memo("books", partial(spend.read_books, source))
    harnesses = read_harnesses(workspace, source, config, checkpoints)
    source.memo("notifications", partial(notify.report_failures, workspace, source))
    items = [
        *checkpoint_items(workspace, checkpoints),
        *verify_items(workspace, tree, halt),
        *loop_items(workspace, loops),
        *run_items(workspace, runs, config.runs.quiet_minutes),
        *evaluation_items(results),
        *spend_items(books, config.spend),
        *harness_items(harnesses),
        *signal_items(inbox, loops),
    ]
    attention = still_open(workspace, source, items)
    return Status(
        config,
        loops,
        inbox,
        tree,
        halt,
        results,
        books,
        harnesses,
        checkpoints,
        runs,
        attention,
        source.problems,
    )
