"""The rows that both the Overview and a subject's own screen show."""

from collections.abc import Sequence

from rich.text import Text

from ..core.base import clock
from ..core.loops.health import LoopHealth, health_words
from ..core.loops.models import HIGHER, LOWER
from ..core.operations.run_standing import standing_of
from ..core.operations.status import Status
from ..core.runs.models import Run
from ..core.verify.layout import VERIFY
from ..core.verify.models import Claim
from ..core.workspace.roots import Workspace
from . import theme
from .links import SubjectLink
from .text import (
    Shown,
    cell_text,
    joined,
    muted,
    plain,
    state_text,
    states_text,
)
from .widgets.rows import Row

_ARROW_OF_POLARITY = {LOWER: "↓", HIGHER: "↑"}


def loop_name(loop: LoopHealth) -> Shown:
    """A loop's name, with an arrow for the way in which it gets better."""
    domain = loop.domain
    arrow = muted(_ARROW_OF_POLARITY.get(domain.polarity or "", ""))
    name = joined(cell_text(domain.name), arrow, separator="\N{NO-BREAK SPACE}")
    return Shown(domain.name, name)


def health_text(states: Sequence[str], shape: str | None) -> Text:
    return states_text(health_words(states, shape))


def loop_states(loop: LoopHealth) -> Text:
    return health_text(loop.states, loop.shape)


def loop_file(workspace: Workspace, loop: LoopHealth) -> str:
    domain = loop.domain
    path = domain.layout.baseline if domain.baseline.exists else domain.ledger_path
    return workspace.relative(path)


def computed_text(claim: Claim) -> Text:
    """A claim's state. PASS only means robust, so it is green only if it holds."""
    if claim.state == "PASS" and claim.conclusion != "holds":
        return plain(claim.state)
    return state_text(claim.state)


def _computed_cell(claim: Claim) -> Shown:
    text = computed_text(claim)
    text.remove_suffix("_VARIANTS")
    if claim.stale:
        text = joined(text, state_text("stale"), separator=", ")
    if claim.warnings:
        warnings = plain(f"⚠ {len(claim.warnings)}", theme.NEEDS_YOU)
        text = joined(text, warnings, separator=" ")
    return Shown(claim.state, text)


def _reported_cell(claim: Claim) -> Shown | None:
    if claim.reported is None:
        return None
    reported = claim.reported.value
    if claim.agrees:
        return Shown(reported, muted("same"))
    if claim.standing == "unconfirmed":
        return Shown(reported, plain(cell_text(f"{reported}?"), theme.NEEDS_YOU))
    return Shown(reported, plain(cell_text(f"≠ {reported}"), theme.ALARM))


CLAIM_COLUMNS = ("Claim", "Conclusion", "Statement", "Computed", "Reported")


def claim_row(workspace: Workspace, claim: Claim) -> Row:
    cells = (
        claim.id,
        state_text(claim.conclusion),
        claim.statement or claim.assessment.headline,
        _computed_cell(claim),
        _reported_cell(claim),
    )
    if claim.reported:
        path = claim.reported.path
    else:
        path = workspace.relative(claim.evidence.folder or workspace.root / VERIFY)
    return Row(claim.id, cells, path, link=SubjectLink("claims", claim.id))


def run_cells(status: Status, run: Run) -> tuple[object, ...]:
    """A run's title, standing and duration."""
    took = Shown(round(run.seconds), plain(clock.duration(run.seconds)))
    return run.record.title, state_text(standing_of(status, run)), took
