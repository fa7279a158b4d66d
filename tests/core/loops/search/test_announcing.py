"""The one message about the end of a search, or of a confirmation."""

import pytest
from gatedeck.core.operations import runs
from gatedeck.core.runs import actions
from helpers import OPERATOR
from notifications import notify_table, told
from searches import make_search, outside, search, set_value, signal

# The process dies as it is about to delete this journal, after the message was sent.
KILL_AT_THE_END = """
import os
from gatedeck.core.loops.confirm.journal import ConfirmJournal
from gatedeck.core.loops.search import loop
{} = lambda *_: os.kill(os.getpid(), 9)
from gatedeck.console.cli import main
main()
"""


def told_search(space, *edits, **settings):
    edits = edits or (set_value(3), set_value(2))
    make_search(space, *edits, extra=notify_table(space), **settings)


def events(space):
    return [message["event"] for message in told(space)]


@pytest.mark.slow
def test_a_search_that_confirms_its_gain_sends_one_message(space):
    told_search(space, confirm_at_end=True)
    search(space)
    (message,) = told(space)
    assert message["lines"][1:5] == [
        "The search of score ended: reached the cap of 2 cycles.",
        "1 of 2 tries kept, 1 → 3.",
        "Cost: 3 measurements.",
        "Verdict: confirmed: claimed +2, measured again +2 (the same on every seed).",
    ]


def test_a_gain_that_was_not_confirmed_is_called_untested(space):
    told_search(space)
    search(space)
    assert "The gain is untested" in told(space)[0]["body"]


def test_a_search_that_halts_itself_says_so_once_with_its_tally(space):
    edits = [f"{signal('broken')}; {set_value(value)}" for value in (2, 3, 4)]
    oracle = '[ -e "$OUTSIDE/broken" ] && exit 1; echo "score: 1"'
    told_search(space, *edits, oracle=oracle, max_crashes=2)
    search(space)
    assert events(space) == ["loop-halted"]
    assert "tries kept" in told(space)[0]["body"]


@pytest.mark.slow
@pytest.mark.parametrize("target", ["loop.clear", "ConfirmJournal.finish"])
def test_a_search_killed_at_its_end_is_told_once(space, target):
    command = ("loop", "run", "score")
    told_search(space, confirm_at_end=True)
    with space.spawn(*command, hook=KILL_AT_THE_END.format(target)) as process:
        process.communicate(timeout=90)
    assert process.returncode == -9
    space.run(*command)
    assert events(space) == ["search-ended"]


@pytest.mark.slow
def test_a_confirmation_killed_at_its_end_is_told_once(space):
    told_search(space)
    search(space)
    command = ("confirm", "score", "--seeds", 2)
    hook = KILL_AT_THE_END.format("ConfirmJournal.finish")
    with space.spawn(*command, hook=hook) as process:
        process.communicate(timeout=90)
    space.run(*command)
    (message,) = told(space, "confirm-ended")
    assert "confirmed: claimed +2, measured again +2" in message["body"]


def test_a_launched_confirmation_that_fails_is_told_once(space):
    oracle = '[ -e "$OUTSIDE/broken" ] && exit 1; echo "score: $(cat src/value)"'
    told_search(space, oracle=oracle)
    search(space)
    outside(space, "broken").touch()
    run = runs.launch(space.workspace, OPERATOR, ["confirm", "score"])
    actions.wait(space.workspace, run.id)
    titles = [message["title"] for message in told(space, "run-failed")]
    assert titles == ["gatedeck: confirm score ended with no verdict"]


@pytest.mark.slow
def test_a_search_that_an_agent_drives_is_told_when_it_should_stop(space):
    told_search(space, patience=1)
    for before, after, kept in ((1, 2, "--kept"), (2, 1, "--rejected")):
        recorded = space.run(
            "loop", "record", "score", "--before", before, "--after", after, kept
        )
        assert recorded.code == 0, recorded.err
        space.run("loop", "decide", "score")
    space.run("loop", "decide", "score")
    (message,) = told(space)
    assert "1 of 2 tries kept, 1 → 2" in message["body"]


@pytest.mark.slow
def test_a_gain_that_was_confirmed_before_is_not_called_untested(space):
    told_search(space)
    search(space)
    space.run("confirm", "score", "--seeds", 2)
    search(space, "--max-cycles", 1)
    assert "Verdict: confirmed" in told(space, "search-ended")[-1]["body"]
