"""Each key has one meaning."""

from collections import Counter

import pytest
from gatedeck.screens import keys
from textual.binding import Binding

BINDINGS = [value for value in vars(keys).values() if isinstance(value, Binding)]
GROUPS = [
    value
    for name, value in vars(keys).items()
    if name.isupper() and isinstance(value, list)
]


def repeated(values):
    return [value for value, times in Counter(values).items() if times > 1]


def test_each_key_has_one_action():
    assert repeated(key for each in BINDINGS for key in each.key.split(",")) == []


def test_each_action_has_one_binding():
    assert repeated(binding.action for binding in BINDINGS) == []


def test_the_digits_are_left_for_the_tabs():
    names = [name for binding in BINDINGS for name in keys.names_of(binding)]
    assert [name for name in names if name.isdigit()] == []


def test_every_key_is_in_exactly_one_group():
    grouped = [binding.key for group in GROUPS for binding in group]
    assert sorted(grouped) == sorted(binding.key for binding in BINDINGS)


def test_every_key_is_explained():
    assert [binding.key for binding in BINDINGS if not binding.tooltip] == []


def test_other_words_leave_a_key_its_action():
    worded = keys.worded(keys.START, "Start loop")
    assert worded.description == "Start loop"
    assert worded.key == keys.START.key
    assert worded.action == keys.START.action
    assert worded.tooltip == keys.START.tooltip


@pytest.mark.parametrize(
    ("binding", "names"),
    [
        (keys.DOWN, ["j", "↓"]),
        (keys.LAST, ["G", "End"]),
        (keys.PAGE_UP, ["PgUp", "Ctrl+U"]),
        (keys.NEXT_TAB, ["]"]),
    ],
)
def test_keys_are_named_as_on_a_keyboard(binding, names):
    assert keys.names_of(binding) == names
