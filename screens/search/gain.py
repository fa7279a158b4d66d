"""A loop's gain as text: the claim beside what measuring it again showed."""

from rich.text import Text

from ...core.base import clock
from ...core.base.text import count, number
from ...core.base.values import Object, as_number
from ...core.loops.confirm.models import GainConfirmation, GainInterval
from ...core.loops.confirm.summary import bounds_text, findings, gain_text
from ...core.loops.health import LoopHealth
from ...core.loops.summary import cost_text
from .. import theme
from ..charts.bars import bar_lines
from ..charts.models import Bar, BarChart
from ..text import facts, joined, muted, paragraphs, plain, rigid, state_text

_WIDEST_BARS = 100
# In less room, an interval's bounds would crowd out its bar.
_WIDTH_FOR_BOUNDS = 60
_NOTES_SHOWN = 3


def shown_confirmation(loop: LoopHealth) -> GainConfirmation | None:
    """The one of the claimed gain; or with no claim, the latest."""
    return loop.confirmation if loop.claim else loop.latest_confirmation


def _bar(label: str, interval: GainInterval, width: int) -> Bar:
    caption = gain_text(interval.gain)
    if width >= _WIDTH_FOR_BOUNDS and interval.ci_lo != interval.ci_hi:
        caption += f" ({bounds_text(interval)})"
    bounds = (interval.ci_lo, interval.ci_hi)
    return Bar(label, interval.gain, caption, interval=bounds)


def _bars(confirmation: GainConfirmation, width: int) -> Text:
    bars: list[Bar] = []
    claimed = confirmation.claimed_gain
    if claimed is not None:
        bars.append(Bar("claimed", claimed, gain_text(claimed), theme.OTHER_DATA))
    bars.append(_bar("measured again", confirmation, width))
    if confirmation.holdout:
        bars.append(_bar("on the hold-out", confirmation.holdout, width))
    lines = bar_lines(BarChart("", bars), min(width, _WIDEST_BARS))
    return rigid(joined(*lines))


def _confirmed_text(confirmation: GainConfirmation, width: int) -> Text:
    meaning, *cautions = findings(confirmation)
    seeds = count(len(confirmation.seeds), "fresh seed")
    basis = muted(f"{seeds}, 95% intervals, {clock.ago(confirmation.at)}")
    return joined(
        joined(state_text(confirmation.verdict), meaning, separator="  "),
        _bars(confirmation, width),
        basis,
        *(plain(caution, theme.NEEDS_YOU) for caution in cautions),
    )


def gain_text_of(loop: LoopHealth, width: int) -> Text:
    """The verdict on the gain, with its bars; or the claim, while it has none."""
    confirmation = shown_confirmation(loop)
    if confirmation:
        return _confirmed_text(confirmation, width)
    claim = loop.claim
    if claim is None:
        return muted("No edit has been kept, so there is no gain to look at.")
    values = f"{number(claim.start_value, 6)} → {number(claim.best.after, 6)}"
    caution = "It is a claim until it is measured again on fresh seeds."
    return joined(
        joined(
            state_text("untested"),
            f"It claims {gain_text(claim.gain)}, {values}.",
            separator="  ",
        ),
        muted(caution),
    )


def _tries_of_run(loop: LoopHealth, loop_id: str) -> list[Object]:
    history = loop.domain.history
    rows = [entry.row for entry in history if entry.kind == "gate"]
    return [row for row in rows if row.get("loop_id") == loop_id]


def _cost_of(tries: list[Object]) -> str:
    costs = [as_number(row.get("usd")) for row in tries if row.get("agent")]
    known = [cost for cost in costs if cost is not None]
    return cost_text(sum(known), len(costs) - len(known)) if costs else ""


def _run_text(loop: LoopHealth) -> tuple[Text | None, str]:
    """How the latest run stands, and what its agent has cost."""
    search = loop.domain.unfinished_search
    run = loop.last_run
    if search:
        progress = search.progress
        tries = _tries_of_run(loop, progress.loop_id)
        state = "running" if loop.running else "interrupted"
        if loop.running and progress.exit_status:
            state = "confirming"
        elif loop.running and loop.halts:
            state = "halting"
        done = f"{len(tries):,} of at most {progress.max_cycles:,} tries"
        began = f"began {clock.ago(progress.began_at)}"
        return joined(state_text(state), done, began, separator=", "), _cost_of(tries)
    if run is None:
        return None, ""
    tries = _tries_of_run(loop, str(run.row.get("loop_id")))
    kept = f"kept {run.row.get('commits')} of {count(len(tries), 'try', 'tries')}"
    ended = f"ended {clock.ago(run.at)}: {run.reason or run.outcome}"
    return joined(kept if tries else None, ended, separator="; "), _cost_of(tries)


def search_text(loop: LoopHealth, branch: Text | None, width: int) -> Text:
    """The gain, and under it the facts of the run."""
    run, cost = _run_text(loop)
    notes = loop.domain.operator_notes[-_NOTES_SHOWN:]
    about = facts(
        *(("Halted", plain(halt.reason, theme.NEEDS_YOU)) for halt in loop.halts),
        ("Run" if loop.running else "Last run", run),
        ("Cost", cost),
        ("Branch", branch),
        ("Your notes", joined(*(note.text for note in notes))),
    )
    return paragraphs(gain_text_of(loop, width), about)
