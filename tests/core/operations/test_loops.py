"""Which runner `loop run` chooses when the checkout's config cannot be read."""

from runner_helpers import make_loop, set_value
from searches import make_search


def test_a_repair_refuses_a_broken_config_as_an_uncommitted_change(space):
    make_loop(space, set_value(0.6))
    space.write("gatedeck.toml", "[[[")
    result = space.run("loop", "run", "d")
    assert result.code == 1
    assert "uncommitted changes (gatedeck.toml)" in result.err


def test_a_search_names_the_broken_line(space):
    make_search(space, "true").write("gatedeck.toml", "[[[")
    result = space.run("loop", "run", "score")
    assert result.code == 2
    assert "gatedeck.toml:1: is not valid TOML" in result.err
