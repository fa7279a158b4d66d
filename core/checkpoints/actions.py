"""Asking, deciding and collecting. Each step creates one file, so the first writer wins."""

import itertools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..base import clock
from ..base.errors import BadInput, Refused, Waiting
from ..base.files.locks import hold
from ..base.files.read import parse_json
from ..base.files.source import Source
from ..base.files.write import to_json, write_once
from ..base.git import Git
from ..base.text import redact, slug
from ..workspace.notify import notify
from ..workspace.roots import Workspace, at_terminal, host, user
from . import read
from .models import (
    ApproveOrReject,
    Checkpoint,
    Decision,
    Question,
    Receipt,
    Request,
    Signature,
)

POLL_SECONDS = 0.2


def _sign(workspace: Workspace) -> Signature:
    return Signature(
        by=user(), at=clock.now(), host=host(), commit=Git(workspace.root).head()
    )


def _close(workspace: Workspace, checkpoint_id: str, **fields: Any) -> bool:
    receipt = Receipt(closed=_sign(workspace), **fields)
    return write_once(
        read.folder_of(workspace, checkpoint_id) / "receipt.json", to_json(receipt)
    )


def _seal_if_stale(workspace: Workspace, checkpoint: Checkpoint) -> None:
    """Record the change, so that undoing the edit does not revive the checkpoint."""
    if checkpoint.state == "stale" and not checkpoint.receipt:
        _close(
            workspace, checkpoint.id, outcome="stale", changes=list(checkpoint.changes)
        )


def withdraw(workspace: Workspace, checkpoint_id: str) -> None:
    workspace.require_writable()
    checkpoint = read.get(workspace, checkpoint_id)
    _seal_if_stale(workspace, checkpoint)
    if (
        not _close(workspace, checkpoint_id, outcome="withdrawn")
        and checkpoint.state != "stale"
    ):
        raise Refused(f"{checkpoint_id} is already {checkpoint.state}")


def withdraw_others(workspace: Workspace, resume: list[str], keep: str = "") -> None:
    """One command waits on one question at a time, so its earlier unused ones are void."""
    for other in read.load_all(workspace, Source(workspace.root)):
        if other.request.resume == resume and other.id != keep and not other.receipt:
            _seal_if_stale(workspace, other)
            _close(workspace, other.id, outcome="withdrawn")


def decide(
    workspace: Workspace,
    checkpoint_id: str,
    verdict: ApproveOrReject,
    note: str = "",
    answer: Any = None,
) -> Checkpoint:
    workspace.require_writable()
    workspace.require_operator("decide a checkpoint")
    checkpoint = read.get(workspace, checkpoint_id)
    _seal_if_stale(workspace, checkpoint)
    if checkpoint.state == "stale":
        raise Refused(
            f"{checkpoint_id} is stale ({'; '.join(checkpoint.changes)}); it must be asked anew"
        )
    decision = Decision(
        verdict=verdict,
        note=note,
        answer=answer,
        digest=checkpoint.request.digest,
        terminal=at_terminal(),
        decided=_sign(workspace),
    )
    path = read.folder_of(workspace, checkpoint_id) / "decision.json"
    if checkpoint.state != "pending" or not write_once(path, to_json(decision)):
        current = read.get(workspace, checkpoint_id)
        who = f", decided by {current.decision.decided.by}" if current.decision else ""
        raise Refused(f"{checkpoint_id} is already {current.state}{who}")
    return Checkpoint(checkpoint.request, decision, None, ())


def _bound(workspace: Workspace, question: Question) -> Question:
    """The question exactly as it will read back from disk, with its inputs hashed."""
    for name in question.bind:
        if not (workspace.root / name).exists():
            raise BadInput(f"cannot bind {name}: there is no such file")
        if read.folder_of(workspace).is_relative_to(workspace.root / name):
            raise BadInput(
                f"cannot bind {name}: it holds the checkpoint itself; bind scripts and configs"
            )
    source = Source(workspace.root)
    inputs = read.hash_inputs(source, question.bind)
    source.raise_first_problem()
    stored = redact(to_json(question.model_copy(update={"inputs": inputs})))
    return Question.model_validate(parse_json(stored, Path("the plan")))


def _announce(workspace: Workspace, request: Request) -> None:
    for other in read.load_all(workspace, Source(workspace.root)):
        if (other.request.kind, other.request.title) == (request.kind, request.title):
            _seal_if_stale(workspace, other)
    if request.resume:
        withdraw_others(workspace, request.resume, keep=request.id)
    body = f"A {request.kind} checkpoint waits. Open the console, or: gatedeck approve {request.id}"
    notify(workspace, "checkpoint", request.id, request.title, body)


def open_request(workspace: Workspace, question: Question, run_id: str) -> Checkpoint:
    """Join the identical open request, or the one that `run_id` collected, or else make a new one."""
    workspace.prepare()
    question = _bound(workspace, question)
    fingerprint = question.fingerprint()
    stem = f"{slug(question.kind, words=3)}-{fingerprint[:8]}"
    for repeat in itertools.count(1):
        checkpoint_id = stem if repeat == 1 else f"{stem}-{repeat}"
        path = read.folder_of(workspace, checkpoint_id) / "request.json"
        if not path.exists():
            request = Request(
                **dict(question),
                id=checkpoint_id,
                digest=fingerprint,
                asked=_sign(workspace),
            )
            if write_once(path, to_json(request)):
                _announce(workspace, request)
        checkpoint = read.get(workspace, checkpoint_id)
        if checkpoint.request.digest == fingerprint and (
            not checkpoint.receipt
            or (checkpoint.approved and checkpoint.receipt.run_id == run_id)
        ):
            return checkpoint
    raise AssertionError("unreachable")


def _await_change(
    workspace: Workspace, checkpoint_id: str, deadline: float | None
) -> Checkpoint:
    source = Source(workspace.root)
    with hold(read.waiting_lock(workspace, checkpoint_id), wait=False):
        while (
            checkpoint := read.get(workspace, checkpoint_id, source)
        ).state == "pending":
            if deadline is not None and time.monotonic() >= deadline:
                raise Waiting(checkpoint_id)
            time.sleep(POLL_SECONDS)
    return checkpoint


def ask(
    workspace: Workspace,
    make_question: Callable[[], Question],
    run_id: str,
    *,
    timeout: float | None = None,
    inform: Callable[[str], None] = lambda _: None,
) -> Checkpoint:
    """Block until this asker has collected a decision. Silence raises `Waiting` after `timeout`.

    `run_id` is chosen beforehand: asking again with it returns the approval it already collected. When
    the inputs change, or another asker collects first, the question is made and asked anew.
    """
    deadline = None if timeout is None else time.monotonic() + timeout
    while True:
        checkpoint = open_request(workspace, make_question(), run_id)
        if checkpoint.receipt:
            return checkpoint
        if checkpoint.state == "pending":
            inform(
                f"waiting for the operator: {checkpoint.id} ({checkpoint.request.title})"
            )
        checkpoint = _await_change(workspace, checkpoint.id, deadline)
        if checkpoint.state == "withdrawn":
            raise Refused(f"{checkpoint.id} was withdrawn")
        if checkpoint.state == "stale":
            _seal_if_stale(workspace, checkpoint)
            inform(
                f"{checkpoint.id} is stale ({'; '.join(checkpoint.changes)}); asking anew"
            )
            time.sleep(5 * POLL_SECONDS)  # an editor's save may take several steps
        elif not checkpoint.receipt and _close(
            workspace, checkpoint.id, outcome="collected", run_id=run_id
        ):
            return read.get(workspace, checkpoint.id)
