"""What a variant cost, from whichever figures its cost.json files give."""

import re
from collections.abc import Sequence
from pathlib import Path

from ...base.values import Object, as_list, as_number, as_object, as_text, total
from ...base.vocabulary import words_of
from ..layout import COST_FILE
from ..models import Cited
from .documents import Document, DocumentReader

_SECONDS_IN = {
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1),
    **dict.fromkeys(("min", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
}
_NOT_SPEND = re.compile(r"estimat|remain|budget|cap|project|plan|limit|left|per\b")
# Despite its name, this is written afterwards, as a rough figure for what was spent.
_ROUGH_SPEND = "gpu_h_estimate"
_DURATION = re.compile(r"wall|elapsed|duration|time")
_PLAIN_WORDS = {"gpu", "total", "sum", "cost", "wall", "clock", "wallclock", "time"}


def cost_documents(
    reader: DocumentReader, folder: Path, files: Sequence[Path]
) -> list[Document]:
    """The variant's own cost files, or else that of the run with its name."""
    own = [path for path in files if path.name.lower() == COST_FILE]
    folders = {path.parent for path in own}
    # A nested file repeats its parent's, while those side by side are separate steps.
    outermost = [path for path in own if not folders.intersection(path.parents[1:])]
    if outermost:
        documents = [reader.read(path) for path in outermost]
        return [document for document in documents if document]
    runs = reader.source.root / "runs"
    for parent in (runs, runs / "verify"):
        cost = reader.read(parent / folder.name / COST_FILE)
        if cost:
            return [cost]
    return []


def _hours_under(fields: Object, subject: re.Pattern[str]) -> tuple[str, float] | None:
    """The plainest key about `subject` that has a unit of time, with its hours."""
    found: list[tuple[int, str, float]] = []
    for key, written in fields.items():
        words = words_of(key)
        value = as_number(written)
        units = [word for word in words if word in _SECONDS_IN]
        if value is None or not units or not subject.search(key):
            continue
        if _NOT_SPEND.search(" ".join(words)) and key != _ROUGH_SPEND:
            continue
        seconds = _SECONDS_IN[units[0]]
        hours = value if seconds == _SECONDS_IN["h"] else value * seconds / 3600
        further_words = len(set(words) - _PLAIN_WORDS - set(units))
        # Stated hours come before seconds, which may not have been rounded alike.
        rank = 2 * further_words + (seconds != _SECONDS_IN["h"])
        found.append((rank, key, hours))
    if not found:
        return None
    _rank, key, hours = min(found, key=lambda each: each[0])
    return key, hours


def _gpu_count(fields: Object) -> int | None:
    ids = fields.get("gpu_ids")
    if isinstance(ids, list):
        return len(as_list(fields["gpu_ids"])) or None
    return len(re.findall(r"\d+", as_text(ids))) or None


def _gpu_hours_of(fields: Object) -> tuple[str, float] | None:
    """The hours spent, with the fields that give them."""
    stated = _hours_under(fields, re.compile("gpu"))
    if stated:
        return stated
    duration = _hours_under(fields, _DURATION)
    gpus = _gpu_count(fields)
    if duration and gpus:
        key, hours = duration
        return f"{key} × gpu_ids", hours * gpus
    parts = [_gpu_hours_of(as_object(part)) for part in fields.values()]
    summed = total([part[1] if part else None for part in parts])
    if not parts or summed is None:
        return None
    return "*.gpu_hours", summed


def gpu_hours_in(costs: Sequence[Document]) -> Cited[float] | None:
    """The hours in all of a variant's cost files. Unknown if one does not say."""
    found = [_gpu_hours_of(cost.data) for cost in costs]
    known = [each for each in found if each]
    if not known or len(known) < len(found):
        return None
    field = known[0][0]
    if len(known) > 1:
        field += f", summed over {len(known)} files"
    hours = sum(hours for _field, hours in known)
    return Cited(hours, costs[0].path, field, alias=field != "gpu_hours")
