"""A verdict is marked stale once the settings behind it have changed."""

import pytest
from studies import configure, first_claim, own_script, resume, verify

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("old", "new", "notice"),
    [
        ('dataset = "d0"', 'dataset = "d1"', "have changed in gatedeck.toml"),
        ("seeds = [1]", "seeds = [1, 2]", "have changed in gatedeck.toml"),
        ("gain > 0", "gain > 1", "it was judged by `gain > 0`"),
    ],
)
def test_an_edit_of_the_config_shows_at_once(space, old, new, notice):
    criterion = '[verify.claims.C1]\ncriterion = "gain > 0"'
    verify(own_script(space, verify="seeds = [1]", more=criterion))
    assert first_claim(space)["stale"] == []
    configure(space, old, new)
    stale = first_claim(space)["stale"]
    assert [each.split()[0] for each in stale] == ["model-swap-big", "main-control"]
    assert notice in stale[0]


def test_the_report_says_what_to_do_about_it(space):
    verify(own_script(space))
    configure(space, 'dataset = "d0"', 'dataset = "d1"')
    resume(space)
    assert "**Stale** (C1)" in space.read("verify/VERIFY_REPORT.md")
