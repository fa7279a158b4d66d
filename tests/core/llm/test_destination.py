"""Which keys deserve a warning. Nothing is sent here."""

import pytest
from gatedeck.core.base.errors import BadInput
from gatedeck.core.config.llm import Endpoint
from gatedeck.core.llm.destination import Destination


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for vendor in ("OPENAI", "ANTHROPIC", "LAKERA"):
        monkeypatch.setenv(f"{vendor}_API_KEY", f"key-of-{vendor}")


def warning(kind, url=None, variable=None):
    return Destination(kind, Endpoint(base_url=url, api_key_env=variable)).key_warning


@pytest.mark.parametrize(
    ("kind", "url"),
    [
        ("openai", None),
        ("openai", "https://EU.api.openai.com:443/v1"),
        ("anthropic", "https://api.anthropic.com"),
        ("lakera", "https://eu-west-1.api.lakera.ai/v2"),
    ],
)
def test_a_vendors_own_host_needs_none(kind, url):
    assert warning(kind, url) is None


@pytest.mark.parametrize(
    ("url", "destination"),
    [
        ("https://api.openai.com.example/v1", "api.openai.com.example, not to OpenAI"),
        ("https://a.example/api.openai.com", "a.example, not to OpenAI"),
        ("http://api.openai.com/v1", "api.openai.com over plain HTTP"),
        ("http://localhost:1234/v1", "localhost over plain HTTP, not to OpenAI"),
    ],
)
def test_another_host_and_plain_http_are_named(url, destination):
    assert warning("openai", url) == f"OPENAI_API_KEY would go to {destination}"


def test_a_host_from_the_environment_counts_and_its_password_stays_out(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "https://me:hunter2@a.example")
    expected = "ANTHROPIC_API_KEY would go to a.example, not to Anthropic"
    assert warning("anthropic") == expected


def test_one_vendors_key_is_not_for_another():
    expected = "ANTHROPIC_API_KEY would go to api.openai.com, not to Anthropic"
    assert warning("openai", variable="ANTHROPIC_API_KEY") == expected


def test_a_server_that_gets_no_key_needs_none():
    assert warning("openai", "http://localhost:1234/v1", "UNSET_KEY") is None


def test_a_url_without_a_host_is_refused():
    with pytest.raises(BadInput, match="names no host"):
        warning("openai", "http://[/v1")
