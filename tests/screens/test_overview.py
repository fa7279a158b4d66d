import subprocess
from datetime import timedelta

import pytest
from gate_helpers import LEDGER
from gatedeck.core.base import clock
from gatedeck.core.workspace import visits
from gatedeck.screens import tabs
from gatedeck.store.index import Index
from helpers import OPERATOR, baseline, foreign_claim, ledger_line
from runner_helpers import make_loop, run_to_end, set_value
from terminal import console


def test_without_a_terminal_the_console_prints_status(space):
    foreign_claim(space, main="fail")
    with space.spawn(stdin=subprocess.DEVNULL) as process:
        assert "INCONCLUSIVE" in process.stdout.read()
        assert process.wait() == 0


async def test_an_item_is_dismissed_with_a_note(space):
    foreign_claim(space, variants=[None], audit=None)
    async with console(space.root) as terminal:
        await terminal.sees("halted after Stage 2")
        await terminal.press("d", then="gatedeck dismiss")
        await terminal.press("ctrl+y", then="Note is needed")
        await terminal.press(*"later", "ctrl+y", then="all clear")


async def test_a_checkpoint_cannot_be_dismissed(space):
    space.run("ask", "Look", "--timeout", 0)
    async with console(space.root) as terminal:
        await terminal.press("d")
        await terminal.is_told("A checkpoint blocks work")


async def test_a_rewound_ledger_is_repaired_from_needs_you(space):
    make_loop(space, set_value(0.6))
    space.run("loop", "record", "d", "--before", 0.5, "--after", 0.6)
    space.git("clean", "-fdq")
    async with console(space.root) as terminal:
        await terminal.sees("REWOUND", "has lost 1 cycle")
        await terminal.press("enter", then="Cancel")
        await terminal.press("ctrl+y")
        await terminal.until(lambda: "REWOUND" not in terminal.text)
    assert [row["metric_after"] for row in space.rows(LEDGER)] == [0.6]


async def test_changed_protected_data_is_accepted_from_needs_you(space):
    make_loop(space, set_value(0.6))
    space.run("gate", "d", "--after", 0.5)
    async with console(space.root) as terminal:
        space.write("data/labels", "corrected labels")
        await terminal.sees("CHANGED", "data/labels changed")
        assert space.run("gate", "d", "--after", 0.5).code == 1
        await terminal.click("CHANGED")
        await terminal.press("enter", then="Cancel")
        await terminal.press("ctrl+y")
        await terminal.is_told("Accepted 1 protected file")
        await terminal.until(lambda: "CHANGED" not in terminal.text)
    assert space.run("gate", "d", "--after", 0.5).code == 0


@pytest.mark.slow
async def test_a_cycle_shows_what_its_verdict_rested_on(space):
    make_loop(space, set_value(0.6))
    run_to_end(space)
    tree = space.git("rev-parse", "HEAD^{tree}")
    async with console(space.root, size=(140, 40)) as terminal:
        await terminal.press("3", then="pass; 0.6, measured by gatedeck")
        await terminal.press("enter", "]", then=f"tree {tree[:12]}")


async def test_only_what_came_after_the_last_look_is_counted_as_new(space):
    def hours_ago(hours):
        return clock.now() - timedelta(hours=hours)

    space.write("state/quality/d/baseline.json", baseline())
    space.append(LEDGER, ledger_line(1, 0.5, 0.6, ts=clock.iso(hours_ago(12))))
    space.append(LEDGER, ledger_line(2, 0.6, 0.7, ts=clock.iso(hours_ago(3))))
    visits.update_visit(space.workspace, at=hours_ago(9))
    async with console(space.root, size=(140, 40)) as terminal:
        await terminal.sees("Since you last looked, 9 h ago: 1 new", "new best 0.6")
        new_style = terminal.style_at(*terminal.place_of("new best 0.7"))
        seen_style = terminal.style_at(*terminal.place_of("new best 0.6"))
        assert new_style.color != seen_style.color


async def test_a_claim_that_changed_between_two_visits_shows_both_states(space):
    foreign_claim(space, variants=[None], audit=None)
    async with console(space.root, size=(140, 40)) as terminal:
        await terminal.sees("Lately", "updated: PENDING")
    foreign_claim(space, variants=[{"claim_supported": "fail"}])
    async with console(space.root, size=(140, 40)) as terminal:
        await terminal.sees("Since you last looked")
        await terminal.sees_in("timeline", "PENDING → FAIL")


async def test_a_visit_is_remembered_outside_the_workspace(space):
    foreign_claim(space)
    before = space.contents()
    async with console(space.root) as terminal:
        await terminal.press("j")
    assert visits.last_visit(space.workspace).at is not None
    assert space.contents() == before


async def test_the_timeline_opens_with_a_tally_of_each_loops_night(demo):
    async with console(demo.root, size=(160, 48)) as terminal:
        await terminal.sees_in(
            "timeline", "in all accuracy kept 2 of 4 edits, 0.6167 →"
        )


def test_the_top_bar_says_all_clear_only_once_all_has_loaded(space, monkeypatch):
    index = Index(space.workspace)
    index.load()
    assert "all clear" in tabs._notices(index, OPERATOR, is_roomy=True).plain
    monkeypatch.setattr(Index, "progress", 0.5)
    assert tabs._notices(index, OPERATOR, is_roomy=True).plain == "loading 50% "
