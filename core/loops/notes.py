"""The operator's notes, which steer a loop's proposer from its next edit on."""

from datetime import datetime

from ..base import clock
from ..base.errors import BadInput
from ..base.files.records import Record
from ..base.files.source import Source
from ..base.files.write import append_rows
from ..base.text import printable
from ..workspace.actor import Actor
from .layout import DomainLayout

_MOST_NOTES = 20
_LONGEST_NOTE = 2000


class OperatorNote(Record):
    """A line of a domain's notes.jsonl."""

    text: str
    by: str
    at: datetime
    # Whether it takes back all the notes before it. Then its text may be empty.
    clears: bool = False


def read_notes(source: Source, layout: DomainLayout) -> tuple[OperatorNote, ...]:
    """The latest notes that still stand, the oldest first."""
    notes: list[OperatorNote] = []
    for note in source.records(OperatorNote, layout.notes):
        if note.clears:
            notes.clear()
        if note.text:
            notes.append(note)
    return tuple(notes[-_MOST_NOTES:])


def append_note(layout: DomainLayout, actor: Actor, text: str, *, clears: bool) -> None:
    text = printable(text).strip()
    if not text and not clears:
        raise BadInput("the note is empty; say what the proposer should know")
    if len(text) > _LONGEST_NOTE:
        raise BadInput(
            f"the note is over {_LONGEST_NOTE:,} characters; put it in the goal's file"
        )
    note = OperatorNote(text=text, by=actor.user, at=clock.now(), clears=clears)
    append_rows(layout.notes, note)
