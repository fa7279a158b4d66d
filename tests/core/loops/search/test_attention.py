import pytest
from searches import make_search, needs_you, search, set_value


def test_edits_that_all_give_one_value_are_raised(space):
    search(make_search(space, *map(set_value, [2, 3, 4]), oracle="echo score: 1"))
    item = needs_you(space)["same-value:score"]
    assert item.title == "score: 3 different edits all gave exactly 1"


@pytest.mark.parametrize(
    "edits",
    [
        ["echo > src/x"] * 4,
        [set_value(0), *(f"echo {number} > src/x" for number in range(4))],
    ],
    ids=["the same edit", "other values were seen"],
)
def test_ordinary_ties_are_not(space, edits):
    search(make_search(space, *edits))
    assert needs_you(space) == {}


@pytest.mark.slow
def test_a_leap_is_kept_and_raised_even_once_fresh_seeds_repeat_it(space):
    make_search(space, *map(set_value, [1.01, 1.02, 1.9]), confirm_at_end=True)
    assert search(space)["confirmation"]["verdict"] == "confirmed"
    [item] = needs_you(space).values()
    assert item.label == "SUSPECT"
    assert "88 times" in item.title
    assert "edit 3" in item.detail


@pytest.mark.slow
def test_a_gain_is_raised_until_it_is_confirmed_and_again_when_it_grows(space):
    search(make_search(space, "echo $(($(cat src/value) + 1)) > src/value"))
    assert needs_you(space)["gain:score"].label == "UNCONFIRMED"
    assert space.run("confirm", "score", "--seeds", 2).code == 0
    assert needs_you(space) == {}
    search(space)
    assert "+2 is untested" in needs_you(space)["gain:score"].title


RATE_LIMITED = "echo rate limit reached >&2; exit 1"


def test_a_proposer_that_stops_working_half_way_is_raised(space):
    search(make_search(space, set_value(0), *[RATE_LIMITED] * 3))
    [item] = needs_you(space).values()
    assert item.label == "FAILED"
    assert item.title == "score: the proposer failed in the last 3 tries"
    assert "rate limit reached" in item.detail


@pytest.mark.parametrize(
    "edits",
    [[set_value(0), *[RATE_LIMITED] * 2], [*[RATE_LIMITED] * 3, set_value(0)]],
    ids=["twice", "it recovered"],
)
def test_a_proposer_that_fails_now_and_then_is_not(space, edits):
    search(make_search(space, *edits))
    assert needs_you(space) == {}


def test_a_proposer_that_never_worked_is_raised_once(space):
    search(make_search(space, *[RATE_LIMITED] * 3))
    assert list(needs_you(space)) == ["unmeasured:score"]
