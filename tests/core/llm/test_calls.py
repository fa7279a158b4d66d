import pytest
from gatedeck.core.llm.calls import json_in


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
