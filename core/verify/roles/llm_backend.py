"""The `llm` back end: a model answers, within a cap that the operator approves.

`core.llm` is imported where it is used, since most verifications call no model.
"""

import math
import os
from functools import cached_property, partial
from typing import TYPE_CHECKING

from ...base.errors import BadInput
from ...base.progress import Inform
from ...base.values import digest, jsonable
from ...checkpoints.models import Question
from ...config.load import Config
from ...spend import approval
from ...spend.account import Account, CapReached
from ...workspace.roots import Workspace
from ..asking import RESUME_ARGUMENTS
from .table import A, Q, Role

if TYPE_CHECKING:
    from ...llm.models import Prompt
    from ...llm.vendors import Vendor

# What these calls are listed under, in a spend plan and in the cost ledger.
_SPEND_NAME = "verify"
_JOB_DIGEST_CHARACTERS = 8


def _round_up_to_cents(dollars: float) -> float:
    return math.ceil(dollars * 100) / 100


class LlmBackend:
    """The configured model, and the account that its calls are charged to."""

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
        self._verification_id = verification_id
        self._ask_operator = ask
        self._inform = inform
        # None until a call has to be paid for.
        self._account: Account | None = None

    @property
    def model(self) -> str:
        """The model's name, or "" if none is configured."""
        return self._config.llm.model or os.environ.get("LLM_MODEL", "")

    def answer(self, role: Role[Q, A], question: Q) -> A:
        """Ask the model, and the operator whenever money is needed for that.

        Raises CallFailed if the model gives no usable answer.
        """
        from ...llm.answers import json_in
        from ...llm.calls import call
        from .prompts import prompt_for

        def parse(text: str) -> A:
            return role.accept(question, json_in(text))

        vendor = self._vendor
        prompt = prompt_for(role, question)
        make_question = partial(self._spend_question, prompt)
        while True:
            if not vendor.is_free and self._account is None:
                self._account = approval.obtain_account(
                    self._workspace, self._job(), make_question, self._ask_operator
                )
            try:
                return call(self._account, vendor, prompt, parse, _SPEND_NAME)
            except CapReached:
                # With the account closed, the next turn asks for a new cap.
                self.close_account()
                self._account = None

    def post_costs(self) -> None:
        """Write what has been spent to the cost ledger, and keep the account open."""
        if self._account:
            self._account.post()

    def close_account(self) -> None:
        """Write what has been spent to the cost ledger, and give up the rest."""
        # An earlier process may have opened an account that this one never needed.
        account = self._account or approval.open_account(self._workspace, self._job())
        if account:
            account.close()

    def _job(self) -> str:
        """Name what an approval is for, so that a new model or price needs another."""
        price = self._config.spend.prices.get(self.model)
        terms = digest([self.model, price])[:_JOB_DIGEST_CHARACTERS]
        return f"{self._verification_id}-{terms}"

    @cached_property
    def _vendor(self) -> "Vendor":
        from ...llm.vendors import Vendor

        if not self.model:
            raise BadInput(
                "the llm back end needs a model; set model under [llm], or LLM_MODEL"
            )
        settings = self._config.llm
        base_url = settings.base_url or os.environ.get("LLM_BASE_URL")
        api_key_env = settings.api_key_env or None
        if api_key_env is None and "LLM_API_KEY" in os.environ:
            api_key_env = "LLM_API_KEY"
        endpoint = settings.model_copy(
            update={"base_url": base_url, "api_key_env": api_key_env}
        )
        price = approval.price_of(self._workspace, self.model)
        vendor = Vendor(
            settings.provider, self.model, endpoint, settings.max_tokens, price
        )
        vendor.require_ready()
        # A free model has no approval screen that would say it.
        if vendor.is_free and vendor.destination.key_warning:
            self._inform(f"warning: {vendor.destination.key_warning}")
        return vendor

    def _spend_question(self, prompt: "Prompt") -> Question:
        vendor = self._vendor
        # A cap that this one call could exceed would be reached at once.
        cap = max(self._config.llm.cap, _round_up_to_cents(vendor.worst_case(prompt)))
        item = vendor.spend_item(_SPEND_NAME)
        return Question(
            kind="spend",
            title=f"Let the verification call {vendor.model}",
            detail=(
                "The number of calls depends on the answers. "
                "At the cap, the verification asks again."
            ),
            plan=jsonable(approval.SpendPlan(items=[item], cap=cap)),
            resume=RESUME_ARGUMENTS,
        )
