"""The judges' answers and refusals, in a file each.

They were paid for, so none is overwritten.
"""

import hashlib
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, TypeVar

from pydantic import Field

from ...base import clock
from ...base.errors import FileError
from ...base.files.records import Record, read_record
from ...base.files.write import to_json, write_once
from ...base.values import Object
from ...llm.models import Reply
from ...llm.vendors import TypicalUsage
from ..layout import JUDGE_CACHE
from .judge import Judge

_MAX_NAME_LENGTH = 100
_REFUSAL_MARK = ".refused"
# The files are named by a hash, so the first ones are a fair sample.
_MOST_CALLS_OBSERVED = 200
_MOST_FILES_OBSERVED = 5000


class _CacheEntry(Record):
    """Who was asked what about one text."""

    judge_name: str
    model: str | None = None  # absent where the judge was named after its model
    text_sha256: str
    timestamp: str
    temperature: float | None
    prompt_template_version: str

    def is_from(self, judge: Judge) -> bool:
        """Whether the same model was asked the same question."""
        is_same_model = (self.model or self.judge_name) == judge.vendor.model
        return is_same_model and self.prompt_template_version == judge.prompt_version


class CachedAnswer(_CacheEntry):
    """What a judge replied about one text."""

    response_raw: str
    predicted_label: int
    predicted_proba_class1: float = Field(ge=0, le=1)
    # What the call took, if the vendor said.
    prompt_bytes: int | None = Field(default=None, ge=0)
    input_tokens: float | None = Field(default=None, ge=0)
    output_tokens: float | None = Field(default=None, ge=0)


class CachedRefusal(_CacheEntry):
    """A text that the judge, or a content filter in front of it, would not rate."""

    reason: str


EntryT = TypeVar("EntryT", bound=_CacheEntry)


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _prefix(judge: Judge) -> str:
    safe_name = re.sub(r"^\.|[^\w.-]", "-", judge.name)[:_MAX_NAME_LENGTH]
    return f"{safe_name}__"


def _paths(root: Path, judge: Judge, text: str, mark: str) -> Iterator[Path]:
    """Yield, without end, the files that may hold what a judge said about a text.

    The first entry gets the plain name. One from another model or prompt is numbered.
    """
    stem = f"{_prefix(judge)}{_sha256(text)[:16]}"
    yield root / JUDGE_CACHE / f"{stem}{mark}.json"
    for number in itertools.count(2):
        yield root / JUDGE_CACHE / f"{stem}.{number}{mark}.json"


def _read_entry(model: type[EntryT], path: Path) -> EntryT | None:
    try:
        return read_record(model, path)
    except FileError:
        return None  # a damaged entry is a miss, and stays as it is


def _entries(
    model: type[EntryT], root: Path, judge: Judge, text: str, mark: str = ""
) -> Iterator[EntryT]:
    """Yield what the same model said about this text under the same prompt."""
    for index, path in enumerate(_paths(root, judge, text, mark)):
        is_numbered = index > 0
        if is_numbered and not os.path.lexists(path):
            return
        entry = _read_entry(model, path)
        if entry and entry.text_sha256 == _sha256(text) and entry.is_from(judge):
            yield entry


def lookup(root: Path, judge: Judge, text: str) -> CachedAnswer | CachedRefusal | None:
    """Find the judge's answer about a text, or else its refusal."""
    for answer in _entries(CachedAnswer, root, judge, text):
        if judge.can_reuse(answer.response_raw):
            return answer
    return next(_entries(CachedRefusal, root, judge, text, _REFUSAL_MARK), None)


def _entry_fields(judge: Judge, text: str) -> Object:
    return {
        "judge_name": judge.name,
        "model": judge.vendor.model,
        "text_sha256": _sha256(text),
        "timestamp": clock.iso(clock.now()),
        "temperature": judge.temperature,
        "prompt_template_version": judge.prompt_version,
    }


def _write_under_first_free(paths: Iterator[Path], entry: _CacheEntry) -> None:
    for path in paths:
        if write_once(path, to_json(entry)):
            return


def store(
    root: Path, judge: Judge, text: str, reply: Reply, probability: float
) -> None:
    input_tokens, output_tokens = reply.tokens or (None, None)
    answer = CachedAnswer(
        **_entry_fields(judge, text),
        response_raw=reply.text,
        predicted_label=int(probability >= 0.5),
        predicted_proba_class1=probability,
        prompt_bytes=judge.prompt(text).size,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
    )
    _write_under_first_free(_paths(root, judge, text, mark=""), answer)


def store_refusal(root: Path, judge: Judge, text: str, reason: str) -> None:
    refusal = CachedRefusal(**_entry_fields(judge, text), reason=reason)
    _write_under_first_free(_paths(root, judge, text, _REFUSAL_MARK), refusal)


class ObservedUsage(NamedTuple):
    """The tokens that a judge's earlier calls took, and how many calls those are."""

    usage: TypicalUsage
    calls: int


def _answers_with_usage(root: Path, judge: Judge) -> Iterator[CachedAnswer]:
    paths = sorted((root / JUDGE_CACHE).glob(f"{_prefix(judge)}*.json"))
    for path in paths[:_MOST_FILES_OBSERVED]:
        answer = _read_entry(CachedAnswer, path)
        if (
            answer
            and answer.is_from(judge)
            and answer.prompt_bytes
            and answer.input_tokens
        ):
            yield answer


def observed_usage(root: Path, judge: Judge) -> ObservedUsage | None:
    """Average the judge's cached answers, whichever file their texts came from."""
    answers = list(
        itertools.islice(_answers_with_usage(root, judge), _MOST_CALLS_OBSERVED)
    )
    if not answers:
        return None
    input_tokens = sum(answer.input_tokens or 0 for answer in answers)
    prompt_bytes = sum(answer.prompt_bytes or 0 for answer in answers)
    answer_tokens = fmean(answer.output_tokens or 0 for answer in answers)
    usage = TypicalUsage(input_tokens / prompt_bytes, answer_tokens)
    return ObservedUsage(usage, len(answers))
