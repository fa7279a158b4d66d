"""The fields of a request that the config may not touch."""

from pathlib import Path

import pytest
from gatedeck.core.base.errors import FileError
from gatedeck.core.config.load import parse_config


def error_for(line):
    with pytest.raises(FileError) as raised:
        parse_config(f'[llm]\nmodel = "m"\n{line}\n', Path("gatedeck.toml"))
    assert raised.value.line == 3
    return str(raised.value)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("request_fields = { max_tokens = 9999 }", "upholds the cap"),
        ("request_fields = { Max_Completion_Tokens = 9999 }", "upholds the cap"),
        ('omit_fields = ["max_tokens"]', "upholds the cap"),
        ("request_fields = { n = 8 }", "could cost more"),
        ('request_fields = { service_tier = "priority" }', "could cost more"),
        ('request_fields = { model = "dearer" }', "and so the price"),
        ('omit_fields = ["messages"]', "part of the question"),
        ("request_fields = { stream = true }", "form of the response"),
    ],
)
def test_a_field_that_the_cap_rests_on_cannot_be_changed(line, cause):
    assert cause in error_for(line)


def test_a_secret_is_refused_and_not_repeated(secret):
    message = error_for(f'request_fields = {{ metadata = {{ note = "{secret}" }} }}')
    assert "metadata.note looks like a secret" in message
    assert secret not in message


def test_a_field_that_is_named_like_a_secret_is_refused():
    assert "api_key_env" in error_for('request_fields = { api_key = "x" }')
