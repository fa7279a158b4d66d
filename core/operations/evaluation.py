"""Scoring rows, computing the evaluation's records, and looking up a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..base.errors import BadInput, Waiting
from ..base.files.records import FORMAT
from ..base.files.source import Source
from ..base.progress import Inform, OnProgress, ignore
from ..base.values import Object
from ..config.evaluation import ScorerSettings
from ..config.spend import SpendSettings
from ..evaluation import rules
from ..evaluation.models import BootstrapCell
from ..evaluation.read import read_results
from ..evaluation.scoring import score as scoring
from ..evaluation.scoring.models import ScoreRequest, ScorerOutcome
from ..spend.approval import SpendItem
from ..spend.bookkeeper import Bookkeeper
from ..spend.books import Books
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from .results import waiting_json

if TYPE_CHECKING:
    from ..evaluation.battery import ComputedBattery


@dataclass(frozen=True)
class Evaluated:
    """The records that were computed and written."""

    computed: "ComputedBattery"

    def as_json(self) -> Object:
        return {
            "format": FORMAT,
            "records": self.computed.battery.counts(),
            "notes": self.computed.notes,
            "skipped": self.computed.skipped,
            "slices": self.computed.battery.slices,
            "left_out": rules.left_out_json(self.computed.battery.slices),
            "scored_by": self.computed.scored_by,
            "unread": self.computed.unread,
        }


def evaluate(
    workspace: Workspace,
    actor: Actor,
    *,
    resamples: int | None = None,
    seed: int | None = None,
    on_progress: OnProgress = ignore,
) -> Evaluated:
    """Compute every record from the predictions. None keeps a configured setting."""
    # It loads NumPy, which the other operations here do without.
    from ..evaluation.actions import run_battery

    actor.require_ready(workspace)
    given = {"resamples": resamples, "seed": seed}
    overrides = {name: value for name, value in given.items() if value is not None}
    return Evaluated(run_battery(workspace, actor, overrides, on_progress))


@dataclass(frozen=True)
class PairComparison:
    """Two rungs on every slice and metric, and what to bear in mind about that."""

    cells: Sequence[BootstrapCell]
    caveat: str
    # A sentence for each of the two that has rows without a score.
    left_out: Sequence[str]

    def as_json(self) -> list[Object]:
        return [
            {**cell.model_dump(), "better": rules.winner(cell)} for cell in self.cells
        ]


def compare(workspace: Workspace, rung_a: str, rung_b: str) -> PairComparison:
    """Look up the stored comparison of two rungs. Nothing is computed."""
    results = read_results(workspace, Source(workspace.root))
    cells = rules.cells_of(results.battery.pairs, rung_a, rung_b)
    if cells:
        warnings = results.left_out_warnings
        left_out = [warnings[rung] for rung in (rung_a, rung_b) if rung in warnings]
        return PairComparison(cells, results.warning or rules.CAVEAT, left_out)
    if results.rungs:
        cure = f"the models are {', '.join(results.rungs)}"
    else:
        cure = "run gatedeck eval run first"
    raise BadInput(f"no comparison of {rung_a} with {rung_b} is stored; {cure}")


def named_model(
    model: str | None,
    revision: str | None,
    positive_label: str | None,
    scorer_names: Sequence[str],
) -> ScorerSettings | None:
    """The Hugging Face scorer that the options describe, if they describe one."""
    if not (model or revision or positive_label):
        return None
    if not model:
        raise BadInput("--revision and --positive-label describe a --model; give one")
    if len(scorer_names) > 1:
        raise BadInput("--model is one scorer, so give it at most one --scorer name")
    return ScorerSettings(
        kind="hf", model=model, revision=revision, positive_label=positive_label
    )


@dataclass(frozen=True)
class Quote:
    """What the paid scorers would cost, beside what is spent already."""

    scorers: Sequence[SpendItem]
    books: Books
    limits: SpendSettings

    @property
    def estimate(self) -> float:
        return sum(scorer.estimate or 0 for scorer in self.scorers)

    @property
    def worst_case(self) -> float:
        return sum(scorer.worst_case or 0 for scorer in self.scorers)

    def as_json(self) -> Object:
        return {
            "format": FORMAT,
            "status": "dry-run",
            "scorers": self.scorers,
            "estimate": self.estimate,
            "worst_case": self.worst_case,
            "spend": self.books.as_json(self.limits),
        }


def quote(workspace: Workspace, request: ScoreRequest) -> Quote:
    """Price the rows that are not cached. Nothing is sent or written."""
    scorers = scoring.dry_run(workspace, request)
    return Quote(scorers, Bookkeeper(workspace).read(), workspace.config().spend)


@dataclass(frozen=True)
class ScoringResult:
    """What each scorer did, or else the checkpoint that scoring is `waiting_on`."""

    scorers: Sequence[ScorerOutcome] = ()
    waiting_on: str | None = None

    @property
    def complete(self) -> bool:
        return not self.waiting_on and not any(each.unscored for each in self.scorers)

    def as_json(self) -> Object:
        if self.waiting_on:
            return {**waiting_json(self.waiting_on), "scorers": []}
        return {
            "format": FORMAT,
            "status": "done",
            "checkpoint": None,
            "scorers": self.scorers,
        }


def score(
    workspace: Workspace,
    actor: Actor,
    request: ScoreRequest,
    on_progress: OnProgress = ignore,
    inform: Inform = ignore,
) -> ScoringResult:
    """Score a file into evals/predictions. Paid scorers wait for an approved cap."""
    actor.require_ready(workspace)
    try:
        scorers = scoring.score(workspace, actor, request, on_progress, inform)
    except Waiting as waiting:
        return ScoringResult(waiting_on=waiting.checkpoint_id)
    return ScoringResult(scorers)
