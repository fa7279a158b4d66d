"""Putting a role's question to the back end that is configured for it.

Every answer but those of the rules is stored under a digest of its question. A resumed
verification therefore never asks the same thing twice.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, cast, get_args

from pydantic import Field

from ...base.errors import BadInput, Unchecked
from ...base.files.records import FORMAT, Record, describe_error, is_empty, read_record
from ...base.files.write import to_json, write_json
from ...base.process import fill_placeholders, run_command
from ...base.progress import Inform
from ...base.values import Object, digest, jsonable
from ...checkpoints.models import Checkpoint, Question
from ...config.load import Config
from ...config.loops import AgentName
from ...config.verify import RoleName
from ...spend import approval
from ...workspace.roots import Workspace
from .. import layout
from ..asking import RESUME_ARGUMENTS, Aborted
from ..records import ReviewItem, ReviewPlan
from ..synopses import review_synopsis
from .llm_backend import LlmBackend
from .questions import Undecided
from .schema import answer_schema
from .table import A, Q, Role

_DIGEST_CHARACTERS = 32
_LONGEST_AGENT_NAME = 120
_ON_AUDIT_CHECKS = "Tick what you can vouch for. A check left unticked fails its audit."


class RoleFailed(Unchecked):
    """A back end gave no usable answer."""


class _StoredAnswer(Record):
    """One file of verify/.answers/."""

    backend: str
    model: str | None = None
    answer: Any
    # Of the files that the operator vouched for. An older release recorded none.
    files_digest: str = Field(default="", exclude_if=is_empty)


@dataclass(frozen=True)
class Answered(Generic[A]):
    """A role's answer, and who gave it."""

    answer: A
    backend: str
    # The model's name, the agent's command line, or the name of the operator.
    model: str | None = None

    @property
    def author(self) -> Object:
        """Who answered, as the fields of a JSON file."""
        return {"backend": self.backend, "model": self.model}

    @property
    def byline(self) -> str:
        """Who answered, as words of a report."""
        if self.model:
            return f"{self.backend} ({self.model})"
        return self.backend


class RoleBackends:
    """Gets the roles' questions answered for one verification."""

    def __init__(
        self,
        workspace: Workspace,
        config: Config,
        verification_id: str,
        ask: approval.Ask,
        inform: Inform,
    ) -> None:
        self._workspace = workspace
        self._config = config
        self._settings = config.verify
        self._verification_id = verification_id
        self._ask_operator = ask
        self._llm = LlmBackend(workspace, config, verification_id, ask, inform)

    def backend(self, role: Role[Any, Any]) -> str:
        """Return the name of the back end that is configured for a role."""
        return self._settings.roles.get(role.name, self._settings.backend)

    def is_a_model(self, role: Role[Any, Any]) -> bool:
        """Whether a model or an agent answers for a role."""
        return self.backend(role) not in ("rules", "operator")

    def ask(self, role: Role[Q, A], question: Q, about: str) -> Answered[A]:
        """Get a checked answer. `about` names the claim or variant, for messages.

        What the rules cannot decide goes to the operator.
        """
        backend = self.backend(role)
        undecided: Undecided | None = None
        if backend == "rules":
            try:
                return Answered(role.accept(question, role.rules(question)), "rules")
            except Undecided as error:
                backend = "operator"
                undecided = error

        # Who answers is part of the key, so another model or agent is asked afresh.
        if backend == "llm":
            answerer = self._llm.model
            fetch = partial(self._from_llm, role, question)
        elif backend == "command":
            answerer = self._settings.agent
            fetch = partial(self._from_command, role, question)
        elif backend in get_args(AgentName):
            answerer = self._settings.agent_options
            fetch = partial(self._from_agent, cast(AgentName, backend), role, question)
        else:
            answerer = None
            fetch = partial(self._from_operator, role, question, about, undecided)

        try:
            stored = self._recall_or([role.name, backend, answerer, question], fetch)
            answer = role.accept(question, stored.answer)
        except (ValueError, RoleFailed) as error:
            failure = f"the {role.name} role ({backend}) failed for {about}"
            raise RoleFailed(f"{failure}: {describe_error(error)}") from error
        return Answered(answer, stored.backend, stored.model)

    def confirm(
        self,
        title: str,
        items: list[ReviewItem],
        role: RoleName = "audit",
        detail: str = _ON_AUDIT_CHECKS,
        file_digests: Sequence[dict[str, str]] = (),
    ) -> set[str]:
        """Put many items to the operator at once. Return the confirmed ids.

        An earlier answer stands only while the `file_digests` are the same.
        """
        plan = ReviewPlan(role=role, items=items)
        fetch = partial(self._confirmation, title, detail, plan)
        files_digest = digest(file_digests) if file_digests else ""
        stored = self._recall_or(["confirm", title, items], fetch, files_digest)
        return set(stored.answer)

    def finish(self, *, for_good: bool) -> None:
        """Post the model's costs. `for_good` also gives up the rest of the cap."""
        if for_good:
            self._llm.close_account()
        else:
            self._llm.post_costs()

    def _recall_or(
        self, key: object, fetch: Callable[[], _StoredAnswer], files_digest: str = ""
    ) -> _StoredAnswer:
        """Return the answer that is stored under `key`, or fetch one and store it."""
        name = digest(key)[:_DIGEST_CHARACTERS]
        path = self._workspace.root / layout.ANSWERS / f"{name}.json"
        stored = read_record(_StoredAnswer, path)
        if stored is None or stored.files_digest not in ("", files_digest):
            stored = fetch().model_copy(update={"files_digest": files_digest})
            write_json(path, stored)
        return stored

    def _approved_review(self, title: str, detail: str, plan: ReviewPlan) -> Checkpoint:
        """Open a `review` checkpoint, and return it once it has been approved."""
        question = Question(
            kind="review",
            title=title,
            detail=detail,
            plan=jsonable(plan),
            resume=RESUME_ARGUMENTS,
            synopsis=review_synopsis(plan),
        )
        checkpoint = self._ask_operator(lambda: question, self._verification_id)
        if not checkpoint.approved:
            raise Aborted(checkpoint)
        return checkpoint

    def _confirmation(self, title: str, detail: str, plan: ReviewPlan) -> _StoredAnswer:
        answer: Any = self._approved_review(title, detail, plan).answer or {}
        all_ids = [item.id for item in plan.items]
        confirmed = answer.get("confirmed", all_ids)
        return _StoredAnswer(backend="operator", answer=confirmed)

    def _from_operator(
        self, role: Role[Q, A], question: Q, about: str, undecided: Undecided | None
    ) -> _StoredAnswer:
        try:
            suggestion = role.rules(question)
        except Undecided:
            suggestion = None
        plan = ReviewPlan(
            role=role.name,
            question=question,
            answer_schema=answer_schema(role.answer),
            suggestion=suggestion,
        )
        detail = role.instructions
        if undecided is not None:
            detail = (
                f"The rules cannot answer: {undecided}. "
                "Answer here, or mend that and run `gatedeck verify --resume`."
                f"\n\n{role.instructions}"
            )
        title = f"Answer the {role.name} question for {about}"
        checkpoint = self._approved_review(title, detail, plan)

        given = suggestion if checkpoint.answer is None else checkpoint.answer
        operator = checkpoint.decision.decided.by if checkpoint.decision else None
        answer = role.accept(question, given)
        return _StoredAnswer(backend="operator", model=operator, answer=answer)

    def _from_command(self, role: Role[Q, A], question: Q) -> _StoredAnswer:
        from ...llm.answers import json_in

        agent = self._settings.agent
        if agent is None:
            raise BadInput(
                f"the {role.name} role uses the command back end; "
                "set agent = [...] under [verify]"
            )
        request = {
            "format": FORMAT,
            "role": role.name,
            "instructions": role.model_instructions,
            "question": question,
            "answer_schema": answer_schema(role.answer),
        }
        result = run_command(
            fill_placeholders(agent, {"role": role.name}),
            self._workspace.root,
            self._settings.agent_timeout_seconds,
            stdin=to_json(request),
        )
        if result.failure:
            raise RoleFailed(f"{agent[0]} {result.summary}")
        answer = role.accept(question, json_in(result.stdout))
        agent_name = " ".join(agent)[:_LONGEST_AGENT_NAME]
        return _StoredAnswer(backend="command", model=agent_name, answer=answer)

    def _from_agent(
        self, agent: AgentName, role: Role[Q, A], question: Q
    ) -> _StoredAnswer:
        from .agent_backend import AgentBackend

        backend = AgentBackend(self._workspace, self._config, self._verification_id)
        answer = backend.answer(agent, role, question)
        options = " ".join(self._settings.agent_options)[:_LONGEST_AGENT_NAME]
        return _StoredAnswer(backend=agent, model=options or None, answer=answer)

    def _from_llm(self, role: Role[Q, A], question: Q) -> _StoredAnswer:
        from ...llm.models import CallFailed

        try:
            answer = self._llm.answer(role, question)
        except CallFailed as failure:
            raise RoleFailed(str(failure)) from failure
        return _StoredAnswer(backend="llm", model=self._llm.model, answer=answer)
