"""Reading the books again and again with one Source, as the console does."""

import copy
import json

import pytest
from gatedeck.core.base.files.source import Source
from gatedeck.core.operations.status import collect
from gatedeck.core.spend import journal
from gatedeck.core.spend.books import read_books
from gatedeck.core.spend.cost_ledger import LEDGER
from gatedeck.core.spend.journal import JOURNAL
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


def line(event, call="", usd=0, note=""):
    row = {"event": event, "approval": "a", "id": call, "target": "judge"}
    return json.dumps(row | {"usd": usd, "note": note}) + "\n"


def next_pass(source):
    source.begin()
    return read_books(source)


@pytest.fixture
def validated_lines(monkeypatch):
    """The number of each journal line that is validated, in order."""
    numbers = []
    validate = journal.validate

    def recording(model, row, path, number):
        numbers.append(number)
        return validate(model, row, path, number)

    monkeypatch.setattr(journal, "validate", recording)
    return numbers


def test_each_line_is_validated_once(space, validated_lines):
    source = Source(space.root)
    space.append(JOURNAL, line("reserve", "1", 3) + line("reserve", "2", 3))
    assert next_pass(source).total == 6
    space.append(JOURNAL, line("settle", "1", 1))
    assert next_pass(source).total == 4
    space.write(LEDGER, "target,actual_cost_usd\ngpu,10\n")
    assert next_pass(source).total == 14
    assert validated_lines == [1, 2, 3]


def test_the_status_follows_the_journal_without_validating_it_again(
    space, validated_lines
):
    source = Source(space.root)
    for calls in (1, 2, 3):
        space.append(JOURNAL, line("reserve", str(calls), 1))
        assert collect(space.workspace, source).books.total == calls
    assert validated_lines == [1, 2, 3]


def test_a_later_pass_leaves_earlier_books_as_they_were(space):
    source = Source(space.root)
    space.append(JOURNAL, line("reserve", "1", 3))
    earlier = next_pass(source)
    snapshot = copy.deepcopy(earlier)
    space.append(JOURNAL, line("settle", "1", 1) + line("close", note="at its cap"))
    assert next_pass(source) != earlier
    assert earlier == snapshot


def test_a_bad_line_is_reported_on_every_pass_until_it_is_removed(space):
    source = Source(space.root)
    space.append(JOURNAL, line("refund"))
    for call in ("1", "2"):
        space.append(JOURNAL, line("reserve", call, 1))
        next_pass(source)
        assert [problem.place for problem in source.problems] == [f"{JOURNAL}:1"]
    space.write(JOURNAL, line("reserve", "1", 1))
    next_pass(source)
    assert not source.problems


@pytest.mark.parametrize(
    ("content", "total"),
    [
        pytest.param("", 0, id="emptied"),
        pytest.param(line("reserve", "1", 1), 1, id="truncated"),
        pytest.param(line("reserve", "1", 5) + line("reserve", "2", 2), 7, id="edited"),
    ],
)
def test_a_rewritten_journal_is_added_up_anew(space, content, total):
    source = Source(space.root)
    space.write(JOURNAL, line("reserve", "1", 1) + line("reserve", "2", 2))
    assert next_pass(source).total == 3
    space.write(JOURNAL, content)
    assert next_pass(source).total == total


GOOD_LINES = st.builds(
    line,
    event=st.sampled_from(["reserve", "settle", "close"]),
    call=st.sampled_from("123"),
    usd=st.sampled_from([0, 0.1, 0.7]),
    note=st.sampled_from(["", "at its cap"]),
)
BAD_LINES = st.sampled_from([line("refund"), "{broken\n", '{"event": "res'])
CHANGES = st.tuples(
    st.sampled_from(["append", "append", "rewrite", "delete"]),
    st.lists(GOOD_LINES | BAD_LINES, max_size=4).map("".join),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(changes=st.lists(CHANGES, max_size=8))
def test_every_pass_agrees_with_a_first_reading(space, changes):
    source = Source(space.root)
    space.write(JOURNAL, "")
    for change, text in changes:
        if change == "append":
            space.append(JOURNAL, text)
        elif change == "rewrite":
            space.write(JOURNAL, text)
        else:
            (space.root / JOURNAL).unlink(missing_ok=True)
        fresh_source = Source(space.root)
        assert next_pass(source) == read_books(fresh_source)
        assert source.problems == fresh_source.problems
