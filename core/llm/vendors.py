"""Sending one request to OpenAI, Anthropic or Lakera, and what that can cost."""

import importlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ..base.errors import BadInput
from ..base.values import Object, jsonable
from ..config.llm import Endpoint
from ..config.spend import Price
from ..spend.approval import SpendItem
from . import anthropic_messages, lakera_guard, openai_chat
from .destination import Destination
from .models import CallFailed, Prompt, Reply, RequestRevised
from .responses import parse_body, read_error

# Room for the tokens that a chat format puts around the messages.
_FRAMING_TOKENS = 64
# Errors of the clients' HTTP library. They go by name, because it is optional too.
_NEVER_CONNECTED = ("ConnectError", "ConnectTimeout")


class TypicalUsage(NamedTuple):
    """How many tokens a call is expected to take."""

    # Input tokens for each byte of the prompt.
    tokens_per_byte: float
    # Thinking included.
    answer_tokens: float


@dataclass(frozen=True)
class Vendor:
    """One model at one service, with its price."""

    # "openai", "anthropic" or "lakera", unless `local` is given.
    kind: str
    model: str
    endpoint: Endpoint
    # The limit for each answer.
    max_tokens: int
    price: Price
    # Answers in place of the service, to rehearse a paid run.
    local: Callable[[Prompt], Reply] | None = None
    # For Lakera: the project whose policy applies.
    project_id: str | None = None

    # The two things that are learned from the server. Threads share them without a
    # lock, as they only ever grow.
    # The choices of `openai_chat` that it has rejected.
    rejected: set[str] = field(default_factory=set[str], compare=False)
    # The length of each answer that passed `max_tokens` and cost more than reserved.
    overruns: list[float] = field(default_factory=list[float], compare=False)

    @cached_property
    def destination(self) -> Destination:
        return Destination(self.kind, self.endpoint)

    # Money.

    @property
    def is_free(self) -> bool:
        return not (self.price.input or self.price.output or self.price.call)

    def cost(self, tokens_in: float, tokens_out: float) -> float:
        """The cost of one call, in US dollars."""
        return self.price.call + self.price.of_tokens(tokens_in, tokens_out)

    def _most_input_tokens(self, prompt: Prompt) -> int:
        # A server may show the model the schema, and any field that the config adds.
        extras = [self.endpoint.request_fields]
        if self.kind == "openai" and prompt.schema:
            extras.append(prompt.schema)
        extra_bytes = sum(len(json.dumps(jsonable(each))) for each in extras if each)
        # No tokenizer makes more tokens than there are bytes.
        return prompt.size + extra_bytes + _FRAMING_TOKENS

    def worst_case(self, prompt: Prompt) -> float:
        """The most that one call can cost."""
        return self.cost(self._most_input_tokens(prompt), self.max_tokens)

    def estimate(self, prompt: Prompt, usage: TypicalUsage) -> float:
        """The likely cost of one call."""
        tokens_in = prompt.size * usage.tokens_per_byte
        tokens_out = min(usage.answer_tokens, self.max_tokens)
        return min(self.cost(tokens_in, tokens_out), self.worst_case(prompt))

    def spend_item(self, name: str) -> SpendItem:
        """This model as a line of a spend plan, with any warning about its key."""
        if self.local:
            return SpendItem(
                name=name, model=self.model, price=self.price, stand_in=True
            )
        return SpendItem(
            name=name,
            model=self.model,
            price=self.price,
            host=self.destination.host,
            key_warning=self.destination.key_warning,
        )

    # The key and the client.

    @cached_property
    def key(self) -> str:
        """The API key, from the environment."""
        variable = self.destination.key_variable
        key = self.destination.key
        if not key:
            if self.destination.chosen_url:
                # A local server needs no key, but the clients insist on one.
                return "none"
            raise BadInput(
                f"{self.model} needs a key; set the environment variable {variable}"
            )
        if not (key.isascii() and key.isprintable()):
            raise BadInput(f"{variable} holds characters that no key has; set it again")
        return key

    @cached_property
    def library(self) -> Any:
        """The `openai` or `anthropic` package, which is an optional dependency."""
        try:
            return importlib.import_module(self.kind)
        except ImportError as error:
            raise BadInput(
                f"the {self.kind} client is missing; "
                "install gatedeck with the llm extra"
            ) from error

    @cached_property
    def client(self) -> Any:
        options: Object = {
            "api_key": self.key,
            "base_url": self.destination.url,
            "timeout": self.endpoint.timeout_seconds,
            # The client must not retry by itself: every attempt is reserved first.
            "max_retries": 0,
        }
        if self.kind == "openai":
            return self.library.OpenAI(**options)
        # Anthropic's key is in a header that would follow a redirect to another host.
        http_client = self.library.DefaultHttpxClient(follow_redirects=False)
        return self.library.Anthropic(**options, http_client=http_client)

    def require_ready(self) -> None:
        """Raise for a missing key or client, before anyone is asked to approve."""
        if self.local:
            return
        # Reading a property is what checks it. Lakera needs no client.
        _ = self.destination.host
        _ = self.key if self.kind == "lakera" else self.client

    # The request.

    def request(self, prompt: Prompt) -> Object:
        """The body that the next request would have, after the config's changes."""
        endpoint = self.endpoint
        if self.kind == "openai":
            body = openai_chat.request(
                self.destination, self.model, self.max_tokens, prompt, self.rejected
            )
        elif self.kind == "anthropic":
            body = anthropic_messages.request(
                self.model, self.max_tokens, endpoint.effort, prompt
            )
        else:
            body = lakera_guard.request(prompt, self.project_id)
        body |= jsonable(endpoint.request_fields)
        for name in endpoint.omit_fields:
            body.pop(name, None)
        return body

    def send(self, prompt: Prompt) -> Reply:
        """Make one request, with no retry and no accounting. Raises CallFailed."""
        if self.local:
            return self.local(prompt)
        sent = self.request(prompt)
        if self.kind == "lakera":
            return lakera_guard.send(self.destination, self.key, sent)

        protocol = openai_chat if self.kind == "openai" else anthropic_messages
        # The two client libraries give their exceptions the same names.
        try:
            response = protocol.post(self.client, sent)
        except self.library.APIStatusError as error:
            raise self._failure(prompt, sent, error.response) from error
        except self.library.APIError as error:
            # A request that stalled may have been served. One that never left was not.
            connected = type(error.__cause__).__name__ not in _NEVER_CONNECTED
            message = f"{self.model} at {self.destination.host}: {error}"
            raise CallFailed(message, retry=True, billed=connected) from error
        body = parse_body(response.read())
        if body.get("error"):  # LM Studio and some gateways send one with status 200
            raise self._failure(prompt, sent, response)
        return protocol.reply(body)

    def _failure(self, prompt: Prompt, sent: Object, response: Any) -> CallFailed:
        """What an error response means. It may teach us to ask in another way."""
        retry_after = response.headers.get("retry-after")
        error = read_error(
            response.status_code, response.read(), retry_after, self.destination.key
        )
        choice = openai_chat.rejected_choice(sent, error)
        if self.kind == "openai" and choice:
            self.rejected.add(choice)
            # It stays the same if the choice was the operator's, and not ours.
            if self.request(prompt) != sent:
                return RequestRevised(error.message, retry=True, billed=False)
        return error.as_failure()
