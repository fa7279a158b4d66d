import os
import shutil

import pytest
from domains import BASELINE, LEDGER, indexed_iterations
from helpers import baseline, ledger_line


def test_a_ledger_that_grows_tears_shrinks_and_vanishes(space, index):
    def assert_indexed(iterations):
        assert index.load().problems == []
        assert indexed_iterations(index) == iterations

    space.write(LEDGER, ledger_line(1) + ledger_line(2))
    assert_indexed([1, 2])

    third = ledger_line(3)
    space.append(LEDGER, third[:30])
    assert_indexed([1, 2])
    space.append(LEDGER, third[30:-1])  # all but its newline
    assert_indexed([1, 2, 3])
    space.append(LEDGER, "\n" + ledger_line(4))
    assert_indexed([1, 2, 3, 4])

    space.write(LEDGER, ledger_line(5))
    assert_indexed([5])
    space.write(LEDGER, ledger_line(6) + ledger_line(7))
    assert_indexed([6, 7])
    space.write("new", ledger_line(8)).replace(space.root / LEDGER)
    assert_indexed([8])

    shutil.rmtree(space.root / "state")
    assert_indexed([])
    space.write(LEDGER, ledger_line(9))
    assert_indexed([9])


@pytest.mark.parametrize("moved", [LEDGER, "state/quality/loops"])
def test_a_ledger_that_is_moved_away_and_back(space, index, moved):
    space.write(BASELINE, baseline())
    space.write(LEDGER, ledger_line(1) + "{bad\n" + ledger_line(2))
    before = index.load()
    assert [problem.place for problem in before.problems] == [f"{LEDGER}:2"]

    (space.root / moved).rename(space.root / "away")
    away = index.load()
    assert indexed_iterations(index) == []
    assert away.loops[0].domain.ledger.cycles == 0
    assert away.problems == []
    assert index.database.rows("FROM problems") == []

    (space.root / "away").rename(space.root / moved)
    back = index.load()
    assert indexed_iterations(index) == [1, 2]
    assert back.loops[0].domain.ledger == before.loops[0].domain.ledger
    assert back.problems == before.problems
    assert index.database.rows("SELECT path, line FROM problems") == [(LEDGER, 2)]


def make_dangling_link(path):
    path.symlink_to("nowhere")


@pytest.mark.parametrize("make_unreadable", [os.mkfifo, make_dangling_link])
def test_a_ledger_that_becomes_unreadable(space, index, make_unreadable):
    path = space.write(LEDGER, ledger_line(1) + ledger_line(2))
    index.load()
    assert indexed_iterations(index) == [1, 2]

    path.unlink()
    make_unreadable(path)
    # The problem must outlast the refresh that first finds it.
    for _ in range(2):
        status = index.load()
        assert indexed_iterations(index) == []
        assert status.loops[0].domain.ledger.cycles == 0
        assert [problem.place for problem in status.problems] == [LEDGER]
        assert status.problems == space.status().problems
        assert index.database.rows("SELECT path FROM problems") == [(LEDGER,)]

    path.unlink()
    space.write(LEDGER, ledger_line(3))
    assert index.load().problems == []
    assert indexed_iterations(index) == [3]
