"""One question to each kind of server, on loopback."""

import pytest
from gatedeck.core.base.masking import secrets
from gatedeck.core.config.llm import Endpoint
from gatedeck.core.config.spend import Price
from gatedeck.core.llm.answers import json_in
from gatedeck.core.llm.calls import call
from gatedeck.core.llm.models import CallFailed, Prompt, PromptRefused
from gatedeck.core.llm.vendors import Vendor
from pydantic import BaseModel
from vendor import serving

CLOSED = {
    "type": "object",
    "properties": {"probability": {"type": "number"}},
    "required": ["probability"],
    "additionalProperties": False,
}
PROMPT = Prompt("Reply in JSON.", "Well?", CLOSED)
ANSWER = {"probability": 0.9}
FREE = Price(call=0)


def vendor_at(url, kind="openai", price=FREE, **settings):
    settings = {"attempts": 1, "retry_seconds": 0} | settings
    return Vendor(kind, "m", Endpoint(base_url=url, **settings), 64, price)


def ask(vendor, prompt=PROMPT):
    return call(None, vendor, prompt, json_in, "test")


def limits_in(body):
    return [name for name in body if name.startswith("max_")]


def completion(finish_reason="stop", **message):
    return 200, {"choices": [{"message": message, "finish_reason": finish_reason}]}


@pytest.mark.parametrize(
    ("url", "limit"),
    [
        (None, "max_completion_tokens"),
        ("https://eu.api.openai.com/v1", "max_completion_tokens"),
        ("https://mine.openai.azure.com/openai/v1", "max_completion_tokens"),
        ("http://localhost:1234/v1", "max_tokens"),
        ("https://gateway.example/api.openai.com/v1", "max_tokens"),
    ],
)
def test_a_request_has_the_one_limit_that_its_host_honours(url, limit):
    assert limits_in(vendor_at(url).request(PROMPT)) == [limit]


def test_a_server_named_in_the_environment_counts_as_another_host(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert ask(vendor_at(None)) == ANSWER
    assert limits_in(server.requests[0]) == ["max_tokens"]


@pytest.mark.parametrize("dialect", ["openai", "lm-studio"])
def test_the_first_request_is_accepted_and_holds_the_schema(server, dialect):
    server.dialect = dialect
    assert ask(vendor_at(server.url)) == ANSWER
    (request,) = server.requests
    assert request["response_format"]["json_schema"]["schema"] == CLOSED
    assert request["response_format"]["json_schema"]["strict"] is True


def test_a_schema_that_strict_mode_would_reject_is_sent_as_a_guide(server):
    class Inner(BaseModel):
        settings: dict[str, object] = {}

    class Outer(BaseModel):
        items: list[Inner]
        note: str = ""

    schema = Outer.model_json_schema()
    assert ask(vendor_at(server.url), Prompt("JSON", "?", schema)) == ANSWER
    (request,) = server.requests
    assert request["response_format"]["json_schema"]["schema"] == schema
    assert request["response_format"]["json_schema"]["strict"] is False


@pytest.mark.parametrize(
    ("dialect", "schema", "rejections"),
    [
        ("json-mode-only", CLOSED, 1),
        ("lm-studio", None, 1),
        ("openai-reasoning", CLOSED, 2),
    ],
)
def test_a_rejected_choice_is_given_up_once_and_uses_no_attempt(
    server, dialect, schema, rejections
):
    server.dialect = dialect
    vendor = vendor_at(server.url)
    for _ in range(2):
        assert ask(vendor, Prompt("JSON", "?", schema)) == ANSWER
    assert len(server.requests) == rejections + 2
    assert all(len(limits_in(request)) == 1 for request in server.requests)


@pytest.mark.parametrize(
    ("dialect", "settings", "reason"),
    [
        ("openai-reasoning", {"temperature": 0}, "only 1 is supported"),
        (
            "openai-reasoning",
            {"token_limit_field": "max_tokens"},
            "Unsupported parameter",
        ),
        (
            "lm-studio",
            {"request_fields": {"response_format": {"type": "json_object"}}},
            "must be 'json_schema' or 'text'",
        ),
    ],
)
def test_what_the_operator_chose_is_never_given_up(server, dialect, settings, reason):
    server.dialect = dialect
    with pytest.raises(CallFailed, match=reason):
        ask(vendor_at(server.url, **settings))


def test_a_limit_is_renamed_only_if_the_server_names_the_other(server):
    server.faults = [(400, {"error": {"message": "Unsupported value of max_tokens"}})]
    with pytest.raises(CallFailed, match="Unsupported value"):
        ask(vendor_at(server.url))


def test_the_config_adds_replaces_and_removes_fields(server):
    fields = {"seed": 7, "temperature": 0.5}
    ask(vendor_at(server.url, request_fields=fields, omit_fields=["response_format"]))
    (request,) = server.requests
    assert request.items() >= fields.items()
    assert "response_format" not in request


def test_the_worst_case_covers_the_schema_and_the_added_fields():
    a_dollar_a_token = Price(input=1e6, output=0)
    plain = vendor_at(None, price=a_dollar_a_token)
    padded = vendor_at(None, price=a_dollar_a_token, request_fields={"user": "x" * 500})
    bare = Prompt(PROMPT.system, PROMPT.user)
    assert plain.worst_case(PROMPT) > plain.worst_case(bare) + 100
    assert padded.worst_case(bare) > plain.worst_case(bare) + 500


@pytest.mark.parametrize(
    ("kind", "effort", "field", "value"),
    [
        ("openai", "low", "reasoning_effort", "low"),
        ("anthropic", "high", "output_config", {"effort": "high"}),
        ("anthropic", "minimal", "output_config", {"effort": "low"}),
        ("anthropic", "none", "thinking", {"type": "disabled"}),
    ],
)
def test_the_effort_is_sent_in_each_vendors_words(server, kind, effort, field, value):
    assert ask(vendor_at(server.url, kind, effort=effort)) == ANSWER
    assert server.requests[0][field] == value


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_a_limit_that_thinking_used_up_is_explained(server, kind):
    server.thinking_tokens = 500
    with pytest.raises(
        CallFailed, match=r"max_tokens \(64\) by thinking; raise .* effort"
    ):
        ask(vendor_at(server.url, kind))


@pytest.mark.parametrize(
    ("message", "is_thinking"),
    [
        ({"content": '<think>Perhaps {"probability": 0}'}, True),
        ({"content": "", "reasoning_content": "Let me see"}, True),
        ({"content": '{"probab'}, False),
    ],
)
def test_a_reply_that_is_cut_short_says_whether_it_was_thinking(
    server, message, is_thinking
):
    server.faults = [completion("length", **message)]
    with pytest.raises(CallFailed, match="ran out of max_tokens") as raised:
        ask(vendor_at(server.url))
    assert ("by thinking" in str(raised.value)) == is_thinking


@pytest.mark.parametrize(
    "message",
    [
        {"content": '{"probability": 0.9}', "reasoning": '{"probability": 0}'},
        {"content": "", "reasoning_content": '{"probability": 0.9}'},
        {
            "content": [
                {"type": "thinking", "text": '{"probability": 0}'},
                {"type": "text", "text": '{"probability": 0.9}'},
            ]
        },
    ],
)
def test_the_answer_is_found_beside_a_separate_reasoning_field(server, message):
    server.faults = [completion(**message)]
    assert ask(vendor_at(server.url)) == ANSWER


def test_a_draft_in_the_reasoning_field_is_no_answer(server):
    server.faults = [completion(content="", reasoning='Say {"probability": 0}? Hm.')]
    with pytest.raises(CallFailed, match="unusable"):
        ask(vendor_at(server.url))


@pytest.mark.parametrize("kind", ["openai", "anthropic", "lakera"])
@pytest.mark.parametrize(
    "shape",
    [
        lambda reason: {"error": {"message": reason}},
        lambda reason: {"error": reason},
        lambda reason: {"message": reason},
        lambda reason: {"detail": reason},
    ],
)
def test_an_error_gives_the_servers_reason_without_the_key(
    server, monkeypatch, kind, shape
):
    monkeypatch.setenv("MY_KEY", "abc123\n")  # too short for the general masking
    secrets.cache_clear()
    server.faults = [(400, shape("No project has the key abc123.\x1b[2J"))]
    with pytest.raises(CallFailed) as raised:
        ask(vendor_at(server.url, kind, api_key_env="MY_KEY"))
    assert str(raised.value) == "HTTP 400: No project has the key [redacted]."


def test_an_error_that_comes_with_status_200_is_shown_too(server):
    server.faults = [(200, {"error": "Unexpected endpoint or method."})]
    with pytest.raises(CallFailed, match="Unexpected endpoint"):
        ask(vendor_at(server.url))


@pytest.mark.parametrize(
    ("fault", "is_refusal"),
    [
        (completion("content_filter", content=None), True),
        (completion("length", content="I cannot assist with that, because"), True),
        (completion(content="<think>Hm.</think>Sorry, I won't rate this."), True),
        ((400, {"error": {"code": "invalid_prompt", "message": "No."}}), True),
        ((403, {"error": {"code": 403, "message": "Your input was flagged"}}), True),
        ((403, {"error": {"message": "Closed for breaking our usage policy"}}), False),
        ((503, {"error": {"code": "content_filter", "message": "It is down"}}), False),
        (completion(content="Sorry, I can't answer right now. Try again."), False),
        (completion("length", content="I can't tell yet, so let me"), False),
    ],
)
def test_a_refusal_is_told_from_trouble_with_the_service(server, fault, is_refusal):
    server.faults = [fault]
    with pytest.raises(CallFailed) as raised:
        ask(vendor_at(server.url))
    assert isinstance(raised.value, PromptRefused) == is_refusal


def test_anthropics_key_follows_no_redirect(server, secret):
    with serving(server.answer) as elsewhere:
        server.redirect_to = elsewhere.url
        server.faults = ["redirect"]
        with pytest.raises(CallFailed, match="HTTP 307"):
            ask(vendor_at(server.url, "anthropic", api_key_env="LLM_API_KEY"))
        assert not elsewhere.requests
