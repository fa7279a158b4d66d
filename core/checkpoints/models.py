"""The three files of a checkpoint, and the state that follows from them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from ..base.files.records import Model, Record
from ..base.values import Object, digest, jsonable

CheckpointState = Literal[
    "pending", "approved", "rejected", "used", "stale", "withdrawn"
]
ApproveOrReject = Literal["approve", "reject"]


class Signature(Model):
    """Who, when, on which host and commit."""

    by: str
    at: datetime
    host: str
    commit: str | None


class Question(Model):
    """`inputs` maps each bound path to its SHA-256. `resume` is the gatedeck command that acts on the answer."""

    kind: str
    title: str
    detail: str = ""
    plan: Any = None
    bind: list[str] = []
    inputs: dict[str, str] = {}
    resume: list[str] = []

    def fingerprint(self) -> str:
        return digest(
            [
                self.kind,
                self.title,
                self.detail,
                self.plan,
                self.bind,
                self.inputs,
                self.resume,
            ]
        )


class Request(Record, Question):
    id: str
    digest: str
    asked: Signature


class Decision(Record):
    verdict: ApproveOrReject
    note: str = ""
    answer: Any = None
    digest: str
    terminal: bool
    decided: Signature


class Receipt(Record):
    """The one way in which a checkpoint ends. Sharing a file means that it cannot be both used and stale."""

    outcome: Literal["collected", "stale", "withdrawn"]
    run_id: str | None = None
    changes: list[str] = []
    closed: Signature


@dataclass(frozen=True)
class Checkpoint:
    request: Request
    decision: Decision | None
    receipt: Receipt | None
    changes: tuple[str, ...]

    @property
    def id(self) -> str:
        return self.request.id

    @property
    def approved(self) -> bool:
        return self.decision is not None and self.decision.verdict == "approve"

    @property
    def answer(self) -> Any:
        return self.decision.answer if self.decision else None

    @property
    def note(self) -> str:
        return self.decision.note if self.decision else ""

    @property
    def rejection(self) -> str:
        return f"the operator rejected {self.id}{f': {self.note}' if self.note else ''}"

    @property
    def state(self) -> CheckpointState:
        if self.decision and not self.approved:
            return "rejected"
        if self.receipt:
            return (
                "used" if self.receipt.outcome == "collected" else self.receipt.outcome
            )
        if self.changes:
            return "stale"
        return "approved" if self.decision else "pending"

    def as_json(self) -> Object:
        request, decision = self.request, self.decision
        return jsonable(
            {
                "id": self.id,
                "kind": request.kind,
                "title": request.title,
                "state": self.state,
                "decision": decision.verdict if decision else None,
                "note": self.note,
                "answer": self.answer,
                "asked": request.asked,
                "decided": decision.decided if decision else None,
                "terminal": decision.terminal if decision else None,
                "bind": request.bind,
                "changes": self.changes,
                "run_id": self.receipt.run_id if self.receipt else None,
            }
        )
