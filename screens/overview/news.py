"""The rows of the Overview's timeline. Each row links to its subject."""

from datetime import datetime, timedelta

from ...core.base import clock
from ...core.base.text import one_line
from ...core.base.values import grouped
from ...core.operations.recent import tally_since
from ...core.operations.status import Status
from ...core.operations.timeline import TimelineEvent, timeline
from ...core.workspace.visits import Visit
from .. import theme
from ..links import SubjectLink
from ..text import Shown, cell_text, muted, plain
from ..widgets.rows import Row

_MOST_EVENTS = 300
_LONGEST_NAME = 13
_DAYS_WITHOUT_A_YEAR = 330
_STYLE_OF_TONE = {"good": theme.GOOD, "bad": theme.BAD, "needs-you": theme.NEEDS_YOU}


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
