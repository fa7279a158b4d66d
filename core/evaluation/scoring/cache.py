"""The judges' answers, in a file each. They were paid for, so none is overwritten."""

import hashlib
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from ...base import clock
from ...base.errors import FileError
from ...base.files.records import Record, read_record
from ...base.files.write import to_json, write_once
from ..layout import JUDGE_CACHE
from .judge import Judge

_MAX_NAME_LENGTH = 100


class CachedAnswer(Record):
    """What a judge replied about one text."""

    judge_name: str
    model: str | None = None  # absent where the judge was named after its model
    text_sha256: str
    timestamp: str
    temperature: float | None
    prompt_template_version: str
    response_raw: str
    predicted_label: int
    predicted_proba_class1: float = Field(ge=0, le=1)


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _paths(root: Path, judge: Judge, text_sha256: str) -> Iterator[Path]:
    """Yield, without end, the files that may hold a judge's answer about a text.

    The first answer gets the plain name. One from another model or prompt is numbered.
    """
    safe_name = re.sub(r"^\.|[^\w.-]", "-", judge.name)[:_MAX_NAME_LENGTH]
    stem = f"{safe_name}__{text_sha256[:16]}"
    yield root / JUDGE_CACHE / f"{stem}.json"
    for number in itertools.count(2):
        yield root / JUDGE_CACHE / f"{stem}.{number}.json"


def _matches(answer: CachedAnswer, judge: Judge, text_sha256: str) -> bool:
    return (
        answer.text_sha256 == text_sha256
        and (answer.model or answer.judge_name) == judge.vendor.model
        and answer.prompt_template_version == judge.prompt_version
    )


def lookup(root: Path, judge: Judge, text: str) -> float | None:
    """Find the score that the same model gave this text under the same prompt."""
    text_sha256 = _sha256(text)
    for index, path in enumerate(_paths(root, judge, text_sha256)):
        is_numbered = index > 0
        if is_numbered and not os.path.lexists(path):
            break
        try:
            answer = read_record(CachedAnswer, path)
        except FileError:
            continue  # a damaged entry is a miss, and stays as it is
        if answer and _matches(answer, judge, text_sha256):
            return answer.predicted_proba_class1
    return None


def _temperature_sent(judge: Judge) -> float | None:
    settings = judge.settings
    if settings.kind != "openai" or settings.temperature == "omit":
        return None
    return settings.temperature


def store(root: Path, judge: Judge, text: str, reply: str, probability: float) -> None:
    """Keep an answer under the first name that is free."""
    answer = CachedAnswer(
        judge_name=judge.name,
        model=judge.vendor.model,
        text_sha256=_sha256(text),
        timestamp=clock.iso(clock.now()),
        temperature=_temperature_sent(judge),
        prompt_template_version=judge.prompt_version,
        response_raw=reply,
        predicted_label=int(probability >= 0.5),
        predicted_proba_class1=probability,
    )
    for path in _paths(root, judge, answer.text_sha256):
        if write_once(path, to_json(answer)):
            return
