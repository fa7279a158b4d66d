from domains import LEDGER, log_status, loop_status
from helpers import ledger_line


def test_a_long_time_without_a_gain_is_called_stuck(space):
    text = "loss status\n1.5 keep\n1.4 keep\n" + "1.45 discard\n0 crash\n" * 15
    loop = log_status(space, text)
    assert loop["tries_since_best"] == 30
    assert loop["crash_share"] == 15 / 32
    assert loop["stuck"]
    assert loop["changed_at"]
    assert "30 tries since the best (15 crashed)" in space.run("status").out


def test_a_ledger_has_the_same_counts(space):
    rows = [ledger_line(1), ledger_line(2, 0.6, 0.5, "regressed")]
    space.write(LEDGER, "".join(rows))
    loop = loop_status(space)
    assert loop["tries_since_best"] == 1
    assert not loop["stuck"]


def test_a_try_that_is_under_way_is_no_crash(space):
    assert log_status(space, "loss status\n1.5 keep\n_ running")["crashes"] == 0
