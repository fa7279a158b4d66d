"""The back ends `claude`, `codex` and `aider`: a coding agent answers, read-only."""

import tempfile
from pathlib import Path

from ...base.files.write import write_atomic
from ...base.process import CommandResult, fill_placeholders, run_command
from ...config.load import Config
from ...config.loops import AgentName
from ...llm.agent_budget import AgentBudget, AgentLimits, require_known_cost
from ...llm.agents import PRESETS, failure_of
from ...llm.answers import json_in
from ...workspace.roots import Workspace
from .prompts import prompt_for
from .table import A, Q, Role


class AgentBackend:
    """Runs an agent's preset on a question, and books what that cost."""

    def __init__(
        self, workspace: Workspace, config: Config, verification_id: str
    ) -> None:
        self._workspace = workspace
        self._config = config
        self._settings = config.verify
        self._verification_id = verification_id

    def answer(self, agent: AgentName, role: Role[Q, A], question: Q) -> A:
        """Raises ValueError if it gives no usable answer, and Refused at `max_usd`."""
        prompt = prompt_for(role, question)
        text = f"{prompt.system}\n\nThe user's message:\n{prompt.user}"
        return role.accept(question, json_in(self._ask(agent, text)))

    def _ask(self, agent: AgentName, prompt: str) -> str:
        settings = self._settings
        require_known_cost(self._config, agent, settings.max_usd)
        limits = AgentLimits(settings.max_usd, settings.max_usd_per_question)
        target = f"{agent} in verify"
        budget = AgentBudget(self._workspace, self._verification_id, target, limits)
        budget.settle_interrupted()

        reservation = budget.reserve(usual_cost=0)
        outcome = self._run(agent, prompt, reservation.usd)
        price = self._config.spend.known_price(agent)
        reply = PRESETS[agent].read_reply(outcome.stdout, price)
        budget.settle(reservation, reply.usd if outcome.started else 0)
        budget.post()

        failure = failure_of(outcome, reply)
        if failure:
            raise ValueError(f"{agent} {failure}")
        return reply.text

    def _run(self, agent: AgentName, prompt: str, budget: float) -> CommandResult:
        command = [*PRESETS[agent].read_only_command, *self._settings.agent_options]
        with tempfile.TemporaryDirectory() as folder:
            prompt_file = Path(folder) / "prompt.md"
            write_atomic(prompt_file, prompt)
            values = {"prompt_file": str(prompt_file), "budget": f"{budget:g}"}
            return run_command(
                fill_placeholders(command, values),
                cwd=self._workspace.root,
                timeout=self._settings.agent_timeout_seconds,
                stdin="" if "{prompt_file}" in command else prompt,
                # An agent that gets SIGTERM does not say what it has spent.
                interrupt_first=True,
            )
