"""Presets for coding agents: a command line, and a reader of what the agent prints.

They follow the vendors' documentation, and are tested against stand-ins only.
"""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from ..base.process import CommandResult
from ..base.text import one_line
from ..base.values import Object, as_list, as_number, as_object, as_text, dig
from ..config.loops import AgentName
from ..config.spend import Price

_LONGEST_ERROR = 300
_AIDER_COST = re.compile(r"Cost:\s+\$(\d[\d,]*\.?\d*)\s+message")


@dataclass(frozen=True)
class AgentReply:
    """What an agent said when it had finished."""

    text: str = ""
    # In US dollars. None if it is not known.
    usd: float | None = None
    # Empty unless the agent says that it failed, whatever its exit code.
    error: str = ""


@dataclass(frozen=True)
class AgentPreset:
    """How to run one coding agent on a prompt."""

    # It may hold {prompt_file} and {budget}. Without the first, stdin has the prompt.
    command: tuple[str, ...]
    # The same for a question, while it may read files and change none.
    read_only_command: tuple[str, ...]
    # Gets its stdout, and the price that is configured under its name.
    read_reply: Callable[[str, Price | None], AgentReply]
    # Whether it reports dollars, and so needs no price.
    reports_cost: bool = True
    # Globs of its own files, which it leaves among the user's.
    own_files: tuple[str, ...] = ()


def failure_of(outcome: CommandResult, reply: AgentReply) -> str:
    """What completes the sentence "the agent …" if it failed, and otherwise ""."""
    # With no exit code it was cut off, and what it had said by then is no cause.
    if reply.error and outcome.exit_code is not None and outcome.stdout.strip():
        return f"failed: {one_line(reply.error, _LONGEST_ERROR)}"
    return outcome.summary if outcome.failure else ""


def _json_objects(text: str) -> list[Object]:
    """The objects in one JSON document, or else on each line that holds any."""
    objects: list[Object] = []
    for parts in ([text], text.splitlines()):
        for part in parts:
            with suppress(ValueError, RecursionError):
                value = json.loads(part)
                objects += map(as_object, as_list(value) or [value])
        if objects:
            break
    return objects


def _read_claude(stdout: str, _price: Price | None) -> AgentReply:
    results = [each for each in _json_objects(stdout) if "is_error" in each]
    if not results:
        return AgentReply(error="it printed no result")
    result = results[-1]
    text = as_text(result.get("result"))
    error = ""
    if result["is_error"]:
        error = text or as_text(result.get("subtype")) or "an error"
    usd = as_number(result.get("total_cost_usd"))
    return AgentReply(text, None if usd is None else max(0, usd), error)


def _cost_of_turns(turns: list[Object], price: Price | None) -> float | None:
    if price is None or not turns:
        return None
    usd = price.call
    for turn in turns:
        tokens_in = as_number(dig(turn, "usage.input_tokens"))
        tokens_out = as_number(dig(turn, "usage.output_tokens"))
        if tokens_in is None or tokens_out is None:
            return None
        usd += price.of_tokens(tokens_in, tokens_out)
    return usd


def _read_codex(stdout: str, price: Price | None) -> AgentReply:
    text = ""
    error = "it completed no turn"
    turns: list[Object] = []
    for event in _json_objects(stdout):
        if event.get("type") == "turn.completed":
            turns.append(event)
            error = ""
        elif event.get("type") == "turn.failed":
            error = as_text(dig(event, "error.message")) or "its turn failed"
        elif dig(event, "item.type") == "agent_message":
            text = as_text(dig(event, "item.text"))
    return AgentReply(text, _cost_of_turns(turns, price), error)


def _read_aider(stdout: str, _price: Price | None) -> AgentReply:
    # It prints a cost for each message, and may send several.
    costs = [float(each.replace(",", "")) for each in _AIDER_COST.findall(stdout)]
    return AgentReply(stdout, sum(costs) if costs else None)


PRESETS: dict[AgentName, AgentPreset] = {
    "claude": AgentPreset(
        command=(
            *("claude", "-p", "--output-format", "json"),
            *("--permission-mode", "acceptEdits", "--max-budget-usd", "{budget}"),
        ),
        read_only_command=(
            *("claude", "-p", "--output-format", "json"),
            *("--tools", "Read,Glob,Grep", "--strict-mcp-config"),
            *("--max-budget-usd", "{budget}"),
        ),
        read_reply=_read_claude,
    ),
    "codex": AgentPreset(
        command=("codex", "exec", "-", "--json", "--sandbox", "workspace-write"),
        read_only_command=(
            *("codex", "exec", "-", "--json", "--sandbox", "read-only"),
            "--skip-git-repo-check",
        ),
        read_reply=_read_codex,
        reports_cost=False,
    ),
    "aider": AgentPreset(
        command=(
            *("aider", "--message-file", "{prompt_file}", "--yes-always"),
            *("--no-auto-commits", "--no-dirty-commits", "--no-gitignore"),
        ),
        read_only_command=(
            *("aider", "--message-file", "{prompt_file}", "--chat-mode", "ask"),
            *("--dry-run", "--no-git", "--no-pretty", "--no-stream"),
            *("--no-detect-urls", "--chat-history-file", os.devnull),
            *("--input-history-file", os.devnull),
        ),
        read_reply=_read_aider,
        own_files=(".aider*", "../*.aider*"),
    ),
}
