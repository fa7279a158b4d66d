from domains import BASELINE, FOLDER, LEDGER, loop_status
from helpers import baseline, ledger_line


def test_a_rejected_edit_is_no_regression(space):
    space.write(BASELINE, baseline())
    kept = ledger_line(1, before=0.9, after=0.95)
    rejected = ledger_line(2, before=0.95, after=0.1, verdict="regressed")
    space.write(LEDGER, kept + rejected)
    loop = loop_status(space)
    assert loop["regressed"] is False
    assert loop["last_measured"]["value"] == 0.95


def trend(space):
    (loop,) = space.status().loops
    return loop.trend


def test_a_rejected_edit_is_no_fall_in_the_trend(space):
    space.write(BASELINE, baseline())
    kept = ledger_line(1, before=0.9, after=0.95)
    rejected = ledger_line(2, before=0.95, after=0.1, verdict="regressed")
    space.write(LEDGER, kept + rejected)
    assert trend(space) == [0.9, 0.95, 0.95]


def test_a_trend_keeps_its_gaps_but_ends_at_the_last_measurement(space):
    space.write(BASELINE, baseline())
    for day, score in enumerate([0.5, None, 0.7, None, None], 1):
        space.write(f"{FOLDER}/2026-01-0{day}.json", {"score": score})
    assert trend(space) == [0.5, None, 0.7]


def test_a_trend_of_cycles_ends_at_a_later_snapshot(space):
    space.write(BASELINE, baseline())
    space.write(LEDGER, ledger_line(1) + ledger_line(2, before=0.6, after=0.7))
    space.write(f"{FOLDER}/2026-07-01.json", {"score": 0.2})
    assert trend(space) == [0.5, 0.6, 0.7, 0.2]


def test_a_trend_of_snapshots_ends_at_a_later_cycle(space):
    space.write(BASELINE, baseline())
    space.write(f"{FOLDER}/2026-01-01.json", {"score": 0.2})
    space.write(LEDGER, ledger_line(1, after=0.6))
    assert trend(space) == [0.2, 0.6]


def test_a_loop_that_never_measured_has_no_trend(space):
    space.write(BASELINE, baseline())
    space.write(f"{FOLDER}/2026-01-01.json", {"score": None})
    assert trend(space) == []


def test_status_says_that_a_run_oscillates_as_the_console_does(space):
    lines = [ledger_line(n, 0.5, 0.4, "regressed") for n in range(1, 6)]
    space.write("state/quality/loops/d.iterations.jsonl", "".join(lines))
    assert "oscillating" in space.run("status").out.partition("Loops")[2]
