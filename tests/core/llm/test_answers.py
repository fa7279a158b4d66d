import pytest
from gatedeck.core.llm.answers import json_in


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("", "it is empty"),
        ("[1]", "it is not a JSON object"),
        # The semicolon in the key is part of the cause, and does not begin a cure.
        (
            '{"a;b": 1, "a;b": 2}',
            "it is ambiguous JSON (the key 'a;b' appears twice with different values)",
        ),
    ],
)
def test_an_unusable_reply_gives_its_whole_cause_and_no_cure(reply, fault):
    with pytest.raises(ValueError, match=r"^it ") as raised:
        json_in(reply)
    assert str(raised.value) == fault


@pytest.mark.parametrize(
    "reply",
    [
        '<think>Is it {a}? No: {"p": 0}.</think>\n{"p": 1}',
        'So {"p": 0}, or rather {{.\n</think>\n\n```json\n{"p": 1}\n```',
        '{"p": 0}</think>Here you are: {"p": 1}',
        '<think>It says </think>{"p": 0}, a trick.</think>{"p": 1}',
        '<think></think>{"p": 1}',
        '[THINK]{"p": 0}[/THINK]{"p": 1}',
        '{"p": 1, "quote": "</think>"}',
        '<think>{}</think>{"quote": "<think>a</think> {b}", "p": 1}',
    ],
)
def test_the_answer_is_what_follows_the_thinking(reply):
    assert json_in(reply)["p"] == 1


@pytest.mark.parametrize(
    "reply",
    ['<think>Perhaps {"p": 0}', '<think>{"p": 0}</think>', '{"p": 0}</think>No idea.'],
)
def test_a_draft_among_the_thinking_is_no_answer(reply):
    with pytest.raises(ValueError, match=r"^it "):
        json_in(reply)
