"""Running the proposer: the agent or script that makes one edit in each cycle."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...base.environment import RUN_VARIABLE
from ...base.files.write import to_json, write_atomic
from ...base.process import (
    CommandResult,
    fill_placeholders,
    fill_whole_arguments,
    run_command,
)
from ...base.text import one_line
from ...base.values import Object
from ...llm.agents import PRESETS, AgentReply, failure_of
from ..gate.contract import Contract
from .branch import PROPOSER_COMMITTER
from .brief import SUMMARY_LABEL, prompt_for

_LONGEST_DESCRIPTION = 72
_SUMMARY = re.compile(rf"^\W*{SUMMARY_LABEL}[*_ ]*(.+?)[*_ \r]*$", re.MULTILINE)


@dataclass(frozen=True)
class ProposerCall:
    """Where and how one run of the proposer takes place."""

    # The folder for the brief and the prompt as files. It is outside the work tree.
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict[str, str])
    log: Path | None = None
    on_start: Callable[[int], None] | None = None
    # The most that an agent may spend, in US dollars.
    budget: float = 0


@dataclass(frozen=True)
class Proposal:
    """How a run of the proposer ended. The edit itself is in the work tree."""

    # The proposer's own account of its edit.
    description: str
    # Empty if it ended well. Otherwise it completes the sentence "the proposer …".
    failure: str
    # The end of what it printed.
    output: str
    # What an agent says that it cost. None if that is not known.
    usd: float | None = None


def proposer_command(contract: Contract) -> list[str]:
    """The proposer's command, with its placeholders."""
    settings = contract.settings
    if settings.agent:
        return [*PRESETS[settings.agent].command, *settings.agent_options]
    return settings.propose or []


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def _of_script(outcome: CommandResult) -> Proposal:
    description = one_line(_last_line(outcome.stdout), _LONGEST_DESCRIPTION)
    failure = outcome.summary if outcome.failure else ""
    return Proposal(description, failure, outcome.output)


def _of_agent(outcome: CommandResult, reply: AgentReply) -> Proposal:
    summaries = _SUMMARY.findall(reply.text) or [_last_line(reply.text)]
    failure = failure_of(outcome, reply)
    return Proposal(
        description="" if failure else one_line(summaries[-1], _LONGEST_DESCRIPTION),
        failure=failure,
        output=outcome.output,
        usd=reply.usd if outcome.started else 0,
    )


def _filled(
    contract: Contract, command: list[str], values: dict[str, str]
) -> list[str]:
    if contract.settings.fills_inline_scripts:
        return fill_placeholders(command, values)
    usual = {name: values[name] for name in ("domain", "iteration", "worst_item")}
    # Each argument is filled once, so that no value is searched for placeholders.
    whole = fill_whole_arguments(command, values)
    return [
        filled if filled != part else fill_placeholders([part], usual)[0]
        for part, filled in zip(command, whole, strict=True)
    ]


def run_proposer(contract: Contract, brief: Object, call: ProposerCall) -> Proposal:
    """Let the proposer edit the work tree."""
    agent = contract.settings.agent
    command = proposer_command(contract)
    prompt = prompt_for(brief)
    # Each is both a {placeholder} in the command and a GATEDECK_ variable.
    values = {
        "domain": contract.domain,
        "iteration": str(brief["iteration"]),
        "worst_item": brief["worst_item"],
        "brief": str(call.folder / "brief.json"),
        "prompt_file": str(call.folder / "prompt.md"),
    }
    write_atomic(Path(values["brief"]), to_json(brief))
    write_atomic(Path(values["prompt_file"]), prompt)
    env = {f"GATEDECK_{name.upper()}": value for name, value in values.items()}
    env["GATEDECK_WORST_ITEM"] = one_line(brief["worst_item"])
    env[RUN_VARIABLE] = brief["loop_id"]
    # This tells what the proposer does with git from what the operator does.
    env["GIT_COMMITTER_NAME"] = PROPOSER_COMMITTER
    values["prompt"] = prompt
    if agent:
        values["budget"] = f"{call.budget:g}"

    stdin = to_json(brief)
    if agent:
        stdin = "" if "{prompt_file}" in command else prompt
    outcome = run_command(
        _filled(contract, command, values),
        cwd=contract.workspace.work_tree,
        timeout=contract.settings.propose_timeout_seconds,
        stdin=stdin,
        env={**call.env, **env},
        on_start=call.on_start,
        log=call.log,
        # An agent that gets SIGTERM does not say what it has spent.
        interrupt_first=agent is not None,
    )
    if agent is None:
        return _of_script(outcome)
    price = contract.config.spend.known_price(agent)
    return _of_agent(outcome, PRESETS[agent].read_reply(outcome.stdout, price))
