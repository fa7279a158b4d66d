"""The rows of the Overview's lists. Each row links to its subject."""

from datetime import datetime, timedelta

from rich.text import Text

from ...core.base import clock
from ...core.base.errors import Problem
from ...core.base.text import count, one_line
from ...core.base.values import grouped
from ...core.evaluation import summary as evaluation_summary
from ...core.loops.health import LoopHealth
from ...core.operations.recent import tally_since
from ...core.operations.status import Status
from ...core.operations.timeline import TimelineEvent, timeline
from ...core.verify.models import Claim
from ...core.workspace.attention import Attention
from ...core.workspace.roots import Workspace
from ...core.workspace.visits import Visit
from .. import rows, theme
from ..gauges import sparkline
from ..links import SubjectLink
from ..text import Shown, cell_text, joined, muted, plain, state_text
from ..widgets.rows import Row

LOOP_COLUMNS = ("Loop", "Baseline", "Last", "Trend", "Health", "Tries", "Metric")
TREND_WIDTH = 10
_MOST_EVENTS = 300
_LONGEST_NAME = 13
_DAYS_WITHOUT_A_YEAR = 330
_STYLE_OF_TONE = {"good": theme.GOOD, "bad": theme.BAD, "needs-you": theme.NEEDS_YOU}


def _attention_row(item: Attention) -> Row:
    link = SubjectLink(item.subject, item.target)
    return Row(item.id, (state_text(item.label), item.title), item.path, link=link)


def _loop_row(workspace: Workspace, loop: LoopHealth) -> Row:
    domain = loop.domain
    cells = (
        rows.loop_name(loop),
        domain.baseline_value,
        loop.last_measured.value if loop.last_measured else None,
        sparkline(loop.trend, TREND_WIDTH),
        rows.loop_states(loop),
        domain.ledger.cycles,
        domain.metric,
    )
    link = SubjectLink("loops", domain.name)
    return Row(domain.name, cells, rows.loop_file(workspace, loop), link=link)


def _disagreeing_then_pending_first(claim: Claim) -> tuple[bool, bool]:
    return claim.agrees is not False, claim.state != "PENDING"


def _other_rows(status: Status) -> list[Row]:
    """A line each for the evaluation, the spend, every golden and the signals."""
    lines: list[tuple[str, Text | str, SubjectLink]] = []
    evaluated = evaluation_summary.describe(status.evaluation)
    if evaluated:
        lines.append(("evaluation", evaluated, SubjectLink("evaluation")))
    if status.books.entries:
        spent = status.books.describe(status.config.spend)
        lines.append(("spend", spent, SubjectLink("evaluation", "spend")))
    for harness in status.harnesses:
        text = joined(harness.name, harness.check.headline, separator=" ")
        lines.append(("golden", text.plain, SubjectLink("numeric", harness.name)))
    signals = status.signal_counts()
    if signals["unacknowledged"]:
        text = f"{count(signals['unacknowledged'], 'signal')} never acknowledged"
        if signals["expired"]:
            text += f", {signals['expired']:,} of them expired"
        lines.append(("signals", text, SubjectLink("signals")))
    return [
        Row(f"{kind} {link.target}", (muted(kind), text), link=link)
        for kind, text, link in lines
    ]


def _problem_row(problem: Problem) -> Row:
    key = f"{problem.place} {problem.message}"
    return Row(key, (problem.place, problem.message), problem.path, problem.line)


def lists(workspace: Workspace, status: Status) -> dict[str, list[Row]]:
    """The rows of each list on the left, by its id."""
    claims = sorted(status.tree.claims, key=_disagreeing_then_pending_first)
    return {
        "attention": [_attention_row(item) for item in status.attention],
        "loops": [_loop_row(workspace, loop) for loop in status.loops],
        "claims": [rows.claim_row(workspace, claim) for claim in claims],
        "runs": [
            Row(
                run.id,
                rows.run_cells(status, run),
                workspace.relative(run.log),
                link=SubjectLink("runs", run.id),
            )
            for run in status.live_runs
        ],
        "other": _other_rows(status),
        "problems": [_problem_row(problem) for problem in status.problems],
    }


def _time_cell(moment: datetime) -> Shown:
    """The local time for something of the last day, and otherwise the date."""
    age = clock.now() - moment
    if age.days < 1:
        text = f"{moment.astimezone():%H:%M}"
    elif age.days < _DAYS_WITHOUT_A_YEAR:
        text = f"{moment:%b %d}"
    else:
        text = f"{moment:%Y-%m-%d}"
    return Shown(clock.iso(moment), muted(text))


def _name_cell(name: str, style: str = "") -> Shown:
    return Shown(name, plain(one_line(name, _LONGEST_NAME), style))


def _event_row(repeats: list[TimelineEvent], *, is_new: bool) -> Row:
    """The latest of some events that all say the same."""
    event = repeats[0]
    text = event.text if len(repeats) == 1 else f"{len(repeats):,}× {event.text}"
    style = _STYLE_OF_TONE.get(event.tone, "") if is_new else theme.MUTED
    cells = (
        _time_cell(event.at),
        _name_cell(event.name, "" if is_new else theme.MUTED),
        Shown(text, plain(cell_text(text), style)),
    )
    key = f"{event.at} {event.target} {event.line} {event.text}"
    return Row(key, cells, link=SubjectLink(event.subject, event.target, event.line))


def _tally_rows(status: Status, since: datetime) -> list[Row]:
    """A line for each loop that has been at work, above its single events."""
    tallies = {loop.domain.name: tally_since(loop, since) for loop in status.loops}
    return [
        Row(
            f"tally {name}",
            (muted("in all"), _name_cell(name), tally),
            link=SubjectLink("loops", name),
        )
        for name, tally in tallies.items()
        if tally
    ]


def news(status: Status, visit: Visit) -> tuple[str, list[Row]]:
    """The timeline's title and rows. What the operator has seen before is muted."""
    events = timeline(status, visit.claim_states)
    looked = visit.at
    new = [event for event in events if looked is None or event.at > looked]
    title = "Lately"
    if looked:
        amount = f"{len(new):,} new" if new else "nothing new"
        title = f"Since you last looked, {clock.ago(looked)}: {amount}"
    event_rows = _tally_rows(status, looked or clock.now() - timedelta(days=1))
    for part, is_new in ((new, True), (events[len(new) :], False)):
        groups = grouped(part[:_MOST_EVENTS], lambda event: (event.name, event.text))
        event_rows += [_event_row(group, is_new=is_new) for group in groups.values()]
    return title, event_rows
