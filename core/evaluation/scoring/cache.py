"""Paid answers, one file each. None is ever overwritten."""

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


class Answer(Record):
    """An entry without `model` is from a judge that was named after its model."""

    judge_name: str
    model: str | None = None
    text_sha256: str
    timestamp: str
    temperature: float | None
    prompt_template_version: str
    response_raw: str
    predicted_label: int
    predicted_proba_class1: float = Field(ge=0, le=1)


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _paths(root: Path, judge: Judge, sha256: str) -> Iterator[Path]:
    """The plain name, then numbered ones for other models and prompts."""
    stem = re.sub(r"^\.|[^\w.-]", "-", judge.name)[:100] + f"__{sha256[:16]}"
    for number in itertools.count(1):
        yield root / JUDGE_CACHE / f"{stem}{'' if number == 1 else f'.{number}'}.json"


def lookup(root: Path, judge: Judge, text: str) -> float | None:
    wanted = _sha256(text), judge.vendor.model, judge.prompt_version
    for index, path in enumerate(_paths(root, judge, wanted[0])):
        if index and not os.path.lexists(path):
            break
        try:
            found = read_record(Answer, path)
        except FileError:
            continue  # a damaged entry is a miss, and stays as it is
        if (
            found
            and (
                found.text_sha256,
                found.model or found.judge_name,
                found.prompt_template_version,
            )
            == wanted
        ):
            return found.predicted_proba_class1
    return None


def store(root: Path, judge: Judge, text: str, reply: str, probability: float) -> None:
    temperature = (
        judge.settings.temperature if judge.settings.kind == "openai" else "omit"
    )
    answer = Answer(
        judge_name=judge.name,
        model=judge.vendor.model,
        text_sha256=_sha256(text),
        timestamp=clock.iso(clock.now()),
        temperature=None if temperature == "omit" else temperature,
        prompt_template_version=judge.prompt_version,
        response_raw=reply,
        predicted_label=int(probability >= 0.5),
        predicted_proba_class1=probability,
    )
    next(
        path
        for path in _paths(root, judge, answer.text_sha256)
        if write_once(path, to_json(answer))
    )
