"""What the fleet shows of a workspace, taken from its `status --json`.

That may come from another release or from no gatedeck at all, so any field may be
missing or of the wrong type. Every text here is short and safe to print.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from ..base import clock
from ..base.text import count, number, one_line, printable
from ..base.values import Object, as_list, as_number, as_object, as_text
from ..workspace.attention import Label

MOST_ITEMS = 500
_MOST_LINES = 20
_MOST_LISTED = 5
_LONGEST_WORD = 40
_LONGEST_LINE = 300
_LONGEST_DETAIL = 1500
_BY_URGENCY: tuple[str, ...] = get_args(Label)
_LOOP_TROUBLES = ("halted", "regressed", "stuck", "stale")

# A label and its value.
LabelledText = tuple[str, str]


@dataclass(frozen=True)
class FleetItem:
    """One thing under a workspace's "Needs you"."""

    id: str
    label: str
    title: str
    # For a checkpoint, what is asked and at what cost. Otherwise the item's detail.
    summary: str
    facts: tuple[LabelledText, ...] = ()
    asked_at: datetime | None = None
    # False if it is from the first release, whose console starts at its Overview.
    can_be_opened: bool = True

    @property
    def rank(self) -> int:
        """0 for the most urgent. A label of a later release comes last."""
        return (*_BY_URGENCY, self.label).index(self.label)


@dataclass(frozen=True)
class LoopLine:
    """A loop in one line."""

    name: str
    baseline: float | None
    last: float | None
    # Such as "halted". Empty if it has none.
    troubles: tuple[str, ...]
    # How its last run went, such as "oscillating".
    shape: str


@dataclass(frozen=True)
class Briefing:
    """What needs the operator in one workspace, and how the rest of it stands."""

    items: tuple[FleetItem, ...]
    # More than `items` has, if there are over `MOST_ITEMS`.
    waiting: int
    loops: tuple[LoopLine, ...]
    # The conclusion of each claim.
    conclusions: tuple[str, ...]
    # The state and the title of each live run.
    runs: tuple[LabelledText, ...]
    last_day: tuple[str, ...]
    problems: int
    is_workspace: bool = True

    @property
    def caveat(self) -> str:
        """Why `items` may lack something that waits there, or "" if it cannot."""
        if not self.is_workspace:
            return "no workspace; if it holds some, add each of those"
        if self.problems:
            return f"{count(self.problems, 'problem')} with its files"
        return ""


def _line(value: object, limit: int = _LONGEST_LINE) -> str:
    # Cut first, so that a huge value costs nothing; but late, so that no secret is.
    return one_line(as_text(value)[: limit + _LONGEST_DETAIL], limit)


def _paragraph(value: object) -> str:
    """As `_line`, for a longer text that keeps its lines."""
    text = printable(as_text(value)[: 2 * _LONGEST_DETAIL]).strip()
    return text if len(text) <= _LONGEST_DETAIL else f"{text[:_LONGEST_DETAIL]}…"


def _objects(status: Object, key: str) -> list[Object]:
    return [as_object(each) for each in as_list(status.get(key))]


def _by(status: Object, key: str, field: str) -> dict[str, Object]:
    return {as_text(each.get(field)): each for each in _objects(status, key)}


def _listed(value: object) -> str:
    """A list with one entry on each line, and no more lines than can be taken in."""
    entries = as_list(value)
    lines = [_line(each) for each in entries[:_MOST_LISTED]]
    if len(entries) > _MOST_LISTED:
        lines.append(f"and {len(entries) - _MOST_LISTED:,} more")
    return "\n".join(lines)


def _figure(value: object) -> str:
    figure = as_number(value)
    return "" if figure is None else number(figure)


def _checkpoint_facts(checkpoint: Object) -> list[LabelledText]:
    asked = as_object(checkpoint.get("asked"))
    asker = filter(None, (_line(asked.get("by")), _line(asked.get("host"))))
    return [
        ("Kind", _line(checkpoint.get("kind"))),
        ("Asked by", " on ".join(asker)),
        ("Changed", _listed(checkpoint.get("changes"))),
        ("Covered files", _listed(checkpoint.get("bind"))),
    ]


def _loop_facts(loop: Object) -> list[LabelledText]:
    direction = _line(loop.get("polarity")).replace("-", " ")
    last = as_object(loop.get("last_measured"))
    measured = (_figure(last.get("value")), _line(last.get("date")))
    return [
        ("Metric", ", ".join(filter(None, (_line(loop.get("metric")), direction)))),
        ("Baseline", _figure(loop.get("baseline"))),
        ("Best", _figure(loop.get("best"))),
        ("Last", ", ".join(filter(None, measured))),
        ("Tries", _figure(loop.get("cycles"))),
    ]


def _claim_facts(claim: Object) -> list[LabelledText]:
    return [
        ("Claim", _line(claim.get("statement"))),
        ("Computed", _line(claim.get("state"))),
        ("Reported", _line(claim.get("reported"))),
        ("Evidence", _line(claim.get("summary"))),
    ]


class _ItemReader:
    """Joins each entry of `attention` to the checkpoint, loop or claim it is about."""

    def __init__(self, status: Object) -> None:
        self._checkpoints = _by(status, "checkpoints", "id")
        self._loops = _by(status, "loops", "domain")
        self._claims = _by(status, "claims", "id")

    def _subject_facts(self, entry: Object) -> list[LabelledText]:
        subject = entry.get("subject")
        target = as_text(entry.get("target"))
        if subject is None:
            # The first release gives only an id, such as `halted:NAME`.
            kind, _, target = as_text(entry.get("id")).partition(":")
            subject = "claims" if kind.startswith("claim") else "loops"
        if subject in ("loops", "gain") and target in self._loops:
            return _loop_facts(self._loops[target])
        if subject == "claims" and target in self._claims:
            return _claim_facts(self._claims[target])
        return []

    def read(self, entry: Object) -> FleetItem:
        checkpoint = self._checkpoints.get(as_text(entry.get("id")), {})
        label = _line(entry.get("label"), _LONGEST_WORD) or "UNKNOWN"
        summary = entry.get("detail")
        if label == "DECIDE":
            summary = checkpoint.get("summary") or summary
        if checkpoint:
            facts = _checkpoint_facts(checkpoint)
        else:
            facts = [*self._subject_facts(entry), ("File", _line(entry.get("path")))]
        facts.append(("Settled by", _line(entry.get("remedy"))))
        item_id = _line(entry.get("id"))
        return FleetItem(
            id=item_id,
            label=label,
            title=_line(entry.get("title")) or item_id,
            summary=_paragraph(summary),
            facts=tuple((name, value) for name, value in facts if value),
            asked_at=clock.parse_time(as_object(checkpoint.get("asked")).get("at")),
            can_be_opened="subject" in entry,
        )


def _attention(status: Object) -> list[Object]:
    """The entries under "Needs you". Without that list, the pending checkpoints."""
    if "attention" in status:
        return _objects(status, "attention")
    return [
        {"id": each.get("id"), "label": "DECIDE", "title": each.get("title")}
        for each in _objects(status, "checkpoints")
        if each.get("state") == "pending"
    ]


def _loop_line(loop: Object) -> LoopLine:
    return LoopLine(
        name=_line(loop.get("domain"), _LONGEST_WORD),
        baseline=as_number(loop.get("baseline")),
        last=as_number(as_object(loop.get("last_measured")).get("value")),
        troubles=tuple(each for each in _LOOP_TROUBLES if loop.get(each) is True),
        shape=_line(loop.get("shape"), _LONGEST_WORD),
    )


def briefing_of(status: Object) -> Briefing:
    """Read a status. This never raises, whatever the status holds."""
    entries = _attention(status)
    return Briefing(
        items=tuple(map(_ItemReader(status).read, entries[:MOST_ITEMS])),
        waiting=len(entries),
        loops=tuple(map(_loop_line, _objects(status, "loops")[:_MOST_LINES])),
        conclusions=tuple(
            _line(claim.get("conclusion") or claim.get("state"), _LONGEST_WORD)
            for claim in _objects(status, "claims")
        ),
        runs=tuple(
            (_line(run.get("state"), _LONGEST_WORD), _line(run.get("title")))
            for run in _objects(status, "runs")[:MOST_ITEMS]
        ),
        last_day=tuple(map(_line, as_list(status.get("last_day"))[:_MOST_LINES])),
        problems=len(as_list(status.get("problems"))),
        is_workspace=status.get("is_workspace") is not False,
    )
